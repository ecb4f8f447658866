"""Run a pack over documents."""

from __future__ import annotations

import os
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..errors import InputError
from ..pack import Manifest
from ..records import AnnotatedDocument, Argument, Document, Mention, Span
from ..schema import Schema
from .engine import HIDDEN, Engine
from .queries import Queries, Trigger
from .spans import best_spans, mend
from .windows import Tokens, Window, cut

#: A window is padded to a multiple of this, and batched only with its like, so its result is the same in any batch.
_LENGTH_STEP = 4
_TOKENS_A_ROUND = 8000
_EVENTS_A_PASS = 24


@dataclass
class _Job:
    tokens: Tokens
    window: Window
    ids: np.ndarray
    #: The mentions whose triggers are given, or None to find them.
    given: list[Mention] | None
    found: list[Mention]


def probability(logit: float, calibration: tuple[float, float]) -> float:
    return round(float(0.5 + 0.5 * np.tanh((calibration[0] * logit + calibration[1]) / 2)), 3)


def default_workers() -> int:
    return min(16, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


class Extractor:
    """A loaded model. It may be called from several threads at once."""

    def __init__(
        self, manifest: Manifest, schema: Schema, engine: Engine, *, workers: int | None = None, batch_tokens: int = 384
    ) -> None:
        self.manifest, self.schema, self.engine = manifest, schema, engine
        self._tokenizer, self._words = engine.tokenizer, engine.words
        self._workers, self._batch_tokens = workers or default_workers(), batch_tokens
        self._queries = Queries(schema, engine.tokenizer, engine.words)

    def __call__(self, documents: Iterable[Document]) -> Iterator[AnnotatedDocument]:
        """Find the mentions of each document, in input order."""
        return self._stream(((document, None) for document in documents), rich=False)

    def given_triggers(
        self, documents: Iterable[AnnotatedDocument], *, rich: bool = False
    ) -> Iterator[AnnotatedDocument]:
        """Find the arguments and vector of each given trigger. A type outside the schema is replaced by the likeliest.

        `rich` appends the trigger's text state and word embedding to the vector.
        """
        return self._stream(((annotated.document, annotated.events) for annotated in documents), rich=rich)

    def _stream(
        self, items: Iterable[tuple[Document, list[Mention] | None]], rich: bool
    ) -> Iterator[AnnotatedDocument]:
        pool = ThreadPoolExecutor(self._workers)
        rounds: deque[tuple[list[tuple[Document, list[_Job]]], list[Future[None]]]] = deque()

        def finish() -> Iterator[AnnotatedDocument]:
            documents, futures = rounds.popleft()
            for future in futures:
                future.result()
            for document, jobs in documents:
                yield AnnotatedDocument(document, [mention for job in jobs for mention in job.found])

        try:
            for documents in self._rounds(items):
                batches = self._batches(chain.from_iterable(jobs for _, jobs in documents))
                rounds.append((documents, [pool.submit(self._read_batch, batch, rich) for batch in batches]))
                if len(rounds) > 1:
                    yield from finish()
            while rounds:
                yield from finish()
        finally:
            pool.shutdown(cancel_futures=True)

    def _rounds(
        self, items: Iterable[tuple[Document, list[Mention] | None]]
    ) -> Iterator[list[tuple[Document, list[_Job]]]]:
        documents, size = [], 0
        for document, given in items:
            jobs = self._jobs(document, given)
            documents.append((document, jobs))
            size += 1 + sum(len(job.ids) for job in jobs)
            if size >= _TOKENS_A_ROUND * max(1, self._workers // 4):
                yield documents
                documents, size = [], 0
        yield documents

    def _jobs(self, document: Document, given: list[Mention] | None) -> list[_Job]:
        tokens = self._tokenizer(document.text)
        windows = cut(tokens, self.manifest.windows)
        if given is None:
            return [_Job(tokens, window, self._tokenizer.framed(tokens, window), None, []) for window in windows]
        if any(mention.trigger is None for mention in given):
            raise InputError(f"{document.id}: a mention has no trigger. This model finds arguments from triggers.")
        firsts = [
            (tokens.covering(*m.trigger)[0], m) for m in sorted(given, key=lambda m: m.trigger or ()) if m.trigger
        ]
        held = [[m for first, m in firsts if window.core_start <= first < window.core_end] for window in windows]
        return [
            _Job(tokens, window, self._tokenizer.framed(tokens, window), mentions, [])
            for window, mentions in zip(windows, held, strict=True)
            if mentions
        ]

    def _batches(self, jobs: Iterable[_Job]) -> Iterator[list[_Job]]:
        by_length = defaultdict(list)
        for job in jobs:
            by_length[_padded(len(job.ids))].append(job)
        for length, alike in sorted(by_length.items(), key=lambda item: -item[0]):
            size = max(1, self._batch_tokens // length)
            yield from (alike[n : n + size] for n in range(0, len(alike), size))

    def _read_batch(self, jobs: Sequence[_Job], rich: bool) -> None:
        length = _padded(len(jobs[0].ids))
        words = np.zeros((len(jobs), length, self._words.shape[1]), dtype=np.float32)
        padding = np.full((len(jobs), length), HIDDEN, dtype=np.float32)
        for n, job in enumerate(jobs):
            words[n, : len(job.ids)], padding[n, : len(job.ids)] = self._words[job.ids], 0
        states, classes, links, *memory = self.engine.text({"words": words, "padding": padding})
        for n, job in enumerate(jobs):
            text = {"states": states[n : n + 1], "padding": padding[n : n + 1]}
            text |= {f"memory.{k}": kept[n : n + 1] for k, kept in enumerate(memory)}
            triggers = self._find_triggers(job, classes[n]) if job.given is None else self._place(job, classes[n])
            span_links = _without_frame(links[n], len(job.ids))
            for k in range(0, len(triggers), _EVENTS_A_PASS):
                self._read_events(job, triggers[k : k + _EVENTS_A_PASS], text, span_links, rich)

    def _find_triggers(self, job: _Job, classes: np.ndarray) -> list[tuple[Trigger, Mention]]:
        manifest, typed = self.manifest, classes[..., 1:]
        top = typed.max(-1)
        odds = top + np.log(np.exp(typed - top[..., None]).sum(-1)) - classes[..., 0]
        found: dict[tuple[Span, str], tuple[Trigger, Mention]] = {}
        for first, last, logit in best_spans(_without_frame(odds, len(job.ids)), 0):
            span = _characters(job, first, last)
            if span and job.window.core_start <= job.window.start + first - 1 < job.window.core_end:
                logits, score = typed[first, last - first], probability(logit, manifest.calibration.trigger)
                # Types that share a trigger split its probability between them.
                shared = np.flatnonzero(logits > logits.max() - 1) if manifest.shared_triggers else [logits.argmax()]
                for name in (manifest.types[n] for n in shared):
                    found.setdefault((span, name), (Trigger(first, last, name), Mention(name, span, score=score)))
        return [found[key] for key in sorted(found)]

    def _place(self, job: _Job, classes: np.ndarray) -> list[tuple[Trigger, Mention]]:
        placed = []
        for mention in job.given or []:
            first, last = (
                min(n - job.window.start + 1, len(job.ids) - 2) for n in job.tokens.covering(*mention.trigger or (0, 0))
            )
            name = mention.type
            if name not in self.schema.types:
                name = self.manifest.types[int(classes[first : last + 1, 0, 1:].max(0).argmax())]
            placed.append((Trigger(first, last, name), Mention(name, mention.trigger, cluster=mention.cluster)))
        return placed

    def _read_events(
        self,
        job: _Job,
        events: list[tuple[Trigger, Mention]],
        text: dict[str, np.ndarray],
        links: np.ndarray,
        rich: bool,
    ) -> None:
        inputs = self._queries(job.ids, [trigger for trigger, _ in events])
        starts, ends, happened, vectors = self.engine.query(inputs | text)
        width, calibration = links.shape[1], self.manifest.calibration.argument
        ends = sliding_window_view(np.pad(ends, ((0, 0), (0, 0), (0, width - 1))), width, axis=-1)
        for e, (trigger, mention) in enumerate(events):
            for r, role in enumerate(self.schema.types[trigger.type].roles):
                spans: dict[Span, float] = {}
                for first, last, logit in best_spans(starts[e, r, :, None] + ends[e, r] + links, 0):
                    if span := _characters(job, first, last):
                        spans.setdefault(span, probability(logit, calibration))
                mention.args += [Argument(role, span, spans[span]) for span in sorted(spans)]
            parts = [vectors[e]]
            if rich:
                inside = slice(trigger.first, trigger.last + 1)
                means = text["states"][0, inside].mean(0), self._words[job.ids[inside]].astype(np.float32).mean(0)
                parts += [mean / np.linalg.norm(mean) for mean in means]
            mention.happened, mention.vector = bool(happened[e] > 0), np.concatenate(parts).astype("<f2").tobytes()
            job.found.append(mention)


def _padded(length: int) -> int:
    return -(-length // _LENGTH_STEP) * _LENGTH_STEP


def _without_frame(scores: np.ndarray, length: int) -> np.ndarray:
    """Span scores with every span that touches a special token or padding ruled out."""
    first = np.arange(len(scores))[:, None]
    return np.where((first >= 1) & (first + np.arange(scores.shape[1]) < length - 1), scores, -np.inf)


def _characters(job: _Job, first: int, last: int) -> Span | None:
    shift = job.window.start - 1
    return mend(job.tokens.text, int(job.tokens.starts[first + shift]), int(job.tokens.ends[last + shift]))
