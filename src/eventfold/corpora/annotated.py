"""Annotated documents: JSON Lines in the format that `extract` writes."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import msgspec

from ..errors import InputError
from ..read import ReadOptions, Unreadable
from ..read.fields import Row, documents
from ..read.tables import json_lines
from ..records import AnnotatedDocument, Document, Mention, Span
from .common import read_text, reading

_SHOWN = 50


def raise_all(problems: list[Unreadable]) -> None:
    """Report every problem at once, if there is any."""
    if problems:
        more = [f"... and {len(problems) - _SHOWN:,} more"] if len(problems) > _SHOWN else []
        lines = [*map(str, problems[:_SHOWN]), *more]
        raise InputError(f"the data has {len(problems):,} problem(s):\n  " + "\n  ".join(lines))


def span_problem(text: str, span: Span) -> str | None:
    if not 0 <= span[0] < span[1] <= len(text):
        return f"{list(span)} is not a span of a text of {len(text):,} characters. Count code points, end exclusive."
    return None if text[span[0] : span[1]].strip() else f"{list(span)} holds only white space. Move or remove it."


def _mentions(events: Any, text: str, where: str, problems: list[Unreadable]) -> list[Mention]:
    if not isinstance(events, list):
        problems.append(Unreadable(where, 'it has no "events" list. Give an empty one for a text with no events.'))
        return []
    mentions = []
    for n, event in enumerate(events, 1):
        try:
            if isinstance(event, dict):
                cluster = event.get("cluster")
                event = event | {"vector": "", "cluster": None if cluster is None else str(cluster)}
            mention = msgspec.convert(event, Mention)
        except msgspec.ValidationError as error:
            problems.append(Unreadable(f"{where}, event {n}", f"{error}. See docs/output.md for the format."))
            continue
        spans = [("trigger", mention.trigger), *((a.role, a.span) for a in mention.args)]
        found = [f"its {name} {problem}" for name, span in spans if span and (problem := span_problem(text, span))]
        problems += [Unreadable(f"{where}, event {n}", problem) for problem in found]
        mentions.append(mention)
    return mentions


def annotated_rows(rows: list[Row | Unreadable], problems: list[Unreadable]) -> list[AnnotatedDocument]:
    """The annotated documents among `rows`. What is wrong with the others is added to `problems`."""
    found = []
    for row in rows:
        for item in documents([row], ReadOptions()):
            if isinstance(item, Document) and isinstance(row, Row):
                found.append(
                    AnnotatedDocument(item, _mentions(item.fields.pop("events", None), item.text, row.where, problems))
                )
            elif isinstance(item, Unreadable):
                problems.append(item)
    return found


def read_annotated(path: Path) -> list[AnnotatedDocument]:
    with reading(path, "a file of annotated documents"):
        rows = list(json_lines(read_text(path), path.name))
    problems = [] if rows else [Unreadable(str(path), "it holds no documents.")]
    found = annotated_rows(rows, problems)
    raise_all(problems)
    return found
