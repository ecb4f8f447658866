"""Whole runs of the command."""

from __future__ import annotations

import importlib.util
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from ..export.formats import write_json_lines
from ..extract.engine import load_engine
from ..extract.extractor import default_workers
from ..pack import Pack
from ..pipeline import Pipeline
from ..records import Document
from .timing import COMMAND, Figures, command, gigabytes, seconds

_WINDOW, _SAMPLE = 256, 120


def has_torch() -> bool:
    return bool(importlib.util.find_spec("transformers") and importlib.util.find_spec("torch"))


def _written(scratch: Path, documents: Sequence[Document]) -> Path:
    write_json_lines(({"id": d.id, "text": d.text, "date": d.date} for d in documents), path := scratch / "in.jsonl")
    return path


def startup(scratch: Path) -> Figures:
    (text := scratch / "one.txt").write_text("Police arrested Ivo Brandt in Graz on 4 March 2021.", encoding="utf-8")
    folders = (scratch / f"one-{n}" for n in range(4))
    command("run", text, "-o", next(folders))
    return {
        "--help, s": seconds(partial(command, "--help"), 5),
        "run on one document, s": seconds(lambda: command("run", text, "-o", next(folders)), 3),
    }


def _bare_passes(pack: Pack, documents: Sequence[Document]) -> Figures:
    """The encoder over every token once, in windows with no margins: the least that reading the text can cost."""
    engine, workers = load_engine(pack), default_workers()
    ids = np.concatenate([engine.tokenizer(document.text).ids for document in documents])
    windows = [ids[start : start + _WINDOW] for start in range(0, len(ids), _WINDOW)]

    def int8(window: np.ndarray) -> None:
        engine.text(
            {"words": engine.words[window][None].astype(np.float32), "padding": np.zeros((1, len(window)), np.float32)}
        )

    with ThreadPoolExecutor(workers) as pool:
        found = {"tokens": float(len(ids)), "int8": seconds(lambda: list(pool.map(int8, windows)))}
    if has_torch():
        import torch

        from ..model.packing import load_backbone

        torch.set_num_threads(workers)
        backbone, size = load_backbone(pack.manifest.backbone), min(len(ids), _WINDOW)
        # Every window costs the same, so an even sample of them gives the time of all.
        whole = torch.from_numpy(ids[: len(ids) // size * size]).view(-1, size)
        sample = whole[:: max(1, len(whole) // _SAMPLE)]
        with torch.inference_mode():
            backbone(sample[:1])
            taken = seconds(lambda: [backbone(batch) and None for batch in sample.split(4)])
        found["float32"] = taken * len(ids) / sample.numel()
    return found


def whole_run(scratch: Path, documents: Sequence[Document]) -> Figures:
    """Each run is the command, from its start to its exit, with the model already built."""
    path, runs = _written(scratch, documents), {}
    for model in ("news", "news-small"):
        Pipeline(model, device="cpu").run(["Police arrested a man in Graz."])
        runs[model] = seconds(partial(command, "run", path, "-o", scratch / model, "--model", model, "--device", "cpu"))
    bare = _bare_passes(Pack(), documents)
    return {
        "documents": len(documents), "tokens": bare["tokens"], "run, s": runs["news"],
        "run / bare int8 pass": runs["news"] / bare["int8"],
        **({"bare float32 PyTorch pass / run": bare["float32"] / runs["news"]} if "float32" in bare else {}),
        "news / news-small": runs["news"] / runs["news-small"],
    }  # fmt: skip


def memory(scratch: Path, documents: Sequence[Document]) -> Figures:
    """Extraction takes up most of a run, so the two early marks lie within it."""
    arguments = [*COMMAND, "run", str(_written(scratch, documents)), "-o", str(scratch / "memory")]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as run:
        samples = gigabytes(run.pid, lambda: run.poll() is None)
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, arguments)
    return {
        f"peak memory of run on {len(documents):,} documents, GB": max(samples),
        "a fifth of the way, GB": samples[len(samples) // 5],
        "three fifths of the way, GB": samples[3 * len(samples) // 5],
    }  # fmt: skip
