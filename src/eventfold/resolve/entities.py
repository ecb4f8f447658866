"""Fold the spellings of one entity into one value, and settle an entity that reports give two roles."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import permutations

import regex

from ..normalise import names, quantities
from ..normalise.facts import Fact, Report
from ..normalise.names import Name
from ..schema import Role
from .values import Candidate

#: Descriptions that stand for a body named elsewhere, as "the man" does for a person.
_BODIES = {"company", "firm", "startup", "club", "team", "bank", "airline", "公司", "该公司"}
_SURVIVAL = regex.compile(r"(?i)injur(?:ed|ing|es)|wound(?:ed|ing)|hurt|miss|surviv|[伤傷]|失[踪蹤联聯]")


def _identities(found: Iterable[Name]) -> dict[Name, Name]:
    """The fullest form of each name. A short form that fits two entities stays alone."""
    fullest: dict[Name, Name] = {}
    index: dict[str, list[Name]] = defaultdict(list)
    for name in sorted(set(found), key=lambda n: (-len(n.words), -len(n.key), n.key, n.entity or "")):
        keys = (
            {word[0] for word in name.words if word}
            | set(name.key if not name.key.isascii() else "")
            | {name.entity or ""}
        )
        known = {other for key in keys - {""} for other in index[key]}
        matches = {fullest[other] for other in known if names.same(name, other)}
        fullest[name] = matches.pop() if len(matches) == 1 else name
        if not matches:
            for key in keys:
                index[key].append(name)
    return fullest


def is_ambiguous(candidate: Candidate, others: Sequence[Candidate]) -> bool:
    """Whether a name is a short form of another value's, as "Orvane" is beside two people of that name."""
    name = candidate.shown.name if candidate.shown else None
    fuller = (
        o.shown.name for o in others if o.shown and o.shown.name and name and len(o.shown.name.key) > len(name.key)
    )
    return any(name and names.same(name, other) for other in fuller)


def _refers_back(fact: Fact) -> bool:
    """Whether a description speaks of one person or body, and not of a further one."""
    if not fact.name or fact.name.named or fact.further or fact.part or fact.quantity.stated:
        return False
    return fact.name.key in _BODIES or quantities.count(fact.value).number == 1


def _fold_shorter(candidates: list[Candidate]) -> list[Candidate]:
    """Fold "warehouse" into "textile warehouse", where that is the only description that it can be short for."""
    described = {
        name.words: candidate
        for candidate in candidates
        if not candidate.named and (name := candidate.facts[0][1].name) and not candidate.facts[0][1].quantity.stated
    }
    longer: dict[tuple[str, ...], list[Candidate]] = defaultdict(list)
    for words in sorted(described, key=len, reverse=True):
        candidate = described[words]
        fuller = longer.get(words, [])
        apart = any(fact.further for _, fact in candidate.facts) or _sentences([candidate]) & _sentences(fuller)
        if len(fuller) == 1 and not apart:
            fuller[0].shown = fuller[0].shown or fuller[0].facts[0][1]
            fuller[0].facts += candidate.facts
            candidate.facts = []
        else:
            for start in range(1, len(words)):
                longer[words[start:]].append(candidate)
    return [candidate for candidate in candidates if candidate.facts]


def _fold_descriptions(candidates: list[Candidate], reports: Sequence[Report]) -> list[Candidate]:
    """Where a role has one name, "the mayor" in another mention is that person."""
    named = [candidate for candidate in candidates if candidate.named]
    if len(named) != 1:
        return candidates
    role = named[0].role
    # A description that stands beside another value in one sentence is of someone else.
    pairs = (pair for report in reports for pair in permutations([f for f in report.facts if f.role == role], 2))
    listed = {fact for fact, other in pairs if fact.sentence == other.sentence}
    several = any((fact.quantity.number or 0) > 1 for candidate in candidates for _, fact in candidate.facts)
    kept = []
    for candidate in candidates:
        if not several and all(_refers_back(fact) and fact not in listed for _, fact in candidate.facts):
            named[0].facts += candidate.facts
        else:
            kept.append(candidate)
    return kept


