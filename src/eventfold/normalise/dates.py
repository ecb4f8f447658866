"""A time expression as an interval of days, resolved against the document's date and never the clock."""

from __future__ import annotations

import calendar
from datetime import date, timedelta
from typing import NamedTuple

from .expressions import Expression, Unit, parse


class When(NamedTuple):
    """The days that an event may have covered, at the precision that the text gives."""

    start: date
    end: date
    precision: Unit = "day"

    def __str__(self) -> str:
        length = {"month": 7, "year": 4}.get(self.precision, 10)
        start, end = str(self.start)[:length], str(self.end)[:length]
        return start if start == end else f"{start}/{end}"

    @property
    def days(self) -> int:
        return (self.end - self.start).days + 1

    def gap(self, other: When) -> int:
        """Days from one to the other, or 0 where they overlap."""
        return max(0, (self.start - other.end).days, (other.start - self.end).days)

    def contains(self, other: When) -> bool:
        return self.start <= other.start and other.end <= self.end


def _day(day: date) -> When:
    return When(day, day)


def _month(year: int, month: int) -> When:
    year, month = year + (month - 1) // 12, (month - 1) % 12 + 1
    return When(date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1]), "month")


def _year(year: int) -> When:
    return When(date(year, 1, 1), date(year, 12, 31), "year")


def from_iso(text: str) -> When:
    """The interval of `2018-09-03`, `2018-09`, `2018`, or two of those with a slash."""
    first, slash, last = text.partition("/")
    if slash:
        return from_iso(first)._replace(end=from_iso(last).end)
    parts = [int(part) for part in text.split("-")]
    return _day(date(*parts)) if len(parts) == 3 else _month(*parts) if len(parts) == 2 else _year(*parts)


def _shifted(base: date, unit: Unit, by: int) -> When:
    if unit in ("week", "weekend"):
        monday = base + timedelta(7 * by - base.weekday())
        return When(monday + timedelta(5 * (unit == "weekend")), monday + timedelta(6), unit)
    if unit == "day":
        return _day(base + timedelta(by))
    return _month(base.year, base.month + by) if unit == "month" else _year(base.year + by)


def _within(period: When, e: Expression) -> When | None:
    """The month, day or weekday that an expression names inside a known period."""
    if period.precision == "year" and e.month:
        period = _month(period.start.year, e.month)
    if period.precision == "month" and e.day:
        return _day(period.start.replace(day=e.day))
    if period.precision == "week" and e.weekday is not None:
        return _day(period.start + timedelta(e.weekday))
    return period


def _nearest(options: list[When], today: date, ahead: bool, yearly: bool) -> When | None:
    """The latest option that has begun, or the first that is not over."""
    if ahead:
        return min((option for option in options if option.end >= today), default=None)
    # A report can be filed the day before the event's own date, in another time zone.
    begun = [option for option in options if option.start <= today + timedelta(1)]
    # A past event on a date a few days ahead means that something was misread, not that it was a year ago.
    if yearly and any(1 < (option.start - today).days <= (14 if option.days == 1 else 5) for option in options):
        return None
    return max(begun, default=None)


def _options(periods: list[When], e: Expression) -> list[When]:
    found = []
    for period in periods:
        try:
            found.append(_within(period, e))
        except ValueError:  # The month has no such day.
            continue
    return [option for option in found if option]


def _partial(e: Expression, today: date, future: bool) -> When | None:
    """Resolve an expression that names no year: "December 30", "last March", "Friday", "the 5th"."""
    ahead = e.direction > 0 or (future and e.direction == 0)
    if e.month:
        options = _options([_year(today.year + n) for n in (-1, 0, 1)], e)
    elif e.day:
        options = _options([_month(today.year, today.month + n) for n in (-2, -1, 0, 1, 2)], e)
    elif e.weekday is not None:
        steps = (e.weekday - today.weekday()) % 7 if ahead else -((today.weekday() - e.weekday) % 7)
        return _day(today + timedelta(steps or 7 * e.direction))
    elif e.unit == "weekend":
        options = [_shifted(today, "weekend", n) for n in (-1, 0, 1)]
        options = [option for option in options if ahead or option.start <= today]
    else:
        return None
    if e.direction:
        options = [option for option in options if not option.contains(_day(today))]
    found = _nearest(options, today, ahead, bool(e.month))
    return None if found and e.month and e.day and e.weekday not in (None, found.start.weekday()) else found


def _single(e: Expression, published: When | None, previous: When | None, future: bool) -> When | None:
    if e.year:
        return _within(_year(e.year), e)
    base = previous if e.anaphoric else published
    if base is None:
        return None
    if e.unit and e.shift is not None:
        fine_enough = {"year": 366, "month": 31}.get(e.unit, 1)
        if base.days > fine_enough:
            return None
        if e.counted and e.unit == "week":
            middle = base.start + timedelta(7 * e.shift)
            return When(middle - timedelta(3), middle + timedelta(3), "week")
        period = _within(_shifted(base.start, e.unit, e.shift), e)
        # "This week", said of a past event, ends today.
        if period and period.precision == "week" and not future and not e.anaphoric and period.contains(base):
            return period._replace(end=base.start)
        return period
    return _partial(e, base.start, future) if base.days == 1 else None


def _range(
    first: Expression, last: Expression, published: When | None, previous: When | None, future: bool
) -> When | None:
    if first.year and not last.year:
        start = _single(first, None, None, False)
        last = last._replace(month=last.month or (first.month if last.day else None))
        end = start and _single(last, _day(start.start), start, True)
    else:
        end = _single(
            last._replace(month=last.month or (first.month if last.day else None)), published, previous, future
        )
        relative = first.year or first.shift is not None
        first = first._replace(month=first.month or (last.month if first.day else None))
        start = end and _single(first, published if relative else _day(end.end), previous, False)
    if not start or not end or start.start > end.end:
        return None
    return When(start.start, end.end, start.precision if start.precision == end.precision else "day")


def resolve(
    text: str, published: When | None, previous: When | None = None, *, future: bool | None = False
) -> When | None:
    """`previous` is the last date that the document gave, for "the next day". A `future` event lies ahead.

    None is for an event that did not happen, and may be either a plan or a past attempt. It is taken for past, unless
    its month is nearer ahead than behind.
    """
    if future is None:
        past, ahead = (resolve(text, published, previous, future=side) for side in (False, True))
        return None if past and ahead and published and past.gap(published) > max(31, ahead.gap(published)) else past
    found = parse(text)
    try:
        if len(found) == 2:
            return _range(found[0], found[1], published, previous, future)
        return _single(found[0], published, previous, future) if found else None
    except (ValueError, OverflowError):  # There is no such day.
        return None
