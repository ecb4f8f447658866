"""Extraction on Ray Data, with one model in each actor."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import msgspec
import pyarrow as pa
import ray

from ..errors import InputError
from ..extract.methods import Running, load_extractor
from ..files import cached
from ..pack import Pack
from ..records import AnnotatedDocument, Document, Mention
from ..text import digest
from .failures import on_cluster

#: The documents that the driver holds at a time, and the characters of one task: about five seconds of a core.
_DOCUMENTS_A_ROUND, _CHARACTERS_A_BLOCK = 100_000, 40_000
_THREADS = 1


class _Actor:
    def __init__(self, name: str, files: ray.ObjectRef, running: Running) -> None:
        def unpack(folder: Path) -> None:
            for path, data in ray.get(files).items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(data)

        self._extractor = load_extractor(Pack(cached(name, unpack)), running)

    def __call__(self, block: pa.Table) -> pa.Table:
        found = self._extractor(Document(str(n), text) for n, text in enumerate(block["text"].to_pylist()))
        return pa.table({"mentions": [msgspec.msgpack.encode(annotated.events) for annotated in found]})


def _blocks(documents: Iterable[Document], characters: int) -> Iterator[pa.Table]:
    texts, size = [], 0
    for document in documents:
        texts.append(document.text)
        if (size := size + len(document.text)) >= characters:
            yield pa.table({"text": texts})
            texts, size = [], 0
    if texts:
        yield pa.table({"text": texts})


class RemoteExtractor:
    """The pack travels with the job. Each node fetches its backbone and builds the model once."""

    def __init__(self, pack: Pack, running: Running) -> None:
        if running.trees:
            raise InputError("given trees stay on this machine. Leave out --trees or --ray.")
        paths = [path for path in pack.folder.rglob("*") if path.is_file()]
        self._files = ray.put({str(path.relative_to(pack.folder)): path.read_bytes() for path in paths})
        self._name = f"pack-{digest(pack.manifest, pack.schema_text)}"
        self._running = running._replace(workers=running.workers or _THREADS)

    def _read(self, documents: list[Document]) -> Iterator[AnnotatedDocument]:
        cuda, resources = self._running.device == "cuda", ray.cluster_resources()
        room = int(resources.get("GPU", 0) if cuda else resources.get("CPU", 0) // (self._running.workers or 1))
        if not room:
            raise InputError("the Ray cluster has no room for one model. Give fewer --workers, or --device cpu.")
        share = sum(len(document.text) for document in documents) // (4 * room)
        blocks = list(_blocks(documents, min(_CHARACTERS_A_BLOCK, share)))
        context = ray.data.DataContext.get_current()
        context.execution_options.preserve_order, context.enable_progress_bars = True, False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        results = ray.data.from_blocks(blocks).map_batches(
            _Actor, fn_constructor_args=(self._name, self._files, self._running), batch_size=None,
            batch_format="pyarrow", compute=ray.data.ActorPoolStrategy(min_size=1, max_size=min(room, len(blocks))),
            num_cpus=self._running.workers, num_gpus=int(cuda),
        )  # fmt: skip
        with on_cluster():
            for document, row in zip(documents, results.iter_rows(), strict=True):
                yield AnnotatedDocument(document, msgspec.msgpack.decode(row["mentions"], type=list[Mention]))

    def __call__(self, documents: Iterable[Document]) -> Iterator[AnnotatedDocument]:
        documents = iter(documents)
        while some := list(islice(documents, _DOCUMENTS_A_ROUND)):
            yield from self._read(some)

    def given_triggers(
        self, documents: Iterable[AnnotatedDocument], *, rich: bool = False
    ) -> Iterator[AnnotatedDocument]:
        raise InputError("given triggers are scored on one machine. Leave out the Ray address.")
