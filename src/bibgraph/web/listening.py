"""Running an ASGI application on a port, for both the server and the review."""

import socket
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from bibgraph.errors import InputError


class Listener:
    """The port is bound before any data is loaded, so that one in use is reported at once."""

    def __init__(self, host: str, port: int, options: str) -> None:
        """`options` are those of the command that choose another host or port."""
        self._host, self.port, self._options = host, port, options
        with self._explaining_errors(), ExitStack() as on_failure:
            family, kind, protocol, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
            # asyncio sets TCP_NODELAY only if the protocol is named. Without it, each reply's body would wait 40 ms.
            self._socket = on_failure.enter_context(socket.socket(family, kind, protocol))
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            self._socket.bind(address)
            on_failure.pop_all()
        self.port = self._socket.getsockname()[1]

    def close(self) -> None:
        self._socket.close()

    def run(
        self, app: ASGIApp, ready: Callable[[str], None], stopping: Callable[[], None] = lambda: None, **limits: Any
    ) -> None:
        """Until SIGINT or SIGTERM, which call `stopping`. `ready` is given the address. `limits` are uvicorn's."""

        class Server(uvicorn.Server):
            async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
                stopping()
                await super().shutdown(sockets)

        config = uvicorn.Config(
            app,
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="critical",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=2,
            **limits,
        )
        with self._explaining_errors():
            self._socket.listen(config.backlog)
        ready(f"http://{f'[{self._host}]' if ':' in self._host else self._host}:{self.port}/")
        Server(config).run([self._socket])

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (OSError, UnicodeError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(
                f"cannot listen on {self._host}, port {self.port}: {cause}; choose another with {self._options}"
            ) from None
