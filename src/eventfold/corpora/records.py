"""A table with a row for each event, and the public corpora that have records and no triggers."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import regex
import yaml

from ..read import ReadOptions, Unreadable, tables
from ..read.fields import Row, candidates
from ..read.limits import Allowance
from ..records import AnnotatedDocument, Argument, Document, Mention, Span
from ..text import digest, find_words, fold
from .common import read_json_lines, read_text, reading

_TYPE = ("type", "event type", "event_type", "类型", "事件类型")
_TRIGGER = ("trigger", "trigger word", "trigger_word", "触发词")
#: The columns that describe the document. Any other but the text, id, type and trigger is a role.
_OTHER = ("story", "collection", "title", "url", "published")
_NO_TYPE = "it has no type, but has values. Fill the type in, or remove any column that is not a role."


def is_record_table(path: Path) -> bool:
    return path.suffix.casefold() in (".csv", ".tsv", ".xlsx")


def _cell(value: Any) -> str:
    return (
        "" if value is None else str(int(value) if isinstance(value, float) and value.is_integer() else value).strip()
    )


def _occurrences(
    text: str, cells: Mapping[str, str], where: str, problems: list[Unreadable]
) -> Iterator[tuple[str, list[Span]]]:
    """Each value's column, and every place where the text has it."""
    for role, cell in cells.items():
        for value in filter(None, map(str.strip, [cell] if cell in text else regex.split("[;；]", cell))):
            if places := find_words(text, value):
                yield role, places
            else:
                problems.append(
                    Unreadable(
                        where,
                        f"the {role} {value!r} is not in the text. Copy it from there, or remove the column if it "
                        "is no role.",
                    )
                )


def _nearest(places: list[Span], to: int) -> Span:
    return min(places, key=lambda span: abs(span[0] - to))


def _mentions(kind: str, found: list[tuple[str, list[Span]]]) -> list[Mention]:
    """One for each trigger word. Of words that the text repeats, those that stand closest together are meant."""
    values = [(role, places) for role, places in found if role.casefold() not in _TRIGGER]

    def spread(trigger: Span) -> int:
        return sum(abs(_nearest(places, trigger[0])[0] - trigger[0]) for _, places in values)

    triggers: list[Span | None] = [min(places, key=spread) for role, places in found if role.casefold() in _TRIGGER]
    return [
        Mention(kind, span, args=[Argument(role, _nearest(places, span[0] if span else 0)) for role, places in values])
        for span in triggers or [None]
    ]


def _rows(path: Path) -> list[Row | Unreadable]:
    with reading(path, "a table of records"):
        if path.suffix.casefold() == ".xlsx":
            return list(tables.workbook(path.read_bytes(), path.name, ReadOptions(), Allowance(path.stat().st_size)))
        return list(tables.separated(read_text(path), path.name, ReadOptions()))


def read_records(path: Path, problems: list[Unreadable]) -> list[AnnotatedDocument]:
    """Rows with one text are one document. A row may leave its text out if it repeats an earlier row's id."""
    found: dict[str, AnnotatedDocument] = {}
    texts: dict[str, str] = {}
    types: dict[str, str] = {}
    for row in _rows(path):
        if isinstance(row, Unreadable):
            problems.append(row)
            continue
        cells = {name: _cell(value) for name, value in row.values.items()}
        if not (type_column := next((name for name in cells if name.casefold() in _TYPE), None)):
            problems.append(Unreadable(path.name, f"there is no column 'type' (the columns are {', '.join(cells)})."))
            break
        text, name = (cells.pop(next(iter(candidates(cells, f, ReadOptions())), ""), "") for f in ("text", "id"))
        kind, fields = (
            cells.pop(type_column),
            {c.casefold(): cells.pop(c) for c in list(cells) if c.casefold() in _OTHER},
        )
        if not (text := text or texts.get(name, "")) or (not kind and any(cells.values())):
            problems.append(Unreadable(row.where, _NO_TYPE if text else "it has no text. Fill that in."))
            continue
        texts[name or digest(text)] = text
        annotated = found.setdefault(text, AnnotatedDocument(Document(name or digest(text), text, fields=fields), []))
        if kind:
            values = list(_occurrences(text, cells, row.where, problems))
            annotated.events += _mentions(types.setdefault(fold(kind), kind), values)
    return list(found.values())


def read_muc(folder: Path, split: str) -> list[AnnotatedDocument]:
    """MUC-4 as Du et al. (2021) processed it. An entity is given by its first listed mention."""
    with reading(path := folder / f"{split}.json.gz", "a MUC-4 file"):
        return [
            AnnotatedDocument(Document(item["docid"], item["doctext"]), list(map(_template, item["templates"])))
            for item in read_json_lines(path)
        ]


def _template(template: dict[str, Any]) -> Mention:
    kind = template.pop("incident_type").split(" / ")[0]
    firsts = [(role, entity[0]) for role, entities in template.items() for entity in entities]
    return Mention(kind, None, args=[Argument(role, (at, at + len(words))) for role, (words, at) in firsts])


def _cles_record(item: dict[str, Any], event: dict[str, Any], roles: Mapping[str, str]) -> list[Argument]:
    text = item["text"]
    trigger = max(0, text.find(str(event.get("trigger"))))
    values = [
        (roles.get(str(a.get("role"))), str(a.get("mention")))
        for a in event.get("arguments", ())
        if isinstance(a, dict)
    ]
    return [
        Argument(role, _nearest(places, trigger))
        for role, value in values
        if role and (places := find_words(text, value))
    ]


def read_cles_records(folder: Path, split: str) -> list[AnnotatedDocument]:
    """Each paragraph's events as records of the paragraph's type. The train split was not released, so an eighth of
    the dev file's collections are dev and the rest are train. Test leaves out the paragraphs that the dev file has."""
    names = yaml.safe_load(Path(__file__).with_name("cles_roles.yaml").read_bytes())
    roles, found = {name: role for role, synonyms in names.items() for name in synonyms}, []
    with reading(folder, "the CLES folder"):
        dev, test = (
            json.loads(read_text(folder / f"{name}_event_validated_checked_process.json.gz"))
            for name in ("dev", "test")
        )
        held, seen = sorted({item["coref_chain"] for item in dev})[::8], {item["text"] for item in dev}
        items = [item for item in dev if (item["coref_chain"] in held) == (split == "dev")]
        for n, item in enumerate([item for item in test if item["text"] not in seen] if split == "test" else items):
            kind = item["mention_Type"].lower().removesuffix("_event").replace("event_unk", "unknown")
            records = list(filter(None, (_cles_record(item, event, roles) for event in json.loads(item["new_events"]))))
            document = Document(f"cles-{split}-{n}", item["text"], fields={"story": f"cles-{item['coref_chain']}"})
            found.append(AnnotatedDocument(document, [Mention(kind, None, args=args) for args in records or [[]]]))
    return found
