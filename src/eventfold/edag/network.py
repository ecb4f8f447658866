"""Appendix B.1: entities, their encoding across the document, the document's types, and path expansion."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from ..discourse.trees import RELATIONS
from ..extract.engine import HIDDEN
from ..model.frozen import pool
from .crf import OUTSIDE, Crf
from .graph import GraphAttention, edge_labels
from .paths import Path
from .sections import Entities, Section
from .settings import Settings

_SIZE, _PATH_SIZE, _HEADS, _POSITIONS = 128, 64, 4, 64
#: Distances of this many sentences or more are alike.
_FAR = 3
#: Taken from the score of the tag outside. Path expansion can drop a wrong entity, but cannot find a missed one.
_LENIENCY = 1.0


class Nodes(NamedTuple):
    """Each section's entities and then its sentences, padded."""

    states: Tensor  # [sections, nodes, 2 * _SIZE]: the Transformer's output beside the graph network's
    real: Tensor
    #: Each node's sentence.
    sentences: Tensor
    #: Each entity's node.
    entities: list[dict[str, int]]
    types: Tensor  # [sections, 1 + types]: logits; class 0 is "no event"
    #: RAAT's logits, [sections, nodes, nodes, 1 + roles]: no relation, or the first's role in a record of both.
    relations: Tensor | None


#: A section's index, a type, and the path to extend.
Step = tuple[int, str, Path]


def _layer(size: int) -> nn.TransformerEncoderLayer:
    return nn.TransformerEncoderLayer(size, _HEADS, 2 * size, 0, "gelu", batch_first=True, norm_first=True)


