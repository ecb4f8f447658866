"""Rows in the store: writing them under lasting ids, and finding them again."""

from __future__ import annotations

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import msgspec
import regex

from ..errors import InputError, NotFoundError
from ..normalise.dates import from_iso
from ..records import Citation, Event
from ..text import digest, fold
from .database import LISTED, as_json

_EVENT = msgspec.json.Decoder(Event)
DAY_PATTERN = r"^[0-9]{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12][0-9]|3[01]))?)?$"
Order = Literal["date", "latest", "confidence", "documents", "uncertain"]
_ORDERS: dict[str, str] = {
    "date": "position",
    "latest": "first_day IS NULL, position DESC",
    "confidence": "confidence DESC, position",
    "documents": "documents DESC, position",
    "uncertain": "link_confidence IS NULL, link_confidence, confidence, position",
}


class Link(NamedTuple):
    """A mention, its predicted cluster with that cluster's weakest join, and its row."""

    document: str
    start: int
    end: int
    type: str
    cluster: str
    weakest: float | None
    event: str


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Which rows are wanted. Text is matched as a part of a value, without case or accents."""

    #: Words that must all occur in the row's type, place, values or triggers.
    search: str | None = None
    #: One type, or several.
    type: str | Sequence[str] | None = None
    #: A year, month or day. A row passes when its date overlaps the range.
    since: str | None = None
    until: str | None = None
    place: str | None = None
    participant: str | None = None
    min_confidence: float | None = None
    happened: bool | None = None
    #: Unset, every row but the rejected.
    review: Literal["accepted", "rejected", "unreviewed"] | None = None
    document: str | None = None

    def to_sql(self) -> tuple[str, list[Any]]:
        for day in (self.since, self.until):
            if day and not regex.match(DAY_PATTERN, str(day)):
                raise InputError(f"{day!r} is not a date. Write it like 2021, 2021-03 or 2021-03-04.")
        types = self.type and as_json([self.type] if isinstance(self.type, str) else list(self.type))
        tests: list[tuple[str, Any]] = [
            (f"type IN {LISTED}", types or None), ("last_day >= ?", self.since and str(self.since)),
            ("first_day <= ?", self.until and f"{self.until}~"), ("confidence >= ?", self.min_confidence),
            ("happened = ?", self.happened), ("id IN (SELECT event FROM links WHERE document = ?)", self.document),
        ]  # fmt: skip
        for column, text in (("words", self.search), ("place", self.place), ("participants", self.participant)):
            words = fold(text or "").split()[:20] or (text or "").split()[:1]
            # A country's code is matched whole, or "US" would find Russia.
            code = column == "place" and text and len(text) == 2 and text.isascii()
            tests += [(f"instr({column}, ?)", f"|{word}|" if code else word) for word in words]
        tests = [(test, value) for test, value in tests if value not in (None, "")]
        reviewed = (
            ("review IS ?", self.review.replace("unreviewed", "") or None)
            if self.review
            else ("review IS NOT ?", "rejected")
        )
        return " AND ".join(test for test, _ in [*tests, reviewed]), [value for _, value in [*tests, reviewed]]


def _columns(event: Event, country_names: dict[str, str]) -> tuple[Any, ...]:
    when, place = from_iso(event.date) if event.date else None, event.place
    names = [place.name, place.admin1, place.country, country_names.get(place.country or "")] if place else []
    places = [*filter(None, names), *(value.value for value in event.values("place"))]
    people = [
        text
        for v in event.arguments
        if v.role not in ("time", "place")
        for text in (v.value, *(c.text for c in v.citations))
    ]
    others = [event.type, event.date or "", *(mention.text for mention in event.mentions)]
    place_text, people_text, other_text = (
        f"|{'|'.join(dict.fromkeys(map(fold, texts)))}|" for texts in (places, people, others)
    )
    day, first = event.order
    return (
        event.id, event.type, event.happened, event.confidence, event.link_confidence, event.review,
        when and str(when.start), when and str(when.end), place and place.latitude, place and place.longitude,
        len(event.documents), place_text, people_text, place_text + people_text + other_text,
        f"{day}\x01{first.document}\x01{first.start:09}{first.end:09}",
    )  # fmt: skip


def _holder(spans: Iterable[tuple[int, int, Any]], start: int, end: int) -> Any:
    """Of a document's mentions, the owner of the one at a span, or else of one that overlaps it."""
    overlapping = [((s, e) != (start, end), owner) for s, e, owner in spans if s < end and start < e]
    return min(overlapping, key=lambda item: item[0])[1] if overlapping else None


