"""The file formats. In a spreadsheet, text stays text whatever it starts with."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import msgspec

from ..errors import InputError
from ..files import replacing
from ..read import Unreadable
from ..records import Event
from ..schema import Schema
from ..store.documents import Listing
from .columns import Columns

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_SHEET_ROWS, _CELL_CHARACTERS = 1_048_575, 32_767


def _cell(value: Any) -> Any:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, dict | list):
        return msgspec.json.encode(value).decode()
    dangerous = isinstance(value, str) and (
        value.lstrip().startswith(_FORMULA_STARTS) or value.startswith(("\t", "\r"))
    )
    return f"'{value}" if dangerous else value


def _write_csv(header: Iterable[str], rows: Iterable[Iterable[Any]], path: Path) -> None:
    # Without the byte-order mark, Excel reads UTF-8 in the system's legacy encoding.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, header))
        writer.writerows(map(_cell, row) for row in rows)


def _csv(events: Sequence[Event], schema: Schema, path: Path) -> None:
    columns = Columns(events, schema)
    _write_csv(columns.types, (row.values() for row in columns), path)


def write_json_lines(records: Iterable[Any], path: Path) -> None:
    with path.open("wb") as file:
        file.writelines(map(json_line, records))


def json_line(record: Any) -> bytes:
    """The characters that some readers take for a line break are escaped, so that a record is one line to all."""
    line = msgspec.json.encode(record)
    for character in "\x85\u2028\u2029":
        line = line.replace(character.encode(), f"\\u{ord(character):04x}".encode())
    return line + b"\n"


def to_arrow(events: Sequence[Event], schema: Schema) -> Any:
    import pyarrow

    columns = Columns(events, schema)
    kinds = {str: pyarrow.string(), bool: pyarrow.bool_(), float: pyarrow.float64(), int: pyarrow.int64()}
    rows = [
        {name: float(v) if v is not None and columns.types[name] is float else v for name, v in row.items()}
        for row in columns
    ]
    return pyarrow.Table.from_pylist(rows, pyarrow.schema({name: kinds[kind] for name, kind in columns.types.items()}))


def _parquet(events: Sequence[Event], schema: Schema, path: Path) -> None:
    import pyarrow.parquet

    pyarrow.parquet.write_table(to_arrow(events, schema), path)


def _xlsx(events: Sequence[Event], schema: Schema, path: Path) -> None:
    """The table, and a second sheet with each value's first citation."""
    import xlsxwriter

    columns = Columns(events, schema)
    cited = [
        (e.id, v.role, v.value, v.number, c.document, c.start, c.end)
        for e in events
        for v in e.arguments
        for c in v.citations[:1]
    ]
    sheets: dict[str, tuple[list[str], Iterable[Iterable[Any]]]] = {
        "events": (list(columns.types), (row.values() for row in columns)),
        "values": (["event", "role", "value", "number", "document", "start", "end"], cited),
    }
    if max(len(events), len(cited)) > _SHEET_ROWS:
        raise InputError(
            f"a sheet holds {_SHEET_ROWS:,} rows at most, and this table needs more. Export .csv or .parquet."
        )
    try:
        with path.open("wb") as file, xlsxwriter.Workbook(file, {"in_memory": True}) as book:
            for name, (header, rows) in sheets.items():
                sheet, bold = book.add_worksheet(name), book.add_format({"bold": True})
                sheet.add_write_handler(str, _write_text)
                sheet.write_row(0, 0, header, bold)
                for n, row in enumerate(rows, 1):
                    sheet.write_row(n, 0, list(row))
                sheet.freeze_panes(1, 0)
                sheet.set_column(0, len(header) - 1, 16)
    except xlsxwriter.exceptions.FileCreateError as error:
        raise OSError(str(error)) from error


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> int:
    """Write a string as a string: never as a formula or a link. One too long for a cell says that it was cut."""
    notice = " … (cut: a cell holds no more; the .csv export has it all)"
    if len(text) > _CELL_CHARACTERS:
        text = text[: _CELL_CHARACTERS - len(notice)] + notice
    # XlsxWriter passes what looks like its own rich-text markup through unescaped.
    return sheet.write_string(row, column, f"{text} " if text.startswith("<r>") else text, *style)


def _geojson(events: Sequence[Event], schema: Schema, path: Path) -> None:
    """A row without coordinates is a feature without geometry."""
    features = [
        {
            "type": "Feature",
            "id": row["id"],
            "geometry": None
            if row["latitude"] is None
            else {"type": "Point", "coordinates": [row["longitude"], row["latitude"]]},
            "properties": {name: value for name, value in row.items() if value is not None},
        }
        for row in Columns(events, schema)
    ]
    path.write_bytes(msgspec.json.encode({"type": "FeatureCollection", "features": features}))


FORMATS: dict[str, Callable[[Sequence[Event], Schema, Path], None]] = {
    ".csv": _csv, ".jsonl": lambda events, _, path: write_json_lines(events, path), ".parquet": _parquet,
    ".xlsx": _xlsx, ".geojson": _geojson,
}  # fmt: skip


def export(events: Sequence[Event], schema: Schema, path: Path) -> None:
    if (write := FORMATS.get(path.suffix.casefold())) is None:
        raise InputError(f"cannot tell a format from the name {path.name!r}. End it with one of: {', '.join(FORMATS)}.")
    with replacing(path) as partial:
        write(events, schema, partial)


def export_documents(listings: Iterable[Listing], problems: Iterable[Unreadable], path: Path) -> None:
    """Every input: its fields, its number of events, and whether it was undated, a copy or unreadable."""
    fixed = ["id", "date", "title", "url", "outlet", "events", "undated", "copy_of", "unreadable"]
    rows = [
        ([d.id, date, d.title, d.url, d.outlet, events, not date, copy_of, None], d.fields)
        for d, date, events, copy_of in listings
    ]
    rows += [([where, *[None] * 7, reason], {}) for where, reason in problems]
    extra = sorted({name for _, fields in rows for name in fields} - {"events"})
    header = fixed + [f"{name}_field" if name in fixed else name for name in extra]
    with replacing(path) as partial:
        _write_csv(header, ([*row, *map(fields.get, extra)] for row, fields in rows), partial)
