"""Records as an entity-based directed acyclic graph: paths through a type's roles that share their beginnings."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import islice, product

from ..schema import Schema
from .sections import Record, Section
from .settings import Settings, Variant

#: The entities chosen for each role so far. An empty set is the paper's NA.
Path = tuple[frozenset[str], ...]
NA = frozenset[str]()
#: The most paths that are followed for one type in one section.
BEAM = 64


def paths_of(record: Record, order: Sequence[str], plural: Collection[str]) -> Iterable[Path]:
    values = [record.roles.get(role, NA) for role in order]
    steps = [
        [own] if role in plural or not own else [frozenset([entity]) for entity in sorted(own)]
        for role, own in zip(order, values, strict=True)
    ]
    return islice(product(*steps), BEAM)


def expansions(records: Iterable[Record], settings: Settings) -> dict[tuple[str, Path], set[frozenset[str]]]:
    """For each type and beginning of a path, what may come next."""
    graph = defaultdict(set)
    for record in records:
        for path in paths_of(record, settings.order[record.type], settings.plural):
            for n, step in enumerate(path):
                graph[record.type, path[:n]].add(step)
    return graph


def infer_settings(data: Sequence[Section], schema: Schema, variant: Variant) -> Settings:
    """The paper orders roles by hand. Here the one that is filled most comes first."""
    filled = Counter((record.type, role) for section in data for record in section.records for role in record.roles)
    order = {
        name: sorted((role for role in entry.roles if filled[name, role]), key=lambda role: -filled[name, role])
        for name, entry in schema.types.items()
    }
    # A role is plural if it more often lists entities within a record than tells two records apart.
    lead = Counter(role for s in data for r in s.records for role, own in r.roles.items() if len(own) > 1)
    settings = Settings(
        variant=variant, size=data[0].states.shape[1], order=order, plural=sorted({role for _, role in filled}),
        exclusive=all(len({record.type for record in section.records}) < 2 for section in data),
    )  # fmt: skip
    for section in data:
        graph = expansions(section.records, settings)
        lead.subtract(order[name][len(path)] for (name, path), steps in graph.items() if len(steps - {NA}) > 1)
    settings.plural = sorted(+lead)
    return settings
