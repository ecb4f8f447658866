"""The measurements. Each gives named seconds and ratios."""

from __future__ import annotations

import importlib.util
import json
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import msgspec
import numpy as np

from ..extract.extractor import default_workers
from ..pipeline import Pipeline
from ..records import Document
from ..store import documents as stored
from ..store.events import replace_rows
from ..workspace import Workspace
from .generated import generated_documents

Figures = dict[str, float]
_COMMAND = [sys.executable, "-m", "eventfold"]
_WINDOW = 256
_PAGES = {
    "first page": "events", "last page": "events?offset={last}", "most reported": "events?order=documents",
    "search": "events?search=ka+arrest", "filters": "events?type=attack&since=2021&until=2022&min_confidence=0.5",
    "review queue": "events?order=uncertain&review=unreviewed", "overview": "overview", "timeline": "timeline",
    "map": "map", "sources of the largest event": "events/{largest}/sources",
}  # fmt: skip


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The median time."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return float(np.median(times))


def _command(*arguments: object) -> None:
    subprocess.run([*_COMMAND, *map(str, arguments)], check=True, capture_output=True)


def startup(scratch: Path) -> Figures:
    (text := scratch / "one.txt").write_text("Police arrested Ivo Brandt in Graz on 4 March 2021.", encoding="utf-8")
    folders = (scratch / f"one-{n}" for n in range(4))
    _command("run", text, "-o", next(folders))
    return {
        "--help, s": seconds(partial(_command, "--help"), 5),
        "run on one document, s": seconds(lambda: _command("run", text, "-o", next(folders)), 3),
    }


def _bare_passes(pipeline: Pipeline, documents: Sequence[Document]) -> Figures:
    """The encoder over every token once, in windows with no margins: the least that reading the text can cost."""
    engine, workers = pipeline.extractor.engine, default_workers()
    ids = np.concatenate([engine.tokenizer(document.text).ids for document in documents])
    windows = [ids[start : start + _WINDOW] for start in range(0, len(ids), _WINDOW)]

    def int8(window: np.ndarray) -> None:
        engine.text(
            {"words": engine.words[window][None].astype(np.float32), "padding": np.zeros((1, len(window)), np.float32)}
        )

    with ThreadPoolExecutor(workers) as pool:
        found = {"tokens": float(len(ids)), "int8": seconds(lambda: list(pool.map(int8, windows)))}
    if importlib.util.find_spec("transformers") and importlib.util.find_spec("torch"):
        import torch

        from ..model.packing import load_backbone

        torch.set_num_threads(workers)
        backbone, step = load_backbone(pipeline.pack.manifest.backbone), 4 * _WINDOW
        whole = len(ids) // step * step
        batches = [
            *torch.from_numpy(ids[:whole]).view(-1, 4, _WINDOW),
            *(torch.from_numpy(w)[None] for w in windows[whole // _WINDOW :]),
        ]
        with torch.inference_mode():
            found["float32"] = seconds(lambda: [backbone(batch) and None for batch in batches])
    return found


def whole_run(scratch: Path, documents: Sequence[Document]) -> Figures:
    """Each run is the command, from its start to its exit, with the model already built."""
    (path := scratch / "documents.jsonl").write_text(
        "".join(json.dumps({"id": d.id, "text": d.text, "date": d.date}) + "\n" for d in documents)
    )
    runs = {}
    for model in ("news", "news-small"):
        Pipeline(model).run(["Police arrested a man in Graz."])
        runs[model] = seconds(partial(_command, "run", path, "-o", scratch / model, "--model", model))
    bare = _bare_passes(Pipeline(), documents)
    return {
        "documents": len(documents), "tokens": bare["tokens"], "run, s": runs["news"],
        "run / bare int8 pass": runs["news"] / bare["int8"],
        **({"bare float32 PyTorch pass / run": bare["float32"] / runs["news"]} if "float32" in bare else {}),
        "news / news-small": runs["news"] / runs["news-small"],
    }  # fmt: skip


def linking(mentions: int) -> Figures:
    pipeline, times = Pipeline(), []
    for count in (mentions // 10, mentions):
        documents = list(generated_documents(pipeline.normaliser.gazetteer, count))
        times.append(seconds(partial(pipeline.fold, documents)))
    return {
        f"link and resolve {mentions:,} generated mentions, s": times[1],
        "against a tenth as many": times[1] / times[0],
    }


def _large_store(folder: Path, events: int) -> Workspace:
    """A store of generated events. A few thousand are linked from mentions, and the other rows repeat those."""
    pipeline = Pipeline()
    workspace, documents = (
        Workspace(folder, pipeline, create=True),
        list(generated_documents(pipeline.normaliser.gazetteer, max(100, events // 25))),
    )
    with workspace.database.writing() as db:
        for annotated in documents:
            stored.put(db, annotated.document)
        stored.set_mentions(db, documents, pipeline.extraction_key)
    workspace.ingest([])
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


def pages(scratch: Path, events: int) -> Figures:
    """Milliseconds for each kind of request to a real server on loopback."""
    workspace = _large_store(scratch / "large", events)
    names = {"last": events - 50, "largest": workspace.events(order="documents", limit=1)[0].id}
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen(
        [*_COMMAND, "serve", str(workspace.folder), "--port", "0"], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert server.stderr
            address = next(word for word in server.stderr.readline().split() if word.startswith("http://"))

            def get(path: str) -> bytes:
                with opener.open(f"{address}/api/{path.format(**names)}") as response:
                    return response.read()

            return {
                f"{name} of {events:,} events, ms": 1000 * seconds(partial(get, path), 5)
                for name, path in _PAGES.items()
            }
        finally:
            server.terminate()
