"""Other news, as examples of what a user's new types are not.

People label the documents that have their events. A model that sees only those takes any event for one of theirs.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..evaluate.tables import overlap
from ..extract.methods import Finder
from ..lexicon import stem
from ..records import AnnotatedDocument, Document
from ..text import HAN, fold

_SENTENCES = Path(__file__).with_name("background.txt")
#: The starting pack reads this much of the user's data, to see what it calls their events.
_SAMPLE, _CHARACTERS = 100, 30_000
#: A starting type that has this share of a new type's triggers may be the same thing.
_ALIKE = 0.1


def _alike_types(train: Sequence[AnnotatedDocument], base: Finder) -> set[str]:
    sample, size, seen = list[AnnotatedDocument](), 0, Counter[str]()
    for annotated in train:
        types = {mention.type for mention in annotated.events}
        if types and (min(seen[name] for name in types) < 5 or (len(sample) < _SAMPLE and size < _CHARACTERS)):
            sample.append(annotated)
            size += len(annotated.text)
            seen.update(mention.type for mention in annotated.events)
    shared = Counter(
        (ours.type, theirs.type)
        for annotated, found in zip(sample, base(annotated.document for annotated in sample), strict=True)
        for ours in annotated.events
        for theirs in found.events
        if ours.trigger and theirs.trigger and overlap(ours.trigger, theirs.trigger)
    )
    return {theirs for (ours, theirs), count in shared.items() if count >= _ALIKE * seen[ours]}


def _words(text: str) -> str:
    return fold(text) if HAN.search(text) else f" {' '.join(map(stem, fold(text).split()))} "


def background(train: Sequence[AnnotatedDocument], types: Iterable[str], base: Finder) -> list[AnnotatedDocument]:
    """Sentences in the scripts of `train` that hold none of its trigger words, and no event of `types` or like them."""
    scripts = {bool(HAN.search(annotated.text)) for annotated in train}
    triggers = {_words(a.text[slice(*m.trigger)]) for a in train for m in a.events if m.trigger}
    documents = [
        Document(f"background-{n}", line)
        for n, line in enumerate(_SENTENCES.read_text(encoding="utf-8").splitlines()[1:])
        if bool(HAN.search(line)) in scripts and not any(map(_words(line).__contains__, triggers))
    ]
    alike = {*types, *_alike_types(train, base)}
    return [AnnotatedDocument(a.document, []) for a in base(documents) if alike.isdisjoint(m.type for m in a.events)]
