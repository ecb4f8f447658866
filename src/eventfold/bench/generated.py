"""Invented mentions in any number, for sizes that extraction would take days to reach."""

from __future__ import annotations

import random
from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np

from ..normalise.gazetteer import Gazetteer
from ..records import VECTOR_SIZE, AnnotatedDocument, Argument, Document, Mention

#: Each type's trigger and the role of the person in its sentence.
_KINDS = {
    "arrest": ("arrested", "suspect"), "attack": ("killed", "killed"), "charge": ("charged", "defendant"),
    "release": ("freed", "released"), "kidnapping": ("abducted", "victim"), "appointment": ("appointed", "person"),
}  # fmt: skip
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def generated_documents(
    gazetteer: Gazetteer, count: int, *, towns: int = 2000, days: int = 1500
) -> Iterator[AnnotatedDocument]:
    """One mention each. One story has a fiftieth of the reports, and one town a tenth of the events."""
    pick, noise = random.Random(0), np.random.default_rng(0)
    names = [town.name for town in gazetteer.towns(100_000) if town.name.isascii()][:towns]
    directions = dict(zip(_KINDS, noise.standard_normal((len(_KINDS), VECTOR_SIZE)), strict=True))
    made = 0
    while made < count:
        kind, town = pick.choice(list(_KINDS)), names[0] if pick.random() < 0.1 else pick.choice(names)
        person = " ".join("".join(pick.sample(_SYLLABLES, 4)).capitalize() for _ in range(2))
        day, (verb, role) = date(2020, 1, 1) + timedelta(pick.randrange(days)), _KINDS[kind]
        own = directions[kind] + noise.standard_normal(VECTOR_SIZE)
        for _ in range(min(count - made, pick.choice([1, 1, 1, 2, 2, 5]) if made else max(1, count // 50))):
            when = f"{day:%B} {day.day}"
            text = (
                f"{person} was {verb} in {town} on {when}, according to {''.join(pick.sample(_SYLLABLES, 3))} reports."
            )
            trigger, *spans = ((at := text.index(words), at + len(words)) for words in (verb, person, town, when))
            vector = own + noise.standard_normal(VECTOR_SIZE) / 2
            args = [Argument(name, span) for name, span in zip((role, "place", "time"), spans, strict=True)]
            mention = Mention(
                kind, trigger, True, args, score=0.9, vector=(vector / np.linalg.norm(vector)).astype("<f2").tobytes()
            )
            yield AnnotatedDocument(
                Document(f"generated-{made}", text, str(day + timedelta(pick.randrange(3)))), [mention]
            )
            made += 1
