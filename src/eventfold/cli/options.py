"""Options that several commands share."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

#: The keys of `corpora.labelled.CORPORA`, which is too slow to import for `--help`.
Labelled = Literal["wikievents", "rams", "mlee", "ace", "casie", "phee", "muc", "cles-records"]
Limit = Annotated[int | None, Option(min=1, help="Use only the first so many documents.")]
Inputs = Annotated[
    list[Path], Argument(metavar="INPUT...", help="Files, folders, or - for standard input.", readable=False)
]
Out = Annotated[Path, Option("--out", "-o", metavar="OUT", help="The output folder.", readable=False)]
Folder = Annotated[Path, Argument(metavar="OUT", help="The output folder of a run.", readable=False)]
Model = Annotated[str, Option(metavar="NAME_OR_FOLDER", help="news, news-small, or a pack's folder.")]
Workers = Annotated[int | None, Option(min=1, max=1024, help="Threads for the model. [default: one a core, up to 16]")]
Precision = Annotated[Literal["int8", "float32"], Option(help="float32 takes about twice as long.")]
Device = Annotated[
    Literal["cpu", "cuda"] | None, Option(help="[default: cuda if onnxruntime-gpu is installed, else cpu]")
]
Trees = Annotated[Path | None, Option(metavar="FOLDER", help="For an EDAG pack: discourse trees, as ID.rs3 or ID.rsd.")]
Llm = Annotated[
    str | None, Option(metavar="NAME", help="Extract with this model of an OpenAI-compatible endpoint instead.")
]
LlmUrl = Annotated[
    str | None, Option(metavar="URL", help="The endpoint, which is sent your text. [default: $EVENTFOLD_LLM_URL]")
]
LlmSchema = Annotated[
    Path | None, Option("--schema", metavar="FILE", help="For --llm: types and roles in YAML. [default: the pack's]")
]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help="Extract and link on this Ray cluster.")]
TextField = Annotated[str | None, Option(metavar="FIELD", help="The field or column that holds the text.")]
IdField = Annotated[str | None, Option(metavar="FIELD", help="The one that holds the id.")]
DateField = Annotated[str | None, Option(metavar="FIELD", help="The one that holds the date of publication.")]
DateOrder = Annotated[Literal["dmy", "mdy"] | None, Option(help="How to read a date such as 03/04/2021.")]
IgnoreIds = Annotated[bool, Option("--ignore-ids", help="Name records by file and position, whatever ids they have.")]
