"""How far two profiles agree. Every feature is symmetric, and 0 where there is nothing to compare."""

from __future__ import annotations

import math
from collections.abc import Set
from itertools import product

from ..normalise import names
from ..normalise.atlas import Site
from ..normalise.gazetteer import contains, distance
from .claims import comparable
from .profile import Bag, Profile

GROUPS = {
    "date": (
        "dates_known", "same_day", "dates_overlap", "date_gap", "day_parts_agree", "day_parts_differ", "one_dated",
        "published_known", "published_gap", "published_close", "date_to_publication",
    ),
    "place": (
        "places_known", "same_town", "same_area", "place_inside", "place_distance", "place_names_agree",
        "place_names_differ", "one_placed",
    ),
    "arguments": (
        "names_agree", "names_differ", "names_change_roles", "counts_agree", "counts_differ", "argument_words",
        "role_words", "argument_names", "descriptions_differ", "traits_differ", "least_named", "most_named",
    ),
    "trigger": (
        "same_trigger", "trigger_letters", "trigger_phrase", "near_words", "same_type", "both_happened", "one_happened",
    ),
    "document": (
        "homes_known", "same_home_town", "home_inside", "home_distance", "document_places", "document_words",
        "lead_words", "document_names", "document_numbers", "sentence_words", "sentence_names", "sentence_numbers",
        "least_names_found", "most_names_found", "least_sentence_found", "most_sentence_found", "same_document",
        "same_sentence", "sentence_gap", "copies", "other_language", "both_chinese", "least_share", "most_share",
        "least_mentions", "most_mentions", "earliest", "latest", "shortest", "longest",
    ),
}  # fmt: skip
NAMES = tuple(name for group in GROUPS.values() for name in group)


def cosine(a: Bag, b: Bag) -> float:
    return math.fsum([a[term] * b[term] for term in a.keys() & b.keys()])


def _found(terms: Bag, words: Set[str]) -> float:
    """The share of a bag that the other document holds."""
    return math.fsum([terms[term] ** 2 for term in terms.keys() & words])


def _overlap(a: Set, b: Set) -> float:
    return len(a & b) / (1 + math.sqrt(len(a) * len(b)))


def _log(amount: float) -> float:
    return math.log1p(amount) / 4


def _dates(a: Profile, b: Profile) -> list[float]:
    known = [0.0] * 4
    if a.when and b.when:
        gap = a.when.gap(b.when)
        known = [
            1,
            a.when == b.when and a.when.days == 1,
            (gap == 0) / (1 + _log(max(a.when.days, b.when.days))),
            _log(gap),
        ]
    parts = [x == y for x, y in zip(a.day[:4], b.day[:4], strict=True) if x is not None and y is not None]
    first, second = a.article.published, b.article.published
    published = [0.0] * 4
    if first and second and a.article is not b.article:
        gap = first.gap(second)
        # An undated event is usually recent, so the other's date should be near this one's publication.
        lag = a.when.gap(second) if a.when and not b.when else b.when.gap(first) if b.when and not a.when else 0
        published = [1, _log(gap), 1 / (1 + gap / 2), _log(lag)]
    return [*known, sum(parts) / 2, parts.count(False) > 0, bool(a.when) != bool(b.when), *published]


def _sites(a: Site | None, b: Site | None) -> tuple[float, float, float, float, float]:
    if not a or not b:
        return 0, 0, 0, 0, 0
    nested, kilometres = contains(a, b) or contains(b, a), distance(a, b)
    same = a.id == b.id or kilometres == 0
    local = a.precision in ("town", "district") and b.precision in ("town", "district")
    apart = (
        0 if nested or same else _log((300 if a.country == b.country else 3000) if kilometres is None else kilometres)
    )
    return 1, same and local, same and not local, nested and not same, apart


def _places(a: Profile, b: Profile) -> list[float]:
    x, y = a.where, b.where
    agree = differ = False
    if x and y and x.keys and y.keys and a.context.chinese == b.context.chinese:
        agree = x.keys[0] in y.keys or y.keys[0] in x.keys
        differ = not agree and not x.exact and not y.exact
    return [*_sites(x.site if x else None, y.site if y else None), agree, differ, bool(x) != bool(y)]


