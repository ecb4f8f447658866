"""From a group of mentions to a row."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Literal

from ..link.joiner import Group
from ..normalise.dates import When
from ..normalise.facts import Report
from ..normalise.names import same
from ..normalise.places import Where
from ..normalise.quantities import Quantity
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
    when, times = settle_time(reports, schema.type(name).continuing)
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
    """CLES's baseline: values match by dictionary, and the highest count decides each role, time and place."""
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


def _prefer(role: str, citation: Citation, settled: Settled) -> Settled:
    """Make the value with this citation win: the figures, dates, places or roles that it contradicts lose."""
    when, where, candidates = settled
    found = next(
        ((c, fact) for c in candidates if c.role == role for _, fact in c.facts if fact.citation == citation), None
    )
    if found is None:
        return settled
    winner, fact = found
    for other in candidates:
        theirs = other.facts[0][1]
        if other.role != role:
            contradicts = bool(
                winner.reason and fact.name and theirs.name and fact.name.named and same(fact.name, theirs.name)
            )
        elif fact.when and theirs.when:
            contradicts = fact.when.gap(theirs.when) > 0
        elif fact.where and theirs.where:
            contradicts = bool(theirs.where.site) and not (
                fact.where.contains(theirs.where) or theirs.where.contains(fact.where)
            )
        else:
            contradicts = fact.quantity.stated and other.quantity.stated
            if fact.quantity.stated and not contradicts:
                other.quantity = Quantity()
        if contradicts and other is not winner:
            other.reason = other.reason or "a correction chose another value"
    others_counted = any(c.role == role and c.quantity.stated and not c.reason for c in candidates)
    winner.reason = None
    winner.quantity = fact.quantity if fact.quantity.stated or not others_counted else Quantity()
    when, where = fact.when if fact.kind == "time" else when, fact.where or where
    return when, where, [winner, *(candidate for candidate in candidates if candidate is not winner)]


class Resolver:
    def __init__(self, schema: Schema, confidence_weights: Sequence[float] = (), method: Method = "hierarchy") -> None:
        self.schema, self._weights, self._method = schema, confidence_weights, method

    def __call__(self, group: Group, type_name: str | None, chosen: Mapping[str, Citation]) -> Event:
        """`type_name` overrides the type that the reports give, and `chosen` the value that wins in a role."""
        name = type_name or _type_of(group.reports, self.schema)
        reports = [report.as_type(name, self.schema) for report in group.reports]
        when, where, candidates = (
            _by_rules(reports) if self._method == "rules" else _by_hierarchy(reports, self.schema, name)
        )
        for role, citation in chosen.items():
            when, where, candidates = _prefer(role, citation, (when, where, candidates))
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
            first_reported=min((str(r.article.published) for r in reports if r.article.published), default=None),
        )
