"""The self-contained report, and the table as a notebook shows it."""

from __future__ import annotations

import base64
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import msgspec

from ..files import replacing
from ..records import Citation, Document, Event, Value
from ..text import Sentences, unwrap

#: The style and the script that the report shares with the app.
STATIC = Path(__file__).with_name("static")
_NOTEBOOK_ROWS = 50


@cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")), autoescape=True)


def citations(event: Event) -> Iterator[Citation]:
    yield from event.mentions
    yield from (citation for value in (*event.arguments, *event.conflicts) for citation in value.citations)


def sources(events: Iterable[Event], documents: Iterable[Document]) -> dict[str, dict[str, Any]]:
    """For each cited document, its particulars and the sentences that hold citations, each with its offset."""
    cited = defaultdict(set)
    for event in events:
        for citation in citations(event):
            cited[citation.document].add((citation.start, citation.end))
    found = {}
    for document in documents:
        if document.id in cited:
            sentences = Sentences(unwrap(document.text))
            spans = sorted({sentences.around(*span) for span in cited[document.id]})
            particulars = {name: document.get(name) for name in ("title", "date", "outlet", "url")}
            found[document.id] = particulars | {"passages": [(start, document.text[start:end]) for start, end in spans]}
    return dict(sorted(found.items()))


def write_report(events: Sequence[Event], documents: Iterable[Document], document_count: int, path: Path) -> None:
    data = {"events": events, "sources": sources(events, documents), "documents": document_count}
    script = "\n".join((STATIC / name).read_text(encoding="utf-8") for name in ("shared.js", "report.js"))
    page = (
        _templates()
        .get_template("report.html")
        .render(
            style=(STATIC / "shared.css").read_text(encoding="utf-8"),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            # With no "<" in it, nothing in the data can end the element that holds it.
            data=msgspec.json.encode(data).decode().replace("<", "\\u003c"),
        )
    )
    with replacing(path) as partial:
        partial.write_bytes(page.encode())


def participants(event: Event) -> dict[str, list[Value]]:
    """The values of each role but time and place."""
    roles = dict.fromkeys(value.role for value in event.arguments if value.role not in ("time", "place"))
    return {role: event.values(role) for role in roles}


def notebook_table(events: Sequence[Event]) -> str:
    return (
        _templates()
        .get_template("notebook.html")
        .render(events=events[:_NOTEBOOK_ROWS], total=len(events), participants=participants)
    )
