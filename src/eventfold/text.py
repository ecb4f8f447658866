"""Views of a text that keep its offsets, and keys for comparing strings."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from functools import cache, lru_cache
from typing import Any

import regex
import sentencex

from .lexicon import is_common

HAN = regex.compile(r"\p{Han}")
_LINE = regex.compile(r"([^\r\n]*)(\r\n|\r|\n|$)")
_SENTENCE_END = regex.compile(r"[.!?。！？…:][\"'”’)」]*\s*$")
_SHOUTED = regex.compile(
    r"(?<!\w)\p{Lu}[\p{Lu}\p{M}\d'’.-]*+(?:[ ,:;\"“”$]++[\p{Lu}\d][\p{Lu}\p{M}\d'’.-]*+(?!\w)){2,}"
)
_WORD = regex.compile(r"[^\W\d_]+")
_COUNTED = regex.compile(r"\p{Han}|[^\W\p{Han}]+|\S")
_JOINED = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]{2}|\d\d")
_MARKS = regex.compile(r"\p{M}+")
_NOT_WORD = regex.compile(r"[\W_]+")
#: sentencex takes quadratic time on non-ASCII text, so it sees a long line in pieces of this size.
_PIECE = 1500


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> regex.Pattern[str]:
    """The functions of `regex` take several times longer to look a pattern up than to run it."""
    return regex.compile(pattern)


def digest(*parts: object, length: int = 16) -> str:
    """A short, stable hash."""
    joined = "\0".join(map(str, parts)).encode("utf-8", "surrogatepass")
    return hashlib.sha256(joined).hexdigest()[:length]


def unwrap(text: str) -> str:
    """`text` with the line breaks of hard wrapping turned into spaces. Headlines and paragraphs keep theirs."""
    lines: list[tuple[str, str]] = _LINE.findall(text)
    if len(lines) < 3:
        return text
    width = max(len(line.rstrip()) for line, _ in lines)
    parts = []
    for (line, ending), (following, _) in zip(lines, [*lines[1:], ("", "")], strict=True):
        head, filled = following.strip().partition(" ")[0], len(line.rstrip())
        # A wrapper breaks a line only when the next word, or the next Han character, would not fit.
        needed = 2 if HAN.search(head) else len(head) + 1
        full = 20 <= width <= 132 and filled + needed > 0.85 * width and not _SENTENCE_END.search(line[-8:])
        wrapped = filled and head and (head[0].islower() or full)
        parts += [line, " " * len(ending) if wrapped else ending]
    return "".join(parts)


def uncapitalise(text: str) -> str:
    """`text` with passages in capitals given the case that their words have elsewhere in it, or in news."""
    shouted = [match for match in _SHOUTED.finditer(text) if sum(len(w) > 3 for w in _WORD.findall(match[0])) >= 2]
    if not shouted:
        return text
    spellings = Counter(_WORD.findall(_SHOUTED.sub(" ", text)))
    usual = {word.upper(): word for word, _ in reversed(spellings.most_common())}

    def recase(word: regex.Match[str]) -> str:
        spelt = usual.get(word[0]) or (word[0].lower() if is_common(word[0]) else word[0].capitalize())
        return spelt if len(spelt) == len(word[0]) else word[0]

    parts, done = [], 0
    for match in shouted:
        parts += [text[done : match.start()], match[0][0], _WORD.sub(recase, match[0])[1:]]
        done = match.end()
    return "".join(parts) + text[done:]


def readable(text: str) -> str:
    """The view of a text that the model and the rules read: same offsets, unwrapped and not shouted."""
    return uncapitalise(unwrap(text))


def sentence_starts(text: str) -> list[int]:
    """Where each sentence of an unwrapped text starts, from 0. A line break ends a sentence."""
    starts = {0}
    for line in compiled(r"\S[^\r\n]*").finditer(text):
        position, end = line.span()
        starts.add(position)
        while position < end:
            piece = text[position : min(position + _PIECE, end)]
            found = [position + s["start_index"] for s in sentencex.get_sentence_boundaries("en", piece)][1:]
            starts.update(found)
            position = found[-1] if found and found[-1] > position and len(piece) == _PIECE else position + len(piece)
    return sorted(starts)


class Sentences:
    """The sentences of a text, for looking up by offset."""

    def __init__(self, text: str) -> None:
        self.starts = sentence_starts(text)
        self._ends = [*self.starts[1:], len(text)]

    def index(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def around(self, start: int, end: int, reach: int = 400) -> tuple[int, int]:
        """The sentences that hold a span, up to `reach` characters either side of it."""
        first, last = self.starts[self.index(start)], self._ends[self.index(max(start, end - 1))]
        return max(first, start - reach), min(last, end + reach)


def word_starts(text: str) -> list[int]:
    """Where each word starts, as the benchmarks count them: a punctuation mark or a Han character is one too."""
    return [word.start() for word in _COUNTED.finditer(text)]


def find_words(text: str, words: str) -> list[tuple[int, int]]:
    """Where `words` stand in `text` as whole words: as they are spelt or, failing that, in another case or spacing."""
    if not words.strip():
        return []
    loose = r"\s+".join(map(re.escape, words.split()))
    for pattern, flags in ((re.escape(words.strip()), re.NOFLAG), (loose, re.IGNORECASE)):
        spans = [match.span() for match in re.finditer(pattern, text, flags)]
        if whole := [span for span in spans if not any(at and _JOINED.match(text, at - 1) for at in span)]:
            return whole
    return []


def squeeze(text: str) -> str:
    """`text` on one line, without the spaces that wrapping leaves between Han characters."""
    joined = " ".join(text.split())
    return joined if joined.isascii() else regex.sub(r"(?<=\p{Han}) (?=\p{Han})", "", joined)


@cache
def _converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def simplify(text: str) -> str:
    """Compatibility forms (full-width digits) and traditional Chinese in their plain forms."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text.replace("\0", " "))
    return _converter().convert(text) if HAN.search(text) else text


@lru_cache(maxsize=1 << 16)
def fold(text: str) -> str:
    """A key under which spellings that differ in case, accents, punctuation or script variant are equal."""
    if not text.isascii():
        text = _MARKS.sub("", unicodedata.normalize("NFKD", simplify(text)))
    return squeeze(_NOT_WORD.sub(" ", text.casefold().replace(".", "").replace("'", "").replace("’", "")))
