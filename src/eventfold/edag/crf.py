"""A linear-chain CRF over the tags outside, begin and inside."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor, nn

from ..extract.engine import HIDDEN

OUTSIDE, BEGIN, INSIDE = range(3)


class Crf(nn.Module):
    """A sequence starts from the tag outside, which inside cannot follow."""

    def __init__(self) -> None:
        super().__init__()
        self.learned = nn.Parameter(torch.zeros(3, 3))

    @property
    def transitions(self) -> Tensor:
        ruled_out = torch.zeros_like(self.learned)
        ruled_out[OUTSIDE, INSIDE] = HIDDEN
        return self.learned + ruled_out

    def loss(self, emissions: Tensor, tags: Tensor, real: Tensor) -> Tensor:
        """The negative log-likelihood of each sequence. `emissions` is [sequences, tokens, 3]."""
        steps = self.transitions + emissions[:, :, None]
        previous = nn.functional.pad(tags[:, :-1], (1, 0), value=OUTSIDE)
        gold = (steps.flatten(2).gather(2, (3 * previous + tags)[..., None])[..., 0] * real).sum(1)
        identity = (1 - torch.eye(3, device=steps.device)) * HIDDEN
        steps = torch.where(real[..., None, None], steps, identity)
        # Multiplying neighbours in pairs sums over all paths in a logarithmic number of steps.
        while steps.shape[1] > 1:
            even = steps.shape[1] // 2 * 2
            paired = (steps[:, :even:2, :, :, None] + steps[:, 1:even:2, None]).logsumexp(-2)
            steps = torch.cat([paired, steps[:, even:]], 1)
        return steps[:, 0, OUTSIDE].logsumexp(-1) - gold

    def decode(self, emissions: Tensor, lengths: list[int]) -> list[list[tuple[int, int]]]:
        """The first and last token of each span in the best tagging (Viterbi)."""
        scores, transitions = emissions.detach().cpu().numpy(), self.transitions.detach().cpu().numpy()
        best, back = np.empty_like(scores), np.zeros(scores.shape, int)
        best[:, 0] = transitions[OUTSIDE] + scores[:, 0]
        for n in range(1, scores.shape[1]):
            ways = best[:, n - 1, :, None] + transitions
            best[:, n], back[:, n] = ways.max(1) + scores[:, n], ways.argmax(1)
        found = []
        for own, pointers, length in zip(best, back.tolist(), lengths, strict=True):
            tag, spans, last = int(own[length - 1].argmax()), [], length - 1
            for n in reversed(range(length)):
                spans += [(n, last)] if tag == BEGIN else []
                last, tag = last if tag == INSIDE else n - 1, pointers[n][tag]
            found.append(spans[::-1])
        return found
