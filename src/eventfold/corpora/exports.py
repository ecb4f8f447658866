"""Exports of Label Studio and doccano, where a relation joins each trigger to each of its arguments."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ..read import Unreadable
from ..records import AnnotatedDocument, Argument, Document, Mention, Span
from .annotated import span_problem


class Marked(NamedTuple):
    """One labelled text: its spans by id, and its relations as (from, to, label)."""

    where: str
    document: Document
    spans: dict[Any, tuple[str, Span]]
    relations: list[tuple[Any, Any, str | None]]


def _code_points(text: str, value: Mapping[str, Any]) -> Span:
    """Some versions of Label Studio count UTF-16 units, so that offsets after an emoji are too high."""
    span = value["start"], value["end"]
    if value.get("text") in (None, text[span[0] : span[1]]):
        return span
    units = text.encode("utf-16-le")
    start, end = (len(units[: 2 * offset].decode("utf-16-le", "ignore")) for offset in span)
    return (start, end) if text[start:end] == value["text"] else span


def from_label_studio(task: Mapping[str, Any], where: str, name: str) -> Marked | None:
    """The task's last annotation, or None when it has not been labelled."""
    data = task["data"]
    text = (
        data["text"] if "text" in data else max((value for value in data.values() if isinstance(value, str)), key=len)
    )
    done = [annotation for annotation in task["annotations"] if not annotation.get("was_cancelled")]
    if not done:
        return None
    results = done[-1]["result"]
    spans = {
        r["id"]: (r["value"]["labels"][0], _code_points(text, r["value"])) for r in results if r["type"] == "labels"
    }
    relations = [
        (
            *(r["from_id"], r["to_id"])[:: -1 if r.get("direction") == "left" else 1],
            next(iter(r.get("labels") or []), None),
        )
        for r in results
        if r["type"] == "relation"
    ]
    return Marked(where, Document(name, text), spans, relations)  # type: ignore[arg-type]


def from_doccano(item: Mapping[str, Any], where: str, name: str) -> Marked:
    spans = {e["id"]: (e["label"], (e["start_offset"], e["end_offset"])) for e in item.get("entities", [])}
    spans |= {f"label {n}": (label, (start, end)) for n, (start, end, label) in enumerate(item.get("label", []))}
    relations = [(r["from_id"], r["to_id"], r.get("type")) for r in item.get("relations", [])]
    return Marked(where, Document(name, item["text"]), spans, relations)


def to_annotated(
    texts: Sequence[Marked], types: Collection[str] | None, problems: list[Unreadable]
) -> list[AnnotatedDocument]:
    """Without a schema, a label is a type when a relation starts from it.

    A span with no relation belongs to its text's event when there is only one.
    """
    if types is None:
        types = {
            marked.spans[source][0] for marked in texts for source, _, _ in marked.relations if source in marked.spans
        }
        if texts and not types:
            problems.append(Unreadable(texts[0].where, "no relation says which labels are triggers. Give a --schema."))
            return []
    found = []
    for where, document, spans, relations in texts:
        problems += [
            Unreadable(where, problem) for _, span in spans.values() if (problem := span_problem(document.text, span))
        ]
        mentions = {key: Mention(label, span) for key, (label, span) in spans.items() if label in types}
        loose = {key: None for key in spans if key not in mentions}
        for source, target, role in relations:
            source, target = (source, target) if source in mentions else (target, source)
            if source not in mentions or target not in spans:
                problems.append(
                    Unreadable(where, "a relation has no trigger at either end. Remove it, or label its trigger.")
                )
                continue
            mentions[source].args.append(Argument(role or spans[target][0], spans[target][1]))
            loose.pop(target, None)
        for label, span in (spans[key] for key in loose):
            if len(mentions) == 1:
                next(iter(mentions.values())).args.append(Argument(label, span))
            else:
                problems.append(
                    Unreadable(
                        where,
                        f"the {label} {document.text[slice(*span)]!r} belongs to no event. Join it to its trigger.",
                    )
                )
        found.append(AnnotatedDocument(document, list(mentions.values())))
    return found
