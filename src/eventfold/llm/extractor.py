"""An extractor for any schema, with no training."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from ..errors import InputError, PartlyReadError
from ..records import AnnotatedDocument, Document, Mention, Span
from ..schema import Schema
from ..text import sentence_starts, unwrap
from .client import Client, TooLongError, UnansweredError
from .grounding import Grounder
from .prompts import Events, Found, events_question

#: Models miss more of a longer text, so it is asked about in parts of at most this many characters.
_PART = 3000
_WORKERS = 4


class LlmExtractor:
    def __init__(self, client: Client, schema: Schema, workers: int | None = None) -> None:
        self._client, self._schema, self._workers = client, schema, workers or _WORKERS

    def _ask(self, text: str, starts: list[int], end: int) -> list[tuple[Span, Found]]:
        """The events of some sentences. Too many to ask about, or to answer for, are halved."""
        if end - starts[0] <= _PART or len(starts) == 1:
            if not (part := text[starts[0] : end].strip()):
                return []
            try:
                answer = self._client.ask(events_question(self._schema, part), Events)
                return [((starts[0], end), found) for found in answer.events]
            except TooLongError:
                if len(starts) == 1:
                    raise
        half = len(starts) // 2
        return self._ask(text, starts[:half], starts[half]) + self._ask(text, starts[half:], end)

    def _read(self, document: Document) -> list[tuple[Span, Found]] | UnansweredError:
        try:
            return self._ask(text := unwrap(document.text), sentence_starts(text), len(text))
        except UnansweredError as error:
            return error

    def _mentions(self, text: str, answers: Iterable[tuple[Span, Found]], grounder: Grounder) -> list[Mention]:
        mentions: dict[tuple[Span, str], Mention] = {}
        types = {name.casefold(): name for name in self._schema.types}
        for part, found in answers:
            # Some services do not hold to the letter case of the choices.
            found.type = types.get(found.type.casefold(), found.type)
            for value in found.arguments:
                value.role = self._schema.role_name(found.type, value.role)
            places = grounder.places(text, part, found.trigger) if found.type in self._schema.types else []
            if grounder.count(free := [span for span in places if (span, found.type) not in mentions]):
                # Of several places of the trigger's word, the one nearest to its values.
                cited = list(filter(None, (grounder.places(text, part, value.text) for value in found.arguments)))
                trigger = min(free, key=lambda span: sum(min(abs(span[0] - at) for at, _ in own) for own in cited))
                arguments = grounder.arguments(
                    text, part, trigger, found.arguments, self._schema.types[found.type].roles
                )
                mentions[trigger, found.type] = Mention(found.type, trigger, found.happened, arguments)
        return [mentions[key] for key in sorted(mentions)]

    def __call__(self, documents: Iterable[Document]) -> Iterator[AnnotatedDocument]:
        """Raises `PartlyReadError` at the end if the model gave no answer for some documents."""
        documents, grounder, unread, pool = iter(documents), Grounder(), {}, ThreadPoolExecutor(self._workers)
        try:
            while some := list(islice(documents, 8 * self._workers)):
                for document, answers in zip(some, pool.map(self._read, some), strict=True):
                    if isinstance(answers, UnansweredError):
                        unread[document.id] = str(answers)
                    else:
                        yield AnnotatedDocument(document, self._mentions(unwrap(document.text), answers, grounder))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        grounder.report()
        if unread:
            raise PartlyReadError(unread)

    def given_triggers(
        self, documents: Iterable[AnnotatedDocument], *, rich: bool = False
    ) -> Iterator[AnnotatedDocument]:
        raise InputError("an LLM gives no vectors for given mentions. Score this corpus with a pack.")


def load(model: str, url: str | None, schema: Schema, workers: int | None) -> LlmExtractor:
    return LlmExtractor(Client(model, url), schema, workers)
