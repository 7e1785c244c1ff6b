"""The ASGI application, which routes each request, and running it on a port."""

import asyncio
import socket
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

import uvicorn
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from bibgraph.catalogue.lookup import DamagedCatalogue
from bibgraph.errors import InputError
from bibgraph.sparql.evaluate import DamagedStore
from bibgraph.sparql.stored import load_queries
from bibgraph.system.progress import Progress, no_progress
from bibgraph.web.oai.provider import PATHS as OAI_PATHS
from bibgraph.web.oai.provider import Provider, check_admin_email
from bibgraph.web.pages.appearance import PLAIN_FACE, Face
from bibgraph.web.pages.contents import FIXED, QUALITY
from bibgraph.web.pages.page import way_up
from bibgraph.web.server.exchange import Exchange, QueryPool, bare
from bibgraph.web.server.negotiation import Limits, Refusal
from bibgraph.web.server.openapi import openapi
from bibgraph.web.server.protocol import read_body, sparql, stored_query, suggestions
from bibgraph.web.server.resources import resource
from bibgraph.web.server.version import Watch

_OWN_FOLDERS = (*filter(None, FIXED), QUALITY, "static/", "api/")
_NOT_READY = "the publication cannot be served just now; try again shortly"


class App:
    def __init__(
        self, watch: Watch, pool: QueryPool, provider: Provider, limits: Limits, tell: Callable[[str], None]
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


class _Server(uvicorn.Server):
    pool: QueryPool

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.pool.is_stopping = True
        await super().shutdown(sockets)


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
        _bound(host, port) as listener,
        closing(Watch(folder, stored, face, progress, tell)) as watch,
        closing(QueryPool(limits)) as pool,
        closing(Provider(watch, folder, admin_email, tell)) as provider,
    ):
        config = uvicorn.Config(
            GZipMiddleware(App(watch, pool, provider, limits, tell), compresslevel=_COMPRESSION),
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="critical",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            limit_concurrency=limits.connections,
            h11_max_incomplete_event_size=2 * limits.request_bytes,
            timeout_graceful_shutdown=2,
        )
        server = _Server(config)
        server.pool = pool
        try:
            listener.listen(config.backlog)
        except OSError as error:
            raise _cannot_listen(host, port, error) from None
        ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/")
        server.run([listener])


def _bound(host: str, port: int) -> socket.socket:
    """Bound before the data is loaded, so that a port in use is reported at once."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
    except (OSError, UnicodeError) as error:
        raise _cannot_listen(host, port, error) from None
    listener = socket.socket(family, kind, protocol)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except OSError as error:
        listener.close()
        raise _cannot_listen(host, port, error) from None
    return listener


def _cannot_listen(host: str, port: int, error: Exception) -> InputError:
    cause = getattr(error, "strerror", None) or error
    return InputError(f"cannot listen on {host}, port {port}: {cause}; choose another with --host or --port")
