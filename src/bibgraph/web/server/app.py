"""The ASGI application, which routes each request, and running it on a port."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from bibgraph.catalogue.lookup import DamagedCatalogue
from bibgraph.sparql.evaluate import DamagedStore
from bibgraph.sparql.stored import load_queries
from bibgraph.system.progress import Progress, no_progress
from bibgraph.web.listening import Listener
from bibgraph.web.oai.provider import PATHS as OAI_PATHS
from bibgraph.web.oai.provider import Provider, check_admin_email
from bibgraph.web.pages.appearance import PLAIN_FACE, Face
from bibgraph.web.pages.contents import FIXED_PAGES, QUALITY
from bibgraph.web.pages.page import way_up
from bibgraph.web.server.exchange import Exchange, bare
from bibgraph.web.server.negotiation import Limits, Refusal
from bibgraph.web.server.openapi import openapi
from bibgraph.web.server.pool import QueryPool
from bibgraph.web.server.queries import read_body, sparql, stored_query, suggestions
from bibgraph.web.server.resources import resource
from bibgraph.web.server.version import VersionWatcher

_OWN_FOLDERS = (*filter(None, FIXED_PAGES), QUALITY, "static/", "api/")
_NOT_READY = "the publication cannot be served just now; try again shortly"


class App:
    def __init__(
        self, watch: VersionWatcher, pool: QueryPool, provider: Provider, limits: Limits, tell: Callable[[str], None]
    ) -> None:
        self._watch, self._pool, self._provider, self._limits, self._tell = watch, pool, provider, limits, tell

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        version, path, raw = self._watch.version, scope["path"][1:], scope["raw_path"][1:].decode("latin-1")
        # A proxy may or may not take the base's own path off a request.
        prefix = unquote(urlsplit(version.edition.base).path)[1:]
        if prefix and path.startswith(prefix) and not prefix.startswith(_OWN_FOLDERS):
            path, raw = path.removeprefix(prefix), raw.split("/", prefix.count("/"))[-1]
        exchange = Exchange(Request(scope, receive), path, way_up(raw), version, self._pool, self._limits)
        try:
            response = await self._respond(exchange)
        except Refusal as refusal:
            response = await exchange.refuse(refusal)
        except ClientDisconnect:
            return
        except Exception as error:
            self._tell(f"Error: a fault in bibgraph at /{path[:200]} ({error!r}); please report it.")
            response = await exchange.refuse(Refusal(500, "the server met a fault of its own"))
        await response(scope, receive, send)

    async def _respond(self, exchange: Exchange) -> Response:
        method = exchange.request.method
        methods = ["GET", "HEAD", "OPTIONS", *(["POST"] if exchange.path in ("sparql", *OAI_PATHS) else [])]
        allowed = ", ".join(methods)
        if method == "OPTIONS":
            cors = {
                "Allow-Methods": allowed,
                "Allow-Headers": "Accept, Content-Type, If-None-Match, If-Range, Range",
                "Max-Age": "86400",
            }
            return bare(204, {"Allow": allowed, **{f"Access-Control-{name}": value for name, value in cors.items()}})
        if method not in methods:
            response = await exchange.refuse(Refusal(405, f"this address takes only {allowed}"))
            response.headers["Allow"] = allowed
            return response
        if self._watch.is_unusable and not exchange.path.startswith("static/"):
            raise Refusal(503, _NOT_READY)
        body = await read_body(exchange) if method == "POST" else b""
        try:
            return await self._routed(exchange, body)
        except (DamagedCatalogue, DamagedStore) as error:
            old = exchange.version
            self._watch.mend(old, old.store if isinstance(error, DamagedStore) else old.catalogue.folder)
        try:
            async with asyncio.timeout(self._limits.waiting_seconds):
                while self._watch.version is old:
                    await asyncio.sleep(0.1)
            return await self._routed(replace(exchange, version=self._watch.version), body)
        except (TimeoutError, DamagedCatalogue, DamagedStore):
            raise Refusal(503, _NOT_READY) from None

    async def _routed(self, exchange: Exchange, body: bytes) -> Response:
        if exchange.path in OAI_PATHS:
            return await self._provider.respond(exchange, body)
        match exchange.path.split("/"):
            case ["sparql"]:
                return await sparql(exchange, body)
            case ["api"] | ["api", ""]:
                return exchange.redirect(303, "query/")
            case ["api", name]:
                return await stored_query(exchange, name)
            case ["openapi.json"]:
                return await asyncio.to_thread(openapi, exchange)
            case ["suggestions"]:
                return await suggestions(exchange)
            case [".well-known", "void"]:
                return exchange.redirect(303, "")
        return await resource(exchange)


_COMPRESSION = 4  # data files are compressed as they are sent, so speed counts


def serve(
    folder: Path,
    host: str,
    port: int,
    *,
    limits: Limits,
    tell: Callable[[str], None],
    queries: Sequence[Path] = (),
    face: Face = PLAIN_FACE,
    admin_email: str | None = None,
    progress: Progress = no_progress,
    ready: Callable[[str], None],
) -> None:
    """Serve until SIGINT or SIGTERM. `ready` is given the address, and `tell` whatever the operator should know."""
    check_admin_email(admin_email)
    stored = load_queries(queries)
    with (
        closing(Listener(host, port, "--host or --port")) as listener,
        closing(VersionWatcher(folder, stored, face, progress, tell)) as watch,
        closing(QueryPool(limits)) as pool,
        closing(Provider(watch, folder, admin_email, tell)) as provider,
    ):
        listener.run(
            GZipMiddleware(App(watch, pool, provider, limits, tell), compresslevel=_COMPRESSION),
            ready,
            pool.stop,
            limit_concurrency=limits.connections,
            h11_max_incomplete_event_size=2 * limits.request_bytes,
        )
