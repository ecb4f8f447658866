"""Disagreements so large that no similarity outweighs them. They hold between whole clusters."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from ..normalise import names
from ..normalise.atlas import Site
from ..normalise.dates import When
from ..normalise.facts import Report
from ..normalise.gazetteer import contains, distance
from ..schema import Schema
from ..text import HAN

#: Days and kilometres that two reports of one event may differ by: a point event, then an extended one.
_DAYS, _KILOMETRES = (3, 30), (100, 800)
#: How far a site's own extent may put a place in it from its coordinates.
_RADIUS = {"town": 0, "district": 50, "region": 150, "country": 0}


def far_in_time(a: When, b: When, extended: bool) -> bool:
    adjacent_periods = a.precision == b.precision != "day" and a.precision != "week" and not extended
    return a.gap(b) > (0 if adjacent_periods else _DAYS[extended])


@lru_cache(maxsize=1 << 16)
def far_in_space(a: Site, b: Site, extended: bool) -> bool:
    if contains(a, b) or contains(b, a):
        return False
    kilometres = distance(a, b)
    if "country" in (a.precision, b.precision):
        return not extended or (kilometres or 0) > 2500
    if kilometres is None:
        return a.country != b.country or (a.region != b.region and not extended)
    return kilometres > _KILOMETRES[extended] + _RADIUS[a.precision] + _RADIUS[b.precision]


def comparable(a: names.Name, b: names.Name) -> bool:
    """A Chinese name and an English one can be told apart only through the knowledge base."""
    return bool(a.entity and b.entity) or bool(HAN.search(a.key)) == bool(HAN.search(b.key))


class Claims:
    """What a cluster's reports assert about the event."""

    __slots__ = ("continuing", "dates", "extended", "identities", "reported", "sites", "types")

    def __init__(self, schema: Schema, reports: Sequence[Report], when: When | None, site: Site | None) -> None:
        realised = [report for report in reports if report.happened]
        self.types = {report.type for report in reports}
        self.extended = any(schema.type(name).extended for name in self.types)
        self.continuing = any(schema.type(name).continuing for name in self.types)
        # A plan can be dated long before it is carried out.
        self.dates = {when} if when and realised else set()
        self.sites = {site} if site else set()
        #: When it was first reported to have happened.
        self.reported = min((r.article.published.end for r in realised if r.article.published), default=None)
        self.identities: dict[str, set[names.Name]] = defaultdict(set)
        for report in reports:
            for fact in report.facts:
                if fact.name and fact.name.named and schema.role(report.type, fact.role).identifies:
                    self.identities[fact.role].add(fact.name)

    def absorb(self, other: Claims) -> None:
        self.types |= other.types
        self.dates |= other.dates
        self.sites |= other.sites
        self.extended |= other.extended
        self.continuing |= other.continuing
        self.reported = min(filter(None, (self.reported, other.reported)), default=None)
        for role, named in other.identities.items():
            self.identities[role] |= named

    def against(self, other: Claims, schema: Schema) -> str | None:
        """Why the two cannot be one event, if they cannot."""
        extended = self.extended or other.extended
        lasting = extended or self.continuing or other.continuing
        if not any(schema.may_link(a, b) for a, b in product(self.types, other.types)):
            return f"the types differ ({min(self.types)}, {min(other.types)})"
        for a, b in product(self.dates, other.dates):
            if far_in_time(a, b, lasting):
                return f"the dates are too far apart ({a}, {b})"
        for one, two in ((self, other), (other, self)):
            if one.reported and two.dates and ((later := min(two.dates)).start - one.reported).days > _DAYS[lasting]:
                return f"one was reported on {one.reported}, before the other happened ({later})"
        for here, there in product(self.sites, other.sites):
            if far_in_space(here, there, extended):
                return f"the places are too far apart ({here.name}, {there.name})"
        for role in self.identities.keys() & other.identities.keys():
            if all(
                comparable(*pair) and not names.same(*pair)
                for pair in product(self.identities[role], other.identities[role])
            ):
                return f"they name different people or bodies as {role}"
        return None
