"""The shared-pass linker's losses, summed over a batch."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional

from ..extract.engine import HIDDEN
from ..model.linker import ARGUMENT_WIDTH, Linker, QueryPass, TextPass, span_ends
from .batches import Batch


def trigger_loss(logits: Tensor, judged: Tensor, true: Tensor) -> Tensor:
    """Cross-entropy over all spans. A span that triggers several types has each as a target."""
    log_probabilities = logits.float().log_softmax(-1)
    empty = judged.clone()
    empty[tuple(true[:, :3].T)] = False
    return -log_probabilities[..., 0][empty].sum() - log_probabilities[tuple(true.T)].sum()


def ranking_loss(scores: Tensor, right: Tensor) -> Tensor:
    """`log(1 + sum exp(wrong)) + log(1 + sum exp(-right))` for each row, which puts the threshold at 0."""
    sides = scores.masked_fill(right, HIDDEN), (-scores).masked_fill(~right, HIDDEN)
    return torch.stack([functional.softplus(side.flatten(1).logsumexp(1)).sum() for side in sides]).sum()


def _argument_loss(text: TextPass, read: QueryPass, batch: Batch) -> Tensor:
    events, roles = batch.roles.T
    windows = batch.queries["windows"][events]
    scores = read.starts[events, roles, :, None].float() + span_ends(read.ends[events, roles].float(), ARGUMENT_WIDTH)
    first = torch.arange(scores.shape[1], device=scores.device)[:, None]
    last_real = (batch.padding == 0).sum(1)[windows, None, None] - 2
    outside = (first < 1) | (first + torch.arange(ARGUMENT_WIDTH, device=scores.device) > last_real)
    right = torch.zeros_like(outside)
    right[tuple(batch.arguments.T)] = True
    return ranking_loss((scores + text.links[windows].float()).masked_fill(outside, HIDDEN), right)


def _coreference_loss(vectors: Tensor, identities: Tensor, offsets: Tensor) -> Tensor:
    same_document, same_type, same_cluster = (identities[:, None] == identities[None]).unbind(-1)
    labelled = identities[:, 2] >= 0
    compared = (
        same_type
        & labelled[:, None]
        & labelled[None]
        & ~torch.eye(len(vectors), dtype=torch.bool, device=vectors.device)
    )
    logits = 10 * (vectors @ vectors.T - 0.5) + 5 * offsets[same_document.long()]
    losses = (
        functional.binary_cross_entropy_with_logits(logits.float(), same_cluster.float(), reduction="none") * compared
    )
    return (losses.sum(1) / compared.sum(1).clamp(min=1).sqrt()).sum()


def linker_loss(linker: Linker, batch: Batch) -> Tensor:
    text = linker.read_text(batch.words, batch.padding)
    loss = trigger_loss(text.triggers, batch.judged, batch.triggers)
    if batch.queries:
        read = linker.read_queries(**batch.queries, states=text.states, padding=batch.padding, memory=text.memory)
        happened = functional.binary_cross_entropy_with_logits(read.happened.float(), batch.happened, reduction="sum")
        loss = (
            loss + (happened + _coreference_loss(read.vectors.float(), batch.identities, linker.pair.weight[:, 0])) / 2
        )
        if len(batch.roles):
            loss = loss + _argument_loss(text, read, batch)
    return loss / max(1, len(batch.happened))
