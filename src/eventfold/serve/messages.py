"""What the API takes, checked by pydantic, and what it gives, encoded by msgspec like every other record."""

from __future__ import annotations

from typing import Annotated, Literal

from msgspec import Struct
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from ..link.linker import Explanation
from ..records import Argument, Citation, Event, Span
from ..store.corrections import Action
from ..store.events import DAY_PATTERN, Filter, Order

Text = Annotated[str, Field(max_length=500)]
Day = Annotated[str, Field(pattern=DAY_PATTERN, description="2021, 2021-03 or 2021-03-04")]
Offset = Annotated[int, Field(ge=0, le=1 << 30)]
# JSON Schema counts 3.0 as an integer, and pydantic's strict mode does not.
_Whole = Annotated[Offset, BeforeValidator(lambda n: int(n) if isinstance(n, float) and n.is_integer() else n)]


class Filters(BaseModel):
    search: Text | None = Field(None, description="Words that must all occur in the type, place, values or triggers.")
    type: Text | None = None
    since: Day | None = None
    until: Day | None = None
    place: Text | None = Field(None, description="Part of a town's, region's or country's name, or a country's code.")
    participant: Text | None = None
    min_confidence: Annotated[float, Field(ge=0, le=1)] | None = None
    happened: bool | None = None
    review: Literal["accepted", "rejected", "unreviewed"] | None = Field(
        None, description="Unset: all but the rejected."
    )
    document: Text | None = None

    def to_filter(self) -> Filter:
        return Filter(**{name: getattr(self, name) for name in Filters.model_fields})


class PageRequest(Filters):
    order: Order = Field("date", description="`uncertain` puts the least certain merges first.")
    limit: Annotated[int, Field(ge=1, le=1000)] = 50
    offset: Offset = 0


class _Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class DocumentIn(BaseModel):
    """Other fields pass through."""

    model_config = ConfigDict(strict=True, extra="allow")
    text: str
    id: str | None = None
    date: str | None = None
    title: str | None = None
    url: str | None = None
    outlet: str | None = None


class Documents(_Body):
    documents: list[DocumentIn]


class SpanIn(BaseModel):
    """A citation. Its `text`, if given, is ignored."""

    model_config = ConfigDict(strict=True)
    document: str
    start: _Whole
    end: _Whole

    def to_citation(self) -> Citation:
        return Citation(self.document, self.start, self.end, "")


class CorrectionIn(_Body):
    action: Action
    event: str = Field(description="The row's id.")
    other: str | None = Field(None, description="For merge: the other row's id.")
    mentions: list[SpanIn] = Field([], description="For split: the mentions that leave the row.")
    type: str | None = Field(None, description="For retype.")
    role: str | None = Field(None, description="For choose and mark.")
    span: SpanIn | None = Field(None, description="For choose: a citation of the value. For mark: the missed words.")


class Problem(Struct):
    detail: str


class Page(Struct):
    total: int
    events: list[Event]


class Source(Struct):
    id: str
    text: str
    title: str | None
    date: str | None
    outlet: str | None
    url: str | None
    #: Why it was joined to the row's first source; null for that one.
    why: Explanation | None


class TypeSummary(Struct):
    events: int
    roles: list[str]


class Overview(Struct):
    name: str
    events: int
    unreviewed: int
    documents: int
    types: dict[str, TypeSummary]


class DayCount(Struct):
    day: str
    events: int


class Point(Struct):
    latitude: float
    longitude: float
    events: int
    #: The id of one of them.
    event: str


class Towns(Struct):
    """Parallel lists. Only large towns have a name."""

    latitudes: list[float]
    longitudes: list[float]
    names: list[str]


class NotRead(Struct):
    where: str
    reason: str


class Added(Struct):
    new: int
    changed: int
    unchanged: int
    unreadable: list[NotRead]


class MentionOut(Struct):
    type: str
    trigger: Span | None
    happened: bool
    args: list[Argument]
    score: float | None = None


class AnnotatedOut(Struct):
    id: str
    text: str
    events: list[MentionOut]


class Extracted(Struct):
    documents: list[AnnotatedOut]
    unreadable: list[NotRead]
