"""A graph attention network (Velickovic et al. 2018) over the discourse tree."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..discourse.trees import RELATIONS
from ..extract.engine import HIDDEN
from .sections import Section

_HEADS = 4
NO_EDGE, LOOP = 0, 1


def edge_labels(batch: Sequence[Section]) -> Tensor:
    """[sections, units, units]: a label for each relation in each direction."""
    count = max(len(section.heads) for section in batch)
    labels = np.tile(np.eye(count, dtype=int) * LOOP, (len(batch), 1, 1))
    for own, section in zip(labels, batch, strict=True):
        units = np.flatnonzero(section.heads >= 0)
        own[units, section.heads[units]] = 2 + 2 * section.relations[units]
        own[section.heads[units], units] = 3 + 2 * section.relations[units]
    return torch.from_numpy(labels)


class GraphAttention(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.message, self.ends = nn.Linear(size, size), nn.Linear(size, 2 * _HEADS)
        self.edge, self.norm = nn.Embedding(2 + 2 * len(RELATIONS), _HEADS), nn.LayerNorm(size)
        nn.init.zeros_(self.edge.weight)

    def forward(self, units: Tensor, edges: Tensor) -> Tensor:
        messages = self.message(units)
        reader, read = self.ends(messages).chunk(2, -1)
        scores = functional.leaky_relu(reader[:, :, None] + read[:, None] + self.edge(edges), 0.2)
        weights = scores.masked_fill(edges[..., None] == NO_EDGE, HIDDEN).softmax(2)
        gathered = torch.einsum("bijh,bjhd->bihd", weights, messages.unflatten(-1, (_HEADS, -1)))
        return self.norm(units + functional.elu(gathered.flatten(2)))
