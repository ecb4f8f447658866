"""Train the shared-pass linker on labelled documents, and write the result as a pack."""

from __future__ import annotations

import random
import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec
import torch
from safetensors.torch import load_file, save

from ..errors import InputError, StoreError
from ..evaluate.scores import Score, argument_scores, extraction_scores
from ..extract.engine import load_engine
from ..extract.extractor import Extractor
from ..extract.hub import fetch
from ..extract.windows import Tokenizer
from ..link.model import GENERAL, LinkModel
from ..model.adapter import torch_engine, trainable_linker, trained_weights
from ..model.packing import finish_pack, load_backbone
from ..pack import LINK, MANIFEST, SCHEMA, WEIGHTS, HubModel, Manifest, Pack, write_manifest
from ..pipeline import Pipeline
from ..progress import say
from ..records import AnnotatedDocument
from ..schema import Schema, parse_schema
from ..text import digest
from .batches import Batcher, Example
from .calibrate import calibrate
from .card import model_card
from .link import WITHIN, install_link_model
from .link_data import held_out_examples
from .loop import choose_hardware, fit
from .losses import linker_loss
from .schemas import infer_schema
from .thresholds import balance

#: With no number of epochs given, training reads about this many tokens: seven minutes on two cores.
_TOKEN_BUDGET = 400_000
_PAIRS_FOR_OWN_LINK_MODEL = 500


@dataclass(frozen=True, kw_only=True)
class Recipe:
    #: The pack to continue from, unless `backbone` names a model on the hub or in a folder.
    base: str = "news"
    backbone: str | None = None
    epochs: int | None = None
    seed: int = 0
    rate: float = 7e-4
    batch_tokens: int = 700
    #: Train and choose the epoch for finding the arguments of given triggers, as the benchmarks ask.
    given_triggers: bool = False
    device: str | None = None


