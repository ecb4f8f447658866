"""MUC, B-cubed and CEAF-e, as the CoNLL reference scorer defines them (Pradhan et al. 2014)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping

from .scores import Score, best_matching, share

#: The cluster of each mention.
Clustering = Mapping[Hashable, Hashable]


def _numbered(clustering: Clustering) -> dict[Hashable, int]:
    numbers: dict[Hashable, int] = {}
    return {mention: numbers.setdefault(cluster, len(numbers)) for mention, cluster in clustering.items()}


def coreference_scores(key: Clustering, response: Clustering) -> dict[str, Score]:
    true, found = _numbered(key), _numbered(response)
    true_sizes, found_sizes = Counter(true.values()), Counter(found.values())
    common = Counter((true[mention], found[mention]) for mention in true if mention in found)

    links = sum(count - 1 for count in common.values())
    similarity = {(k, r): 2 * count / (true_sizes[k] + found_sizes[r]) for (k, r), count in common.items()}
    aligned = sum(similarity[pair] for pair in best_matching(similarity))
    return {
        "MUC": Score.of(links, len(found) - len(found_sizes), len(true) - len(true_sizes)),
        "B-cubed": Score(
            share(sum(count**2 / found_sizes[r] for (_, r), count in common.items()), len(found)),
            share(sum(count**2 / true_sizes[k] for (k, _), count in common.items()), len(true)),
        ),
        "CEAF-e": Score.of(aligned, len(found_sizes), len(true_sizes)),
    }


def conll(scores: Mapping[str, Score]) -> float:
    return sum(score.f1 for score in scores.values()) / len(scores)
