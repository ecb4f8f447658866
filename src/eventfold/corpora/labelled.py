"""Labelled data in whichever form the user has it."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from ..errors import InputError
from ..read import ReadOptions, Unreadable
from ..read.fields import Row
from ..read.tables import json_records
from ..records import AnnotatedDocument
from ..schema import Schema
from .annotated import annotated_rows, raise_all
from .common import read_text, reading
from .domains import read_casie, read_phee
from .exports import Marked, from_doccano, from_label_studio, to_annotated
from .records import is_record_table, read_cles_records, read_muc, read_records
from .standoff import read_brat, read_mlee
from .words import read_ace, read_rams_contexts, read_wikievents

#: The public corpora with arguments.
CORPORA: dict[str, Callable[[Path, str], list[AnnotatedDocument]]] = {
    "wikievents": read_wikievents, "rams": read_rams_contexts, "mlee": read_mlee, "ace": read_ace, "casie": read_casie,
    "phee": read_phee, "muc": read_muc, "cles-records": read_cles_records,
}  # fmt: skip


def _read_file(path: Path, schema: Schema | None, problems: list[Unreadable]) -> list[AnnotatedDocument]:
    with reading(path, "labelled data"):
        rows = list(json_records(read_text(path), path.name, ReadOptions(), lines=".jsonl" in path.suffixes))
    ours: list[Row | Unreadable] = []
    marked: list[Marked | None] = []
    for row in rows:
        if (
            isinstance(row, Unreadable)
            or "events" in row.values
            or not row.values.keys() & {"annotations", "entities", "label"}
        ):
            ours.append(row)
            continue
        tool, parse = ("Label Studio", from_label_studio) if "annotations" in row.values else ("doccano", from_doccano)
        try:
            with reading(Path(row.where), f"a record of {tool}'s JSON export"):
                marked.append(parse(row.values, row.where, row.default_id or row.where))
        except InputError as error:
            problems.append(Unreadable(path.name, str(error)))
    with reading(path, "labelled data"):
        return annotated_rows(ours, problems) + to_annotated(
            list(filter(None, marked)), schema.types if schema else None, problems
        )


def _check(documents: list[AnnotatedDocument], schema: Schema, problems: list[Unreadable]) -> None:
    for annotated in documents:
        for n, mention in enumerate(annotated.events, 1):
            where = f"{annotated.id}, event {n}"
            if mention.type not in schema.types:
                problems.append(
                    Unreadable(where, f"the schema has no type {mention.type!r}. Add it, or mend the label.")
                )
                continue
            for argument in mention.args:
                argument.role = schema.role_name(mention.type, argument.role)
                if argument.role not in schema.types[mention.type].roles:
                    problems.append(
                        Unreadable(
                            where,
                            f"the type {mention.type!r} has no role {argument.role!r}. Add it, or mend the label.",
                        )
                    )


def read_labelled(path: Path, schema: Schema | None = None) -> list[AnnotatedDocument]:
    """Annotated documents, a Label Studio or doccano export, a brat folder, or a table of records.

    Every problem is reported at once.
    """
    problems: list[Unreadable] = []
    if path.is_dir():
        documents = read_brat(path, problems)
    else:
        documents = read_records(path, problems) if is_record_table(path) else _read_file(path, schema, problems)
    if schema:
        _check(documents, schema, problems)
    if not documents and not problems:
        problems.append(Unreadable(str(path), "it holds no labelled documents. See docs/training.md for the formats."))
    raise_all(problems)
    return documents
