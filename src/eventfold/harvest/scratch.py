"""What grows with the dump, in a SQLite file. It outlives an interruption, so that a harvest can carry on."""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..errors import StoreError

_TABLES = """
CREATE TABLE steps (name TEXT PRIMARY KEY);
CREATE TABLE counts (name TEXT PRIMARY KEY, count INTEGER);
CREATE TABLE problems (message TEXT PRIMARY KEY);
CREATE TABLE events (key TEXT PRIMARY KEY, title TEXT, category TEXT, split TEXT) WITHOUT ROWID;
CREATE TABLE redirects (key TEXT PRIMARY KEY, target TEXT) WITHOUT ROWID;
CREATE TABLE names (key TEXT PRIMARY KEY, event TEXT) WITHOUT ROWID;
CREATE TABLE paragraphs (event TEXT, digest TEXT, split TEXT, promise INTEGER, document BLOB, UNIQUE (digest, event));
CREATE INDEX by_event ON paragraphs (event, promise DESC, digest);
CREATE TABLE collections (event TEXT PRIMARY KEY, documents BLOB, merged BLOB);
"""


class Scratch:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def done(self, step: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM steps WHERE name = ?", (step,)).fetchone())

    def save(self, counts: Counter[str], step: str | None = None) -> None:
        """Add to the counts, and keep everything that was written since the last save."""
        add = "INSERT INTO counts VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET count = count + excluded.count"
        self.db.executemany(add, counts.items())
        if step:
            self.db.execute("INSERT INTO steps VALUES (?)", (step,))
        self.db.commit()

    @property
    def counts(self) -> Counter[str]:
        return Counter(dict(self.db.execute("SELECT * FROM counts")))

    @property
    def problems(self) -> list[str]:
        return [message for (message,) in self.db.execute("SELECT * FROM problems")]


def _holds(path: Path, key: str) -> bool:
    try:
        with closing(sqlite3.connect(path, timeout=0)) as db:
            return Scratch(db).done(key)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise StoreError(f"another harvest is using {path}. Wait for it, or name another output.") from error
        return False


@contextmanager
def scratch_file(path: Path, key: str) -> Iterator[Scratch]:
    """The work so far if it was done under `key`, or an empty file. It is removed if the block ends without error."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not (resumed := _holds(path, key)):
            path.unlink(missing_ok=True)
        with closing(sqlite3.connect(path)) as db:
            db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
            if not resumed:
                db.executescript(_TABLES)
                Scratch(db).save(Counter(), key)
            yield Scratch(db)
        path.unlink()
    except (OSError, sqlite3.Error) as error:
        reason = getattr(error, "strerror", None) or error
        raise StoreError(f"cannot write {path}: {reason}. Fix that and run it again.") from error
