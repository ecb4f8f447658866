"""The two passes over a dump: event pages with their redirects, and then the paragraphs that link to them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import msgspec
import regex
from mwparserfromhell.parser import ParserError

from ..records import Document, Span
from ..text import Sentences, digest
from .dump import DamagedDumpError, Page, Site, read_pages
from .infoboxes import category_of, infobox, is_one_event
from .scratch import Scratch
from .wikitext import Paragraph, link_targets, paragraphs, sections

#: The paragraphs of a collection that the model reads, for each one that may be kept.
_READ_FOR_EACH_KEPT = 2
_MAX_REDIRECTS = 5
_MAX_CHARACTERS = 5000
_DETAIL = regex.compile(r"\d[\d,.]*|(?<=\w )\p{Lu}\w+|[死伤傷亡]")
_LETTER = regex.compile(r"[^\W\d年]")
_NAMES = f"""
WITH RECURSIVE found (key, event, steps) AS (
    SELECT key, key, 0 FROM events
    UNION ALL
    SELECT redirects.key, event, steps + 1 FROM found JOIN redirects ON target = found.key
    WHERE steps < {_MAX_REDIRECTS} AND redirects.key NOT IN (SELECT key FROM events)
)
INSERT OR IGNORE INTO names SELECT key, event FROM found
"""
#: A text that links to events of two splits stays in one: test before dev before train.
_SHORTLIST = """
SELECT document FROM paragraphs AS own WHERE event = ? AND NOT EXISTS (
    SELECT 1 FROM paragraphs WHERE digest = own.digest AND split != own.split
    AND (split = 'test' OR own.split = 'train')
) ORDER BY promise DESC, digest LIMIT ?
"""
#: The key, title, category and split of the event that a link names, if it names one.
Named = Callable[[Site, str], tuple[str, str, str, str] | None]


def split_of(key: str) -> str:
    """86, 7 and 7 in a hundred, as in CLES. An event keeps its split in any dump."""
    lot = int(digest(key), 16) % 100
    return "train" if lot < 86 else "dev" if lot < 93 else "test"


def _pages(scratch: Scratch, dumps: Sequence[Path], label: str) -> Iterator[Page]:
    for path in dumps:
        try:
            yield from read_pages(path, label)
        except DamagedDumpError as error:
            scratch.db.execute("INSERT OR IGNORE INTO problems VALUES (?)", (str(error),))


def find_events(scratch: Scratch, dumps: Sequence[Path]) -> None:
    db, counts = scratch.db, Counter[str]()
    for page in _pages(scratch, dumps, "Finding events"):
        key = page.site.key(page.title)
        if page.redirect:
            counts["redirects"] += 1
            # A redirect to a section names a part of the event, or something else on its page.
            if "#" not in page.redirect and (target := page.site.key(page.redirect)) != key:
                db.execute("INSERT OR IGNORE INTO redirects VALUES (?, ?)", (key, target))
            continue
        counts["articles"] += 1
        counts["with an infobox"] += bool(name := infobox(page))
        if name and (category := category_of(name)):
            counts["with an event's infobox"] += 1
            if is_one_event(page, name):
                row = key, page.title, category, split_of(key)
                counts["event pages"] += db.execute("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?)", row).rowcount
    db.execute("CREATE INDEX IF NOT EXISTS by_target ON redirects (target)")
    db.execute(_NAMES)
    scratch.save(counts, "events")


def _promise(text: str, anchor: Span) -> int:
    """A guess at richness that needs no model: the names and figures in the link's sentence."""
    return len(_DETAIL.findall(text[slice(*Sentences(text).around(*anchor))]))


def _linking(page: Page, named: Named) -> Iterator[Paragraph]:
    for section in sections(page.text):
        if any(named(page.site, target) for target in link_targets(section)):
            try:
                yield from paragraphs(section)
            except (ParserError, RecursionError):
                continue


def _rows(page: Page, named: Named) -> Iterator[tuple[str, str, str, int, bytes]]:
    own = page.site.key(page.title)
    for text, links in _linking(page, named):
        for target, anchor in links if len(text) <= _MAX_CHARACTERS else ():
            # A bare year that links to an election or a final does not name it.
            if (event := named(page.site, target)) and event[0] != own and _LETTER.search(text, *anchor):
                key, title, category, split = event
                credit = {"revision": page.revision, "licence": page.site.licence}
                known = {"collection": title, "story": title, "category": category, "split": split, "anchor": anchor}
                fields = {name: value for name, value in (known | credit).items() if value}
                name = f"{page.title}#{digest(key, text, length=8)}"
                document = Document(name, text, title=page.title, url=page.site.url(page.title), fields=fields)
                yield key, digest(text), split, _promise(text, anchor), msgspec.json.encode(document)


def find_paragraphs(scratch: Scratch, dumps: Sequence[Path]) -> None:
    db, counts = scratch.db, Counter[str]()

    @lru_cache(maxsize=1 << 14)
    def named(site: Site, title: str) -> tuple[str, str, str, str] | None:
        query = "SELECT events.* FROM names JOIN events ON events.key = event WHERE names.key = ?"
        return db.execute(query, (site.key(title),)).fetchone()

    for page in _pages(scratch, dumps, "Gathering paragraphs"):
        for row in () if page.redirect else _rows(page, named):
            added = db.execute("INSERT OR IGNORE INTO paragraphs VALUES (?, ?, ?, ?, ?)", row)
            counts["linking paragraphs"] += added.rowcount
    scratch.save(counts, "paragraphs")


def shortlist(scratch: Scratch, event: str, keep: int) -> list[Document]:
    rows = scratch.db.execute(_SHORTLIST, (event, keep * _READ_FOR_EACH_KEPT))
    return [msgspec.json.decode(document, type=Document) for (document,) in rows]
