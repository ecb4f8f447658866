"""The shared-pass linker: one pass over the text, then a few query tokens for each event.

The text never reads the queries, so its keys and values are computed once and kept, and one event cannot
affect another.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..extract.engine import HIDDEN
from ..records import VECTOR_SIZE

TRIGGER_WIDTH, ARGUMENT_WIDTH = 6, 24
SPAN_SIZE, LINK_SIZE = 256, 64
#: The layers whose attention `fold` reads, counted from the top, and a gain that lets its few weights learn in time.
FOLD_LAYERS, FOLD_GAIN = 2, 3
DISTANCE_EDGES = (1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 23, 32, 48, 72, 110)


class TextPass(NamedTuple):
    states: Tensor  # [windows, tokens, size]
    triggers: Tensor  # [windows, first token, width, 1 + types]: logits; class 0 is "no trigger"
    links: Tensor  # [windows, first token, width]: the start-to-end link of each argument span
    memory: list[Tensor]  # each layer's keys, then its values


class QueryPass(NamedTuple):
    starts: Tensor  # [events, roles, tokens]: the role-to-start link
    ends: Tensor  # [events, roles, tokens]: the role-to-end link
    happened: Tensor  # [events]: logit
    vectors: Tensor  # [events, VECTOR_SIZE]: unit length


def span_ends(x: Tensor, width: int) -> Tensor:
    """[windows, tokens, ...] -> [windows, tokens, width, ...]: the last token of each span, clamped to the window."""
    last = torch.arange(x.shape[1], device=x.device)[:, None] + torch.arange(width, device=x.device)
    return x[:, last.clamp(max=x.shape[1] - 1)]


class Linker(nn.Module):
    """Heads over a BERT-style `transformers` encoder. Parameter names are those of a pack's weights."""

    distance_buckets: Tensor

    def __init__(self, backbone: Any, types: int, *, attention: bool = False) -> None:
        """With `attention`, a role's attention scores add to its links, as in Sep2F's second fold."""
        super().__init__()
        self.embeddings, self.encoder = backbone.embeddings, backbone.encoder
        self.heads = backbone.config.num_attention_heads
        # RoBERTa and its kin number positions from after the padding id; BERT numbers them from 0.
        self.first_position = getattr(backbone.embeddings, "padding_idx", -1) + 1
        size = backbone.config.hidden_size

        self.trig_start, self.trig_end = nn.Linear(size, SPAN_SIZE), nn.Linear(size, SPAN_SIZE)
        self.trig_width = nn.Embedding(TRIGGER_WIDTH, SPAN_SIZE)
        self.trig_type = nn.Linear(SPAN_SIZE, 1 + types)
        self.link, self.width = nn.Linear(size, 2 * LINK_SIZE), nn.Embedding(ARGUMENT_WIDTH, 1)
        self.kind = nn.Embedding(5, size)
        self.event = nn.Linear(3 * size, size)
        self.text, self.film = nn.Linear(size, SPAN_SIZE), nn.Linear(size, 2 * SPAN_SIZE)
        self.dist = nn.Embedding(2 * len(DISTANCE_EDGES) + 1, SPAN_SIZE)
        self.role = nn.Linear(size, 2 * SPAN_SIZE + 2)
        self.status, self.coref = nn.Linear(size, 1), nn.Linear(size, VECTOR_SIZE)
        self.pair = nn.Embedding(2, 1)
        folded = self.heads * len(self.encoder.layer[-FOLD_LAYERS:])
        self.fold = nn.Embedding.from_pretrained(torch.zeros(folded, 2), freeze=False) if attention else None

        signed = torch.arange(-DISTANCE_EDGES[-1], DISTANCE_EDGES[-1] + 1)
        steps = torch.bucketize(signed.abs(), torch.tensor(DISTANCE_EDGES), right=True)
        self.register_buffer("distance_buckets", len(DISTANCE_EDGES) + signed.sign() * steps, persistent=False)

    def _encode(
        self, words: Tensor, positions: Tensor, bias: Tensor, memory: Sequence[Tensor] = ()
    ) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """Run the encoder. Tokens read `memory`, if given, and then each other; `bias` covers both.

        Returns the states, each layer's keys and values, and the top layers' attention scores.
        """
        batch, length, size = words.shape
        table = self.embeddings
        x = words + table.position_embeddings(positions + self.first_position) + table.token_type_embeddings.weight[0]
        x = table.LayerNorm(x).reshape(-1, size)
        shape = (batch, length, self.heads, size // self.heads)
        kept: list[Tensor] = []
        scores: list[Tensor] = []
        for n, layer in enumerate(self.encoder.layer):
            attention = layer.attention.self
            queries = attention.query(x).view(shape).transpose(1, 2) * shape[3] ** -0.5
            keys = attention.key(x).view(shape).transpose(1, 2)
            values = attention.value(x).view(shape).transpose(1, 2)
            kept += [keys, values]
            if memory:
                keys, values = torch.cat([memory[2 * n], keys], 2), torch.cat([memory[2 * n + 1], values], 2)
            scores = [*scores, queries @ keys.transpose(2, 3)][-FOLD_LAYERS:]
            read = (scores[-1] + bias).softmax(-1) @ values
            x = layer.attention.output(read.transpose(1, 2).reshape(-1, size), x)
            x = layer.output(layer.intermediate(x), x)
        return x.view(batch, length, size), kept, scores

    def read_text(self, words: Tensor, padding: Tensor) -> TextPass:
        """`words` are word embeddings; `padding` is 0 on real tokens and `HIDDEN` on the rest."""
        positions = torch.arange(words.shape[1], device=words.device)
        states, memory, _ = self._encode(words, positions, padding[:, None, None])
        spans = self.trig_start(states)[:, :, None] + span_ends(self.trig_end(states), TRIGGER_WIDTH)
        triggers = self.trig_type(functional.gelu(spans + self.trig_width.weight))
        opens, closes = self.link(states).split(LINK_SIZE, -1)
        links = (opens[:, :, None] * span_ends(closes, ARGUMENT_WIDTH)).sum(-1) / 8 + self.width.weight[:, 0]
        return TextPass(states, triggers, links, memory)

    def read_queries(
        self,
        queries: Tensor,
        kinds: Tensor,
        positions: Tensor,
        owners: Tensor,
        slots: Tensor,
        windows: Tensor,
        states: Tensor,
        padding: Tensor,
        memory: Sequence[Tensor],
    ) -> QueryPass:
        """Score every role of every event. `extract.queries` describes the inputs.

        `slots` indexes the query tokens of all windows in one row, and `windows` gives each event's window.
        """
        foreign = (owners[:, :, None] != owners[:, None, :]).to(padding.dtype) * HIDDEN
        bias = torch.cat([padding[:, None].expand(-1, queries.shape[1], -1), foreign], -1)
        read, _, scores = self._encode(queries + self.kind(kinds), positions, bias[:, None], memory)
        read = read.flatten(0, 1)[slots]
        first, last = positions.flatten()[slots[:, 0]], positions.flatten()[slots[:, 1]]
        event = functional.gelu(self.event(torch.cat([read[:, 0], read[:, 1], states[windows, first]], -1)))

        index, reach = torch.arange(states.shape[1], device=states.device), DISTANCE_EDGES[-1]
        distance = (index - last[:, None]).clamp(0, reach) - (first[:, None] - index).clamp(0, reach)
        gain, shift = self.film(event)[:, None].split(SPAN_SIZE, -1)
        fused = self.text(states)[windows] * (1 + gain) + shift + self.dist(self.distance_buckets[distance + reach])
        fused = functional.gelu(fused).transpose(1, 2)

        to_start, to_end, role_bias = self.role(read[:, 2:]).split([SPAN_SIZE, SPAN_SIZE, 2], -1)
        starts, ends = to_start @ fused / 8 + role_bias[..., :1], to_end @ fused / 8 + role_bias[..., 1:]
        if self.fold is not None:
            attended = torch.cat(scores, 1).permute(0, 2, 3, 1).flatten(0, 1)[slots[:, 2:]]
            folded = FOLD_GAIN * attended[:, :, index] @ self.fold.weight
            starts, ends = starts + folded[..., 0], ends + folded[..., 1]
        return QueryPass(
            starts=starts,
            ends=ends,
            happened=self.status(event)[:, 0],
            vectors=functional.normalize(self.coref(event), dim=-1),
        )
