"""Section 3's instances (X, T, C): a window of text, a target event, and the other events in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..extract.windows import Tokenizer, Tokens, Window
from ..records import AnnotatedDocument, Mention
from ..schema import Schema
from ..text import word_starts

#: The two special tokens, the two markers, and the closing token after the roles.
_FRAME = 5


class Event(NamedTuple):
    """Positions count from the window's opening token, and ends are inclusive. Roles index `Instances.roles`."""

    start: int
    end: int
    roles: list[int]
    #: (start, end, role) of each argument that the window holds.
    arguments: list[tuple[int, int, int]]


class Instance(NamedTuple):
    ids: list[int]
    target: Event
    others: list[Event]
    #: The trigger alone between the special tokens, for the frozen encoder.
    trigger: list[int]
    mention: Mention
    tokens: Tokens
    #: Added to a position, this gives the token's index in `tokens`.
    shift: int


class Instances:
    def __init__(self, schema: Schema, tokenizer: Tokenizer, words: int, positions: int) -> None:
        """A window has `words` words, or fewer where those and the roles would not fit into `positions` tokens."""
        self.schema, self.tokenizer, self._words = schema, tokenizer, words
        self.roles = sorted({role for entry in schema.types.values() for role in entry.roles})
        self._room = positions - len(self.roles) - _FRAME
        if self._room < 32:
            raise InputError(f"{len(self.roles)} roles leave Sep2F no room for text. Use fewer, or --method linker.")

    def _window(self, starts: np.ndarray, first: int, last: int, count: int) -> Window:
        word = int(np.searchsorted(starts, first, side="right")) - 1
        low = max(0, min(word - self._words // 2, len(starts) - self._words))
        start = int(starts[low]) if low else 0
        end = max(last + 1, int(starts[low + self._words]) if low + self._words < len(starts) else count)
        start = max(start, min(first - self._room // 2, end - self._room))
        return Window(start, min(end, start + self._room), first, last + 1)

    def _event(self, mention: Mention, span: tuple[int, int], tokens: Tokens, window: Window) -> Event:
        shift, roles = window.start - 1, [self.roles.index(role) for role in self.schema.type(mention.type).roles]
        arguments = [
            (start - shift, end - shift, self.roles.index(argument.role))
            for argument in mention.args
            for start, end in [tokens.covering(*argument.span)]
            if window.start <= start and end < window.end and argument.role in self.schema.type(mention.type).roles
        ]
        return Event(span[0] - shift, min(span[1], window.end - 1) - shift, roles, arguments)

    def __call__(self, annotated: AnnotatedDocument) -> Iterator[Instance]:
        """One for each mention, in the order of their triggers."""
        if any(mention.trigger is None for mention in annotated.events):
            raise InputError(f"{annotated.id}: a mention has no trigger. This model finds arguments from triggers.")
        tokens = self.tokenizer(annotated.text)
        starts = np.searchsorted(tokens.ends, word_starts(tokens.text), side="right")
        placed: Sequence[tuple[Mention, tuple[int, int]]] = [
            (m, tokens.covering(*m.trigger))
            for m in sorted(annotated.events, key=lambda m: m.trigger or ())
            if m.trigger
        ]
        for mention, span in placed:
            window = self._window(starts, *span, len(tokens.ids))
            others = [
                self._event(other, theirs, tokens, window)
                for other, theirs in placed
                if other is not mention and window.start <= theirs[0] < window.end
            ]
            ids, target = self.tokenizer.framed(tokens, window).tolist(), self._event(mention, span, tokens, window)
            trigger = [ids[0], *ids[target.start : target.end + 1], ids[-1]]
            yield Instance(ids, target, others, trigger, mention, tokens, window.start - 1)
