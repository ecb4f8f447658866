"""Join the events of single documents across documents."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from ..normalise.facts import Report
from ..schema import Schema
from .claims import Claims
from .cluster import Pair, Remembering, agglomerate
from .identity import probabilities
from .model import LinkModel
from .profile import Profile


class Group(NamedTuple):
    """The mentions of one event, earliest first, and the weakest join between its documents."""

    reports: list[Report]
    weakest: float | None = None


def _weight(profile: Profile) -> float:
    """An event that a document dwells on is better evidence than one it mentions in passing."""
    return math.sqrt(len(profile.reports) + sum(len(report.facts) for report in profile.reports))


class Joiner:
    """Pairs are indices into `profiles`."""

    def __init__(self, schema: Schema, model: LinkModel, profiles: Sequence[Profile], threshold: float | None) -> None:
        self._schema, self._profiles = schema, profiles
        self._scores = Remembering(partial(probabilities, model, schema, profiles))
        self._claims = [Claims(schema, p.reports, p.when, p.where.site if p.where else None) for p in profiles]
        self._threshold = model.settings.threshold if threshold is None else threshold

    def possible(self, pairs: Iterable[Pair]) -> list[Pair]:
        """The pairs that neither their types nor a claim rules out."""
        schema, profiles, claims = self._schema, self._profiles, self._claims
        return [
            (i, j)
            for i, j in pairs
            if schema.may_link(profiles[i].type, profiles[j].type) and not claims[i].against(claims[j], schema)
        ]

    def edges(self, pairs: Iterable[Pair]) -> list[Pair]:
        """The pairs that are alike enough to propose a join."""
        possible = self.possible(pairs)
        return [pair for pair, score in zip(possible, self._scores(possible), strict=True) if score >= self._threshold]

    def groups(self, edges: Sequence[Pair]) -> list[Group]:
        """This merges the claims, so it is the last thing to call."""
        profiles, constraints = self._profiles, (self._schema, self._claims)
        clusters = agglomerate(list(map(_weight, profiles)), edges, self._scores, self._threshold, constraints)
        return [
            Group(sorted((r for n in members for r in profiles[n].reports), key=lambda report: report.order), weakest)
            for members, weakest in clusters
        ]
