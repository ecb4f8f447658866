"""An output folder: a store that grows with each run, and the files made from it."""

from __future__ import annotations

import os
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import filelock

from .errors import InputError, NotFoundError, PartlyReadError, StoreError
from .export import formats
from .export.report import write_report
from .files import STORE_NAME, replacing
from .link.linker import Explanation
from .pipeline import Pipeline, check_collection, without_collector
from .progress import track
from .read import ReadOptions, Source, Unreadable, distinct, read
from .records import AnnotatedDocument, Citation, Document, Event
from .review import growth, rows
from .review.examples import reviewed_documents
from .review.requests import make_correction
from .schema import Schema, parse_schema
from .store import corrections, documents, events, index
from .store.corrections import Action, Correction
from .store.database import LISTED, Database, as_json, get_setting, set_setting
from .store.events import Filter, Order
from .table import Table, find_report

T = TypeVar("T")
OUTPUTS = ("events.jsonl", "events.csv", "documents.csv", "report.html")
_LOCK = ".eventfold.lock"
#: Mentions are saved after this many documents or characters, so that is the most that an interruption costs.
_SAVE_DOCUMENTS, _SAVE_CHARACTERS = 200, 40_000
#: Documents that come or go are few when the store has this many for each. Past that, linking them all is quicker.
_FEW = 25


@dataclass
class Summary:
    """What one run did."""

    new: int = 0
    changed: int = 0
    unchanged: int = 0
    #: The documents that the model had to read.
    extracted: int = 0
    unreadable: list[Unreadable] = field(default_factory=list)


def _batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    items = iter(items)
    while batch := list(islice(items, size)):
        yield batch


@lru_cache(maxsize=4)
def _stored_schema(source: str) -> Schema:
    return parse_schema(source.encode(), "the store's schema")


def check_ours(folder: Path) -> None:
    """Refuse a folder in which a run would overwrite somebody's files."""
    try:
        if folder.exists() and not folder.is_dir():
            raise StoreError(f"{folder} is a file. Name a folder for the output.")
        if not (folder / STORE_NAME).exists() and (theirs := [name for name in OUTPUTS if (folder / name).exists()]):
            raise StoreError(
                f"{folder} holds a {theirs[0]} and no eventfold store, so it was left alone. Name another folder."
            )
    except OSError as error:
        raise StoreError(f"cannot use {folder}: {error.strerror}. Name another folder.") from error


