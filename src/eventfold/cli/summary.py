"""The short table that ends a run."""

from __future__ import annotations

import regex
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..export.report import participants
from ..records import Event
from ..workspace import Summary, Workspace

_ROWS = 12


def _plain(text: str | None) -> Text:
    """A document's words, with nothing in them that a terminal would obey."""
    return Text(regex.sub(r"\p{Cc}", " ", text or ""))


def _gist(event: Event) -> str:
    parts = []
    for role, values in participants(event).items():
        counted = [value for value in values if value.number is not None]
        parts.append(f"{role}: {', '.join(value.value for value in (counted or values)[:2])}")
    return "; ".join(parts)


def print_summary(workspace: Workspace, summary: Summary) -> None:
    console, total = Console(highlight=False, markup=False, emoji=False), workspace.count()
    table = Table("date", "type", "place", "who and what", "sources", box=box.SIMPLE_HEAD, pad_edge=False)
    table.columns[0].min_width, table.columns[4].justify = 10, "right"
    for event in workspace.events(order="documents", limit=_ROWS):
        kind = event.type if event.happened else f"{event.type} (did not happen)"
        cells = (event.date, kind, event.place.name if event.place else None, _gist(event), str(len(event.documents)))
        table.add_row(*map(_plain, cells))
    if total:
        console.print(table)
    counts = {"new": summary.new, "changed": summary.changed, "unchanged": summary.unchanged}
    read = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)
    shown = f" (the {_ROWS} most reported are above)" if total > _ROWS else ""
    console.print(f"{total:,} event{'s' * (total != 1)}{shown}. Documents: {read}.", soft_wrap=True)
    console.print(f"Open {workspace.folder / 'report.html'} to see the sentence behind each value.", soft_wrap=True)
