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
_PEOPLE = ["man/男子", "woman/女子", "boy/男孩", "girl/女孩", "34-year-old man/34岁男子", "61-year-old woman/61岁女子"]
_BUILDINGS = ["factory/工厂", "hotel/酒店", "hospital/医院", "warehouse/仓库", "restaurant/餐厅", "supermarket/超市"]
#: Days from an event to a report of it.
_LAGS = [0] * 6 + [1] * 4 + [2, 2, 3, 3, 5, 5, 20, 90]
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
        described = [pick.choice(_PEOPLE), pick.choice(_BUILDINGS)]
        return dict(
            zip(("person", "other", "company", "rival", "who", "site"), people + firms + described, strict=True)
        )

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
        has_names = any(f"{{{slot}}}" in first and fresh[slot][-1] != story.names[slot][-1] for slot in fresh)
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
            gaps = [15, 25, 40, 200] + [2, 3, 3, 5, 8] * (story.kind != "protest")
            other = replace(other, day=story.day + timedelta(pick.choice(gaps)))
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

    def _text(self, story: _Story, template: str, published: date | None) -> str:
        pick, chinese = self._random, bool(HAN.search(template))
        headlines = [t[1:] for t in self._templates[story.kind] if t[0] == "#" and bool(HAN.search(t)) == chinese]
        if headlines and template[0] != "?" and pick.random() < 0.3:
            template = f"{pick.choice(headlines)}\n{template}"
        names = {slot: name.split("/")[chinese] if "/" in name else name for slot, name in story.names.items()}
        if pick.random() < 0.25:
            names["person"] = names["person"].rpartition(" ")[2]
        site, han = story.town
        at = f"在{han}" if chinese else f" {pick.choice(['in', 'in', 'near'])} {site.name}"
        on = self._date(story.day, published, chinese)
        return template.removeprefix("?").format(**names, n=story.count, at=at if pick.random() < 0.9 else "", on=on)

    def reports(self, story: _Story, name: str) -> list[Document]:
        pick, documents = self._random, []
        dated, fields = pick.random() < 0.8, {"story": name, "type": story.kind.split()[0]}
        for n, lag in enumerate(sorted(pick.choices(_LAGS, k=pick.randint(1, 4)))):
            chinese = pick.choice(story.languages) == "zh"
            templates = [t for t in self._templates[story.kind] if t[0] != "#" and bool(HAN.search(t)) == chinese]
            template = pick.choice(templates)
            if template[0] == "?":
                lag = -pick.choice([3, 10, 30, 60, 120, 250])
            if n and story.kind.startswith(("attack", "accident", "disaster", "fire")) and pick.random() < 0.5:
                story = replace(story, count=story.count + pick.randint(1, 2 * story.count))
            if n and story.kind == "protest":
                story = replace(story, day=story.day + timedelta(pick.choice([0, 0, 1, 1, 2])))
            published = story.day + timedelta(lag) if dated and pick.random() < 0.93 else None
            text = self._text(story, template, published)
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
