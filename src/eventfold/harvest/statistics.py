"""CLES's statistics of a data set: its Tables 1 to 4 and 8 to 11."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import get_args

from ..evaluate.agreement import WORD
from ..evaluate.scores import share
from ..records import AnnotatedDocument
from ..schema import Category

_RANKS = 10
Rows = list[list[str]]


def _length(text: str) -> int:
    return len(WORD.findall(text))


@dataclass
class _Tally:
    #: Collections by their size, and documents by their category and their length.
    sizes: Counter[int] = field(default_factory=Counter)
    categories: Counter[str] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)
    triggers: Counter[str] = field(default_factory=Counter)
    roles: Counter[str] = field(default_factory=Counter)
    merged: int = 0

    def add(self, documents: Sequence[AnnotatedDocument], merged: bool) -> None:
        self.sizes[len(documents)] += 1
        self.merged += merged
        for annotated in documents:
            self.categories[annotated.document.get("category")] += 1
            self.lengths[_length(annotated.text)] += 1
            self.triggers.update(annotated.text[slice(*m.trigger)].lower() for m in annotated.events if m.trigger)
            self.roles.update(argument.role for mention in annotated.events for argument in mention.args)

    def overview(self) -> dict[str, str]:
        collections = self.sizes.total()
        return {
            "documents": f"{self.lengths.total():,}",
            "mention-level events": f"{self.triggers.total():,}",
            "collections": f"{collections:,}",
            "concept-level events": f"{self.merged:,}",
            "cross-document": f"{share(collections - self.sizes[1], collections):.1%}",
        }

    def labels(self) -> dict[str, str]:
        documents, triggers, arguments = self.lengths.total(), self.triggers.total(), self.roles.total()
        return {
            "shortest document": f"{min(self.lengths, default=0):,}",
            "mean document": f"{share(sum(size * n for size, n in self.lengths.items()), documents):.1f}",
            "longest document": f"{max(self.lengths, default=0):,}",
            "triggers": f"{triggers:,}",
            "mean trigger": f"{share(sum(_length(word) * n for word, n in self.triggers.items()), triggers):.2f}",
            "triggers a document": f"{share(triggers, documents):.2f}",
            "arguments": f"{arguments:,}",
            "arguments an event": f"{share(arguments, triggers):.2f}",
            "distinct roles": f"{len(self.roles):,}",
        }


def _ranked(counts: Counter[str], sign: int) -> dict[str, str]:
    order = sorted(counts, key=lambda word: (sign * counts[word], word))[:_RANKS]
    return {str(rank): f"{word} {counts[word]:,}" for rank, word in enumerate(order, 1)}


class Statistics:
    def __init__(self) -> None:
        self._splits = {name: _Tally() for name in ("train", "dev", "test", "all")}

    def add(self, documents: Sequence[AnnotatedDocument], merged: bool) -> None:
        for name in (documents[0].document.get("split"), "all"):
            self._splits[name].add(documents, merged)

    def _table(self, title: str, column: Callable[[_Tally], dict[str, str]]) -> Rows:
        columns = [column(tally) for tally in self._splits.values()]
        return [[title, *self._splits], *([row, *(cells.get(row, "") for cells in columns)] for row in columns[-1])]

    def tables(self) -> list[Rows]:
        """Each has its header first, and a column for each split."""
        sizes = range(1, max(self._splits["all"].sizes, default=0) + 1)
        return [
            self._table("size", _Tally.overview),
            self._table("documents by category", lambda t: {c: f"{t.categories[c]:,}" for c in get_args(Category)}),
            self._table("collections by documents", lambda t: {str(size): f"{t.sizes[size]:,}" for size in sizes}),
            self._table("labels (lengths in words)", _Tally.labels),
            self._table("commonest triggers", lambda t: _ranked(t.triggers, -1)),
            self._table("rarest triggers", lambda t: _ranked(t.triggers, 1)),
            self._table("commonest roles", lambda t: _ranked(t.roles, -1)),
            self._table("rarest roles", lambda t: _ranked(t.roles, 1)),
        ]
