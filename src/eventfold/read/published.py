"""Publication dates, as people and programs write them in a column or at the top of a text."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta
from typing import Literal

import regex
from dateutil import parser

from ..errors import InputError
from ..text import simplify

DateOrder = Literal["dmy", "mdy"]
_ABSENT = {"", "-", "--", "?", "n/a", "na", "nan", "nat", "none", "null", "unknown", "undated", "#n/a", "未知", "无"}
_NUMERIC = regex.compile(r"(?<![\d:/.-])(\d{1,2})([/. -])\s?(\d{1,2})\2\s?(\d{4}|\d{2})(?![\d:])")
_YEAR_FIRST = regex.compile(r"(\d{4})\s*[-/.年]\s*(\d{1,2})(?:\s*[-/.月]\s*(\d{1,2})(?!\d)|\s*月?$)")
_NAMED_DAY = r"(?:\p{L}{3,9}\.? \d{1,2}(?:st|nd|rd|th)?,?|\d{1,2}(?:st|nd|rd|th)? \p{L}{3,9}\.?,?) \d{4}"
_DATE_LINE = regex.compile(
    r"[#*_> ]*(?:(?:date|published|posted|first published|发布时间|发布日期|日期)(?: on)?[:：*]* *[\"']?|by [^"
    r"|]{3,60}[|,·–—-] *)?"
    rf"(?:\p{{L}}{{3,6}}day,? )?({_NAMED_DAY}|\d{{4}}[-/年]\d\d?[-/月]\d\d?)日?(?:[T, |]+"
    rf"(?:at )?\d\d?:\d\d.{{0,16}})?[\"'*_ ]*",
    regex.IGNORECASE,
)
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def order_shown_by(values: Iterable[object]) -> DateOrder | None:
    """Whether a column puts the day or the month first, if its dates agree and one of them tells."""
    orders: set[DateOrder] = set()
    for value in values:
        if isinstance(value, str) and (found := _NUMERIC.search(value[:64])):
            if int(found[1]) > 12 >= int(found[3]):
                orders.add("dmy")
            elif int(found[3]) > 12 >= int(found[1]):
                orders.add("mdy")
    return orders.pop() if len(orders) == 1 else None


def _from_digits(digits: str) -> str:
    if len(digits) == 4:
        return f"{date(int(digits), 1, 1).year:04}"
    if len(digits) == 5:
        return str(_SPREADSHEET_EPOCH + timedelta(int(digits)))
    if len(digits) in (8, 14):
        return str(date(int(digits[:4]), int(digits[4:6]), int(digits[6:8])))
    if len(digits) in (9, 10, 12, 13):
        return str(datetime.fromtimestamp(int(digits) / (1 if len(digits) < 12 else 1000), UTC).date())
    raise ValueError(digits)


def _from_numeric(found: regex.Match[str], order: DateOrder | None) -> str:
    first, second, year = int(found[1]), int(found[3]), int(found[4])
    if first > 12 or (found[2] == "." and order is None and second <= 12):
        order = "dmy"
    elif second > 12 or first == second:
        order = "mdy"
    if order is None:
        raise AmbiguousDateError(
            f"the date {found[0]!r} could have the day or the month first. Pass --date-order dmy or --date-order mdy."
        )
    year += 0 if len(found[4]) == 4 else 2000 if year < 69 else 1900
    return str(date(year, second, first) if order == "dmy" else date(year, first, second))


def _from_words(text: str) -> str:
    # A part that the text lacks comes from the default, so two defaults show which parts it has.
    one, other = (parser.parse(text, default=datetime(*d), ignoretz=True) for d in ((2000, 1, 1), (2004, 3, 3)))
    if one.year != other.year:
        raise ValueError(text)
    parts = 1 if one.month != other.month else 2 if one.day != other.day or not regex.search(r"\d\D+\d", text) else 3
    return "-".join(str(one.date()).split("-")[:parts])


class AmbiguousDateError(InputError):
    """A date such as 03/04/2021, with nothing to say which number is the month."""


def parse_published(value: object, order: DateOrder | None = None) -> str | None:
    """The ISO form of a publication date, at the precision given and in its own time zone."""
    text = " ".join(simplify(str(value)[:100]).split()).lstrip("'")
    if value is None or text.casefold() in _ABSENT:
        return None
    try:
        if digits := regex.fullmatch(r"([0-9]+)(?:\.0+|(?<=[0-9]{5})\.[0-9]+)?年?", text):
            return _from_digits(digits[1])
        if found := _YEAR_FIRST.match(text):
            return str(date(int(found[1]), int(found[2]), int(found[3] or 1)))[: 10 if found[3] else 7]
        if found := _NUMERIC.search(text):
            return _from_numeric(found, order)
        return _from_words(text)
    except (ValueError, ArithmeticError, OSError, TypeError, IndexError) as error:
        raise InputError(f"{text!r} is not a date. Write it like 2021-03-04, or name another --date-field.") from error


def printed_date(text: str) -> str | None:
    """The date on a line of its own, or in a byline, at the top of a text."""
    lines = [line.strip() for line in text[:600].splitlines() if line.strip()]
    days = set()
    for line in lines[:6]:
        if len(line) < 120 and (found := _DATE_LINE.fullmatch(line)):
            try:
                days.add(parse_published(found[1]))
            except InputError:
                continue
    # Several dates are the headings of a diary or a timeline.
    return days.pop() if len(days) == 1 else None
