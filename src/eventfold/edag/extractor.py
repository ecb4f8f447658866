"""The EDAG model as an extractor."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from ..discourse.parser import BACKBONE, load_parser, parser_encoder
from ..discourse.trees import given_tree
from ..extract.methods import Running
from ..model.frozen import FrozenEncoder
from ..model.hardware import Hardware, choose_hardware
from ..model.packing import load_weights
from ..pack import Manifest, Pack
from ..records import AnnotatedDocument, Document
from .decoding import records, span_vector
from .network import Network
from .sections import Section, sections
from .settings import Settings, Variant


class Reader:
    """Documents as sections, with trees from a folder or from our parser if the variant reads any."""

    def __init__(self, manifest: Manifest, variant: Variant, hardware: Hardware, trees: Path | None) -> None:
        self._encoder, self._trees = FrozenEncoder(manifest.backbone, manifest.tokenizer, hardware), trees
        self._parser = load_parser() if variant == "full" and not trees else None
        #: The parser shares our pass over the text when it has the same backbone.
        self._second = parser_encoder(hardware) if self._parser and manifest.backbone != BACKBONE else None

    def __call__(self, documents: Sequence[AnnotatedDocument], *, cache: bool = False) -> Iterator[list[Section]]:
        texts = [annotated.text for annotated in documents]
        encoders = filter(None, (self._encoder, self._second))
        passes = [encoder.corpus(texts) if cache else list(map(encoder, texts)) for encoder in encoders]
        for annotated, encoded, theirs in zip(documents, passes[0], passes[-1], strict=True):
            tree = self._parser.parse(theirs) if self._parser else None
            if self._trees:
                tree = given_tree(self._trees, annotated.id, annotated.text)
            yield list(sections(encoded, tree, annotated.events))


def annotate(network: Network, document: Document, parts: Iterable[Section]) -> AnnotatedDocument:
    return AnnotatedDocument(document, [mention for section in parts for mention in records(network, section)])


class EdagExtractor:
    def __init__(self, reader: Reader, network: Network) -> None:
        self.reader, self.network = reader, network

    def __call__(self, documents: Iterable[Document]) -> Iterator[AnnotatedDocument]:
        for document in documents:
            yield annotate(self.network, document, *self.reader([AnnotatedDocument(document, [])]))

    def corpus(self, documents: Sequence[Document]) -> Iterator[AnnotatedDocument]:
        """The same, with the encoder's output kept in the cache folder for the next model that is scored."""
        read = self.reader([AnnotatedDocument(document, []) for document in documents], cache=True)
        return (annotate(self.network, document, parts) for document, parts in zip(documents, read, strict=True))

    def given_triggers(
        self, documents: Iterable[AnnotatedDocument], *, rich: bool = False
    ) -> Iterator[AnnotatedDocument]:
        """This model has no use for triggers, so the mentions gain a vector and no arguments."""
        documents = list(documents)
        for annotated, parts in zip(documents, self.reader(documents, cache=True), strict=True):
            mentions = [
                msgspec.structs.replace(m, args=[], vector=span_vector(self.network, section, m.trigger))
                for m in sorted(annotated.events, key=lambda m: m.trigger or ())
                if m.trigger
                for section in [next((part for part in parts if m.trigger[0] < part.tokens.ends[-1]), parts[-1])]
            ]
            yield AnnotatedDocument(annotated.document, mentions)


def load(pack: Pack, running: Running) -> EdagExtractor:
    settings, hardware = pack.options(Settings), choose_hardware(running.device, exact=running.precision == "float32")
    load_weights(network := Network(settings).to(hardware.device), pack.folder)
    return EdagExtractor(Reader(pack.located, settings.variant, hardware, running.trees), network)
