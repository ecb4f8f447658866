"""Trade precision for recall. A model that has seen few examples finds too little."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import msgspec
import torch

from ..evaluate.cache import FLAT, logit_of
from ..evaluate.scores import argument_scores, extraction_scores
from ..extract.engine import Engine
from ..extract.extractor import Extractor
from ..model.linker import Linker
from ..pack import Manifest
from ..progress import say
from ..records import AnnotatedDocument
from ..schema import Schema

#: What may be added to the logits of triggers and of arguments. Of equally good shifts the smallest wins.
_SHIFTS = sorted((n / 2 for n in range(-4, 11)), key=abs)


@torch.no_grad()
def _shift(linker: Linker, triggers: float, arguments: float) -> None:
    linker.trig_type.bias[0] -= triggers
    linker.role.bias[-1] += arguments


def _above(found: AnnotatedDocument, trigger: float | None, argument: float) -> AnnotatedDocument:
    kept = [
        msgspec.structs.replace(mention, args=[a for a in mention.args if logit_of(a.score) > argument])
        for mention in found.events
        if trigger is None or logit_of(mention.score) > trigger
    ]
    return AnnotatedDocument(found.document, kept)


def balance(
    linker: Linker,
    manifest: Manifest,
    schema: Schema,
    engine: Engine,
    dev: Sequence[AnnotatedDocument],
    *,
    given_triggers: bool,
) -> None:
    """Move the two biases that set the thresholds to where `dev` scores best. `engine` runs `linker`."""
    most = max(_SHIFTS)
    _shift(linker, most, most)
    extractor = Extractor(msgspec.structs.replace(manifest, calibration=FLAT), schema, engine, workers=1)
    found = list(extractor.given_triggers(dev) if given_triggers else extractor(a.document for a in dev))
    scorer = argument_scores if given_triggers else extraction_scores

    def merit(shifts: tuple[float, float]) -> float:
        trigger = None if given_triggers else most - shifts[0]
        scores = scorer(dev, [_above(document, trigger, most - shifts[1]) for document in found])
        return sum(score.f1 for score in scores.values()) / len(scores)

    triggers, arguments = max(product([0.0] if given_triggers else _SHIFTS, _SHIFTS), key=merit)
    say(f"Thresholds: dev F1 {100 * merit((0, 0)):.1f} as trained, {100 * merit((triggers, arguments)):.1f} balanced")
    _shift(linker, triggers - most, arguments - most)