def _arguments(a: Profile, b: Profile) -> list[float]:
    agree = differ = moved = 0
    for role in a.names.keys() & b.names.keys():
        pairs = [pair for pair in product(a.names[role], b.names[role]) if comparable(*pair)]
        if any(names.same(*pair) for pair in pairs):
            agree += 1
        elif pairs:
            differ += 1
    if a.names and b.names and not agree:
        moved = not {n.words for named in a.names.values() for n in named}.isdisjoint(
            n.words for named in b.names.values() for n in named
        )
    shared = [(a.counts[role], b.counts[role]) for role in a.counts.keys() & b.counts.keys()]
    # That two reports both count one victim says little; that both count 57 says much.
    counts_agree = math.fsum(min(1, _log(max(x & y))) for x, y in shared if x & y)
    counts_differ = math.fsum(0.3 + min(1, abs(_log(max(x)) - _log(max(y)))) for x, y in shared if not x & y)
    described = a.traits.keys() & b.traits.keys() if a.context.chinese == b.context.chinese else set()
    unlike = len(described - {role for role, _ in a.roles & b.roles})
    traits_differ = any(a.traits[role].contradict(b.traits[role]) for role in a.traits.keys() & b.traits.keys())
    named = sorted(_log(3 * len(p.argument_names)) for p in (a, b))
    return [
        min(agree, 3) / 2, min(differ, 3) / 2, moved, counts_agree, counts_differ, cosine(a.arguments, b.arguments),
        _overlap(a.roles, b.roles), cosine(a.argument_names, b.argument_names), min(unlike, 2) / 2, traits_differ,
        *named,
    ]  # fmt: skip


def _home(profile: Profile) -> Site | None:
    return (profile.where.site if profile.where else None) or profile.context.site


def _documents(a: Profile, b: Profile) -> list[float]:
    x, y, same = a.context, b.context, a.article is b.article
    known, town, area, inside, apart = _sites(_home(a), _home(b))
    gap = min(abs(r.sentence - s.sentence) for r in a.reports[:8] for s in b.reports[:8]) if same else 0
    whole = [
        known,
        town,
        area + inside,
        apart,
        _overlap(x.sites, y.sites),
        cosine(x.terms, y.terms),
        cosine(x.lead, y.lead),
    ]
    whole += [cosine(x.names, y.names), _overlap(x.numbers, y.numbers)]
    found = sorted((_found(a.argument_names, y.words), _found(b.argument_names, x.words)))
    found += sorted((_found(a.sentences, y.words), _found(b.sentences, x.words)))
    return [
        *([0.0] * len(whole) if same else whole),
        cosine(a.sentences, b.sentences), cosine(a.sentence_names, b.sentence_names), _overlap(a.numbers, b.numbers),
        *([0.0] * len(found) if same else found),
        same, same and gap == 0, _log(gap), not same and a.article.original == b.article.original,
        x.chinese != y.chinese, x.chinese and y.chinese,
        *sorted((len(a.reports) / x.mentions, len(b.reports) / y.mentions)),
        *sorted((_log(len(a.reports)), _log(len(b.reports)))),
        *sorted((_log(min(a.reports[0].sentence, 40)), _log(min(b.reports[0].sentence, 40)))),
        *sorted((_log(min(x.length, 400)), _log(min(y.length, 400)))),
    ]  # fmt: skip


def agreement(a: Profile, b: Profile) -> list[float]:
    """The features of a pair, in the order of `NAMES`."""
    trigger = [
        not a.triggers.isdisjoint(b.triggers), _overlap(a.letters, b.letters), cosine(a.phrase, b.phrase),
        cosine(a.near, b.near), a.type == b.type, a.happened and b.happened, a.happened != b.happened,
    ]  # fmt: skip
    return [*_dates(a, b), *_places(a, b), *_arguments(a, b), *trigger, *_documents(a, b)]
