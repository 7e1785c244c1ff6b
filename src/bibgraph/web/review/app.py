"""Serving the review to one person, on this machine alone."""

import asyncio
import json
import secrets
import threading
from collections.abc import Callable
from contextlib import closing
from importlib.resources import files

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from bibgraph.errors import BibgraphError
from bibgraph.web.listening import Listener
from bibgraph.web.review.screens import Fields, Screens
from bibgraph.web.review.state import ReviewState
from bibgraph.web.server.negotiation import Refusal, decoded_form

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    # The token is in the address. With `no-referrer`, a browser would not give its own forms' Origin either.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_STATIC = {
    "static/site.css": ("bibgraph.web", "text/css"),
    "static/icon.svg": ("bibgraph.web", "image/svg+xml"),
    "static/review.css": ("bibgraph.web.review", "text/css"),
    "static/review.js": ("bibgraph.web.review", "text/javascript"),
}


class App:
    """The token is the first part of every path. A cookie would also go to every other server on this machine."""

    def __init__(self, state: ReviewState, port: int) -> None:
        self.token = secrets.token_urlsafe(24)
        self._hosts = (f"{_LOOPBACK}:{port}", f"localhost:{port}")
        self._screens, self._turn = Screens(state), threading.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        try:
            path = self._admitted(request)
            body = await request.body() if request.method == "POST" else None
            fields = Fields(decoded_form(scope["query_string"] if body is None else body))
            response = await asyncio.to_thread(self._respond, path, fields, body is not None)
        except Refusal as refusal:
            response = Response(f"{refusal.message}\n", refusal.status, media_type="text/plain")
        except ClientDisconnect:
            return
        response.headers.update(_HEADERS)
        await response(scope, receive, send)

    def _admitted(self, request: Request) -> str:
        """The path below the token. Another site's page can reach this port, by its address or by a name of its own."""
        host, own = request.headers.get("host"), request.headers.get("origin")
        if host not in self._hosts or own not in (None, f"http://{host}"):
            raise Refusal(403, "the review answers only its own pages, at the link that `bibgraph review` printed")
        token, slash, path = str(request.scope["path"])[1:].partition("/")
        if not slash or not secrets.compare_digest(token.encode(), self.token.encode()):
            raise Refusal(403, "open the whole link that `bibgraph review` printed; each run has a new one")
        if request.method not in ("GET", "HEAD", "POST"):
            raise Refusal(405, "this address takes only GET, HEAD and POST")
        return path

    def _respond(self, path: str, fields: Fields, is_form: bool) -> Response:
        if path in _STATIC:
            package, media_type = _STATIC[path]
            return Response(files(package).joinpath(path).read_bytes(), media_type=media_type)
        with self._turn:
            try:
                if path == "status":
                    return Response(json.dumps(self._screens.status()), media_type="application/json")
                if is_form:
                    return Response(None, 303, {"Location": self._screens.act(path, fields)})
                return Response(self._screens.show(path, fields), media_type="text/html")
            except Refusal as refusal:
                status, message = refusal.status, refusal.message
            except (BibgraphError, OSError) as error:
                status, message = 409, str(error)
            except Exception as error:
                status, message = 500, f"a fault in bibgraph ({error!r}); please report it"
            title = "Not saved" if is_form else "This cannot be shown"
            page = self._screens.rendered("refused", path, title, Fields(), message=message, item=fields.one("item"))
            return Response(page, status, media_type="text/html")


def review(port: int, jobs: int | None, ready: Callable[[str], None]) -> None:
    """Serve the project in the working folder until SIGINT or SIGTERM. `ready` is given the link."""
    with closing(Listener(_LOOPBACK, port, "--port")) as listener, closing(ReviewState(jobs)) as state:
        app = App(state, listener.port)
        listener.run(app, lambda address: ready(f"{address}{app.token}/"))
