"""Documents and their mentions in the store."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

import msgspec

from ..normalise.facts import Article
from ..read import Unreadable, other_id
from ..records import AnnotatedDocument, Citation, Document, Mention
from ..text import digest
from .corrections import Anchor
from .database import LISTED, as_json

Change = Literal["new", "changed", "unchanged"]
_DOCUMENT, _MENTIONS = msgspec.json.Decoder(Document), msgspec.msgpack.Decoder(list[Mention])
#: Unlike IS NOT, these three tests use the index.
_UNREAD = "(extractor IS NULL OR extractor < :key OR extractor > :key)"


class Listing(NamedTuple):
    """A line of `documents.csv`."""

    document: Document
    date: str | None
    events: int
    copy_of: str | None


def _follow_edit(db: sqlite3.Connection, old: Document, new: Document) -> None:
    """Move each id with its mention. One whose mention is gone must not pass to whatever now stands in that place."""
    for name, start, end in db.execute("SELECT id, start, end FROM ids WHERE document = ?", (old.id,)).fetchall():
        at = Anchor.at(Citation(old.id, start, end, ""), old.text).locate(new.text) if end else None
        db.execute("UPDATE ids SET start = ?, end = ? WHERE id = ?", (at.start if at else 0, at.end if at else 0, name))
    db.execute("DELETE FROM links WHERE document = ?", (old.id,))


def put(db: sqlite3.Connection, document: Document) -> tuple[str, Change]:
    """Add a document or bring it up to date. Returns its id in the store."""
    content, query = digest(document.text), "SELECT content, origin, document FROM documents WHERE id = ?"
    known = db.execute(query, (document.id,)).fetchone()
    # The file 1.txt of another folder is another document, not a new version of this one.
    if known and document.origin and known[1] != document.origin:
        renamed = msgspec.structs.replace(document, id=other_id(document))
        theirs = db.execute(query, (renamed.id,)).fetchone()
        if theirs or known[0] != content:
            document, known = renamed, theirs
    encoded = as_json(document)
    if known is None:
        db.execute(
            "INSERT INTO documents (id, content, origin, document) VALUES (?, ?, ?, ?)",
            (document.id, content, document.origin, encoded),
        )
        db.execute("INSERT OR IGNORE INTO pending VALUES (?)", (document.id,))
        return document.id, "new"
    if known[2] == encoded:
        return document.id, "unchanged"
    db.execute(
        "UPDATE documents SET content = ?, origin = ?, document = ? WHERE id = ?",
        (content, document.origin, encoded, document.id),
    )
    old = _DOCUMENT.decode(known[2])
    if known[0] != content:
        db.execute("UPDATE documents SET extractor = NULL, mentions = NULL WHERE id = ?", (document.id,))
        _follow_edit(db, old, document)
    moved = msgspec.structs.replace(old, origin=document.origin) == document
    return document.id, "unchanged" if moved else "changed"


def delete(db: sqlite3.Connection, ids: Iterable[str]) -> None:
    db.execute(f"DELETE FROM documents WHERE id IN {LISTED}", (as_json(list(ids)),))


def count(db: sqlite3.Connection) -> int:
    return db.execute("SELECT count(*) FROM documents").fetchone()[0]


def any_linked_unread(db: sqlite3.Connection, extractor: str) -> bool:
    """Whether the table was made with a document that this model has yet to read."""
    query = f"SELECT 1 FROM documents WHERE {_UNREAD} AND id NOT IN pending"
    return bool(db.execute(query, {"key": extractor}).fetchone())


def unread(db: sqlite3.Connection, extractor: str) -> list[str]:
    """One document for each text that this model has not read. Copies of a text that it has read get its mentions."""
    copy = "FROM documents AS copy INDEXED BY documents_by_content WHERE copy.content = documents.content"
    db.execute(
        f"UPDATE documents SET (extractor, mentions) = (SELECT extractor, mentions {copy} AND copy.extractor = :key) "
        f"WHERE {_UNREAD} AND EXISTS (SELECT 1 {copy} AND copy.extractor = :key)",
        {"key": extractor},
    )
    query = f"SELECT min(id) FROM documents WHERE {_UNREAD} GROUP BY +content ORDER BY 1"
    return [name for (name,) in db.execute(query, {"key": extractor})]


def set_mentions(db: sqlite3.Connection, found: Iterable[AnnotatedDocument], extractor: str) -> None:
    rows = ((extractor, msgspec.msgpack.encode(annotated.events), digest(annotated.text)) for annotated in found)
    db.executemany("UPDATE documents SET extractor = ?, mentions = ? WHERE content = ?", rows)


def load(db: sqlite3.Connection, ids: Iterable[str] | None = None) -> Iterator[AnnotatedDocument]:
    """The documents with these ids, or all of them."""
    query = "SELECT document, mentions FROM documents"
    for document, mentions in (
        db.execute(query) if ids is None else db.execute(f"{query} WHERE id IN {LISTED}", (as_json(list(ids)),))
    ):
        yield AnnotatedDocument(_DOCUMENT.decode(document), _MENTIONS.decode(mentions) if mentions else [])


def originals(db: sqlite3.Connection, ids: Iterable[str]) -> dict[str, str]:
    return dict(
        db.execute(f"SELECT id, coalesce(copy_of, id) FROM documents WHERE id IN {LISTED}", (as_json(list(ids)),))
    )


def set_notes(db: sqlite3.Connection, articles: Iterable[Article]) -> None:
    """Keep what normalising found of each document: what it is a copy of, and its date."""
    notes = ((a.original if a.original != a.id else None, a.published and str(a.published), a.id) for a in articles)
    db.executemany(
        "UPDATE documents SET copy_of = ?1, date = ?2 WHERE id = ?3 AND (copy_of, date) IS NOT (?1, ?2)", notes
    )


def listings(db: sqlite3.Connection) -> Iterator[Listing]:
    query = (
        "SELECT document, date, (SELECT count(DISTINCT event) FROM links JOIN events ON events.id = event "
        "WHERE links.document = documents.id AND review IS NOT 'rejected'), copy_of FROM documents ORDER BY id"
    )
    return (Listing(_DOCUMENT.decode(document), *rest) for document, *rest in db.execute(query))


def unreadable(db: sqlite3.Connection) -> list[Unreadable]:
    return [Unreadable(*row) for row in db.execute("SELECT place, reason FROM unreadable ORDER BY place")]


def set_unreadable(db: sqlite3.Connection, problems: Iterable[Unreadable]) -> None:
    """Replace the list with the latest run's."""
    db.execute("DELETE FROM unreadable")
    db.executemany(
        "INSERT INTO unreadable VALUES (?, ?) "
        "ON CONFLICT (place) DO UPDATE SET reason = reason || ' ' || excluded.reason",
        problems,
    )
