"""The schema of a pack whose user gave none."""

from __future__ import annotations

from collections.abc import Sequence

import msgspec
import yaml

from ..normalise import quantities
from ..records import AnnotatedDocument
from ..schema import FORMAT, Role, Schema

_TIME, _PLACE = {"time", "date", "when", "时间", "日期"}, {"place", "location", "where", "venue", "地点"}


def _kind(role: str, values: Sequence[str]) -> str:
    """A role's kind, by its name or by what most of its values are."""
    if role.casefold() in _TIME | _PLACE:
        return "time" if role.casefold() in _TIME else "place"
    if 2 * sum(bool(quantities.money(value).unit) for value in values) > len(values):
        return "money"
    return "count" if 2 * sum(quantities.count(value).stated for value in values) > len(values) else "entity"


def infer_schema(documents: Sequence[AnnotatedDocument], base: Schema) -> bytes:
    """YAML for the types and roles in `documents`. When all the types are `base`'s, the rest of those are kept too."""
    values: dict[str, dict[str, list[str]]] = {}
    for annotated in documents:
        for mention in annotated.events:
            roles = values.setdefault(mention.type, {})
            for argument in mention.args:
                roles.setdefault(base.role_name(mention.type, argument.role), []).append(
                    annotated.text[slice(*argument.span)]
                )
    names = list(base.types) if values.keys() <= base.types.keys() else sorted(values)
    types, plain = {}, msgspec.to_builtins(Role())
    for name in names:
        entry = msgspec.to_builtins(base.type(name))
        entry["category"] = entry["category"] if name in base.types else "other"
        entry["confused_with"] = [other for other in entry["confused_with"] if other in names]
        for role, texts in sorted(values.get(name, {}).items()):
            entry["roles"].setdefault(role, {"kind": _kind(role, texts)})
        entry["roles"] = {
            role: {k: v for k, v in settings.items() if v != plain[k]} for role, settings in entry["roles"].items()
        }
        types[name] = {key: value for key, value in entry.items() if value or key == "roles"}
    return yaml.safe_dump(
        {"format": FORMAT, "types": types}, allow_unicode=True, sort_keys=False, default_flow_style=None
    ).encode()
