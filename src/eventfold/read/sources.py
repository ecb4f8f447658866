"""Walk the inputs, and hand each file to the reader for its kind."""

from __future__ import annotations

import gzip
import io
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, islice
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

import msgspec
import regex

from ..errors import InputError
from ..files import STORE_NAME
from ..records import Document
from ..text import digest
from . import pages, tables
from .fields import ReadOptions, Row, Unreadable, documents
from .limits import MAX_ARCHIVE_DEPTH, MAX_FILE_BYTES, Allowance, check_length
from .published import printed_date

#: A str is a text, a Path is a file, a folder or `-`, and a mapping is a record with a text field.
Source = str | os.PathLike[str] | Mapping[str, Any] | Document
Item = Document | Unreadable

_PLAIN, _WEB = {".txt", ".text", ".md", ".markdown", ""}, {".html", ".htm", ".xhtml"}
_LINES, _SEPARATED = {".jsonl", ".ndjson", ".jsonlines"}, {".csv", ".tsv", ".tab"}
_SAVED = {".mhtml", ".mht", ".webarchive"}
_SUFFIXES = _PLAIN | _WEB | _SAVED | _LINES | _SEPARATED
_SUFFIXES |= {".json", ".pdf", ".docx", ".xlsx", ".xlsm", ".parquet", ".zip", ".gz"}
_KINDS = "txt, md, html, mhtml, pdf, docx, csv, tsv, xlsx, json, jsonl, parquet, zip or gz"
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}
_RECORDS_A_GROUP = 10_000


def decode(data: bytes, *, html: bool = False) -> str:
    from bs4 import UnicodeDammit

    text = UnicodeDammit(data, user_encodings=["utf-8"], is_html=html).unicode_markup or ""
    if text.count("\0") > 1 + len(text) // 100:
        raise InputError("it is not text, or it is UTF-16 without a byte-order mark. Save it as UTF-8.")
    return text


def _is_clutter(path: PurePath, siblings: Iterable[str]) -> bool:
    """Hidden and system files, and the folder of scripts and pictures that a browser saves beside a page."""
    name = path.name
    if name.startswith((".", "~$")) or name.casefold() in _SYSTEM_FILES:
        return True
    page = name.removesuffix("_files")
    return page != name and any(f"{page}{suffix}" in siblings for suffix in _WEB)


def _check_kind(name: str) -> str:
    suffix = PurePosixPath(name).suffix.casefold()
    if suffix not in _SUFFIXES:
        raise InputError(f"eventfold does not read {suffix} files. Save it as one of: {_KINDS}.")
    return suffix


def _unzip(data: bytes, name: str, options: ReadOptions, allowance: Allowance, depth: int) -> Iterator[Item]:
    archive = allowance.open_zip(data)
    members = {member.filename: member for member in archive.infolist() if not member.is_dir()}
    leaves = {PurePosixPath(filename).name for filename in members}
    found = False
    for filename, member in sorted(members.items()):
        path = PurePosixPath(filename)
        if any(part.name != ".." and _is_clutter(part, leaves) for part in (path, *path.parents)):
            continue
        found = True
        if member.flag_bits & 1:
            yield Unreadable(f"{name}/{filename}", "it has a password. Unpack the archive yourself.")
            continue
        with archive.open(member) as file:
            yield from _guarded(file.read(member.file_size + 1), f"{name}/{filename}", options, allowance, depth + 1)
    if not found:
        raise InputError("the archive holds no documents.")


def _gunzip(data: bytes, allowance: Allowance) -> bytes:
    parts = []
    with gzip.open(io.BytesIO(data)) as file:
        while part := file.read(1 << 22):
            allowance.spend(len(part))
            parts.append(part)
    return b"".join(parts)


def _records(rows: Iterable[Row | Unreadable], name: str, options: ReadOptions) -> Iterator[Item]:
    """The records up to the point where the file breaks, if it does."""
    found: list[Row | Unreadable] = []
    try:
        found.extend(rows)
    except InputError as error:
        found.append(Unreadable(name, str(error)))
    return documents(found or [Unreadable(name, "it holds no records.")], options, origin=name)


