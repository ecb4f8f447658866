"""The words of the templates that are common in prose. A dump's templates cannot be expanded without MediaWiki."""

from __future__ import annotations

from collections.abc import Sequence

import regex

_MONTHS = "January February March April May June July August September October November December"
_FIXED = {
    "nbsp": " ", "spaces": " ", "ndash": "–", "mdash": "—", "snd": " – ", "spaced ndash": " – ", "nbhyph": "-",
    "spaced en dash": " – ", "'": "’", "'s": "’s", "!": "|", "=": "=",
}  # fmt: skip
_NOTE = regex.compile(
    r"sfn\w*|harv\w*|efn.*|refn?|ref label|#tag:ref|rp?|cn|fact|cit(?:e|ation)\b.*|.* (?:needed|inline)|clarify|"
    r"dubious|wh(?:o|en|ich|y|at|ere)\??|by whom\??|better source|update after|anchor|flagicon|"
    r"notetag|notea|noteta|来源请求|查证请求"
)
_FIRST = regex.compile(r"nowrap|nobr(?:eak)?|small|em|abbr|tooltip|nihongo|val|lang-[\w-]+|c(?:itation needed|n) span")
_FOREIGN_LINK = regex.compile(r"link-\w+|l[ejk]|ilh")
_RANGES = frozenset({"to", "and", "or", "by", "x", "-", "–"})


def _date(parts: Sequence[str]) -> str:
    if len(parts) < 2 or not parts[1].isdecimal() or not 1 <= int(parts[1]) <= 12:
        return parts[0]
    return " ".join([*(day.lstrip("0") for day in parts[2:3]), _MONTHS.split()[int(parts[1]) - 1], parts[0]])


def words_of(name: str, parts: Sequence[str]) -> str | None:
    """What a template shows, given its unnamed parameters. None when that is not known."""
    if name in _FIXED:
        return _FIXED[name]
    if name.startswith("formatnum:"):
        return name.partition(":")[2]
    if _NOTE.fullmatch(name):
        return ""
    if not parts:
        return None
    if _FIRST.fullmatch(name) or name in ("ill", "interlanguage link", "interlanguage link multi"):
        return parts[1] if len(parts) > 1 and regex.fullmatch("[a-z]{2}", parts[0]) else parts[0]
    if _FOREIGN_LINK.fullmatch(name):
        return parts[2] if len(parts) > 2 else parts[0]
    if name in ("lang", "transl", "tsl"):
        return parts[-1]
    if name in ("convert", "cvt"):
        return " ".join(parts[: 4 if _RANGES & set(parts[1:2]) else 2])
    if name in ("date", "start date", "end date"):
        return _date(parts)
    if name == "as of":
        return f"As of {_date(parts)}"
    if name in ("uss", "hms", "ss", "rms", "mv"):
        return f"{name.upper()} {parts[0]}"
    return None
