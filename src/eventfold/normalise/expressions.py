"""What a time expression says, in English or Chinese, before it is resolved against any date."""

from __future__ import annotations

from functools import lru_cache
from typing import Any, Literal, NamedTuple

import regex

from ..text import HAN, compiled, simplify, squeeze
from . import numerals

Unit = Literal["day", "weekend", "week", "month", "year"]


class Expression(NamedTuple):
    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    #: "Last year" is a shift of -1 in the unit "year".
    unit: Unit | None = None
    shift: int | None = None
    #: "Two weeks ago" is counted; "last week" is a week of the calendar.
    counted: bool = False
    #: -1 for "last Friday", 1 for "next Friday".
    direction: int = 0
    #: Whether the shift is from the date last mentioned, as in "the next day".
    anaphoric: bool = False


_MONTHS = (
    "jan(?:uary)? feb(?:ruary)? mar(?:ch)? apr(?:il)? may june? july? aug(?:ust)? sep(?:t|tember)? oct(?:ober)? "
    "nov(?:ember)? dec(?:ember)?"
)
_WEEKDAYS = "mon(?:day)? tue(?:s|sday)? wed(?:nesday)? thu(?:rs?|rsday)? fri(?:day)? sat(?:urday)? sun(?:day)?"
_MONTH, _WEEKDAY = (regex.compile(r"\b(?:(" + ")|(".join(names.split()) + r"))\b") for names in (_MONTHS, _WEEKDAYS))
_CLOCK = regex.compile(
    r"\b\d{1,2}(?:[:.]\d\d){0,2} ?(?:[ap]\.? ?m\b\.?|o'clock)|(?<![\d:])\d{1,2}:\d\d(?::\d\d)?|\b\d{3,4} ?(?:gmt"
    r"|utc|hrs|hours|local|[a-z]{1,2}[sd]t)\b"
    r"|^\d{4}(?= ?\(\d{4} ?(?:gmt|utc))"
)
_YEAR = r"(?<![\d.])(1\d{3}|2[01]\d\d)(?!\d)"
_DAY = regex.compile(r"(?<![\d.])(\d\d?)(?:st|nd|rd|th)?(?![\w:])")
_UNITS = "day|night|morning|evening|afternoon|weekend|week|month|year"
_NAMED_DAYS = {
    "day before yesterday|前天|前日|前晚": -2, "day after tomorrow|后天": 2, "yesterday|last night|last evening|昨": -1,
    "tomorrow|明[天日晚早晨]": 1, "today|tonight|this (?:morning|afternoon|evening)|今[天日晚早晨夜]": 0,
}  # fmt: skip
_HOLIDAYS = {
    "christmas eve|平安夜": (12, 24), "christmas day|圣诞节": (12, 25), "boxing day": (12, 26),
    "new year.?s eve": (12, 31), "new year.?s day|元旦": (1, 1), "halloween": (10, 31), "valentine.?s day": (2, 14),
    "fourth of july": (7, 4),
}  # fmt: skip
_HAN_SHIFTS: dict[str, tuple[Unit, int, bool]] = {
    "(?:同|当|该|那|是)一?年": ("year", 0, True), "(?:次|翌|隔|第二)年": ("year", 1, True),
    "(?:同|当|该)月": ("month", 0, True), "(?:次|翌)月": ("month", 1, True),
    "(?:同|当|那|是)一?[天日晚夜]": ("day", 0, True), "(?:次|翌|隔|第二)[天日]": ("day", 1, True),
    "前一[天日]": ("day", -1, True), "大前年": ("year", -3, False), "前年": ("year", -2, False),
    "去年|上一?年": ("year", -1, False), "今年|本年": ("year", 0, False), "明年": ("year", 1, False),
    "上个?月": ("month", -1, False), "本月|这个?月": ("month", 0, False), "下个?月": ("month", 1, False),
    "上个?周末": ("weekend", -1, False), "(?:本|这个?)周末": ("weekend", 0, False), "下个?周末": ("weekend", 1, False),
    "上个?(?:周|星期|礼拜)": ("week", -1, False), "(?:本|这个?)(?:周|星期|礼拜)": ("week", 0, False),
    "下个?(?:周|星期|礼拜)": ("week", 1, False),
}  # fmt: skip
_HAN_UNITS: dict[str, Unit] = {"天": "day", "日": "day", "周": "week", "星期": "week", "月": "month", "年": "year"}
_CONNECTOR = regex.compile(
    r" (?:to|through(?: to)?|until|till|and) | ?[–—~] ?| ?- ?(?=\d)|(?<=\d) ?- ?|(?<!截)[至到]|(?<=[日号月年])-"
)


