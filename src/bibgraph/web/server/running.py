"""Listening on a port, and running the application there until it is stopped."""

import socket
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import uvicorn
from starlette.middleware.gzip import GZipMiddleware

from bibgraph.errors import InputError
from bibgraph.sparql.stored import load_queries
from bibgraph.system.progress import Progress, no_progress
from bibgraph.web.server.app import App
from bibgraph.web.server.limits import Limits
from bibgraph.web.server.pool import QueryPool
from bibgraph.web.server.version import Watch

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
    progress: Progress = no_progress,
    ready: Callable[[str], None],
) -> None:
    """Serve until SIGINT or SIGTERM. `ready` is given the address, and `tell` whatever the operator should know."""
    stored = load_queries(queries)
    with (
        _bound(host, port) as listener,
        closing(Watch(folder, stored, progress, tell)) as watch,
        closing(QueryPool(limits)) as pool,
    ):
        config = uvicorn.Config(
            GZipMiddleware(App(watch, pool, limits, tell), compresslevel=_COMPRESSION),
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
