"""Fit a pack's link model and calibrate its scores."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..corpora.annotated import read_annotated
from ..evaluate.cache import CachedExtractor
from ..evaluate.scores import Score
from ..evaluate.tables import gold_events, real_rows, table_scores
from ..link.linker import Partition
from ..link.model import GENERAL, LinkModel
from ..pack import LINK, write_manifest
from ..pipeline import Pipeline
from ..progress import say
from ..records import AnnotatedDocument
from ..resolve.confidence import evidence
from .calibrate import calibrate, fit_logistic
from .link_data import Examples, default_examples, held_out_examples
from .link_network import fit_network

#: Chosen on the news corpus's dev split: lower doubles the wrong merges in Chinese.
WITHIN = 0.5
_THRESHOLDS = (0.7, 0.6, 0.5, 0.4, 0.3)


def _tune(
    pipeline: Pipeline, model: LinkModel, gold: Sequence[AnnotatedDocument], found: Sequence[AnnotatedDocument]
) -> None:
    """Set the model's calibration, threshold and row confidence from documents that it was not trained on."""
    pipeline.linker.model, settings = model, model.settings
    settings.within = settings.within and WITHIN
    pairs = held_out_examples(pipeline, found, gold, settings.types)
    if 0 < pairs.same.sum() < len(pairs.same):
        slope, intercept = fit_logistic(model.logits(pairs.inputs), pairs.same)
        settings.calibration = round(float(slope), 3), round(float(intercept), 3)
    articles = pipeline.normaliser(found)

    def merit(threshold: float) -> float:
        scores = table_scores(
            gold, list(map(pipeline.resolve, pipeline.linker.link(Partition(articles), threshold).groups))
        )
        assert isinstance(scores["row"], Score) and isinstance(scores["wrong merges"], float)
        return scores["row"].f1 - scores["wrong merges"]

    settings.threshold = max(_THRESHOLDS, key=merit)
    groups = pipeline.link(articles)
    real = real_rows([pipeline.resolve(group) for group in groups], gold_events(gold))
    if 0 < len(real) < len(groups):
        right = np.array([n in real for n in range(len(groups))])
        weights = fit_logistic(np.array([evidence(group.reports) for group in groups]), right, penalty=1)
        settings.confidence = weights.round(3).tolist()


def install_link_model(pipeline: Pipeline, examples: Sequence[Examples], held_out: Sequence[AnnotatedDocument]) -> None:
    """Fit the link model, and write it into the pipeline's pack."""
    pack = pipeline.pack
    model = fit_network(examples, pack.manifest.types)
    _tune(pipeline, model, held_out, CachedExtractor(pack).extract([annotated.document for annotated in held_out]))
    model.save(pack.folder / LINK)
    write_manifest(pack.folder, pack.manifest)


def fit_link(model: str, data: Path, *, general: bool = False) -> None:
    """Refit a news pack from the corpora under `data`. `general` also refits the model that reads no vectors."""
    pipeline, held_out = Pipeline(model), read_annotated(data / "news/dev.jsonl.gz")
    pack = pipeline.pack
    say("Calibrating the extractor's scores")
    pack.manifest.calibration = calibrate(pack, held_out)
    pipeline.linker.model.settings.within = WITHIN
    say("Making pairs")
    examples = list(default_examples(pipeline, data, held_out))
    say(f"Fitting on {sum(len(e.same) for e in examples):,} pairs")
    install_link_model(pipeline, examples, held_out)
    if general:
        found = CachedExtractor(pack).extract([annotated.document for annotated in held_out])
        # Without vectors there is no first pass within documents, so this model learns on single mentions.
        pipeline.linker.model.settings.within = None
        agreement = fit_network(list(default_examples(pipeline, data, held_out)), [], "agreement", epochs=2)
        _tune(pipeline, agreement, held_out, found)
        agreement.settings.confidence = []  # Those weights suit one extractor's scores only.
        agreement.save(GENERAL)
