"""The query tokens of a window's events: for each, its trigger, its type, and one a role."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..schema import Schema
from .windows import Tokenizer

TRIGGER, TYPE, ROLE = 1, 2, 3


class Trigger(NamedTuple):
    """First and last token within a framed window, and the event's type."""

    first: int
    last: int
    type: str


class Queries:
    """Lays out the inputs of the query pass. Names enter as word embeddings, so a new role needs no new weights."""

    def __init__(self, schema: Schema, tokenizer: Tokenizer, words: np.ndarray) -> None:
        self._words = words

        def label(name: str) -> np.ndarray:
            return words[tokenizer.ids(name)].astype(np.float32).mean(0)

        blank = np.zeros(words.shape[1], dtype=np.float32)
        self._labels = {
            name: np.stack([blank, label(name), *map(label, entry.roles)]) for name, entry in schema.types.items()
        }

    def __call__(self, ids: np.ndarray, triggers: Sequence[Trigger]) -> dict[str, np.ndarray]:
        """`slots[e]` indexes event `e`'s query tokens, padded by repeating the last."""
        rows, positions, owners, slots = [], [], [], []
        kinds: list[int] = []
        widest = max(3, *(len(self._labels[trigger.type]) for trigger in triggers))
        for event, (first, last, name) in enumerate(triggers):
            labels, word = self._labels[name], self._words[ids[first]].astype(np.float32)
            slots.append(len(kinds) + np.minimum(np.arange(widest), len(labels) - 1))
            rows += [word[None], labels[1:] + word / 2]
            kinds += [TRIGGER, TYPE] + [ROLE] * (len(labels) - 2)
            positions += [first, last] + [first] * (len(labels) - 2)
            owners += [event] * len(labels)
        return {
            "queries": np.concatenate(rows)[None],
            "kinds": np.array([kinds], dtype=np.int64),
            "positions": np.array([positions], dtype=np.int64),
            "owners": np.array([owners], dtype=np.int64),
            "slots": np.array(slots, dtype=np.int64),
            "windows": np.zeros(len(triggers), dtype=np.int64),
        }
