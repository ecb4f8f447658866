"""The papers' two experiments with LLMs. A question that gets no answer counts as an empty one."""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from ..errors import InputError
from ..evaluate.scores import Score, argument_scores, share
from ..evaluate.tables import collections_of, theme_of
from ..progress import track
from ..records import AnnotatedDocument, Mention
from ..schema import Schema
from ..text import find_words, fold
from .client import Client, Question, UnansweredError
from .grounding import Grounder
from .prompts import Theme, Value, Values, arguments_question, theme_question, window

T = TypeVar("T")
_SHOTS = 5


class Collection(NamedTuple):
    texts: list[str]
    theme: Theme


def _ask(client: Client, questions: Sequence[Question], kind: type[T]) -> list[T | None]:
    answers: list[T | None] = []
    for question in track(questions, "Asking", len(questions)):
        try:
            answers.append(client.ask(question, kind))
        except UnansweredError:
            answers.append(None)
    return answers


def _faults(answers: Sequence[object], grounder: Grounder) -> dict[str, float]:
    return {
        f"unanswered, of {len(answers):,} questions": share(answers.count(None), len(answers)),
        f"dropped, of {grounder.given:,} values": share(grounder.dropped, grounder.given),
    }


def five_shot_suite(
    client: Client, train: Sequence[AnnotatedDocument], gold: Sequence[AnnotatedDocument]
) -> dict[str, Score | float]:
    """The same five examples go with every question, so that a server can reuse its reading of them."""
    examples, cases = (
        [(a, m) for a in side for m in sorted(a.events, key=lambda m: m.trigger or ())] for side in (train, gold)
    )
    if not examples or any(mention.trigger is None for _, mention in examples + cases):
        raise InputError("the five-shot baseline needs events with triggers, both to show and to score.")
    filled: dict[str, set[str]] = defaultdict(set)
    for _, mention in examples + cases:
        filled[mention.type] |= {argument.role for argument in mention.args}
    roles = {name: sorted(own) for name, own in filled.items()}
    shown, grounder = random.Random(0).sample(examples, min(_SHOTS, len(examples))), Grounder()
    answers = _ask(client, [arguments_question(*case, roles, shown) for case in cases], Values)
    true, found = [], []
    for (annotated, mention), answer in zip(cases, answers, strict=True):
        assert mention.trigger
        values, within = answer.arguments if answer else [], window(annotated, mention)
        arguments = grounder.arguments(annotated.text, within, mention.trigger, values, roles[mention.type])
        true.append(AnnotatedDocument(annotated.document, [mention]))
        found.append(AnnotatedDocument(annotated.document, [Mention(mention.type, mention.trigger, args=arguments)]))
    return {**argument_scores(true, found), **_faults(answers, grounder)}


def gold_collections(documents: Sequence[AnnotatedDocument], field: str) -> list[Collection]:
    """Each collection of two documents or more, with its theme event's distinct (role, wording) pairs."""
    found = []
    for members in collections_of(documents, field).values():
        if len(members) > 1 and members[0].document.get(field) and (theme := theme_of(members)).mentions:
            values = {(role, fold(c.text)): Value(role, c.text) for role, cited in theme.spans().items() for c in cited}
            first, mention = theme.mentions[0]
            trigger = first.text[slice(*mention.trigger)] if mention.trigger else ""
            found.append(Collection([a.text for a in members], Theme(theme.type, trigger, list(values.values()))))
    if not found:
        raise InputError(f"no two documents with events share a value of {field!r}. Name another with --collection.")
    return found


def collection_suite(
    client: Client, schema: Schema, documents: Sequence[AnnotatedDocument], field: str
) -> dict[str, Score | float]:
    """Strictly a value must be a gold wording of its role. Leniently, as in the paper, it may be a part of one."""
    gold, grounder = gold_collections(documents, field), Grounder()
    answers = _ask(client, [theme_question(schema, collection.texts) for collection in gold], Theme)
    wanted, given = set(), set()
    for n, ((texts, theme), answer) in enumerate(zip(gold, answers, strict=True)):
        wanted |= {(n, value.role, fold(value.text)) for value in theme.arguments}
        for value in answer.arguments if answer else ():
            if grounder.count(fold(value.text) and any(find_words(text, value.text) for text in texts)):
                given.add((n, value.role, fold(value.text)))
    inside = [
        (ours, true) for ours in given for true in wanted if ours[:2] == true[:2] and find_words(true[2], ours[2])
    ]
    right, found = ({pair[side] for pair in inside} for side in (0, 1))
    return {
        "type": share(sum(bool(a and a.type == c.theme.type) for c, a in zip(gold, answers, strict=True)), len(gold)),
        "strict": Score.of(len(given & wanted), len(given), len(wanted)),
        "lenient": Score(share(len(right), len(given)), share(len(found), len(wanted))),
        **_faults(answers, grounder),
    }
