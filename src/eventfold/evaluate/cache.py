"""The encoder's output for a corpus, kept on disk so that an experiment on linking takes seconds."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import msgspec

from ..errors import PartlyReadError
from ..extract import REVISION
from ..extract.build import Precision
from ..extract.engine import load_engine
from ..extract.extractor import Extractor, probability
from ..extract.methods import Finder
from ..files import cached
from ..pack import Calibration, Pack
from ..pipeline import Pipeline
from ..progress import say, track
from ..records import AnnotatedDocument, Document, Mention
from ..text import digest

#: Scores are stored through this slope, which keeps large logits apart, so that the cache outlives a new calibration.
_SLOPE = 0.1
FLAT = Calibration((_SLOPE, 0), (_SLOPE, 0))


def logit_of(score: float | None) -> float:
    """The logit behind a score that was made with the `FLAT` calibration."""
    clipped = min(max(score or 0.0, 1e-3), 1 - 1e-3)
    return math.log(clipped / (1 - clipped)) / _SLOPE


class Uncached:
    """Any other extractor, behind the same two methods. A document that it cannot read has no mentions."""

    def __init__(self, extractor: Finder) -> None:
        self._extractor = extractor

    def extract(self, documents: Sequence[Document]) -> list[AnnotatedDocument]:
        # An extractor with a frozen encoder can keep that encoder's output.
        found, read = {}, getattr(self._extractor, "corpus", self._extractor)
        try:
            for annotated in track(read(documents), "Extracting", len(documents)):
                found[annotated.id, annotated.text] = annotated.events
        except PartlyReadError as error:
            say(f"Scored as having no events: {error}")
        return [AnnotatedDocument(document, found.get((document.id, document.text), [])) for document in documents]

    def given_triggers(self, gold: Sequence[AnnotatedDocument], *, rich: bool = False) -> list[AnnotatedDocument]:
        return list(track(self._extractor.given_triggers(gold, rich=rich), "Extracting", len(gold)))


def corpus_extractor(pipeline: Pipeline) -> CachedExtractor | Uncached:
    if pipeline.llm or pipeline.pack.manifest.method != "linker":
        return Uncached(pipeline.extractor)
    return CachedExtractor(pipeline.pack, pipeline.running.precision)


class CachedExtractor:
    def __init__(self, pack: Pack, precision: Precision = "int8", *, logits: bool = False) -> None:
        """With `logits`, scores are the model's own logits."""
        self._score = (lambda logit, _: logit) if logits else probability
        self.pack, self._precision = pack, precision
        self._loaded: Extractor | None = None

    def _extractor(self) -> Extractor:
        flat = msgspec.structs.replace(self.pack.manifest, calibration=FLAT)
        self._loaded = self._loaded or Extractor(flat, self.pack.schema, load_engine(self.pack, self._precision))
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
        calibration = self.pack.manifest.calibration
        for mention in (mention for mentions in found for mention in mentions):
            mention.score = mention.score and self._score(logit_of(mention.score), calibration.trigger)
            for argument in mention.args:
                argument.score = self._score(logit_of(argument.score), calibration.argument)
        return [AnnotatedDocument(document, mentions) for document, mentions in zip(documents, found, strict=True)]

    def extract(self, documents: Sequence[Document]) -> list[AnnotatedDocument]:
        return self._run(documents, None, lambda: self._extractor()(documents))

    def given_triggers(self, gold: Sequence[AnnotatedDocument], *, rich: bool = False) -> list[AnnotatedDocument]:
        triggers = [[(m.trigger, m.type, m.cluster) for m in annotated.events] for annotated in gold]
        documents = [annotated.document for annotated in gold]
        return self._run(documents, (rich, triggers), lambda: self._extractor().given_triggers(gold, rich=rich))
