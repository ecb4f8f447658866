"""Fit the link model's weights: a small ensemble of MLPs, trained side by side."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch
from torch.nn import functional

from ..link.features import GROUPS, NAMES
from ..link.model import COLUMNS, COSINES, LinkModel, Settings, forward
from .link_data import Examples

Variant = Literal["full", "agreement", "paper", "arguments"]
#: The features of each variant, and whether it reads the vectors. "paper" is CLES's equation 1 alone, and "arguments"
#: adds what Yu et al. (2022) add to a pair: the agreement of its participants, times and places.
_VARIANTS: dict[Variant, tuple[Sequence[str], bool]] = {
    "full": (COLUMNS, True),
    "agreement": (NAMES, False),
    "paper": (COSINES, True),
    "arguments": ((*GROUPS["date"][:7], *GROUPS["place"], *GROUPS["arguments"], *COSINES), True),
}
_MEMBERS, _HIDDEN, _INNER = 4, 64, 32
_BATCH = 512


def _initial(features: int, types: int, size: int | None, capacity: int) -> dict[str, torch.Tensor]:
    shapes = {"features": (features, _HIDDEN), "inner": (_HIDDEN, _INNER), "output": (_INNER, 1)}
    shapes |= {"sum": (size, capacity), "product": (size, capacity), "paired": (capacity, _HIDDEN)} if size else {}
    weights = {name: torch.randn(_MEMBERS, *shape) / shape[0] ** 0.5 for name, shape in shapes.items()}
    weights |= {name: weights[name] * 0.2 for name in ("sum", "product", "paired") if size}
    zeros = {"types": (types + 1, _HIDDEN), "bias": (1, _HIDDEN), "inner_bias": (1, _INNER), "output_bias": (1, 1)}
    weights |= {name: torch.zeros(_MEMBERS, *shape) for name, shape in zeros.items()}
    return {name: weight.requires_grad_() for name, weight in weights.items()}


def fit_network(
    sources: Sequence[Examples],
    types: Sequence[str],
    variant: Variant = "full",
    *,
    epochs: int = 4,
    seed: int = 0,
    vector_dropout: float = 0.5,
    capacity: int = 8,
    restraint: float = 2.0,
) -> LinkModel:
    """`capacity` is the width of the layer that reads the vectors, and `restraint` its weight decay."""
    names, with_vectors = _VARIANTS[variant]
    offsets = np.cumsum([0, *(len(source.inputs.vectors) for source in sources)])
    pairs = torch.from_numpy(
        np.concatenate([s.inputs.pairs + offset for s, offset in zip(sources, offsets, strict=False)])
    )
    features = torch.from_numpy(
        np.concatenate([s.inputs.features[:, [COLUMNS.index(n) for n in names]] for s in sources])
    )
    vectors = torch.from_numpy(np.concatenate([source.inputs.vectors for source in sources]))
    kinds = torch.from_numpy(np.concatenate([source.inputs.types for source in sources])) * with_vectors
    same, importance = (
        torch.from_numpy(np.concatenate([getattr(s, name) for s in sources])) for name in ("same", "weights")
    )
    spread = features.std(0).clamp(min=0.1)

    torch.manual_seed(seed)
    weights = _initial(len(names), len(types) * with_vectors, vectors.shape[1] if with_vectors else None, capacity)
    # The extractor has seen much of this text, so what it alone says of a pair is held back hardest.
    held = [name for name in weights if name in ("sum", "product", "types")]
    groups = [
        {"params": [weights[name] for name in held], "weight_decay": restraint, "lr": 1e-3},
        {"params": [weight for name, weight in weights.items() if name not in held], "weight_decay": 0.1, "lr": 4e-3},
    ]
    optimiser = torch.optim.AdamW(groups)
    steps = max(400, epochs * len(pairs) // _BATCH)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.02, steps)
    for _ in range(steps):
        rows = torch.randint(len(pairs), (_BATCH,))
        first, second = (vectors[pairs[rows, side]] for side in (0, 1))
        mask = functional.dropout(torch.ones_like(first[:1]), vector_dropout).sqrt()
        logits = forward(weights, features[rows] / spread, first * mask, second * mask, kinds[pairs[rows]])
        loss = functional.binary_cross_entropy_with_logits(logits, same[rows].expand_as(logits), importance[rows])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    fitted = {name: weight.detach().numpy() for name, weight in weights.items()}
    fitted["features"] = fitted["features"] / spread.numpy()[:, None]
    settings = Settings(
        features=list(names), types=list(types) if with_vectors else [], within=0.5 if with_vectors else None
    )
    return LinkModel(settings, {name: array.astype(np.float16) for name, array in fitted.items()})
