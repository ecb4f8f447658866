"""What every method of training is given, and what it gives back."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors.torch import save

from ..evaluate.scores import Score
from ..extract.hub import fetch
from ..pack import WEIGHTS, HubModel, Manifest, Method, Pack
from ..records import AnnotatedDocument
from ..schema import Schema


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """What is None is the method's to choose."""

    method: Method = "linker"
    #: The pack to continue from, unless `backbone` names a model on the hub or in a folder.
    base: str = "news"
    backbone: str | None = None
    epochs: int | None = None
    seed: int = 0
    rate: float | None = None
    #: Train and choose the epoch for finding the arguments of given triggers, as the benchmarks ask.
    given_triggers: bool = False
    device: str | None = None
    #: Whether labelled clusters, where there are enough, give the pack a link model of its own.
    fit_link: bool = True
    #: Settings that one method has, such as `variant`.
    options: Mapping[str, Any] = field(default_factory=dict)


class Job(NamedTuple):
    name: str
    train: Sequence[AnnotatedDocument]
    dev: Sequence[AnnotatedDocument]
    schema: Schema
    recipe: Recipe
    base: Pack
    #: Where the pack is written. It holds the schema already.
    folder: Path
    checkpoint: Path

    def manifest(self, backbone: str | None = None) -> Manifest:
        """With the recipe's backbone, or else the one given, or else the starting pack's."""
        encoder, tokenizer = self.base.located.backbone, self.base.located.tokenizer
        if name := self.recipe.backbone or backbone:
            encoder = tokenizer = hub_model(name)
        types = list(self.schema.types)
        return Manifest(name=self.name, method=self.recipe.method, backbone=encoder, tokenizer=tokenizer, types=types)

    def write_weights(self, weights: Mapping[str, torch.Tensor]) -> None:
        (self.folder / WEIGHTS).write_bytes(save({name: weight.half() for name, weight in weights.items()}))


class Trained(NamedTuple):
    #: Lines for the model card.
    settings: dict[str, object]
    #: On dev, as the pack runs.
    scores: dict[str, Score]


def hub_model(name: str) -> HubModel:
    """A folder, or a model on the hub at its present revision."""
    if Path(name).is_dir():
        return HubModel(str(Path(name).resolve()))
    return HubModel(name, fetch(HubModel(name), "config.json").parent.name)
