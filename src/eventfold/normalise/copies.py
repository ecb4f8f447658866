"""Find reprints of one story, so that they count as one source."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from functools import reduce
from itertools import chain

import numpy as np

from ..lexicon import terms
from .facts import Article

_HASHES = 64
_SHINGLE = 3
#: The share of three-word runs that a reprint has in common with its original.
_SAME = 0.8
#: The same words printed this much later are about something else, as a weekly police notice is.
_DAYS_APART = 6
_COMPARED, _BLOCK = 8, 10_000
_MULTIPLIERS = np.random.RandomState(0).randint(1, 1 << 62, _HASHES + _SHINGLE, dtype=np.uint64) * np.uint64(
    2
) + np.uint64(1)


def signature(text: str) -> bytes:
    """The MinHash of a text's runs of words, with sixteen bits of each hash kept."""
    words = np.array([zlib.crc32(term.encode()) for term in terms(text)], dtype=np.uint64)
    if len(words) < _SHINGLE:
        return b""
    runs = np.correlate(words, _MULTIPLIERS[_HASHES:])[:, None]
    least = reduce(
        np.minimum, ((runs[n : n + _BLOCK] * _MULTIPLIERS[:_HASHES]).min(0) for n in range(0, len(runs), _BLOCK))
    )
    return (least >> 24).astype("<u2").tobytes()


def _is_copy(article: Article, other: Article) -> bool:
    ours, theirs = (np.frombuffer(a.signature, "<u2") for a in (article, other))
    close = not article.published or not other.published or article.published.gap(other.published) <= _DAYS_APART
    return close and (ours == theirs).mean() >= _SAME


def mark_copies(articles: Sequence[Article]) -> None:
    """Set each article's `original`. Articles affect each other only through the bands that they share."""
    bands, counts = np.unique(np.fromiter(chain.from_iterable(a.bands for a in articles), np.int64), return_counts=True)
    buckets: dict[int, list[Article]] = {band: [] for band in bands[counts > 1].tolist()}
    for article in sorted(articles, key=lambda article: article.order):
        shared = [buckets[band] for band in article.bands if band in buckets]
        earlier = (other for bucket in shared for other in bucket[-_COMPARED:])
        article.original = next((other.id for other in earlier if _is_copy(article, other)), article.id)
        for bucket in shared if article.original == article.id else ():
            bucket.append(article)
