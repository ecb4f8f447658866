"""Label matrices over a text of `length` tokens followed by roles, and the way back from links to arguments."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .instances import Event


class Found(NamedTuple):
    start: int
    end: int
    #: The role's index in the sequence of roles.
    role: int
    #: The probability of its weakest link.
    score: float


def _matrix(size: int, pairs: Iterable[tuple[int, int]]) -> Tensor:
    labels = torch.zeros(size, size)
    for pair in pairs:
        labels[pair] = 1
    return labels


def trigger_role_labels(length: int, roles: int, events: Iterable[Event]) -> Tensor:
    """L_M: from a trigger's start to each role that its event fills, and from that role to the trigger's end."""
    pairs = (pair for e in events for *_, k in e.arguments for pair in ((e.start, length + k), (length + k, e.end)))
    return _matrix(length + roles, pairs)


def argument_labels(length: int, roles: int, arguments: Iterable[tuple[int, int, int]]) -> Tensor:
    """L_S: between an argument's two ends, from its start to its role, and from the role to its end."""
    pairs = (pair for i, j, k in arguments for pair in ((i, j), (j, i), (i, length + k), (length + k, j)))
    return _matrix(length + roles, pairs)


def decode(links: Tensor, length: int, threshold: float) -> list[Found]:
    """Algorithm 1. A span counts when it is linked in either direction."""
    spans, from_start, to_end = set(), defaultdict(set), defaultdict(set)
    for s, e in (links > threshold).nonzero().tolist():
        if s < length and e < length:
            spans.add((min(s, e), max(s, e)))
        elif s < length:
            from_start[s].add(e)
        elif e < length:
            to_end[e].add(s)
    return [
        Found(s, e, r - length, float(min(max(links[s, e], links[e, s]), links[s, r], links[r, e])))
        for s, e in sorted(spans)
        for r in sorted(from_start[s] & to_end[e])
    ]


def triple_labels(length: int, roles: Sequence[int], events: Iterable[Event]) -> Tensor:
    """MultiE's (trigger, role, argument) triples as UniRel tags them: among starts, among ends, and start to end."""
    starts, ends, spans = [], [], []
    for event in events:
        for start, end, role in event.arguments:
            k = length + roles.index(role)
            starts += [(event.start, start), (start, event.start), (event.start, k), (k, start)]
            ends += [(event.end, end), (end, event.end), (event.end, k), (k, end)]
            spans += [(start, end), (end, start), (event.start, event.end), (event.end, event.start)]
    return torch.stack([_matrix(length + len(roles), pairs) for pairs in (starts, ends, spans)])


def decode_triples(links: Tensor, length: int, event: Event, threshold: float) -> list[Found]:
    """The triples of one event, whose trigger is given and so needs no link of its own."""
    found = []
    for start, end in (links[2, :length, :length].triu() > threshold).nonzero().tolist():
        weakest = links[2, start, end].expand(links.shape[1] - length)
        for side, trigger, token in ((links[0], event.start, start), (links[1], event.end, end)):
            through_role = torch.minimum(side[trigger, length:], side[length:, token])
            weakest = torch.minimum(weakest, through_role.clamp(max=side[trigger, token]))
        found += [Found(start, end, k, score) for k, score in enumerate(weakest.tolist()) if score > threshold]
    return found
