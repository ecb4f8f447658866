"""Counts, sums of money and measurements."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import NamedTuple

import regex

from ..records import Bound
from ..text import HAN, compiled, simplify, squeeze
from . import numerals
from .numerals import CHINESE, ENGLISH, HAN_DIGITS


class Quantity(NamedTuple):
    """`stated` is false for the 1 of "a man". `noun` is what is counted, or "" for people in general."""

    number: int | float | None = None
    bound: Bound | None = None
    unit: str | None = None
    stated: bool = False
    noun: str = ""


_BEFORE: dict[Bound, str] = {
    "at most": r"\b(?:up to|at most|as many as|as much as|(?:no|not) more than|(?<!no )(?:fewer|less) than|under)"
    r"|最多|至多|不超过|不到|不足",
    "at least": r"\b(?:at least|more than|over|upwards of|in excess of|no (?:fewer|less) than|exceed\w*|top(?:s|ped)|"
    r"pass(?:es|ed)|surpass\w*)|至少|最少|起码|超过|不少于|不低于|逾|超",
    "about": r"\b(?:about|around|approximately|nearly|almost|some|roughly|estimated|close to)|大约|约|将近|近|估计",
}
_FILLER = r"(?:\s|an?\b|another|已经|已|有|造成|导致|人民币|[a-z]{0,3}\s?\p{Sc}|us dollars?)*$"
_BOUNDS = {bound: regex.compile(f"(?:{pattern}){_FILLER}") for bound, pattern in _BEFORE.items()}
_MORE_AFTER = regex.compile(r"\+|[多余]|.{0,3}以上| or more|-plus")
_ABOUT_AFTER = regex.compile(r"来|.{0,3}(?:左右|上下)| or so|-odd")
_RANGE = regex.compile(r"(?:\s?[-–~至到]\s?| to | or | and )(?:[a-z]{0,3}\p{Sc})?")
_VAGUE = regex.compile(
    r"\b(?:dozens|scores|tens|hundreds|thousands|millions|billions|several|many|few|multiple|numerous|number of)\b"
    r"|[数几][十百千万亿名人位个]|上[百千万亿]|(?<![\d十百千万])多[名人位个]"
    r"|[一二两三四五六七八九]{2}[十百千名人位个]|大量|若干|许多|部分|众多"
)
_NUMBER = regex.compile(ENGLISH)
_HAN_NUMBER = regex.compile(CHINESE)
#: What follows a number that is an age, a model or a time, and so counts nothing.
_NO_COUNT = regex.compile(
    r"(?:-?(?:,| and| to) \d+)?[\s-]*(?:year|yr|month|week|day|y/?o)s?[\s-]*olds?|[\s-]*(?:years?|months?"
    r"|y[./]?o)\b|st\b|nd\b|rd\b|th\b"
    r"|[\s-]*(?:%|percent|per cent)|-(?:stor|time|grade)|[多余周]?(?:岁|个月|年|月|日|号|%)"
)
_HAN_COUNTER = regex.compile(r"[多余来]?(?:[名人位个例户家口者]|$|[至到~-])")
_PLURAL = regex.compile(r"(?:[^su']s|men|people|children|police|staff|personnel|crew|family|forces?|rest|both|all)$")
#: Nouns that could describe anyone in a report, whatever else they are called.
ANY_PERSON = frozenset(
    [
        "man", "woman", "boy", "girl", "child", "kid", "baby", "infant", "toddler", "teen", "teenager", "juvenile",
        "youth", "person", "victim", "male", "female", "old", "one", "son", "daughter", "brother", "sister", "mother",
        "father", "mom", "dad", "wife", "husband", "男子", "女子", "男孩", "女孩",
    ]
)  # fmt: skip
_ANYONE = {
    "people",
    "person",
    "other",
    "victim",
    "more",
    "individual",
    "live",
    "death",
    "patient",
    "case",
    "body",
    "bodie",
}
_PERSON = regex.compile(
    r"(?:man|boy|girl|child|baby|toddler|infant|teen|teenager|person|son|daughter|wife|husband|mother|father|mom|dad|"
    r"brother|sister|friend|cousin|uncle|aunt|niece|nephew|old|victim|suspect|another|adult|kid|juvenile|youth|male"
    r"|female|guard|pilot|judge|chief|"
    r"nurse|priest|deputy|[ae]nt|ist|ian|er|or|ee)$|(?:男子|女子|男孩|女孩|男童|女童|少年|少女|司机|驾驶员|儿子"
    r"|女儿|妻子|丈夫|父亲|母亲|老人|主人|婴儿|某+)$"
)

_CURRENCIES = {
    "HKD": r"hk\s?\$|hong kong dollar|港[元币]", "AUD": r"\bau?\s?\$|australian dollar|澳[元币]",
    "CAD": r"\bca?\s?\$|canadian dollar|加元", "NZD": r"nz\s?\$|new zealand dollar", "TWD": r"nt\s?\$|台币",
    "SGD": r"\bsg?\$|singapore dollar|新加坡元", "BRL": r"\br\$|\breais\b", "USD": r"\$|dollar|美[元金]",
    "EUR": r"€|\beuros?\b|欧元", "EGP": r"egyptian pound", "GBP": r"£|\bpounds?\b|sterling|英镑",
    "JPY": r"\byen\b|日[元圆]", "KRW": r"₩|\bwon\b|韩[元圆]", "INR": r"₹|indian rupee|\brs\b.*(?:crore|lakh)",
    "RUB": r"₽|ro?uble|卢布", "CHF": r"swiss franc|瑞士法郎", "NGN": r"₦|naira", "ZAR": r"\brand\b",
    "THB": r"฿|baht|泰铢", "CNY": r"yuan|rmb|renminbi|人民币|元",
}  # fmt: skip
_MONEY = {code: regex.compile(pattern) for code, pattern in _CURRENCIES.items()}
_SHORT_SCALE = regex.compile(rf"\s?({'|'.join(numerals.SHORT_SCALES)})\b")
_MEASURE_UNITS = regex.compile(r"category|mph|miles per hour|km/h|kph|knots|met(?:re|er)s|feet|inches|mm|degrees|米|度")


def _plain(text: str) -> str:
    return squeeze(simplify(text[:400])).lower()


def _bound(before: str, number: str, after: str) -> Bound:
    if _MORE_AFTER.match(after) or "多" in number or "余" in number:
        return "at least"
    if _ABOUT_AFTER.match(after):
        return "about"
    return next((bound for bound, pattern in _BOUNDS.items() if pattern.search(before[-40:])), "exact")


def _read(found: regex.Match[str], before: str) -> Quantity:
    """The number that `found` matched. Of a range, the lower end."""
    text, after = found.string, found.string[found.end() :]
    convert = numerals.chinese if found.re is _HAN_NUMBER else numerals.english
    number, bound = convert(found[0]), _bound(f"{before} {text[: found.start()]}", found[0], after)
    upper = (dash := _RANGE.match(after)) and found.re.match(after, dash.end())
    if number is not None and upper and (not after.startswith(" and") or "between" in before[-12:] + text):
        bound = "at least"
        # In "2 to 3 million" the scale belongs to both ends.
        if (scale := compiled(r" ?(?:thousand|[mb]illion|[万亿])$").search(upper[0])) and compiled(
            r"[\d.]+|[a-z]+"
        ).fullmatch(found[0]):
            scaled, top = convert(found[0] + scale[0]), convert(upper[0])
            number = scaled if scaled is not None and top is not None and scaled < top else number
    return Quantity() if number is None else Quantity(number, bound, stated=True)


def is_vague(value: str) -> bool:
    return bool(_VAGUE.search(_plain(value)))


@lru_cache(maxsize=1 << 14)
def head_noun(text: str) -> str:
    """The word that a lower-case English phrase is about: its last before any preposition."""
    phrase = compiled(r"[,(]| (?:of|from|in|on|at|with|who|that|aged|named|aboard) ").split(text)[0]
    return "".join(compiled(r"[^\W\d_]+").findall(phrase)[-1:])


def _noun(text: str) -> str:
    if HAN.search(text):
        return compiled(r"人$|[死伤]者$|伤员$|患者$").sub(
            "", compiled(rf"[0-9{HAN_DIGITS}多余名位个例百千万]").split(text)[-1]
        )[-2:]
    noun = head_noun(_NUMBER.sub("", text)).removesuffix("s")
    return "" if noun in _ANYONE or noun in ("least", "than", "about", "over", "to", "a", "nearly") else noun


def count(value: str, before: str = "", *, named: bool = False) -> Quantity:
    """How many people or things `value` speaks of. `before` is the text before it, which may hold "at least"."""
    text, before = _plain(value), _plain(before)
    noun = _noun(text)
    if _VAGUE.search(text):
        return Quantity(noun=noun)
    if compiled(r"no\b(?! \w+ than)|nobody|none\b|无人|没有").match(text) and not named:
        return Quantity(0, "exact", stated=True)
    if HAN.search(text):
        found = [
            m for m in _HAN_NUMBER.finditer(text)
            if not _NO_COUNT.match(text, m.end()) and (_HAN_COUNTER.match(text, m.end()) or m[0][0].isascii())
            and not (named and m.end() == len(text))
        ]  # fmt: skip
        found = found[-1:] if compiled(r"中的?[\d一二两三四五六七八九十]+[名人位个]$").search(text) else found
    else:
        # A count leads its phrase: the 41 of "Daniel Orvane, 41" and the 93 of "Flight 93" do not.
        found = [
            m for m in _NUMBER.finditer(text)
            if not _NO_COUNT.match(text, m.end()) and not named and not text[: m.start()].rstrip().endswith((",", "("))
        ]  # fmt: skip
    if found and not compiled(r"\bage[ds]?\b").search(text[: found[0].start()]):
        return _read(found[0], before)._replace(noun=noun)
    if compiled(r"both\b|(?:a |the )?(?:couple|pair|twins)$|夫妇|夫妻").match(text):
        return Quantity(2, "exact", stated=True, noun=noun)
    head = text if HAN.search(text) else head_noun(text)
    article = compiled(r"\ban?$").search(before) or compiled(r"an? ").match(text)
    one = named or (not _PLURAL.search(head) and " and " not in text and (article or _PERSON.search(head)))
    return Quantity(1, "exact", noun=noun) if one else Quantity(noun=noun)


@cache
def _currency_codes() -> set[str]:
    from babel.numbers import list_currencies

    return list_currencies()


def money(value: str, before: str = "") -> Quantity:
    """A sum of money. What names no currency and is more than a bare number, such as "11,000 doses", is none."""
    # "$A5" is "A$5", and the span of "CAD $5" may leave the code out.
    value = compiled(r"^\$([A-Z]{1,2})(?= ?\d)").sub(r"\1$", value)
    if value.startswith("$") and (code := compiled(r"\b(?:[A-Z]{3} ?|[A-Z]{1,2})$").search(before)):
        value = code[0] + value if len(code[0]) < 3 or code[0].strip() in _currency_codes() else value
    text = _plain(value)
    codes = [code for code in compiled(r"(?<![A-Z])[A-Z]{3}(?![A-Z])").findall(value) if code in _currency_codes()]
    # "US$5 million (£4 million)": the first sum is the one read.
    first = compiled(r"[(（]").split(text)[0] or text
    unit = next(iter(codes), None) or next((code for code, pattern in _MONEY.items() if pattern.search(first)), None)
    spaced = compiled(r"(?<=^[a-z]{2,3}\.?)(?=\d)").sub(" ", text)
    found = (_HAN_NUMBER if HAN.search(text) else _NUMBER).search(spaced)
    if not found or _VAGUE.search(text):
        return Quantity(unit=unit)
    rest = spaced[found.end() :]
    scale = _SHORT_SCALE.match(rest)
    if (
        not unit
        and not scale
        and rest.strip()
        and not compiled(r" ?(?:\w+ )?(?:rupee|peso|franc|kron|lira|dinar|ri[y]?al)").match(rest)
    ):
        return Quantity()
    quantity = _read(found, _plain(before))
    if scale and quantity.number is not None:
        quantity = quantity._replace(number=numerals.tidy(quantity.number * numerals.SHORT_SCALES[scale[1]]))
    return quantity._replace(unit=unit)


def measure(value: str, before: str = "") -> Quantity:
    """A reading on a scale, such as a magnitude."""
    text = _plain(value)
    found = (_HAN_NUMBER if HAN.search(text) else _NUMBER).search(compiled(r"^m[wl]?(?=\d)").sub("", text))
    unit = _MEASURE_UNITS.search(text)
    return _read(found, _plain(before))._replace(unit=unit[0] if unit else None) if found else Quantity()
