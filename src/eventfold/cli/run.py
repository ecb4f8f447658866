"""`run`, `extract` and `demo`."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal

import typer
from typer import Option

from ..errors import InputError, PartlyReadError, StoreError
from ..files import STORE_NAME
from ..progress import say
from .options import (
    DateField,
    DateOrder,
    Device,
    IdField,
    IgnoreIds,
    Inputs,
    Llm,
    LlmSchema,
    LlmUrl,
    Model,
    Out,
    Precision,
    Ray,
    TextField,
    Trees,
    Workers,
)

if TYPE_CHECKING:
    from ..read import Unreadable
    from ..records import AnnotatedDocument, Document

SAMPLE = Path(__file__).parent.parent / "sample" / "invented-news.jsonl"
_PROBLEMS_SHOWN = 20


def _report(problems: list[Unreadable], listed_in: Path | None = None) -> None:
    """Say what could not be read, and exit with 1 if anything could not."""
    shown = problems[:_PROBLEMS_SHOWN] if listed_in else problems
    for problem in shown:
        say(f"error: {problem}")
    if len(shown) < len(problems):
        say(f"error: {len(problems) - len(shown):,} more are listed in {listed_in}")
    if problems:
        raise typer.Exit(1)


def run(
    inputs: Inputs,
    out: Out,
    model: Annotated[
        str | None, Option(metavar="NAME_OR_FOLDER", help="news, news-small, or a pack's folder. [default: news]")
    ] = None,
    text_field: TextField = None,
    id_field: IdField = None,
    date_field: DateField = None,
    date_order: DateOrder = None,
    ignore_ids: IgnoreIds = False,
    collection: Annotated[
        str | None, Option(metavar="FIELD", help="Keep only the theme event of the documents that share FIELD.")
    ] = None,
    aliases: Annotated[
        str | None, Option(metavar="FILE", help="Your own names and their aliases: CSV, YAML or JSON.")
    ] = None,
    places: Annotated[
        str | None, Option(metavar="FILE", help="A GeoNames file, for places of under 500 people.")
    ] = None,
    resolver: Annotated[
        Literal["hierarchy", "rules"] | None,
        Option(help="rules is the baseline of the CLES paper. [default: hierarchy]"),
    ] = None,
    precision: Annotated[
        Literal["int8", "float32"] | None, Option(help="float32 takes about twice as long. [default: int8]")
    ] = None,
    workers: Workers = None,
    device: Device = None,
    ray: Ray = None,
    trees: Trees = None,
    llm: Llm = None,
    llm_url: LlmUrl = None,
    schema: LlmSchema = None,
) -> None:
    """Read documents into one table of events.

    Writes events.jsonl, events.csv, documents.csv and report.html. Run again into the same OUT, it reads only what is
    new or changed, and keeps the model and the other settings of the last run unless you give them.
    """
    from ..pipeline import Pipeline
    from ..read import ReadOptions, Unreadable, read
    from ..workspace import Workspace, check_ours
    from .summary import print_summary

    check_ours(out)
    settings: dict[str, Any] = Workspace(out).setting("pipeline", {}) if (out / STORE_NAME).exists() else {}
    if model:  # What went with the last model does not go with this one.
        settings = {name: value for name, value in settings.items() if name not in ("llm", "schema", "trees")}
    given = {
        "model": model, "aliases": aliases, "places": places, "resolver": resolver, "precision": precision,
        "trees": trees, "llm": llm, "schema": schema,
    }  # fmt: skip
    settings |= {name: value for name, value in given.items() if value is not None}
    pipeline = Pipeline(**settings, workers=workers, device=device, ray=ray, llm_url=llm_url)

    options = ReadOptions(text_field, id_field, date_field, date_order, ignore_ids)
    items, first = read(inputs, options), []
    for item in items:
        first.append(item)
        if not isinstance(item, Unreadable):
            break
    else:  # Nothing could be read, so leave no empty table behind.
        _report([item for item in first if isinstance(item, Unreadable)])
    workspace = Workspace(out, pipeline, create=True)
    with workspace.exclusive():
        summary = workspace.ingest(chain(first, items), collection=collection, progress=True)
        workspace.write_outputs()
    print_summary(workspace, summary)
    _report(summary.unreadable, out / "documents.csv")


def _print_line(annotated: AnnotatedDocument, out: BinaryIO) -> None:
    from ..export.formats import json_line

    try:
        out.write(json_line(annotated.to_dict()))
        out.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise StoreError(f"cannot write to standard output: {error.strerror}. Fix that and run it again.") from error


def extract(
    inputs: Inputs,
    model: Model = "news",
    text_field: TextField = None,
    id_field: IdField = None,
    date_field: DateField = None,
    date_order: DateOrder = None,
    ignore_ids: IgnoreIds = False,
    precision: Precision = "int8",
    workers: Workers = None,
    device: Device = None,
    ray: Ray = None,
    trees: Trees = None,
    llm: Llm = None,
    llm_url: LlmUrl = None,
    schema: LlmSchema = None,
) -> None:
    """Write each document with its event mentions as a line of JSON, without merging."""
    from ..pipeline import Pipeline
    from ..read import ReadOptions, Unreadable, read

    pipeline = Pipeline(
        model, precision=precision, workers=workers, device=device, ray=ray, trees=trees, llm=llm, llm_url=llm_url,
        schema=schema,
    )  # fmt: skip
    options, problems = ReadOptions(text_field, id_field, date_field, date_order, ignore_ids), []

    def readable() -> Iterator[Document]:
        for item in read(inputs, options):
            if isinstance(item, Unreadable):
                problems.append(item)
            else:
                yield item

    documents, out = readable(), sys.stdout.buffer
    if first := next(documents, None):
        try:
            with redirect_stdout(sys.stderr):  # Ray prints its notices there.
                for annotated in pipeline.extractor(chain([first], documents)):
                    _print_line(annotated, out)
        except PartlyReadError as error:
            problems += [Unreadable(*item) for item in error.reasons.items()]
    _report(problems)


def demo(out: Out = Path("eventfold-demo"), model: Model = "news") -> None:
    """Run on the built-in sample of invented news, in English and Chinese."""
    from ..workspace import Workspace

    if (out / STORE_NAME).exists() and not Workspace(out).count(document="invented-ferry-1") and len(Workspace(out)):
        raise InputError(
            f"{out} holds a table of your own, and the demo would add invented news to it. Name another folder."
        )
    run([SAMPLE], out, model)