class Workspace:
    """Opens the output folder of `eventfold run`, to query it, correct it or add to it."""

    def __init__(
        self, folder: str | os.PathLike[str], pipeline: Pipeline | None = None, *, create: bool = False
    ) -> None:
        self.folder, self._given = Path(folder), pipeline
        self._loaded: Pipeline | None = None
        # Changes take turns; reading documents with the model does not hold up corrections.
        self._changing, self._adding, self._exporting = threading.RLock(), threading.Lock(), threading.Lock()
        self._lock = filelock.FileLock(self.folder / _LOCK, thread_local=False)
        self._holders, self._counting = 0, threading.Lock()
        if create:
            check_ours(self.folder)
            with self.exclusive():
                Database(self.folder, create=True)
        self.database = Database(self.folder)

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keep other processes from changing the folder. The system frees the lock if this one dies."""
        with self._counting:
            try:
                if not self._holders:
                    self.folder.mkdir(parents=True, exist_ok=True)
                    self._lock.acquire(timeout=1)
            except filelock.Timeout:
                raise StoreError(
                    f"another eventfold is writing to {self.folder}. Wait for it, or name another folder."
                ) from None
            except OSError as error:
                raise StoreError(
                    f"cannot write to {self.folder}: {error.strerror}. Fix that, or name another folder."
                ) from error
            self._holders += 1
        try:
            yield
        finally:
            with self._counting:
                self._holders -= 1
                if not self._holders:
                    self._lock.release()

    def setting(self, name: str, default: Any = None) -> Any:
        with self.database.reading() as db:
            return get_setting(db, name, default)

    @property
    def pipeline(self) -> Pipeline:
        """The one given, or else one with the settings of the last run."""
        if self._given:
            return self._given
        settings = self.setting("pipeline", {})
        if not self._loaded or (settings and settings != self._loaded.settings):
            self._loaded = Pipeline(**settings)
        return self._loaded

    @property
    def schema(self) -> Schema:
        """The store has its own copy, so it can be read without its pack."""
        source = None if self._given else self.setting("schema")
        return _stored_schema(source) if source else self.pipeline.schema

    def __repr__(self) -> str:
        return f"<Workspace {str(self.folder)!r}>"

    def __iter__(self) -> Iterator[Event]:
        return iter(self.events())

    def __len__(self) -> int:
        return self.count()

    def events(self, *, order: Order = "date", limit: int | None = None, offset: int = 0, **wanted: Any) -> Table:
        """The rows that pass the filters, which are the fields of `store.events.Filter`."""
        with self.database.reading() as db:
            found = list(events.select(db, Filter(**wanted), order, limit, offset))
        return Table(found, self.schema, ordered=True)

    def count(self, **wanted: Any) -> int:
        with self.database.reading() as db:
            return events.count(db, Filter(**wanted))

    def count_by_type(self) -> dict[str, int]:
        """A correction can keep a row at a type that the schema no longer has."""
        with self.database.reading() as db:
            return events.count_by_type(db)

    def event(self, event_id: str) -> Event:
        """The row with this id or, after a merge, its successor."""
        with self.database.reading() as db:
            return events.get(db, event_id)

    def document(self, document_id: str) -> AnnotatedDocument:
        with self.database.reading() as db:
            found = list(documents.load(db, [document_id]))
        if not found:
            raise NotFoundError(
                f"there is no document {document_id!r}. The ids are in {self.folder / 'documents.csv'}."
            )
        return found[0]

    def to_pandas(self) -> Any:
        return self.events().to_pandas()

    def explain(self, first: Citation, second: Citation) -> Explanation:
        """Why two mentions were or were not joined."""
        with self.database.reading() as db:
            articles = rows.load_articles(db, self.pipeline, {first.document, second.document}, corrections.load(db))
            links = events.links_where(db, "document", [first.document, second.document])
        homes = [{link.event for link in links if link[:3] == (c.document, c.start, c.end)} for c in (first, second)]
        one, other = (find_report(articles.values(), mention) for mention in (first, second))
        return self.pipeline.linker.explain(one, other, joined=bool(homes[0] & homes[1]))

    def add(
        self, sources: Iterable[Source], options: ReadOptions | None = None, *, collection: str | None = None
    ) -> Summary:
        """Read what is new or changed, and bring the table and the output files up to date."""
        summary = self.ingest(read(sources, options), collection=collection)
        self.write_outputs()
        return summary

    def ingest(
        self, items: Iterable[Document | Unreadable], *, collection: str | None = None, progress: bool = False
    ) -> Summary:
        """Like `add`, for documents that are already read, and without the output files."""
        with self._adding, self.exclusive():
            collection = self.setting("collection") if collection is None else collection
            summary = self._store(items, collection)
            try:
                summary.extracted = self._extract(progress)
            except PartlyReadError as error:
                summary.unreadable += [Unreadable(*item) for item in error.reasons.items()]
                with self.database.writing() as db:
                    documents.set_unreadable(db, summary.unreadable)
            self._rebuild()
        return summary

    def _store(self, items: Iterable[Document | Unreadable], collection: str | None) -> Summary:
        changes: Counter[str] = Counter()
        problems, pipeline = [], self.pipeline
        with self._changing:
            if collection and collection != self.setting("collection"):
                with self.database.reading() as db:
                    check_collection((annotated.document for annotated in documents.load(db)), collection)
            for batch in _batched(distinct(items), 2000):
                problems += [item for item in batch if isinstance(item, Unreadable)]
                found = [item for item in batch if isinstance(item, Document)]
                if collection:
                    check_collection(found, collection)
                with self.database.writing() as db:
                    counts = Counter(documents.put(db, document)[1] for document in found)
                    if counts["changed"]:
                        set_setting(db, "table", None)
                changes += counts
            with self.database.writing() as db:
                documents.set_unreadable(db, problems)
                for name, value in (
                    ("pipeline", pipeline.settings),
                    ("schema", pipeline.schema_text),
                    ("collection", collection),
                ):
                    set_setting(db, name, value)
        return Summary(changes["new"], changes["changed"], changes["unchanged"], unreadable=problems)

    def _extract(self, progress: bool) -> int:
        key = self.pipeline.extraction_key
        with self.database.writing() as db:
            if get_setting(db, "table") and documents.any_linked_unread(db, key):
                set_setting(db, "table", None)
            waiting = documents.unread(db, key)
        if not waiting:
            return 0

        def texts() -> Iterator[Document]:
            for ids in _batched(waiting, 50):
                with self.database.reading() as db:
                    batch = [annotated.document for annotated in documents.load(db, ids)]
                yield from batch

        found: list[AnnotatedDocument] = []

        def save() -> None:
            with self.database.writing() as db:
                documents.set_mentions(db, found, key)
            found.clear()

        stream = self.pipeline.extractor(texts())
        try:
            for annotated in track(stream, "Reading", len(waiting)) if progress else stream:
                found.append(annotated)
                if len(found) >= _SAVE_DOCUMENTS or sum(len(a.text) for a in found) >= _SAVE_CHARACTERS:
                    save()
        finally:
            save()
        return len(waiting)

    def _takes_a_few(self, db: sqlite3.Connection, count: int) -> bool:
        """Whether this many documents can come or go without linking the rest again."""
        collection = get_setting(db, "collection")
        current = not collection and get_setting(db, "table") == self.pipeline.table_key(collection)
        return current and count > 0 and count * _FEW <= documents.count(db)

    def _rebuild(self) -> None:
        """Bring the table up to date. A few new documents are linked into it; any other change makes it again."""
        with self._changing, self.database.writing() as db, without_collector():
            collection, new = get_setting(db, "collection"), index.pending(db)
            key = self.pipeline.table_key(collection)
            if self._takes_a_few(db, len(new)):
                growth.grow(db, self.pipeline, new)
            elif new or get_setting(db, "table") != key:
                rows.rebuild(db, self.pipeline, collection)
                set_setting(db, "table", key)

    def remove(self, document_ids: Sequence[str]) -> None:
        """Forget documents. Their text and values leave the store, the corrections and the output files."""
        ids = {document_ids} if isinstance(document_ids, str) else set(document_ids)
        with self._adding, self.exclusive(), self._changing:
            with self.database.writing() as db, without_collector():
                if missing := sorted(ids - documents.originals(db, ids).keys()):
                    raise NotFoundError(
                        f"there is no document {missing[0]!r}, so nothing was removed. The ids are in documents.csv."
                    )
                corrected = any(correction.documents & ids for correction in corrections.load(db))
                if self._takes_a_few(db, len(ids)) and not corrected and not index.pending(db):
                    growth.shrink(db, self.pipeline, ids)
                else:
                    documents.delete(db, ids)
                    corrections.forget(db, ids)
                    rows.rebuild(db, self.pipeline, get_setting(db, "collection"))
                db.execute(f"UPDATE ids SET document = '' WHERE document IN {LISTED}", (as_json(ids),))
            self.write_outputs()
            self.database.scrub()

    def correct(self, action: Action, event_id: str, **details: Any) -> Correction:
        """Record a correction and apply it. `review.requests.make_correction` lists the details of each action."""
        with self.exclusive(), self._changing, self.database.writing() as db:
            correction = corrections.add(db, make_correction(db, self.schema, action, event_id, **details))
            rows.refresh(db, self.pipeline, correction, get_setting(db, "collection"))
        return correction

    def undo(self, number: int | None = None) -> Correction:
        """Take back one correction: the latest, unless its number is given."""
        with self.exclusive(), self._changing, self.database.writing() as db:
            found = [correction for correction in corrections.load(db) if number in (None, correction.number)]
            if not found:
                raise NotFoundError(
                    "there is no correction to undo." if number is None else f"there is no correction {number}."
                )
            corrections.delete(db, found[-1].number)
            rows.refresh(db, self.pipeline, found[-1], get_setting(db, "collection"))
        return found[-1]

    def corrections(self) -> list[Correction]:
        with self.database.reading() as db:
            return corrections.load(db)

    def training_data(self) -> list[AnnotatedDocument]:
        """The documents whose rows are all accepted or rejected, as `eventfold train` reads them."""
        with self.database.reading() as db:
            return reviewed_documents(db, self.schema)

    def export(self, path: str | os.PathLike[str], *, training: bool = False, **wanted: Any) -> None:
        """Write the rows in the format that the file's name ends with, or the training data as JSON Lines."""
        if not training:
            return self.events(**wanted).export(path)
        if Path(path).suffix.casefold() != ".jsonl":
            raise InputError(f"training data is JSON Lines. End the name {Path(path).name!r} with .jsonl.")
        if not (found := self.training_data()):
            raise InputError("no document is fully reviewed yet. Accept or reject every event of a document first.")
        with replacing(Path(path)) as partial:
            return formats.write_json_lines((annotated.to_dict() for annotated in found), partial)

    def write_outputs(self) -> None:
        with self.exclusive(), self._exporting, without_collector():
            with self.database.reading() as db:
                table, listed, problems = (
                    list(events.select(db, Filter())),
                    list(documents.listings(db)),
                    documents.unreadable(db),
                )
            for name in OUTPUTS[:2]:
                formats.export(table, self.schema, self.folder / name)
            formats.export_documents(listed, problems, self.folder / OUTPUTS[2])
            write_report(table, (listing.document for listing in listed), len(listed), self.folder / OUTPUTS[3])
