"""Turn the extractor's overconfident logits into probabilities (Platt scaling)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ..evaluate.cache import CachedExtractor
from ..pack import Calibration, Pack
from ..records import AnnotatedDocument

#: With fewer right or wrong examples than this, a pack takes about the slope and intercept of the news packs.
_ENOUGH, _USUAL = 5, (0.4, -0.7)


def fit_logistic(features: np.ndarray, right: np.ndarray, penalty: float = 0.01) -> np.ndarray:
    """Weights, then the intercept. No weight is negative: each feature is evidence for, or worth nothing."""
    x = np.column_stack([features, np.ones(len(features))])

    def loss(w: np.ndarray) -> tuple[float, np.ndarray]:
        z = x @ w
        return (np.logaddexp(0, z) - right * z).sum() + penalty * w @ w, x.T @ (expit(z) - right) + 2 * penalty * w

    return minimize(
        loss, np.zeros(x.shape[1]), jac=True, method="L-BFGS-B", bounds=[(0, None)] * (x.shape[1] - 1) + [(None, None)]
    ).x


def _platt(scored: Sequence[tuple[float | None, bool]]) -> tuple[float, float]:
    if min(sum(right == side for _, right in scored) for side in (False, True)) < _ENOUGH:
        return _USUAL
    scores, right = np.array(scored, dtype=float).T
    slope, intercept = fit_logistic(scores, right)
    return round(float(slope), 3), round(float(intercept), 3)


def calibrate(pack: Pack, held_out: Sequence[AnnotatedDocument]) -> Calibration:
    """A trigger is right when its span and type are; an argument, when its trigger, span and role are."""
    extracted = CachedExtractor(pack, logits=True).extract([gold.document for gold in held_out])
    triggers, arguments = [], []
    for gold, found in zip(held_out, extracted, strict=True):
        true = {(m.type, m.trigger) for m in gold.events}
        true_args = {(m.type, m.trigger, a.role, a.span) for m in gold.events for a in m.args}
        for m in found.events:
            triggers.append((m.score, (m.type, m.trigger) in true))
            arguments += [(a.score, (m.type, m.trigger, a.role, a.span) in true_args) for a in m.args]
    return Calibration(_platt(triggers), _platt(arguments))
