"""Token states from a backbone that is not trained, so that a corpus needs encoding only once."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..extract.hub import fetch
from ..extract.windows import Tokenizer, Tokens, cut
from ..files import cached
from ..pack import HubModel, Windows
from ..progress import track
from ..text import digest, sentence_starts
from .hardware import Hardware
from .packing import load_backbone

_WINDOWS = Windows(312, 256, 28)
#: A few channels of these encoders are many times larger than the rest, and would drown them.
_LIMIT = 3


class Encoded(NamedTuple):
    tokens: Tokens
    states: Tensor  # [tokens, size], float16
    #: Each token's sentence.
    sentences: np.ndarray


class FrozenEncoder:
    """The lower two thirds of the layers. The top ones serve the backbone's own task, and transfer less well."""

    def __init__(self, backbone: HubModel, tokenizer: HubModel, hardware: Hardware) -> None:
        self.model, self._hardware = backbone, hardware
        self._tokenizer = Tokenizer(fetch(tokenizer, "tokenizer.json"))

    @cached_property
    def _backbone(self) -> Any:
        backbone = load_backbone(self.model)
        backbone.encoder.layer, backbone.pooler = (
            backbone.encoder.layer[: max(1, 2 * len(backbone.encoder.layer) // 3)],
            None,
        )
        backbone.set_attn_implementation("eager")
        return backbone.to(*self._hardware).eval()

    @torch.no_grad()
    def _states(self, tokens: Tokens) -> Tensor:
        parts = [torch.zeros(0, self._backbone.config.hidden_size)]
        for window in cut(tokens, _WINDOWS):
            ids = torch.from_numpy(self._tokenizer.framed(tokens, window)).to(self._hardware.device)
            states = self._backbone(ids[None])[0][0, 1:]
            parts.append(states[window.core_start - window.start : window.core_end - window.start].float().cpu())
        return torch.cat(parts).clamp(-_LIMIT, _LIMIT).half()

    def _encoded(self, tokens: Tokens, states: Tensor) -> Encoded:
        sentences = np.searchsorted(sentence_starts(tokens.text), tokens.ends, side="left")
        return Encoded(tokens, states, np.unique(sentences, return_inverse=True)[1])

    def __call__(self, text: str) -> Encoded:
        return self._encoded(tokens := self._tokenizer(text), self._states(tokens))

    def corpus(self, texts: Sequence[str]) -> list[Encoded]:
        """The same for many texts, kept in the cache folder."""
        tokens = list(map(self._tokenizer, texts))

        def build(folder: Path) -> None:
            np.save(folder / "states.npy", torch.cat([self._states(t) for t in track(tokens, "Encoding", len(tokens))]))

        if not texts:
            return []
        states = np.load(cached(f"states-{digest(self.model, self._hardware.dtype, *texts)}", build) / "states.npy")
        return list(map(self._encoded, tokens, torch.from_numpy(states).split([len(t.ids) for t in tokens])))


def pool(states: Tensor, groups: Tensor, count: int, how: str = "amax") -> Tensor:
    """The maximum or mean of the rows of `states` in each group."""
    empty = states.new_zeros(count, states.shape[1])
    return empty.scatter_reduce(0, groups[:, None].expand_as(states), states, how, include_self=False)
