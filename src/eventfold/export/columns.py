"""Rows as a flat table: date, place and coordinates, then a column a role, with a total beside each figure."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from ..records import Event
from ..schema import Schema

_LEADING: dict[str, type] = {
    "id": str, "type": str, "category": str, "happened": bool, "confidence": float, "date": str, "place": str,
    "admin1": str, "country": str, "latitude": float, "longitude": float,
}  # fmt: skip
_TRAILING: dict[str, type] = {
    "first_reported": str, "conflicts": int, "document_count": int, "documents": str, "review": str,
}  # fmt: skip


class Columns:
    def __init__(self, events: Sequence[Event], schema: Schema) -> None:
        kinds = {value.role: schema.role(event.type, value.role).kind for event in events for value in event.arguments}
        figures = {
            v.role
            for e in events
            for v in e.arguments
            if schema.role(e.type, v.role).kind in ("count", "money", "measure")
        }
        with_unit = {value.role for event in events for value in event.arguments if value.unit}
        order = list(dict.fromkeys(role for entry in schema.types.values() for role in entry.roles))
        roles = sorted(
            kinds,
            key=lambda role: (
                kinds[role] in ("time", "place"),
                order.index(role) if role in order else len(order),
                role,
            ),
        )
        self._trailing = _TRAILING | ({"collection": str} if any(event.collection for event in events) else {})
        #: A role that bears the name of a fixed column gets a suffix: `place_text` is the place as the sources word it.
        self._roles = {role: f"{role}_text" if role in _LEADING | self._trailing else role for role in roles}
        self.types = dict(_LEADING)
        for role, column in self._roles.items():
            self.types[column] = str
            self.types |= {f"{role}_total": float} if role in figures else {}
            self.types |= {f"{role}_unit": str} if role in with_unit else {}
        self.types |= self._trailing
        self._events = events

    def _row(self, event: Event) -> dict[str, Any]:
        row = msgspec.structs.asdict(event) | {"place": None}
        if place := event.place:
            row |= {
                "place": place.name,
                **{name: getattr(place, name) for name in ("admin1", "country", "latitude", "longitude")},
            }
        for role in dict.fromkeys(value.role for value in event.arguments):
            values = event.values(role)
            row[self._roles[role]] = "; ".join(value.value for value in values)
            row |= {f"{role}_total": event.total(role), f"{role}_unit": values[0].unit}
        row |= {
            "conflicts": len(event.conflicts),
            "document_count": len(event.documents),
            "documents": "; ".join(event.documents),
        }
        return {name: row.get(name) for name in self.types}

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(self._row, self._events)
