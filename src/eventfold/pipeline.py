"""The stages, put together."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from .errors import InputError
from .extract import REVISION as EXTRACT_REVISION
from .link.linker import Group, Linker
from .link.model import LinkModel
from .normalise.facts import Article
from .normalise.gazetteer import Gazetteer
from .normalise.names import alias_table, read_aliases
from .normalise.normaliser import Normaliser
from .pack import Pack
from .read import ReadOptions, Source, Unreadable, distinct, read
from .records import AnnotatedDocument, Citation, Document, Event
from .resolve.resolver import Method, Resolver
from .table import Table
from .text import digest

if TYPE_CHECKING:
    from .extract.build import Precision
    from .extract.extractor import Extractor


def strictly(items: Iterable[Document | Unreadable]) -> Iterator[Document]:
    for item in items:
        if isinstance(item, Unreadable):
            raise InputError(str(item))
        yield item


class Pipeline:
    """A pack and the stages around it. The model and the gazetteer load when they are first needed."""

    def __init__(
        self,
        model: str | os.PathLike[str] = "news",
        *,
        aliases: str | os.PathLike[str] | Mapping[str, Sequence[str]] | None = None,
        places: str | os.PathLike[str] | None = None,
        resolver: Method = "hierarchy",
        precision: Precision = "int8",
        workers: int | None = None,
    ) -> None:
        for name, value, allowed in (
            ("resolver", resolver, ("hierarchy", "rules")),
            ("precision", precision, ("int8", "float32")),
        ):
            if value not in allowed:
                raise InputError(f"{name} is {value!r}. Give one of: {', '.join(allowed)}.")
        if workers is not None and workers < 1:
            raise InputError(f"workers is {workers}. Give 1 or more.")
        self.pack = Pack(model if isinstance(model, str) else Path(model))
        self.schema, self.precision, self.method, self._workers = self.pack.schema, precision, resolver, workers
        self.places = Path(places).resolve() if places else None
        self.aliases: Any = (aliases if isinstance(aliases, Mapping) else aliases and read_aliases(Path(aliases))) or {}
        self._entities = alias_table(self.aliases, "aliases" if isinstance(aliases, Mapping) else str(aliases))
        self.linker = Linker(self.schema, LinkModel.of(self.pack))

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments that make this pipeline again."""
        places, aliases = self.places and str(self.places), msgspec.json.decode(msgspec.json.encode(dict(self.aliases)))
        return {
            "model": self.pack.source,
            "aliases": aliases,
            "places": places,
            "resolver": self.method,
            "precision": self.precision,
        }

    @property
    def extraction_key(self) -> str:
        """Changes whenever a text would have to be read again."""
        return digest(self.pack.extraction_key, self.pack.manifest.calibration, self.precision, EXTRACT_REVISION)

    def table_key(self, collection: str | None) -> str:
        """Changes whenever the same mentions could give other rows."""
        places = self.places and self.places.exists() and self.places.stat().st_mtime_ns
        return digest(
            version("eventfold"), self.settings, places, self.pack.schema_text, self.pack.manifest.checksums, collection
        )

    @cached_property
    def extractor(self) -> Extractor:
        from .extract.engine import load_engine
        from .extract.extractor import Extractor

        return Extractor(self.pack.manifest, self.schema, load_engine(self.pack, self.precision), workers=self._workers)

    @cached_property
    def normaliser(self) -> Normaliser:
        return Normaliser(self.schema, Gazetteer(self.places), self._entities)

    @property
    def resolver(self) -> Resolver:
        return Resolver(self.schema, self.linker.model.settings.confidence, self.method)

    def extract(self, documents: Iterable[Source], options: ReadOptions | None = None) -> Iterator[AnnotatedDocument]:
        """Each document with its mentions, in input order and as they are ready."""
        return self.extractor(strictly(read(documents, options)))

    def run(
        self, documents: Iterable[Source], options: ReadOptions | None = None, *, collection: str | None = None
    ) -> Table:
        """One row for each event. With `collection`, one row for each value of that field: the event most reported."""
        found = list(strictly(distinct(read(documents, options))))
        if collection:
            check_collection(found, collection)
        return self.fold(self.extractor(found), collection=collection)

    def fold(self, documents: Iterable[AnnotatedDocument], *, collection: str | None = None) -> Table:
        """The table of documents that are already annotated."""
        articles = self.normaliser(documents)
        groups = self.link(articles, collection)
        return Table([self.resolve(group, collection) for group in groups], self.schema, articles, self.linker)

    def link(self, articles: Sequence[Article], collection: str | None = None) -> list[Group]:
        if not collection:
            return self.linker(articles)
        check_collection((article.document for article in articles), collection)
        members = defaultdict(list)
        for article in articles:
            members[str(article.document.get(collection))].append(article)
        themes = [self.linker(found, self.linker.model.settings.collection_threshold) for found in members.values()]
        return [max(groups, key=_coverage) for groups in themes if groups]

    def resolve(
        self,
        group: Group,
        collection: str | None = None,
        type_name: str | None = None,
        chosen: Mapping[str, Citation] | None = None,
    ) -> Event:
        event = self.resolver(group, type_name, chosen or {})
        event.collection = str(group.reports[0].article.document.get(collection)) if collection else None
        return event


def _coverage(group: Group) -> tuple[int, int]:
    return len({report.article for report in group.reports}), len(group.reports)


def check_collection(documents: Iterable[Document], field: str) -> None:
    for document in documents:
        if document.get(field) in (None, ""):
            fields = ", ".join(map(repr, document.fields)) or "none"
            raise InputError(
                f"{document.id} has no value for the collection field {field!r} (its other fields are {fields}). "
                "Fill it in, or name another field."
            )
