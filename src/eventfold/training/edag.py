"""Train the EDAG model over a frozen backbone, whose output is cached."""

from __future__ import annotations

import random

import msgspec
import torch

from ..edag.extractor import Reader, annotate
from ..edag.losses import edag_loss
from ..edag.network import Network
from ..edag.paths import infer_settings
from ..errors import InputError
from ..evaluate.scores import Score, record_scores
from ..model.adapter import trained_weights
from ..model.hardware import choose_hardware
from ..pack import write_manifest
from ..progress import say
from .job import Job, Trained
from .loop import fit, shuffled_batches

_BATCH, _RATE = 8, 3e-3
#: With no number of epochs given, training takes about this many steps.
_STEPS = 1200


def train(job: Job) -> Trained:
    recipe, manifest, variant = job.recipe, job.manifest(), job.recipe.options.get("variant", "full")
    reader = Reader(manifest, variant, choose_hardware(recipe.device), recipe.options.get("trees"))
    data, dev = [s for parts in reader(job.train, cache=True) for s in parts], list(reader(job.dev, cache=True))
    settings, hardware = infer_settings(data, job.schema, variant), choose_hardware(recipe.device, exact=True)
    if not settings.roles:
        raise InputError("no record has a value, so there is nothing to cite. Fill in the roles.")
    torch.manual_seed(recipe.seed)
    network, pick = Network(settings).to(hardware.device), random.Random(recipe.seed)
    count, rate = recipe.epochs or min(40, max(4, _STEPS * _BATCH // len(data))), recipe.rate or _RATE
    say(f"Training on {sum(len(section.records) for section in data):,} records for {count} epochs")
    epochs = [shuffled_batches(data, _BATCH, lambda section: len(section.states), pick) for _ in range(count)]

    def scores() -> dict[str, Score]:
        found = [annotate(network, gold.document, parts) for gold, parts in zip(job.dev, dev, strict=True)]
        return record_scores(job.dev, found) if dev else {}

    score = (lambda: scores()["role"].f1) if dev else None
    epoch = fit(
        network, epochs, lambda batch: edag_loss(network.train(), batch), score,
        hardware=hardware, rate=rate, checkpoint=job.checkpoint, weight_decay=0.1,
    )  # fmt: skip
    job.write_weights(trained_weights(network))
    manifest.options = msgspec.to_builtins(settings)
    write_manifest(job.folder, manifest)
    return Trained(
        {"variant": variant, "backbone's weights": "frozen", "epoch": epoch, "learning rate": rate}, scores()
    )
