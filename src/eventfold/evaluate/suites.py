"""The sets of scores that `eventfold evaluate` prints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..corpora.gvc import read_articles, read_incidents
from ..errors import InputError
from ..link.candidates import propose
from ..pipeline import Pipeline
from ..records import AnnotatedDocument
from .cache import corpus_extractor
from .coreference import conll, coreference_scores
from .incidents import incident_scores
from .scores import Score, argument_scores, crowding_scores, extraction_scores, record_scores, share
from .tables import collection_score, table_scores

Scores = dict[str, Score | float]


def _coreference(pipeline: Pipeline, given: Sequence[AnnotatedDocument]) -> Scores:
    """On gold mentions, with singletons kept and no topics given."""
    groups = pipeline.link(pipeline.normaliser(given))
    response = {report: n for n, group in enumerate(groups) for report in group.reports}
    scores = coreference_scores({report: report.cluster or report for report in response}, response)  # type: ignore[arg-type]
    return {**scores, "CoNLL": conll(scores)}


def _candidate_recall(pipeline: Pipeline, given: Sequence[AnnotatedDocument]) -> float:
    """As MUC's recall: the share of the links that gold clusters need which the proposed pairs supply."""
    linker = pipeline.linker
    profiles = [profile for article in pipeline.normaliser(given) for profile in linker.profiles(article)]
    labels = [(p.reports[0].cluster or n, linker.family(p.reports[0])) for n, p in enumerate(profiles)]
    true = [(i, j) for i, j in propose(list(map(linker.entry, profiles))) if labels[i] == labels[j]]
    graph = coo_array((np.ones(len(true)), np.array(true, int).reshape(-1, 2).T), (len(labels), len(labels)))
    return share(len(labels) - connected_components(graph, directed=False)[0], len(labels) - len(set(labels)))


def argument_suite(pipeline: Pipeline, gold: Sequence[AnnotatedDocument]) -> Scores:
    if any(mention.trigger is None for annotated in gold for mention in annotated.events):
        raise InputError("some events have no trigger to give. Leave out --given-triggers.")
    given = corpus_extractor(pipeline).given_triggers(gold)
    return {**argument_scores(gold, given), **crowding_scores(gold, given)}


def document_suite(pipeline: Pipeline, gold: Sequence[AnnotatedDocument], collection: str | None = None) -> Scores:
    """Extraction from raw text and from given triggers and, where the data has clusters, coreference and the table."""
    extractor = corpus_extractor(pipeline)
    found = extractor.extract([annotated.document for annotated in gold])
    if any(m.trigger is None for a in gold for m in a.events) or pipeline.pack.manifest.method == "edag":
        return {**record_scores(gold, found)}
    given, scores = [] if pipeline.llm else extractor.given_triggers(gold), Scores(extraction_scores(gold, found))
    scores |= argument_scores(gold, given) if given else {}
    if any(mention.cluster for annotated in gold for mention in annotated.events):
        if given:
            scores |= _coreference(pipeline, given) | {"candidate recall": _candidate_recall(pipeline, given)}
        scores |= table_scores(gold, pipeline.fold(found))
    if collection:
        themes, sizes = (
            pipeline.fold(found, collection=collection),
            Counter(str(a.document.get(collection)) for a in gold),
        )
        several = [annotated for annotated in gold if sizes[str(annotated.document.get(collection))] > 1]
        scores["collections"] = collection_score(gold, themes, collection)
        scores["collections of two or more"] = collection_score(several, themes, collection)
    return scores


def incident_suite(pipeline: Pipeline, folder: Path, split: str) -> Scores:
    """The model calls an accidental shooting an accident, so the records are scored with those rows too."""
    rows = pipeline.fold(corpus_extractor(pipeline).extract(read_articles(folder, split)))
    incidents = read_incidents(folder, split)
    wider = incident_scores(incidents, rows, ("attack", "accident"))
    return {
        **incident_scores(incidents, rows),
        **{f"{name}, with accident rows": score for name, score in wider.items()},
    }
