"""Labelled windows, and batches of them as the linker's inputs and targets."""

from __future__ import annotations

import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..extract.engine import HIDDEN
from ..extract.queries import Queries, Trigger
from ..extract.windows import Tokenizer, Tokens, Window, cut
from ..model.linker import ARGUMENT_WIDTH, TRIGGER_WIDTH
from ..pack import Manifest, Windows
from ..records import AnnotatedDocument, Mention
from ..schema import Schema

_POOL = 40
#: The share of a long text's windows that skimming reads whole. Of the others it reads the sentences with events.
_READ_WHOLE = 0.25


class Target(NamedTuple):
    trigger: Trigger
    mention: Mention
    #: (role's index, first token, width - 1) of each argument that the window holds.
    arguments: list[tuple[int, int, int]]


class Example(NamedTuple):
    document: int
    ids: np.ndarray
    #: The tokens whose triggers this window answers for.
    core: tuple[int, int]
    targets: list[Target]


class Batch(NamedTuple):
    words: Tensor
    padding: Tensor
    #: Which trigger spans are judged, and (window, first token, width - 1, class) of the true ones.
    judged: Tensor
    triggers: Tensor
    #: The inputs of the query pass; empty when the batch has no events.
    queries: dict[str, Tensor]
    #: (event, role) of each role, and (row of `roles`, first token, width - 1) of each argument.
    roles: Tensor
    arguments: Tensor
    happened: Tensor
    #: For each event its document, type and cluster, the last -1 where it has none.
    identities: Tensor


def passages(tokens: Tokens, window: Window, mentions: Sequence[Mention]) -> list[Window]:
    """The runs of a window's sentences that hold the triggers in its core, with their arguments."""
    edges, runs = [*tokens.sentences, len(tokens.ids)], []
    for mention in mentions:
        if mention.trigger and window.core_start <= tokens.covering(*mention.trigger)[0] < window.core_end:
            spans = [tokens.covering(*span) for span in (mention.trigger, *(a.span for a in mention.args))]
            held = [bisect_right(edges, at) for span in spans for at in span]
            runs.append((max(window.start, edges[min(held) - 1]), min(window.end, edges[max(held)])))
    joined: list[list[int]] = []
    for start, end in sorted(runs):
        if joined and start <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, end])
    return [Window(start, end, max(start, window.core_start), min(end, window.core_end)) for start, end in joined]


