"""Link documents into a store or out of it, reading only those near them. The rows are those of linking them all."""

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

    def bands(self, names: Collection[str]) -> list[tuple[str, Sequence[int]]]:
        return [(article.id, article.bands) for article in self._load(names)]

    def mark_copies(self, found: set[str]) -> set[str]:
        """Among these documents and those like them, returns the ones that now have another original."""
        alike = set[str]()
        while found := found - alike:
            alike |= found
            found = index.sharing_bands(self.db, (band for article in self._load(found) for band in article.bands))
        before = {article: article.original for article in self._load(alike)}
        mark_copies(list(before))
        documents.set_notes(self.db, before)
        return {article.id for article, original in before.items() if article.original != original}

    def _candidates(self, profile: int) -> set[int]:
        _, (_, position, keys) = self._profiles[profile]
        gained: Counter[int] = Counter()
        for key in keys.tolist():
            before, after = index.around(self.db, key, (position, profile), REACH)
            gained.update(dict.fromkeys(before + after, worth(index.block_size(self.db, key, LARGE))))
        return {other for other, amount in gained.items() if amount >= ENOUGH}

    def _across(self, key: int, place: index.Place) -> set[Edge]:
        """The pairs of a block that are in reach only while nothing stands at `place`."""
        before, after = index.around(self.db, key, place, REACH)
        return {(a, after[REACH - 1 - n]) for n, a in enumerate(before) if REACH - 1 - n < len(after)}

    def _add_edges(self, proposed: Collection[Edge]) -> list[Edge]:
        ids, profiles, pairs = self._in_order({n for pair in proposed for n in pair}, proposed)
        edges = [(ids[i], ids[j]) for i, j in self.pipeline.linker.joiner(profiles).edges(pairs)]
        index.add_edges(self.db, edges)
        return edges

    def _enter(self, profile: int) -> set[Edge]:
        """Put a profile into its blocks. Returns the edges that have lost by that."""
        found, (_, position, keys) = self._profiles[profile]
        index.add_profiles(self.db, [(profile, found.article.id)])
        index.add_to_blocks(self.db, ((key, position, profile) for key in keys.tolist()))
        parted, cheaper = set[Edge](), set[Edge]()
        for key in keys.tolist():
            parted |= self._across(key, (position, profile))
            if worth(size := index.block_size(self.db, key, LARGE + 1)) < worth(size - 1):
                members = set(index.block(self.db, key))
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
        self._add_edges([(a, b) for a in fresh for b in candidates[a]])
        return {*fresh, *(n for edge in lost for n in edge)}

    def withdraw(self, names: Collection[str]) -> set[int]:
        """Take documents' profiles out of the index. Returns the others that have lost or gained an edge by that."""
        gone, gained = set(self._profiles_in(names)), set[Edge]()
        for _, (profile, position, keys) in map(self._profiles.pop, gone):
            index.drop_profile(self.db, (position, profile), keys.tolist())
            for key in keys.tolist():
                gained |= self._across(key, (position, profile))
                if worth(size := index.block_size(self.db, key, LARGE + 1)) > worth(size + 1):
                    members = index.block(self.db, key)
                    gained |= {(a, b) for n, a in enumerate(members) for b in members[n + 1 : n + 1 + REACH]}
        index.drop_edges(self.db, lost := index.edges_from(self.db, gone))
        asked = {a for a, _ in gained} - gone
        self._profiles_in(index.documents_of(self.db, asked))
        candidates, known = {a: self._candidates(a) for a in asked}, set(index.edges_from(self.db, asked))
        added = self._add_edges([(a, b) for a, b in gained - known if b in candidates.get(a, ())])
        self.articles = {name: article for name, article in self.articles.items() if name not in names}
        return {n for edge in (*lost, *added) for n in edge} - gone

    def update_rows(self, touched: set[int], removed: Collection[str] = ()) -> None:
        """No join leaves the profiles that edges connect, so only those connected to `touched` are clustered again."""
        reached, edges = set[int](), list[Edge]()
        while touched := touched - reached:
            reached |= touched
            edges += (found := index.edges_from(self.db, touched))
            touched = {other for _, other in found}
        _, profiles, pairs = self._in_order(reached, edges)
        rows.regroup(
            self.db, self.pipeline, self.pipeline.linker.joiner(profiles).groups(pairs), self.articles, removed
        )


def grow(db: sqlite3.Connection, pipeline: Pipeline, new: Sequence[str]) -> None:
    growth = _Growth(db, pipeline)
    index.add_bands(db, growth.bands(new))
    growth.update_rows(growth.update_edges(new, growth.mark_copies(set(new)) - set(new)))
    db.execute("DELETE FROM pending")


def shrink(db: sqlite3.Connection, pipeline: Pipeline, removed: Collection[str]) -> None:
    """Delete documents that no correction names."""
    growth = _Growth(db, pipeline)
    index.drop_bands(db, bands := growth.bands(removed))
    touched = growth.withdraw(removed)
    documents.delete(db, removed)
    changed = growth.mark_copies(index.sharing_bands(db, (band for _, theirs in bands for band in theirs)))
    growth.update_rows(touched | growth.update_edges([], changed), removed)
