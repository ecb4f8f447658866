"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from ..errors import missing_extra

Inputs = Annotated[
    list[Path], Argument(metavar="INPUT...", help="Files, folders, or - for standard input.", readable=False)
]
Out = Annotated[Path, Option("--out", "-o", metavar="OUT", help="The output folder.", readable=False)]
Folder = Annotated[Path, Argument(metavar="OUT", help="The output folder of a run.", readable=False)]
Model = Annotated[str, Option(metavar="NAME_OR_FOLDER", help="news, news-small, or a pack's folder.")]
Workers = Annotated[int | None, Option(min=1, max=1024, help="Threads for the model. [default: one a core, up to 16]")]
Precision = Annotated[Literal["int8", "float32"], Option(help="float32 takes about twice as long.")]
TextField = Annotated[str | None, Option(metavar="FIELD", help="The field or column that holds the text.")]
IdField = Annotated[str | None, Option(metavar="FIELD", help="The one that holds the id.")]
DateField = Annotated[str | None, Option(metavar="FIELD", help="The one that holds the date of publication.")]
DateOrder = Annotated[Literal["dmy", "mdy"] | None, Option(help="How to read a date such as 03/04/2021.")]
IgnoreIds = Annotated[bool, Option("--ignore-ids", help="Name records by file and position, whatever ids they have.")]


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around imports that only an extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise missing_extra(extra, error) from error
