"""The span that a mention cites: its trigger or, without one, the sentence that holds most of its arguments."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from ..records import Mention, Span
from ..text import Sentences


def _sentence(mention: Mention, text: str, sentences: Sentences) -> Span:
    held = Counter(sentences.around(a.span[0], a.span[0] + 1, len(text)) for a in mention.args)
    start, end = min(held, key=lambda span: (-held[span], span))
    return start, start + len(text[start:end].rstrip())


def _stretch(mention: Mention, sentence: Span) -> Span:
    inside = [argument.span for argument in mention.args if sentence[0] <= argument.span[0] < sentence[1]]
    return min(inside)[0], max(end for _, end in inside)


def anchored(mentions: Iterable[Mention], text: str, sentences: Sentences) -> list[tuple[Span, Mention]]:
    """In the order of the text. Records of one type in one sentence each cite their own stretch of it."""
    found = [(m.trigger or _sentence(m, text, sentences), m) for m in mentions if m.trigger or m.args]
    taken = Counter((span, mention.type) for span, mention in found)
    found = [(_stretch(m, span) if not m.trigger and taken[span, m.type] > 1 else span, m) for span, m in found]
    return sorted(found, key=lambda item: item[0])
