"""What linking leaves in the store so that new documents can be linked without the rest. It can be made again."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Sequence

from .database import INDEX_TABLES, LISTED, as_json

#: A profile's place in a block: its position, and its id to break ties.
Place = tuple[int, int]
Edge = tuple[int, int]


def clear(db: sqlite3.Connection) -> None:
    for table in INDEX_TABLES:
        db.execute(f"DELETE FROM {table}")


def pending(db: sqlite3.Connection) -> list[str]:
    """The documents that have come since the table was made."""
    return [name for (name,) in db.execute("SELECT document FROM pending")]


def add_bands(db: sqlite3.Connection, documents: Iterable[tuple[str, Sequence[int]]]) -> None:
    rows = ((band, name) for name, bands in documents for band in bands)
    db.executemany("INSERT OR IGNORE INTO bands VALUES (?, ?)", rows)


def drop_bands(db: sqlite3.Connection, documents: Iterable[tuple[str, Sequence[int]]]) -> None:
    rows = ((band, name) for name, bands in documents for band in bands)
    db.executemany("DELETE FROM bands WHERE (band, document) = (?, ?)", rows)


def sharing_bands(db: sqlite3.Connection, bands: Iterable[int]) -> set[str]:
    return {
        name for (name,) in db.execute(f"SELECT document FROM bands WHERE band IN {LISTED}", (as_json(set(bands)),))
    }


def add_profiles(db: sqlite3.Connection, profiles: Iterable[tuple[int, str]]) -> None:
    db.executemany("INSERT OR IGNORE INTO profiles VALUES (?, ?)", profiles)


def documents_of(db: sqlite3.Connection, profiles: Iterable[int]) -> set[str]:
    query = f"SELECT document FROM profiles WHERE id IN {LISTED}"
    return {name for (name,) in db.execute(query, (as_json(list(profiles)),))}


def add_to_blocks(db: sqlite3.Connection, rows: Iterable[Sequence[int]]) -> None:
    """Each row is a key, a position and a profile's id."""
    db.executemany("INSERT OR IGNORE INTO blocks VALUES (?, ?, ?)", rows)


def drop_profile(db: sqlite3.Connection, place: Place, keys: Iterable[int]) -> None:
    db.execute("DELETE FROM profiles WHERE id = ?", place[1:])
    db.executemany("DELETE FROM blocks WHERE (key, position, profile) = (?, ?, ?)", ((key, *place) for key in keys))


def block_size(db: sqlite3.Connection, key: int, limit: int) -> int:
    return db.execute("SELECT count(*) FROM (SELECT 1 FROM blocks WHERE key = ? LIMIT ?)", (key, limit)).fetchone()[0]


def block(db: sqlite3.Connection, key: int) -> list[int]:
    query = "SELECT profile FROM blocks WHERE key = ? ORDER BY position, profile"
    return [profile for (profile,) in db.execute(query, (key,))]


def around(db: sqlite3.Connection, key: int, place: Place, reach: int) -> tuple[list[int], list[int]]:
    """The profiles before a place in a block and those after it, the nearest first."""

    def side(sign: str, direction: str) -> list[int]:
        query = (
            f"SELECT profile FROM blocks WHERE key = ? AND (position, profile) {sign} (?, ?) "
            f"ORDER BY position {direction}, profile {direction} LIMIT ?"
        )
        return [profile for (profile,) in db.execute(query, (key, *place, reach))]

    return side("<", "DESC"), side(">", "ASC")


def _both_ways(edges: Iterable[Edge]) -> Iterable[Edge]:
    return (edge for a, b in edges for edge in ((a, b), (b, a)))


def add_edges(db: sqlite3.Connection, edges: Iterable[Edge]) -> None:
    db.executemany("INSERT OR IGNORE INTO edges VALUES (?, ?)", _both_ways(edges))


def drop_edges(db: sqlite3.Connection, edges: Iterable[Edge]) -> None:
    db.executemany("DELETE FROM edges WHERE (profile, other) = (?, ?)", _both_ways(edges))


def edges_from(db: sqlite3.Connection, profiles: Iterable[int]) -> list[Edge]:
    return db.execute(f"SELECT * FROM edges WHERE profile IN {LISTED}", (as_json(list(profiles)),)).fetchall()
