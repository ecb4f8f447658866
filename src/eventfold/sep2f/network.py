"""Sep2F and SingleE, which read each event's window with its trigger marked, and MultiE, which reads it unmarked."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as link_loss

from ..model.adapter import add_adapters
from ..model.hardware import Hardware
from .encoder import Encoded, LinkingEncoder, padded
from .fusion import Fusion
from .instances import Event, Instance, Instances
from .links import Found, argument_labels, decode, decode_triples, trigger_role_labels, triple_labels
from .settings import Settings


def verbalise(instances: Instances, words: Tensor) -> tuple[list[int], Tensor]:
    """Each role's id, and the special tokens' embeddings: the two markers, then the roles that are not one token."""
    ids, special = [], [words[instances.tokenizer.ids(f" {marker}")].mean(0) for marker in "[]"]
    for role in instances.roles:
        pieces = instances.tokenizer.ids(f" {role.lower().replace('_', ' ')}")
        ids.append(pieces[0] if len(pieces) == 1 else len(words) + len(special))
        special += [] if len(pieces) == 1 else [words[pieces].mean(0)]
    return ids, torch.stack(special)


def joint_loss(arguments: Tensor, trigger_roles: Tensor, alpha: float) -> Tensor:
    """Equation 16."""
    return alpha * arguments + (1 - alpha) * trigger_roles


def _marked(position: int, target: Event) -> int:
    """Where a token stands once the trigger is marked."""
    return position + (position >= target.start) + (position > target.end)


def _unmarked(position: int, target: Event, *, is_start: bool) -> int:
    """The reverse. A span that begins or ends on a marker has the token inside that marker."""
    return position - sum(position >= marker + is_start for marker in (target.start, target.end + 2))


class Network(nn.Module):
    def __init__(self, backbone: Any, instances: Instances, settings: Settings, hardware: Hardware) -> None:
        super().__init__()
        self.settings, self._hardware, words = settings, hardware, backbone.embeddings.word_embeddings.weight.detach()
        self.role_ids, self._special = verbalise(instances, words)
        self.markers = len(words), len(words) + 1
        backbone.pooler = None

    def _encoder(self, backbone: Any) -> LinkingEncoder:
        own = copy.deepcopy(backbone).requires_grad_(self.settings.rank is None)
        if self.settings.rank:
            add_adapters(own.encoder, self.settings.rank, self._hardware)
        return LinkingEncoder(own, self._special)

    def _with_roles(self, ids: Sequence[int], roles: Sequence[int]) -> list[int]:
        return [*ids, *(self.role_ids[role] for role in roles), ids[-1]]

    def loss(self, batch: Sequence[Instance]) -> Tensor:
        raise NotImplementedError

    def arguments(self, batch: Sequence[Instance]) -> list[list[Found]]:
        """Positions are those of `Instance.ids`, and roles index `Instances.roles`."""
        raise NotImplementedError


class Sep2F(Network):
    """With the variant "single" it is SingleE: the target module alone."""

    def __init__(self, backbone: Any, instances: Instances, settings: Settings, hardware: Hardware) -> None:
        super().__init__(backbone, instances, settings, hardware)
        self.target = self._encoder(backbone)
        if settings.variant != "single":
            self.shared, self.frozen = self._encoder(backbone), backbone.requires_grad_(False)
            self.fusion = Fusion(backbone.config.hidden_size, settings.projection, settings.variant)

    def mark(self, instance: Instance) -> list[int]:
        """Equation 4."""
        ids, start, end = instance.ids, instance.target.start, instance.target.end + 1
        return [*ids[:start], self.markers[0], *ids[start:end], self.markers[1], *ids[end:]]

    def forward(self, batch: Sequence[Instance]) -> tuple[list[Tensor], list[Encoded]]:
        """The logits of P, and E^M (equations 1, 5 and 6)."""
        targets = self.target([self._with_roles(self.mark(i), i.target.roles) for i in batch])
        if self.settings.variant == "single":
            return [target.attention() for target in targets], []
        shared = self.shared([self._with_roles(i.ids, range(len(self.role_ids))) for i in batch])
        with torch.no_grad():
            triggers = self.frozen.eval()(*padded([i.trigger for i in batch], self.fusion.tau.device))[0][:, 0]
        logits = [
            self.fusion(m.states[: len(i.ids)], s.states, s.attention(), trigger, (i.target.start, i.target.end))
            for i, m, s, trigger in zip(batch, shared, targets, triggers, strict=True)
        ]
        return logits, shared

    def loss(self, batch: Sequence[Instance]) -> Tensor:
        """Equations 3, 7 and 16, each a mean over the batch."""
        (logits, shared), arguments, trigger_roles = self(batch), [], []
        for instance, scores in zip(batch, logits, strict=True):
            target = instance.target
            spans = [(_marked(i, target), _marked(j, target), target.roles.index(k)) for i, j, k in target.arguments]
            labels = argument_labels(len(instance.ids) + 2, len(target.roles), spans)
            arguments.append(link_loss(scores, labels.to(scores)))
        if self.settings.variant in ("single", "alpha-1"):
            return torch.stack(arguments).mean()
        for instance, encoded in zip(batch, shared, strict=True):
            labels = trigger_role_labels(len(instance.ids), len(self.role_ids), [instance.target, *instance.others])
            trigger_roles.append(link_loss(scores := encoded.attention(), labels.to(scores)))
        return joint_loss(torch.stack(arguments).mean(), torch.stack(trigger_roles).mean(), self.settings.alpha)

    def arguments(self, batch: Sequence[Instance]) -> list[list[Found]]:
        return [
            [
                Found(
                    _unmarked(start, i.target, is_start=True), _unmarked(end, i.target, is_start=False),
                    i.target.roles[role], score,
                )
                for start, end, role, score in decode(scores.sigmoid().cpu(), len(i.ids) + 2, self.settings.threshold)
            ]
            for i, scores in zip(batch, self(batch)[0], strict=True)
        ]  # fmt: skip


class MultiE(Network):
    """A third of the heads scores each of the three kinds of link. "multi-l" appends every role of the schema."""

    def __init__(self, backbone: Any, instances: Instances, settings: Settings, hardware: Hardware) -> None:
        super().__init__(backbone, instances, settings, hardware)
        self.encoder, heads = self._encoder(backbone), backbone.config.num_attention_heads
        self._thirds = [slice(n * heads // 3, (n + 1) * heads // 3) for n in range(3)]

    def roles(self, instance: Instance) -> list[int]:
        if self.settings.variant == "multi-l":
            return list(range(len(self.role_ids)))
        return sorted({role for event in (instance.target, *instance.others) for role in event.roles})

    def forward(self, batch: Sequence[Instance]) -> list[Tensor]:
        encoded = self.encoder([self._with_roles(instance.ids, self.roles(instance)) for instance in batch])
        return [torch.stack([read.attention(heads) for heads in self._thirds]) for read in encoded]

    def loss(self, batch: Sequence[Instance]) -> Tensor:
        losses = [
            link_loss(scores, triple_labels(len(i.ids), self.roles(i), [i.target, *i.others]).to(scores))
            for i, scores in zip(batch, self(batch), strict=True)
        ]
        return torch.stack(losses).mean()

    def arguments(self, batch: Sequence[Instance]) -> list[list[Found]]:
        return [
            [
                found._replace(role=roles[found.role])
                for found in decode_triples(scores.sigmoid().cpu(), len(i.ids), i.target, self.settings.threshold)
                if roles[found.role] in i.target.roles
            ]
            for i, roles, scores in zip(batch, map(self.roles, batch), self(batch), strict=True)
        ]