def _named(text: str) -> dict[str, Any]:
    for pattern, (month, day) in _HOLIDAYS.items():
        if compiled(pattern).search(text):
            return {"month": month, "day": day}
    shift = next((shift for pattern, shift in _NAMED_DAYS.items() if compiled(pattern).search(text)), None)
    return {} if shift is None else {"unit": "day", "shift": shift}


def _english_shift(text: str) -> dict[str, Any]:
    if found := compiled(
        rf"(^|\ban? |{numerals.ENGLISH} )(day|week|month|year)s?(?<!^\w+s) (ago|earlier|before|prior|later|after)$"
    ).search(
        text,
    ):
        steps = 1 if found[1] in ("", "a ", "an ") else int(numerals.english(found[1].strip()))
        if (
            compiled(r"more than|over|less than|nearly|almost|about|around|some|half").search(text)
            and found[2] != "week"
        ):
            return {}
        sign = 1 if found[3] in ("later", "after") else -1
        return {"unit": found[2], "shift": sign * steps, "counted": True, "anaphoric": found[3] != "ago"}
    found = compiled(rf"\b(last|past|this|next|coming|that|same|following|previous) ({_UNITS})\b").search(text)
    if not found or (found[1] == "past" and found[2] != "weekend"):
        return {"unit": "weekend"} if "weekend" in text else {}
    word, unit = found[1], found[2] if found[2] in ("weekend", "week", "month", "year") else "day"
    shift = -1 if word in ("last", "past", "previous") else int(word in ("next", "coming", "following"))
    anaphoric = word in ("that", "same", "following", "previous") or unit == "day" or "the next" in text
    if unit == "weekend" and not anaphoric:
        return {"unit": unit, "direction": shift}
    return {"unit": unit, "shift": shift, "anaphoric": anaphoric}


def _english(text: str) -> Expression:
    parts = _named(text) or _english_shift(text)
    year, month, weekday = compiled(_YEAR).search(text), _MONTH.search(text), _WEEKDAY.search(text)
    if year:
        parts = {name: parts[name] for name in ("month", "day") if name in parts} | {"year": int(year[1])}
    if weekday:
        parts["weekday"] = (weekday.lastindex or 1) - 1
    if month:
        parts["month"] = month.lastindex
        if not year and compiled(r"\bthat\b").search(text) and "shift" not in parts:
            parts |= {"unit": "year", "shift": 0, "anaphoric": True}
    days = [
        int(day[1])
        for day in _DAY.finditer(text)
        if month or compiled(r"(?:\w+ )?(?:the )?\d+(?:st|nd|rd|th)").fullmatch(text)
    ]
    if days and not parts.get("counted"):
        parts["day"] = days[0]
    if (month or weekday) and "shift" not in parts:
        parts["direction"] = -bool(compiled(r"\b(?:last|past)\b(?! week)").search(text)) or int("next" in text)
    return Expression(**parts)


def _digits(numeral: regex.Match[str]) -> str:
    if len(numeral[0]) == 4 and "十" not in numeral[0]:
        return numeral[0].translate(str.maketrans("〇零○一二三四五六七八九", "000123456789"))
    return str(numerals.chinese(numeral[0].replace("○", "零")) or "?")


