"""The records that pass between stages, and their JSON forms. Offsets count code points, end exclusive."""

from __future__ import annotations

from typing import Any, Literal

import msgspec
from msgspec import Struct

Span = tuple[int, int]
Bound = Literal["exact", "at least", "at most", "about"]
Precision = Literal["country", "region", "district", "town"]
#: The length of a mention's vector. A rich one goes on with two parts of equal length.
VECTOR_SIZE = 256


class Record:
    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """The record as plain JSON types."""
        return msgspec.json.decode(msgspec.json.encode(self))


class Document(Struct):
    """One input. `text` starts with the title when that was a separate field; `date` is ISO."""

    id: str
    text: str
    date: str | None = None
    title: str | None = None
    url: str | None = None
    outlet: str | None = None
    fields: dict[str, Any] = {}
    #: The file that a path-derived id stands for. Empty when the id is the user's own or a hash.
    origin: str = ""

    def get(self, name: str) -> Any:
        """A standard or passed-through field, or None."""
        if name in ("id", "date", "title", "url", "outlet"):
            return getattr(self, name)
        return next((value for key, value in self.fields.items() if key.casefold() == name.casefold()), None)

    def to_dict(self) -> dict[str, Any]:
        known = {name: getattr(self, name) for name in ("id", "text", "date", "title", "url", "outlet")}
        return {name: value for name, value in known.items() if value is not None} | self.fields


class Argument(Struct, omit_defaults=True):
    role: str
    span: Span
    score: float | None = None


class Mention(Struct):
    """One trigger and its arguments."""

    type: str
    trigger: Span | None
    happened: bool = True
    args: list[Argument] = []
    cluster: str | None = None
    score: float | None = None
    #: The coreference vector, as little-endian float16.
    vector: bytes = b""

    def to_dict(self) -> dict[str, Any]:
        optional = {"cluster": self.cluster, "score": self.score}
        return {
            "type": self.type,
            "trigger": self.trigger and list(self.trigger),
            "happened": self.happened,
            **{name: value for name, value in optional.items() if value is not None},
            "args": msgspec.json.decode(msgspec.json.encode(self.args)),
        }


class AnnotatedDocument(Struct):
    """A document and its mentions: the output of `extract`, and the format of training data."""

    document: Document
    events: list[Mention]

    @property
    def id(self) -> str:
        return self.document.id

    @property
    def text(self) -> str:
        return self.document.text

    def to_dict(self) -> dict[str, Any]:
        return self.document.to_dict() | {"events": [mention.to_dict() for mention in self.events]}

    def _repr_html_(self) -> str:
        from html import escape

        labels = {a.span: a.role for mention in self.events for a in mention.args}
        labels |= {mention.trigger: mention.type.upper() for mention in self.events if mention.trigger}
        parts, done = [], 0
        for (start, end), label in sorted(labels.items()):
            if start >= done:
                marked = f"<mark>{escape(self.text[start:end])} <small><b>{escape(label)}</b></small></mark>"
                parts += [escape(self.text[done:start]), marked]
                done = end
        return f'<p style="white-space:pre-wrap;line-height:1.8">{"".join(parts)}{escape(self.text[done:])}</p>'


class Citation(Struct, Record, frozen=True, order=True):
    document: str
    start: int
    end: int
    text: str


class Place(Struct, Record, frozen=True):
    name: str
    precision: Precision | None = None
    admin1: str | None = None
    country: str | None = None
    latitude: float | None = None
    longitude: float | None = None
    geonames_id: int | None = None


class Value(Struct, Record, kw_only=True):
    role: str
    value: str
    number: int | float | None = None
    bound: Bound | None = None
    unit: str | None = None
    entity: str | None = None
    citations: list[Citation]


class Conflict(Value):
    """A value that lost, and why."""

    reason: str


class Event(Struct, Record):
    """One row of the table."""

    id: str
    type: str
    category: str
    happened: bool
    confidence: float
    date: str | None
    place: Place | None
    arguments: list[Value]
    conflicts: list[Conflict]
    mentions: list[Citation]
    documents: list[str]
    #: The weakest join between reports that made this row; None for a single report.
    link_confidence: float | None = None
    review: Literal["accepted", "rejected"] | None = None
    collection: str | None = None
    #: The earliest date of publication among its documents.
    first_reported: str | None = None

    @property
    def order(self) -> tuple[str, Citation]:
        """The order of every table: by date, then the undated by their first report."""
        return self.date or f"~{self.first_reported or '~'}", self.mentions[0]

    def values(self, role: str) -> list[Value]:
        """The values of one role, best supported first."""
        return [value for value in self.arguments if value.role == role]

    def total(self, role: str) -> int | float | None:
        """The sum of a role's numbers, or None when it has none or their units differ."""
        counted = [value for value in self.values(role) if value.number is not None]
        if not counted or len({value.unit for value in counted}) > 1:
            return None
        return sum(value.number or 0 for value in counted)
