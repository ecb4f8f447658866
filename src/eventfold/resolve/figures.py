"""Counts, money and measurements. After this, the numbers of a role add up to its total."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from ..normalise.facts import Article, Fact
from ..normalise.quantities import Quantity, is_vague
from ..schema import Kind
from .entities import is_ambiguous
from .values import Candidate, by_support


@dataclass(eq=False)
class _Statement:
    """What one sentence says of one role: figures and people that add up."""

    article: Article
    items: dict[Candidate, Fact]

    @property
    def total(self) -> float:
        return round(sum(fact.quantity.number or 0 for fact in self.items.values()), 6)

    @property
    def stated(self) -> bool:
        return any(fact.quantity.stated for fact in self.items.values())

    @property
    def nouns(self) -> set[str]:
        return {fact.quantity.noun for fact in self.items.values()}

    @property
    def is_further(self) -> bool:
        return len(self.items) == 1 and all(fact.further and fact.quantity.number == 1 for fact in self.items.values())

    @property
    def revises(self) -> bool:
        return any(fact.revises for fact in self.items.values())

    @property
    def unit(self) -> str | None:
        return next(iter(self.items.values())).quantity.unit


def _statements(candidates: Sequence[Candidate], kind: Kind) -> list[_Statement]:
    cited = [(a, f, c) for c in candidates for a, f in c.facts if f.quantity.number is not None and not f.part]
    found: dict[tuple[str, int], _Statement] = {}
    for article, fact, candidate in sorted(cited, key=lambda item: (item[0].order, item[1].citation)):
        statement = found.setdefault((article.id, fact.sentence), _Statement(article, {}))
        overlaps = any(other.citation.end > fact.citation.start for other in statement.items.values())
        # Two readings do not add up, nor does a sum and its worth in another currency.
        if not statement.items or not (overlaps or kind == "measure" or fact.quantity.unit != statement.unit):
            statement.items.setdefault(candidate, fact)
    return list(found.values())


def _is_subgroup(part: _Statement, whole: _Statement) -> bool:
    """Whether "two soldiers" is some of "31 people" and no new figure for them."""
    broader = "" in whole.nouns or part.nouns < whole.nouns
    return part.total < whole.total and "" not in part.nouns and broader and not part.revises


def _own_figure(statements: Sequence[_Statement]) -> _Statement:
    """One report's figure: the one that it repeats most, and then the one that it leads with."""
    whole = [
        s
        for s in statements
        if not any(s.is_further or _is_subgroup(s, other) for other in statements[:4] if other is not s)
    ]
    votes = Counter(statement.total for statement in whole)
    return max(whole, key=lambda statement: (statement.revises, votes[statement.total]), default=statements[0])


def _winner(statements: Sequence[_Statement]) -> _Statement | None:
    """The latest report's figure. An undated report is earlier than any dated one, and a reprint is no later."""
    by_article = defaultdict(list)
    for statement in statements:
        if statement.stated:
            by_article[statement.article].append(statement)
    first: dict[tuple[str, float], _Statement] = {}
    for statement in map(_own_figure, by_article.values()):
        first.setdefault((statement.article.original, statement.total), statement)
    if not first:
        return None
    greatest = max(first.values(), key=lambda statement: statement.total)
    # "35 passengers" after "40 people" is a new count of the same people.
    options = [
        statement
        for statement in first.values()
        if not _is_subgroup(statement, greatest) or ("" in greatest.nouns and 2 * statement.total > greatest.total)
    ]

    def day(statement: _Statement) -> date:
        return statement.article.published.start if statement.article.published else date.min

    # Within one day the order of reports is unknown, so a stated revision wins, then the commoner, then the higher.
    votes = Counter((day(statement), statement.total) for statement in options)
    return max(options, key=lambda s: (day(s), s.revises, votes[day(s), s.total], s.total))


def _why_lost(candidate: Candidate, winner: _Statement) -> str:
    published = [article.published for article, _ in candidate.facts if article.published]
    if any(article is winner.article for article, _ in candidate.facts):
        return "the same report gives another figure more weight"
    if winner.article.published and not published:
        return "an undated figure does not override a dated one"
    if winner.article.published and min(published) < winner.article.published:
        return "a later report gives another figure"
    return "another figure is better supported"


