"""Propose a bounded number of pairs for each profile, so that work grows with the corpus and not with its square.

The profiles that share a key form a block, in order of date and place. Two profiles near each other in a block gain
its worth, which falls with its size, and they are proposed when they have gained enough. More profiles can only lower
what an existing pair gains. So a store that grows needs to score no pair but those of its new profiles.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..text import digest
from .cluster import Pair
from .profile import Profile

#: In a block, a profile is near this many on either side.
REACH = 12
#: What a pair must gain. At 300, under 98% of the gold links in the news corpus's train split are kept.
ENOUGH = 250
#: Blocks of this size or more are worth the same.
LARGE = 1025
_BITS, _TABLES = 9, 2


class Entry(NamedTuple):
    """A profile as proposing sees it. The numbers depend on its own document alone, and fit into 63 bits."""

    id: int
    position: int
    keys: np.ndarray


def worth(size: int) -> int:
    """It falls only when a block doubles."""
    return 1000 // (1 + (min(size, LARGE) - 1).bit_length())


@cache
def _planes(size: int) -> np.ndarray:
    return np.random.RandomState(0).standard_normal((_TABLES, _BITS, size)).astype(np.float32)


def _keys(profile: Profile) -> Iterator[str]:
    context, article = profile.context, profile.article
    yield f"type {profile.type}"
    yield f"document {article.id}"
    for terms, count in (
        (profile.argument_names, 6),
        (profile.phrase, 3),
        (profile.sentences, 5),
        (context.terms, 8),
        (context.names, 4),
    ):
        yield from list(terms)[:count]
    sites = [site for site in (profile.where.site if profile.where else None, context.site) if site]
    for site in sites:
        yield from (f"place {site.id}", f"place {site.region or site.country}")
    for when in (profile.when, article.published):
        if when and when.days <= 7:
            yield f"day {when.start}"
            # Two staggered grids, so that days either side of a boundary share a cell in one of them.
            for shift in (0, 3):
                yield from (f"week {site.country} {shift} {(when.start.toordinal() + shift) // 6}" for site in sites)
    yield from (f"count {role} {n}" for role, numbers in profile.counts.items() for n in numbers if n > 3)
    if profile.vector.any():
        signs = _planes(len(profile.vector)) @ profile.vector > 0
        yield from (f"vector {n} {table.tobytes().hex()}" for n, table in enumerate(signs))


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def entry(profile: Profile, family: str = "", more_keys: Iterable[str] = ()) -> Entry:
    """Only profiles of one family share keys."""
    first, when = profile.reports[0], profile.when or profile.article.published
    site, word = profile.where.site if profile.where else None, min(list(profile.context.terms)[:4], default="")
    position = (when.start.toordinal() if when else 0) << 40 | (site.id if site else 0) % (1 << 24) << 16
    name = digest(first.article.id, *first.order[2:], first.type, *(f.citation.start for f in first.facts), length=15)
    shared = _hash(family) >> 1 << 32
    keys = np.array([shared | key for key in sorted(set(map(_hash, (*_keys(profile), *more_keys))))])
    return Entry(int(name, 16), position | _hash(word) >> 16, keys)


def propose(entries: Sequence[Entry], reach: int = REACH, enough: int = ENOUGH) -> list[Pair]:
    """The pairs of indices that have gained enough, in order."""
    from scipy.sparse import csr_array

    if len(entries) < 2:
        return []
    order = sorted(range(len(entries)), key=lambda n: (entries[n].position, entries[n].id))
    keys = np.concatenate([entries[n].keys for n in order])
    by_key = np.argsort(keys, kind="stable")
    keys, members = keys[by_key], np.repeat(np.array(order, np.int32), [len(entries[n].keys) for n in order])[by_key]
    sizes = np.unique(keys, return_counts=True)[1]
    worths = np.repeat(np.array(list(map(worth, range(LARGE + 1))), np.int32)[sizes.clip(max=LARGE)], sizes)
    gained = csr_array((len(entries), len(entries)), dtype=np.int32)
    for step in range(1, reach + 1):
        near = keys[step:] == keys[:-step]
        a, b = members[:-step][near], members[step:][near]
        gained += csr_array((worths[step:][near], (np.minimum(a, b), np.maximum(a, b))), gained.shape)
    return sorted(zip(*(side.tolist() for side in (gained >= enough).nonzero()), strict=True))
