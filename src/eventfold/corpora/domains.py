"""CASIE (Satyapanich et al. 2020), on cybersecurity, and PHEE (Sun et al. 2022), on drug effects."""

from __future__ import annotations

import json
import random
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from ..records import AnnotatedDocument, Argument, Document, Mention, Span
from .common import read_json_lines, reading, tar_members

_SHIFT = 50


def _repaired(text: str, marked: dict[str, Any]) -> Span | None:
    """Some of CASIE's offsets are a little off, so take the nearest occurrence of the marked words."""
    start, words = marked["startOffset"], marked["text"]
    shifts = (at for at in sorted(range(max(0, start - _SHIFT), start + _SHIFT + 1), key=lambda at: abs(at - start)))
    return next(((at, at + len(words)) for at in shifts if words.strip() and text.startswith(words, at)), None)


def parse_casie(name: str, item: dict[str, Any]) -> AnnotatedDocument:
    text, mentions = item["content"], []
    for n, hopper in enumerate(item.get("cyberevent", {}).get("hopper", [])):
        for event in hopper["events"]:
            spans = [(a["role"]["type"], _repaired(text, a)) for a in event.get("argument", [])]
            if trigger := _repaired(text, event["nugget"]):
                args = [Argument(role, span) for role, span in spans if span]
                mentions.append(
                    Mention(event["subtype"], trigger, event.get("realis") == "Actual", args, f"{name}/{n}")
                )
    return AnnotatedDocument(Document(name, text), mentions)


def read_casie(folder: Path, split: str) -> list[AnnotatedDocument]:
    """CASIE has no official split. Ours shuffles the sorted ids with seed 13 and cuts 80/10/10."""
    with reading(folder, "the CASIE folder"):
        files = {
            PurePosixPath(name).stem: data for name, data in tar_members(folder / "annotation.tar.gz", ".json").items()
        }
        names = sorted(files)
        random.Random(13).shuffle(names)
        first, last = {"train": (0, 8), "dev": (8, 9), "test": (9, 10)}[split]
        return [
            parse_casie(name, json.loads(files[name]))
            for name in names[len(names) * first // 10 : len(names) * last // 10]
        ]


def _fragments(marked: dict[str, Any]) -> list[Span]:
    pairs = (
        pair for mention in zip(marked["start"], marked["text"], strict=True) for pair in zip(*mention, strict=True)
    )
    return [(start, start + len(words)) for start, words in pairs]


def _phee_arguments(node: dict[str, Any], prefix: str = "") -> Iterator[Argument]:
    for role, value in node.items():
        if role == "Combination":
            yield from (argument for part in value for argument in _phee_arguments(part, "Combination."))
        elif isinstance(value, dict) and role != "Trigger":
            yield from (Argument(prefix + role, span) for span in _fragments(value))
            yield from _phee_arguments(value, f"{role}.")


def parse_phee(item: dict[str, Any]) -> AnnotatedDocument:
    """Nested roles are flattened, as `Treatment.Drug`, with one argument for each fragment."""
    mentions = [
        Mention(event["event_type"], _fragments(event["Trigger"])[0], args=list(_phee_arguments(event)))
        for event in item["annotations"][0]["events"]
    ]
    return AnnotatedDocument(Document(item["id"], item["context"]), mentions)


def read_phee(folder: Path, split: str) -> list[AnnotatedDocument]:
    with reading(path := folder / f"{split}.json.gz", "a PHEE file"):
        return [parse_phee(item) for item in read_json_lines(path)]