def _chinese(text: str) -> Expression:
    parts = _named(text)
    if weekday := compiled(r"(?:周|星期|礼拜)([一二三四五六日天])").search(text):
        parts["weekday"] = min(6, "一二三四五六日天".index(weekday[1]))
    for pattern, (unit, shift, anaphoric) in _HAN_SHIFTS.items():
        if "shift" not in parts and compiled(pattern).search(text):
            parts |= {"unit": unit, "shift": shift, "anaphoric": anaphoric}
    # A year of a reign counts from its start, and a lunar month is not the calendar's.
    text = compiled(r"(?:周|星期|礼拜)[一二三四五六日天]|第二").sub(" ", text.replace("元月", "1月"))
    text = compiled(r"[〇零○一二两三四五六七八九十百]{1,5}(?=个?[年月日号天周星])").sub(_digits, text)
    text = compiled(r"民国(\d{1,3})年").sub(lambda year: f"{int(year[1]) + 1911}年", text)
    if counted := compiled(r"(?<!\d)(\d{1,3})个?(天|日|周|星期|月|年)[之以]?([前后])").search(text):
        is_date = counted[2] == "日" or (counted[2] == "月" and "个" not in counted[0])
        if not is_date:
            steps = int(counted[1]) * (1 if counted[3] == "后" else -1)
            return Expression(unit=_HAN_UNITS[counted[2]], shift=steps, counted=True, anaphoric=steps > 0)
    year = compiled(r"(?<![\d前])(\d{3,4})年(?![代多来间])").search(text) or compiled(_YEAR).fullmatch(text)
    if year:
        parts = {name: parts[name] for name in ("month", "day") if name in parts} | {"year": int(year[1])}
    elif compiled(r"[\d元?]年").search(text):
        return Expression()
    if not compiled("农历|阴历|旧历|月初[一二三四五六七八九十]").search(text):
        for name, pattern in (("month", r"(?<!\d)(\d\d?)月"), ("day", r"(?<![\d第])(\d\d?)[日号]")):
            if found := compiled(pattern).search(text):
                parts[name] = int(found[1])
    if "周末" in text and "unit" not in parts:
        parts["unit"] = "weekend"
    if parts.get("unit") == "day" and "day" in parts:  # In 昨日(5日), the number says it best.
        parts = {name: parts[name] for name in ("month", "day") if name in parts}
    return Expression(**parts)


def _numeric(text: str) -> Expression | None:
    """A date in digits. One that could have the day or the month first keeps only its year."""
    if found := compiled(rf"{_YEAR} ?([-/.]) ?(\d\d?) ?\2 ?(\d\d?)(?!\d)").search(text):
        return Expression(int(found[1]), int(found[3]), int(found[4]))
    if found := compiled(r"(?<!\d)(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(1\d{3}|2[01]\d\d)(?!\d)").search(text):
        low, high = sorted((int(found[1]), int(found[3])))
        return Expression(int(found[4]), low, high) if high > 12 or low == high else Expression(int(found[4]))
    return None


def _decade(text: str) -> list[Expression]:
    if found := compiled(r"(?<!\d)([12]\d\d)0(?:'?s\b|年代)").search(text):
        return [Expression(int(found[1]) * 10), Expression(int(found[1]) * 10 + 9)]
    if found := compiled(r"\D*([12]\d)(\d\d) ?[-–/] ?(\d\d)(?!\d)[^\d月]*").fullmatch(text):
        first, last = int(found[2]), int(found[3])
        if last > first and (last > 12 or last == first + 1):
            return [Expression(int(found[1]) * 100 + year) for year in (first, last)]
        return [Expression(int(found[1] + found[2]), last)] if last <= 12 else []
    return []


@lru_cache(maxsize=1 << 14)
def parse(text: str) -> tuple[Expression, ...]:
    """One expression, the two ends of a range, or nothing."""
    text = squeeze(simplify(text[:200])).lower()
    text = squeeze(_CLOCK.sub(" ", text))
    if compiled(r"\bb\.?c\.?e?\b|公元前|^前\d").search(text):
        return ()
    if numeric := _numeric(text):
        return (numeric,)
    if years := _decade(text):
        return tuple(years)
    read = _chinese if HAN.search(text) else _english
    sides = _CONNECTOR.split(text)
    if len(sides) == 2:
        first, last = (_range_end(side.strip(), read(side), read is _chinese, text) for side in sides)
        if first != Expression() != last:
            return first, last
    whole = read(text)
    return () if whole == Expression() else (whole,)


def _range_end(side: str, read: Expression, chinese: bool, whole: str) -> Expression:
    """A bare number at one end of a range is in the unit of the other: "March 3-5", "3至5月"."""
    if chinese:
        bare = compiled(r"(?<!\d)\d\d?$").search(side)
        unit = compiled(r"\d([月日号])").search(whole[len(side) :]) if bare else None
        if not (bare and unit):
            return read
        return read._replace(month=int(bare[0])) if unit[1] == "月" else read._replace(day=int(bare[0]))
    day = _DAY.search(side)
    return read._replace(day=int(day[1])) if day and read.day is None and _MONTH.search(whole) else read
