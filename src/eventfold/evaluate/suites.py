"""The sets of scores that `eventfold evaluate` prints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ..corpora.gvc import read_articles, read_incidents
from ..pipeline import Pipeline
from ..records import AnnotatedDocument
from .cache import CachedExtractor
from .coreference import conll, coreference_scores
from .incidents import incident_scores
from .scores import Score, argument_scores, extraction_scores
from .tables import collection_score, table_scores

Scores = dict[str, Score | float]


def _coreference(pipeline: Pipeline, given: Sequence[AnnotatedDocument]) -> Scores:
    """On gold mentions, with singletons kept and no topics given."""
    groups = pipeline.link(pipeline.normaliser(given))
    response = {report: n for n, group in enumerate(groups) for report in group.reports}
    scores = coreference_scores({report: report.cluster or report for report in response}, response)  # type: ignore[arg-type]
    return {**scores, "CoNLL": conll(scores)}


def document_suite(pipeline: Pipeline, gold: Sequence[AnnotatedDocument], collection: str | None = None) -> Scores:
    """Extraction from raw text and from given triggers and, where the data has clusters, coreference and the table."""
    extractor = CachedExtractor(pipeline.pack, pipeline.precision)
    found, given = extractor.extract([annotated.document for annotated in gold]), extractor.given_triggers(gold)
    scores: Scores = {**extraction_scores(gold, found), **argument_scores(gold, given)}
    if any(mention.cluster for annotated in gold for mention in annotated.events):
        scores |= _coreference(pipeline, given) | table_scores(gold, pipeline.fold(found))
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
    rows = pipeline.fold(CachedExtractor(pipeline.pack, pipeline.precision).extract(read_articles(folder, split)))
    incidents = read_incidents(folder, split)
    wider = incident_scores(incidents, rows, ("attack", "accident"))
    return {
        **incident_scores(incidents, rows),
        **{f"{name}, with accident rows": score for name, score in wider.items()},
    }