class Batcher:
    def __init__(
        self,
        documents: Sequence[AnnotatedDocument],
        manifest: Manifest,
        schema: Schema,
        tokenizer: Tokenizer,
        words: np.ndarray,
        background: Sequence[AnnotatedDocument] = (),
        *,
        skim: bool = False,
    ) -> None:
        """Each epoch has its own sample of `background`, at most half as long as `documents`."""
        self._manifest, self._schema, self._tokenizer, self._words = manifest, schema, tokenizer, words
        self._queries, self._skim = Queries(schema, tokenizer, words), skim
        self._documents = [(annotated, tokenizer(annotated.text)) for annotated in documents]
        self._background = [(annotated, tokenizer(annotated.text)) for annotated in background]
        ours, theirs = (sum(len(tokens.ids) for _, tokens in side) for side in (self._documents, self._background))
        self._sampled = min(len(background), len(background) * ours // (2 * theirs + 1))
        #: What the model cannot express, as of the last call of `epoch`.
        self.unreachable: Counter[str] = Counter()

    def _windows(self, annotated: AnnotatedDocument, tokens: Tokens, pick: random.Random) -> Iterator[Window]:
        usual = self._manifest.windows
        windows = cut(tokens, Windows(usual.whole, pick.randint(usual.core * 3 // 4, usual.core), usual.margin))
        for window in windows:
            whole = not self._skim or len(windows) == 1 or pick.random() < _READ_WHOLE
            yield from [window] if whole else passages(tokens, window, annotated.events)

    def _examples(self, n: int, annotated: AnnotatedDocument, tokens: Tokens, pick: random.Random) -> Iterator[Example]:
        placed = [(*tokens.covering(*m.trigger), m) for m in annotated.events if m.trigger]
        for window in self._windows(annotated, tokens, pick):
            shift, targets = 1 - window.start, []
            for first, last, mention in placed:
                if not window.core_start <= first < window.core_end:
                    continue
                self.unreachable[f"triggers of more than {TRIGGER_WIDTH} tokens"] += last - first >= TRIGGER_WIDTH
                roles, arguments = list(self._schema.types[mention.type].roles), []
                for argument in mention.args:
                    start, end = tokens.covering(*argument.span)
                    if end - start >= ARGUMENT_WIDTH:
                        self.unreachable[f"arguments of more than {ARGUMENT_WIDTH} tokens"] += 1
                    elif start < window.start or end >= window.end:
                        self.unreachable["arguments too far from their trigger"] += 1
                    else:
                        arguments.append((roles.index(argument.role), start + shift, end - start))
                targets.append(
                    Target(Trigger(first + shift, min(last, window.end - 1) + shift, mention.type), mention, arguments)
                )
            yield Example(
                n, self._tokenizer.framed(tokens, window), (window.core_start + shift, window.core_end + shift), targets
            )

    def epoch(self, seed: str, batch_tokens: int, *, skip_empty: bool) -> list[list[Example]]:
        """One pass over the data, with its own cuts and order. Windows of like length go together."""
        pick = random.Random(seed)
        self.unreachable.clear()
        examples = [
            example
            for n, (annotated, tokens) in enumerate(self._documents + pick.sample(self._background, self._sampled))
            for example in self._examples(n, annotated, tokens, pick)
            if example.targets or not skip_empty
        ]
        pick.shuffle(examples)
        batches: list[list[Example]] = []
        pool = max(1, _POOL * batch_tokens * len(examples) // max(1, sum(len(example.ids) for example in examples)))
        for start in range(0, len(examples), pool):
            batches.append([])
            for example in sorted(examples[start : start + pool], key=lambda example: len(example.ids)):
                if batches[-1] and (len(batches[-1]) + 1) * len(example.ids) > batch_tokens:
                    batches.append([])
                batches[-1].append(example)
        pick.shuffle(batches)
        return batches

    def _query_inputs(self, examples: Sequence[Example]) -> dict[str, np.ndarray]:
        laid_out = {
            n: self._queries(e.ids, [t.trigger for t in e.targets]) for n, e in enumerate(examples) if e.targets
        }
        if not laid_out:
            return {}
        length, widest = (max(part[name].shape[1] for part in laid_out.values()) for name in ("kinds", "slots"))
        inputs = {name: np.zeros((len(examples), length), np.int64) for name in ("kinds", "positions")}
        inputs["owners"] = np.full((len(examples), length), -1)
        inputs["queries"] = np.zeros((len(examples), length, self._words.shape[1]), np.float32)
        for n, part in laid_out.items():
            for name, padded in inputs.items():
                padded[n, : part[name].shape[1]] = part[name][0]
        slots = [
            n * length + np.pad(p["slots"], ((0, 0), (0, widest - p["slots"].shape[1])), "edge")
            for n, p in laid_out.items()
        ]
        return inputs | {
            "slots": np.concatenate(slots),
            "windows": np.concatenate([p["windows"] + n for n, p in laid_out.items()]),
        }

    def tensors(self, examples: Sequence[Example], device: torch.device) -> Batch:
        length = max(len(example.ids) for example in examples)
        words = np.zeros((len(examples), length, self._words.shape[1]), np.float32)
        padding = np.full((len(examples), length), HIDDEN, np.float32)
        judged = np.zeros((len(examples), length, TRIGGER_WIDTH), bool)
        triggers, roles, arguments, happened, identities = set(), [], [], [], []  # type: ignore[var-annotated]
        clusters: dict[str | None, int] = {None: -1}
        for n, example in enumerate(examples):
            words[n, : len(example.ids)], padding[n, : len(example.ids)] = self._words[example.ids], 0
            firsts = np.arange(*example.core)
            judged[n, firsts] = firsts[:, None] + np.arange(TRIGGER_WIDTH) < len(example.ids) - 1
            for (first, last, name), mention, spans in example.targets:
                kind = 1 + self._manifest.types.index(name)
                if last - first < TRIGGER_WIDTH:
                    triggers.add((n, first, last - first, kind))
                arguments += [(len(roles) + role, start, width) for role, start, width in spans]
                roles += [(len(happened), role) for role in range(len(self._schema.types[name].roles))]
                happened.append(float(mention.happened))
                identities.append((example.document, kind, clusters.setdefault(mention.cluster, len(clusters))))

        def table(rows: Sequence[tuple[int, ...]], width: int) -> Tensor:
            return torch.tensor(rows, dtype=torch.long, device=device).reshape(-1, width)

        words_, padding_, judged_ = (torch.from_numpy(array).to(device) for array in (words, padding, judged))
        queries = {name: torch.from_numpy(array).to(device) for name, array in self._query_inputs(examples).items()}
        return Batch(
            words_, padding_, judged_, table(sorted(triggers), 4), queries, table(roles, 2), table(arguments, 3),
            torch.tensor(happened, device=device), table(identities, 3),
        )  # fmt: skip
