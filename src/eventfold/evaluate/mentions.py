"""Cluster gold mentions, as the coreference benchmarks ask.

Their chains ignore our types and are finer than our rows, so types and claims put no constraint on a join.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import combinations

import numpy as np

from ..link.candidates import entry, propose
from ..link.cluster import Pair, Remembering, agglomerate
from ..link.features import cosine
from ..link.model import LinkModel
from ..link.profile import Context, Profile
from ..normalise.facts import Article
from ..text import fold
from .coreference import Clustering

#: The benchmarks' chains are long, so a mention looks further along a block than in a run.
_REACH = 30
#: Documents are one topic while their mean cosine is at least this. Chosen on ECB+ dev.
TOPIC_THRESHOLD = 0.18


def mention_profiles(articles: Sequence[Article]) -> list[Profile]:
    contexts = {article: Context(article) for article in articles if article.reports}
    return [Profile([report], context) for article, context in contexts.items() for report in article.reports]


def _topics(profiles: Sequence[Profile]) -> list[list[int]]:
    members: dict[Context, list[int]] = {}
    for n, profile in enumerate(profiles):
        members.setdefault(profile.context, []).append(n)
    contexts = list(members)

    def similarity(pairs: Sequence[Pair]) -> np.ndarray:
        return np.array([cosine(contexts[i].terms, contexts[j].terms) for i, j in pairs])

    clusters = agglomerate(
        [1.0] * len(contexts), list(combinations(range(len(contexts)), 2)), similarity, TOPIC_THRESHOLD
    )
    return [sorted(n for c in cluster.members for n in members[contexts[c]]) for cluster in clusters]


def mention_pairs(profiles: Sequence[Profile], *, by_topic: bool) -> list[Pair]:
    """Every pair within each cluster of documents, or the pairs that share keys."""
    if by_topic:
        return [pair for topic in _topics(profiles) for pair in combinations(topic, 2)]
    return propose([entry(profile) for profile in profiles], _REACH)


def gold_clustering(profiles: Sequence[Profile]) -> Clustering:
    return {n: profile.reports[0].cluster for n, profile in enumerate(profiles)}


def string_clustering(profiles: Sequence[Profile]) -> Clustering:
    """The baseline: mentions are one event when their words are the same."""
    return {n: fold(profile.reports[0].citation.text) for n, profile in enumerate(profiles)}


def model_clusterings(
    profiles: Sequence[Profile], pairs: Sequence[Pair], model: LinkModel, thresholds: Sequence[float]
) -> list[Clustering]:
    score = Remembering(partial(model, profiles))
    found: list[Clustering] = []
    for threshold in thresholds:
        clusters = agglomerate([1.0] * len(profiles), pairs, score, threshold)
        found.append({member: n for n, cluster in enumerate(clusters) for member in cluster.members})
    return found
