"""What one document says about one event, in the form in which it is compared with others."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import regex

from ..lexicon import is_common, rarity, stem, terms
from ..normalise.expressions import Expression, parse
from ..normalise.facts import Article, Report
from ..normalise.names import Name, traits
from ..normalise.votes import choose_place, choose_time
from ..records import VECTOR_SIZE
from ..text import HAN, fold, simplify

#: Terms with weights whose squares sum to 1.
Bag = dict[str, float]
_DOCUMENT_TERMS, _LEAD, _READ = 100, 300, 20_000
_SENTENCES = 8
_CAPITALISED = regex.compile(r"\b\p{Lu}[\p{L}\p{M}]+")
#: The words before a trigger that make it a name: "Boston Marathon bombing", 太原战役.
_NAME_BEFORE = regex.compile(r"(?r)(?:(?:\b\p{Lu}[\p{L}'’-]*|\b\d{4}) ){1,4}$|[\p{Han}\d]{1,4}$")
_NAME_AFTER = regex.compile(r" of (?:the )?(?:\p{Lu}\p{L}+ ?){1,3}")
_STORM = regex.compile(
    r"(?:(?:[Hh]urricane|[Tt]yphoon|[Cc]yclone|Storm) |(?:[台颱飓颶][风風]|[气氣]旋)[“\"「])"
    r"(\p{Lu}\p{Ll}++|\p{Han}{1,4}(?=[”\"」]))"
)


def bag(found: Iterable[str], limit: int = 60) -> Bag:
    weights: Bag = {}
    for term, count in Counter(found).items():
        if (weight := rarity(term) - 2) > 0:
            key = stem(term)
            weights[key] = max(weights.get(key, 0), weight * (1 + math.log(count)))
    kept = sorted(weights.items(), key=lambda item: (-item[1], item[0]))[:limit]
    norm = math.sqrt(sum(weight**2 for _, weight in kept))
    return {term: weight / norm for term, weight in kept}


def _terms(text: str) -> list[str]:
    return terms(text if text.isascii() else fold(text) if not HAN.search(text) else simplify(text))


def _proper(text: str) -> list[str]:
    return [fold(word) for word in _CAPITALISED.findall(text) if not is_common(word)]


def _numbers(found: Iterable[str]) -> frozenset[str]:
    return frozenset(term.replace(",", "") for term in found if term[0].isdigit() and len(term) > 1)


def vector_of(report: Report) -> np.ndarray:
    """A mention that the user put back has none."""
    return np.frombuffer(report.vector or bytes(2 * VECTOR_SIZE), dtype="<f2").astype(np.float32)


class Context:
    """The document around an event."""

    __slots__ = ("chinese", "lead", "length", "mentions", "names", "numbers", "site", "sites", "terms", "words")

    def __init__(self, article: Article) -> None:
        text = article.document.text[:_READ]
        found = _terms(text)
        self.chinese = len(HAN.findall(text[:_LEAD])) > len(text[:_LEAD]) / 5
        self.terms, self.lead = bag(found, _DOCUMENT_TERMS), bag(_terms(text[:_LEAD]))
        self.words = frozenset(stem(term) for term in found if rarity(term) > 4)
        facts = [fact for report in article.reports for fact in report.facts]
        named = [term for f in facts if f.where or (f.name and f.name.named) for term in _terms(f.value)]
        self.names = bag(named if self.chinese else _proper(text))
        self.numbers = _numbers(found)
        self.length, self.mentions = len(found), len(article.reports)
        where = (fact := article.dateline or article.setting) and fact.where
        self.site = where.site if where else article.home
        located = [self.site, article.home, *(fact.where.site for fact in facts if fact.where)]
        self.sites = frozenset(key for site in located if site for key in (site.id, site.region, site.country) if key)


class Profile:
    """One or more mentions of one document that report one event."""

    __slots__ = (
        "argument_names", "arguments", "article", "context", "counts", "day", "happened", "letters", "names", "near",
        "numbers", "phrase", "reports", "roles", "sentence_names", "sentences", "storms", "traits", "triggers", "type",
        "vector", "when", "where",
    )  # fmt: skip

    def __init__(self, reports: Sequence[Report], context: Context) -> None:
        self.reports, self.context, self.article = reports, context, reports[0].article
        text, facts = self.article.document.text, [fact for report in reports for fact in report.facts]
        self.type = Counter(report.type for report in reports).most_common(1)[0][0]
        self.happened = any(report.happened for report in reports)
        self.when, self.where = choose_time(reports), choose_place(reports)
        #: What the text says of the date, for comparing reports whose dates cannot be resolved.
        stated = [e for fact in facts if fact.kind == "time" for e in parse(fact.value)[:1]]
        self.day = Expression(*(next((e[n] for e in stated if e[n] is not None), None) for n in range(4)))  # type: ignore[arg-type]
        mean = np.mean([vector_of(report) for report in reports], axis=0)
        self.vector = mean / max(1e-6, float(np.linalg.norm(mean)))

        sentences = " ".join(
            text[start:end] for start, end in list(dict.fromkeys(r.context for r in reports))[:_SENTENCES]
        )
        found = _terms(sentences)
        self.sentences, self.sentence_names = bag(found), bag(_proper(sentences))
        self.triggers = frozenset(" ".join(map(stem, fold(report.citation.text).split())) for report in reports)
        self.letters = frozenset(
            f" {word} "[n : n + 3] for trigger in self.triggers for word in trigger.split() for n in range(len(word))
        )
        self.near = bag(
            term for report in reports[:_SENTENCES] for term in _terms(_near(text, report, context.chinese))
        )
        self.phrase = bag(term for report in reports[:_SENTENCES] for term in _terms(_phrase(text, report)))
        self.storms = frozenset(name for report in reports[:_SENTENCES] if (name := _storm(text, report)))

        values = {(fact.role, fact.value): fact for fact in facts if fact.kind != "time"}.values()
        self.arguments = bag(term for fact in values for term in _terms(fact.value))
        self.roles = frozenset(
            (fact.role, stem(term)) for fact in values for term in _terms(fact.value) if rarity(term) > 4
        )
        self.names: dict[str, set[Name]] = defaultdict(set)
        self.counts: dict[str, set[float]] = defaultdict(set)
        proper = []
        for fact in values:
            if fact.name and fact.name.named:
                self.names[fact.role].add(fact.name)
                proper += [*_terms(fact.name.key), *filter(None, [fact.name.entity])]
            elif not fact.where:
                proper += _proper(fact.value)
            if fact.quantity.number is not None:
                self.counts[fact.role].add(fact.quantity.number)
        self.argument_names = bag(proper)
        described = [fact for fact in values if fact.name and not fact.name.named]
        #: What the descriptions in each role say of age and sex.
        self.traits = {
            role: traits(f.value for f in described if f.role == role) for role in {f.role for f in described}
        }
        self.numbers = _numbers(found) | {str(n) for numbers in self.counts.values() for n in numbers if n > 2}


def _near(text: str, report: Report, chinese: bool) -> str:
    """The few words either side of the trigger."""
    (first, last), start, end, reach = report.context, report.citation.start, report.citation.end, 10 if chinese else 36
    return f"{text[max(first, start - reach) : start]} {text[end : min(last, end + reach)]}"


def _storm(text: str, report: Report) -> str | None:
    """The name of the storm that a trigger is, or is part of. In a headline, the next word may be a verb."""
    start, end = report.citation.start, report.citation.end
    found = _STORM.search(text, max(0, start - 10), end + 30)
    if not found or found.start() >= end or found.end() <= start or is_common(found[1].removesuffix("s")):
        return None
    return fold(found[1])


def _phrase(text: str, report: Report) -> str:
    start, end = report.citation.start, report.citation.end
    before = (
        _NAME_BEFORE.search(text[max(report.context[0], start - 60) : start])
        if end - start < 4 or text[start].isascii()
        else None
    )
    after = _NAME_AFTER.match(text, end)
    return f"{before[0] if before else ''}{text[start:end]}{after[0] if after else ''}"
