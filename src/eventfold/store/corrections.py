"""The user's corrections. Each is tied to spans of text, not to rows, so it outlives a new run and a new model."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection
from typing import Literal

import msgspec
from msgspec import Struct

from ..records import Citation, Record
from .database import as_json

Action = Literal["accept", "reject", "merge", "split", "retype", "choose", "mark"]
_CONTEXT = 40


class Anchor(Struct, frozen=True):
    """A span with the text around it, by which it is found again if its document is edited."""

    document: str
    start: int
    end: int
    text: str
    before: str
    after: str
    #: For a mention, its type then.
    type: str | None = None

    @classmethod
    def at(cls, citation: Citation, text: str, type_name: str | None = None) -> Anchor:
        start, end = citation.start, citation.end
        return cls(
            citation.document,
            start,
            end,
            text[start:end],
            text[max(0, start - _CONTEXT) : start],
            text[end : end + _CONTEXT],
            type_name,
        )

    def locate(self, text: str) -> Citation | None:
        """Where the span is now: nearest to where it was with both its contexts, or its one place with either."""
        for before, after in ((self.before, self.after), (self.before, ""), ("", self.after)):
            needle, was = before + self.text + after, self.start - len(before)
            found = {at for at in (text.find(needle, max(0, was)), text.rfind(needle, 0, was + len(needle))) if at >= 0}
            whole = (before, after) == (self.before, self.after)
            if found and (whole or (len(before + after) >= 10 and text.count(needle) == 1)):
                start = min(found, key=lambda at: (abs(at - was), at)) + len(before)
                return Citation(self.document, start, start + len(self.text), self.text)
        return None


class Correction(Struct, Record, omit_defaults=True):
    action: Action
    #: The mentions of the row. For a split, those that leave it.
    mentions: list[Anchor]
    #: For a merge, the mentions of the other row. For a split, those that stay.
    others: list[Anchor] = msgspec.field(default_factory=list)
    type: str | None = None
    role: str | None = None
    #: The text of the value that is chosen or marked.
    value: Anchor | None = None
    number: int = 0

    @property
    def documents(self) -> set[str]:
        return {anchor.document for anchor in (*self.mentions, *self.others, self.value) if anchor}


def add(db: sqlite3.Connection, correction: Correction) -> Correction:
    number = db.execute("INSERT INTO corrections (correction) VALUES (?)", (as_json(correction),)).lastrowid
    return msgspec.structs.replace(correction, number=number)


def load(db: sqlite3.Connection) -> list[Correction]:
    """In the order in which they were made."""
    rows = db.execute("SELECT number, correction FROM corrections ORDER BY number")
    return [msgspec.structs.replace(msgspec.json.decode(text, type=Correction), number=number) for number, text in rows]


def delete(db: sqlite3.Connection, number: int) -> None:
    db.execute("DELETE FROM corrections WHERE number = ?", (number,))


def forget(db: sqlite3.Connection, documents: Collection[str]) -> None:
    """Take the text of these documents out of every correction, and drop those with nothing left to hold on to."""
    for correction in load(db):
        if correction.documents.isdisjoint(documents):
            continue
        mentions, others = (
            [a for a in side if a.document not in documents] for side in (correction.mentions, correction.others)
        )
        if (
            not mentions
            or (correction.others and not others)
            or (correction.value and correction.value.document in documents)
        ):
            delete(db, correction.number)
        else:
            kept = msgspec.structs.replace(correction, mentions=mentions, others=others)
            db.execute("UPDATE corrections SET correction = ? WHERE number = ?", (as_json(kept), correction.number))
