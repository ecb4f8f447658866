"""Invented one-sentence reports, with look-alike events beside them.

The labelled corpora hold few dated reports, few short ones and no pair across languages. These teach the link model
what dates, places, names and figures are worth when a report offers nothing else.
"""

from __future__ import annotations

import random
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path

import yaml

from ..normalise.atlas import Site
from ..normalise.gazetteer import Gazetteer
from ..records import Document
from ..text import HAN

_SYLLABLES = [
    "bal", "cor", "dan", "fel", "gar", "hen", "jol", "kam", "lin", "mor", "nev", "pol", "ras", "sil", "tor", "val",
    "wen", "zar", "ek", "ia", "on", "us", "ani", "ero",
]  # fmt: skip
_GIVEN = [
    "Adam", "Bela", "Carla", "Dmitri", "Elena", "Farid", "Greta", "Hugo", "Ines", "Jonas", "Keiko", "Liam", "Maya",
    "Nadia", "Omar", "Priya", "Rosa", "Samuel",
]  # fmt: skip
_SURNAMES, _HAN_GIVEN, _HAN_FIRMS = "王李张刘陈杨赵周徐孙", "伟芳娜敏静磊洋勇艳杰涛超霞平刚", "恒瑞泰丰盛隆宏远骏驰岚曜"
_Town = tuple[Site, str]


@dataclass(frozen=True)
class _Story:
    kind: str
    town: _Town
    day: date
    count: int
    names: dict[str, str]
    languages: tuple[str, ...]


class _Inventor:
    def __init__(self, gazetteer: Gazetteer, seed: int) -> None:
        self._random = random.Random(seed)
        self._templates: dict[str, list[str]] = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
        named = {
            site: key
            for key in sorted(gazetteer.major, reverse=True)
            if HAN.search(key)
            for site, _ in gazetteer.find(key)
        }
        self._towns = sorted(
            (s, key)
            for s, key in named.items()
            if s.precision == "town" and s.population > 200_000 and s.name.isascii()
        )

    def _names(self, chinese: bool) -> dict[str, str]:
        pick = self._random

        def word() -> str:
            return "".join(pick.sample(_SYLLABLES, pick.choice([2, 3]))).capitalize()

        people = [
            pick.choice(_SURNAMES) + "".join(pick.sample(_HAN_GIVEN, 2))
            if chinese
            else f"{pick.choice(_GIVEN)} {word()}"
            for _ in "ab"
        ]
        firms = ["".join(pick.sample(_HAN_FIRMS, 2)) + "集团" if chinese else word() for _ in "ab"]
        return dict(zip(("person", "other", "company", "rival"), people + firms, strict=True))

    def story(self) -> _Story:
        pick = self._random
        languages = pick.choice([("en",)] * 4 + [("zh",), ("en", "zh"), ("en", "zh")])
        day = date(2015, 1, 1) + timedelta(pick.randrange(3000))
        return _Story(
            pick.choice(sorted(self._templates)),
            pick.choice(self._towns),
            day,
            pick.randint(3, 90),
            self._names(languages == ("zh",)),
            languages,
        )

    def look_alike(self, story: _Story) -> _Story:
        """Another event of the same kind that shares some of the first one's particulars."""
        pick, fresh = self._random, self._names(story.languages == ("zh",))
        neighbours = [town for town in self._towns if town[0].country == story.town[0].country and town != story.town]
        first = self._templates[story.kind][0]
        has_names = any(f"{{{slot}}}" in first for slot in fresh)
        # Two firms' deals may share one party, never both.
        kept = (
            {"company": story.names["company"]}
            if ("{rival}" in first or "{person}" in first) and pick.random() < 0.5
            else {}
        )
        other = replace(story, names=fresh | kept, count=pick.choice([story.count, *pick.sample(range(3, 91), 4)]))
        change = pick.choice(["names"] * 3 * has_names + ["place", "date", "both"])
        if change in ("place", "both"):
            other = replace(other, town=pick.choice(neighbours or self._towns))
        if change in ("date", "both"):
            other = replace(other, day=story.day + timedelta(pick.choice([2, 3, 3, 5, 8, 15, 40, 200])))
        return other

    def _date(self, day: date, published: date | None, chinese: bool) -> str:
        pick = self._random
        day += timedelta(pick.choice([0] * 24 + [-1, 1]))
        options = [f"{day.month}月{day.day}日，", f"{day.year}年{day.month}月{day.day}日，"]
        if not chinese:
            options = [f" on {day:%B} {day.day}", f" on {day.day} {day:%B}", f" on {day:%B} {day.day}, {day.year}"]
        lag = (published - day).days if published else -1
        if 0 <= lag < 6 and not chinese:
            options += [f" on {day:%A}"] * 3
        if lag in (0, 1):
            options.append((("今天，", "昨天，") if chinese else (" today", " yesterday"))[lag])
        return pick.choice(options) if pick.random() < 0.8 else ""

    def reports(self, story: _Story, name: str) -> list[Document]:
        pick, documents, count = self._random, [], story.count
        dated = pick.random() < 0.8
        for n, lag in enumerate(
            sorted(pick.choices([0] * 6 + [1] * 4 + [2, 2, 3, 3, 5, 5, 20, 90], k=pick.randint(1, 4)))
        ):
            chinese = pick.choice(story.languages) == "zh"
            template = pick.choice([t for t in self._templates[story.kind] if bool(HAN.search(t)) == chinese])
            if template.startswith("?"):
                template, lag = template[1:], -pick.choice([3, 10, 30, 60, 120, 250])
            published = story.day + timedelta(lag) if dated and pick.random() < 0.93 else None
            if n and story.kind.startswith(("attack", "accident", "disaster", "fire")) and pick.random() < 0.5:
                count += pick.randint(1, 2 * count)
            names = dict(story.names)
            if pick.random() < 0.25:
                names["person"] = names["person"].rpartition(" ")[2]
            site, han = story.town
            at = f"在{han}" if chinese else f" {pick.choice(['in', 'in', 'near'])} {site.name}"
            text = template.format(
                **names, n=count, at=at if pick.random() < 0.9 else "", on=self._date(story.day, published, chinese)
            )
            fields = {"story": name, "type": story.kind.split()[0]}
            documents.append(Document(f"{name}-{n}", text, str(published) if published else None, fields=fields))
        return documents


def invented_reports(gazetteer: Gazetteer, stories: int, seed: int = 0) -> list[Document]:
    """Documents whose `story` field names their event, and whose `type` field gives its type."""
    inventor, documents = _Inventor(gazetteer, seed), []
    for n in range(stories):
        story = inventor.story()
        documents += inventor.reports(story, f"invented-{n}a") + inventor.reports(
            inventor.look_alike(story), f"invented-{n}b"
        )
    return documents
