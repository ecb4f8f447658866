"""The routes under /api."""

import tempfile
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import anyio
import msgspec
from fastapi import APIRouter, Query, Request, Response
from fastapi import Path as InPath

from ..link.linker import Explanation
from ..read import ReadOptions, Unreadable, read, read_bytes
from ..read.published import DateOrder
from ..records import Document, Event
from ..store import events
from ..store.corrections import Correction
from ..text import digest
from ..workspace import Workspace
from . import messages
from .messages import Filters, NotRead, Offset
from .refresher import Refresher

T = TypeVar("T")
Format = Literal["csv", "jsonl", "parquet", "xlsx", "geojson"]
Wanted = Annotated[Filters, Query()]
REFERENCE = "#/components/schemas/{name}"
#: The response types of the routes, for the OpenAPI document.
RESPONSES: list[Any] = [messages.Problem]
_BINARY = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_FILE: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": _BINARY}}}


def described(kind: Any) -> dict[str, Any]:
    if kind not in RESPONSES:
        RESPONSES.append(kind)
    return {
        "content": {
            "application/json": {"schema": msgspec.json.schema_components([kind], ref_template=REFERENCE)[0][0]}
        }
    }


def _gives(kind: Any) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: described(kind)}}


def _json(value: Any) -> Response:
    return Response(msgspec.json.encode(value), media_type="application/json")


def _download(name: str, write: Callable[[Path], None]) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        write(path := Path(folder, name))
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Response(path.read_bytes(), media_type="application/octet-stream", headers=headers)


def reading_routes(workspace: Workspace) -> APIRouter:
    router = APIRouter(tags=["Read"])

    @router.get("/overview", **_gives(messages.Overview))
    def overview() -> Response:
        """How many events and documents there are, and each type's roles."""
        with workspace.database.reading() as db:
            counts, unreviewed = events.count_by_type(db), events.count(db, events.Filter(review="unreviewed"))
            (documents,) = db.execute("SELECT count(*) FROM documents").fetchone()
        schema = workspace.schema
        types = {
            name: messages.TypeSummary(counts.get(name, 0), list(schema.type(name).roles))
            for name in sorted({*schema.types, *counts})
        }
        return _json(
            messages.Overview(workspace.folder.resolve().name, sum(counts.values()), unreviewed, documents, types)
        )

    @router.get("/events", **_gives(messages.Page))
    def list_events(page: Annotated[messages.PageRequest, Query()]) -> Response:
        """One page of the rows that pass the filters."""
        with workspace.database.reading() as db:
            found = list(events.select(db, page.to_filter(), page.order, page.limit, page.offset))
            whole = len(found) < page.limit and (found or not page.offset)
            return _json(
                messages.Page(page.offset + len(found) if whole else events.count(db, page.to_filter()), found)
            )

    @router.get("/events/{id}", **_gives(Event))
    def get_event(id: str) -> Response:
        """One row. The id of a row that was merged away gives its successor."""
        return _json(workspace.event(id))

    @router.get("/events/{id}/sources", **_gives(list[messages.Source]))
    def get_sources(
        id: str, limit: Annotated[int, Query(ge=1, le=100)] = 20, offset: Annotated[Offset, Query()] = 0
    ) -> Response:
        """A row's documents, earliest first, and why each was joined to the first."""
        event = workspace.event(id)
        first = {mention.document: mention for mention in reversed(event.mentions)}
        found = []
        for name in event.documents[offset : offset + limit]:
            d = workspace.document(name).document
            why = workspace.explain(event.mentions[0], first[name]) if name != event.documents[0] else None
            found.append(messages.Source(d.id, d.text, d.title, d.date, d.outlet, d.url, why))
        return _json(found)

    @router.get("/events/{id}/explain/{other}", **_gives(Explanation))
    def explain(id: str, other: str) -> Response:
        """Why the first mentions of two rows were not joined."""
        return _json(workspace.explain(workspace.event(id).mentions[0], workspace.event(other).mentions[0]))

    @router.get("/timeline", **_gives(list[messages.DayCount]))
    def timeline(wanted: Wanted) -> Response:
        """Each day on which rows begin, with their number."""
        with workspace.database.reading() as db:
            return _json([messages.DayCount(*row) for row in events.timeline(db, wanted.to_filter())])

    @router.get("/map", **_gives(list[messages.Point]))
    def map_points(wanted: Wanted) -> Response:
        """Each place's latitude and longitude, its number of rows, and the id of one of them."""
        with workspace.database.reading() as db:
            return _json([messages.Point(*row) for row in events.map_points(db, wanted.to_filter())])

    @cache
    def towns() -> bytes:
        found = workspace.pipeline.normaliser.gazetteer.towns(5000)
        latitudes, longitudes = [round(t.latitude or 0, 2) for t in found], [round(t.longitude or 0, 2) for t in found]
        names = [town.name if town.population > 50_000 else "" for town in found]
        return msgspec.json.encode(messages.Towns(latitudes, longitudes, names))

    @router.get("/towns", **_gives(messages.Towns))
    def get_towns() -> Response:
        """The gazetteer's towns, largest first, from which the app draws its map."""
        return Response(towns(), media_type="application/json")

    @router.get("/corrections", **_gives(list[Correction]))
    def list_corrections() -> Response:
        """Every correction, oldest first."""
        return _json(workspace.corrections())

    @router.get("/export/{format}", **_FILE)
    def export(format: Format, wanted: Wanted) -> Response:
        """The rows that pass the filters, as a file."""
        return _download(f"events.{format}", lambda path: workspace.export(path, **wanted.model_dump()))

    @router.get("/training-data", **_FILE)
    def training_data() -> Response:
        """The fully reviewed documents, for `eventfold train`."""
        return _download("reviewed.jsonl", lambda path: workspace.export(path, training=True))

    return router