def _assign_ids(db: sqlite3.Connection, events: Sequence[Event], replaced: set[str]) -> None:
    """A row keeps an id that stands for one of its mentions, and else inherits that of the row its mentions were in."""
    spans = defaultdict(list)
    for n, event in enumerate(events):
        for mention in event.mentions:
            spans[mention.document].append((mention.start, mention.end, n))
    documents = (as_json(list(spans)),)
    claims: dict[int, list[str]] = defaultdict(list)
    for name, document, start, end in db.execute(
        f"SELECT id, document, start, end FROM ids WHERE document IN {LISTED} ORDER BY rowid", documents
    ):
        in_use = name not in replaced and db.execute("SELECT 1 FROM events WHERE id = ?", (name,)).fetchone()
        if not in_use and (n := _holder(spans[document], start, end)) is not None:
            claims[n].append(name)
    heirs: dict[str, Counter[int]] = defaultdict(Counter)
    orphans = replaced - {name for names in claims.values() for name in names}
    for name, document, start, end in db.execute(
        f"SELECT event, document, start, end FROM links WHERE event IN {LISTED}", (as_json(sorted(orphans)),)
    ):
        if (n := _holder(spans.get(document, ()), start, end)) is not None:
            heirs[name][n] += 1

    def anchor(name: str, mention: Citation) -> None:
        db.execute(
            "INSERT INTO ids VALUES (?, ?, ?, ?, NULL) ON CONFLICT (id) DO UPDATE SET document = excluded.document, "
            "start = excluded.start, end = excluded.end",
            (name, mention.document, mention.start, mention.end),
        )

    for name, counts in heirs.items():
        claims[n := counts.most_common(1)[0][0]].append(name)
        anchor(name, events[n].mentions[0])
    for n, event in enumerate(events):
        if claims[n]:
            event.id = min(claims[n], key=lambda name: name not in replaced)
        else:
            while db.execute("SELECT 1 FROM ids WHERE id = ?", (event.id,)).fetchone():
                event.id = digest(event.id, length=len(event.id))
            anchor(event.id, event.mentions[0])
        db.executemany(
            "UPDATE ids SET successor = ? WHERE id = ?", ((event.id, name) for name in [event.id, *claims[n]])
        )


def replace_rows(db: sqlite3.Connection, events: Sequence[Event], replaced: set[str] | None) -> None:
    """Put `events` in the place of the rows `replaced`, or of all rows. Their ids are set here."""
    from babel import Locale

    replaced = {name for (name,) in db.execute("SELECT id FROM events")} if replaced is None else replaced
    _assign_ids(db, events, replaced)
    for table in ("events", "rows"):
        db.execute(f"DELETE FROM {table} WHERE id IN {LISTED}", (as_json(sorted(replaced)),))
    countries = dict(Locale("en").territories)
    db.executemany(
        f"INSERT INTO events VALUES ({', '.join('?' * 15)})", (_columns(event, countries) for event in events)
    )
    db.executemany("INSERT INTO rows VALUES (?, ?)", ((event.id, as_json(event)) for event in events))


def put_links(db: sqlite3.Connection, links: Iterable[Link]) -> None:
    db.executemany("INSERT OR REPLACE INTO links VALUES (?, ?, ?, ?, ?, ?, ?)", links)


def links_where(
    db: sqlite3.Connection, column: Literal["document", "cluster", "event"], values: Iterable[str]
) -> list[Link]:
    return [
        Link(*row)
        for row in db.execute(f"SELECT * FROM links WHERE {column} IN {LISTED}", (as_json(sorted(set(values))),))
    ]


def get(db: sqlite3.Connection, name: str) -> Event:
    """The row with this id or, after a merge, its successor."""
    row = db.execute("SELECT event FROM rows JOIN ids ON rows.id = successor WHERE ids.id = ?", (name,)).fetchone()
    if row is None:
        gone = db.execute("SELECT 1 FROM ids WHERE id = ?", (name,)).fetchone()
        raise NotFoundError(
            f"the event {name!r} is no longer reported by any document." if gone else f"there is no event {name!r}."
        )
    return _EVENT.decode(row[0])


def select(
    db: sqlite3.Connection, wanted: Filter, order: Order = "date", limit: int | None = None, offset: int = 0
) -> Iterator[Event]:
    if order not in _ORDERS:
        raise InputError(f"order is {order!r}. Give one of: {', '.join(_ORDERS)}.")
    where, values = wanted.to_sql()
    # Filters scan the table, which is far quicker than visiting it in the order of an index.
    scan = "" if wanted == Filter() or wanted.document else "NOT INDEXED"
    query = f"SELECT id FROM events {scan} WHERE {where} ORDER BY {_ORDERS[order]} LIMIT ? OFFSET ?"
    for (name,) in db.execute(query, [*values, -1 if limit is None else limit, offset]).fetchall():
        yield _EVENT.decode(db.execute("SELECT event FROM rows WHERE id = ?", (name,)).fetchone()[0])


def count(db: sqlite3.Connection, wanted: Filter) -> int:
    where, values = wanted.to_sql()
    return db.execute(f"SELECT count(*) FROM events WHERE {where}", values).fetchone()[0]


def count_by_type(db: sqlite3.Connection) -> dict[str, int]:
    return dict(
        db.execute("SELECT type, count(*) FROM events WHERE review IS NOT 'rejected' GROUP BY type ORDER BY 2 DESC, 1")
    )


def timeline(db: sqlite3.Connection, wanted: Filter) -> list[tuple[str, int]]:
    """How many rows begin on each day."""
    where, values = wanted.to_sql()
    return db.execute(
        f"SELECT first_day, count(*) FROM events WHERE {where} AND first_day NOT NULL GROUP BY 1", values
    ).fetchall()


def map_points(db: sqlite3.Connection, wanted: Filter) -> list[tuple[float, float, int, str]]:
    """Each place's coordinates, its number of rows, and the id of one of them."""
    where, values = wanted.to_sql()
    return db.execute(
        f"SELECT latitude, longitude, count(*), min(id) FROM events WHERE {where} AND latitude NOT NULL GROUP BY 1, 2",
        values,
    ).fetchall()