def _number_people(candidates: Sequence[Candidate], statements: Sequence[_Statement]) -> None:
    """With no stated total: everyone named, and as many described people as one sentence lists beyond them."""
    one = Quantity(1, "exact")
    named = [c for c in candidates if c.named and any(f.quantity.number == 1 for _, f in c.facts)]
    counted = [candidate for candidate in named if not is_ambiguous(candidate, named)]
    fullest = max(statements, key=lambda statement: len(statement.items), default=None)
    described = [candidate for candidate in fullest.items if not candidate.named] if fullest else []
    counted += described[: max(0, len(fullest.items) - len(counted))] if fullest else []
    for candidate in counted:
        candidate.quantity = one


def _merge_alike(candidates: Sequence[Candidate]) -> list[Candidate]:
    """One value for "12 people", "twelve" and 12人."""
    merged: dict[object, Candidate] = {}
    for candidate in candidates:
        quantity = candidate.facts[0][1].quantity
        part = all(fact.part for _, fact in candidate.facts)
        key = (quantity.number, quantity.unit, quantity.noun, part) if quantity.stated else candidate
        if merged.setdefault(key, candidate) is not candidate:
            merged[key].facts += candidate.facts
    return list(merged.values())


def settle_figures(candidates: Sequence[Candidate], kind: Kind) -> list[Candidate]:
    """Give each value of a role its number, or none where the total already includes it, or the reason it lost."""
    lost = [candidate for candidate in candidates if candidate.reason]
    kept = _merge_alike([candidate for candidate in candidates if not candidate.reason])
    statements = _statements(kept, kind)
    winner = _winner(statements)
    # A sentence that lists more people than the stated total knows more than the total did.
    listed = max((len(statement.items) for statement in statements if not statement.stated), default=0)
    if winner is None or (kind == "count" and listed > winner.total):
        _number_people(kept, [statement for statement in statements if not statement.stated])
        total = sum(candidate.quantity.number or 0 for candidate in kept)
        for candidate in kept:
            if (quantity := candidate.facts[0][1].quantity).stated and not candidate.facts[0][1].part and total:
                candidate.quantity, candidate.reason = quantity, "more people are listed than this figure"
    else:
        _apply(winner, kept, statements)
    kept = [candidate for candidate in kept if candidate.facts]
    return sorted(by_support(kept), key=lambda candidate: candidate.quantity.number is None) + lost


def _apply(winner: _Statement, candidates: Sequence[Candidate], statements: Sequence[_Statement]) -> None:
    agreeing = {
        candidate
        for s in statements
        if s.total == winner.total or s.unit != winner.unit or _is_subgroup(s, winner)
        for candidate in s.items
    }
    same_figure = {
        (fact.quantity.number, fact.quantity.unit): candidate
        for candidate, fact in winner.items.items()
        if fact.quantity.stated
    }
    for candidate in sorted(candidates, key=lambda candidate: candidate in winner.items):
        fact = candidate.facts[0][1]
        if candidate in winner.items:
            shown = winner.items[candidate]
            # A headline has "Six" where the text has "Six workers".
            fuller = (f for a, f in candidate.facts if a is winner.article and f.quantity[:2] == shown.quantity[:2])
            candidate.quantity, candidate.shown = (
                shown.quantity,
                candidate.shown or max(fuller, key=lambda f: len(f.value)),
            )
        elif all(f.part for _, f in candidate.facts):
            continue
        elif (
            len(winner.items) == 1
            and fact.quantity.stated
            and (twin := same_figure.get((fact.quantity.number, fact.quantity.unit)))
        ):
            twin.facts += candidate.facts
            candidate.facts = []
        elif fact.quantity.stated and candidate not in agreeing:
            candidate.quantity, candidate.reason = fact.quantity, _why_lost(candidate, winner)
        elif is_vague(fact.value):
            candidate.reason = "a vague figure does not override a stated one"
