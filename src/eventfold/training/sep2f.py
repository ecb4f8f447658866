"""Train Sep2F, and beside it a linker to find the triggers that it needs."""

from __future__ import annotations

import random
import shutil
from dataclasses import replace

import msgspec
import torch

from ..errors import InputError
from ..evaluate.scores import argument_scores
from ..extract.methods import Running, load_extractor
from ..model.adapter import trained_weights
from ..model.hardware import choose_hardware
from ..pack import LINK, SCHEMA, TRIGGERS, Pack, write_manifest
from ..progress import say
from ..records import AnnotatedDocument
from ..sep2f.extractor import Sep2FExtractor
from ..sep2f.instances import Instance
from ..sep2f.settings import PRESETS, Settings
from . import linker
from .job import Job, Recipe, Trained
from .loop import fit, shuffled_batches

#: A short run is unsure of its links, so dev chooses its threshold. A preset keeps the paper's 0.5.
_THRESHOLDS = (0.5, 0.4, 0.3, 0.2, 0.1, 0.05)


def _settings(recipe: Recipe) -> Settings:
    options = dict(recipe.options)
    if (preset := options.pop("preset", None)) and preset not in PRESETS:
        raise InputError(f"there is no preset {preset!r}. Give one of: {', '.join(PRESETS)}.")
    options |= {name: value for name in ("epochs", "rate", "backbone") if (value := getattr(recipe, name))}
    return msgspec.convert(msgspec.to_builtins(PRESETS[preset] if preset else Settings()) | options, Settings)


def _add_trigger_finder(job: Job) -> None:
    say("Training a linker to find the triggers")
    (folder := job.folder / TRIGGERS).mkdir()
    shutil.copy(job.folder / SCHEMA, folder)
    recipe = replace(job.recipe, method="linker", epochs=None, rate=None, options={})
    linker.train(job._replace(recipe=recipe, folder=folder, checkpoint=job.checkpoint.with_suffix(".triggers")))
    if (folder / LINK).exists():
        shutil.copy(folder / LINK, job.folder)


def _above(found: AnnotatedDocument, threshold: float) -> AnnotatedDocument:
    kept = [msgspec.structs.replace(m, args=[a for a in m.args if (a.score or 0) > threshold]) for m in found.events]
    return AnnotatedDocument(found.document, kept)


def train(job: Job) -> Trained:
    settings, hardware = _settings(job.recipe), choose_hardware(job.recipe.device)
    manifest, thresholds = job.manifest(settings.backbone), _THRESHOLDS[: None if settings.rank and job.dev else 1]
    torch.manual_seed(job.recipe.seed)
    extractor = Sep2FExtractor(manifest, job.schema, settings, hardware)
    instances = [instance for annotated in job.train for instance in extractor.instances(annotated)]
    if far := sum(len(instance.mention.args) - len(instance.target.arguments) for instance in instances):
        say(f"The model cannot learn {far:,} arguments outside the window of {settings.window} words.")
    say(f"Training on {len(instances):,} events for {settings.epochs} epochs")
    pick = random.Random(job.recipe.seed)
    epochs = [shuffled_batches(instances, settings.batch, lambda i: len(i.ids), pick) for _ in range(settings.epochs)]

    def loss(batch: list[Instance]) -> torch.Tensor:
        return extractor.network.train(settings.rank is None).loss(batch)

    def best_threshold() -> tuple[float, float]:
        settings.threshold = thresholds[-1]
        found = list(extractor.given_triggers(job.dev))
        return max((argument_scores(job.dev, [_above(a, t) for a in found])["Arg-C"].f1, t) for t in thresholds)

    epoch = fit(
        extractor.network, epochs, loss, (lambda: best_threshold()[0]) if job.dev else None, hardware=hardware,
        rate=settings.rate, checkpoint=job.checkpoint, warm_up=0.1, weight_decay=0,
    )  # fmt: skip
    settings.threshold = best_threshold()[1] if len(thresholds) > 1 else thresholds[0]
    job.write_weights(trained_weights(extractor.network))
    if not job.recipe.given_triggers:
        _add_trigger_finder(job)
    manifest.options = msgspec.to_builtins(settings)
    write_manifest(job.folder, manifest)
    scores = {}
    if job.dev:
        scores = linker.score_extractor(load_extractor(Pack(job.folder), Running()), job.dev, job.recipe.given_triggers)
    return Trained({"epoch": epoch} | {k: v for k, v in manifest.options.items() if k != "backbone"}, scores)
