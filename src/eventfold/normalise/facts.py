"""The records that normalising hands to linking and resolving."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field, replace

from ..records import Citation, Document, Span
from ..schema import Kind, Schema
from .atlas import Site
from .dates import When
from .names import Name
from .places import Where
from .quantities import Quantity, count

_BAND_BYTES = 16


@dataclass(slots=True, eq=False)
class Article:
    """A document, and what holds for all its mentions."""

    document: Document
    published: When | None
    #: The well-known place that it names most.
    home: Site | None = None
    dateline: Fact | None = None
    #: The town that a local report without a dateline is set in.
    setting: Fact | None = None
    #: The id of the earliest document with the same text, or nearly so. Its own when it is no copy.
    original: str = ""
    #: The MinHash of its text; empty for a text of a word or two.
    signature: bytes = b""
    reports: list[Report] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.document.id

    @property
    def bands(self) -> list[int]:
        """Hashes of the signature's parts. Reprints nearly always share one."""
        return [zlib.crc32(self.signature[n : n + _BAND_BYTES]) for n in range(0, len(self.signature), _BAND_BYTES)]

    @property
    def order(self) -> tuple[str, str]:
        """Earliest first and undated last, whatever the order of input."""
        return self.document.date or "~", self.document.id


@dataclass(slots=True, eq=False)
class Fact:
    """One argument with its meaning."""

    role: str
    kind: Kind
    value: str
    citation: Citation
    sentence: int
    score: float
    when: When | None = None
    where: Where | None = None
    name: Name | None = None
    quantity: Quantity = Quantity()  # noqa: RUF009 (it is immutable)
    #: Whether its sentence counts it within another number: "including three children".
    part: bool = False
    #: Whether its sentence counts it on top of earlier ones: "two others".
    further: bool = False
    #: Whether its sentence gives it as the new total: "the toll rose to 31".
    revises: bool = False


@dataclass(slots=True, eq=False)
class Report:
    """One mention with its facts."""

    article: Article
    type: str
    citation: Citation
    happened: bool
    score: float
    vector: bytes
    sentence: int
    context: Span
    facts: list[Fact]
    #: The gold cluster, in labelled data.
    cluster: str | None = None

    @property
    def order(self) -> tuple[str, str, int, int]:
        return *self.article.order, self.citation.start, self.citation.end

    def as_type(self, name: str, schema: Schema) -> Report:
        """The same report in a row of another type, with that type's names for its roles."""
        if name == self.type:
            return self
        facts = []
        for fact in self.facts:
            role = schema.role_name(name, fact.role)
            if role != fact.role and fact.name and schema.role(name, role).kind == "count":
                fact = replace(fact, kind="count", quantity=count(fact.value, named=fact.name.named))
            facts.append(replace(fact, role=role))
        return replace(self, type=name, facts=facts)
