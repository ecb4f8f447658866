"""Agglomerative clustering by average link, over a sparse set of candidate pairs and under constraints."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import mul
from typing import NamedTuple

import numpy as np

from ..schema import Schema
from .claims import Claims

Pair = tuple[int, int]
#: The most pairs that are scored to estimate the average between two clusters.
_SAMPLE = 48
_STEP = 0.08


class Cluster(NamedTuple):
    members: list[int]
    #: The score of the weakest join in it; None for a single item.
    weakest: float | None


class Remembering:
    """A way to score pairs that scores none twice."""

    def __init__(self, score: Callable[[Sequence[Pair]], np.ndarray]) -> None:
        self._score, self._known = score, dict[Pair, float]()

    def __call__(self, pairs: Sequence[Pair]) -> list[float]:
        if unknown := [pair for pair in pairs if pair not in self._known]:
            self._known.update(zip(unknown, self._score(unknown).tolist(), strict=True))
        return [self._known[pair] for pair in pairs]


def _sample(a: Sequence[int], b: Sequence[int]) -> list[Pair]:
    """Every pair of two clusters, or an even spread of them."""
    count = min(_SAMPLE, 12 * min(len(a), len(b)))
    if len(a) * len(b) <= count:
        return [(min(i, j), max(i, j)) for i in a for j in b]
    spread = [(a[n * len(a) // count], b[int(n * 0.6180339887 % 1 * len(b))]) for n in range(count)]
    return [(min(pair), max(pair)) for pair in spread]


def agglomerate(
    weights: Sequence[float],
    pairs: Sequence[Pair],
    score: Callable[[Sequence[Pair]], np.ndarray] | Remembering,
    threshold: float,
    constraints: tuple[Schema, Sequence[Claims]] | None = None,
) -> list[Cluster]:
    """Join clusters, the most alike first, while the weighted mean score between them reaches `threshold`.

    Only `pairs` can propose a join, but the mean is over all pairs of the two clusters, so one strong link between
    two events does not fuse them. The claims in `constraints` are merged in place.
    """
    scores = score if isinstance(score, Remembering) else Remembering(score)
    edges = sorted((-value, pair) for pair, value in zip(pairs, scores(pairs), strict=True) if value >= threshold)
    members, owner = {n: [n] for n in range(len(weights))}, list(range(len(weights)))
    weakest: dict[int, float] = {}
    means: dict[tuple[int, int, int, int], float] = {}

    def mean(a: int, b: int) -> float:
        key = (a, len(members[a]), b, len(members[b]))
        if key not in means:
            if constraints and constraints[1][a].against(constraints[1][b], constraints[0]):
                means[key] = -np.inf
            else:
                sample = _sample(members[a], members[b])
                shares = [weights[i] * weights[j] for i, j in sample]
                means[key] = sum(map(mul, shares, scores(sample))) / sum(shares)
        return means[key]

    # Passes at falling levels stand in for a priority queue, whose upkeep is quadratic in a large story.
    for level in [*np.arange(1 - _STEP / 2, threshold, -_STEP).tolist(), threshold, threshold]:
        for negated, (i, j) in edges:
            if -negated < level:
                break
            a, b = owner[i], owner[j]
            if a == b:
                continue
            if (len(members[a]), b) < (len(members[b]), a):
                a, b = b, a
            if (value := mean(a, b)) >= level:
                for moved in members[b]:
                    owner[moved] = a
                members[a] += members.pop(b)
                weakest[a] = min(value, weakest.get(a, 1.0), weakest.pop(b, 1.0))
                if constraints:
                    constraints[1][a].absorb(constraints[1][b])
    return sorted(Cluster(sorted(found), weakest.get(root)) for root, found in members.items())
