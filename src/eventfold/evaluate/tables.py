"""Scores of a merged table against annotated documents with clusters."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..records import AnnotatedDocument, Citation, Event, Mention, Span, Value
from ..text import fold
from .scores import Score, best_matching, share


@dataclass(eq=False)
class GoldEvent:
    mentions: list[tuple[AnnotatedDocument, Mention]] = field(default_factory=list)

    @property
    def type(self) -> str:
        return Counter(mention.type for _, mention in self.mentions).most_common(1)[0][0]

    def spans(self) -> dict[str, list[Citation]]:
        """The cited arguments of each role."""
        found = defaultdict(list)
        for document, mention in self.mentions:
            for argument in mention.args:
                found[argument.role].append(Citation(document.id, *argument.span, document.text[slice(*argument.span)]))
        return dict(found)


def gold_events(documents: Iterable[AnnotatedDocument]) -> list[GoldEvent]:
    events: dict[object, GoldEvent] = defaultdict(GoldEvent)
    for document in documents:
        for n, mention in enumerate(document.events):
            events[mention.cluster or (document.id, n)].mentions.append((document, mention))
    return list(events.values())


def overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def _cites(value: Value, spans: Iterable[Citation]) -> bool:
    return any(
        c.document == s.document and overlap((c.start, c.end), (s.start, s.end)) for s in spans for c in value.citations
    )


def _shared_triggers(rows: Sequence[Event], gold: Sequence[GoldEvent]) -> Counter[tuple[int, int]]:
    triggers = defaultdict(list)
    for g, event in enumerate(gold):
        for document, mention in event.mentions:
            triggers[document.id].append((g, mention.trigger or (0, len(document.text))))
    return Counter(
        (r, g)
        for r, row in enumerate(rows)
        for cited in row.mentions
        for g, span in triggers[cited.document]
        if overlap(span, (cited.start, cited.end))
    )


def match_rows(rows: Sequence[Event], gold: Sequence[GoldEvent]) -> list[tuple[int, int]]:
    shared = _shared_triggers(rows, gold)
    return best_matching({(r, g): count for (r, g), count in shared.items() if rows[r].type == gold[g].type})


def real_rows(rows: Sequence[Event], gold: Sequence[GoldEvent]) -> set[int]:
    """The rows that hold a trigger of a gold event of their type."""
    return {r for r, g in _shared_triggers(rows, gold) if rows[r].type == gold[g].type}


def calibration_error(rows: Sequence[Event], real: set[int]) -> float:
    """The mean gap between confidence and the share of real rows, over bins of a tenth."""
    gaps: dict[int, float] = defaultdict(float)
    for r, row in enumerate(rows):
        gaps[min(9, int(10 * row.confidence))] += row.confidence - (r in real)
    return share(sum(map(abs, gaps.values())), len(rows))


def table_scores(documents: Sequence[AnnotatedDocument], rows: Sequence[Event]) -> dict[str, Score | float]:
    gold = gold_events(documents)
    matched, shared = match_rows(rows, gold), _shared_triggers(rows, gold)
    right = sum(
        _cites(values[0], spans)
        for r, g in matched
        for role, spans in gold[g].spans().items()
        if (values := rows[r].values(role))
    )
    cells = sum(len({value.role for value in row.arguments}) for row in rows)
    merged, split = Counter(r for r, _ in shared), Counter(g for _, g in shared)
    return {
        "row": Score.of(len(matched), len(rows), len(gold)),
        "cell": Score.of(right, cells, sum(len(event.spans()) for event in gold)),
        "wrong merges": share(sum(count > 1 for count in merged.values()), len(rows)),
        "duplicates": share(sum(count > 1 for count in split.values()), len(gold)),
        "calibration error": calibration_error(rows, real_rows(rows, gold)),
    }


def collections_of(documents: Sequence[AnnotatedDocument], field: str) -> dict[str, list[AnnotatedDocument]]:
    collections = defaultdict(list)
    for document in documents:
        collections[str(document.document.get(field))].append(document)
    return collections


def theme_of(members: Sequence[AnnotatedDocument]) -> GoldEvent:
    """The event that most of the documents report."""
    return max(
        gold_events(members), key=lambda e: (len({d.id for d, _ in e.mentions}), len(e.mentions)), default=GoldEvent()
    )


def collection_score(documents: Sequence[AnnotatedDocument], rows: Sequence[Event], field: str) -> Score:
    """A value is right when it cites a gold span of its role, and a gold wording is found when a value cites it."""
    themes = {row.collection: row for row in rows}
    right = predicted = found = wanted = 0
    for name, members in collections_of(documents, field).items():
        values = themes[name].arguments if name in themes else []
        spans, wordings = theme_of(members).spans(), defaultdict(list)
        for role, cited in spans.items():
            for citation in cited:
                wordings[role, fold(citation.text)].append(citation)
        right += sum(_cites(value, spans.get(value.role, ())) for value in values)
        found += sum(any(v.role == role and _cites(v, cited) for v in values) for (role, _), cited in wordings.items())
        predicted, wanted = predicted + len(values), wanted + len(wordings)
    return Score(share(right, predicted), share(found, wanted))
