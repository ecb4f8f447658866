"""An encoder whose last attention scores are the scores of links."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence


class Encoded(NamedTuple):
    states: Tensor  # [tokens, size]
    #: The last layer's queries and keys: [tokens, heads, size of a head].
    queries: Tensor
    keys: Tensor

    def attention(self, heads: slice = slice(None)) -> Tensor:
        """Equation 2: the mean over heads, before the softmax."""
        queries, keys = self.queries[:, heads], self.keys[:, heads]
        return (queries.flatten(1) @ keys.flatten(1).T).float() / (queries.shape[1] * queries.shape[2] ** 0.5)


def padded(sequences: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """Ids, and which of them are real."""
    ids = pad_sequence([torch.tensor(ids) for ids in sequences], batch_first=True, padding_value=-1).to(device)
    return ids.clamp(min=0), ids >= 0


class LinkingEncoder(nn.Module):
    def __init__(self, backbone: Any, special: Tensor) -> None:
        """`special` has the starting embeddings of the ids that follow the backbone's vocabulary."""
        super().__init__()
        self.backbone, self.special = backbone, nn.Embedding.from_pretrained(special.clone(), freeze=False)

    def forward(self, sequences: Sequence[Sequence[int]]) -> list[Encoded]:
        """Each sequence ends with a closing token, which is left out of the result."""
        ids, real = padded(sequences, self.special.weight.device)
        words = self.backbone.embeddings.word_embeddings
        beyond = ids - words.num_embeddings
        inputs = torch.where((beyond >= 0)[..., None], self.special(beyond.clamp(min=0)), words(ids * (beyond < 0)))
        layers = self.backbone(inputs_embeds=inputs, attention_mask=real, output_hidden_states=True).hidden_states
        attention, shape = (
            self.backbone.encoder.layer[-1].attention.self,
            (self.backbone.config.num_attention_heads, -1),
        )
        parts = layers[-1], *(part(layers[-2]).unflatten(-1, shape) for part in (attention.query, attention.key))
        return [Encoded(*(part[n, : len(ids) - 1] for part in parts)) for n, ids in enumerate(sequences)]
