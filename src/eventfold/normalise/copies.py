"""Find reprints of one story, so that they count as one source."""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ..lexicon import terms
from .facts import Article

_HASHES, _BAND = 64, 8
_SHINGLE = 3
#: The share of three-word runs that a reprint has in common with its original.
_SAME = 0.8
#: The same words printed this much later are about something else, as a weekly police notice is.
_DAYS_APART = 6
_COMPARED = 8
_MULTIPLIERS = np.random.RandomState(0).randint(1, 1 << 62, _HASHES + _SHINGLE, dtype=np.uint64) * np.uint64(
    2
) + np.uint64(1)


def _signature(text: str) -> np.ndarray | None:
    """The MinHash of a text's runs of words."""
    words = np.array([zlib.crc32(term.encode()) for term in terms(text)], dtype=np.uint64)
    if len(words) < _SHINGLE:
        return None
    runs = sum(words[n : len(words) - _SHINGLE + 1 + n] * _MULTIPLIERS[_HASHES + n] for n in range(_SHINGLE))
    blocks = np.array_split(runs, 1 + len(words) // 10_000)
    return np.min([(block[:, None] * _MULTIPLIERS[:_HASHES]).min(0) for block in blocks], axis=0)


def _close_in_time(a: Article, b: Article) -> bool:
    return not a.published or not b.published or a.published.gap(b.published) <= _DAYS_APART


def mark_copies(articles: Sequence[Article]) -> None:
    """Set each article's `original`."""
    buckets: dict[bytes, list[tuple[Article, np.ndarray]]] = defaultdict(list)
    for article in sorted(articles, key=lambda article: article.order):
        article.original = article.id
        if (signature := _signature(article.document.text)) is None:
            continue
        bands = [band.tobytes() for band in signature.reshape(-1, _BAND)]
        earlier = (entry for band in bands for entry in buckets.get(band, ())[-_COMPARED:])
        alike = (
            other
            for other, theirs in earlier
            if (signature == theirs).mean() >= _SAME and _close_in_time(article, other)
        )
        if original := next(alike, None):
            article.original = original.id
        else:
            for band in bands:
                buckets[band].append((article, signature))
