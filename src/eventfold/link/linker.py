"""From articles to groups of mentions, one for each event."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from ..lexicon import stem, terms
from ..normalise.dates import When
from ..normalise.facts import Article, Report
from ..normalise.votes import choose_place, choose_time
from ..records import Record
from ..schema import Schema
from .candidates import Entry, entry, propose
from .claims import Claims
from .cluster import Pair, agglomerate
from .identity import naming_keys, one_occurrence, probabilities
from .joiner import Group, Joiner
from .model import COLUMNS, LinkModel, inputs
from .profile import Context, Profile, vector_of

#: Within a document, a mention is proposed to this many before it of its family of types.
_LOOK_BACK = 30
#: The sentences after a headline that are its lead.
_LEAD = 2


class Partition(NamedTuple):
    articles: Sequence[Article]
    #: The families of types to link, or None for all.
    families: Set[str] | None = None


class Linked(NamedTuple):
    groups: list[Group]
    #: Each profile's entry and document, and the pairs of them that could join.
    entries: list[Entry]
    documents: list[str]
    edges: list[Pair]


class Explanation(Struct, Record):
    """Why two mentions were or were not joined."""

    #: The probability that they are one event, and the mean probability between clusters that joins them.
    probability: float
    threshold: float
    #: The disagreement that rules a join out, if there is one.
    objection: str | None
    #: The agreement features that are not zero.
    features: dict[str, float]
    #: The same evidence in words.
    evidence: list[str]
    #: Whether the two are in one row, and the reason in a sentence.
    joined: bool = False
    verdict: str = ""


def _families(schema: Schema) -> dict[str, str]:
    """A name for each set of types that confusion connects."""
    family = {name: name for name in schema.types}
    for name, event_type in schema.types.items():
        for other in event_type.confused_with:
            old, new = family[other], family[name]
            family = {member: new if head == old else head for member, head in family.items()}
    return family


def _is_headline(report: Report) -> bool:
    """Whether its sentence has a line to itself and no full stop."""
    sentence = report.article.document.text[slice(*report.context)]
    return sentence.rstrip(" \t").endswith("\n") and sentence.rstrip()[-1] not in ".。"


class Linker:
    def __init__(self, schema: Schema, model: LinkModel) -> None:
        self.schema, self.model, self.families = schema, model, _families(schema)

    def _claims(self, reports: Sequence[Report]) -> Claims:
        where = choose_place(reports)
        return Claims(self.schema, reports, choose_time(reports), where.site if where else None)

    def family(self, report: Report) -> str:
        return self.families.get(report.type, report.type)

    def profiles(self, article: Article, families: Set[str] | None = None) -> list[Profile]:
        """The events of one document, or those of some families."""
        reports = [report for report in article.reports if families is None or self.family(report) in families]
        within = self.model.settings.within
        if not reports:
            return []
        context = Context(article)
        if within is None or len(reports) == 1:
            return [Profile([report], context) for report in reports]
        vectors, pairs = np.stack([vector_of(report) for report in reports]), []
        earlier: dict[str, list[int]] = {}
        for n, report in enumerate(reports):
            before = earlier.setdefault(self.family(report), [])
            pairs += [(m, n) for m in before[-_LOOK_BACK:]]
            before.append(n)

        def cosines(some: Sequence[Pair]) -> np.ndarray:
            return np.array([vectors[i] @ vectors[j] for i, j in some]).round(4)

        claims = [self._claims([report]) for report in reports]
        clusters = agglomerate([1.0] * len(reports), pairs, cosines, within, (self.schema, claims))
        events = self._with_headline([[reports[n] for n in cluster.members] for cluster in clusters])
        return [Profile(event, context) for event in events]

    def _with_headline(self, events: list[list[Report]]) -> list[list[Report]]:
        """A headline sums up its lead, often in words too few for the vectors to tell."""
        for headline in [event for event in events if event[-1].sentence == 0 and _is_headline(event[0])]:
            kind = headline[0].type, headline[0].happened
            lead = [e for e in events if 0 < e[0].sentence <= _LEAD and (e[0].type, e[0].happened) == kind]
            if len(lead) == 1 and not self._claims(headline).against(self._claims(lead[0]), self.schema):
                headline += lead[0]
                events.remove(lead[0])
        return events

    def entry(self, profile: Profile) -> Entry:
        return entry(profile, self.families.get(profile.type, profile.type), naming_keys(profile, self.schema))

    def _probability(self, a: Profile, b: Profile) -> float:
        return float(probabilities(self.model, self.schema, [a, b], [(0, 1)])[0])

    def joiner(self, profiles: Sequence[Profile], threshold: float | None = None) -> Joiner:
        return Joiner(self.schema, self.model, profiles, threshold)

    def partitions(self, articles: Sequence[Article], size: int) -> Iterator[Partition]:
        """No pair spans two families of types, so each can be linked alone. Small ones share a part of `size`."""
        counts = Counter(self.family(report) for article in articles for report in article.reports)
        parts: list[set[str]] = []
        for family, count in counts.most_common():
            if not parts or count + sum(counts[name] for name in parts[-1]) > size:
                parts.append(set())
            parts[-1].add(family)
        for part in parts:
            yield Partition([a for a in articles if any(self.family(report) in part for report in a.reports)], part)

    def link(self, partition: Partition, threshold: float | None = None) -> Linked:
        """The articles come in their own order, so the groups never depend on the order of input."""
        return self.join(
            [p for article in partition.articles for p in self.profiles(article, partition.families)], threshold
        )

    def join(self, profiles: Sequence[Profile], threshold: float | None = None) -> Linked:
        entries, joiner = list(map(self.entry, profiles)), self.joiner(profiles, threshold)
        edges = joiner.edges(propose(entries))
        return Linked(joiner.groups(edges), entries, [profile.article.id for profile in profiles], edges)

    def profile_of(self, report: Report) -> Profile:
        return next(
            profile for profile in self.profiles(report.article, {self.family(report)}) if report in profile.reports
        )

    def likeness(self, report: Report, others: Sequence[Report]) -> float:
        """How likely one mention is, on average, to be the event of some others. A claim against one counts as -1."""
        own = self.profile_of(report)
        scores = []
        for other in others:
            theirs = Profile([other], Context(other.article))
            against = self._claims(own.reports).against(self._claims([other]), self.schema)
            scores.append(1 if other in own.reports else -1 if against else self._probability(own, theirs))
        return sum(scores) / len(scores)

    def explain(self, first: Report, second: Report, joined: bool) -> Explanation:
        a, b = self.profile_of(first), self.profile_of(second)
        settings, together = self.model.settings, second in a.reports
        if together:
            a, b = Profile([first], a.context), Profile([second], a.context)
        row = inputs([a, b], [(0, 1)], settings.types).features[0].tolist()
        features = {name: round(value, 3) for name, value in zip(COLUMNS, row, strict=True) if value}
        probability, threshold = self._probability(a, b), settings.threshold
        objection = self._claims(a.reports).against(self._claims(b.reports), self.schema)
        if together:
            probability, threshold = features.get("vector_cosine", 0.0), settings.within or 0.0
            verdict = "Joined within their document: the model reads them as one event."
        elif joined:
            enough = probability >= threshold and not objection
            verdict = "Joined: they agree." if enough else "Joined through the row's other reports, or by a correction."
        elif objection:
            verdict = f"Kept apart: {objection}."
        elif probability < threshold:
            verdict = "Kept apart: there is too little evidence that they are one event."
        else:
            verdict = "Kept apart: these two agree, but the rest of their rows do not, or a correction parted them."
        evidence = [*filter(None, [one_occurrence(a, b, self.schema)]), *_evidence(a, b, features)]
        return Explanation(probability, threshold, objection, features, evidence, joined, verdict)


def _apart(a: When, b: When) -> str:
    return f"{gap:,} day{'s' * (gap > 1)} apart" if (gap := a.gap(b)) else ""


def _evidence(a: Profile, b: Profile, features: dict[str, float]) -> list[str]:
    lines = []
    if a.when and b.when:
        gap = _apart(a.when, b.when)
        lines.append(f"dates {gap} ({a.when}, {b.when})" if gap else f"dates agree ({max(a.when, b.when)})")
    if a.where and b.where and "places_known" in features:
        verb = "differ" if "place_distance" in features else "agree"
        lines.append(f"places {verb} ({', '.join(dict.fromkeys([a.where.name, b.where.name]))})")
    for feature, line in (
        ("names_agree", "a name in the same role"), ("names_differ", "different names in one role"),
        ("traits_differ", "people of another age or sex"), ("counts_agree", "the same figure"),
        ("counts_differ", "different figures"), ("copies", "one is a copy of the other"),
    ):  # fmt: skip
        if feature in features:
            lines.append(line)
    words = {stem(word): word for r in a.reports for word in terms(a.article.document.text[slice(*r.context)])}
    if shared := [words[term] for term in a.sentences if term in b.sentences and term in words][:5]:
        lines.append(f"shared words: {', '.join(shared)}")
    if a.article.published and b.article.published and a.article is not b.article:
        lines.append(f"published {_apart(a.article.published, b.article.published) or 'on the same day'}")
    return lines
