"""Labelled pairs for the link model, made from what the extractor itself finds in the training corpora."""

from __future__ import annotations

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from ..corpora.annotated import read_annotated
from ..corpora.ecb import read_ecb
from ..corpora.gvc import read_gvc
from ..corpora.wikipedia import read_cles
from ..evaluate.cache import CachedExtractor
from ..evaluate.mentions import mention_pairs, mention_profiles
from ..evaluate.tables import overlap
from ..link.candidates import propose
from ..link.cluster import Pair
from ..link.model import Inputs, inputs
from ..link.profile import Profile
from ..pipeline import Pipeline
from ..records import AnnotatedDocument, Mention
from .invented import invented_reports

_INVENTED_STORIES = 1500
_POSITIVES_A_CLUSTER = 60


class Examples(NamedTuple):
    inputs: Inputs
    same: np.ndarray
    weights: np.ndarray


def with_gold_clusters(
    found: Sequence[AnnotatedDocument], gold: Sequence[AnnotatedDocument]
) -> list[AnnotatedDocument]:
    """Give each predicted mention the cluster of the gold trigger that it overlaps."""

    def labelled(mention: Mention, true: Sequence[Mention]) -> Mention:
        clusters = (t.cluster for t in true if t.trigger and mention.trigger and overlap(t.trigger, mention.trigger))
        return msgspec.structs.replace(mention, cluster=next(clusters, None))

    return [
        AnnotatedDocument(f.document, [labelled(m, g.events) for m in f.events])
        for f, g in zip(found, gold, strict=True)
    ]


def _label(profile: Profile) -> str | None:
    clusters = Counter(report.cluster for report in profile.reports if report.cluster)
    return clusters.most_common(1)[0][0] if clusters else None


def story_of(profile: Profile) -> object:
    return profile.article.document.get("story")


def examples(
    profiles: Sequence[Profile],
    pairs: Sequence[Pair],
    types: Sequence[str],
    unsure: Callable[[Profile, Profile], bool],
    weight: float = 1,
) -> Examples:
    """The labelled `pairs`, less those whose "not the same" is `unsure`. A large cluster's pairs weigh less."""
    labels = [_label(profile) for profile in profiles]
    sizes = Counter(labels)
    kept = [
        (i, j)
        for i, j in pairs
        if labels[i] and labels[j] and (labels[i] == labels[j] or not unsure(profiles[i], profiles[j]))
    ]
    same = np.array([labels[i] == labels[j] for i, j in kept], dtype=np.float32)
    weights = np.array([weight * (sizes[labels[i]] * sizes[labels[j]]) ** -0.25 for i, j in kept], dtype=np.float32)
    return Examples(inputs(profiles, kept, types), same, weights)


def event_pairs(pipeline: Pipeline, documents: Sequence[AnnotatedDocument]) -> tuple[list[Profile], list[Pair]]:
    """The pairs that a run would score: its candidates and those inside one event, unless a claim rules them out."""
    linker = pipeline.linker
    profiles = [profile for article in pipeline.normaliser(documents) for profile in linker.profiles(article)]
    members, pairs = defaultdict(list), set(propose(list(map(linker.entry, profiles))))
    for n, profile in enumerate(profiles):
        members[_label(profile)].append(n)
    for label, cluster in members.items():
        inside = list(combinations(cluster, 2)) if label else []
        pairs.update(random.Random(0).sample(inside, min(len(inside), _POSITIVES_A_CLUSTER)))
    return profiles, linker.joiner(profiles).possible(sorted(pairs))


def _labelled_apart(a: Profile, b: Profile) -> bool:
    """Stories were labelled apart, so two of them may report one event: most likely when they are close in time."""
    if story_of(a) == story_of(b) or all(str(story_of(p)).startswith(("ecb", "gvc")) for p in (a, b)):
        return False
    first, second = a.when or a.article.published, b.when or b.article.published
    return bool(first and second and first.gap(second) <= 3)


def _finer_than_rows(a: Profile, b: Profile) -> bool:
    """ECB+ parts the firing from the dying, so its "not the same" within a story does not hold for our rows."""
    return story_of(a) == story_of(b)


def never(a: Profile, b: Profile) -> bool:
    return False


def _by_incident(gold: Sequence[AnnotatedDocument]) -> list[AnnotatedDocument]:
    """GVC's chains, joined into one for each incident."""
    return [
        AnnotatedDocument(
            g.document,
            [
                msgspec.structs.replace(m, cluster=g.document.get("story"))
                for m in g.events
                if m.cluster and m.cluster.isdecimal()
            ],
        )
        for g in gold
    ]


def held_out_examples(
    pipeline: Pipeline, found: Sequence[AnnotatedDocument], gold: Sequence[AnnotatedDocument], types: Sequence[str]
) -> Examples:
    return examples(*event_pairs(pipeline, with_gold_clusters(found, gold)), types, _labelled_apart)


def default_examples(pipeline: Pipeline, data: Path, held_out: Sequence[AnnotatedDocument]) -> Iterator[Examples]:
    """From the news corpus, ECB+ train, GVC train, CLES's dev file and invented reports, less the stories held out."""
    extractor, types = CachedExtractor(pipeline.pack), pipeline.pack.manifest.types
    unseen = {annotated.document.get("story") for annotated in held_out}

    def usable(documents: Sequence[AnnotatedDocument]) -> list[AnnotatedDocument]:
        return [annotated for annotated in documents if annotated.document.get("story") not in unseen]

    def found_in(gold: Sequence[AnnotatedDocument]) -> list[AnnotatedDocument]:
        return usable(with_gold_clusters(extractor.extract([g.document for g in gold]), gold))

    yield examples(
        *event_pairs(pipeline, found_in(read_annotated(data / "news/train.jsonl.gz"))), types, _labelled_apart
    )
    yield examples(*event_pairs(pipeline, found_in(read_ecb(data / "xd/ecbplus", "train"))), types, _finer_than_rows)
    shootings = found_in(_by_incident(read_gvc(data / "xd/gvc", "train")))
    yield examples(*event_pairs(pipeline, shootings), types, never)

    anchors = mention_profiles(
        pipeline.normaliser(usable(extractor.given_triggers(read_cles(data / "xd/cles", "dev"))))
    )
    yield examples(anchors, mention_pairs(anchors, by_topic=False), types, never, 0.5)

    invented = extractor.extract(invented_reports(pipeline.normaliser.gazetteer, _INVENTED_STORIES))
    for annotated in invented:
        for mention in annotated.events:
            if pipeline.schema.may_link(mention.type, annotated.document.get("type")):
                mention.cluster = annotated.document.get("story")
    yield examples(*event_pairs(pipeline, invented), types, never)
