"""Make the store's rows from its mentions and corrections: all of them, or those that one correction touches."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cache, partial

import numpy as np

from ..link.joiner import Group
from ..link.linker import Linked
from ..normalise.facts import Article, Report
from ..pipeline import Pipeline
from ..resolve.resolver import event_id
from ..store import corrections, documents, events, index
from ..store.corrections import Correction
from ..store.database import set_setting
from ..store.events import Link
from .replay import Replay, restore_mentions

Key = tuple[str, int, int, str]


def _key(report: Report) -> Key:
    return report.article.id, report.citation.start, report.citation.end, report.type


def load_articles(
    db: sqlite3.Connection, pipeline: Pipeline, ids: Collection[str], made: Sequence[Correction]
) -> dict[str, Article]:
    articles = {a.id: pipeline.normaliser.article(a) for a in restore_mentions(documents.load(db, ids), made)}
    for name, original in documents.originals(db, ids).items():
        articles[name].original = original
    return articles


def _write(
    db: sqlite3.Connection,
    pipeline: Pipeline,
    groups: Mapping[str, Group],
    articles: Mapping[str, Article],
    made: Iterable[Correction],
    collection: str | None,
    replaced: set[str] | None,
) -> None:
    drafts = Replay(groups.values(), articles, pipeline.normaliser, pipeline.linker)(made)
    drafts.sort(key=lambda draft: draft.reports[0].order)
    found = []
    for draft in drafts:
        event = pipeline.resolve(Group(draft.reports, draft.weakest), collection, draft.type, draft.chosen)
        event.review = draft.review
        found.append(event)
    events.replace_rows(db, found, replaced)
    if replaced is None:
        db.execute("DELETE FROM links")
    row_of = {report: event.id for draft, event in zip(drafts, found, strict=True) for report in draft.reports}
    events.put_links(
        db, (Link(*_key(r), name, group.weakest, row_of[r]) for name, group in groups.items() for r in group.reports)
    )


def _name(group: Group) -> str:
    return f"{event_id(group.reports[0].citation)} {group.reports[0].type}"


def _keep_index(db: sqlite3.Connection, linked: Linked) -> None:
    entries, ids = linked.entries, [entry.id for entry in linked.entries]
    index.add_profiles(db, sorted(zip(ids, linked.documents, strict=True)))
    index.add_edges(db, ((ids[i], ids[j]) for i, j in linked.edges))
    places = np.repeat([(entry.position, entry.id) for entry in entries], [len(e.keys) for e in entries], axis=0)
    table = np.column_stack([np.concatenate([entry.keys for entry in entries]), places])
    # SQLite takes rows several times faster in the order of their key.
    for part in np.array_split(np.argsort(table[:, 0]), 1 + len(table) // 100_000):
        index.add_to_blocks(db, table[part].tolist())


def rebuild(db: sqlite3.Connection, pipeline: Pipeline, collection: str | None) -> None:
    made = corrections.load(db)
    articles = pipeline.normaliser(restore_mentions(documents.load(db), made))
    index.clear(db)
    index.add_bands(db, ((article.id, article.bands) for article in articles))
    groups = {_name(group): group for group in pipeline.link(articles, collection, partial(_keep_index, db))}
    _write(db, pipeline, groups, {article.id: article for article in articles}, made, collection, None)
    documents.set_notes(db, articles)


def _touched_by(db: sqlite3.Connection) -> Callable[[Correction], list[Link]]:
    @cache
    def contents(document: str) -> tuple[str, list[Link]]:
        text = "".join(annotated.text for annotated in documents.load(db, [document]))
        return text, events.links_where(db, "document", [document])

    def touched(correction: Correction) -> list[Link]:
        places = filter(None, (a.locate(contents(a.document)[0]) for a in (*correction.mentions, *correction.others)))
        return [
            link for at in places for link in contents(at.document)[1] if link.start < at.end and at.start < link.end
        ]

    return touched


def _reach(
    db: sqlite3.Connection, found: list[Link], made: Sequence[Correction]
) -> tuple[dict[Key, Link], list[Correction]]:
    """The mentions of every cluster and row that some mentions reach, and the corrections that they reach through."""
    links: dict[Key, Link] = {}
    relevant: dict[int, Correction] = {}
    touched = _touched_by(db)
    while found := [link for link in found if link[:4] not in links]:
        links |= {link[:4]: link for link in found}
        held, clusters, rows = ({getattr(link, name) for link in found} for name in ("document", "cluster", "event"))
        found = events.links_where(db, "cluster", clusters) + events.links_where(db, "event", rows)
        for correction in made:
            if correction.number not in relevant and not held.isdisjoint(correction.documents):
                theirs = touched(correction)
                if any(link[:4] in links for link in theirs):
                    relevant[correction.number] = correction
                    found += theirs
    return links, [relevant[number] for number in sorted(relevant)]


def _remake(
    db: sqlite3.Connection, pipeline: Pipeline, around: list[Link], collection: str | None, loaded: dict[str, Article]
) -> None:
    """Remake the rows that some mentions reach, from the stored predicted clusters."""
    made = corrections.load(db)
    links, relevant = _reach(db, around, made)
    names = {document for document, *_ in links}
    articles = {name: loaded[name] for name in names & loaded.keys()}
    articles |= load_articles(db, pipeline, names - loaded.keys(), made)
    members = defaultdict(list)
    for report in (report for article in articles.values() for report in article.reports):
        if link := links.get(_key(report)):
            members[link.cluster, link.weakest].append(report)
    groups = {name: Group(reports, weakest) for (name, weakest), reports in members.items()}
    _write(db, pipeline, groups, articles, relevant, collection, {link.event for link in links.values()})
    gone = links.keys() - {_key(report) for group in groups.values() for report in group.reports}
    db.executemany("DELETE FROM links WHERE (document, start, end, type) = (?, ?, ?, ?)", gone)
    # A mention that only an undone correction had put back is gone, and the index still holds it.
    if any(document in articles for document, *_ in gone):
        set_setting(db, "table", None)


def refresh(db: sqlite3.Connection, pipeline: Pipeline, changed: Correction, collection: str | None) -> None:
    """Remake the rows around a correction that was just added or taken back."""
    _remake(db, pipeline, _touched_by(db)(changed), collection, {})


def regroup(
    db: sqlite3.Connection,
    pipeline: Pipeline,
    groups: Sequence[Group],
    loaded: dict[str, Article],
    removed: Collection[str],
) -> None:
    """Put `groups` in the place of their mentions' predicted clusters. Remake their rows, and those of `removed`."""
    names = {report.article.id for group in groups for report in group.reports}
    old, changed = {link[:4]: link for link in events.links_where(db, "document", names)}, []
    for group, name in ((group, _name(group)) for group in groups):
        for key in map(_key, group.reports):
            changed.append(Link(*key, name, group.weakest, old[key].event if key in old else ""))
    events.put_links(db, changed)
    _remake(db, pipeline, changed + events.links_where(db, "document", removed), None, loaded)
