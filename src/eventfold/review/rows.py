"""Make the store's rows from its mentions and corrections: all of them, or those that one correction touches."""

from __future__ import annotations

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache

from ..link.linker import Group
from ..normalise.facts import Article, Report
from ..pipeline import Pipeline
from ..resolve.resolver import event_id
from ..store import corrections, documents, events
from ..store.corrections import Correction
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


def rebuild(db: sqlite3.Connection, pipeline: Pipeline, collection: str | None) -> None:
    made = corrections.load(db)
    articles = pipeline.normaliser(restore_mentions(documents.load(db), made))
    groups = {f"{event_id(g.reports[0].citation)} {g.reports[0].type}": g for g in pipeline.link(articles, collection)}
    _write(db, pipeline, groups, {article.id: article for article in articles}, made, collection, None)
    notes = ((a.original if a.original != a.id else None, a.published and str(a.published), a.id) for a in articles)
    db.executemany(
        "UPDATE documents SET copy_of = ?1, date = ?2 WHERE id = ?3 AND (copy_of, date) IS NOT (?1, ?2)", notes
    )


def _reach(
    db: sqlite3.Connection, changed: Correction, made: Sequence[Correction]
) -> tuple[dict[Key, Link], list[Correction]]:
    """The mentions of every cluster and row that a correction reaches, and the corrections that it reaches through."""

    @cache
    def contents(document: str) -> tuple[str, list[Link]]:
        return "".join(annotated.text for annotated in documents.load(db, [document])), events.links_where(
            db, "document", [document]
        )

    def touched(correction: Correction) -> list[Link]:
        places = filter(None, (a.locate(contents(a.document)[0]) for a in (*correction.mentions, *correction.others)))
        return [
            link for at in places for link in contents(at.document)[1] if link.start < at.end and at.start < link.end
        ]

    links: dict[Key, Link] = {}
    relevant: dict[int, Correction] = {}
    found = touched(changed)
    while found := [link for link in found if link[:4] not in links]:
        links |= {link[:4]: link for link in found}
        held = {link.document for link in found}
        found = events.links_where(db, "cluster", (f.cluster for f in found)) + events.links_where(
            db, "event", (f.event for f in found)
        )
        for correction in made:
            if correction.number not in relevant and not held.isdisjoint(correction.documents):
                theirs = touched(correction)
                if any(link[:4] in links for link in theirs):
                    relevant[correction.number] = correction
                    found += theirs
    return links, [relevant[number] for number in sorted(relevant)]


def refresh(db: sqlite3.Connection, pipeline: Pipeline, changed: Correction, collection: str | None) -> None:
    """Remake the rows around a correction that was just added or taken back, from the stored predicted clusters."""
    made = corrections.load(db)
    links, relevant = _reach(db, changed, made)
    articles = load_articles(db, pipeline, {document for document, *_ in links}, made)
    members = defaultdict(list)
    for report in (report for article in articles.values() for report in article.reports):
        if link := links.get(_key(report)):
            members[link.cluster, link.weakest].append(report)
    groups = {name: Group(reports, weakest) for (name, weakest), reports in members.items()}
    _write(db, pipeline, groups, articles, relevant, collection, {link.event for link in links.values()})
    # A mention that only the undone correction had put back is gone.
    present = {_key(report) for group in groups.values() for report in group.reports}
    db.executemany("DELETE FROM links WHERE (document, start, end, type) = (?, ?, ?, ?)", links.keys() - present)
