"""The chance that a row is a real event of its type."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..normalise.facts import Report


def evidence(reports: Sequence[Report]) -> list[float]:
    best = min(max(max(report.score for report in reports), 1e-3), 1 - 1e-3)
    roles = {fact.role for report in reports for fact in report.facts}
    sources = {report.article.original for report in reports}
    return [math.log(best / (1 - best)), math.log(len(reports)), math.log(len(sources)), math.log1p(len(roles))]


def confidence(reports: Sequence[Report], weights: Sequence[float]) -> float:
    """`weights` are a logistic regression over `evidence`, the intercept last."""
    if not weights:
        return max(report.score for report in reports)
    logit = sum(weight * value for weight, value in zip(weights, [*evidence(reports), 1], strict=True))
    return round(0.5 + 0.5 * math.tanh(logit / 2), 3)
