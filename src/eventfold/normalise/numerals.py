"""Numbers in digits, English words and Chinese numerals."""

from __future__ import annotations

from ..text import compiled

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: n for n, word in enumerate(_SMALL.split())} | {w: 10 * n for n, w in enumerate(_TENS.split(), 2)}
_SCALES = {
    "dozen": 12, "hundred": 100, "thousand": 1e3, "lakh": 1e5, "million": 1e6, "crore": 1e7, "billion": 1e9,
    "trillion": 1e12,
}  # fmt: skip
SHORT_SCALES = {"k": 1e3, "m": 1e6, "mn": 1e6, "mln": 1e6, "b": 1e9, "bn": 1e9, "bln": 1e9, "tn": 1e12, "trn": 1e12}
_HAN_SCALES = {"十": 10, "百": 100, "千": 1e3, "万": 1e4, "亿": 1e8}

_DIGITS = r"(?:[0-9]{1,3}(?:[, ][0-9]{2,3}(?=,))*(?:(?:, ?| )[0-9]{3})+(?![0-9])|[0-9]{1,18})(?:\.[0-9]{1,9})?"
_WORD, _SCALE = "|".join(sorted(_WORDS, key=len, reverse=True)), "|".join(_SCALES)
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS.split())})[ -](?:{'|'.join(_SMALL.split()[1:10])})|{_WORD})\b"
#: The pattern of an English number, in lower case.
ENGLISH = (
    rf"(?:(?<![\w.]){_DIGITS}|\b{_BELOW_100}|\b(?:half[ -])?an?(?=[ -](?:{_SCALE})\b))(?: and a half)?"
    rf"(?:[ -]?(?:{_SCALE})\b(?:(?: and)? {_BELOW_100})?){{0,6}}"
)
HAN_DIGITS = "零〇一二两三四五六七八九十壹贰叁肆伍陆柒捌玖拾"
#: The pattern of a number in simplified Chinese text.
CHINESE = (
    rf"(?:{_DIGITS}(?:[多余]?[百千万亿]{{1,2}}[0-9]{{0,4}}){{0,3}}"
    rf"|[{HAN_DIGITS}百千][{HAN_DIGITS}百千万亿佰仟]{{0,20}}(?:点[{HAN_DIGITS}]{{1,4}})?[多余]?[万亿]{{0,2}})"
)


def tidy(number: float) -> int | float:
    """Without the noise of binary fractions, and whole where it is."""
    number = float(f"{number:.14g}")
    return int(number) if number.is_integer() and number < 1e18 else number


def english(text: str) -> int | float:
    """The value of a match of `ENGLISH`."""
    total, current, half = 0.0, 0.0, text.startswith("half")
    for word in compiled(rf"{_DIGITS}|and a half|[a-z]+").findall(text):
        if word[0].isdigit():
            current += float(compiled("[, ]").sub("", word))
        elif word in _SCALES:
            current = (current or 1) * _SCALES[word]
            if _SCALES[word] >= 1000:
                total, current = total + current, 0
        else:
            current += 0.5 if word == "and a half" else _WORDS.get(word, 0)
    return tidy((total + current) / (2 if half else 1))


def chinese(text: str) -> int | float | None:
    """The value of a match of `CHINESE`, or None when it is no well-formed number."""
    text = compiled("[多余, ]").sub("", text)
    if text[0].isascii():
        total = 0.0
        for digits, scales in compiled(r"([0-9.]+)([^0-9.]*)").findall(text):
            part = float(digits)
            for scale in scales:
                part *= _HAN_SCALES[scale]
            # In 1万5千 the parts add up; in 3千5百万 the last scale covers both.
            total = (total * _HAN_SCALES[scales[-1]] if scales and total < _HAN_SCALES[scales[-1]] else total) + part
        return tidy(total)
    import cn2an

    whole, scales = compiled(r"^(.*点.*?)([万亿]*)$").findall(text)[0] if "点" in text else (text, "")
    try:
        value = float(cn2an.cn2an(f"一{whole}" if whole[0] in "百千" else whole.replace("〇", "零"), "smart"))
    except (ValueError, LookupError):
        return None
    for scale in scales:
        value *= _HAN_SCALES[scale]
    return tidy(value)
