"""The benchmarks that count in words: WikiEvents, RAMS, and ACE05 as DyGIE++ writes it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import regex

from ..records import AnnotatedDocument, Argument, Document, Mention, Span
from .common import join_tokens, read_json_lines, reading

#: An event's type, its trigger, and its roles with their spans. Spans count words, end exclusive.
WordEvent = tuple[str, Sequence[int], Sequence[tuple[str, Sequence[int]]]]


def from_words(name: str, words: Sequence[str], events: Iterable[WordEvent]) -> AnnotatedDocument:
    text, spans = join_tokens([word.strip() or "_" for word in words])

    def characters(span: Sequence[int]) -> Span:
        if not 0 <= span[0] < span[1]:
            raise IndexError(f"the words {list(span)} of {name}")
        return spans[span[0]][0], spans[span[1] - 1][1]

    mentions = [
        Mention(str(kind), characters(trigger), args=[Argument(str(role), characters(span)) for role, span in args])
        for kind, trigger, args in events
    ]
    return AnnotatedDocument(Document(str(name), text), mentions)


def parse_wikievents(item: dict[str, Any]) -> AnnotatedDocument:
    """A line of the official files, or of one that gives each argument its span."""
    if "words" in item:
        events = [(e["type"], e["trigger"], [(a["role"], a["span"]) for a in e["args"]]) for e in item["events"]]
        return from_words(item["id"], item["words"], events)
    entities = {entity["id"]: (entity["start"], entity["end"]) for entity in item["entity_mentions"]}
    events = [
        (
            e["event_type"],
            (e["trigger"]["start"], e["trigger"]["end"]),
            [(a["role"], entities[a["entity_id"]]) for a in e["arguments"]],
        )
        for e in item["event_mentions"]
    ]
    return from_words(item["doc_id"], item["tokens"], events)


def parse_rams(item: dict[str, Any]) -> AnnotatedDocument:
    start, end, types = item["evt_triggers"][0]
    args = [
        (regex.sub(r"^evt\d+arg\d+", "", role), (first, last + 1)) for _, (first, last), role in item["gold_evt_links"]
    ]
    return from_words(item["doc_key"], list(chain(*item["sentences"])), [(types[0][0], (start, end + 1), args)])


def parse_dygie(item: dict[str, Any]) -> AnnotatedDocument:
    """Offsets count from the document's start, end inclusive. A trigger is one word, or a first and a last."""
    events = [
        (trigger[-1], (trigger[0], trigger[-2] + 1), [(role, (first, last + 1)) for first, last, role in args])
        for trigger, *args in chain(*item["events"])
    ]
    return from_words(item["doc_key"], list(chain(*item["sentences"])), events)


def _first_file(folder: Path, *patterns: str) -> Path:
    return next((path for pattern in patterns for path in sorted(folder.glob(pattern))), folder / patterns[0])


def read_wikievents(folder: Path, split: str) -> list[AnnotatedDocument]:
    with reading(path := _first_file(folder, f"{split}.jsonl", f"{split}.*jsonl.gz"), "a WikiEvents file"):
        return [parse_wikievents(item) for item in read_json_lines(path)]


def read_rams(folder: Path, split: str) -> list[AnnotatedDocument]:
    with reading(path := _first_file(folder, f"{split}.jsonlines", f"{split}.*jsonlines*"), "a RAMS file"):
        return [parse_rams(item) for item in read_json_lines(path)]


def read_rams_contexts(folder: Path, split: str) -> list[AnnotatedDocument]:
    """RAMS lists each event with a copy of its text. As in Sep2F, the events of one text are put together."""
    contexts: dict[str, AnnotatedDocument] = {}
    for annotated in read_rams(folder, split):
        contexts.setdefault(annotated.text, AnnotatedDocument(annotated.document, [])).events += annotated.events
    return list(contexts.values())


def read_ace(folder: Path, split: str) -> list[AnnotatedDocument]:
    with reading(path := _first_file(folder, f"{split}.json", f"{split}.json*"), "a file in DyGIE++'s format"):
        return [parse_dygie(item) for item in read_json_lines(path)]