def hold_out(
    documents: Sequence[AnnotatedDocument], seed: int
) -> tuple[list[AnnotatedDocument], list[AnnotatedDocument]]:
    """Set about an eighth aside for dev. Documents that share a story stay together."""
    stories = defaultdict(list)
    for annotated in documents:
        stories[str(annotated.document.get("story") or annotated.id)].append(annotated)
    names = sorted(stories)
    random.Random(seed).shuffle(names)
    held = min(300, len(names) // 8) if len(names) >= 24 else 0
    return [a for name in names[held:] for a in stories[name]], [a for name in names[:held] for a in stories[name]]


def score_extractor(extractor: Extractor, gold: Sequence[AnnotatedDocument], given_triggers: bool) -> dict[str, Score]:
    """The last score is the one that chooses the epoch."""
    if given_triggers:
        return argument_scores(gold, list(extractor.given_triggers(gold)))
    return extraction_scores(gold, list(extractor(annotated.document for annotated in gold)))


def _manifest(name: str, recipe: Recipe, base: Pack, schema: Schema, train: Sequence[AnnotatedDocument]) -> Manifest:
    backbone, tokenizer = base.locate(base.manifest.backbone), base.locate(base.manifest.tokenizer)
    if recipe.backbone:
        local = Path(recipe.backbone).is_dir()
        backbone = HubModel(str(Path(recipe.backbone).resolve()) if local else recipe.backbone)
        backbone = tokenizer = (
            backbone if local else HubModel(backbone.name, fetch(backbone, "config.json").parent.name)
        )
    shared = any(len({m.trigger for m in a.events}) < len({(m.trigger, m.type) for m in a.events}) for a in train)
    return Manifest(name=name, backbone=backbone, tokenizer=tokenizer, types=list(schema.types), shared_triggers=shared)


def _add_link_model(folder: Path, train: Sequence[AnnotatedDocument], dev: Sequence[AnnotatedDocument]) -> None:
    """Without cluster labels the vectors mean nothing, and the pack links by agreement alone."""
    clusters = defaultdict(set)
    for annotated in train:
        for mention in annotated.events:
            clusters[mention.cluster].add(annotated.id)
    if not clusters.keys() - {None}:
        return
    model = LinkModel.load(GENERAL)
    model.settings.within = WITHIN
    model.save(folder / LINK)
    write_manifest(folder, Pack(folder).manifest)
    across = sum(len(ids) * (len(ids) - 1) // 2 for cluster, ids in clusters.items() if cluster)
    if dev and across >= _PAIRS_FOR_OWN_LINK_MODEL:
        say("Fitting the link model")
        pipeline = Pipeline(folder)
        found = list(pipeline.extractor(annotated.document for annotated in train))
        install_link_model(pipeline, [held_out_examples(pipeline, found, train, pipeline.pack.manifest.types)], dev)


def _check(train: Sequence[AnnotatedDocument], dev: Sequence[AnnotatedDocument], out: Path) -> None:
    if out.exists() and not (out / MANIFEST).exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} exists and is not a pack. Name a new folder.")
    if not any(annotated.events for annotated in train):
        raise InputError("the training documents hold no events. Label some, or check the format in docs/training.md.")
    if bare := [annotated.id for annotated in (*train, *dev) if any(m.trigger is None for m in annotated.events)]:
        raise InputError(f"{', '.join(bare[:5])}: an event has no trigger. Mark the word that names each event.")


class _Job(NamedTuple):
    train: Sequence[AnnotatedDocument]
    dev: Sequence[AnnotatedDocument]
    manifest: Manifest
    schema: Schema
    recipe: Recipe


def _plan(batcher: Batcher, recipe: Recipe) -> list[list[list[Example]]]:
    """The batches of each epoch."""
    first = batcher.epoch(f"{recipe.seed}/0", recipe.batch_tokens, skip_empty=recipe.given_triggers)
    for what, count in (+batcher.unreachable).items():
        say(f"The model cannot learn {count:,} {what}.")
    size = sum(len(example.ids) for batch in first for example in batch)
    count = recipe.epochs or min(30, max(3, _TOKEN_BUDGET // size))
    say(f"Training on {size:,} tokens for {count} epochs")
    # A few dozen sentences still need enough steps to learn from.
    batch_tokens = max(60, min(recipe.batch_tokens, size * count // 150))
    return [batcher.epoch(f"{recipe.seed}/{n}", batch_tokens, skip_empty=recipe.given_triggers) for n in range(count)]


def _learn(job: _Job, base: Pack, checkpoint: Path) -> tuple[dict[str, torch.Tensor], str]:
    """The trained weights, and which epoch they are from."""
    train, dev, manifest, schema, recipe = job
    hardware = choose_hardware(recipe.device)
    torch.manual_seed(recipe.seed)
    start = None if recipe.backbone else (base.manifest.types, load_file(base.folder / WEIGHTS))
    backbone, tokenizer = load_backbone(manifest.backbone), Tokenizer(fetch(manifest.tokenizer, "tokenizer.json"))
    words = backbone.embeddings.word_embeddings.weight.detach().numpy()
    linker = trainable_linker(backbone, manifest.types, manifest.lora_scale, hardware.dtype, start).to(hardware.device)
    batcher, engine = (
        Batcher(train, manifest, schema, tokenizer, words),
        torch_engine(linker, tokenizer, words, hardware.dtype),
    )
    scorer, epochs = Extractor(manifest, schema, engine, workers=1), _plan(batcher, recipe)

    def loss(batch: list[Example]) -> torch.Tensor:
        return linker_loss(linker, batcher.tensors(batch, hardware.device))

    def score() -> float:
        return sum(found.f1 for found in score_extractor(scorer, dev, recipe.given_triggers).values()) / 2

    best = fit(linker, epochs, loss, score if dev else None, hardware=hardware, rate=recipe.rate, checkpoint=checkpoint)
    linker.load_state_dict(best.weights, strict=False)
    if dev:
        balance(linker, manifest, schema, engine, dev, given_triggers=recipe.given_triggers)
    return trained_weights(linker), best.epoch


def _complete(job: _Job, folder: Path) -> dict[str, Score]:
    """Make a pack of a folder with weights and a schema, and score it."""
    train, dev, manifest, schema, recipe = job
    finish_pack(folder, manifest, [a.text[:2000] for a in random.Random(0).sample(list(train), min(len(train), 24))])
    pack, scores = Pack(folder), {}
    if dev:
        scores = score_extractor(Extractor(pack.manifest, schema, load_engine(pack)), dev, recipe.given_triggers)
        pack.manifest.calibration = calibrate(pack, dev)
        write_manifest(folder, pack.manifest)
    _add_link_model(folder, train, dev)
    return scores


def train_pack(
    train: Sequence[AnnotatedDocument],
    out: Path,
    *,
    dev: Sequence[AnnotatedDocument] | None = None,
    schema_source: bytes | None = None,
    recipe: Recipe | None = None,
) -> dict[str, Score]:
    """Returns the dev scores on the int8 path. Run again after an interruption, it resumes."""
    recipe, out, everything = recipe or Recipe(), out.resolve(), [*train, *(dev or [])]
    base = Pack(recipe.base)
    _check(train, dev or [], out)
    schema_source = schema_source or infer_schema(everything, base.schema)
    schema = parse_schema(schema_source, "the schema")
    for mention in (mention for annotated in everything for mention in annotated.events):
        for argument in mention.args:
            argument.role = schema.role_name(mention.type, argument.role)
    train, dev = (train, dev) if dev is not None else hold_out(train, recipe.seed)
    job = _Job(train, dev, _manifest(out.name, recipe, base, schema, train), schema, recipe)

    data = msgspec.json.encode([[annotated.to_dict() for annotated in side] for side in (train, dev)])
    work = out.with_name(f".{out.name}.training")
    folder, checkpoint = work / "pack", work / f"checkpoint-{digest(data, schema_source, recipe, base.encoder_key)}.pt"
    try:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        weights, epoch = _learn(job, base, checkpoint)
        say("Writing the pack")
        (folder / SCHEMA).write_bytes(schema_source)
        (folder / WEIGHTS).write_bytes(save({name: weight.half() for name, weight in weights.items()}))
        scores = _complete(job, folder)
        origin = "the bare backbone" if recipe.backbone else f"the pack {base.manifest.name}"
        settings = {"started from": origin, "epoch": epoch, "seed": recipe.seed, "learning rate": recipe.rate}
        card = model_card(job.manifest, train, settings | {"dev documents": len(dev)}, scores)
        (folder / "README.md").write_text(card, encoding="utf-8")
        out.mkdir(exist_ok=True)
        (out / LINK).unlink(missing_ok=True)
        for path in sorted(folder.iterdir(), key=lambda path: path.name == MANIFEST):
            path.replace(out / path.name)
        shutil.rmtree(work)
    except OSError as error:
        raise StoreError(f"cannot write the pack {out}: {error.strerror}. Fix that and run it again.") from error
    return scores
