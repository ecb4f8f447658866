"""A segmenter and a dependency parser of discourse, both over a frozen encoder's states."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from ..model.frozen import Encoded, FrozenEncoder, pool
from ..model.hardware import Hardware
from ..pack import HubModel
from .eisner import best_tree
from .trees import RELATIONS, Tree

BACKBONE = HubModel("FacebookAI/xlm-roberta-base", "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089")
WEIGHTS = Path(__file__).with_name("parser.safetensors")
#: A longer text is parsed in parts of this many units, and each part's root joins the one before it.
PART = 200
_STATE, _SIZE, _PAIR = 768, 96, 96
_DISTANCES = (1, 2, 3, 4, 5, 7, 10, 16, 32)


def unit_firsts(encoded: Encoded, tree: Tree) -> np.ndarray:
    """The first token of each unit."""
    return np.searchsorted(encoded.tokens.ends, tree.starts, side="right").clip(max=len(encoded.states) - 1)


def units_of(firsts: np.ndarray, tokens: int) -> np.ndarray:
    """Each token's unit."""
    return np.searchsorted(firsts, np.arange(tokens), side="right").clip(min=1) - 1


def _distance(positions: Tensor) -> Tensor:
    signed = positions[None] - positions[:, None]
    return len(_DISTANCES) + signed.sign() * torch.bucketize(signed.abs(), torch.tensor(_DISTANCES), right=True)


class Parser(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.3)
        self.token, self.sentence_start = nn.Linear(_STATE, _SIZE), nn.Embedding(2, _SIZE)
        self.window, self.boundary = nn.Conv1d(_SIZE, _SIZE, 5, padding=2), nn.Linear(_SIZE, 1)
        self.word, self.unit = nn.Linear(_STATE, _SIZE), nn.Linear(4 * _SIZE, _SIZE)
        self.edges = nn.Embedding(4, _SIZE)
        self.context = nn.LSTM(_SIZE, _SIZE, bidirectional=True)
        self.ends = nn.Linear(3 * _SIZE, 2 * _PAIR)
        self.units_apart, self.sentences_apart = (nn.Embedding(2 * len(_DISTANCES) + 1, _PAIR) for _ in range(2))
        self.arc, self.relation = nn.Linear(_PAIR, 1), nn.Linear(_PAIR, len(RELATIONS))
        for table in (self.sentence_start, self.edges, self.units_apart, self.sentences_apart):
            nn.init.normal_(table.weight, std=0.2)

    def boundaries(self, states: Tensor, sentences: np.ndarray) -> Tensor:
        """For each token, the logit that a unit starts at it."""
        starts = torch.from_numpy(np.diff(sentences, prepend=-1) > 0).long()
        tokens = self.dropout(functional.gelu(self.token(states) + self.sentence_start(starts)))
        return self.boundary(functional.gelu(self.window(tokens.T).T))[:, 0]

    def pairs(self, states: Tensor, sentences: np.ndarray, firsts: np.ndarray) -> Tensor:
        """[dependant, head, _PAIR]. A unit paired with itself is the root."""
        words, count = self.dropout(functional.gelu(self.word(states))), len(firsts)
        member, lasts = torch.from_numpy(units_of(firsts, len(states))), np.append(firsts[1:], len(states)) - 1
        parts = [pool(words, member, count, "mean"), pool(words, member, count), words[firsts], words[lasts]]
        own = sentences[firsts]
        edges = torch.from_numpy((np.diff(own, prepend=-1) > 0) + 2 * (np.diff(own, append=own[-1] + 1) > 0))
        units = self.dropout(functional.gelu(self.unit(torch.cat(parts, -1)) + self.edges(edges)))
        dependant, head = self.ends(torch.cat([units, self.dropout(self.context(units)[0])], -1)).chunk(2, -1)
        apart = self.units_apart(_distance(torch.arange(count))) + self.sentences_apart(
            _distance(torch.from_numpy(own))
        )
        return (dependant[:, None] + head[None] + apart).relu()

    def loss(self, encoded: Encoded, tree: Tree) -> Tensor:
        states, firsts, own = encoded.states.float(), unit_firsts(encoded, tree), torch.arange(len(tree.heads))
        starts = torch.zeros(len(states)).index_fill(0, torch.from_numpy(firsts), 1)
        pairs, heads = self.pairs(states, encoded.sentences, firsts), torch.tensor(tree.heads)
        heads = torch.where(heads < 0, own, heads)
        return (
            10 * functional.binary_cross_entropy_with_logits(self.boundaries(states, encoded.sentences), starts)
            + functional.cross_entropy(self.arc(pairs)[..., 0], heads)
            + functional.cross_entropy(self.relation(pairs[own, heads]), torch.tensor(tree.relations))
        )

    @torch.no_grad()
    def segment(self, encoded: Encoded) -> np.ndarray:
        """The first token of each unit."""
        return np.union1d([0], np.flatnonzero(self.eval().boundaries(encoded.states.float(), encoded.sentences) > 0))

    @torch.no_grad()
    def attach(self, encoded: Encoded, firsts: np.ndarray) -> tuple[list[int], list[int]]:
        """Each unit's head and relation."""
        heads, relations, last_root = list[int](), list[int](), -1
        for start in range(0, len(firsts), PART):
            tokens = slice(firsts[start], firsts[start + PART] if start + PART < len(firsts) else None)
            own = firsts[start : start + PART] - firsts[start]
            pairs = self.eval().pairs(encoded.states[tokens].float(), encoded.sentences[tokens], own)
            found = best_tree(self.arc(pairs)[..., 0].log_softmax(-1).numpy())
            labels = (1 + self.relation(pairs[range(len(found)), found])[:, 1:].argmax(-1)).tolist()
            labels[found.index(-1)] = RELATIONS.index("joint" if start else "root")
            heads += [last_root if head < 0 else start + head for head in found]
            relations, last_root = relations + labels, start + found.index(-1)
        return heads, relations

    def parse(self, encoded: Encoded) -> Tree:
        if not len(encoded.states):
            return Tree([], [], [])
        firsts = self.segment(encoded)
        return Tree(encoded.tokens.starts[firsts].tolist(), *self.attach(encoded, firsts))


def parser_encoder(hardware: Hardware) -> FrozenEncoder:
    return FrozenEncoder(BACKBONE, BACKBONE, hardware)


def load_parser() -> Parser:
    """The one that comes with eventfold, trained on GUM and GCDT."""
    (parser := Parser()).load_state_dict(load_file(WEIGHTS))
    return parser
