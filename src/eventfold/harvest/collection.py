"""From the labelled paragraphs that link to one event, to its collection and its merged event."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..link.joiner import Group
from ..link.profile import Profile
from ..normalise.facts import Report
from ..pipeline import Pipeline
from ..records import AnnotatedDocument, Event, Mention, Span
from ..schema import Schema
from ..text import Sentences


class Collection(NamedTuple):
    documents: list[AnnotatedDocument]
    merged: Event | None
    counts: Counter[str]


def _gap(first: Span, second: Span) -> int:
    """Negative when the two overlap."""
    return max(first[0], second[0]) - min(first[1], second[1])


def _beside_link(annotated: AnnotatedDocument) -> list[Mention]:
    """The mentions in the link's sentence, the nearest first."""
    anchor = annotated.document.get("anchor")
    sentence = Sentences(annotated.text).around(*anchor)
    near = [mention for mention in annotated.events if mention.trigger and _gap(mention.trigger, sentence) < 0]
    return sorted(near, key=lambda mention: _gap(mention.trigger or sentence, anchor))


def _linked(annotated: AnnotatedDocument, schema: Schema) -> Mention | None:
    """The mention of the event itself: the one in the link's words, or else the nearest of the page's category."""
    anchor, category = annotated.document.get("anchor"), annotated.document.get("category")
    for mention in _beside_link(annotated):
        alike = schema.type(mention.type).category == category and category not in ("general", "other", "unknown")
        if alike or (mention.trigger and _gap(mention.trigger, anchor) < 0):
            return mention
    return None


def _richness(annotated: AnnotatedDocument, schema: Schema) -> tuple[int, ...]:
    own = _linked(annotated, schema)
    return (
        1 + len(own.args) if own else 0,
        sum(1 + len(mention.args) for mention in _beside_link(annotated)),
        sum(1 + len(mention.args) for mention in annotated.events),
    )


def _place(report: Report) -> tuple[str, Span | None]:
    return report.article.id, (report.citation.start, report.citation.end)


def _merge(documents: Sequence[AnnotatedDocument], pipeline: Pipeline) -> Event | None:
    """Give each mention its cluster. The links say which mentions are the collection's event; the model, the rest."""
    title, articles = documents[0].document.get("collection"), pipeline.normaliser(documents)
    linked = {(a.id, mention.trigger) for a in documents if (mention := _linked(a, pipeline.schema))}
    own, profiles = [], []
    for profile in (profile for article in articles for profile in pipeline.linker.profiles(article)):
        # A paragraph passes over many like events, so what the model joins to the link counts only close after it.
        first = next((report.sentence for report in profile.reports if _place(report) in linked), None)
        own += [report for report in profile.reports if first is not None and 0 <= report.sentence - first <= 1]
        if rest := [report for report in profile.reports if report not in own]:
            profiles.append(Profile(rest, profile.context))
    theme, others = Group(sorted(own, key=lambda report: report.order)), pipeline.linker.join(profiles).groups
    clusters = {_place(report): f"{title}#{n}" for n, group in enumerate(others, 1) for report in group.reports}
    clusters |= {_place(report): title for report in theme.reports}
    for annotated in documents:
        for mention in annotated.events:
            mention.cluster = clusters.get((annotated.id, mention.trigger))
    return pipeline.resolve(theme, "collection") if own else None


def collect(labelled: Sequence[AnnotatedDocument], pipeline: Pipeline, keep: int) -> Collection:
    eventful = [annotated for annotated in labelled if annotated.events]
    related = [annotated for annotated in eventful if any(mention.args for mention in _beside_link(annotated))]
    kept = sorted(related, key=lambda annotated: _richness(annotated, pipeline.schema), reverse=True)[:keep]
    merged = _merge(kept, pipeline) if kept else None
    counts = {
        "read by the model": len(labelled),
        "without an event": len(labelled) - len(eventful),
        "unrelated": len(eventful) - len(related),
        "kept": len(kept),
        "collections": int(bool(kept)),
        "merged events": int(bool(merged)),
    }
    return Collection(kept, merged, Counter(counts))
