"""Word statistics of news text: how much a word tells, and whether it is a name.

They are fixed, and not counted on the user's documents, so that adding a document never changes how two others compare.
"""

from __future__ import annotations

import gzip
from functools import cache, lru_cache
from pathlib import Path

import regex

PATH = Path(__file__).with_name("lexicon.tsv.gz")
#: The inverse document frequency of a term that is too rare to be listed.
RARE = 10.5
_TERM = regex.compile(r"\p{Han}+|\d+(?:[.,]\d+)*|[^\W\d_\p{Han}]{2,}")
_ENDING = regex.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$")


@cache
def _table() -> tuple[dict[str, float], frozenset[str]]:
    rows = [line.split("\t") for line in gzip.decompress(PATH.read_bytes()).decode().splitlines()]
    return {term: float(weight) for term, weight, _ in rows}, frozenset(term for term, _, low in rows if low == "1")


def terms(text: str) -> list[str]:
    """Lower-case words and numbers. Chinese comes as overlapping pairs of characters."""
    found = []
    for term in _TERM.findall(text.lower()):
        if "\u3400" <= term[0] <= "\u9fff" and len(term) > 2:
            found += [term[n : n + 2] for n in range(len(term) - 1)]
        else:
            found.append(term)
    return found


@lru_cache(maxsize=1 << 17)
def stem(term: str) -> str:
    return _ENDING.sub("", term)


def rarity(term: str) -> float:
    return _table()[0].get(term, RARE)


def is_common(word: str) -> bool:
    """Whether an English word is usually written in lower case."""
    return word.lower() in _table()[1]
