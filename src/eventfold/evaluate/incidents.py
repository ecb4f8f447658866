"""How well a table rebuilds the Gun Violence Corpus's incident records."""

from __future__ import annotations

from collections.abc import Sequence

from ..corpora.gvc import Incident
from ..records import Event
from ..text import fold
from .scores import best_matching, share


def match_incidents(incidents: Sequence[Incident], rows: Sequence[Event], types: Sequence[str]) -> dict[int, Event]:
    """Each incident's row: of those of the types, the one that cites most of its articles, and of those, most often."""
    owner = {document: n for n, incident in enumerate(incidents) for document in incident.documents}
    gains: dict[tuple[int, int], float] = {}
    for r, row in enumerate(rows):
        if row.type in types:
            votes = [*((d, 1.0) for d in row.documents), *((m.document, 1e-3) for m in row.mentions)]
            for document, gain in votes:
                if document in owner:
                    gains[owner[document], r] = gains.get((owner[document], r), 0) + gain
    return {n: rows[r] for n, r in best_matching(gains)}


def _town(name: str) -> str:
    """The record writes "Saint Louis" and "New York"; the gazetteer, "St. Louis" and "New York City"."""
    return fold(name).replace("saint ", "st ").removeprefix("the ").removesuffix(" county").removesuffix(" city")


def judge(incident: Incident, row: Event | None) -> dict[str, bool]:
    if row is None:
        return dict.fromkeys(("date", "city", "killed", "injured"), False)
    return {
        "date": row.date == incident.date,
        "city": row.place is not None and _town(row.place.name) in map(_town, incident.city.rstrip(")").split(" (")),
        "killed": (row.total("killed") or 0) == incident.killed,
        "injured": (row.total("injured") or 0) == incident.injured,
    }


def incident_scores(
    incidents: Sequence[Incident], rows: Sequence[Event], types: Sequence[str] = ("attack",)
) -> dict[str, float]:
    matched = match_incidents(incidents, rows, types)
    judged = [judge(incident, matched.get(n)) for n, incident in enumerate(incidents)]
    scores = {name: share(sum(j[name] for j in judged), len(judged)) for name in judge(incidents[0], None)}
    return scores | {"all four": sum(scores.values()) / len(scores)}
