"""From a section to its records."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from ..records import Argument, Mention, Span
from .network import Network, Nodes
from .paths import BEAM, NA, Path
from .sections import Entities, Section


class _Branch(NamedTuple):
    path: Path
    #: The probability of each step.
    scores: tuple[float, ...]


def _vector(states: Tensor) -> bytes:
    return functional.normalize(states.mean(0), dim=0).cpu().numpy().astype("<f2").tobytes()


def _next_steps(
    names: Sequence[str], probabilities: Sequence[float], plural: bool
) -> list[tuple[frozenset[str], float]]:
    na, *rest = probabilities
    steps = [(frozenset([name]), score) for name, score in zip(names, rest, strict=False) if score > 0.5]
    if plural and steps:
        return [(NA.union(*(step for step, _ in steps)), min(score for _, score in steps))]
    return [*steps, (NA, na)] if na > 0.5 or not steps else steps


def _branches(network: Network, nodes: Nodes, name: str) -> list[_Branch]:
    branches = [_Branch((), ())]
    for role in network.settings.order[name]:
        rows = network.expand(nodes, [(0, name, branch.path) for branch in branches]).sigmoid().tolist()
        grown = [
            _Branch((*branch.path, step), (*branch.scores, score))
            for branch, row in zip(branches, rows, strict=True)
            for step, score in _next_steps(list(nodes.entities[0]), row, role in network.settings.plural)
        ]
        branches = sorted(grown, key=lambda branch: -min(branch.scores))[:BEAM]
    # A path that holds only some of another's entities is the same record.
    held = [{(n, entity) for n, step in enumerate(branch.path) for entity in step} for branch in branches]
    return [branch for branch, own in zip(branches, held, strict=True) if not any(own < other for other in held)]


def _arguments(section: Section, entities: Entities, roles: Sequence[str], branch: _Branch) -> Iterator[Argument]:
    """Of an entity's mentions, the one nearest to the record's other entities is cited."""
    names = {entity for step in branch.path for entity in step}

    def distance(span: tuple[int, int]) -> int:
        return sum(min(abs(span[0] - first) for first, _ in entities[name]) for name in names)

    for role, step, score in zip(roles, *branch, strict=True):
        spans = (section.characters(*min(entities[entity], key=distance)) for entity in step)
        yield from (Argument(role, span, round(score, 3)) for span in sorted(filter(None, spans)))


@torch.no_grad()
def records(network: Network, section: Section) -> Iterator[Mention]:
    tokens, _ = network.eval().read([section])
    (entities,) = network.find_entities([section], tokens)
    nodes = network.encode([section], tokens, [entities])
    scores = nodes.types[0].softmax(0) if network.settings.exclusive else nodes.types[0].sigmoid()
    found = scores == scores.max() if network.settings.exclusive else scores > 0.5
    for name, score, is_found in zip(network.types, scores[1:].tolist(), found[1:], strict=True):
        for branch in _branches(network, nodes, name) if is_found else ():
            own = sorted({nodes.entities[0][entity] for step in branch.path for entity in step}) or [0]
            arguments = list(_arguments(section, entities, network.settings.order[name], branch))
            yield Mention(name, None, args=arguments, score=round(score, 3), vector=_vector(nodes.states[0, own]))


@torch.no_grad()
def span_vector(network: Network, section: Section, span: Span) -> bytes:
    """The discourse-enriched vector of a given mention, which is read as one more entity."""
    tokens, _ = network.eval().read([section])
    entities = network.find_entities([section], tokens)[0] | {"": [section.tokens.covering(*span)]}
    return _vector(network.encode([section], tokens, [entities]).states[0, [len(entities) - 1]])
