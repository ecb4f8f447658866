"""The result of a run, in memory."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from .errors import NotFoundError
from .link.linker import Explanation, Linker
from .normalise.facts import Article, Report
from .records import Citation, Event
from .schema import Schema

if TYPE_CHECKING:
    import pandas


def find_report(articles: Iterable[Article], mention: Citation) -> Report:
    for article in articles:
        for report in article.reports if article.id == mention.document else ():
            if (report.citation.start, report.citation.end) == (mention.start, mention.end):
                return report
    raise NotFoundError(
        f"no mention at {mention.start}-{mention.end} of {mention.document!r}. Take one from a row's mentions."
    )


class Table(Sequence[Event]):
    """Events in order of date, with the undated last."""

    def __init__(
        self,
        events: Iterable[Event],
        schema: Schema,
        articles: Sequence[Article] = (),
        linker: Linker | None = None,
        *,
        ordered: bool = False,
    ) -> None:
        self._events = list(events) if ordered else sorted(events, key=lambda event: event.order)
        self.schema, self._articles, self._linker = schema, articles, linker

    @overload
    def __getitem__(self, index: int) -> Event: ...
    @overload
    def __getitem__(self, index: slice) -> Table: ...
    def __getitem__(self, index: int | slice) -> Event | Table:
        if isinstance(index, slice):
            return Table(self._events[index], self.schema, self._articles, self._linker, ordered=True)
        return self._events[index]

    def __len__(self) -> int:
        return len(self._events)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table | list) and self._events == list(other)

    def __repr__(self) -> str:
        return f"<Table of {len(self):,} events>"

    def _repr_html_(self) -> str:
        from .export.report import notebook_table

        return notebook_table(self._events)

    def explain(self, first: Citation, second: Citation) -> Explanation:
        """Why two mentions were or were not joined."""
        if self._linker is None:
            raise NotFoundError("this table was read from a store. Call explain() on the opened folder.")
        joined = any(first in event.mentions and second in event.mentions for event in self._events)
        return self._linker.explain(find_report(self._articles, first), find_report(self._articles, second), joined)

    def to_dicts(self) -> list[dict[str, Any]]:
        return [event.to_dict() for event in self._events]

    def to_pandas(self) -> pandas.DataFrame:
        """The columns of `events.csv`. Needs pandas."""
        from .export.formats import to_arrow

        return to_arrow(self._events, self.schema).to_pandas()

    def export(self, path: str | os.PathLike[str]) -> None:
        """Write a .csv, .jsonl, .parquet, .xlsx or .geojson file."""
        from .export.formats import export

        export(self._events, self.schema, Path(path))
