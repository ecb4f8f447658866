"""The losses of the tagger, the type classifier, path expansion and RAAT's relations."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .crf import BEGIN, INSIDE
from .network import Network, Nodes
from .paths import NA, expansions
from .sections import Entities, Section

#: As in Doc2EDAG, a missed expansion costs more than a wrong one.
_MISS = 2.0


def _tags(batch: Sequence[Section], length: int) -> Tensor:
    """Where mentions overlap, the longest is tagged."""
    tags = np.zeros((len(batch), length), int)
    for own, section in zip(tags, batch, strict=True):
        for first, last in sorted((s for spans in section.entities.values() for s in spans), key=lambda s: s[0] - s[1]):
            if not own[first : last + 1].any():
                own[first], own[first + 1 : last + 1] = BEGIN, INSIDE
    return torch.from_numpy(tags)


def _with_decoys(true: Entities, found: Entities) -> Entities:
    """The true entities, and the tagger's wrong ones for path expansion to learn to drop, in the order of the text."""
    spans = [span for own in true.values() for span in own]
    apart = {name: own for name, own in found.items() if all(b < s or e < a for a, b in own for s, e in spans)}
    return dict(sorted((apart | true).items(), key=lambda item: item[1][0]))


def _type_loss(network: Network, batch: Sequence[Section], logits: Tensor) -> Tensor:
    true = torch.tensor([[not s.records, *(any(r.type == t for r in s.records) for t in network.types)] for s in batch])
    loss = functional.cross_entropy if network.settings.exclusive else functional.binary_cross_entropy_with_logits
    return loss(logits, true.to(logits), reduction="sum")


def _path_loss(network: Network, batch: Sequence[Section], nodes: Nodes) -> Tensor:
    graph = {
        (n, *at): nexts for n, s in enumerate(batch) for at, nexts in expansions(s.records, network.settings).items()
    }
    if not graph:
        return nodes.types.new_zeros(())
    true, judged = np.zeros((2, len(graph), 1 + nodes.real.shape[1]), np.float32)
    for row, ((n, *_), nexts) in enumerate(graph.items()):
        true[row, 0], judged[row, : 1 + len(nodes.entities[n])] = NA in nexts, 1
        true[row, [1 + nodes.entities[n][entity] for step in nexts for entity in step]] = 1
    judged[:, 1:] *= 1 + (_MISS - 1) * true[:, 1:]
    logits = network.expand(nodes, list(graph))
    targets, weights = (torch.from_numpy(array).to(logits) for array in (true, judged))
    return functional.binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")


def _relation_loss(network: Network, batch: Sequence[Section], nodes: Nodes, logits: Tensor) -> Tensor:
    labels = np.full(logits.shape[:3], -100)
    for own, section, index in zip(labels, batch, nodes.entities, strict=True):
        own[: len(index), : len(index)] = 0
        for record in section.records:
            members = [index[entity] for entities in record.roles.values() for entity in entities]
            for role, entities in record.roles.items():
                own[np.ix_([index[entity] for entity in entities], members)] = 1 + network.roles.index(role)
    losses = functional.cross_entropy(
        logits.movedim(-1, 1), torch.from_numpy(labels).to(logits.device), reduction="none"
    )
    return (losses.sum((1, 2)) / losses.new_tensor([max(1, len(index)) for index in nodes.entities])).sum()


def edag_loss(network: Network, batch: Sequence[Section]) -> Tensor:
    tokens, real = network.read(batch)
    loss = network.crf.loss(network.tags(tokens), _tags(batch, real.shape[1]).to(real.device), real).sum()
    found = network.find_entities(batch, tokens)
    nodes = network.encode(batch, tokens, [_with_decoys(s.entities, own) for s, own in zip(batch, found, strict=True)])
    loss = loss + 3 * _type_loss(network, batch, nodes.types) + _path_loss(network, batch, nodes) / 2
    if nodes.relations is not None:
        loss = loss + _relation_loss(network, batch, nodes, nodes.relations) / 2
    return loss / len(batch)
