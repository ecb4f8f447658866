"""`harvest` and `agreement`."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from ..errors import needing
from ..progress import say
from .options import Model, Precision, Workers

_STEPS = (
    "articles", "redirects", "with an infobox", "with an event's infobox", "event pages", "linking paragraphs",
    "read by the model", "without an event", "unrelated", "kept",
)  # fmt: skip


def _print_tables(tables: Sequence[Sequence[Sequence[str]]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    console = Console(highlight=False, markup=False, emoji=False)
    for header, *rows in tables:
        columns = (Column(name, justify="right", overflow="fold") for name in header[1:])
        table = Table(header[0], *columns, box=box.SIMPLE_HEAD, pad_edge=False)
        for row in rows:
            table.add_row(*row)
        console.print(table)


def harvest(
    dumps: Annotated[
        list[Path], Argument(metavar="DUMP...", help="A wiki's .xml or .xml.bz2 dump, or its parts.", readable=False)
    ],
    out: Annotated[Path, Option("--out", "-o", metavar="FILE", help="The .jsonl file to write.", readable=False)],
    keep: Annotated[int, Option(min=1, max=1000, help="The most paragraphs in a collection.")] = 10,
    model: Model = "news",
    precision: Precision = "int8",
    workers: Workers = None,
) -> None:
    """Gather the paragraphs that link to each event in a MediaWiki dump, and label them.

    FILE gets annotated documents with a collection, a category and a split. The merged event of each collection goes
    beside it, in NAME.events.jsonl. Run again after an interruption, it resumes.
    """
    from ..pipeline import Pipeline

    with needing("harvest"):
        from ..harvest import harvester

    found = harvester.harvest(dumps, out, Pipeline(model, precision=precision, workers=workers), keep=keep)
    steps = [["step", "count"], *([name, f"{found.counts[name]:,}"] for name in _STEPS)]
    _print_tables([steps, *found.statistics.tables()])
    say(
        f"Wrote {found.counts['kept']:,} model-labelled document(s) in {found.counts['collections']:,} collection(s) "
        f"to {found.documents}, and {found.counts['merged events']:,} merged event(s) to {found.events}."
    )
    for problem in found.problems:
        say(f"error: {problem} Only the pages before that were harvested.")
    if found.problems:
        raise typer.Exit(1)


def agreement(
    files: Annotated[
        list[Path], Argument(metavar="FILE FILE...", help="Labels of the same texts, in any form that train takes.")
    ],
    as_json: Annotated[bool, Option("--json", help="For programs.")] = False,
) -> None:
    """Fleiss' kappa between two or more sets of labels."""
    from ..corpora.labelled import read_labelled
    from ..evaluate.agreement import agreement as measure

    kappas, texts, left_out = measure([read_labelled(path) for path in files])
    if as_json:
        shown = {name: {"kappa": kappa.value, "items": kappa.items} for name, kappa in kappas.items()}
        print(json.dumps(shown | {"texts": texts, "left_out": left_out}))
        return
    for name, (value, items) in kappas.items():
        print(f"{name:9}  kappa {'undefined' if value is None else f'{value:.3f}'}  ({items:,} items)")
    print(f"{texts:,} text(s) compared; {left_out:,} left out, since not every file has them.")
