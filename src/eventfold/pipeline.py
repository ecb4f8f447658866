"""The stages, put together."""

from __future__ import annotations

import gc
import importlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from .errors import InputError, needing
from .extract.methods import Device, Finder, Running, load_extractor
from .link import REVISION as LINK_REVISION
from .link.joiner import Group
from .link.linker import Linked, Linker, Partition
from .link.model import GENERAL, LinkModel
from .normalise.facts import Article, Report
from .normalise.gazetteer import Gazetteer
from .normalise.names import alias_table, read_aliases
from .normalise.normaliser import Normaliser
from .pack import Pack
from .read import ReadOptions, Source, Unreadable, distinct, read
from .records import AnnotatedDocument, Citation, Document, Event
from .resolve.resolver import Method, Resolver
from .schema import read_schema
from .table import Table
from .text import digest

if TYPE_CHECKING:
    from .extract.build import Precision

#: About this many mentions are linked at a time, which bounds the memory that their profiles take.
_PARTITION = 20_000


@contextmanager
def without_collector() -> Iterator[None]:
    """Linking and exporting make millions of objects that stay in use, which the collector would walk many times."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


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
        device: Device | None = None,
        trees: str | os.PathLike[str] | None = None,
        ray: str | None = None,
        llm: str | None = None,
        llm_url: str | None = None,
        schema: str | os.PathLike[str] | None = None,
    ) -> None:
        for name, value, allowed in (
            ("resolver", resolver, ("hierarchy", "rules")),
            ("precision", precision, ("int8", "float32")),
            ("device", device or "cpu", ("cpu", "cuda")),
        ):
            if value not in allowed:
                raise InputError(f"{name} is {value!r}. Give one of: {', '.join(allowed)}.")
        if workers is not None and workers < 1:
            raise InputError(f"workers is {workers}. Give 1 or more.")
        self.pack = Pack(model if isinstance(model, str) else Path(model))
        for wrong, message in (
            ((schema or llm_url) and not llm, "a schema or an endpoint is for an LLM. Name its model with --llm."),
            (llm and ray, "an LLM runs at its endpoint, not on Ray. Leave out one of the two."),
            (trees and self.pack.manifest.method != "edag", "only an EDAG pack reads trees. Name one with --model."),
            (trees and not Path(trees).is_dir(), f"{trees} is not a folder of trees. Check the path."),
        ):
            if wrong:
                raise InputError(message)
        self._running = Running(precision, device, workers, Path(trees).resolve() if trees else None)
        self.method, self.llm, self._llm_url, self._ray = resolver, llm, llm_url, ray
        self._schema_path = Path(schema).resolve() if schema else None
        self.schema, self.schema_text = (
            read_schema(Path(schema)) if schema else (self.pack.schema, self.pack.schema_text)
        )
        self.places = Path(places).resolve() if places else None
        self.aliases: Any = (aliases if isinstance(aliases, Mapping) else aliases and read_aliases(Path(aliases))) or {}
        self._entities = alias_table(self.aliases, "aliases" if isinstance(aliases, Mapping) else str(aliases))
        self.linker = Linker(self.schema, LinkModel.load(GENERAL) if llm else LinkModel.of(self.pack))

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments that make this pipeline again."""
        places, aliases = self.places and str(self.places), msgspec.json.decode(msgspec.json.encode(dict(self.aliases)))
        optional = {"trees": self._running.trees, "llm": self.llm, "schema": self._schema_path}
        return {
            "model": self.pack.source,
            "aliases": aliases,
            "places": places,
            "resolver": self.method,
            "precision": self._running.precision,
        } | {name: str(value) for name, value in optional.items() if value}

    @cached_property
    def running(self) -> Running:
        return self._running.settled(here=not self._ray) if self.pack.manifest.method == "linker" else self._running

    @property
    def extraction_key(self) -> str:
        """Changes whenever a text would have to be read again."""
        if self.llm:
            return digest(self.llm, self.schema_text)
        return digest(self.pack.extraction_key, self.pack.manifest.calibration, *self.running.key)

    def table_key(self, collection: str | None) -> str:
        """Changes whenever the same mentions could give other rows."""
        places = self.places and self.places.exists() and self.places.stat().st_mtime_ns
        model = self.schema_text, self.pack.manifest.checksums
        return digest(version("eventfold"), LINK_REVISION, self.settings, places, *model, collection)

    @cached_property
    def _cluster(self) -> Any:
        with needing("ray"):
            return importlib.import_module("eventfold.cluster").Cluster(self._ray)

    @cached_property
    def extractor(self) -> Finder:
        if self.llm:
            with needing("llm"):
                llm = importlib.import_module("eventfold.llm.extractor")
            return llm.load(self.llm, self._llm_url, self.schema, self._running.workers)
        load = self._cluster.extractor if self._ray else load_extractor
        return load(self.pack, self.running)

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
        documents = list(documents)
        with without_collector():
            articles = self.normaliser(documents)
            groups = self.link(articles, collection)
            return Table([self.resolve(group, collection) for group in groups], self.schema, articles, self.linker)

    def link(
        self, articles: Sequence[Article], collection: str | None = None, keep: Callable[[Linked], None] | None = None
    ) -> list[Group]:
        """`keep` is given each partition's result, unless there are collections."""
        if collection:
            return self._themes(articles, collection)
        groups = []
        for linked in self._link_each(self.linker.partitions(articles, 1 if self._ray else _PARTITION)):
            groups += linked.groups
            if keep:
                keep(linked)
        return groups

    def _link_each(self, partitions: Iterable[Partition], threshold: float | None = None) -> Iterator[Linked]:
        if self._ray:
            return self._cluster.link(self.linker, partitions, threshold)
        return (self.linker.link(partition, threshold) for partition in partitions)

    def _themes(self, articles: Sequence[Article], collection: str) -> list[Group]:
        check_collection((article.document for article in articles), collection)
        members = defaultdict(list)
        for article in articles:
            members[str(article.document.get(collection))].append(article)
        themes = self._link_each(map(Partition, members.values()), self.linker.model.settings.collection_threshold)
        return [max(linked.groups, key=_coverage) for linked in themes if linked.groups]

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


def _is_anchor(report: Report) -> bool:
    """`harvest` notes where a paragraph links to its collection's page."""
    match report.article.document.get("anchor"):
        case [int(start), int(end)]:
            return start < report.citation.end and report.citation.start < end
    return False


def _coverage(group: Group) -> tuple[int, int, int]:
    return sum(map(_is_anchor, group.reports)), len({report.article for report in group.reports}), len(group.reports)


def check_collection(documents: Iterable[Document], field: str) -> None:
    for document in documents:
        if document.get(field) in (None, ""):
            fields = ", ".join(map(repr, document.fields)) or "none"
            raise InputError(
                f"{document.id} has no value for the collection field {field!r} (its other fields are {fields}). "
                "Fill it in, or name another field."
            )
