"""From records with named fields to documents."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import regex

from ..errors import InputError
from ..records import Document
from ..text import digest
from .limits import check_length
from .published import AmbiguousDateError, DateOrder, order_shown_by, parse_published, printed_date

#: For each field, groups of usual names. A later group counts only when the record has none of an earlier one.
_USUAL = {
    "text": (
        "text content body article articletext articlebody fulltext maintext bodytext contents doctext 正文 内容 文本",
        "description summary abstract story message 摘要",
    ),
    "date": (
        "date published publishedat publisheddate publishdate publicationdate datepublished datepublish pubdate dct "
        "publishedon publishtime 日期 发布日期 发布时间",
        "createdat created timestamp datetime posted 时间",
    ),
    "id": ("id", "docid", "documentid", "articleid", "uid", "uuid", "编号"),
    "title": ("title", "headline", "标题"),
    "url": ("url", "uri", "link", "链接"),
    "outlet": ("outlet", "publisher", "publication", "source", "来源"),
}
_SURROGATE = regex.compile(r"[\ud800-\udfff]")
_MAX_NESTING = 64


@dataclass(frozen=True)
class ReadOptions:
    """Which fields hold what, where the usual names do not say."""

    text_field: str | None = None
    id_field: str | None = None
    date_field: str | None = None
    date_order: DateOrder | None = None
    #: Name records by file and position even when they have an id field.
    ignore_ids: bool = False

    def named(self, field: str) -> str | None:
        return {"text": self.text_field, "id": self.id_field, "date": self.date_field}.get(field)


class Unreadable(NamedTuple):
    """An input, or a part of one, that could not be read."""

    where: str
    reason: str

    def __str__(self) -> str:
        return f"{self.where}: {self.reason}"


class Row(NamedTuple):
    """A record, its position for messages, and its id if it has none of its own (None for a hash)."""

    values: Mapping[str, Any]
    where: str
    default_id: str | None


class FieldError(InputError):
    """A fault in a record's field names, which its neighbours are likely to share."""


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    return regex.sub(r"[\W_]+", "", name.casefold())


def candidates(names: Iterable[str], field: str, options: ReadOptions) -> list[str]:
    """Those of `names` that could be `field`."""
    names = list(names)
    if chosen := options.named(field):
        return [chosen] if chosen in names else [name for name in names if _key(name) == _key(chosen)]
    groups = ([name for name in names if _key(name) in group.split()] for group in _USUAL[field])
    return next(filter(None, groups), [])


def _plain(value: Any, depth: int = 0) -> Any:
    """A value as JSON can hold it. Half of a surrogate pair becomes U+FFFD, which keeps offsets."""
    if depth > _MAX_NESTING:
        raise InputError(f"a field is nested more than {_MAX_NESTING} deep. Flatten it.")
    if isinstance(value, str):
        return str(value) if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, float):
        return None if not math.isfinite(value) else float(value)
    if isinstance(value, Mapping):
        return {_plain(str(key)): _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item, depth + 1) for item in value]
    return value if value is None or (isinstance(value, int) and abs(value) < 1 << 63) else str(value)


def _label(value: Any) -> str | None:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return None if value is None or isinstance(value, dict | list) else str(value).strip() or None


def _pick(values: Mapping[str, Any], field: str, options: ReadOptions) -> str | None:
    names = [] if field == "id" and options.ignore_ids else candidates(values, field, options)
    if field in values and "events" in values and not options.named(field) and names:
        return field
    filled = [name for name in names if values[name] not in (None, "")]
    if field in ("text", "date") and len({str(values[name])[: 10 if field == "date" else None] for name in filled}) > 1:
        raise FieldError(f"both {filled[0]!r} and {filled[1]!r} could be the {field}. Choose one with --{field}-field.")
    if not names and (field == "text" or (options.named(field) and not (field == "id" and options.ignore_ids))):
        wanted = f"field {options.named(field)!r}" if options.named(field) else "text field"
        found = ", ".join(map(repr, list(values)[:12])) or "none"
        raise FieldError(f"there is no {wanted} (the fields are {found}). Name the right one with --{field}-field.")
    return next(iter(filled or names), None)


def _document(row: Row, options: ReadOptions, order: DateOrder | None, origin: str) -> Iterator[Document | Unreadable]:
    values = _plain(row.values)
    names = {field: _pick(values, field, options) for field in _USUAL}
    text, title = values[names["text"]], _label(values.get(names["title"]))
    if isinstance(text, list) and all(isinstance(paragraph, str) for paragraph in text):
        text = "\n".join(text)
    if isinstance(text, dict | list):
        raise FieldError(f"the field {names['text']!r} does not hold text. Name the right one with --text-field.")
    text = "" if text is None else str(text)
    # An annotated document's text already holds its title, and its offsets count on that.
    if title and names["title"] != names["text"] and not isinstance(values.get("events"), list):
        text = f"{title}\n{text}"
    check_length(len(text))
    try:
        date = parse_published(values.get(names["date"]), order) or printed_date(text)
    except AmbiguousDateError:
        raise
    except InputError as error:
        date = None
        yield Unreadable(row.where, f"read without its date: {error}")
    own_id = _label(values.get(names["id"]))
    used = {names[field] for field in ("text", "date", "id", "title")} | set(_USUAL)
    yield Document(
        id=own_id or row.default_id or digest(text, date),
        text=text,
        date=date,
        title=title,
        url=_label(values.get(names["url"])),
        outlet=_label(values.get(names["outlet"])),
        fields={name: value for name, value in values.items() if name not in used},
        origin=origin if row.default_id and not own_id else "",
    )


def documents(
    rows: Sequence[Row | Unreadable], options: ReadOptions, origin: str = ""
) -> Iterator[Document | Unreadable]:
    """The documents of one file's records. A fault that many records share is reported once."""
    records = [row.values for row in rows if isinstance(row, Row)]
    dates = (values[name] for values in records for name in candidates(filter(_is_text, values), "date", options))
    order = options.date_order or order_shown_by(dates)
    shared: dict[object, tuple[Unreadable, int]] = {}
    for row in rows:
        if isinstance(row, Unreadable):
            yield row
            continue
        try:
            yield from _document(row, options, order, origin)
        except (FieldError, AmbiguousDateError) as error:
            kind = str(error) if isinstance(error, FieldError) else "date"
            first, count = shared.get(kind, (Unreadable(row.where, str(error)), 0))
            shared[kind] = first, count + 1
        except InputError as error:
            yield Unreadable(row.where, str(error))
    for first, count in shared.values():
        yield first._replace(where=f"{first.where} and {count - 1:,} more") if count > 1 else first


def _is_text(name: object) -> bool:
    return isinstance(name, str)
