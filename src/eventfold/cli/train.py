"""`train` and `fit-link`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ..errors import InputError
from ..progress import say
from .evaluate import print_scores
from .options import Model, needing


def train(
    data: Annotated[
        Path, Argument(metavar="DATA", help="Annotated documents, a Label Studio or doccano export, or a brat folder.")
    ],
    out: Annotated[Path, Option("--out", "-o", metavar="PACK", help="The folder for the new pack.")],
    schema: Annotated[
        Path | None, Option(metavar="FILE", help="Types and roles in YAML. [default: those in the data]")
    ] = None,
    dev: Annotated[
        Path | None, Option(metavar="DATA", help="What chooses the epoch. [default: an eighth of DATA]")
    ] = None,
    corpus: Annotated[
        Literal["wikievents", "rams", "mlee", "ace", "casie", "phee"] | None,
        Option(help="DATA is this public corpus's folder."),
    ] = None,
    limit: Annotated[int | None, Option(min=1, help="Use only the first so many documents.")] = None,
    method: Annotated[Literal["linker"], Option(help="The extractor to train.")] = "linker",
    model: Annotated[str, Option(metavar="NAME_OR_FOLDER", help="The pack to start from.")] = "news",
    backbone: Annotated[str | None, Option(metavar="NAME", help="Start from this BERT-style model instead.")] = None,
    epochs: Annotated[int | None, Option(min=1, help="[default: 3 to 30, by the size of the data]")] = None,
    seed: int = 0,
    learning_rate: Annotated[float, Option(min=0)] = 7e-4,
    given_triggers: Annotated[
        bool, Option("--given-triggers", help="Train for arguments alone, as the benchmarks score them.")
    ] = False,
    device: Annotated[Literal["cpu", "cuda", "mps"] | None, Option(help="[default: the fastest here]")] = None,
) -> None:
    """Learn your own event types, or more examples of ours. Run again after an interruption, it resumes."""
    from ..corpora.common import reading
    from ..corpora.labelled import CORPORA, read_labelled
    from ..schema import parse_schema

    if corpus and (schema or dev):
        raise InputError("a public corpus has its own types and dev split. Leave out --schema and --dev.")
    with reading(schema or data, "a schema"):
        source = schema.read_bytes() if schema else None
    types = None if source is None else parse_schema(source, str(schema))
    # The papers train on MLEE's train and dev together.
    split = "train+dev" if corpus == "mlee" else "train"
    documents = (CORPORA[corpus](data, split) if corpus else read_labelled(data, types))[:limit]
    held_out = read_labelled(dev, types) if dev else None
    if corpus and split == "train" and not limit:
        held_out = CORPORA[corpus](data, "dev")
    with needing("train"):
        from ..training.trainer import Recipe, train_pack

    recipe = Recipe(
        base=model,
        backbone=backbone,
        epochs=epochs,
        seed=seed,
        rate=learning_rate,
        given_triggers=given_triggers,
        device=device,
    )
    print_scores(dict(train_pack(documents, out, dev=held_out, schema_source=source, recipe=recipe)))
    say(f"Wrote the pack {out}. Use it with: eventfold run INPUT -o OUT --model {out}")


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
