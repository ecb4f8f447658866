"""Which pages tell of one event, and of which of CLES's nine categories."""

from __future__ import annotations

from functools import lru_cache

import mwparserfromhell
import regex

from ..schema import Category
from ..text import simplify
from .dump import Page
from .wikitext import sections

#: Infobox names in lower case and simplified script, without "Infobox" or spaces. The first match wins.
_NAMES: dict[Category, str] = {
    "accident": r".*(accident|crash|shipwreck|空难|事故)|(aircraft|airliner)(occurrence|incident)|航空事件",
    "attack": r".*(attack|conflict|massacre|袭击|冲突)|battle|war|(military)?operation|战争|战役|军事行动|屠杀",
    "disaster": r".*(earthquake|flood|wildfire|eruption|oilspill|tsunami|disaster|storm|outbreak|地震|灾害|灾难)|"
    r"(hurricane|tropicalcyclone|typhoon)(small)?|weatherevent|tornado|famine|pandemic|epidemic|heatwave|"
    r"台风|热带气旋|洪水|[水火]灾|火山[爆喷]发|疫情|海啸",
    "election": r".*(elections?|referendum|选举|公投)|公民投票",
    "award": r".*(awards?|contest|pageant|颁奖典礼|颁奖礼)|奖项?|选美|歌唱比赛",
    "general": r"newsevent|concert(tour)?|summit(meeting)?|(nationalpolitical)?convention|conference|.*festival|"
    r"新闻事件|演唱会|峰会|会议|电影节|影展|音乐节",
    "other": r"(solar|lunar)eclipse\d?|.*(weapons?|explosive)test|spaceflight|[日月]食|核试验|太空任务|航天任务",
    "unknown": r"(historic(al)?)?event|(历史)?事件",
    "sport": r"(?!recurring|holiday).*(match|draft|finals?|championships?|champ|competition|tournament|race|racereport|"
    r"grandprix|event|比赛|赛事|运动会|锦标赛|选秀)|(olympic|paralympic)?games|halftimeshow|(indy|daytona)500|"
    r".*(ball|nfl|nba|hockey|single|allstar|bowl|yearly|outdoor)game|奥运会",
}
_PATTERNS = {category: regex.compile(names) for category, names in _NAMES.items()}
_TEMPLATE = regex.compile(r"\{\{([^{}|]{1,80})\|")
_PREFIX = regex.compile(r"^(?:template|模板):")
_MARK = regex.compile(r"infobox|(?:信息|资讯|讯息)框")
#: The Chinese Wikipedia also has infoboxes that are named by their subject alone.
_BARE = frozenset({"earthquake", "地震", "军事冲突", "战争", "战役", "选举", "空难", "恐怖袭击", "历史事件"})
_LIST = regex.compile(r"^(?:Lists?|Timeline) of |\(disambiguation\)$|(?:列表|年表|消歧义\))$")
_EDITION = regex.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)|\d(?:st|nd|rd|th)\b|第.{1,5}[届次回]")
_DATE_FIELD = regex.compile(
    r"(?!first|last|next|prev|birth|death|found|establish)(?:.*(?:dates?\d?|日期|时间)|time(?:stamp)?|year|formed"
    r"|start)"
)
_YEAR = regex.compile(r"\d{3,4}|\d\W*(?:BC|AD|CE|年)|AD\W*\d")


@lru_cache(maxsize=1 << 14)
def _infobox_name(template: str) -> str | None:
    name = regex.sub(r"[\s_-]+", "", _PREFIX.sub("", simplify(template).strip().casefold()))
    return _MARK.sub("", name) if _MARK.search(name) or name in _BARE else None


def infobox(page: Page) -> str | None:
    """The name of the first infobox above the first heading. A later one is about a part of the page."""
    names = (_infobox_name(found[1]) for found in _TEMPLATE.finditer(next(sections(page.text))))
    return next(filter(None, names), None)


@lru_cache(maxsize=1 << 14)
def category_of(name: str) -> Category | None:
    return next((category for category, pattern in _PATTERNS.items() if pattern.fullmatch(name)), None)


def is_one_event(page: Page, name: str) -> bool:
    """Lists, prizes and yearly races have events' infoboxes too. One event has a year in its title or its date."""
    title = simplify(page.title)
    if _LIST.search(title):
        return False
    if _EDITION.search(title):
        return True
    if name in ("award", "奖", "奖项"):  # Its date is that of the first award.
        return False
    lead = mwparserfromhell.parse(next(sections(page.text)), skip_style_tags=True)
    return any(
        _DATE_FIELD.fullmatch(simplify(field.name.strip()).casefold()) and _YEAR.search(str(field.value))
        for template in lead.ifilter_templates()
        if _infobox_name(str(template.name)) == name
        for field in template.params
    )
