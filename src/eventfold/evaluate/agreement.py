"""Fleiss' kappa between sets of labels over the same texts."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import regex

from ..errors import InputError
from ..records import AnnotatedDocument, Span

#: A word or a Han character.
WORD = regex.compile(r"\p{Han}|[^\W\p{Han}]+")
#: How many items got each tuple of labels, one label from each rater.
Ratings = Counter[tuple[Hashable, ...]]


class Kappa(NamedTuple):
    #: None when there is nothing to rate, or only one label was ever given.
    value: float | None
    items: int


class Agreement(NamedTuple):
    kappas: dict[str, Kappa]
    #: The texts that every set has, and those that only some have.
    texts: int
    left_out: int


def fleiss_kappa(ratings: Mapping[tuple[Hashable, ...], int]) -> Kappa:
    items, agreeing, pairs, given = sum(ratings.values()), 0, 0, Counter[Hashable]()
    for labels, count in ratings.items():
        pairs += count * len(labels) * (len(labels) - 1)
        for label, raters in Counter(labels).items():
            agreeing += count * raters * (raters - 1)
            given[label] += count * raters
    if len(given) < 2:
        return Kappa(None, items)
    chance = sum(count**2 for count in given.values()) / given.total() ** 2
    return Kappa((agreeing / pairs - chance) / (1 - chance), items)


def _by_word(words: Sequence[Span], marked: Iterable[tuple[str, Span]]) -> list[frozenset[str]]:
    spans = list(marked)
    return [frozenset(label for label, span in spans if span[0] < end and start < span[1]) for start, end in words]


def _rate(versions: Sequence[AnnotatedDocument], ratings: Mapping[str, Ratings]) -> None:
    words = [found.span() for found in WORD.finditer(versions[0].text)]
    sides = [[(mention.trigger, mention) for mention in version.events if mention.trigger] for version in versions]
    ratings["triggers"].update(zip(*(_by_word(words, ((m.type, t) for t, m in side)) for side in sides), strict=True))
    for trigger in set.intersection(*({span for span, _ in side} for side in sides)):
        mentions = [[mention for span, mention in side if span == trigger] for side in sides]
        ratings["types"][tuple(frozenset(mention.type for mention in side) for side in mentions)] += 1
        roles = (_by_word(words, ((a.role, a.span) for m in side for a in m.args)) for side in mentions)
        ratings["arguments"].update(zip(*roles, strict=True))


def agreement(sets: Sequence[Sequence[AnnotatedDocument]]) -> Agreement:
    """Documents are paired by their text. docs/harvest.md says what each kappa takes as an item."""
    if len(sets) < 2:
        raise InputError("agreement needs two sets of labels or more. Give a file for each.")
    by_text = [{annotated.text: annotated for annotated in reversed(labels)} for labels in sets]
    shared = [text for text in by_text[0] if all(text in labels for labels in by_text)]
    if not shared:
        raise InputError("no text is in every file. Give labels of the same texts, unchanged.")
    ratings: dict[str, Ratings] = defaultdict(Counter)
    for text in shared:
        _rate([labels[text] for labels in by_text], ratings)
    kappas = {name: fleiss_kappa(ratings[name]) for name in ("triggers", "types", "arguments")}
    return Agreement(kappas, len(shared), len(set().union(*by_text)) - len(shared))
