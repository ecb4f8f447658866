"""Train the discourse parser, and score it."""

from __future__ import annotations

import random
import tempfile
from pathlib import Path

import torch
from safetensors.torch import save

from ..discourse.parser import WEIGHTS, Parser, load_parser, parser_encoder
from ..discourse.treebanks import discourse_scores, read_treebank
from ..discourse.trees import Tree
from ..evaluate.scores import Score
from ..files import replacing
from ..model.adapter import trained_weights
from ..model.frozen import Encoded
from ..model.hardware import choose_hardware
from .loop import fit

TREEBANKS = ("gum", "gcdt")
_EPOCHS, _RATE = 14, 3e-3


def _encoded(corpus: str, folder: Path, split: str) -> list[tuple[Encoded, Tree]]:
    texts, trees = zip(*read_treebank(corpus, folder, split), strict=True)
    return list(zip(parser_encoder(choose_hardware()).corpus(texts), trees, strict=True))


def treebank_scores(corpus: str, folder: Path, split: str) -> dict[str, Score | float]:
    return discourse_scores(load_parser(), _encoded(corpus, folder, split))


def fit_parser(data: Path) -> None:
    """Replace the parser's weights. `data` holds the folders gum and gcdt."""
    train, dev = ([item for name in TREEBANKS for item in _encoded(name, data / name, s)] for s in ("train", "dev"))
    torch.manual_seed(0)
    parser, pick = Parser(), random.Random(0)

    def score() -> float:
        scores = discourse_scores(parser, dev)
        assert isinstance(scores["segmentation"], Score) and isinstance(scores["attachment"], float)
        return (scores["segmentation"].f1 + scores["attachment"]) / 2

    with tempfile.TemporaryDirectory() as scratch:
        fit(
            parser, [pick.sample(train, len(train)) for _ in range(_EPOCHS)], lambda item: parser.train().loss(*item),
            score, hardware=choose_hardware("cpu", exact=True), rate=_RATE, checkpoint=Path(scratch, "checkpoint"),
            weight_decay=0.1,
        )  # fmt: skip
    with replacing(WEIGHTS) as partial:
        partial.write_bytes(save({name: weight.half() for name, weight in trained_weights(parser).items()}))
