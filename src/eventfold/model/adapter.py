"""A linker that can be trained: frozen backbone weights with low-rank updates (LoRA), and the heads."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..extract.engine import Engine
from ..extract.windows import Tokenizer
from ..pack import LORA_SCALE
from .hardware import Hardware
from .integer import IntegerLinear, IntegerProduct
from .linker import Linker

RANK = 32


class LowRankLinear(nn.Module):
    """`W x + b + LORA_SCALE B A x`, with the update applied as two thin products."""

    def __init__(self, frozen: nn.Linear, rank: int, hardware: Hardware) -> None:
        super().__init__()
        self._integer, dtype = hardware.integer, hardware.dtype
        self.weight = nn.Parameter(frozen.weight.detach().to(dtype), requires_grad=False)
        self.bias = None if frozen.bias is None else nn.Parameter(frozen.bias.detach().to(dtype), requires_grad=False)
        self.lora_A = nn.Parameter(torch.randn(rank, frozen.in_features) / frozen.in_features**0.5)
        self.lora_B = nn.Parameter(torch.zeros(frozen.out_features, rank))

    @cached_property
    def _products(self) -> tuple[IntegerProduct, IntegerProduct]:
        return IntegerProduct(self.weight.T), IntegerProduct(self.weight)

    def forward(self, x: Tensor) -> Tensor:
        rows = x.to(self.weight.dtype).flatten(0, -2)
        # An int8 product depends on the rest of its batch, so it is for learning alone.
        if self._integer and torch.is_grad_enabled():
            frozen = IntegerLinear.apply(rows, self.bias, *self._products)
        else:
            frozen = functional.linear(rows, self.weight, self.bias)
        updated = torch.addmm(frozen, functional.linear(rows, self.lora_A), self.lora_B.T, alpha=LORA_SCALE)
        return updated.unflatten(0, x.shape[:-1])


def add_adapters(encoder: nn.Module, rank: int, hardware: Hardware) -> None:
    for name, module in list(encoder.named_modules()):
        if isinstance(module, nn.Linear):
            encoder.set_submodule(name, LowRankLinear(module, rank, hardware))


@torch.no_grad()
def merge_adapters(model: nn.Module) -> None:
    """Add each update to its weight, and drop it from the parameters."""
    for module in model.modules():
        if isinstance(module, LowRankLinear):
            module.weight.add_(module.lora_B @ module.lora_A, alpha=LORA_SCALE)
            del module.lora_A, module.lora_B


def trainable_linker(
    backbone: Any,
    types: Sequence[str],
    hardware: Hardware,
    start: tuple[Sequence[str], Mapping[str, Tensor]] | None,
    *,
    attention: bool = False,
) -> Linker:
    """`start` is the types and weights of a pack to continue from. Its types that are not wanted are dropped."""
    backbone.requires_grad_(False)
    linker = Linker(backbone, len(types), attention=attention or (start is not None and "fold.weight" in start[1]))
    rank = next((len(w) for name, w in start[1].items() if name.endswith("lora_A")), RANK) if start else RANK
    add_adapters(linker.encoder, rank, hardware)
    with torch.no_grad():
        for zeroed in (linker.film, linker.dist, linker.width, linker.trig_width, linker.pair):
            for parameter in zeroed.parameters():
                parameter.zero_()
        linker.kind.weight.normal_(std=0.02)
        # Nearly every span is no trigger and no argument.
        linker.trig_type.bias[0], linker.role.bias[-2:] = 6, -3
        if start:
            known, weights = {name: n for n, name in enumerate(start[0], 1)}, dict(start[1])
            for name, own in linker.trig_type.named_parameters(prefix="trig_type"):
                theirs = weights.pop(name)
                own[0] = theirs[0]
                for n, kind in enumerate(types, 1):
                    # A new type starts as the average event, with a little noise to tell it from other new types.
                    own[n] = theirs[known[kind]] if kind in known else theirs[1:].float().mean(0) + own[n] / 4
            linker.load_state_dict(weights, strict=False)
    return linker.eval()  # The recipe uses no dropout inside the encoder.


def trained_weights(linker: nn.Module) -> dict[str, Tensor]:
    return {
        name: parameter.detach().cpu().clone()
        for name, parameter in linker.named_parameters()
        if parameter.requires_grad
    }


def torch_engine(linker: Linker, tokenizer: Tokenizer, words: np.ndarray, hardware: Hardware) -> Engine:
    """The module behind the extractor's interface, to score it during training."""

    def run(inputs: dict[str, np.ndarray]) -> list[np.ndarray]:
        tensors = {name: torch.from_numpy(array).to(hardware.device) for name, array in inputs.items()}
        with torch.no_grad(), hardware.autocast():
            if "words" in tensors:
                *outputs, memory = linker.read_text(**tensors)
                outputs += memory
            else:
                memory = [tensors.pop(name) for name in list(tensors) if name.startswith("memory.")]
                outputs = list(linker.read_queries(**tensors, memory=memory))
        return [output.float().cpu().numpy() for output in outputs]

    return Engine(tokenizer, words, run, run)
