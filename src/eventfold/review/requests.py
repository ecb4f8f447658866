"""From what the user asks of a row to a correction that is tied to text."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from typing import get_args

from ..errors import InputError
from ..extract.spans import mend
from ..records import Citation
from ..schema import Schema
from ..store import documents, events
from ..store.corrections import Action, Anchor, Correction

_LONGEST_VALUE = 500


def _place(citation: Citation) -> tuple[str, int, int]:
    return citation.document, citation.start, citation.end


def make_correction(
    db: sqlite3.Connection,
    schema: Schema,
    action: Action,
    event_id: str,
    *,
    other: str | None = None,
    mentions: Sequence[Citation] = (),
    type: str | None = None,
    role: str | None = None,
    span: Citation | None = None,
) -> Correction:
    """`merge` needs the `other` row's id, `split` the `mentions` that leave, and `retype` the `type`.

    `choose` needs a `role` and the `span` of one of its values; `mark` a `role` and any `span` of the row's documents.
    """
    if action not in get_args(Action):
        raise InputError(f"there is no action {action!r}. Give one of: {', '.join(get_args(Action))}.")
    event = events.get(db, event_id)
    second = events.get(db, other) if action == "merge" and other else None
    texts = {a.id: a.text for a in documents.load(db, event.documents + (second.documents if second else []))}
    types = {link[:3]: link.type for link in events.links_where(db, "event", [event.id, second.id if second else ""])}

    def anchors(cited: Sequence[Citation]) -> list[Anchor]:
        if any(texts.get(c.document, "")[c.start : c.end] != c.text for c in cited):
            raise InputError("a document of this event has changed and is still to be read. Finish that run first.")
        return [Anchor.at(citation, texts[citation.document], types.get(_place(citation))) for citation in cited]

    if action == "merge":
        if not second or second.id == event.id:
            raise InputError("a merge needs the id of another event.")
        return Correction(action, anchors(event.mentions), anchors(second.mentions))
    if action == "split":
        leaving = set(map(_place, mentions))
        if not leaving or not leaving < set(map(_place, event.mentions)):
            raise InputError("a split needs some of the event's mentions, and not all of them.")
        gone, kept = ([m for m in event.mentions if (_place(m) in leaving) == side] for side in (True, False))
        return Correction(action, anchors(gone), anchors(kept))
    if action == "retype" and type not in schema.types:
        raise InputError(f"there is no type {type!r}. Give one of: {', '.join(schema.types)}.")
    if action not in ("choose", "mark"):
        return Correction(action, anchors(event.mentions), type=type if action == "retype" else None)

    roles = [*schema.type(event.type).roles, *(value.role for value in (*event.arguments, *event.conflicts))]
    if role not in roles:
        raise InputError(f"this event has no role {role!r}. Give one of: {', '.join(dict.fromkeys(roles))}.")
    if not span or span.document not in event.documents or not 0 <= span.start < span.end <= len(texts[span.document]):
        raise InputError(f"{action} needs a span of one of the event's documents.")
    text, edges = texts[span.document], (span.start, span.end)
    if action == "choose":
        offered = {
            _place(c) for value in (*event.arguments, *event.conflicts) if value.role == role for c in value.citations
        }
        if _place(span) not in offered:
            raise InputError(f"that span is none of the values of {role!r}. To add one, mark it.")
    elif span.end - span.start > _LONGEST_VALUE or not (edges := mend(text, *edges) or (0, 0))[1]:
        raise InputError(f"a value is a few words, of {_LONGEST_VALUE} characters at most. Select those.")
    return Correction(
        action, anchors(event.mentions), role=role, value=Anchor.at(Citation(span.document, *edges, ""), text)
    )
