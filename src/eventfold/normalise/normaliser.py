"""From an annotated document to an article whose arguments have meanings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

import regex

from ..records import AnnotatedDocument, Citation, Mention, Span
from ..schema import Kind, Schema
from ..text import HAN, Sentences, compiled, fold, readable, squeeze
from . import dates, names, quantities
from .anchors import anchored
from .copies import mark_copies, signature
from .datelines import find_datelines
from .expressions import parse
from .facts import Article, Fact, Report
from .gazetteer import Gazetteer
from .places import PlaceReader, Where

_FUTURE = regex.compile(
    r"\b(?:will|shall|to be|scheduled|due|expect\w*|plan(?:s|ned|ning)?|set (?:to|for)|slated|upcoming|next|called for|"
    r"threaten\w*|(?:is|are|about|going|poised|likely|agreed|agrees) to|would|should|could|might|propos(?:es?|ed|ing)|"
    r"(?:want|intend|aim|hope|seek|prepare|promise|vow|pledge)s? to)\b|"
    r"[将將拟擬]|定[于於]|[计計][划劃]|[预預][计計]|打算|[准準][备備]|有望",
    regex.IGNORECASE,
)
_INCLUDING = regex.compile(
    r"\b(?:includ\w+|among|of whom|of which|mostly|most of them|of them|of those)\b|其中|包括|含", regex.IGNORECASE
)
_OF_THEM = regex.compile(
    r".{0,30}?\b(?:of (?:them|whom|those|the (?:dead|injured|wounded|victims))|among (?:them|those|the))\b"
)
_FURTHER = regex.compile(r"\b(?:another|others?|more(?! than)|further|additional|second)\b|另", regex.IGNORECASE)
_REVISES = regex.compile(
    r"\b(?:ris(?:e|en|es|ing)|rose|climb\w+|rais\w+|bring\w*|brought|revis\w+|lower\w+|jump\w+)\b.* to (?:at least "
    r"|more than )?$"
    r"|\b(?:a total of|in all,?) $|(?:升|增加?|修正|更正)[至到为]$|共造成$"
)
_CAPITALISED_RUN = regex.compile(r"\b\p{Lu}\p{Ll}[\p{L}\p{M}-]*+(?: (?:\p{Lu}\. )?\p{Lu}[\p{L}\p{M}-]++)+")
_NEAR = 60


def _is_name_word(word: regex.Match[str]) -> bool:
    return word[0].endswith(".") or (names.is_named(word[0], False) and not parse(word[0]))


class Normaliser:
    def __init__(self, schema: Schema, gazetteer: Gazetteer, aliases: Mapping[str, str] | None = None) -> None:
        self.schema, self.gazetteer, self.aliases = schema, gazetteer, aliases or {}

    def __call__(self, documents: Iterable[AnnotatedDocument]) -> list[Article]:
        """The documents as articles, earliest first."""
        articles = sorted(map(self.article, documents), key=lambda article: article.order)
        mark_copies(articles)
        return articles

    def article(self, annotated: AnnotatedDocument) -> Article:
        document = annotated.document
        published = dates.from_iso(document.date) if document.date else None
        article = Article(document, published, original=document.id, signature=signature(document.text))
        if annotated.events:
            _Reading(self, article).read(annotated.events)
        return article


class _Reading:
    """The state of reading one document from top to bottom."""

    def __init__(self, normaliser: Normaliser, article: Article) -> None:
        self._normaliser, self._article = normaliser, article
        self._text = readable(article.document.text)
        self._sentences = Sentences(self._text)
        self._places = PlaceReader(normaliser.gazetteer, self._text)
        self._dates: dict[Span, tuple[int, dates.When]] = {}

    def _cite(self, span: Span) -> Citation:
        return Citation(self._article.id, *span, self._article.document.text[span[0] : span[1]])

    def read(self, mentions: list[Mention]) -> None:
        self._read_dateline()
        mentioned = [(count, site.precision == "town", site) for site, count in self._places.mentioned.values()]
        self._article.home = max(mentioned)[2] if mentioned else None
        for span, mention in anchored(mentions, self._text, self._sentences):
            self._article.reports.append(self._report(span, mention))

    def _read_dateline(self) -> None:
        article = self._article
        for (start, end), date in find_datelines(article.document.text):
            value = squeeze(article.document.text[start:end])
            where = self._places(value)
            if where.site:
                article.dateline = self._place_fact((start, end), where)
                if date and not article.published:
                    article.published = dates.resolve(date, None)
                return
        if setting := self._places.setting:
            article.setting = self._place_fact(*setting)

    def _place_fact(self, span: Span, where: Where) -> Fact:
        citation = self._cite(span)
        return Fact(
            "place", "place", squeeze(citation.text), citation, self._sentences.index(span[0]), 1.0, where=where
        )

    def _report(self, span: Span, mention: Mention) -> Report:
        schema, context = self._normaliser.schema, self._sentences.around(*span)
        future = False if mention.happened else True if _FUTURE.search(self._text, *context) else None
        facts = []
        for argument in sorted(mention.args, key=lambda argument: argument.span):
            role = schema.role_name(mention.type, argument.role)
            score = 1.0 if argument.score is None else argument.score
            facts.append(self._fact(role, schema.role(mention.type, role).kind, argument.span, score, future))
        self._mark_parts(facts)
        facts += filter(None, map(self._in_full, list(facts)))
        score, sentence = 1.0 if mention.score is None else mention.score, self._sentences.index(span[0])
        return Report(
            self._article, mention.type, self._cite(span), mention.happened, score, mention.vector, sentence, context,
            facts, mention.cluster,
        )  # fmt: skip

    def _fact(self, role: str, kind: Kind, span: Span, score: float, future: bool | None) -> Fact:
        start, end = span
        citation, sentence = self._cite(span), self._sentences.index(start)
        fact = Fact(role, kind, squeeze(citation.text), citation, sentence, score)
        value = squeeze(self._text[start:end])
        before = self._text[max(self._sentences.starts[sentence], start - _NEAR) : start]
        if kind == "time":
            fact.when = dates.resolve(
                value, self._article.published, self._previous_date(start, sentence), future=future
            )
            if fact.when:
                self._dates[span] = sentence, fact.when
        elif kind == "place":
            fact.where = self._places(
                fact.value if fact.value.split(",")[0].isupper() else value, self._text[end : end + _NEAR]
            )
        elif kind in ("money", "measure"):
            fact.quantity = (quantities.money if kind == "money" else quantities.measure)(value, before)
        elif kind == "text":
            fact.name = names.name(value, False)
        else:
            fact.name = self._name(value, span, before, kind)
            if kind == "count":
                fact.quantity = quantities.count(value, before, named=fact.name.named)
                fact.further = bool(_FURTHER.search(before[-9:] + value))
                fact.revises = bool(_REVISES.search(before))
        return fact

    @cached_property
    def _full_names(self) -> dict[str, dict[str, Span]]:
        """For each surname, where the text first gives it with each first name."""
        found: dict[str, dict[str, Span]] = defaultdict(dict)
        for run in _CAPITALISED_RUN.finditer(self._text):
            words = list(takewhile(_is_name_word, compiled(r"(?r)\S+").finditer(run[0])))[::-1]
            if 2 <= len(words) <= 3 and not words[0][0].endswith(".") and not self._places.is_known(words[0][0]):
                found[words[-1][0]].setdefault(words[0][0], (run.start() + words[0].start(), run.end()))
        return found

    def _in_full(self, fact: Fact) -> Fact | None:
        """The same fact citing "Ivo Brandt", where its own sentence says "Brandt" and the text has only one."""
        if (
            not fact.name
            or not fact.name.named
            or fact.name.entity
            or " " in fact.value
            or len(spans := self._full_names.get(fact.value, {})) != 1
        ):
            return None
        citation = self._cite(*spans.values())
        value = squeeze(citation.text)
        entity = self._normaliser.aliases.get(names.name(value, True).key)
        return replace(fact, value=value, citation=citation, name=names.name(value, True, entity), score=0.0)

    def _previous_date(self, start: int, sentence: int) -> dates.When | None:
        """The date given last, if that was within three sentences."""
        for span, (theirs, when) in reversed(self._dates.items()):
            if span[0] < start:
                return when if sentence - theirs <= 3 else None
        return None

    def _name(self, value: str, span: Span, before: str, kind: Kind) -> names.Name:
        words = compiled(r"\b\p{L}{4,}").findall(self._text[slice(*self._sentences.around(*span, _NEAR))])
        headline = len(words) > 2 and sum(word[0].isupper() for word in words) > 0.85 * len(words)
        named = names.is_named(value, not headline and bool(compiled(r"[\w,] *$").search(before)))
        entity = self._normaliser.aliases.get(names.name(value, True).key)
        if entity is None and kind == "entity":
            entity = self._as_place(value)
        return names.name(value, named or entity is not None, entity)

    def _as_place(self, value: str) -> str | None:
        """The gazetteer's id for a country, or a large region or city, that takes part in an event."""
        site, _ = self._places.mentioned.get(fold(value).removeprefix("the "), (None, 0))
        if site is None or (site.precision != "country" and site.population < 1_000_000):
            return None
        # "Jordan" is a person in a text that also has "Michael Jordan".
        if not HAN.search(value) and " " not in value:
            longer = compiled(rf"(\p{{Lu}}\p{{Ll}}+) {regex.escape(value)}\b").findall(self._text[:20_000])
            if any(names.is_named(word, False) for word in longer):
                return None
        return f"geonames:{site.id}"

    def _mark_parts(self, facts: list[Fact]) -> None:
        totals: dict[tuple[str, int], Fact] = {}
        for fact in facts:
            if fact.kind != "count":
                continue
            total = totals.get((fact.role, fact.sentence))
            after = self._text[fact.citation.start : fact.citation.end + 30]
            if total and (total.quantity.number or 0) >= (fact.quantity.number or 1):
                between = self._text[total.citation.end : fact.citation.start]
                # A list after a colon or a dash, or in brackets, spells the total out.
                listed = compiled(r"[^,，、]{0,20}?(?:[:：(（—–]| - |--)").match(between)
                fact.part = bool(_INCLUDING.search(between) or listed or _OF_THEM.match(after))
            if not fact.part and fact.quantity.stated:
                totals[fact.role, fact.sentence] = fact
