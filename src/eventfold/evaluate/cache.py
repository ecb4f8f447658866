"""The encoder's output for a corpus, kept on disk so that an experiment on linking takes seconds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import msgspec

from ..extract.build import Precision
from ..extract.extractor import REVISION, Extractor
from ..files import cached
from ..pack import Pack
from ..progress import track
from ..records import AnnotatedDocument, Document, Mention
from ..text import digest


class CachedExtractor:
    def __init__(self, pack: Pack, precision: Precision = "int8") -> None:
        self.pack, self._precision = pack, precision
        self._loaded: Extractor | None = None

    def _extractor(self) -> Extractor:
        self._loaded = self._loaded or Extractor(self.pack, precision=self._precision)
        return self._loaded

    def _run(
        self, documents: Sequence[Document], setting: object, extract: Callable[[], Iterable[AnnotatedDocument]]
    ) -> list[AnnotatedDocument]:
        def build(folder: Path) -> None:
            found = [annotated.events for annotated in track(extract(), "Extracting", len(documents))]
            (folder / "mentions").write_bytes(msgspec.msgpack.encode(found))

        key = digest(self.pack.extraction_key, REVISION, self._precision, setting, *(d.text for d in documents))
        stored = (cached(f"corpus-{key}", build) / "mentions").read_bytes()
        found = msgspec.msgpack.decode(stored, type=list[list[Mention]])
        return [AnnotatedDocument(document, mentions) for document, mentions in zip(documents, found, strict=True)]

    def extract(self, documents: Sequence[Document]) -> list[AnnotatedDocument]:
        return self._run(documents, None, lambda: self._extractor()(documents))

    def given_triggers(self, gold: Sequence[AnnotatedDocument], *, rich: bool = False) -> list[AnnotatedDocument]:
        triggers = [[(m.trigger, m.type, m.cluster) for m in annotated.events] for annotated in gold]
        documents = [annotated.document for annotated in gold]
        return self._run(documents, (rich, triggers), lambda: self._extractor().given_triggers(gold, rich=rich))
