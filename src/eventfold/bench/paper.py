"""Our model against Sep2F as published, on the same triggers."""

from __future__ import annotations

from collections.abc import Sequence

import msgspec
import torch

from ..extract.extractor import default_workers
from ..extract.methods import Running, load_extractor
from ..model.hardware import choose_hardware
from ..pack import Pack
from ..records import AnnotatedDocument
from ..sep2f.extractor import Sep2FExtractor
from ..sep2f.settings import PRESETS
from ..training.job import hub_model
from .timing import Figures, seconds

#: Sep2F's cost is the same for every event, so it is timed on an even sample of this many.
_EVENTS = 64


def against_sep2f(pack: Pack, documents: Sequence[AnnotatedDocument]) -> Figures:
    """Our time is from text to character spans. Sep2F's is its network alone, untrained, in its batches of eight."""
    count, rates = sum(len(annotated.events) for annotated in documents), {}
    for running in (Running("int8", "cpu"), Running("float32", "cpu")):
        ours = load_extractor(pack, running)
        list(ours.given_triggers(documents[:1]))
        rates[running.precision] = count / seconds(lambda ours=ours: list(ours.given_triggers(documents)))  # type: ignore[misc]

    torch.set_num_threads(default_workers())
    settings = PRESETS["wikievents-base"]
    backbone = hub_model(str(settings.backbone))
    manifest = msgspec.structs.replace(pack.manifest, backbone=backbone, tokenizer=backbone)
    theirs = Sep2FExtractor(manifest, pack.schema, settings, choose_hardware("cpu", exact=True))
    instances = [instance for annotated in documents for instance in theirs.instances(annotated)]
    sample = sorted(instances[:: max(1, count // _EVENTS)], key=lambda instance: len(instance.ids))
    batches = [sample[start : start + settings.batch] for start in range(0, len(sample), settings.batch)]
    with torch.inference_mode():
        theirs.network.eval()(sample[:1])
        published = len(sample) / seconds(lambda: [theirs.network(batch) and None for batch in batches])
    return {
        "events": count, "events a second": rates["int8"], "Sep2F's events a second": published,
        "int8 / Sep2F": rates["int8"] / published, "float32 / Sep2F": rates["float32"] / published,
    }  # fmt: skip
