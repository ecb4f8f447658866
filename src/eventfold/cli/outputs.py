"""The commands that work on an output folder: `serve`, `export`, `remove` and `explain`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..errors import InputError, needing
from ..progress import say
from .options import Folder


def serve(
    out: Folder,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    host: Annotated[str, Option(help="Any address but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[str | None, Option(envvar="EVENTFOLD_TOKEN", help="What every request must carry.")] = None,
) -> None:
    """Review and correct a table in the browser, and serve its HTTP API."""
    with needing("serve"):
        from ..serve.server import run_server

    run_server(out, host, port, token)


def _known_types(typed: list[str], known: list[str]) -> list[str]:
    """The types that were meant: in any letter case, and several to an option if commas part them."""
    spellings = {name.casefold(): name for name in known}
    names = [part.strip() for name in typed for part in ([name] if name in known else name.split(","))]
    if unknown := [name for name in names if name.casefold() not in spellings]:
        raise InputError(f"there is no type {unknown[0]!r}. Give one of: {', '.join(sorted(known))}.")
    return [name if name in known else spellings[name.casefold()] for name in names]


def export(
    out: Folder,
    file: Annotated[Path, Argument(metavar="FILE", help="Ending in .csv, .jsonl, .parquet, .xlsx or .geojson.")],
    training: Annotated[bool, Option("--training", help="Write the reviewed documents for `eventfold train`.")] = False,
    type: Annotated[list[str] | None, Option(help="Only events of this type. Repeat it for several.")] = None,
    since: Annotated[str | None, Option(metavar="DATE", help="Only from this year, month or day.")] = None,
    until: Annotated[str | None, Option(metavar="DATE", help="Only up to this one.")] = None,
    min_confidence: Annotated[float | None, Option(min=0, max=1, help="Only this confident or more.")] = None,
) -> None:
    """Write the table, with its corrections, in another format."""
    from ..workspace import Workspace

    workspace = Workspace(out)
    types = _known_types(type or [], list({*workspace.schema.types, *workspace.count_by_type()}))
    wanted: dict[str, Any] = {"type": types, "since": since, "until": until, "min_confidence": min_confidence}
    workspace.export(file, training=training, **wanted)
    say(f"Wrote {file}" if training else f"Wrote {workspace.count(**wanted):,} event(s) to {file}")


def remove(out: Folder, ids: Annotated[list[str], Argument(metavar="ID...", help="As in documents.csv.")]) -> None:
    """Forget documents, with their text and the values that came from them."""
    from ..workspace import Workspace

    workspace = Workspace(out)
    workspace.remove(ids)
    say(f"Removed {len(set(ids)):,} document(s). {len(workspace):,} event(s) remain.")


def explain(
    out: Folder,
    first: Annotated[str, Argument(metavar="FIRST", help="An event's id, or a mention as DOCUMENT:OFFSET.")],
    second: Annotated[str, Argument(metavar="SECOND", help="Likewise.")],
) -> None:
    """Say why two mentions were or were not joined."""
    from ..records import Citation
    from ..workspace import Workspace

    workspace = Workspace(out)

    def mention(name: str) -> Citation:
        document, _, offset = name.rpartition(":")
        if not (document and offset.isdecimal()):
            return workspace.event(name).mentions[0]
        cited = [m for event in workspace.events(document=document) for m in event.mentions if m.document == document]
        return min(
            cited, key=lambda m: abs(m.start - int(offset)), default=Citation(document, int(offset), int(offset), "")
        )

    pair = mention(first), mention(second)
    why = workspace.explain(*pair)
    lines = [f"{m.text!r} at {m.start} of {m.document!r}" for m in pair]
    print(*lines, why.verdict, f"Probability {why.probability:.2f}; a join needs {why.threshold:.2f}.", sep="\n")
    for line in why.evidence:
        print(f"- {line}")