def writing_routes(workspace: Workspace, refresher: Refresher) -> APIRouter:
    router = APIRouter(tags=["Write"])
    # Slow work waits in queues of its own, so that it never takes the threads that answer reads.
    queues = {name: anyio.CapacityLimiter(1) for name in ("extract", "add", "correct")}

    async def change(queue: str, work: Callable[[], T]) -> T:
        done = await anyio.to_thread.run_sync(work, limiter=queues[queue])
        refresher.request()
        return done

    async def add(items: Iterable[Document | Unreadable]) -> Response:
        summary = await change("add", lambda: workspace.ingest(items))
        return _json(
            messages.Added(summary.new, summary.changed, summary.unchanged, [NotRead(*p) for p in summary.unreadable])
        )

    def given(body: messages.Documents) -> Iterable[Document | Unreadable]:
        return read([document.model_dump(exclude_none=True) for document in body.documents])

    @router.post("/extract", **_gives(messages.Extracted))
    async def extract(body: messages.Documents) -> Response:
        """The mentions in each document. Nothing is stored."""

        def work() -> Response:
            items = list(given(body))
            found = workspace.pipeline.extractor(item for item in items if isinstance(item, Document))
            problems = [NotRead(*item) for item in items if isinstance(item, Unreadable)]
            return _json({"documents": [annotated.to_dict() for annotated in found], "unreadable": problems})

        return await anyio.to_thread.run_sync(work, limiter=queues["extract"])

    @router.post("/documents", **_gives(messages.Added))
    async def add_documents(body: messages.Documents) -> Response:
        """Add documents, or replace those with the same ids. It answers when the table is up to date."""
        return await add(given(body))

    @router.post("/files", **_gives(messages.Added), openapi_extra={"requestBody": {"content": _BINARY}})
    async def add_file(
        request: Request, name: Annotated[str, Query(min_length=1, max_length=255)], date_order: DateOrder | None = None
    ) -> Response:
        """Add the documents in a file of any kind that `eventfold run` reads. The body is the file."""
        data = await request.body()
        # Two uploads can bear one name, so their contents tell them apart.
        origin = digest(data.decode("latin-1"))
        items = read_bytes(data, name, ReadOptions(date_order=date_order))
        return await add(
            msgspec.structs.replace(i, origin=origin) if isinstance(i, Document) and i.origin else i for i in items
        )

    @router.delete("/documents", status_code=204)
    async def remove_document(id: str) -> None:
        """Forget a document, with its text and the values that came from it."""
        await anyio.to_thread.run_sync(workspace.remove, [id], limiter=queues["add"])

    @router.post("/corrections", **_gives(Correction))
    async def correct(body: messages.CorrectionIn) -> Response:
        """Accept, reject, merge, split or retype a row, choose among its values, or mark one that was missed."""
        details = body.model_dump(include={"other", "type", "role"})
        details |= {
            "mentions": [span.to_citation() for span in body.mentions],
            "span": body.span and body.span.to_citation(),
        }
        return _json(await change("correct", lambda: workspace.correct(body.action, body.event, **details)))

    @router.delete("/corrections/{number}", **_gives(Correction))
    async def undo(number: Annotated[Offset, InPath()]) -> Response:
        """Take one correction back."""
        return _json(await change("correct", lambda: workspace.undo(number)))

    return router
