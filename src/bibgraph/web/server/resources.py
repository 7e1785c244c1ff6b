"""The paths that the static site has too."""

import asyncio
import re
from functools import partial
from pathlib import PurePosixPath

import mimeparse
from starlette.responses import Response

from bibgraph.web.pages.answers import Shown, Table, show, table_and_csv
from bibgraph.web.pages.contents import ANSWER, FIXED, QUALITY
from bibgraph.web.pages.page import Page, numbered
from bibgraph.web.pages.quality import quality_page
from bibgraph.web.pages.work.cite import BIBTEX, FORMATTED
from bibgraph.web.server.downloads import download
from bibgraph.web.server.exchange import RDF_TYPES, VARY, Exchange, attachment, sentence
from bibgraph.web.server.moved import moved_reply
from bibgraph.web.server.negotiation import CSV, HTML, JSON, JSON_LD, TURTLE, Refusal, negotiated
from bibgraph.web.server.spellings import real_path

_PAGE_FILE = re.compile(r"index\.(?:([2-9]|[1-9][0-9]{1,8})\.html|html|ttl|jsonld)|")
_MEDIA_TYPES = {
    ".html": HTML,
    ".ttl": TURTLE,
    ".jsonld": JSON_LD,
    ".json": JSON,
    ".bin": "application/octet-stream",
    ".xml": "application/xml",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


async def resource(exchange: Exchange) -> Response:
    contents, (folder, slash, name) = exchange.version.contents, exchange.path.rpartition("/")
    path = folder + slash
    if exchange.path in exchange.version.edition.downloads:
        return download(exchange)
    if path in contents.questions and name == ANSWER:
        saved = attachment(f"{contents.questions[path].name}.csv")
        return exchange.reply((await _answered(exchange, path))[1], CSV, saved)
    if (path in contents.questions or path == QUALITY) and name in ("", "index.html"):
        if not name:
            negotiated(exchange.accept, [HTML])
        return await (_quality(exchange) if path == QUALITY else _question(exchange, path))
    return await asyncio.to_thread(_page_or_file, exchange, path, name)


def _page_or_file(exchange: Exchange, path: str, name: str) -> Response:
    if moved := moved_reply(exchange, path, name):
        return moved
    contents, media_type = exchange.version.contents, _MEDIA_TYPES.get(PurePosixPath(name).suffix)
    if named := _PAGE_FILE.fullmatch(name):
        page = contents.page(path, int(named[1] or 1))
        if not page or (media_type in RDF_TYPES and not page.description):
            return _respelt(exchange)
        if media_type:
            return exchange.represent(page, media_type)
        if page.leads_to and page.values["is_work"]:
            return exchange.redirect(303, page.leads_to)
        # A second id of a journal or funder redirects only browsers. Programs get that id's own triples.
        wanted = negotiated(exchange.accept, [HTML, *(RDF_TYPES if page.description else ()), *page.citations])
        if wanted in page.citations:
            return _citation(exchange, page, wanted)
        if page.leads_to and wanted == HTML:
            reply = exchange.redirect(303, page.leads_to + numbered(page.number))
            reply.headers.update(VARY)
            return reply
        return exchange.represent(page, wanted, VARY)
    if media_type and (content := contents.file(exchange.path)):
        return exchange.reply(content, media_type)
    slashed = exchange.path + "/"
    if slashed in (*FIXED, QUALITY, *contents.questions) or contents.catalogue.entry(slashed):
        query = exchange.request.scope["query_string"].decode("latin-1")
        return exchange.redirect(301, slashed + (query and f"?{query}"))
    return _respelt(exchange)


def _respelt(exchange: Exchange) -> Response:
    if path := real_path(exchange.path, exchange.version.catalogue):
        return exchange.redirect(301, path)
    raise Refusal(404, "there is no page at this address")


def _citation(exchange: Exchange, page: Page, media_type: str) -> Response:
    style = _asked_style(exchange.accept) if media_type == FORMATTED else None
    if style not in (None, "apa", "bibtex"):
        raise Refusal(406, "the only styles of a formatted citation are apa and bibtex; for others, take CSL-JSON")
    citation = page.citations[BIBTEX if style == "bibtex" else media_type]
    headers = VARY | {"Content-Disposition": f'inline; filename="{citation.file_name}"'}
    # Starlette states the encoding only for text/*.
    charset = "" if media_type.endswith("json") or media_type == FORMATTED else "; charset=utf-8"
    return exchange.reply(citation.text.encode(), media_type + charset, headers)


def _asked_style(accept: str) -> str | None:
    """As doi.org takes it, in `text/x-bibliography; style=apa`."""
    ranges = (named for named in accept.lower().split(",") if named.partition(";")[0].strip() == FORMATTED)
    return next((mimeparse.parse_mime_type(named)[2].get("style") for named in ranges), None)


async def _answered(exchange: Exchange, path: str) -> tuple[Table, bytes]:
    """Each question is answered once for each version, however many ask at once. A failure is not kept."""
    version = exchange.version
    if path not in version.answers:
        text = version.contents.questions[path].bound({})
        task = partial(table_and_csv, version.store, text, exchange.limits.result_bytes, version.edition.base)
        version.answers[path] = asyncio.ensure_future(exchange.pool.run(task, version))
    answer = version.answers[path]
    try:
        return await asyncio.shield(answer)
    except Exception:
        if version.answers.get(path) is answer:
            del version.answers[path]
        raise


async def _shown(exchange: Exchange, path: str) -> tuple[Shown | str, int]:
    try:
        table, _ = await _answered(exchange, path)
    except Refusal as refusal:
        return sentence(refusal), refusal.status
    return await asyncio.to_thread(show, table, exchange.version.catalogue, exchange.version.edition.base), 200


async def _question(exchange: Exchange, path: str) -> Response:
    answer, status = await _shown(exchange, path)
    return await exchange.html(exchange.version.contents.question_page(path, answer), status)


async def _quality(exchange: Exchange) -> Response:
    return await exchange.html(quality_page(exchange.version.edition, exchange.version.examples), 200)
