"""Open the store, and run transactions on it."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from ..errors import StoreError
from ..files import STORE_NAME

FORMAT = 2
APPLICATION_ID = 0x45564644  # "EVFD"
_TABLES = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- `mentions` is null until the document has been read by the model that `extractor` names.
CREATE TABLE documents (
    id TEXT PRIMARY KEY, content TEXT NOT NULL, origin TEXT NOT NULL, extractor TEXT, copy_of TEXT, date TEXT,
    document TEXT NOT NULL, mentions BLOB
);
CREATE INDEX documents_by_content ON documents (content);
CREATE TABLE unreadable (place TEXT PRIMARY KEY, reason TEXT NOT NULL);

-- Each mention's predicted cluster, and the row that it is in once corrections are applied.
CREATE TABLE links (
    document TEXT NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL, type TEXT NOT NULL,
    cluster TEXT NOT NULL, weakest REAL, event TEXT NOT NULL,
    PRIMARY KEY (document, start, end, type)
) WITHOUT ROWID;
CREATE INDEX links_by_cluster ON links (cluster);
CREATE INDEX links_by_event ON links (event);

-- `events` holds what is filtered and sorted on, so that a scan of it never reads a whole row.
CREATE TABLE events (
    id TEXT PRIMARY KEY, type TEXT NOT NULL, happened INTEGER NOT NULL, confidence REAL NOT NULL, link_confidence REAL,
    review TEXT, first_day TEXT, last_day TEXT, latitude REAL, longitude REAL, documents INTEGER NOT NULL,
    place TEXT NOT NULL, participants TEXT NOT NULL, words TEXT NOT NULL, position TEXT NOT NULL
);
CREATE INDEX events_in_order ON events (position);
CREATE TABLE rows (id TEXT PRIMARY KEY, event TEXT NOT NULL);

-- Every id ever given out, with the mention that it stands for and the row that now holds that mention.
CREATE TABLE ids (
    id TEXT PRIMARY KEY, document TEXT NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL, successor TEXT
);
CREATE INDEX ids_by_document ON ids (document);

CREATE TABLE corrections (number INTEGER PRIMARY KEY AUTOINCREMENT, correction TEXT NOT NULL);
"""
INDEX_TABLES = ("pending", "bands", "profiles", "blocks", "edges")
#: What each format adds to the one before. An older store is read as it is, and brought up to date by its first change.
_MIGRATIONS = {
    2: (
        "CREATE TABLE pending (document TEXT PRIMARY KEY) WITHOUT ROWID",
        "CREATE TABLE bands (band INTEGER, document TEXT, PRIMARY KEY (band, document)) WITHOUT ROWID",
        "CREATE TABLE profiles (id INTEGER PRIMARY KEY, document TEXT NOT NULL)",
        "CREATE TABLE blocks (key INTEGER, position INTEGER, profile INTEGER, PRIMARY KEY (key, position, profile)) "
        "WITHOUT ROWID",
        "CREATE TABLE edges (profile INTEGER, other INTEGER, PRIMARY KEY (profile, other)) WITHOUT ROWID",
        "CREATE INDEX documents_by_extractor ON documents (extractor)",
    ),
}
_REMEDIES = {
    "SQLITE_FULL": "Free some disk space and run it again; what was read so far is kept.",
    "SQLITE_IOERR": "Check the disk and its free space, and run it again; what was read so far is kept.",
    "SQLITE_READONLY": "Make the folder writable, or name another.",
    "SQLITE_CANTOPEN": "Check the folder's permissions and free space, or name another.",
    "SQLITE_BUSY": "Another program is using it. Close that and try again.",
    "SQLITE_CORRUPT": "Restore it from a backup, or run into a new folder.",
    "SQLITE_NOTADB": "Restore it from a backup, or run into a new folder.",
}


class Database:
    """Each transaction has a connection of its own, so any thread may call."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.path = folder / STORE_NAME
        if not create and not self.path.is_file():
            raise StoreError(f"{folder} holds no eventfold store. Make one with `eventfold run INPUT -o {folder}`.")
        with self._connection() as db:
            marks = [
                db.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("application_id", "user_version", "schema_version")
            ]
            application, version, tables = marks
            if not tables:  # A new store, or one whose creation was cut short.
                db.executescript(
                    f"BEGIN; {_TABLES} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1; COMMIT;"
                )
            elif application != APPLICATION_ID:
                raise StoreError(f"{self.path} is another program's database. Name another folder.")
            elif version > FORMAT:
                raise StoreError(
                    f"{self.path} has store format {version}, and this eventfold reads up to {FORMAT}. Upgrade "
                    "eventfold."
                )

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        # The rollback journal, unlike WAL, keeps the store one file that opens on read-only and network drives.
        try:
            with closing(sqlite3.connect(self.path, timeout=120, isolation_level=None, check_same_thread=False)) as db:
                yield db
        except sqlite3.DatabaseError as error:
            remedy = _REMEDIES.get("_".join(getattr(error, "sqlite_errorname", "").split("_")[:2]))
            if remedy is None:
                raise
            raise StoreError(f"cannot use {self.path}: {error}. {remedy}") from error

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view."""
        with self._connection() as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of the block's changes, or none."""
        with self._connection() as db:
            # Deleted text is overwritten. Up to 200 MB of changes stay in memory, where they hold up no reader.
            db.executescript("PRAGMA secure_delete = ON; PRAGMA cache_size = -200000; BEGIN IMMEDIATE;")
            for version in range(db.execute("PRAGMA user_version").fetchone()[0] + 1, FORMAT + 1):
                for statement in (*_MIGRATIONS[version], f"PRAGMA user_version = {version}"):
                    db.execute(statement)
            yield db
            db.execute("COMMIT")

    def scrub(self) -> None:
        """Write the file afresh. `secure_delete` misses the copies that a row leaves when it moves between pages."""
        with self._connection() as db:
            db.execute("VACUUM")


def get_setting(db: sqlite3.Connection, name: str, default: Any = None) -> Any:
    row = db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
    return msgspec.json.decode(row[0]) if row else default


def set_setting(db: sqlite3.Connection, name: str, value: Any) -> None:
    db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, as_json(value)))


def as_json(value: Any) -> str:
    return msgspec.json.encode(value).decode()


#: Stands for a list of any length in a query: `WHERE id IN {LISTED}`, with `as_json(ids)` as the parameter.
LISTED = "(SELECT value FROM json_each(?))"