def _parse(data: bytes, name: str, options: ReadOptions, allowance: Allowance, depth: int) -> Iterator[Item]:
    kind = name
    while (suffix := _check_kind(kind)) in (".gz", ".zip"):
        if depth >= MAX_ARCHIVE_DEPTH:
            raise InputError(f"archives are nested more than {MAX_ARCHIVE_DEPTH} deep. Unpack it yourself.")
        if suffix == ".zip":
            yield from _unzip(data, name, options, allowance, depth)
            return
        data, kind, depth = _gunzip(data, allowance), kind[: -len(suffix)], depth + 1
    if suffix in _LINES or suffix == ".json":
        yield from _records(tables.json_records(decode(data), name, options, lines=suffix in _LINES), name, options)
    elif suffix in _SEPARATED:
        yield from _records(tables.separated(decode(data), name, options), name, options)
    elif suffix in (".xlsx", ".xlsm"):
        yield from _records(tables.workbook(data, name, options, allowance), name, options)
    elif suffix == ".parquet":
        yield from _records(list(tables.parquet(data, name, allowance)), name, options)
    else:
        scanned: list[int] = []
        if suffix == ".pdf":
            document, scanned = pages.pdf(data, name)
        elif suffix == ".docx":
            document = pages.word(data, name, allowance)
        elif suffix in _WEB:
            document = pages.web_page(decode(data, html=True), name)
        elif suffix in _SAVED:
            html, url = pages.saved_page(data, suffix)
            document = pages.web_page(decode(html, html=True), name, url)
        else:
            document = Document(name, text := decode(data), printed_date(text))
        check_length(len(document.text))
        yield msgspec.structs.replace(document, origin=name)
        if scanned:
            numbers = ", ".join(map(str, scanned[:20]))
            yield Unreadable(f"{name}, page {numbers}", "a picture with no text. If it is a scan, run OCR on the file.")


def _guarded(data: bytes, name: str, options: ReadOptions, allowance: Allowance, depth: int) -> Iterator[Item]:
    try:
        yield from _parse(data, name, options, allowance, depth)
    except InputError as error:
        if depth and allowance.left < 0:
            raise
        yield Unreadable(name, str(error))
    except Exception as error:  # Each file format's library has errors of its own, and few list them.
        yield Unreadable(name, f"it is damaged, or not what its name says ({error}). Save or download it again.")


def read_bytes(data: bytes, name: str, options: ReadOptions) -> Iterator[Item]:
    """The documents in a file's contents. The name gives its kind, and their default ids."""
    return _guarded(data, name, options, Allowance(len(data)), 0)


def _read_file(path: Path, name: str, options: ReadOptions) -> Iterator[Item]:
    name = name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    try:
        _check_kind(name)
        Allowance(path.stat().st_size)
        data = path.read_bytes()
    except (OSError, InputError) as error:
        reason = f"{error.strerror}. Check the path and its permissions." if isinstance(error, OSError) else str(error)
        yield Unreadable(name, reason)
        return
    origin = ascii(str(path.resolve()))
    for item in read_bytes(data, name, options):
        yield msgspec.structs.replace(item, origin=origin) if isinstance(item, Document) and item.origin else item


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path | Unreadable]:
    """The files under a folder, each linked folder once. An eventfold output folder is not input."""
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        yield Unreadable(str(folder), f"{error.strerror}. Check its permissions.")
        return
    names = {entry.name for entry in entries}
    if STORE_NAME in names or folder.resolve() in seen:
        return
    seen.add(folder.resolve())
    for entry in entries:
        if _is_clutter(entry, names):
            continue
        if entry.is_dir():
            yield from _walk(entry, seen)
        else:
            yield entry if entry.is_file() else Unreadable(str(entry), "it is a broken link or a device. Remove it.")


