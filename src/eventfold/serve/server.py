"""Put the app together, and serve it."""

from __future__ import annotations

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.routing import compile_path

from ..errors import EventfoldError, InputError, NotFoundError
from ..export.report import STATIC as SHARED
from ..progress import say
from ..workspace import Workspace
from . import api
from .guard import Guard, is_loopback
from .messages import Problem
from .refresher import Refresher

STATIC = Path(__file__).with_name("static")
_SHORTEST_TOKEN = 16
_ERRORS = {
    400: "The body is not JSON.", 401: "The token is missing or wrong.",
    403: "The request came from another site's page.", 404: "There is no such event, document or correction.",
    409: "The request does not fit the table as it is.", 413: "The request is too large.",
    422: "The request is malformed.", 503: "The store or the model cannot be used now.",
}  # fmt: skip


async def _refuse(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        found = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors()[:10])
        status, detail = 422, "; ".join(found)
    else:
        status = 404 if isinstance(error, NotFoundError) else 409 if isinstance(error, InputError) else 503
        status, detail = (
            (422, "the request holds half of a surrogate pair.")
            if isinstance(error, UnicodeError)
            else (status, str(error))
        )
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status)


async def _wrong_method(request: Request, _: Exception) -> JSONResponse:
    """Starlette's own answer lists the methods of a path's first route only."""
    paths = request.app.openapi()["paths"].items()
    methods = (found for path, found in paths if compile_path(path)[0].match(request.scope["path"]))
    return JSONResponse({"detail": "Method Not Allowed"}, 405, {"Allow": ", ".join(next(methods, ["get"])).upper()})


def create_app(workspace: Workspace, token: str | None = None) -> FastAPI:
    refresher = Refresher(workspace)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        refresher.close()

    # FastAPI's own pages load scripts from a CDN.
    app = FastAPI(title="eventfold", version=version("eventfold"), docs_url=None, redoc_url=None, lifespan=lifespan)
    errors: dict[int | str, dict[str, Any]] = {
        status: {"description": text, **api.described(Problem)} for status, text in _ERRORS.items()
    }
    for router in (api.reading_routes(workspace), api.writing_routes(workspace, refresher)):
        app.include_router(router, prefix="/api", responses=errors)
    for kind in (EventfoldError, RequestValidationError, UnicodeError):
        app.add_exception_handler(kind, _refuse)
    app.add_exception_handler(405, _wrong_method)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.mount("/shared", StaticFiles(directory=SHARED))
    app.add_api_route("/", lambda: FileResponse(STATIC / "index.html"), include_in_schema=False)
    app.add_api_route("/docs", lambda: FileResponse(STATIC / "api.html"), include_in_schema=False)
    app.add_middleware(Guard, token=token)

    document = app.openapi()
    document["components"]["schemas"] |= msgspec.json.schema_components(api.RESPONSES, ref_template=api.REFERENCE)[1]
    if token:
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}]
    app.openapi = lambda: document  # type: ignore[method-assign]
    return app


def run_server(folder: Path, host: str, port: int, token: str | None) -> None:
    if not is_loopback(host) and not token:
        raise InputError(
            f"{host} can be reached from other machines, so it needs a token. Set EVENTFOLD_TOKEN or pass --token."
        )
    if token and (len(token) < _SHORTEST_TOKEN or not (token.isascii() and token.isprintable()) or " " in token):
        raise InputError(
            f"a token is at least {_SHORTEST_TOKEN} ASCII characters, with no spaces. Choose a longer one."
        )
    app = create_app(Workspace(folder), token)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    except OSError as error:
        raise InputError(
            f"cannot listen on {host}, port {port}: {error.strerror}. Choose another with --port."
        ) from error
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    say(f"Serving {folder} at {address} (the API is described at {address}/docs). Stop with Ctrl-C.")
    try:
        uvicorn.Server(uvicorn.Config(app, log_level="warning", proxy_headers=False)).run([listener])
    except KeyboardInterrupt:
        say("Stopped.")
