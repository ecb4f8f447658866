"""The steps of a harvest, put together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import msgspec

from ..errors import InputError
from ..export.formats import json_line
from ..files import replacing
from ..pipeline import Pipeline
from ..progress import say, track
from ..records import AnnotatedDocument, Document
from ..text import digest
from . import dump, gather
from .collection import collect
from .scratch import Scratch, scratch_file
from .statistics import Statistics

#: Raise it when a change makes the work of an interrupted harvest stale.
REVISION = 1
_WAITING = """
FROM events WHERE key > (SELECT coalesce(max(event), '') FROM collections)
AND EXISTS (SELECT 1 FROM paragraphs WHERE event = key)
"""


class Harvest(NamedTuple):
    documents: Path
    events: Path
    #: How many pages and paragraphs reached each step.
    counts: Counter[str]
    statistics: Statistics
    #: The dumps that could be read only in part.
    problems: list[str]


def _beside(path: Path, word: str) -> Path:
    return path.with_name(f"{path.stem}.{word}.jsonl")


def _label(scratch: Scratch, pipeline: Pipeline, keep: int) -> None:
    db = scratch.db
    (total,) = db.execute(f"SELECT count(*) {_WAITING}").fetchone()
    if not total:
        return

    def waiting() -> Iterator[Document]:
        for (key,) in track(db.execute(f"SELECT key {_WAITING} ORDER BY key"), "Labelling collections", total):
            for document in gather.shortlist(scratch, key, keep):
                document.origin = key
                document.fields["labels"] = f"model-labelled ({pipeline.pack.manifest.name})"
                yield document

    for key, labelled in groupby(pipeline.extract(waiting()), lambda annotated: annotated.document.origin):
        documents, merged, counts = collect(list(labelled), pipeline, keep)
        for mention in (mention for annotated in documents for mention in annotated.events):
            mention.vector = b""
        row = key, msgspec.json.encode(documents), json_line(merged.to_dict()) if merged else b""
        db.execute("INSERT INTO collections VALUES (?, ?, ?)", row)
        scratch.save(counts)


def _write(scratch: Scratch, out: Path) -> Harvest:
    statistics, events = Statistics(), _beside(out, "events")
    with replacing(out) as first, replacing(events) as second, first.open("wb") as lines, second.open("wb") as rows:
        for packed, merged in scratch.db.execute("SELECT documents, merged FROM collections ORDER BY event"):
            if documents := msgspec.json.decode(packed, type=list[AnnotatedDocument]):
                lines.writelines(json_line(annotated.to_dict()) for annotated in documents)
                rows.write(merged)
                statistics.add(documents, bool(merged))
    return Harvest(out, events, scratch.counts, statistics, scratch.problems)


def _why_empty(counts: Counter[str]) -> str:
    if not counts["articles"]:
        return "no article could be read. Give a pages-articles dump."
    if not counts["with an event's infobox"]:
        return (
            f"of {counts['articles']:,} article(s), {counts['with an infobox']:,} have an infobox, and none has an "
            "event's. Give more of an English or Chinese wiki, with its text. See docs/harvest.md."
        )
    if not counts["event pages"]:
        return "every page with an event's infobox is a list, a series or undated. Give more of the wiki."
    if not counts["linking paragraphs"]:
        return (
            f"there are {counts['event pages']:,} event page(s), but no paragraph of another article links to one. "
            "Give more of the wiki: several parts of a dump can be named at once."
        )
    return (
        f"{counts['linking paragraphs']:,} paragraph(s) link to event pages, but the model found no event with "
        "arguments in a link's sentence. Give more of the wiki, or a --model that knows these types of event."
    )


def harvest(dumps: Sequence[Path], out: Path, pipeline: Pipeline, *, keep: int = 10) -> Harvest:
    """Write the collections of one wiki's `dumps` to `out`, and their merged events beside it."""
    for path in dumps:
        dump.root_tag(path)
    if out.suffix in (".xml", ".bz2", ".gz") or out.is_dir() or any(out.resolve() == path.resolve() for path in dumps):
        raise InputError(f"cannot write the harvest to {out}. Name a file that ends in .jsonl.")
    files = [(path.resolve(), path.stat().st_size, path.stat().st_mtime_ns) for path in dumps]
    key = digest(REVISION, files, keep, pipeline.extraction_key, pipeline.table_key("collection"))
    with scratch_file(out.with_name(f".{out.name}.harvest"), key) as scratch:
        if scratch.done("events"):
            say("Carrying on with an unfinished harvest.")
        else:
            gather.find_events(scratch, dumps)
        if scratch.counts["event pages"] and not scratch.done("paragraphs"):
            gather.find_paragraphs(scratch, dumps)
        _label(scratch, pipeline, keep)
        counts, problems = scratch.counts, scratch.problems
        if counts["kept"]:
            # What a damaged dump gives never replaces an earlier harvest.
            return _write(scratch, _beside(out, "incomplete") if problems and out.exists() else out)
    raise InputError(
        "\n".join([*problems, f"no collections were found, and nothing was written: {_why_empty(counts)}"])
    )
