"""Linking, adding and serving, on stores of generated mentions."""

from __future__ import annotations

import multiprocessing
import os
import subprocess
import urllib.request
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

import msgspec

from ..pipeline import Pipeline
from ..records import AnnotatedDocument
from ..store import documents as stored
from ..store.events import replace_rows
from ..workspace import Workspace
from .generated import generated_documents
from .timing import COMMAND, Figures, gigabytes, seconds

_PAGES = {
    "first page": "events", "last page": "events?offset={last}", "most reported": "events?order=documents",
    "search": "events?search=ka+arrest", "filters": "events?type=attack&since=2021&until=2022&min_confidence=0.5",
    "review queue": "events?order=uncertain&review=unreviewed", "overview": "overview", "timeline": "timeline",
    "map": "map", "sources of the largest event": "events/{largest}/sources",
}  # fmt: skip


def _link(workspace: Workspace, documents: Iterable[AnnotatedDocument]) -> float:
    """Store documents as if the model had read them. Returns the seconds taken to bring the table up to date."""
    key = workspace.pipeline.extraction_key
    with workspace.database.writing() as db:
        for annotated in documents:
            stored.put(db, annotated.document)
            stored.set_mentions(db, [annotated], key)
    return seconds(partial(workspace.ingest, []))


def _grow(folder: Path, count: int) -> list[float]:
    """The first document reports the largest story. The hundred are spread evenly over the others."""
    workspace, held = Workspace(folder, pipeline := Pipeline(), create=True), list[AnnotatedDocument]()
    first = next(documents := generated_documents(pipeline.normaliser.gazetteer, count + 101))

    def kept() -> Iterable[AnnotatedDocument]:
        yield from islice(documents, count // 25)
        for n, annotated in enumerate(documents):
            if n % (count // 110) or len(held) == 100:
                yield annotated
            else:
                held.append(annotated)

    return [_link(workspace, kept()), _link(workspace, held), _link(workspace, [first])]


def linking(scratch: Path, mentions: int) -> Figures:
    """Each size has a process of its own, so that its memory is its own."""
    figures, times = Figures(), []
    for count in (mentions // 10, mentions):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            pid, job = pool.submit(os.getpid).result(), pool.submit(_grow, scratch / f"link-{count}", count)
            peak = max(gigabytes(pid, lambda job=job: not job.done()))  # type: ignore[misc]
        whole, hundred, one = job.result()
        times.append(whole)
        figures |= {
            f"link, resolve and store {count:,} generated mentions, s": whole, f"peak memory at {count:,}, GB": peak,
            f"adding 100 to {count:,}, s": hundred, f"adding one to a story of {count // 50:,}, s": one,
        }  # fmt: skip
    return figures | {"ten times the mentions, times the time": times[1] / times[0]}


def generated_store(folder: Path, mentions: int) -> Workspace:
    workspace = Workspace(folder, pipeline := Pipeline(), create=True)
    _link(workspace, generated_documents(pipeline.normaliser.gazetteer, mentions))
    return workspace


def _large_store(folder: Path, events: int) -> Workspace:
    """A store of generated events. A few thousand are linked from mentions, and the other rows repeat those."""
    workspace = generated_store(folder, max(100, events // 25))
    rows = [row for row in workspace.events() if len(row.documents) < 10]
    copies = [
        msgspec.structs.replace(
            row,
            id=f"copy-{n}",
            mentions=[msgspec.structs.replace(m, document=f"{m.document}-{n}") for m in row.mentions],
        )
        for n in range(events - len(workspace))
        for row in [rows[n % len(rows)]]
    ]
    with workspace.database.writing() as db:
        replace_rows(db, copies, set())
    return workspace


@contextmanager
def serving(workspace: Workspace) -> Iterator[Callable[..., bytes]]:
    """A real server on loopback, and a way to send it a request."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(
        [*COMMAND, "serve", str(workspace.folder), "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stderr
            address = next(word for word in server.stderr.readline().split() if word.startswith("http://"))

            def request(path: str, body: object = None, method: str | None = None) -> bytes:
                data, headers = msgspec.json.encode(body) if body else None, {"Content-Type": "application/json"}
                with opener.open(
                    urllib.request.Request(f"{address}/api/{path}", data, headers, method=method)
                ) as reply:
                    return reply.read()

            yield request
        finally:
            server.terminate()


def pages(scratch: Path, events: int) -> Figures:
    """Milliseconds for each kind of request."""
    workspace = _large_store(scratch / "large", events)
    names = {"last": events - 50, "largest": workspace.events(order="documents", limit=1)[0].id}
    with serving(workspace) as request:
        return {
            f"{name} of {events:,} events, ms": 1000 * seconds(partial(request, path.format(**names)), 5)
            for name, path in _PAGES.items()
        }
