"""Section 3.3: the two-fold fusion."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from .settings import Variant


class ConditionalNorm(nn.Module):
    """Equations 8 to 10. It starts as plain layer normalisation."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.gain, self.shift = nn.Linear(size, size), nn.Linear(size, size)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)
        nn.init.ones_(self.gain.bias)

    def forward(self, states: Tensor, trigger: Tensor) -> Tensor:
        return self.gain(trigger) * functional.layer_norm(states, states.shape[-1:], eps=1e-12) + self.shift(trigger)


def align(states: Tensor, start: int, end: int) -> Tensor:
    """Equation 11: zero vectors where the other sequence has its markers."""
    zero = states.new_zeros(1, states.shape[1])
    return torch.cat([states[:start], zero, states[start : end + 1], zero, states[end + 1 :]])


class Fusion(nn.Module):
    def __init__(self, size: int, projection: int, variant: Variant) -> None:
        super().__init__()
        self.variant = variant
        self.norm, self.gate = ConditionalNorm(size), nn.Linear(2 * size, size, bias=False)
        self.query, self.key = nn.Linear(size, projection, bias=False), nn.Linear(size, projection, bias=False)
        # About one pair in a thousand is linked.
        self.tau = nn.Parameter(torch.tensor(7.0))

    def first_fold(self, target: Tensor, shared: Tensor) -> Tensor:
        """Equations 12 and 13. Without them the cross-event states go on alone."""
        if self.variant == "no-first-fold":
            return shared
        gate = self.gate(torch.cat([target, shared], -1)).sigmoid()
        return gate * target + (1 - gate) * shared

    def second_fold(self, fused: Tensor, attention: Tensor) -> Tensor:
        """Equations 14 and 15, before the sigmoid. Without the blend, A_F decides alone."""
        scores = (self.query(fused) @ self.key(fused).T).float() - self.tau
        return scores if self.variant == "no-second-fold" else scores + attention

    def forward(
        self, shared: Tensor, target: Tensor, attention: Tensor, trigger: Tensor, span: tuple[int, int]
    ) -> Tensor:
        """Equation 6. `shared` is the text's part of E^M, `target` all of E^S, and `span` the trigger's in `shared`."""
        aligned = align(self.norm(shared, trigger), *span)
        text, roles = target.split([len(aligned), len(target) - len(aligned)])
        return self.second_fold(torch.cat([self.first_fold(text, aligned), roles]), attention)
