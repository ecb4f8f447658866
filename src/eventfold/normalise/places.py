"""Decide which place a name means, from the names beside it and the rest of its document."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import regex

from ..lexicon import is_common
from ..records import Place, Span
from ..text import HAN, compiled, fold, simplify, squeeze
from .atlas import KIND, Site
from .gazetteer import Gazetteer, contains, distance

_CAPITAL = r"(?:\b(?:al|el|ad|an|ar|as|az|d)['’-])?\p{Lu}[\p{L}\p{M}'’-]*+"
_NAME = regex.compile(
    rf"(?:\p{{Lu}}\. ?)+\p{{Lu}}\b\.?|(?:(?:St|Mt|Ft)\. )?{_CAPITAL}(?: (?:(?:of|of the|de|del|do|da|la|le|es|am"
    rf"|upon|on|and) )?{_CAPITAL}){{0,5}}"
)
_JOINED = regex.compile(r" (?:of the|of|and|on) |['’]s\b ?")
_STREET = regex.compile(
    r" (?:street|st|road|rd|avenue|ave|drive|dr|boulevard|blvd|lane|ln|highway|hwy|parkway|court|ct|way|circle"
    r"|terrace|place|"
    r"square|trail|pike|freeway|expressway|river|sea|ocean|creek|apartments?|streets|avenues)$"
)
_HAN_STREET = regex.compile(r"[东西南北中]?(?:路|街|大道|大街|高速|河|江|海峡)")
_DIRECTION = regex.compile(
    r"^(?:(?:north|south)?(?:east|west)?(?:ern)?|central|downtown|greater|upper|lower|the|in|near|metro) "
)
_KIND_AFTER = regex.compile(r"[ ](?:province|state|region|oblast|governorate|prefecture|county|district|parish)\b")
_KIND_BEFORE = regex.compile(r"\b(?:province|state|region) of $", regex.IGNORECASE)
_AREA = regex.compile(r"province|state|region|oblast|governorate|prefecture|territory|department|省|州|邦|自治区")
_DISTRICT = regex.compile(r"county|district|parish|县|区|郡")
_AMERICAN = regex.compile(
    r"\b(?:[Ss]heriff|\d00 block of|District Attorney|State (?:Police|Patrol|Troopers?))\b|\b911\b"
)
_TOWN = r"(?<town>(?:(?:St|Ft|Mt)\. )?\p{Lu}\p{Ll}+(?: (?!Police|Fire|Metro)\p{Lu}\p{Ll}+){0,2})"
_LOCAL = regex.compile(
    rf"\b{_TOWN} (?:Metro(?:politan)? )?(?:[Pp]olice|PD|Fire|firefighters|officers?|detectives|home|house|apartment"
    r"|neighbou?rhood)\b"
    r"|\b(?:[Pp]olice|home|house|apartment|neighbou?rhood|Street|Avenue|Road|Drive|Lane) in (?:(?:north|south)?"
    rf"(?:east|west)? )?{_TOWN}"
)
_SETTING_REACH = 3000
_LONGEST_HAN_NAME = 12
_IN_FULL = {"st": "saint", "ft": "fort"}
_POSSESSIVE = regex.compile(r"['’]s\b")
_TRAILING = regex.compile(rf", ({_NAME.pattern})")
_SPECIFICITY = {None: 0, "country": 1, "region": 2, "district": 3, "town": 4}


class Where(NamedTuple):
    """A place as a document gives it. `site` is the place itself if `exact`, else the smallest known one around it."""

    name: str
    site: Site | None = None
    exact: bool = False
    #: The folded names in it, by which places that the gazetteer lacks are compared.
    keys: tuple[str, ...] = ()

    @property
    def specificity(self) -> int:
        return _SPECIFICITY[self.site and self.site.precision]

    def contains(self, other: Where) -> bool:
        if self.site and other.site:
            # Two hamlets of one region are two places.
            unknown = not self.exact and self.keys[0] not in other.keys
            return not unknown and contains(self.site, other.site)
        return fold(self.name) == fold(other.name) or (bool(self.keys) and not self.site and self.keys[0] in other.keys)

    def to_place(self) -> Place:
        if not (site := self.site):
            return Place(self.name)
        name, known = (site.name, site.id) if self.exact else (self.name, None)
        return Place(name, site.precision, site.region_name, site.country, site.latitude, site.longitude, known)


class _Part(NamedTuple):
    """One name within a place phrase, and the sites that it could mean with the prior weight of each."""

    key: str
    sites: dict[Site, float]


class PlaceReader:
    """Resolves the place phrases of one document."""

    def __init__(self, gazetteer: Gazetteer, text: str) -> None:
        self._gazetteer, self._text = gazetteer, text
        self._known: dict[str, Where] = {}

    def _sites(self, key: str, kind: str = "") -> dict[Site, float]:
        """Weights are in powers of ten of population. A stated kind, such as "province", rules out the others."""
        found, entries = {}, self._gazetteer.find(key)
        for site, main in entries:
            size = math.log10(max(site.population, 3000 if site.precision == "district" else 300))
            # A town is meant more often than the region named after it.
            found[site] = (
                size
                + 0.8 * math.log10((2 + site.fame) / 30)
                - 1.3 * (not main)
                + {"country": 0.9, "region": -0.3}.get(site.precision, 0)
            )
        towns = {s.region: found[s] for s, main in entries if main and s.precision == "town" and s.population > 20_000}
        for site in found:
            if site.precision == "region" and site.region in towns and not _AREA.search(kind):
                found[site] = min(found[site], towns[site.region] - 0.5)
        wanted = ("region", "district") if _AREA.search(kind) else ("district",) if _DISTRICT.search(kind) else ()
        return {site: weight for site, weight in found.items() if site.precision in wanted} or found

    def is_known(self, name: str) -> bool:
        return fold(name) in self._gazetteer.major and max(self._sites(fold(name)).values(), default=0) > 5.5

    def _lookup(self, key: str, kind: str = "") -> _Part:
        first, _, rest = key.partition(" ")
        for spelling in (key, f"{_IN_FULL.get(first, first)} {rest}", _DIRECTION.sub("", key)):
            if sites := self._sites(spelling, kind):
                return _Part(spelling, sites)
        if (suffix := KIND.search(key)) and (sites := self._sites(short := key[: suffix.start()], suffix[0])):
            return _Part(short, sites)
        return _Part(key, {})

    def _english_parts(self, text: str) -> Iterator[_Part]:
        for found in _NAME.finditer(text):
            key = fold(found[0])
            kind = _KIND_AFTER.match(text, found.end()) or _KIND_BEFORE.search(text[: found.start()])
            if _DIRECTION.fullmatch(f"{key} "):
                continue
            if text[: found.start()].rstrip().endswith(",") and (state := self._sites(f", {key.replace(' ', '')}")):
                yield _Part(key, state)
            elif (part := self._lookup(key, kind[0].lower() if kind else "")).sites:
                # "Police", "Hospital" and "Church" are towns somewhere.
                if " " in key or not is_common(key) or key in self._gazetteer.major or "," in text:
                    yield part
            elif _STREET.search(key):
                yield _Part(key, {})
            elif len(pieces := _JOINED.split(found[0])) > 1:
                for piece in pieces:
                    yield from self._english_parts(piece)
            elif not all(map(is_common, key.split())) or " " in key:
                yield from self._leading_town(key)

    def _leading_town(self, key: str) -> Iterator[_Part]:
        """The town in "Glasgow Airport". Only a large one counts: buildings bear people's names too."""
        words = key.split()
        for length in range(len(words) - 1, 0, -1):
            name = " ".join(words[:length])
            if name in self._gazetteer.major and all(map(is_common, words[length:])):
                sites = {s: w for s, w in self._sites(name).items() if w > 5.5 or self._support(s, name) > 1}
                if sites:
                    yield _Part(name, sites)
                    return
        yield _Part(key, {})

    def _chinese_parts(self, text: str) -> list[_Part]:
        parts: list[_Part] = []
        at = 0
        while at < len(text) - 1:
            for end in range(min(len(text), at + _LONGEST_HAN_NAME), at + 1, -1):
                key = text[at:end]
                kind = KIND.search(key)
                short = key[: kind.start()] if kind else key
                sites = self._sites(key, kind[0] if kind else "") or (self._sites(short, kind[0]) if kind else {})
                # Two characters in the middle of a phrase are a small town's name only by chance.
                likely = kind or key in self._gazetteer.major or len(key) > 2 or at == 0 or parts
                if sites and likely and not _HAN_STREET.match(text, end):
                    if kind and kind[0] == "县":  # The data gives a county's name to its seat, which may have another.
                        sites = {
                            site._replace(name=key) if site.precision == "town" else site: w
                            for site, w in sites.items()
                        }
                    parts.append(_Part(short, sites))
                    at = end
                    break
            else:
                at += 1
        # After a known place, a minor one that does not lie in it is an ordinary word.
        inside = [
            part for n, part in enumerate(parts)
            if n == 0 or (part.key in self._gazetteer.major and max(part.sites.values()) > 5.5)
            or any(_holds(outer, site) for before in parts[:n] for outer in before.sites for site in part.sites)
        ]  # fmt: skip
        return inside[::-1]

    def _parts(self, text: str) -> list[_Part]:
        """The names in a phrase, the most local first as far as the language's order tells."""
        text = squeeze(simplify(text[:300]))
        text = compiled(r"\p{Lu}[\p{Lu}'’]{3,}|(?<=\p{Lu}{4} )\p{Lu}{2,3}\b|\b\p{Lu}{2,3}(?= \p{Lu}{4})").sub(
            lambda word: word[0].capitalize(),
            text,
        )
        return self._chinese_parts(text) if HAN.search(text) else list(self._english_parts(text))

    def _names_in_text(self) -> Iterator[str]:
        major = self._gazetteer.major
        for found in _NAME.finditer(self._text):
            words = fold(_POSSESSIVE.sub("", found[0])).split()
            runs = (
                " ".join(words[a:b]) for a in (0, 1) for b in range(len(words), a, -1) if a == 0 or is_common(words[0])
            )
            key = next((run for run in runs if run in major), None)
            rest = words[len(key.split()) :] if key else []
            if key and not is_common(key) and (not rest or is_common(rest[0])) and not _STREET.search(" ".join(words)):
                yield key
            elif self._text[max(0, found.start() - 2) : found.start()] == ", " and self._text[
                found.end() - 1 : found.end() + 1
            ].count("."):
                yield f", {''.join(words)}"
        for run in () if self._text.isascii() else compiled(r"\p{Han}{2,}").findall(simplify(self._text)):
            yield from (
                run[n : n + size] for n in range(len(run) - 1) for size in (2, 3, 4, 5) if run[n : n + size] in major
            )

    @cached_property
    def mentioned(self) -> dict[str, tuple[Site, int]]:
        """The likeliest site of each well-known name in the document, and how often it occurs."""
        counts = Counter(self._names_in_text())
        found = {key: sites for key in counts if (sites := self._sites(key))}
        return {key: (max(sites, key=sites.__getitem__), counts[key]) for key, sites in found.items()}

    @cached_property
    def _distinct_mentioned(self) -> list[tuple[str, Site]]:
        ranked = sorted(self.mentioned.items(), key=lambda item: -item[1][1])
        return [(key, site) for key, (site, _) in ranked[:60]]

    @cached_property
    def _american(self) -> bool:
        return bool(_AMERICAN.search(self._text))

    @cached_property
    def setting(self) -> tuple[Span, Where] | None:
        """The one town whose police, hospitals or residents a local report speaks of, and where it first does."""
        counts: Counter[Site] = Counter()
        first: dict[Site, tuple[Span, Where]] = {}
        for found in _LOCAL.finditer(self._text, 0, _SETTING_REACH):
            where = self(found["town"], self._text[found.end("town") : found.end("town") + 40])
            if where.site and where.exact and where.site.precision == "town" and fold(found["town"]) == where.keys[0]:
                counts[where.site] += 1
                first.setdefault(where.site, (found.span("town"), where))
        ranked = counts.most_common(2)
        return first[ranked[0][0]] if ranked and (len(ranked) == 1 or ranked[0][1] >= 2 * ranked[1][1]) else None

    def _support(self, site: Site, own_key: str) -> float:
        """How strongly the document's other places point to a site."""
        best = 1.2 if site.country == "US" and self._american else 0.0
        for key, other in self._distinct_mentioned:
            if key != own_key and other.country == site.country:
                near = other.precision == "town" and (distance(site, other) or 1e9) < 100
                same_region = site.region is not None and other.region == site.region
                # A small town's name in running text is as often a person's.
                trust = 0.4 if other.precision == "town" and other.population < 150_000 else 1.0
                best = max(best, trust * (2.6 if near or same_region else 1.4 if other.precision == "country" else 0.8))
        return best

    def _choose(self, part: _Part, others: list[_Part]) -> Site | None:
        def around(site: Site) -> int:
            return sum(any(_holds(outer, site) for outer in other.sites) for other in others)

        # "Paris, Texas" is in Texas or it is not known, whatever the size of the other Paris.
        areas = [
            o for o in others if o.sites and max(o.sites, key=o.sites.__getitem__).precision in ("country", "region")
        ]
        scores = {
            site: weight + 4 * around(site) + self._support(site, part.key)
            for site, weight in part.sites.items()
            if not areas or site.precision == "country" or around(site) or (site.precision == "region" and weight > 5.5)
        }
        if not scores:
            return None
        best = max(scores, key=lambda site: (scores[site], site.id))
        rivals = [score for site, score in scores.items() if site.region != best.region and not contains(best, site)]
        # An obscure namesake abroad is likelier to be a neighbourhood that the gazetteer lacks.
        foreign = scores[best] < 4.3 and any(
            s.country != best.country and k != part.key for k, s in self._distinct_mentioned
        )
        unsupported = scores[best] == part.sites[best]
        # So is, in a local report, a middling town far from every other place in it.
        elsewhere = [s for k, s in self._distinct_mentioned if k != part.key and s.country == best.country and s.region]
        stray = self._american and best.precision == "town" and best.population < 200_000 and not around(best)
        stray = (
            stray
            and bool(elsewhere)
            and all(s.region != best.region and (distance(s, best) or 1e9) > 150 for s in elsewhere)
        )
        close_call = bool(rivals) and scores[best] - max(rivals) < 0.45
        return None if close_call or (foreign and unsupported) or stray or scores[best] < 1.5 else best

    def __call__(self, value: str, after: str = "") -> Where:
        """`after` is the text that follows the phrase, which may go on with ", Texas"."""
        name = squeeze(value)
        trailing = _TRAILING.match(after)
        phrase = f"{name}, {trailing[1]}" if trailing else name
        if phrase not in self._known:
            own, parts = self._parts(name), self._parts(phrase)
            context = [p for p in parts[len(own) :] if any(_holds(a, s) for a in p.sites for o in own for s in o.sites)]
            self._known[phrase] = self._resolve(name, own, context)
        return self._known[phrase]

    def _resolve(self, name: str, parts: list[_Part], context: list[_Part]) -> Where:
        keys = tuple(part.key for part in parts)
        chosen = [self._choose(part, [o for o in parts + context if o is not part]) for part in parts]
        found = [(n, site) for n, site in enumerate(chosen) if site]
        if not found:
            # Of a phrase around a name that several places bear, the name is what can be kept.
            shared = next((part.key for part in parts if part.sites and part.key.isascii()), None)
            spelt = shared and compiled(rf"(?i)\b{regex.escape(shared)}\b").search(name)
            return Where(spelt[0], keys=(shared or "", *keys)) if spelt else Where(name, keys=keys)
        first, site = found[0]
        for n, other in found[1:]:
            if other.id != site.id and contains(site, other) and not contains(other, site):
                first, site = n, other
        if site.latitude is None:
            site = self._with_position(site, keys[first])
        return Where(name, site, first == 0 or site.precision == "town" or chosen[0] is not None, keys)

    def _with_position(self, district: Site, key: str) -> Site:
        """Districts come without coordinates. One that is named after a town of its region takes the town's."""
        towns = [s for s in self._sites(KIND.sub("", key)) if s.precision == "town" and s.region == district.region]
        if district.country == "US" or len(towns) != 1:
            return district
        return district._replace(latitude=towns[0].latitude, longitude=towns[0].longitude)


def _holds(outer: Site, inner: Site) -> bool:
    """Containment as an address states it: a Chinese city also holds the towns of its prefecture."""
    if outer.id == inner.id:
        return False
    wide = outer.precision == "town" and outer.country == "CN" and outer.region == inner.region
    return contains(outer, inner) or (wide and inner.precision != "region" and outer.population > inner.population)
