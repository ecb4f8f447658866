"""From span scores to character spans."""

from __future__ import annotations

import numpy as np
import regex

from ..records import Span

_GRAPHEME = regex.compile(r"\X")
#: Characters that a token can carry at its edge and a value cannot start or end with.
_LEADING = regex.compile(r"[\s\p{Cc}\p{Cf},;:!?，。；：、！？)\]）】”—–]+")
_TRAILING = regex.compile(r"(?r)[\s\p{Cc}\u200b\ufeff,;:，。；：、！？(\[（【“—–-]+|(?<=[\d)%”\"])\.+")
_LETTER = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]\p{M}*|\p{M}")
_PAIRS = list(zip('([（【“《「"', ')]）】”》」"', strict=True))
_SUBSTANCE = regex.compile(r"[\w\p{S}]")
_LONGEST_WORD = 24


def best_spans(scores: np.ndarray, threshold: float) -> list[tuple[int, int, float]]:
    """(first, last, score) of the spans over the threshold, none overlapping a better one, best first.

    `scores[i, w]` is the score of the span from token `i` to token `i + w`.
    """
    firsts, widths = np.nonzero(scores > threshold)
    found = scores[firsts, widths]
    kept: list[tuple[int, int, float]] = []
    for k in np.argsort(-found, kind="stable"):
        first, last = int(firsts[k]), int(firsts[k] + widths[k])
        if all(last < other_first or first > other_last for other_first, other_last, _ in kept):
            kept.append((first, last, float(found[k])))
    return kept


def _inside_word(text: str, at: int) -> bool:
    if not 0 < at < len(text):
        return False
    before, after = text[at - 1], text[at]
    return (before.isdecimal() and after.isdecimal()) or bool(_LETTER.match(before) and _LETTER.match(after))


def _whole_words(text: str, start: int, end: int) -> Span:
    left = next((at for at in range(start, start - _LONGEST_WORD, -1) if not _inside_word(text, at)), start)
    right = next((at for at in range(end, end + _LONGEST_WORD) if not _inside_word(text, at)), end)
    return left, right


def _balanced(text: str, start: int, end: int) -> Span:
    """Take in a bracket or quotation mark whose partner is inside, or drop one that has none."""
    for opening, closing in _PAIRS:
        value = text[start:end]
        surplus = value.count(opening) % 2 if opening == closing else value.count(opening) - value.count(closing)
        if not surplus:
            continue
        if value[0] == opening and surplus > 0:
            start += 1
        elif value[-1] == closing and (surplus < 0 or opening == closing):
            end -= 1
        elif surplus > 0 and text[end : end + 1] == closing:
            end += 1
        elif surplus < 0 and text[start - 1 : start] == opening:
            start -= 1
    return start, end


def _whole_characters(text: str, start: int, end: int) -> Span:
    """Widen a span to the edges of what a reader sees as one character."""
    if text[max(0, start - 1) : end + 1].isascii():
        return start, end
    anchor = start
    while anchor > 0 and not (text[anchor].isalnum() and text[anchor - 1].isalnum() and text[anchor].isascii()):
        anchor -= 1
        if text[anchor].isspace() or "\u4e00" <= text[anchor] <= "\u9fff" or start - anchor > 256:
            break
    left = anchor
    for character in _GRAPHEME.finditer(text, anchor):
        if character.start() <= start:
            left = character.start()
        if character.end() >= end:
            return left, character.end()
    return left, end


def mend(text: str, start: int, end: int) -> Span | None:
    """A token span as a reader would mark it, or None when it holds no letter, digit or symbol.

    Tokens can end inside a word or before a combining mark, and can hold a number and the full stop after it.
    """
    if leading := _LEADING.match(text, start, end):
        start = leading.end()
    while start < end and (trailing := _TRAILING.match(text, start, end)):
        end = trailing.start()
    if start < end:
        start, end = _balanced(text, *_whole_words(text, start, end))
    if not _SUBSTANCE.search(text, start, end):
        return None
    return _whole_characters(text, start, end)
