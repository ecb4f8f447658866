"""Files of records: JSON, JSON Lines, CSV, XLSX and Parquet."""

from __future__ import annotations

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from ..errors import InputError
from .fields import ReadOptions, Row, Unreadable, candidates
from .limits import MAX_FILE_BYTES, Allowance

#: How far down a table its header may be.
_HEADER_ROWS = 50
_NOTE_CHARACTERS = 200
_SEPARATORS = ",;\t|"
Cells = tuple[int, Sequence[Any]]


def _json_row(value: Any, where: str, default_id: str) -> Row | Unreadable:
    if isinstance(value, str | dict):
        return Row({"text": value} if isinstance(value, str) else value, where, default_id)
    return Unreadable(where, f'a record must be an object such as {{"text": "..."}}, and this is {str(value)[:40]}.')


def _broken(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno}). Mend or remove it."
    return "its JSON is nested too deeply or holds too long a number. Mend or remove it."


def json_lines(text: str, name: str) -> Iterator[Row | Unreadable]:
    lines = ((number, line) for number, line in enumerate(io.StringIO(text, newline=None), 1) if line.strip())
    for record, (number, line) in enumerate(lines, 1):
        try:
            yield _json_row(json.loads(line, strict=False), f"{name}, line {number}", f"{name}#{record}")
        except (ValueError, RecursionError) as error:
            yield Unreadable(f"{name}, line {number}", _broken(error))


def json_records(text: str, name: str, options: ReadOptions, *, lines: bool) -> Iterator[Row | Unreadable]:
    """One record, a list of them, an object that holds such a list, or one record a line."""
    try:
        data = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        if lines or not text.strip() or getattr(error, "msg", "") == "Extra data":
            yield from json_lines(text, name)
        else:
            yield Unreadable(f"{name}, line {getattr(error, 'lineno', 1)}", _broken(error))
        return
    if isinstance(data, dict):
        lists = [v for v in data.values() if isinstance(v, list) and v and all(isinstance(i, dict) for i in v)]
        holding = [records for records in lists if candidates(records[0], "text", options)]
        has_text = any(isinstance(data[field], str) for field in candidates(data, "text", options))
        if "text" not in data and (len(holding) == 1 or (len(lists) == 1 and not has_text)):
            if has_text:
                raise InputError("it has both a text and a list of records with texts. Save just one of the two.")
            data = (holding or lists)[0]
    if not isinstance(data, list) and not lines:
        yield _json_row(data, name, name)
        return
    for record, value in enumerate(data if isinstance(data, list) else [data], 1):
        yield _json_row(value, f"{name}, record {record}", f"{name}#{record}")


def _filled(cells: Sequence[Any]) -> list[str]:
    return [str(cell).strip() for cell in cells if cell is not None and str(cell).strip()]


def _header(top: Sequence[Cells], options: ReadOptions) -> int | None:
    """Which of a table's first rows names the text column: of those that do, the one that names most fields."""
    scores, widest = {}, 1
    for n, (_, cells) in enumerate(top):
        names = _filled(cells)
        if all(len(name) < _NOTE_CHARACTERS for name in names) and candidates(names, "text", options):
            score = sum(bool(candidates(names, field, options)) for field in ("text", "date", "id", "title", "url"))
            # Under a row as wide, a lone "article" or "summary" is a value and no heading.
            if score > 1 or widest == 1 or len(names) > widest:
                scores[n] = score, len(names)
        widest = max(widest, len(names))
    return max(scores, key=scores.__getitem__, default=None)


