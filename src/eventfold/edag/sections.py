"""A document as the network takes it: sections of tokens with their sentences, discourse units and labels."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from torch import Tensor

from ..discourse.parser import unit_firsts, units_of
from ..discourse.trees import Tree
from ..extract.spans import mend
from ..extract.windows import Tokens, cut
from ..model.frozen import Encoded
from ..pack import Windows
from ..records import Mention, Span
from ..text import find_words

#: Attention within a section is quadratic, so a longer text is read in several. Linking joins their records.
_SECTION = Windows(2000, 1600, 0)
#: The first and last token of each mention, by the words that they share.
Entities = dict[str, list[tuple[int, int]]]


class Record(NamedTuple):
    type: str
    #: The entities in each role.
    roles: dict[str, frozenset[str]]


class Section(NamedTuple):
    tokens: Tokens
    states: Tensor
    #: Each token's sentence and discourse unit, from 0.
    sentences: np.ndarray
    units: np.ndarray
    #: Each unit's head, negative when it has none in the section, and its relation.
    heads: np.ndarray
    relations: np.ndarray
    entities: Entities
    records: list[Record]

    def characters(self, first: int, last: int) -> Span | None:
        return mend(self.tokens.text, int(self.tokens.starts[first]), int(self.tokens.ends[last]))

    def holds(self, span: Span) -> bool:
        return bool(self.tokens.starts[0] <= span[0] < self.tokens.ends[-1])

    def grouped(self, spans: Iterable[tuple[int, int]]) -> Entities:
        found: Entities = {}
        for span in spans:
            if characters := self.characters(*span):
                found.setdefault(self.tokens.text[slice(*characters)], []).append(span)
        return found


def _labelled(section: Section, mentions: list[Mention], alone: bool) -> Section:
    """Every place where a record's value stands is a mention of that entity."""
    text, offset = section.tokens.text, int(section.tokens.starts[0])
    own = text[offset : section.tokens.ends[-1]]
    for mention in mentions:
        roles: dict[str, frozenset[str]] = {}
        for argument in filter(lambda argument: section.holds(argument.span), mention.args):
            words = text[slice(*argument.span)]
            places = {argument.span, *((offset + start, offset + end) for start, end in find_words(own, words))}
            section.entities[words] = sorted({section.tokens.covering(*span) for span in places})
            roles[argument.role] = roles.get(argument.role, frozenset()) | {words}
        if roles or alone:
            section.records.append(Record(mention.type, roles))
    return section


def sections(encoded: Encoded, tree: Tree | None, mentions: list[Mention]) -> Iterator[Section]:
    if not len(encoded.states):
        return
    tree, tokens, windows = tree or Tree([0], [-1], [0]), encoded.tokens, cut(encoded.tokens, _SECTION)
    all_units = units_of(unit_firsts(encoded, tree), len(tokens.ids))
    for window in windows:
        part = slice(window.start, window.end)
        units, own = all_units[part], slice(all_units[part][0], all_units[part][-1] + 1)
        heads = np.array(tree.heads[own]) - own.start
        section = Section(
            Tokens(tokens.text, tokens.ids[part], tokens.starts[part], tokens.ends[part]), encoded.states[part],
            encoded.sentences[part] - encoded.sentences[part][0], units - own.start,
            np.where(heads < len(heads), heads, -1), np.array(tree.relations[own]), {}, [],
        )  # fmt: skip
        yield _labelled(section, mentions, len(windows) == 1)
