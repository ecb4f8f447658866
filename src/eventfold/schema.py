"""Event types and their roles, read from YAML."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import yaml
from msgspec import Meta, Struct

from .errors import ModelError

FORMAT = 1
MAX_BYTES = 2_000_000
Kind = Literal["entity", "count", "money", "measure", "time", "place", "text"]
Category = Literal["attack", "sport", "unknown", "election", "general", "disaster", "accident", "award", "other"]


class Role(Struct, forbid_unknown_fields=True):
    kind: Kind = "entity"
    #: 1 is the highest. Unset, it comes from the category's hierarchy.
    level: Annotated[int, Meta(ge=1, le=5)] | None = None
    synonyms: list[str] = []
    #: Roles that one entity cannot hold beside this one.
    excludes: list[str] = []
    #: Roles that this one ends: who is reported killed is no longer injured.
    supersedes: list[str] = []
    #: Whether two different names in this role mean two different events.
    identifies: bool = False


class EventType(Struct):
    category: Category
    roles: dict[str, Role]
    #: Types that reporters use for the same occurrence.
    confused_with: list[str]
    #: Whether one occurrence commonly runs for weeks or over a wide area.
    extended: bool
    #: Whether it can be the result of a type that it is confused with, whose row it then joins.
    outcome: bool = False
    #: Whether reports of it on days that follow each other tell of one occurrence, dated by their range.
    continuing: bool = False
    #: Roles whose names belong to one occurrence only, as a person has one death.
    once_for: list[str] = []
    #: What the type covers, for an LLM to read.
    description: str = ""


class _TypeEntry(Struct, forbid_unknown_fields=True):
    roles: list[str] | dict[str, dict[str, Any] | None]
    category: Category = "other"
    confused_with: list[str] = []
    extended: bool = False
    outcome: bool = False
    continuing: bool = False
    once_for: list[str] = []
    description: str = ""


class _File(Struct, forbid_unknown_fields=True):
    types: Annotated[dict[str, _TypeEntry], Meta(min_length=1)]
    roles: dict[str, dict[str, Any]] = {}
    format: int = FORMAT


def _key(name: str) -> str:
    """Role names are compared without case, separators or a plural ending."""
    return " ".join(name.casefold().replace("_", " ").replace("-", " ").split()).removesuffix("s")


@cache
def _hierarchy() -> dict[str, dict[str, int]]:
    table = yaml.safe_load(Path(__file__).with_name("hierarchy.yaml").read_bytes())
    return {
        category: {_key(name): level for level, names in enumerate(levels, 1) for name in names}
        for category, levels in table.items()
    }


def _levelled(name: str, role: Role, category: str) -> Role:
    levels = _hierarchy()[category]
    found = (levels[key] for key in map(_key, [name, *role.synonyms]) if key in levels)
    return msgspec.structs.replace(role, level=role.level or next(found, 1))


class Schema:
    """The types of a pack. A type or role that it lacks is kept as a new one."""

    def __init__(self, types: dict[str, EventType]) -> None:
        self.types = types
        self._names = {
            type_name: {_key(synonym): name for name, role in entry.roles.items() for synonym in role.synonyms}
            | {_key(name): name for name in entry.roles}
            for type_name, entry in types.items()
        }
        self._any_role = {name: role for entry in reversed(types.values()) for name, role in entry.roles.items()}
        self._confused = {(name, other) for name, entry in types.items() for other in entry.confused_with}
        self._confused |= {(other, name) for name, other in self._confused}

    def type(self, name: str) -> EventType:
        return self.types.get(name) or EventType("unknown", {}, [], False)

    def role_name(self, type_name: str, name: str) -> str:
        """The role mapping table: the one name for a role and its synonyms."""
        return self._names.get(type_name, {}).get(_key(name), name)

    def role(self, type_name: str, name: str) -> Role:
        entry = self.type(type_name)
        if name in entry.roles:
            return entry.roles[name]
        return _levelled(name, Role(kind=self._any_role.get(name, Role()).kind), entry.category)

    def may_link(self, first: str, second: str) -> bool:
        return first == second or (first, second) in self._confused


def _lower_choices(data: Any, depth: int = 0) -> Any:
    """A category or a kind may be written in any case."""
    if not isinstance(data, dict) or depth > 4:
        return data
    return {
        key: value.strip().lower()
        if key in ("category", "kind") and isinstance(value, str)
        else _lower_choices(value, depth + 1)
        for key, value in data.items()
    }


def parse_schema(source: bytes, where: str) -> Schema:
    """The schema in YAML `source`. `where` names it in errors."""
    if len(source) > MAX_BYTES:
        raise ModelError(f"{where}: a schema may be {MAX_BYTES:,} bytes at most. Is this the right file?")
    try:
        data = yaml.safe_load(source)
        if isinstance(data, dict) and isinstance(data.get("format"), int) and data["format"] > FORMAT:
            raise ModelError(f"{where}: schema format {data['format']} is newer than {FORMAT}. Upgrade eventfold.")
        file = msgspec.convert(_lower_choices(data), _File, strict=False)
        types = {}
        for name, entry in file.types.items():
            own = entry.roles if isinstance(entry.roles, dict) else dict.fromkeys(entry.roles)
            roles = {}
            for role, settings in own.items():
                usual = {"kind": role} if role in ("time", "place") else {}
                merged = msgspec.convert(usual | file.roles.get(role, {}) | (settings or {}), Role, strict=False)
                roles[role] = _levelled(role, merged, entry.category)
            fields: dict[str, Any] = msgspec.structs.asdict(entry) | {"roles": roles}
            types[name] = EventType(**fields)
    except (yaml.YAMLError, msgspec.ValidationError, ValueError, RecursionError) as error:
        reason = " ".join(str(error).split())
        raise ModelError(f"{where}: not a valid schema: {reason}. See docs/models.md for the format.") from error
    for name, event_type in types.items():
        if unknown := [other for other in event_type.confused_with if other not in types]:
            raise ModelError(
                f"{where}: type {name!r} is confused_with {unknown[0]!r}, which is no type. Add or drop it."
            )
        if unknown := [role for role in event_type.once_for if role not in event_type.roles]:
            raise ModelError(
                f"{where}: type {name!r} is once_for {unknown[0]!r}, which is no role of it. Add or drop it."
            )
    return Schema(types)


def read_schema(path: Path) -> tuple[Schema, str]:
    """The schema in a file, and the file's text."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise ModelError(f"cannot read the schema {path}: {error.strerror}. Check the path.") from error
    schema = parse_schema(source, str(path))
    return schema, source.decode("utf-16" if source[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