def _read_stdin(options: ReadOptions) -> Iterator[Item]:
    name = "standard input"
    try:
        data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
        allowance = Allowance(len(data))
        text = decode(_gunzip(data, allowance) if data.startswith(b"\x1f\x8b") else data)
        rows: Iterable[Row | Unreadable] = [Row({"text": text}, name, None)]
        if regex.match(r'\s*(?:\{|\[\s*[{"])', text):
            rows = tables.json_records(text, name, options, lines=not text.lstrip().startswith("["))
        elif tables.starts_with_header(text, options):
            rows = tables.separated(text, name, options)
        else:
            options = ReadOptions()
    except (InputError, OSError, EOFError) as error:
        yield Unreadable(name, str(error))
        return
    # A pipe has no path, so positions in it would name different texts from run to run.
    yield from _records((row._replace(default_id=None) if isinstance(row, Row) else row for row in rows), name, options)


def _read_path(path: Path, options: ReadOptions) -> Iterator[Item]:
    if str(path) == "-":
        yield from _read_stdin(options)
    elif not path.exists():
        yield Unreadable(str(path), "there is no such file or folder. Check the path.")
    elif not path.is_dir():
        yield from _read_file(path, path.name, options)
    else:
        entry = None
        for entry in _walk(path, set()):
            if isinstance(entry, Unreadable):
                yield entry
            else:
                yield from _read_file(entry, entry.relative_to(path).as_posix(), options)
        if entry is None:
            yield Unreadable(str(path), f"the folder holds no documents. Put files in it of these kinds: {_KINDS}.")


def _is_record(numbered: tuple[int, Source]) -> bool:
    return isinstance(numbered[1], Mapping)


def read(sources: Iterable[Source] | Source, options: ReadOptions | None = None) -> Iterator[Item]:
    """Every document of the sources, in order, and a note of whatever could not be read."""
    options = options or ReadOptions()
    if isinstance(sources, str | os.PathLike | Mapping | Document):
        sources = [sources]
    elif hasattr(sources, "itertuples"):  # A data frame iterates over its column names.
        sources = sources.to_dict("records")  # type: ignore[attr-defined]
    for records, group in groupby(enumerate(sources, 1), _is_record):
        if records:
            yield from _read_records(group, options)
            continue
        for n, source in group:
            if isinstance(source, Document):
                yield source
            elif isinstance(source, str):
                yield from documents([Row({"text": source}, f"document {n}", None)], ReadOptions())
            elif isinstance(source, os.PathLike):
                yield from _read_path(Path(source), options)
            else:
                yield Unreadable(f"document {n}", f"give a str, a Path or a mapping, not {type(source).__name__}.")


def _read_records(records: Iterator[tuple[int, Any]], options: ReadOptions) -> Iterator[Item]:
    """Stream mappings one by one. At a date such as 03/04/2021, look ahead for one that shows the order."""
    for n, values in records:
        row = Row(values, f"document {n}", None)
        items = list(documents([row], options))
        if any(isinstance(item, Unreadable) for item in items):
            ahead = [Row(values, f"document {n}", None) for n, values in islice(records, _RECORDS_A_GROUP)]
            items = list(documents([row, *ahead], options))
        yield from items


def other_id(document: Document) -> str:
    """An id for a file whose path under its input is that of another file under another."""
    return f"{document.id}@{digest(document.origin, length=6)}"


def distinct(items: Iterable[Item]) -> Iterator[Item]:
    """Each id once. A document given twice is one; two files with one relative path are two; other clashes fail."""
    seen: dict[str, tuple[str, str]] = {}
    for item in items:
        if isinstance(item, Unreadable):
            yield item
            continue
        content = digest(item.text, item.date)
        if item.origin and item.id in seen and seen[item.id] != (content, item.origin):
            item = msgspec.structs.replace(item, id=other_id(item))
        if item.id not in seen:
            seen[item.id] = content, item.origin
            yield item
        elif seen[item.id][0] != content:
            remedy = "Name a field that is unique with --id-field, or pass --ignore-ids."
            yield Unreadable(f"id {item.id!r}", f"two different documents have this id. {remedy}")
