"""Train the shared-pass linker."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import torch
from safetensors.torch import load_file

from ..errors import InputError
from ..evaluate.cache import CachedExtractor
from ..evaluate.scores import Score, argument_scores, extraction_scores
from ..extract.extractor import Extractor
from ..extract.hub import fetch
from ..extract.methods import Finder, Running, load_extractor
from ..extract.windows import Tokenizer
from ..link.model import GENERAL, LinkModel
from ..model.adapter import torch_engine, trainable_linker, trained_weights
from ..model.hardware import choose_hardware
from ..model.linker import Linker
from ..model.packing import finish_pack, load_backbone
from ..pack import LINK, WEIGHTS, Manifest, Pack, write_manifest
from ..pipeline import Pipeline
from ..progress import say
from ..records import AnnotatedDocument
from .background import background
from .batches import Batcher, Example
from .calibrate import calibrate
from .job import Job, Recipe, Trained
from .link import WITHIN, install_link_model
from .link_data import held_out_examples
from .loop import fit
from .losses import linker_loss
from .thresholds import balance

#: With no number of epochs given, training reads about this many tokens.
_TOKEN_BUDGET = 400_000
_RATE, _BATCH_TOKENS = 7e-4, 700
_PAIRS_FOR_OWN_LINK_MODEL = 500


def score_extractor(extractor: Finder, gold: Sequence[AnnotatedDocument], given_triggers: bool) -> dict[str, Score]:
    if given_triggers:
        return argument_scores(gold, list(extractor.given_triggers(gold)))
    return extraction_scores(gold, list(extractor(annotated.document for annotated in gold)))


def _add_link_model(job: Job) -> None:
    """Without cluster labels the vectors mean nothing, and the pack links by agreement alone."""
    clusters = defaultdict(set)
    for annotated in job.train:
        for mention in annotated.events:
            clusters[mention.cluster].add(annotated.id)
    if not clusters.keys() - {None}:
        return
    model = LinkModel.load(GENERAL)
    model.settings.within = WITHIN
    model.save(job.folder / LINK)
    write_manifest(job.folder, Pack(job.folder).manifest)
    across = sum(len(ids) * (len(ids) - 1) // 2 for cluster, ids in clusters.items() if cluster)
    if job.dev and across >= _PAIRS_FOR_OWN_LINK_MODEL and job.recipe.fit_link:
        say("Fitting the link model")
        pipeline = Pipeline(job.folder)
        found = list(pipeline.extractor(annotated.document for annotated in job.train))
        examples = held_out_examples(pipeline, found, job.train, pipeline.pack.manifest.types)
        install_link_model(pipeline, [examples], job.dev)


def _plan(batcher: Batcher, recipe: Recipe) -> tuple[list[list[list[Example]]], float]:
    """The batches of each epoch, and the learning rate."""
    first = batcher.epoch(f"{recipe.seed}/0", _BATCH_TOKENS, skip_empty=recipe.given_triggers)
    for what, count in (+batcher.unreachable).items():
        say(f"The model cannot learn {count:,} {what}.")
    size = sum(len(example.ids) for batch in first for example in batch)
    count = recipe.epochs or min(16, max(3, _TOKEN_BUDGET // size))
    say(f"Training on {size:,} tokens for {count} epochs")
    # A few dozen sentences still need enough steps to learn from. Smaller batches take smaller steps.
    batch_tokens = max(60, min(_BATCH_TOKENS, size * count // 150))
    epochs = [batcher.epoch(f"{recipe.seed}/{n}", batch_tokens, skip_empty=recipe.given_triggers) for n in range(count)]
    return epochs, recipe.rate or round(_RATE * (batch_tokens / _BATCH_TOKENS) ** 0.5, 5)


def _blend(linker: Linker, start: Mapping[str, torch.Tensor], score: Callable[[], float]) -> float:
    """Go only as far from the starting weights as dev rewards, so that more examples never make a pack worse there."""
    trained = trained_weights(linker)

    def move(share: float) -> None:
        # A part that the starting pack lacks began at zero.
        moved = {name: start.get(name, 0 * w).float().lerp(w, share) for name, w in trained.items()}
        linker.load_state_dict(moved, strict=False)

    def merit(share: float) -> float:
        move(share)
        say(f"{share:.0%} of the way from the starting weights: dev F1 {100 * (found := score()):.1f}")
        return found

    move(best := max((1.0, 0.5, 0.0), key=merit))
    return best


def _other_news(job: Job) -> list[AnnotatedDocument]:
    if job.recipe.backbone or job.recipe.given_triggers or job.schema.types.keys() >= job.base.schema.types.keys():
        return []
    return background(job.train, job.schema.types, load_extractor(job.base, Running(device="cpu")))


def _learn(job: Job, manifest: Manifest) -> dict[str, object]:
    """Write the trained weights, and say how they were learned."""
    recipe, hardware = job.recipe, choose_hardware(job.recipe.device)
    torch.manual_seed(recipe.seed)
    start = None if recipe.backbone else (job.base.manifest.types, load_file(job.base.folder / WEIGHTS))
    backbone, tokenizer = load_backbone(manifest.backbone), Tokenizer(fetch(manifest.tokenizer, "tokenizer.json"))
    words = backbone.embeddings.word_embeddings.weight.detach().numpy()
    attention, skim = recipe.options.get("variant") == "attention", recipe.options.get("skim", False)
    linker = trainable_linker(backbone, manifest.types, hardware, start, attention=attention).to(hardware.device)
    batcher = Batcher(job.train, manifest, job.schema, tokenizer, words, _other_news(job), skim=skim)
    engine = torch_engine(linker, tokenizer, words, hardware)
    scorer = Extractor(manifest, job.schema, engine, workers=1)

    def loss(batch: list[Example]) -> torch.Tensor:
        return linker_loss(linker, batcher.tensors(batch, hardware.device))

    def score() -> float:
        return sum(found.f1 for found in score_extractor(scorer, job.dev, recipe.given_triggers).values()) / 2

    epochs, rate = _plan(batcher, recipe)
    chooser = score if job.dev and len(epochs) > 1 else None
    epoch = fit(linker, epochs, loss, chooser, hardware=hardware, rate=rate, checkpoint=job.checkpoint)
    if job.dev and start and list(start[0]) == manifest.types and (share := _blend(linker, start[1], score)) < 1:
        epoch += f", {share:.0%} of the way from the starting weights"
    if job.dev:
        balance(linker, manifest, job.schema, engine, job.dev, given_triggers=recipe.given_triggers)
    job.write_weights(trained_weights(linker))
    return {"epoch": epoch, "learning rate": rate, **recipe.options}


def train(job: Job) -> Trained:
    recipe, manifest = job.recipe, job.manifest()
    if not recipe.backbone and job.base.manifest.method != "linker":
        raise InputError(f"{job.base.source} is not a linker, so a linker cannot start from it. Name another pack.")
    manifest.shared_triggers = any(
        len({m.trigger for m in a.events}) < len({(m.trigger, m.type) for m in a.events}) for a in job.train
    )
    learned, scores = _learn(job, manifest), {}
    say("Writing the pack")
    samples = random.Random(0).sample(list(job.train), min(len(job.train), 24))
    finish_pack(job.folder, manifest, [annotated.text[:2000] for annotated in samples])
    if job.dev:
        pack = Pack(job.folder)
        if recipe.given_triggers:
            scores = score_extractor(load_extractor(pack, Running(device="cpu")), job.dev, given_triggers=True)
        else:  # Calibration reads the same pass from the cache.
            scores = extraction_scores(job.dev, CachedExtractor(pack).extract([a.document for a in job.dev]))
        pack.manifest.calibration = calibrate(pack, job.dev)
        write_manifest(job.folder, pack.manifest)
    _add_link_model(job)
    origin = "the bare backbone" if recipe.backbone else f"the pack {job.base.manifest.name}"
    return Trained({"started from": origin, **learned}, scores)
