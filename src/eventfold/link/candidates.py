"""Propose a bounded number of pairs for each profile, so that work grows with the corpus and not with its square."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache

import numpy as np

from .cluster import Pair
from .profile import Profile

#: Within the profiles that share a key, each is paired with this many that follow it in order of date and place.
_NEIGHBOURS = 12
_BITS, _TABLES = 9, 2


@cache
def _planes(size: int) -> np.ndarray:
    return np.random.RandomState(0).standard_normal((_TABLES, _BITS, size)).astype(np.float32)


def _keys(profile: Profile) -> Iterator[Hashable]:
    context, article = profile.context, profile.article
    yield profile.type
    yield "document", article.original
    for terms, count in (
        (profile.argument_names, 6),
        (profile.phrase, 3),
        (profile.sentences, 5),
        (context.terms, 8),
        (context.names, 4),
    ):
        yield from (("word", term) for term in list(terms)[:count])
    sites = [site for site in (profile.where.site if profile.where else None, context.site) if site]
    for site in sites:
        yield from (("place", site.id), ("place", site.region or site.country))
    for when in (profile.when, article.published):
        if when and when.days <= 7:
            yield "day", when.start
            # Two staggered grids, so that days either side of a boundary share a cell in one of them.
            for shift in (0, 3):
                yield from (("week", site.country, shift, (when.start.toordinal() + shift) // 6) for site in sites)
    yield from (("count", role, number) for role, numbers in profile.counts.items() for number in numbers if number > 3)
    if profile.vector.any():
        yield from (
            ("vector", n, signs.tobytes()) for n, signs in enumerate(_planes(len(profile.vector)) @ profile.vector > 0)
        )


def _position(profile: Profile) -> tuple:
    when, site = profile.when or profile.article.published, profile.where.site if profile.where else None
    return (
        when.start.toordinal() if when else 0,
        site.id if site else 0,
        min(list(profile.context.terms)[:4], default=""),
    )


def propose(profiles: Sequence[Profile], families: Mapping[str, str] | None, limit: int) -> list[Pair]:
    """For each profile, the `limit` others with which it shares most keys, rare keys counting more.

    Only types of one family are paired; None pairs any types.
    """
    count, blocks = len(profiles), defaultdict(list)
    for n in sorted(range(count), key=lambda n: _position(profiles[n])):
        family = families.get(profiles[n].type, profiles[n].type) if families is not None else ""
        for key in set(_keys(profiles[n])):
            blocks[family, key].append(n)
    shared = [block for block in blocks.values() if len(block) > 1]
    if not shared:
        return []
    sizes = np.array([len(block) for block in shared])
    members, block_of = np.concatenate(shared), np.repeat(np.arange(len(shared)), sizes)
    # Whole numbers, whose sum is the same in any order.
    worth = (1000 / np.log2(1 + sizes)).astype(np.int64)[block_of]
    codes, weights = [], []
    for step in range(1, min(max(_NEIGHBOURS, limit // 2), sizes.max() - 1) + 1):
        together = block_of[step:] == block_of[:-step]
        a, b = members[:-step][together], members[step:][together]
        found, inverse = np.unique(np.minimum(a, b) * count + np.maximum(a, b), return_inverse=True)
        codes.append(found)
        weights.append(np.bincount(inverse, worth[step:][together]))
    pairs, inverse = np.unique(np.concatenate(codes), return_inverse=True)
    strength = np.bincount(inverse, np.concatenate(weights))

    ends, index = np.concatenate([pairs // count, pairs % count]), np.tile(np.arange(len(pairs)), 2)
    order = np.lexsort((index, -strength[index], ends))
    rank = np.arange(len(order)) - np.searchsorted(ends[order], ends[order])
    kept = pairs[np.unique(index[order[rank < limit]])]
    return list(zip((kept // count).tolist(), (kept % count).tolist(), strict=True))
