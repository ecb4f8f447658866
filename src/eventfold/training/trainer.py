"""Train an extractor on labelled documents, and write the result as a pack."""

from __future__ import annotations

import importlib
import random
import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import msgspec

from ..errors import InputError, StoreError
from ..evaluate.scores import Score
from ..pack import FILES, MANIFEST, SCHEMA, TRIGGERS, Pack
from ..records import AnnotatedDocument
from ..schema import parse_schema
from ..text import digest
from .card import model_card
from .job import Job, Recipe, Trained
from .schemas import infer_schema


def hold_out(
    documents: Sequence[AnnotatedDocument], seed: int
) -> tuple[list[AnnotatedDocument], list[AnnotatedDocument]]:
    """Set about an eighth aside for dev. Documents that share a story or a collection stay together."""
    stories = defaultdict(list)
    for annotated in documents:
        document = annotated.document
        stories[str(document.get("story") or document.get("collection") or document.id)].append(annotated)
    names = sorted(stories)
    random.Random(seed).shuffle(names)
    held = min(300, len(names) // 8) if len(names) >= 24 else 0
    return [a for name in names[held:] for a in stories[name]], [a for name in names[:held] for a in stories[name]]


def _check(train: Sequence[AnnotatedDocument], dev: Sequence[AnnotatedDocument], out: Path, recipe: Recipe) -> None:
    if out.exists() and not (out / MANIFEST).exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} exists and is not a pack. Name a new folder.")
    if not any(annotated.events for annotated in train):
        raise InputError("the training documents hold no events. Label some, or check the format in docs/training.md.")
    bare = [annotated.id for annotated in (*train, *dev) if any(m.trigger is None for m in annotated.events)]
    if bare and recipe.method != "edag":
        raise InputError(
            f"{', '.join(bare[:5])}: an event has no trigger. Mark the word that names each event, or train with "
            "--method edag, which needs none."
        )


def _install(folder: Path, out: Path) -> None:
    """Move a finished pack over an older one, the manifest last."""
    out.mkdir(exist_ok=True)
    shutil.rmtree(out / TRIGGERS, ignore_errors=True)
    for name in FILES:
        (out / name).unlink(missing_ok=True)
    for path in sorted(folder.iterdir(), key=lambda path: path.name == MANIFEST):
        path.replace(out / path.name)


def train_pack(
    train: Sequence[AnnotatedDocument],
    out: Path,
    *,
    dev: Sequence[AnnotatedDocument] | None = None,
    schema_source: bytes | None = None,
    recipe: Recipe | None = None,
) -> dict[str, Score]:
    """Returns the pack's dev scores. Run again after an interruption, it resumes."""
    recipe, out, everything = recipe or Recipe(), out.resolve(), [*train, *(dev or [])]
    base = Pack(recipe.base)
    _check(train, dev or [], out, recipe)
    schema_source = schema_source or infer_schema(everything, base.schema)
    schema = parse_schema(schema_source, "the schema")
    for mention in (mention for annotated in everything for mention in annotated.events):
        for argument in mention.args:
            argument.role = schema.role_name(mention.type, argument.role)
    train, dev = (train, dev) if dev is not None else hold_out(train, recipe.seed)

    data = msgspec.json.encode([[annotated.to_dict() for annotated in side] for side in (train, dev)])
    work = out.with_name(f".{out.name}.training")
    folder, checkpoint = work / "pack", work / f"checkpoint-{digest(data, schema_source, recipe, base.encoder_key)}.pt"
    try:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        (folder / SCHEMA).write_bytes(schema_source)
        method = importlib.import_module(f".{recipe.method}", __package__)
        trained: Trained = method.train(Job(out.name, train, dev, schema, recipe, base, folder, checkpoint))
        settings = trained.settings | {"seed": recipe.seed, "dev documents": len(dev)}
        card = model_card(Pack(folder).manifest, train, settings, trained.scores)
        (folder / "README.md").write_text(card, encoding="utf-8")
        _install(folder, out)
        shutil.rmtree(work)
    except OSError as error:
        raise StoreError(f"cannot write the pack {out}: {error.strerror}. Fix that and run it again.") from error
    return trained.scores
