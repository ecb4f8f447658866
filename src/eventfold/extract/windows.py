"""Text as tokens, and tokens as windows that together cover all of it."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import regex
import tokenizers
from tokenizers import pre_tokenizers

from ..pack import Windows
from ..text import readable, sentence_starts, unwrap

_WRAPPED_HAN = regex.compile(
    r"(?<=[\p{Han}，。、；：“”（）\d]) *\r?\n(?=[\p{Han}，。、；：“”（）])|(?<=\p{Han})\r?\n(?=\d)"
)


@dataclass
class Tokens:
    """A whole text's tokens, without the opening and closing special tokens."""

    text: str
    ids: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    @cached_property
    def sentences(self) -> list[int]:
        """The first token of each sentence."""
        return np.searchsorted(self.ends, sentence_starts(self.text), side="right").tolist()

    def covering(self, start: int, end: int) -> tuple[int, int]:
        """The first and last token of a character span."""
        first = min(int(np.searchsorted(self.ends, start, side="right")), len(self.ids) - 1)
        last = max(first, int(np.searchsorted(self.starts, end, side="left")) - 1)
        # A word-start marker that stands alone shares its offset with the token after it.
        return first + (first < last and self.starts[first + 1] == self.starts[first]), last


@dataclass
class Window:
    """Tokens `start` to `end`. An event belongs to the window whose core holds its trigger's first token."""

    start: int
    end: int
    core_start: int
    core_end: int


class Tokenizer:
    """A backbone's tokenizer, with Han characters split singly so that a span can end at any of them."""

    def __init__(self, path: Path) -> None:
        self._tokenizer = tokenizer = tokenizers.Tokenizer.from_file(str(path))
        han = pre_tokenizers.Split(tokenizers.Regex(r"\p{Han}"), "isolated")
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([tokenizer.pre_tokenizer, han])
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "<s>" in a document is text.
        self.opening, self.closing = tokenizer.encode("").ids

    def ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def __call__(self, text: str) -> Tokens:
        view = readable(text)
        # Chinese has no spaces, so a wrapped line must join the next without one.
        kept = np.ones(len(text), dtype=bool)
        if "\n" in text and not text.isascii():
            unwrapped = unwrap(text)
            for gap in _WRAPPED_HAN.finditer(text):
                kept[gap.start() : gap.end()] = unwrapped[gap.end() - 1] == "\n"
        places = np.flatnonzero(kept)
        joined = view if kept.all() else "".join(view[i] for i in places)
        encoding = self._tokenizer.encode(joined, add_special_tokens=False)
        offsets = np.array(encoding.offsets, dtype=np.int64).reshape(-1, 2)
        starts, ends = places[np.minimum(offsets[:, 0], len(places) - 1)], places[offsets[:, 1] - 1] + 1
        return Tokens(view, np.array(encoding.ids, dtype=np.int64), starts, np.maximum(starts, ends))

    def framed(self, tokens: Tokens, window: Window) -> np.ndarray:
        """A window's ids between the special tokens."""
        return np.concatenate([[self.opening], tokens.ids[window.start : window.end], [self.closing]])


def cut(tokens: Tokens, sizes: Windows) -> list[Window]:
    """Windows whose cores partition the tokens, cut at sentence starts where there are any."""
    count = len(tokens.ids)
    if count + 2 <= sizes.whole:
        return [Window(0, count, 0, count)] if count else []
    sentences, windows, core_start = tokens.sentences, [], 0
    while core_start < count:
        start = max(0, core_start - sizes.margin)
        # A window at either end of the text has one margin, and its core takes the room of the other.
        core_end = count if count - start <= sizes.core + 2 * sizes.margin else start + sizes.margin + sizes.core
        if core_end < count:
            sentence = sentences[bisect_right(sentences, core_end) - 1]
            core_end = sentence if sentence > core_start + sizes.core // 2 else core_end
        end = min(count, core_end + sizes.margin)
        # A margin holds whole sentences where it can: half of one says little and costs as much.
        following = bisect_left(sentences, start)
        if following < len(sentences) and sentences[following] < core_start:
            start = sentences[following]
        if end < count and (previous := sentences[bisect_right(sentences, end) - 1]) >= core_end:
            end = max(previous, min(end, core_end + 8))
        windows.append(Window(start, end, core_start, core_end))
        core_start = core_end
    return windows
