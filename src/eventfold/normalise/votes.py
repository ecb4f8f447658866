"""The majority's time and place among several facts. The more precise of two compatible values wins."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

from .dates import When
from .facts import Fact, Report
from .places import Where

T = TypeVar("T", bound=Hashable)


def _vote(
    votes: Iterable[tuple[T, str]], contains: Callable[[T, T], bool], rank: Callable[[T, int], tuple]
) -> T | None:
    """A source's vote also counts for every value inside the one it gave."""
    sources: dict[T, list[str]] = defaultdict(list)
    for value, source in votes:
        sources[value].append(source)
    if len(sources) < 2:
        return next(iter(sources), None)

    def strength(value: T) -> tuple:
        backing = [
            source for other, theirs in sources.items() if other == value or contains(other, value) for source in theirs
        ]
        return len(set(backing)), *rank(value, len(backing))

    return max(sources, key=strength)


def facts_of(reports: Iterable[Report], kind: str) -> list[tuple[Report, Fact]]:
    return [(report, fact) for report in reports for fact in report.facts if fact.kind == kind]


def _realised_first(found: list[tuple[Report, Fact]]) -> list[tuple[Report, Fact]]:
    """When and where something happened outranks when and where it was planned."""
    return [(report, fact) for report, fact in found if report.happened] or found


def choose_time(reports: Iterable[Report]) -> When | None:
    """Of dates with equal support the earliest wins: what follows an incident is dated after it."""
    dated = _realised_first([(report, fact) for report, fact in facts_of(reports, "time") if fact.when])
    votes = ((fact.when, report.article.original) for report, fact in dated if fact.when)
    return _vote(votes, When.contains, lambda when, _: (-when.days, -when.start.toordinal()))


def choose_place(reports: Iterable[Report]) -> Where | None:
    """A place that the gazetteer knows wins over one that it lacks, such as a street."""
    # "His home" names no place.
    located = [(r, f) for r, f in facts_of(reports, "place") if f.where and (f.where.keys or not f.value.isascii())]
    located = _realised_first([(r, f) for r, f in located if f.where and f.where.site] or located)
    first: dict[object, Where] = {}
    votes = [
        (
            first.setdefault(where.site.id if where.site and where.exact else where.keys[:1] or where.name, where),
            report.article.original,
        )
        for report, fact in located
        if (where := fact.where)
    ]
    return _vote(votes, Where.contains, lambda where, mentions: (mentions, where.specificity))
