"""Find an LLM's words in the source. What is not there is dropped, and counted."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from ..progress import say
from ..records import Argument, Span
from ..text import find_words
from .prompts import Value


class Grounder:
    def __init__(self) -> None:
        self.given = self.dropped = 0

    def count(self, kept: object) -> bool:
        self.given, self.dropped = self.given + 1, self.dropped + (not kept)
        return bool(kept)

    def places(self, text: str, within: Span, words: str) -> list[Span]:
        return [(within[0] + start, within[0] + end) for start, end in find_words(text[slice(*within)], words)]

    def arguments(
        self, text: str, within: Span, trigger: Span, values: Iterable[Value], roles: Collection[str]
    ) -> list[Argument]:
        """A value that stands in several places is cited at the one nearest to the trigger."""
        found = {
            (value.role, min(places, key=lambda span: abs(span[0] - trigger[0]))): None
            for value in values
            if self.count(places := self.places(text, within, value.text) if value.role in roles else [])
        }
        return [Argument(*argument) for argument in found]

    def report(self) -> None:
        if self.dropped:
            say(f"Dropped {self.dropped:,} of the LLM's {self.given:,} values: not in the text, or not in the schema.")
