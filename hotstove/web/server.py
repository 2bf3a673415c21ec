"""The routes, and the guard that keeps every other site out of them."""

import socket
from collections.abc import Awaitable, Callable
from functools import partial
from importlib import resources
from pathlib import Path
from secrets import token_hex
from typing import Annotated, Any

import uvicorn
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from engine.model.errors import InputError
from hotstove import Market
from hotstove.web.pages import PAGES, Visit, page_html, suggestions
from hotstove.web.worker import Worker
from hotstove.wording import printable
from scenarios.market.ledger import Kind

HOST = "127.0.0.1"
MAX_POST = 20_000  # bytes

_PATIENCE, _PULSE = 0.25, 0.5  # seconds for which a page waits for the plan, and a pulse for news
_ASSETS = {
    "report.css": ("hotstove.report", "templates/report.css", "text/css"),
    "room.css": ("hotstove.web", "assets/room.css", "text/css"),
    "room.js": ("hotstove.web", "assets/room.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; "
    "connect-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}

Text = Annotated[str, Field(max_length=500)]


class Posting(BaseModel):
    """An event as the page sends it, with the version that the user saw."""

    model_config = ConfigDict(extra="forbid")

    kind: Kind
    version: Text
    player: Text = ""
    amount: Text = ""
    years: Text = ""
    to: Text = ""
    future_cost: Text = ""
    send: list[Text] = []
    receive: list[Text] = []

    @property
    def terms(self) -> dict[str, Any]:
        if self.kind == "trade":
            return {
                "send": self.send,
                "receive": self.receive,
                "partner": self.to or None,
                "cash": self.amount or 0,
                "future_cost": self.future_cost or None,
            }
        terms: dict[str, Any] = {"amount": self.amount or None}
        if self.kind not in ("budget", "undo"):
            terms["player"] = self.player
        return terms | {"sign": {"years": self.years or None}, "lose": {"to": self.to or None}}.get(
            self.kind, {}
        )


def _refusal(method: str, headers: Headers, port: int) -> str | None:
    """Another name for this address is how another site would come to read it."""
    hosts = [name if port == 80 else f"{name}:{port}" for name in (HOST, "localhost")]
    if (host := ", ".join(headers.getlist("host"))) not in hosts:
        return f"The war room answers only at http://{hosts[0]}/."
    is_foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    if method not in ("GET", "HEAD"):
        if is_foreign or headers.get("origin") != f"http://{host}":
            return "The war room takes changes only from its own page."
    elif is_foreign and headers.get("sec-fetch-dest") != "document":
        return "Another site may link to the war room, but cannot load it."
    return None


def _guarded(app: ASGIApp, port: int) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = _refusal(scope["method"], Headers(scope=scope), port)
        await (PlainTextResponse(refusal, 403) if refusal else app)(scope, receive, with_headers)

    return guard


def _asset(package: str, name: str, media_type: str) -> Callable[[Request], Awaitable[Response]]:
    """Each has a route of its own, so no request ever names a file."""
    content = resources.files(package).joinpath(name).read_bytes()

    async def asset(_: Request) -> Response:
        return Response(content, media_type=media_type)

    return asset


def application(worker: Worker, ledger: Path | None, port: int) -> ASGIApp:
    run = token_hex(4)  # so that no revision of an earlier server is taken for one of this

    def page(path: str, request: Request) -> Response:
        revision, view, is_present = worker.present(_PATIENCE)
        visit = Visit(worker, view, request.query_params)
        html = page_html(path, visit, is_present, revision=f"{run}.{revision}", ledger=ledger)
        return HTMLResponse(html.encode(errors="replace"))

    def pulse(request: Request) -> Response:
        if request.query_params.get("after") == f"{run}.{(revision := worker.revision)}":
            worker.wait_past(revision, _PULSE)
        is_busy = worker.is_busy  # first, so that work which ends meanwhile is in the revision
        news = {"revision": f"{run}.{worker.revision}", "version": worker.version, "task": worker.task}
        return JSONResponse({**news, "busy": is_busy})

    def players(request: Request) -> Response:
        return JSONResponse(suggestions(worker.view.state, request.query_params.get("q", "")[:100]))

    async def events(request: Request) -> Response:
        size = request.headers.get("content-length", "")
        if not (size.isdigit() and int(size) <= MAX_POST):
            return PlainTextResponse(f"An event is at most {MAX_POST:,} bytes, and states its length.", 413)
        try:
            posting = Posting.model_validate_json(await request.body())
        except ValidationError as error:
            return PlainTextResponse(str(error), 400)
        answer, version = await run_in_threadpool(worker.post, posting.kind, posting.version, posting.terms)
        # A refusal is an answer for the user, and no failure of the request.
        if answer.error:
            return JSONResponse({"refused": printable(answer.error), "version": version})
        return JSONResponse({"recorded": printable(answer.value)})

    routes = [
        *(Route(path, partial(page, path)) for path in PAGES),
        *(Route(f"/assets/{name}", _asset(*found)) for name, found in _ASSETS.items()),
        Route("/pulse", pulse),
        Route("/players", players),
        Route("/events", events, methods=["POST"]),
    ]
    return _guarded(Starlette(routes=routes), port)


def listen(port: int) -> socket.socket:
    """On loopback alone. Port 0 takes a free one."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used: {error.strerror}. Give another with --port, or 0."
        ) from None


class Room(uvicorn.Server):
    """``run`` serves the market on this socket until Ctrl-C, or until ``should_exit`` is set."""

    def __init__(self, market: Market, listener: socket.socket) -> None:
        port = listener.getsockname()[1]
        self.url, self._listener = f"http://{HOST}:{port}/", listener
        self.worker = Worker(market)
        config = uvicorn.Config(
            application(self.worker, market.ledger_path, port),
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=2,
        )
        super().__init__(config)

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        try:
            super().run(sockets or [self._listener])
        finally:
            self.worker.stop()
