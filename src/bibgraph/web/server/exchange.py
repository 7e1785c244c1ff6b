"""One request, and the ways to reply to it."""

import asyncio
import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import quote

from pyoxigraph import RdfFormat, serialize
from starlette.requests import Request
from starlette.responses import Response

from bibgraph.web.pages.page import ROOT, Page, PageGraph, Signpost, triples_of
from bibgraph.web.pages.render import all_signposts, as_html
from bibgraph.web.server.negotiation import (
    HTML,
    JSON_LD,
    N_TRIPLES,
    RDF_XML,
    TURTLE,
    Limits,
    Refusal,
    decoded_form,
    preferred,
)
from bibgraph.web.server.pool import QueryPool
from bibgraph.web.server.version import ServedVersion

RDF_TYPES = (TURTLE, JSON_LD, N_TRIPLES, RDF_XML)
VARY = {"Vary": "Accept"}

_EVERY_REPLY = {
    "Access-Control-Allow-Origin": "*",
    "Access-Control-Expose-Headers": (
        "Accept-Ranges, Bibgraph-Note, Content-Disposition, Content-Range, ETag, Link, Retry-After"
    ),
    "Cache-Control": "no-cache",
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
}
# nginx answers 502 when a reply's headers pass 4 kB, and a work can have thousands of authors.
_LONGEST_LINK_HEADER = 3000
_IN_URI = "%/:?#[]@!$&'()*+,;="


@dataclass(frozen=True)
class Exchange:
    request: Request
    path: str  # below the site's top
    root: str  # the way up to there
    version: ServedVersion
    pool: QueryPool
    limits: Limits

    @property
    def accept(self) -> str:
        return ",".join(self.request.headers.getlist("accept"))

    def parameters(self) -> dict[str, list[str]]:
        encoded = self.request.scope["query_string"]
        if len(encoded) > self.limits.request_bytes:
            raise self.too_long(414)
        return decoded_form(encoded)

    def too_long(self, status: int) -> Refusal:
        return Refusal(status, f"a query may have at most {self.limits.query_bytes:,} bytes")

    def reply(
        self, body: bytes, media_type: str, headers: Mapping[str, str] | None = None, status: int = 200
    ) -> Response:
        headers = dict(headers or {})
        if status == 200 and self.request.method != "POST":
            headers["ETag"] = self.etag(hashlib.sha256(media_type.encode() + body).hexdigest()[:32])
            if self.has_already(headers["ETag"]):
                return bare(304, headers)
        return Response(body, status, with_common(headers, status), media_type)

    def etag(self, checksum: str) -> str:
        """A compressed reply has other bytes, and so needs another tag."""
        return f'"{checksum}-gzip"' if "gzip" in self.request.headers.get("accept-encoding", "") else f'"{checksum}"'

    def has_already(self, etag: str) -> bool:
        # A proxy that compresses a reply makes its tag weak.
        tags = {tag.strip().removeprefix("W/") for tag in self.request.headers.get("if-none-match", "").split(",")}
        return etag in tags or "*" in tags

    def represent(self, page: Page, media_type: str, headers: Mapping[str, str] | None = None) -> Response:
        if media_type != HTML and page.description:
            body = in_syntax(page.description, media_type)
        else:
            body = as_html(page, self.version.edition, root=self.root)
        links = _link_header(all_signposts(page), self.root)
        return self.reply(body, media_type, {**(headers or {}), **({"Link": links} if links else {})})

    async def html(self, page: Page, status: int = 200) -> Response:
        body = await asyncio.to_thread(as_html, page, self.version.edition, root=self.root)
        return self.reply(body, HTML, VARY, status)

    def redirect(self, status: int, path: str) -> Response:
        """Relative, so that it is right under whatever host and path a proxy gives the server."""
        return bare(status, {"Location": self.root + path})

    async def refuse(self, refusal: Refusal) -> Response:
        if preferred(self.accept, ("text/plain", HTML)) != HTML:
            return self.reply(f"{refusal.message}\n".encode(), "text/plain", VARY, refusal.status)
        title = "Page not found" if refusal.status == 404 else HTTPStatus(refusal.status).phrase.capitalize()
        return await self.html(Page("", "error", title, {"message": sentence(refusal)}), refusal.status)


def sentence(refusal: Refusal) -> str:
    """The message for a page. One that begins with a query's or a parameter's name keeps its spelling."""
    first, _, rest = refusal.message.partition(" ")
    first = first.capitalize() if first in ("a", "the", "this", "there", "too", "none", "send", "give") else first
    return f"{first} {rest}" + ("" if rest.endswith(("?", ".", "…")) else ".")


def attachment(name: str) -> dict[str, str]:
    """The header that has a browser save a reply under this name."""
    return {"Content-Disposition": f'attachment; filename="{quote(name)}"'}


def bare(status: int, headers: Mapping[str, str]) -> Response:
    return Response(None, status, with_common(headers, status))


def with_common(headers: Mapping[str, str], status: int = 200) -> dict[str, str]:
    return {**_EVERY_REPLY, **({"Retry-After": "5"} if status == 503 else {}), **headers}


def in_syntax(description: PageGraph, media_type: str) -> bytes:
    if media_type == TURTLE:
        return description.turtle
    if media_type == JSON_LD:
        return description.json_ld
    syntax = RdfFormat.N_TRIPLES if media_type == N_TRIPLES else RdfFormat.RDF_XML
    return serialize(triples_of(description.turtle), format=syntax, prefixes=description.prefixes) or b""


def _link_header(signposts: Iterable[Signpost], root: str) -> str:
    """As many as fit. The page's head has them all."""
    links, length = [], 0
    for relation, href, media_type in signposts:
        link = f'<{quote(href.replace(ROOT, root), safe=_IN_URI)}>; rel="{relation}"'
        link += f'; type="{quote(media_type, safe="/+")}"' if media_type else ""
        if length + len(link) <= _LONGEST_LINK_HEADER:
            links.append(link)
            length += len(link) + 2
    return ", ".join(links)
