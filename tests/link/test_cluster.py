from itertools import combinations

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from support import STORY, annotated

from eventfold.link.candidates import REACH, entry, propose
from eventfold.link.cluster import agglomerate
from eventfold.link.features import NAMES, agreement


def clusters(similarity, threshold, pairs=None):
    pairs = list(combinations(range(len(similarity)), 2)) if pairs is None else pairs
    found = agglomerate(
        [1.0] * len(similarity), pairs, lambda some: np.array([similarity[pair] for pair in some]), threshold
    )
    return [cluster.members for cluster in found]


@pytest.mark.parametrize("seed", range(10))
def test_it_agrees_with_scipy_on_noisy_clusters(seed):
    random = np.random.default_rng(seed)
    labels = random.integers(0, 8, 30)
    noise = np.triu(random.uniform(0, 0.55, (30, 30)), 1)
    similarity = 0.45 * (labels[:, None] == labels) + noise + noise.T
    theirs = fcluster(linkage(1 - similarity[np.triu_indices(30, 1)], "average"), 0.5, "distance")
    ours = {member: n for n, members in enumerate(clusters(similarity, 0.5)) for member in members}
    agreeing = [(ours[i] == ours[j]) == (theirs[i] == theirs[j]) for i, j in combinations(range(30), 2)]
    assert np.mean(agreeing) > 0.98


def test_one_strong_link_does_not_fuse_two_events_even_if_it_is_the_only_candidate():
    similarity = np.kron(np.eye(2), np.ones((3, 3)))
    similarity[2, 3] = 0.9
    assert clusters(similarity, 0.5, [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5)]) == [[0, 1, 2], [3, 4, 5]]


def profiles(pipeline, documents):
    return [profile for article in pipeline.normaliser(documents) for profile in pipeline.linker.profiles(article)]


def test_features_are_symmetric(scripted):
    found = profiles(scripted, [annotated(text, name, date) for name, (text, date) in STORY.items()])
    for a, b in combinations(found, 2):
        assert agreement(a, b) == agreement(b, a)
        assert len(agreement(a, b)) == len(NAMES)


def test_candidates_are_bounded_and_hold_the_true_pairs(scripted):
    names = [f"Ka{a}{b}or" for a in "bcdfghjklmnprstv" for b in "aeiouy"]
    documents = [
        annotated(f"Police [!arrest:{verb}] [suspect:Ivo {name}].", f"{verb} {name}")
        for name in names
        for verb in ("held", "arrested")
    ]
    found = profiles(scripted, documents)
    pairs = propose([entry(profile) for profile in found])
    assert len(pairs) <= 2 * REACH * len(found) < len(found) ** 2 / 4
    assert sum(found[i].article.id.split()[1] == found[j].article.id.split()[1] for i, j in pairs) == len(names)
