"""From a group of mentions to a row."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Literal

from ..link.linker import Group
from ..normalise.dates import When
from ..normalise.facts import Report
from ..normalise.places import Where
from ..records import Citation, Conflict, Event
from ..schema import Role, Schema
from ..text import digest, fold
from .circumstances import settle_place, settle_time
from .confidence import confidence
from .entities import fold_entities
from .figures import settle_figures
from .values import Candidate, by_support

Method = Literal["hierarchy", "rules"]
Settled = tuple[When | None, Where | None, list[Candidate]]


def event_id(first: Citation) -> str:
    return digest(first.document, first.start, first.end, length=12)


def _type_of(reports: Sequence[Report], schema: Schema) -> str:
    """The type that most sources give. A death that others report as an attack's or an accident's belongs to that."""
    sources = Counter(name for name, _ in dict.fromkeys((report.type, report.article.original) for report in reports))
    return max(sources, key=lambda name: (not schema.type(name).outcome, sources[name]))


def _role(schema: Schema, types: Sequence[str], name: str) -> Role:
    return schema.role(next((t for t in types if name in schema.type(t).roles), types[0]), name)


def _by_hierarchy(reports: Sequence[Report], schema: Schema, name: str) -> Settled:
    role_of = partial(_role, schema, [name, *sorted({report.type for report in reports})])
    when, times = settle_time(reports)
    where, places = settle_place(reports, when)
    by_role = fold_entities(reports, role_of)
    for report in reports:
        for fact in report.facts:
            if fact.kind in ("money", "measure"):
                by_role.setdefault(fact.role, []).append(Candidate(fact.role, [(report.article, fact)]))
    candidates = []
    for role, found in by_role.items():
        kind = role_of(role).kind
        if kind in ("money", "measure"):
            found = _same_wording(found)
        candidates += settle_figures(found, kind) if kind in ("count", "money", "measure") else by_support(found)
    return when, where, candidates + times + places


def _same_wording(candidates: Sequence[Candidate]) -> list[Candidate]:
    merged: dict[str, Candidate] = {}
    for candidate in candidates:
        merged.setdefault(fold(candidate.facts[0][1].value), Candidate(candidate.role)).facts += candidate.facts
    return list(merged.values())


def _by_rules(reports: Sequence[Report]) -> Settled:
    """CLES's baseline: values match as dictionary entries do, and the highest count decides each role, time and place."""
    found: dict[tuple[str, str], Candidate] = {}
    for report in reports:
        for fact in report.facts:
            key = (fact.name.entity if fact.name else None) or fold(fact.value)
            new = Candidate(fact.role, quantity=fact.quantity, entity=fact.name.entity if fact.name else None)
            found.setdefault((fact.role, key), new).facts.append((report.article, fact))
    rivals = defaultdict(list)
    ranked = sorted(found.items(), key=lambda item: -len(item[1].facts))
    for (role, key), candidate in ranked:
        rivals[("one", role) if candidate.facts[0][1].kind in ("time", "place") else ("entity", key)].append(candidate)
    for _, *others in rivals.values():
        for candidate in others:
            candidate.reason = "another value or role has a higher count"
    winners = [candidate.facts[0][1] for _, candidate in ranked if not candidate.reason]
    when, where = next((f.when for f in winners if f.when), None), next((f.where for f in winners if f.where), None)
    return when, where, [candidate for _, candidate in ranked]


class Resolver:
    def __init__(self, schema: Schema, confidence_weights: Sequence[float] = (), method: Method = "hierarchy") -> None:
        self.schema, self._weights, self._method = schema, confidence_weights, method

    def __call__(self, group: Group, type_name: str | None = None) -> Event:
        """`type_name` overrides the type that the reports give."""
        name = type_name or _type_of(group.reports, self.schema)
        reports = [report.as_type(name, self.schema) for report in group.reports]
        when, where, candidates = _by_rules(reports) if self._method == "rules" else _by_hierarchy(reports, self.schema, name)
        order = {role: n for n, role in enumerate(self.schema.type(name).roles)}
        values = [c.to_value() for c in sorted(candidates, key=lambda c: order.get(c.role, len(order)))]
        return Event(
            id=event_id(reports[0].citation),
            type=name,
            category=self.schema.type(name).category,
            happened=any(report.happened for report in reports),
            confidence=confidence(reports, self._weights),
            date=str(when) if when else None,
            place=where.to_place() if where else None,
            arguments=[value for value in values if not isinstance(value, Conflict)],
            conflicts=[value for value in values if isinstance(value, Conflict)],
            mentions=list(dict.fromkeys(report.citation for report in reports)),
            documents=list(dict.fromkeys(report.article.id for report in reports)),
            link_confidence=None if group.weakest is None else round(group.weakest, 3),
        )
