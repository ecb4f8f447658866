"""Reports that name one occurrence, however unlike their documents are.

The link model learned from reports of one story, published days apart. It gives next to no chance to an article that
looks back on an event after months, so those are joined by name.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

import numpy as np

from ..normalise import names
from ..normalise.names import Name
from ..schema import Schema
from .cluster import Pair
from .model import LinkModel
from .profile import Profile

#: The least probability of a pair that names one occurrence.
CERTAINTY = 0.97
#: One thing can be planned, feared or tried many times. Reports of that are joined only this many days apart.
_PLANS = 120


def _fullest(found: Collection[Name]) -> list[Name]:
    """The names that are no short form of another."""
    return [a for a in found if not any(len(b.key) > len(a.key) and names.same(a, b) for b in found)]


def _same_names(a: Profile, b: Profile, role: str) -> bool:
    """A report of two bankruptcies is not a report of one of them."""
    if not a.names.get(role) or not b.names.get(role):
        return False
    ours, theirs = _fullest(a.names[role]), _fullest(b.names[role])
    return all(
        any(names.surely_same(name, other) for other in others)
        for own, others in ((ours, theirs), (theirs, ours))
        for name in own
    )


def one_occurrence(a: Profile, b: Profile, schema: Schema) -> str | None:
    """Why the two must be one event, if they must. A claim against the pair still keeps it apart."""
    if a.type != b.type or not ((a.names and b.names) or (a.storms and b.storms)):
        return None
    kind, first, second = schema.type(a.type), a.article.published, b.article.published
    if not (a.happened and b.happened) and not (first and second and first.gap(second) <= _PLANS):
        return None
    if a.storms and a.storms == b.storms:
        return "the same named storm"
    if kind.once_for and all(_same_names(a, b, role) for role in kind.once_for):
        return f"the same {' and '.join(kind.once_for)}, for which there is only one {a.type}"
    if a.when and b.when and (a.when.contains(b.when) or b.when.contains(a.when)):
        shared = sorted(a.names.keys() & b.names.keys())
        if any(schema.role(a.type, r).identifies for r in shared) and all(_same_names(a, b, r) for r in shared):
            return f"the same {' and '.join(shared)} at the same time"
    return None


def probabilities(model: LinkModel, schema: Schema, profiles: Sequence[Profile], pairs: Sequence[Pair]) -> np.ndarray:
    """That each pair is one event."""
    named = [bool(one_occurrence(profiles[i], profiles[j], schema)) for i, j in pairs]
    return np.maximum(model(profiles, pairs), CERTAINTY * np.array(named))


def naming_keys(profile: Profile, schema: Schema) -> Iterator[str]:
    """Keys that make such pairs candidates. Each comes several times, since they may share nothing else."""
    yield from (f"storm {n} {name}" for name in profile.storms for n in range(4))
    for role in schema.type(profile.type).once_for:
        for name in profile.names.get(role, ()):
            short = "".join(word[0] for word in name.words) if len(name.words) > 1 else name.key
            yield from (f"{role} {n} {key}" for key in (name.entity or name.key, f"short {short}") for n in (0, 1))
