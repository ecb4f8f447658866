"""Products with a frozen matrix in int8, forwards and backwards, for x86 processors that lack bfloat16.

Each row of the input has its own scale. A few channels are far larger than the rest, so those stay in float32, as in
LLM.int8() (Dettmers et al., 2022).
"""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from ..extract.quantise import integer_weights

_LARGE_CHANNELS = 16


class IntegerProduct:
    """`x @ matrix`, to about one part in fifty."""

    def __init__(self, matrix: Tensor) -> None:
        steps, scales = integer_weights(matrix.numpy(), paired=True)
        self._matrix, self._scales = matrix, torch.from_numpy(scales)
        self._packed = torch.ops.onednn.qlinear_prepack(torch.from_numpy(steps).T.contiguous(), None)
        self._zeros = torch.zeros(len(scales), dtype=torch.long)

    def __call__(self, x: Tensor) -> Tensor:
        sizes = x.abs()
        large = sizes.amax(0).topk(min(_LARGE_CHANNELS, x.shape[1])).indices
        scales = sizes.index_fill_(1, large, 0).amax(1, keepdim=True).clamp_(min=1e-20) / 127
        steps = torch.addcdiv(torch.tensor(128.5), x, scales, out=sizes).index_fill_(1, large, 128).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            steps, 1.0, 128, self._packed, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(scales).addmm_(x[:, large], self._matrix[large])


class IntegerLinear(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, x: Tensor, bias: Tensor | None, forwards: IntegerProduct, backwards: IntegerProduct
    ) -> Tensor:
        context.backwards = backwards
        return forwards(x) if bias is None else forwards(x).add_(bias)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        return context.backwards(gradient), None, None, None
