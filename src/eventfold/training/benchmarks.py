"""The coreference benchmarks, with link models fitted for them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from ..corpora.ecb import read_ecb
from ..corpora.gvc import read_gvc
from ..corpora.wikipedia import read_cles, read_wec
from ..evaluate.cache import corpus_extractor
from ..evaluate.coreference import conll, coreference_scores
from ..evaluate.mentions import gold_clustering, mention_pairs, mention_profiles, model_clusterings, string_clustering
from ..evaluate.scores import Score
from ..link.profile import Profile
from ..pipeline import Pipeline
from ..records import AnnotatedDocument
from .link_data import examples, never

READERS: dict[str, Callable[[Path, str], list[AnnotatedDocument]]] = {
    "ecb": read_ecb, "gvc": read_gvc, "cles": read_cles, "wec": read_wec,
}  # fmt: skip
#: Chosen on dev. GVC's chains turn on the kind of trigger, which only the vectors show.
_FITTING: dict[str, dict[str, Any]] = {
    "ecb": {"capacity": 24, "restraint": 0.1, "epochs": 3, "vector_dropout": 0.2},
    "gvc": {"capacity": 64, "restraint": 0.01, "epochs": 6, "vector_dropout": 0.1},
}
_THRESHOLDS = (0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6)


def _profiles(pipeline: Pipeline, documents: Sequence[AnnotatedDocument], rich: bool) -> list[Profile]:
    return mention_profiles(pipeline.normaliser(corpus_extractor(pipeline).given_triggers(documents, rich=rich)))


def coreference(pipeline: Pipeline, corpus: str, folder: Path, split: str, link: str) -> dict[str, Score | float]:
    """`link` is "pack", "strings", or a variant to fit on the corpus itself and tune on held-out stories."""
    read, by_topic, fitted = READERS[corpus], corpus == "ecb", link not in ("pack", "strings")
    profiles = _profiles(pipeline, read(folder, split), fitted)
    model, threshold = pipeline.linker.model, pipeline.linker.model.settings.threshold
    if fitted:
        from .link_network import fit_network

        if corpus in ("ecb", "gvc"):
            train, dev = (_profiles(pipeline, read(folder, name), True) for name in ("train", "dev"))
        else:  # These have no train split, so a quarter of dev's stories are held out.
            both = _profiles(pipeline, read(folder, "dev"), True)
            held = set(sorted({str(p.reports[0].cluster) for p in both})[::4])
            train, dev = ([p for p in both if (p.reports[0].cluster in held) == side] for side in (False, True))
        pairs = examples(train, mention_pairs(train, by_topic=by_topic), [], never)
        model = fit_network([pairs], [], link, **_FITTING.get(corpus, _FITTING["ecb"]))  # type: ignore[arg-type]
        tried = model_clusterings(dev, mention_pairs(dev, by_topic=by_topic), model, _THRESHOLDS)
        _, threshold = max(
            (conll(coreference_scores(gold_clustering(dev), found)), t)
            for found, t in zip(tried, _THRESHOLDS, strict=True)
        )
    if link == "strings":
        response = string_clustering(profiles)
    else:
        (response,) = model_clusterings(profiles, mention_pairs(profiles, by_topic=by_topic), model, [threshold])
    scores = coreference_scores(gold_clustering(profiles), response)
    return {**scores, "CoNLL": conll(scores)}
