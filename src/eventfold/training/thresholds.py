"""Trade precision for recall. A model that has seen few examples finds too little."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import msgspec
import torch

from ..evaluate.cache import FLAT, logit_of
from ..evaluate.scores import extraction_scores
from ..extract.engine import Engine
from ..extract.extractor import Extractor
from ..model.linker import Linker
from ..pack import Manifest
from ..records import AnnotatedDocument
from ..schema import Schema

#: What may be added to the logits of triggers and of arguments.
_SHIFTS = (0.0, 1.0, 2.0, 3.0, 4.0, 5.0)


@torch.no_grad()
def _shift(linker: Linker, triggers: float, arguments: float) -> None:
    linker.trig_type.bias[0] -= triggers
    linker.role.bias[-1] += arguments


def _above(found: AnnotatedDocument, trigger: float, argument: float) -> AnnotatedDocument:
    kept = [
        msgspec.structs.replace(mention, args=[a for a in mention.args if logit_of(a.score) > argument])
        for mention in found.events
        if logit_of(mention.score) > trigger
    ]
    return AnnotatedDocument(found.document, kept)


def balance(
    linker: Linker, manifest: Manifest, schema: Schema, engine: Engine, dev: Sequence[AnnotatedDocument]
) -> None:
    """Move the two biases that set the thresholds to where `dev` scores best. `engine` runs `linker`."""
    most = max(_SHIFTS)
    _shift(linker, most, most)
    extractor = Extractor(msgspec.structs.replace(manifest, calibration=FLAT), schema, engine, workers=1)
    found = list(extractor(annotated.document for annotated in dev))

    def merit(shifts: tuple[float, float]) -> float:
        scores = extraction_scores(dev, [_above(document, most - shifts[0], most - shifts[1]) for document in found])
        return sum(score.f1 for score in scores.values())

    triggers, arguments = max(product(_SHIFTS, _SHIFTS), key=merit)
    _shift(linker, triggers - most, arguments - most)
