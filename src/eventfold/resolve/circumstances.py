"""A row's time and place."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from itertools import groupby

from ..normalise.dates import When
from ..normalise.facts import Fact, Report
from ..normalise.gazetteer import contains
from ..normalise.places import Where
from ..normalise.votes import choose_place, choose_time
from ..text import fold
from .values import Candidate, Cited, by_support

#: A dateline says where today's news is, not where an event of long ago was.
_DATELINE_DAYS = 31


def _grouped(cited: Sequence[Cited], key: Callable[[Fact], Hashable]) -> list[Candidate]:
    found: dict[Hashable, Candidate] = {}
    for article, fact in cited:
        found.setdefault((fact.role, key(fact)), Candidate(fact.role)).facts.append((article, fact))
    return by_support(found.values())


def _cited(reports: Sequence[Report], kind: str) -> list[Cited]:
    return [(report.article, fact) for report in reports for fact in report.facts if fact.kind == kind]


def _whole_run(day: When, reports: Sequence[Report]) -> When:
    """The range of reported days that lead up to a day and on from it, with breaks of a weekend at most."""
    days = {f.when for r in reports if r.happened for f in r.facts if f.when and f.when.precision == "day"}
    for other in sorted(days, key=lambda other: (other.gap(day), other)):
        if other.gap(day) <= 3:
            day = When(min(day.start, other.start), max(day.end, other.end))
    return day


def settle_time(reports: Sequence[Report], continuing: bool) -> tuple[When | None, list[Candidate]]:
    chosen = choose_time(reports)
    if continuing and chosen and chosen.precision == "day":
        chosen = _whole_run(chosen, reports)
    candidates = _grouped(_cited(reports, "time"), lambda fact: fact.when or fold(fact.value))
    for candidate in candidates:
        when = candidate.facts[0][1].when
        candidate.entity = str(when) if when else None
        if when and chosen and when.gap(chosen):
            candidate.reason = "another date is better supported"
    return chosen, sorted(candidates, key=lambda candidate: candidate.entity != str(chosen))


def _place_key(fact: Fact) -> Hashable:
    where = fact.where
    return where.site.id if where and where.site and where.exact else fold(fact.value)


def _implied(reports: Sequence[Report], when: When | None, stated: Where | None) -> list[Report]:
    """Each document's dateline as a mention's place, where the text gives no known place or only the region around it.

    Without a dateline, the town that a local report is set in serves for its main event and for street addresses.
    """
    found = []
    for article, own in groupby(reports, lambda report: report.article):
        first, *rest = own
        main = 2 * (1 + len(rest)) > len(article.reports) > 2 or any(f.where for r in (first, *rest) for f in r.facts)
        fact = article.dateline or (article.setting if main else None)
        if not fact or not fact.where or not (site := fact.where.site):
            continue
        recent = (
            not when or not article.dateline or (article.published and when.gap(article.published) <= _DATELINE_DAYS)
        )
        # An event anywhere in a country is reported from its capital, so a country does not yield to a dateline.
        around = stated.site if stated else None
        if recent and (
            not around or (around.precision == "district" and around.region == site.region and not article.dateline)
        ):
            found.append(replace(first, facts=[fact]))
    return found


def settle_place(reports: Sequence[Report], when: When | None) -> tuple[Where | None, list[Candidate]]:
    chosen = choose_place(reports)
    if implied := _implied(reports, when, chosen):
        reports, chosen = [*reports, *implied], choose_place(implied)
    candidates = _grouped(_cited(reports, "place"), _place_key)
    for candidate in candidates:
        where = candidate.facts[0][1].where
        if where and where.site:
            candidate.entity = f"geonames:{where.site.id}" if where.exact else None
            if chosen and chosen.site and not (contains(where.site, chosen.site) or contains(chosen.site, where.site)):
                candidate.reason = "another place is better supported"
    return chosen, sorted(candidates, key=lambda c: all(fact.where != chosen for _, fact in c.facts))
