"""The kinds of extractor behind one interface. A kind's code is imported only when a pack asks for it."""

from __future__ import annotations

import importlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from ..errors import InputError, needing
from ..pack import Pack
from ..records import AnnotatedDocument, Document
from . import REVISION

if TYPE_CHECKING:
    from .build import Precision

Device = Literal["cpu", "cuda"]


class Running(NamedTuple):
    """How a model is run."""

    precision: Precision = "int8"
    device: Device | None = None
    workers: int | None = None
    #: A folder of discourse trees, for a model that reads them.
    trees: Path | None = None

    def settled(self, *, here: bool) -> Running:
        """For a linker: CUDA if it is `here` and not declined, and then float32, as it lacks our int8 arithmetic."""
        from .engine import has_cuda

        if here and self.device == "cuda" and not has_cuda():
            raise InputError("CUDA does not start here. Install onnxruntime-gpu and its driver, or give --device cpu.")
        cuda = self.device == "cuda" or (here and self.device is None and has_cuda())
        return self._replace(precision="float32", device="cuda") if cuda else self

    @property
    def key(self) -> list[object]:
        """What of this can change a model's mentions."""
        trees = sorted(self.trees.glob("*.rs?")) if self.trees else []
        return [self.precision, REVISION, *((path.name, path.stat().st_mtime_ns) for path in trees)]


class Finder(Protocol):
    def __call__(self, documents: Iterable[Document]) -> Iterator[AnnotatedDocument]:
        """Each document with its mentions, in input order."""

    def given_triggers(
        self, documents: Iterable[AnnotatedDocument], *, rich: bool = False
    ) -> Iterator[AnnotatedDocument]:
        """Each document with one mention for each given one, in the order of their triggers."""


def load_extractor(pack: Pack, running: Running) -> Finder:
    if pack.manifest.method != "linker":
        with needing("train"):
            return importlib.import_module(f"eventfold.{pack.manifest.method}.extractor").load(pack, running)
    from .engine import load_engine
    from .extractor import Extractor

    engine = load_engine(pack, running.precision, running.device)
    return Extractor(pack.manifest, pack.schema, engine, workers=running.workers)