def _settle(held: list[Candidate], role_of: Callable[[str], Role]) -> None:
    """Mark the roles that one entity cannot keep."""
    for loser, winner in permutations(held, 2):
        theirs, ours = role_of(winner.role), role_of(loser.role)
        if winner.reason or loser.reason:
            continue
        exclusive = loser.role in theirs.excludes or winner.role in ours.excludes
        if loser.role in theirs.supersedes:
            loser.reason = f"also reported as {winner.role}, which supersedes it"
        elif (theirs.level or 1) < (ours.level or 1):
            loser.reason = f"also reported as {winner.role}, a higher role"
        elif theirs.level == ours.level and exclusive and (winner.support, loser.role) > (loser.support, winner.role):
            loser.reason = f"better supported as {winner.role}, which excludes it"


def fold_entities(reports: Sequence[Report], role_of: Callable[[str], Role]) -> dict[str, list[Candidate]]:
    """The values of every role that is no time, place or figure."""
    cited = [(report.article, fact, fact.name) for report in reports for fact in report.facts if fact.name]
    fullest = _identities(name for _, _, name in cited if name.named)
    # A word that opens a sentence can look like a description in one place and a name in another.
    by_words = {name.words: full for name, full in fullest.items()}
    found: dict[tuple[str, object], Candidate] = {}
    held: dict[Name, list[Candidate]] = defaultdict(list)
    for article, fact, name in cited:
        full = fullest.get(name) or (by_words.get(name.words) if not fact.value[0].islower() else None)
        # "At least 12 people" and "12 people" differ in their bound, and "12" and "13" in their number.
        key = (fact.role, full or (name.words, fact.quantity.number))
        if key not in found:
            found[key] = Candidate(fact.role, entity=full.entity if full else None)
            if full:
                held[full].append(found[key])
        candidate = found[key]
        candidate.facts.append((article, fact))
        if full and (not candidate.shown or _fuller(fact, candidate.shown)):
            candidate.shown = fact
    for candidates in held.values():
        _settle(candidates, role_of)
    by_role = defaultdict(list)
    for candidate in found.values():
        by_role[candidate.role].append(candidate)
    for role, candidates in by_role.items():
        if role_of(role).kind != "text":
            standing = [candidate for candidate in candidates if not candidate.reason]
            by_role[role] = _fold_descriptions(_fold_shorter(standing), reports) + [c for c in candidates if c.reason]
    for role in by_role:
        for ended in role_of(role).supersedes:
            _supersede_descriptions(by_role[role], by_role.get(ended, []), reports)
    return dict(by_role)


def _sentences(candidates: Sequence[Candidate]) -> set[tuple[str, int]]:
    return {(article.id, fact.sentence) for candidate in candidates for article, fact in candidate.facts}


def _traits(candidates: Sequence[Candidate]) -> names.Traits:
    return names.traits(fact.value for candidate in candidates for _, fact in candidate.facts)


def _supersede_descriptions(
    later: Sequence[Candidate], earlier: Sequence[Candidate], reports: Sequence[Report]
) -> None:
    """The boy who "was shot" is the one who died, unless something tells the two apart.

    A report that speaks of a death and also says "injured" is speaking of two people.
    """
    later = [candidate for candidate in later if not candidate.reason]
    facts = [fact for candidate in later for _, fact in candidate.facts]
    if not later or any((fact.quantity.number or 0) > 1 for fact in facts):
        return
    nouns, sentences, traits = {fact.quantity.noun for fact in facts}, _sentences(later), _traits(later)
    knowing = {article for candidate in later for article, _ in candidate.facts}
    survivors = {f for r in reports if r.article in knowing and _SURVIVAL.search(r.citation.text) for f in r.facts}
    for candidate in earlier:
        own = [fact for _, fact in candidate.facts]
        noun = own[0].quantity.noun
        vague = (
            not any(c.named for c in later)
            if candidate.named
            else noun in quantities.ANY_PERSON or noun in nouns or not noun
        )
        if (
            vague
            and not candidate.reason
            and all(fact.quantity.number == 1 and not fact.further and fact not in survivors for fact in own)
            and not sentences & _sentences([candidate])
            and not traits.contradict(_traits([candidate]))
        ):
            candidate.reason = f"also reported as {later[0].role}, which supersedes it"


def _fuller(fact: Fact, shown: Fact) -> bool:
    def rank(f: Fact) -> tuple[int, bool, int]:
        return len(f.name.words) if f.name else 0, not f.value.isupper(), len(f.name.key) if f.name else 0

    return rank(fact) > rank(shown)
