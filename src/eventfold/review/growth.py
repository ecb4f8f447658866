"""Link new documents into a store, reading only the documents near them. The rows are those of linking them all."""

from __future__ import annotations

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from ..link.candidates import ENOUGH, LARGE, REACH, Entry, worth
from ..link.profile import Profile
from ..normalise.copies import mark_copies
from ..normalise.facts import Article
from ..pipeline import Pipeline
from ..store import corrections, documents, index
from ..store.index import Edge
from . import rows


class _Growth:
    def __init__(self, db: sqlite3.Connection, pipeline: Pipeline) -> None:
        self.db, self.pipeline, self.made = db, pipeline, corrections.load(db)
        self.articles: dict[str, Article] = {}
        self._profiles: dict[int, tuple[Profile, Entry]] = {}
        self._profiled: dict[str, list[int]] = {}

    def _load(self, names: Collection[str]) -> list[Article]:
        self.articles |= rows.load_articles(self.db, self.pipeline, set(names) - self.articles.keys(), self.made)
        return [self.articles[name] for name in sorted(names)]

    def _profiles_in(self, names: Collection[str]) -> list[int]:
        linker = self.pipeline.linker
        for article in self._load(set(names) - self._profiled.keys()):
            found = {(e := linker.entry(p)).id: (p, e) for p in linker.profiles(article)}
            self._profiles |= found
            self._profiled[article.id] = list(found)
        return [profile for name in sorted(names) for profile in self._profiled[name]]

    def _in_order(self, ids: Collection[int], edges: Iterable[Edge]) -> tuple[list[int], list[Profile], list[Edge]]:
        """Profiles in the order of a whole run, and `edges` as pairs of indices into them."""
        self._profiles_in(index.documents_of(self.db, set(ids) - self._profiles.keys()))
        names = sorted({self._profiles[n][0].article.order for n in ids})
        ordered = [n for _, name in names for n in self._profiled[name] if n in ids]
        number = {name: n for n, name in enumerate(ordered)}
        pairs = sorted({(min(number[a], number[b]), max(number[a], number[b])) for a, b in edges})
        return ordered, [self._profiles[n][0] for n in ordered], pairs

    def mark_copies(self, new: Sequence[str]) -> set[str]:
        """Returns the older documents that now have another original."""
        index.add_bands(self.db, ((article.id, article.bands) for article in self._load(new)))
        alike, found = set[str](), set(new)
        while found := found - alike:
            alike |= found
            found = index.sharing_bands(self.db, (band for article in self._load(found) for band in article.bands))
        before = {article: article.original for article in self._load(alike)}
        mark_copies(list(before))
        documents.set_notes(self.db, before)
        return {article.id for article, original in before.items() if article.original != original} - set(new)

    def _candidates(self, profile: int) -> set[int]:
        _, (_, position, keys) = self._profiles[profile]
        gained: Counter[int] = Counter()
        for key in keys.tolist():
            before, after = index.around(self.db, key, (position, profile), REACH)
            gained.update(dict.fromkeys(before + after, worth(index.block_size(self.db, key, LARGE))))
        return {other for other, amount in gained.items() if amount >= ENOUGH}

    def _enter(self, profile: int) -> set[Edge]:
        """Put a profile into its blocks. Returns the edges that have lost by that."""
        found, (_, position, keys) = self._profiles[profile]
        index.add_profiles(self.db, [(profile, found.article.id)])
        index.add_to_blocks(self.db, ((key, position, profile) for key in keys.tolist()))
        parted, cheaper = set[Edge](), set[Edge]()
        for key in keys.tolist():
            before, after = index.around(self.db, key, (position, profile), REACH)
            parted |= {(a, after[REACH - 1 - n]) for n, a in enumerate(before) if REACH - 1 - n < len(after)}
            if worth(size := index.block_size(self.db, key, LARGE + 1)) < worth(size - 1):
                members = index.block(self.db, key)
                cheaper |= {edge for edge in index.edges_from(self.db, members) if edge[1] in members}
        return cheaper | parted.intersection(index.edges_from(self.db, {a for a, _ in parted}))

    def update_edges(self, new: Collection[str], changed: Collection[str]) -> set[int]:
        """Returns the profiles that are new or have lost an edge."""
        doubtful = {(min(e), max(e)) for profile in self._profiles_in(new) for e in self._enter(profile)}
        fresh, asked = self._profiles_in([*new, *changed]), {a for a, _ in doubtful}
        self._profiles_in(index.documents_of(self.db, asked))
        candidates = {profile: self._candidates(profile) for profile in {*fresh, *asked}}
        lost = [(a, b) for a, b in doubtful if b not in candidates[a]] + index.edges_from(self.db, fresh)
        index.drop_edges(self.db, lost)
        proposed = [(a, b) for a in fresh for b in candidates[a]]
        ids, profiles, pairs = self._in_order({n for pair in proposed for n in pair}, proposed)
        index.add_edges(self.db, ((ids[i], ids[j]) for i, j in self.pipeline.linker.joiner(profiles).edges(pairs)))
        return {*fresh, *(n for edge in lost for n in edge)}

    def update_rows(self, touched: set[int]) -> None:
        """No join leaves the profiles that edges connect, so only those connected to `touched` are clustered again."""
        reached, edges = set[int](), list[Edge]()
        while touched := touched - reached:
            reached |= touched
            edges += (found := index.edges_from(self.db, touched))
            touched = {other for _, other in found}
        _, profiles, pairs = self._in_order(reached, edges)
        rows.regroup(self.db, self.pipeline, self.pipeline.linker.joiner(profiles).groups(pairs), self.articles)


def grow(db: sqlite3.Connection, pipeline: Pipeline, new: Sequence[str]) -> None:
    growth = _Growth(db, pipeline)
    growth.update_rows(growth.update_edges(new, growth.mark_copies(new)))
    db.execute("DELETE FROM pending")