def _table(rows: Iterable[Cells], name: str, unit: str, options: ReadOptions) -> Iterator[Row | Unreadable]:
    """The records under a header, which may have a title or notes above it."""
    rows = (row for row in rows if _filled(row[1]))
    top = list(islice(rows, _HEADER_ROWS))
    if not top:
        return
    at = _header(top, options)
    if at is None:
        widest = max(top, key=lambda row: len(_filled(row[1])))
        found = ", ".join(repr(cell[:30]) for cell in _filled(widest[1])[:12])
        wanted = f"column {options.text_field!r}" if options.text_field else "text column"
        yield Unreadable(name, f"there is no {wanted} (the columns are {found}). Name the right one with --text-field.")
        return
    header = top[at][1]
    names: list[str] = []
    for column, cell in enumerate(header, 1):
        label = "".join(_filled([cell])) or f"column {column}"
        # A repeated name gains a mark that matching ignores, so that two text columns are seen as ambiguous.
        while label in names:
            label += "_"
        names.append(label)
    body = (row for row in chain(top[at + 1 :], rows) if _filled(row[1]) != _filled(header))
    for record, (number, cells) in enumerate(body, 1):
        where = f"{name}, {unit} {number}"
        if unit == "line" and _filled(cells[len(names) :]):
            yield Unreadable(where, f"it has {len(cells)} cells under {len(names)} headings. Put its text in quotes.")
        else:
            padded = chain(cells, [None] * len(names))
            yield Row(dict(zip(names, padded, strict=False)), where, f"{name}#{record}")


def _csv_rows(text: str, separator: str, *, strict: bool) -> Iterator[Cells]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES - 1))
    # Tab-separated text is often written with no quoting, so that a cell can open with a quotation.
    quoting: Any = csv.QUOTE_MINIMAL
    if separator == "\t" and strict:
        try:
            for _ in csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=True):
                pass
        except csv.Error:
            quoting = csv.QUOTE_NONE
    spaced = f'{separator} "' in text[:4096] and f'{separator}"' not in text[:4096]
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, strict=strict, quoting=quoting, skipinitialspace=spaced
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"the quotation marks from line {line} on do not pair up ({error}). Mend that row.") from error


def find_separator(text: str, options: ReadOptions) -> str | None:
    """The separator under which a header with a text column has most cells."""
    widths = {}
    for separator in _SEPARATORS:
        top = list(islice(_csv_rows(text[:200_000], separator, strict=False), 2 * _HEADER_ROWS))
        if (at := _header(top, options)) is not None:
            widths[separator] = len(top[at][1])
    return max(widths, key=widths.__getitem__, default=None)


def starts_with_header(text: str, options: ReadOptions) -> bool:
    """Whether a text of unknown kind is a table. A first line such as "Summary" is only a heading."""
    first, _, rest = text.lstrip().partition("\n")
    separator = find_separator(first[:1000], options) if rest.strip() else None
    return separator is not None and (separator in first or first.strip() == (options.text_field or "text"))


def separated(text: str, name: str, options: ReadOptions) -> Iterator[Row | Unreadable]:
    separator = find_separator(text, options) or max(_SEPARATORS, key=text.lstrip().partition("\n")[0].count)
    return _table(_csv_rows(text, separator, strict=True), name, "line", options)


def workbook(data: bytes, name: str, options: ReadOptions, allowance: Allowance) -> Iterator[Row | Unreadable]:
    """The records of every sheet. Those of a later sheet carry its name in their default ids.

    Beside a sheet of documents, one with no text column and no prose in it is a cover or a list of codes.
    """
    import openpyxl
    from openpyxl.utils.escape import unescape

    allowance.open_zip(data)
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    tables, notes = 0, []
    for sheet in book.worksheets:
        sheet.reset_dimensions()
        rows = []
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            allowance.spend(8 * len(row) + 8)  # A cell in a far column stands for all the empty ones before it.
            if _filled(row):
                rows.append((number, [unescape(cell) if isinstance(cell, str) else cell for cell in row]))
        found = _table(rows, f"{name}/{sheet.title}" if tables else name, "row", options)
        if _header(rows[:_HEADER_ROWS], options) is not None:
            tables += 1
        elif all(len(text) < _NOTE_CHARACTERS for _, row in rows for text in _filled(row)):
            notes += list(found)
            continue
        yield from found
    if not tables:
        yield from notes[:1]


def parquet(data: bytes, name: str, allowance: Allowance) -> Iterator[Row]:
    from pyarrow import parquet as pq

    file = pq.ParquetFile(io.BytesIO(data))
    allowance.spend(sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups)))
    record = 0
    for batch in file.iter_batches(batch_size=16):
        # Dictionary coding lets a small file repeat a long text, or an empty row, without end.
        allowance.spend(batch.nbytes + 64 * batch.num_rows)
        for values in batch.to_pylist():
            record += 1
            yield Row(values, f"{name}, row {record}", f"{name}#{record}")
