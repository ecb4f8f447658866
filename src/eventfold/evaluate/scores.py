"""Precision, recall and F1, and the scores of extraction."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from ..records import AnnotatedDocument
from ..text import Sentences


def share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0


class Score(NamedTuple):
    precision: float
    recall: float

    @classmethod
    def of(cls, right: float, predicted: float, gold: float) -> Score:
        return cls(share(right, predicted), share(right, gold))

    @property
    def f1(self) -> float:
        return share(2 * self.precision * self.recall, self.precision + self.recall)


def best_matching(gains: Mapping[tuple[int, int], float]) -> list[tuple[int, int]]:
    """The one-to-one pairing of two sets with the greatest total gain."""
    if not gains:
        return []
    left, right = np.array(list(gains)).T
    offset, size = left.max() + 1, left.max() + right.max() + 2
    _, labels = connected_components(
        coo_matrix((np.ones(len(left)), (left, right + offset)), (size, size)), directed=False
    )
    components: dict[int, list[tuple[int, int]]] = {}
    for pair in gains:
        components.setdefault(labels[pair[0]], []).append(pair)
    matched = []
    for pairs in components.values():
        rows, columns = (sorted(set(side)) for side in zip(*pairs, strict=True))
        chosen = linear_sum_assignment([[gains.get((r, c), 0) for c in columns] for r in rows], maximize=True)
        matched += [(rows[r], columns[c]) for r, c in zip(*chosen, strict=True) if (rows[r], columns[c]) in gains]
    return matched


def _set_score(gold: Set, predicted: Set) -> Score:
    return Score.of(len(gold & predicted), len(predicted), len(gold))


def extraction_scores(gold: Sequence[AnnotatedDocument], predicted: Sequence[AnnotatedDocument]) -> dict[str, Score]:
    """From raw text: a trigger needs its exact span and type, and an argument also its own span and role."""
    mentions = [[(n, m) for n, document in enumerate(side) for m in document.events] for side in (gold, predicted)]
    triggers = [{(n, m.type, m.trigger) for n, m in side} for side in mentions]
    arguments = [{(n, m.type, m.trigger, a.role, a.span) for n, m in side for a in m.args} for side in mentions]
    return {"trigger": _set_score(*triggers), "end-to-end": _set_score(*arguments)}


def argument_scores(gold: Sequence[AnnotatedDocument], predicted: Sequence[AnnotatedDocument]) -> dict[str, Score]:
    """Given triggers, counted as PAIE's script counts: for Arg-C a gold argument that is listed twice counts twice."""
    identified, classified = np.zeros(3), np.zeros(3)
    for ours, theirs in zip(gold, predicted, strict=True):
        for true, found in zip(sorted(ours.events, key=lambda m: m.trigger or ()), theirs.events, strict=True):
            wanted, given = Counter((a.role, a.span) for a in true.args), {(a.role, a.span) for a in found.args}
            classified += sum(wanted[argument] for argument in given), len(given), wanted.total()
            true_spans, spans = {span for _, span in wanted}, {span for _, span in given}
            identified += len(true_spans & spans), len(spans), len(true_spans)
    return {"Arg-I": Score.of(*identified), "Arg-C": Score.of(*classified)}


def crowding_scores(gold: Sequence[AnnotatedDocument], predicted: Sequence[AnnotatedDocument]) -> dict[str, Score]:
    """Sep2F's Table 3: Arg-C of the events that are alone in their sentence, and of the others."""
    sides: dict[str, tuple[list[AnnotatedDocument], list[AnnotatedDocument]]] = {"=": ([], []), ">": ([], [])}
    for ours, theirs in zip(gold, predicted, strict=True):
        sentences, true = Sentences(ours.text), sorted(ours.events, key=lambda m: m.trigger or ())
        places = [sentences.index(mention.trigger[0]) for mention in true if mention.trigger]
        for place, *pair in zip(places, true, theirs.events, strict=True):
            for side, mention in zip(sides["=" if places.count(place) == 1 else ">"], pair, strict=True):
                side.append(AnnotatedDocument(ours.document, [mention]))
    return {
        f"Arg-C, |C| {sign} 0 ({len(side[0]):,} events)": argument_scores(*side)["Arg-C"]
        for sign, side in sides.items()
        if side[0]
    }


def record_scores(gold: Sequence[AnnotatedDocument], predicted: Sequence[AnnotatedDocument]) -> dict[str, Score]:
    """Without triggers, as Doc2EDAG counts: a document's types, and the (role, words) of records matched one to one."""
    types = [{(n, m.type) for n, document in enumerate(side) for m in document.events} for side in (gold, predicted)]
    right = 0
    counts = [0, 0]
    for pair in zip(gold, predicted, strict=True):
        true, found = (
            [{(m.type, a.role, document.text[slice(*a.span)]) for a in m.args} for m in document.events]
            for document in pair
        )
        shared = {(i, j): len(a & b) for i, a in enumerate(true) for j, b in enumerate(found) if a & b}
        right += sum(shared[match] for match in best_matching(shared))
        counts = [count + sum(map(len, side)) for count, side in zip(counts, (found, true), strict=True)]
    return {"type": _set_score(*types), "role": Score.of(right, *counts)}
