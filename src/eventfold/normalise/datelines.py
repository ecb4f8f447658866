"""The place, and sometimes the date, that opens a news report: "LAGOS, June 10 (Reuters) -"."""

from __future__ import annotations

from typing import NamedTuple

import regex

from ..records import Span

_PLACE = r"\p{Lu}[\p{Lu}\p{M}.'’-]+(?: \p{Lu}[\p{Lu}\p{M}.'’-]*){0,3}"
_AREA = (
    r"(?:, ?(?!(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? \d)\p{Lu}[\p{L}.]*"
    r"(?: \p{Lu}[\p{L}.]*){0,2})?"
)
_TAIL = r"(?:,? (?<date>(?:\d\d? )?\p{Lu}\p{L}{2,8}\.?(?: \d\d?)?(?:,? \d{4})?))?,? ?(?:\([^()\n]{1,30}\) ?)?"
_ENGLISH = regex.compile(
    rf"(?:^|(?<=[\p{{Ll}}\d.!?] ))[ \t]*(?<place>{_PLACE}{_AREA}){_TAIL}(?:[—–]|--|(?<=[ )])-"
    rf"|(?<=[)\d]):)\s*(?=[\p{{Lu}}\d\"“(])"
    rf"|^[ \t]*(?<place>\p{{Lu}}[\p{{L}}.]+(?: \p{{Lu}}\p{{L}}+){{0,2}}{_AREA}){_TAIL}(?:(?<=\) ?)[-:—–]*|[—–]"
    rf"|--)\s*(?=[\p{{Lu}}\d\"“])",
    regex.MULTILINE,
)
_CHINESE = regex.compile(
    r"(?:社|网|網|报|報)(?<place>[^\P{Han}社网網报報]{2,10}?)(?<date>(?:\d{4}年)?\d\d?月\d\d?日)[电電讯訊]"
)
_REACH = 700


class Dateline(NamedTuple):
    place: Span
    date: str | None


def find_datelines(text: str) -> list[Dateline]:
    """What looks like a dateline near the top of a text. Whether the words are a place is for the gazetteer to say."""
    found = [*_ENGLISH.finditer(text, 0, _REACH), *_CHINESE.finditer(text, 0, _REACH)]
    return [Dateline(match.span("place"), match["date"]) for match in found]
