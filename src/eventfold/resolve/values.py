"""A value with all the facts that support it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import msgspec

from ..normalise.facts import Article, Fact
from ..normalise.quantities import Quantity
from ..records import Conflict, Value

Cited = tuple[Article, Fact]


@dataclass(eq=False)
class Candidate:
    """`facts` are in the order of their reports, earliest first."""

    role: str
    facts: list[Cited] = field(default_factory=list)
    #: The fact whose wording is shown. Unset, it is the commonest wording.
    shown: Fact | None = None
    quantity: Quantity = Quantity()  # noqa: RUF009 (it is immutable)
    entity: str | None = None
    #: Why it lost, if it did.
    reason: str | None = None

    @property
    def named(self) -> bool:
        return any(fact.name and fact.name.named for _, fact in self.facts)

    @property
    def sources(self) -> int:
        """Copies of one story count once."""
        return len({article.original for article, _ in self.facts})

    @property
    def support(self) -> tuple[int, bool, float]:
        return self.sources, self.named, round(sum(fact.score for _, fact in self.facts), 3)

    def to_value(self) -> Value:
        wording = self.shown.value if self.shown else Counter(f.value for _, f in self.facts).most_common(1)[0][0]
        # The first citation is one that reads as the value does.
        cited = sorted(self.facts, key=lambda item: item[1].value != wording)
        number, bound, unit = self.quantity[:3]
        value = Value(
            role=self.role, value=wording, number=number, bound=bound, unit=unit, entity=self.entity,
            citations=list(dict.fromkeys(fact.citation for _, fact in cited)),
        )  # fmt: skip
        return value if self.reason is None else Conflict(**msgspec.structs.asdict(value), reason=self.reason)


def by_support(candidates: Iterable[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: candidate.support, reverse=True)