class Network(nn.Module):
    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.settings, self.types, self.roles = settings, list(settings.order), settings.roles
        self.dropout = nn.Dropout(0.2)
        self.token, self.window = nn.Linear(settings.size, _SIZE), nn.Conv1d(_SIZE, _SIZE, 3, padding=1)
        self.tags, self.crf = nn.Linear(_SIZE, 3), Crf()
        self.position, self.kind = nn.Embedding(_POSITIONS, _SIZE), nn.Embedding(2, _SIZE)
        self.document, self.norm = _layer(_SIZE), nn.LayerNorm(_SIZE)
        if settings.variant == "full":
            self.relation = nn.Embedding(len(RELATIONS), _SIZE)
            self.graph = nn.ModuleList(GraphAttention(_SIZE) for _ in range(2))
        if settings.variant == "raat":
            self.pair, self.related = nn.Linear(2 * _SIZE, 64), nn.Linear(32, 1 + len(self.roles))
            self.related_bias = nn.Linear(1 + len(self.roles), _HEADS, bias=False)
        self.classifier = nn.Sequential(
            nn.Linear(2 * _SIZE, _SIZE),
            nn.GELU(),
            nn.Linear(_SIZE, _SIZE),
            nn.GELU(),
            nn.Linear(_SIZE, 1 + len(self.types)),
        )
        self.candidate, self.na = nn.Linear(2 * _SIZE, _PATH_SIZE), nn.Parameter(torch.zeros(1, 1, _PATH_SIZE))
        self.of_type, self.asked = nn.Embedding(len(self.types), _PATH_SIZE), nn.Embedding(len(self.roles), _PATH_SIZE)
        self.taken = nn.Embedding(1 + len(self.roles), _PATH_SIZE, padding_idx=0)
        self.apart = nn.Embedding(2 * (_FAR + 2), _PATH_SIZE)
        self.path, self.chosen = _layer(_PATH_SIZE), nn.Embedding(len(self.roles), _PATH_SIZE + 1)
        for table in self.modules():
            if isinstance(table, nn.Embedding):
                table.weight.data *= 0.2

    def _tensor(self, values: object) -> Tensor:
        return torch.as_tensor(values, device=self.na.device)

    def read(self, batch: Sequence[Section]) -> tuple[Tensor, Tensor]:
        """Token states, and which are real."""
        states = pad_sequence([section.states for section in batch], batch_first=True).to(self.na)
        real = self._tensor(np.arange(states.shape[1]) < np.array([[len(section.states)] for section in batch]))
        tokens = self.dropout(functional.gelu(self.token(states))) * real[..., None]
        return tokens + functional.gelu(self.window(tokens.mT).mT), real

    def find_entities(self, batch: Sequence[Section], tokens: Tensor) -> list[Entities]:
        emissions = self.tags(tokens).detach()
        emissions[..., OUTSIDE] -= _LENIENCY
        found = self.crf.decode(emissions, [len(section.states) for section in batch])
        return [section.grouped(spans) for section, spans in zip(batch, found, strict=True)]

    def _pooled(self, tokens: Tensor, members: Sequence[Sequence[np.ndarray]]) -> Tensor:
        """[sections, groups, _SIZE]: the maximum over each group's tokens."""
        width = max(map(len, members))
        rows = [
            (n * tokens.shape[1] + own, n * width + g)
            for n, groups in enumerate(members)
            for g, own in enumerate(groups)
        ]
        taken = tokens.flatten(0, 1)[self._tensor(np.concatenate([own for own, _ in rows]))]
        groups = self._tensor(np.repeat([group for _, group in rows], [len(own) for own, _ in rows]))
        return pool(taken, groups, len(members) * width).unflatten(0, (-1, width))

    def _padded(self, values: Sequence[Sequence[int] | np.ndarray], fill: int = 0) -> Tensor:
        return pad_sequence([self._tensor(own) for own in values], batch_first=True, padding_value=fill)

    def _discourse(self, batch: Sequence[Section], tokens: Tensor, firsts: Sequence[Sequence[int]]) -> Tensor:
        """For each node, the state of the discourse unit that it starts in."""
        members = [[np.flatnonzero(s.units == n) for n in range(len(s.heads))] for s in batch]
        units = self._pooled(tokens, members) + self.relation(self._padded([section.relations for section in batch]))
        edges = edge_labels(batch).to(units.device)
        for layer in self.graph:
            units = layer(self.dropout(units), edges)
        own = self._padded([section.units[starts] for section, starts in zip(batch, firsts, strict=True)])
        return units.gather(1, own[..., None].expand(-1, -1, _SIZE))

    def encode(self, batch: Sequence[Section], tokens: Tensor, entities: Sequence[Entities]) -> Nodes:
        members = [
            [np.concatenate([np.arange(first, last + 1) for first, last in spans]) for spans in own.values()]
            + [np.flatnonzero(section.sentences == n) for n in range(section.sentences[-1] + 1)]
            for section, own in zip(batch, entities, strict=True)
        ]
        firsts = [[int(group[0]) for group in groups] for groups in members]
        sentences = self._padded([section.sentences[own] for section, own in zip(batch, firsts, strict=True)], -1)
        real = sentences >= 0
        is_sentence = real & self._tensor(np.arange(real.shape[1]) >= np.array([[len(own)] for own in entities]))
        inputs = self._pooled(tokens, members) + self.position(sentences.clamp(0, _POSITIONS - 1))
        read = self.norm(
            self.document(self.dropout(inputs + self.kind(is_sentence.long())), src_key_padding_mask=~real)
        )
        tree = self._discourse(batch, tokens, firsts) if self.settings.variant == "full" else torch.zeros_like(read)
        states, relations = self.dropout(torch.cat([read, tree], -1)), None
        if self.settings.variant == "raat":
            head, tail = self.pair(states).chunk(2, -1)
            relations = self.related((head[:, :, None] + tail[:, None]).relu())
        types = self.classifier(states.masked_fill(~is_sentence[..., None], HIDDEN).amax(1))
        return Nodes(
            states, real, sentences, [{name: n for n, name in enumerate(own)} for own in entities], types, relations
        )

    def expand(self, nodes: Nodes, steps: Sequence[Step]) -> Tensor:
        """[steps, 1 + nodes]: the logit that NA, or each entity, is next on the path.

        The path's memory is a mark on each entity that it has taken, and every node's distance in sentences from those.
        """
        taken, asked = np.zeros((len(steps), nodes.real.shape[1]), int), []
        for row, (n, name, path) in zip(taken, steps, strict=True):
            roles = [self.roles.index(role) for role in self.settings.order[name][: len(path) + 1]]
            asked.append(roles[-1])
            for filled, entities in zip(roles, path, strict=False):
                row[[nodes.entities[n][entity] for entity in entities]] = 1 + filled
        own, marks, role = self._tensor([n for n, *_ in steps]), self._tensor(taken), self._tensor(asked)
        sentences = nodes.sentences[own]
        gaps = (sentences[:, :, None] - sentences[:, None]).abs().clamp(max=_FAR)
        nearest = gaps.masked_fill(marks[:, None] == 0, _FAR + 1).amin(2)
        follows = (marks > 0).cumsum(1) > 0
        inputs = self.candidate(nodes.states)[own] + self.taken(marks) + self.apart(2 * nearest + follows)
        query = self.asked(role) + self.of_type(self._tensor([self.types.index(name) for _, name, _ in steps]))
        inputs = torch.cat([self.na.expand(len(steps), -1, -1), inputs], 1) + query[:, None]
        bias = (~nodes.real * float(HIDDEN))[:, None, None].expand(-1, _HEADS, nodes.real.shape[1], -1)
        if nodes.relations is not None:
            bias = bias + self.related_bias(nodes.relations.softmax(-1)).permute(0, 3, 1, 2)
        bias = functional.pad(functional.pad(bias, (0, 0, 1, 0), "replicate"), (1, 0))[own]
        weights, offset = self.chosen(role)[:, None].split([_PATH_SIZE, 1], -1)
        # In training mode the layer takes a float mask as a bias; its fast path for inference does not.
        return (self.path.train()(inputs, bias.flatten(0, 1)) * weights).sum(-1) + offset[..., 0]
