"""`train` and `fit-link`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ..errors import InputError, needing
from ..progress import say
from .evaluate import print_scores
from .options import Labelled, Limit, Model, Trees

_VARIANTS = {
    "linker": ("plain", "attention"),
    "sep2f": ("full", "single", "multi", "multi-l", "no-first-fold", "no-second-fold", "alpha-1"),
    "edag": ("full", "doc2edag", "raat"),
}
#: The methods that each option is for.
_METHODS = {
    "skim": ("linker",),
    "variant": tuple(_VARIANTS),
    "preset": ("sep2f",),
    "window": ("sep2f",),
    "trees": ("edag",),
    "collection": ("llm",),
}


def train(
    data: Annotated[
        Path,
        Argument(
            metavar="DATA", help="Annotated documents, a Label Studio or doccano export, a brat folder, or a table."
        ),
    ],
    out: Annotated[Path, Option("--out", "-o", metavar="PACK", help="The folder for the new pack.")],
    schema: Annotated[
        Path | None, Option(metavar="FILE", help="Types and roles in YAML. [default: those in the data]")
    ] = None,
    dev: Annotated[
        Path | None, Option(metavar="DATA", help="What chooses the epoch. [default: an eighth of DATA]")
    ] = None,
    corpus: Annotated[Labelled | None, Option(help="DATA is this public corpus's folder.")] = None,
    limit: Limit = None,
    method: Annotated[
        Literal["linker", "sep2f", "edag", "llm"] | None,
        Option(help="The extractor to train. [default: linker, or edag for events without triggers]"),
    ] = None,
    model: Annotated[str, Option(metavar="NAME_OR_FOLDER", help="The pack to start from.")] = "news",
    backbone: Annotated[str | None, Option(metavar="NAME", help="Start from this model of the hub instead.")] = None,
    epochs: Annotated[int | None, Option(min=1, help="[default: by the method and the size of the data]")] = None,
    seed: int = 0,
    learning_rate: Annotated[float | None, Option(min=1e-9, help="[default: by the method]")] = None,
    given_triggers: Annotated[
        bool, Option("--given-triggers", help="Train for arguments alone, as the benchmarks score them.")
    ] = False,
    device: Annotated[Literal["cpu", "cuda", "mps"] | None, Option(help="[default: the fastest here]")] = None,
    skim: Annotated[
        bool, Option("--skim", help="linker: save time on long texts by leaving out most sentences without events.")
    ] = False,
    variant: Annotated[
        str | None, Option(metavar="NAME", help=" ".join(f"{m}: {', '.join(v)}." for m, v in _VARIANTS.items()))
    ] = None,
    preset: Annotated[
        str | None, Option(metavar="NAME", help="sep2f: the paper's settings, such as wikievents-base or mlee-large.")
    ] = None,
    window: Annotated[int | None, Option(min=2, help="sep2f: words around the trigger. [default: 40]")] = None,
    trees: Trees = None,
    collection: Annotated[
        str | None, Option(metavar="FIELD", help="llm: the field that groups documents. [default: story]")
    ] = None,
) -> None:
    """Learn your own event types, or more examples of ours. Run again after an interruption, it resumes."""
    from ..corpora.labelled import CORPORA, read_labelled
    from ..pack import Pack
    from ..schema import parse_schema, read_schema

    if corpus and (schema or dev):
        raise InputError("a public corpus has its own types and dev split. Leave out --schema and --dev.")
    types, source = read_schema(schema) if schema else (None, "")
    # The papers train on MLEE's train and dev together.
    split = "train+dev" if corpus == "mlee" else "train"
    documents = (CORPORA[corpus](data, split) if corpus else read_labelled(data, types))[:limit]
    held_out = read_labelled(dev, types) if dev else None
    if corpus and split == "train" and not limit:
        held_out = CORPORA[corpus](data, "dev")
    method = method or ("linker" if any(m.trigger for a in documents for m in a.events) else "edag")
    given = {
        "skim": skim, "variant": variant, "preset": preset, "window": window, "trees": trees, "collection": collection
    }  # fmt: skip
    options = {name: value for name, value in given.items() if value}
    for name in options:
        if method not in _METHODS[name]:
            raise InputError(f"--{name} is for --method {' or '.join(_METHODS[name])}. Leave it out, or give that.")
    if variant and variant not in _VARIANTS[method]:
        raise InputError(f"{method} has no variant {variant!r}. Give one of: {', '.join(_VARIANTS[method])}.")
    with needing("train"):
        from ..training.trainer import Recipe, train_pack

    recipe = Recipe(
        base=model, backbone=backbone, epochs=epochs, seed=seed, rate=learning_rate, given_triggers=given_triggers,
        device=device, options=options,
    )  # fmt: skip
    if method == "llm":
        with needing("llm"):
            from ..training.llm import tune
            from ..training.schemas import infer_schema
        tune(
            documents,
            out,
            held_out,
            types or parse_schema(infer_schema(documents, Pack(model).schema), "the schema"),
            recipe,
        )
        return say(f"Wrote the model {out}. Serve it, and name it with --llm; see docs/llm.md.")
    recipe = replace(recipe, method=method)
    print_scores(dict(train_pack(documents, out, dev=held_out, schema_source=source.encode() or None, recipe=recipe)))
    return say(f"Wrote the pack {out}. Use it with: eventfold run INPUT -o OUT --model {out}")


def fit_link(
    data: Annotated[Path, Argument(metavar="DATA", help="The folder that holds news/ and xd/.")],
    model: Model = "news",
    general: Annotated[
        bool, Option("--general", help="Also refit the model that packs without their own fall back on.")
    ] = False,
) -> None:
    """Refit a news pack's link model and calibration, as a change of its encoder requires."""
    with needing("train"):
        from ..training import link

    link.fit_link(model, data, general=general)


def fit_discourse(
    data: Annotated[Path, Argument(metavar="DATA", help="The folder that holds gum/ and gcdt/.")],
) -> None:
    """Train the discourse parser again, in place of the one that comes with eventfold."""
    with needing("train"):
        from ..training.discourse import fit_parser

    fit_parser(data)
