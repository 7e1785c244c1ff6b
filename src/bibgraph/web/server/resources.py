"""The paths that the static site has too: pages, downloads, former addresses, and other spellings of a path."""

import asyncio
import re
from functools import partial
from pathlib import PurePosixPath

import mimeparse
from starlette.responses import FileResponse, Response, StreamingResponse

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.publication.layout import media_type_of
from bibgraph.rdf import iris
from bibgraph.rdf.moves import HIDDEN_PEOPLE
from bibgraph.web.pages.answers import Table, show, table_and_csv
from bibgraph.web.pages.appearance import IMAGE_TYPES
from bibgraph.web.pages.contents import ANSWER, QUALITY
from bibgraph.web.pages.feeds import ATOM
from bibgraph.web.pages.overview import quality_page
from bibgraph.web.pages.page import Page, last_page, numbered
from bibgraph.web.pages.work_page import BIBTEX, FORMATTED
from bibgraph.web.server.exchange import RDF_TYPES, VARY, Exchange, attachment, bare, sentence, with_common
from bibgraph.web.server.negotiation import CSV, HTML, JSON, JSON_LD, TURTLE, Refusal, negotiated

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
    ".atom": ATOM,
    **IMAGE_TYPES,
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
        if path == QUALITY:
            return await exchange.html(quality_page(exchange.version.edition, exchange.version.examples))
        return await _question(exchange, path)
    return await asyncio.to_thread(_page_or_file, exchange, path, name)


def _page_or_file(exchange: Exchange, path: str, name: str) -> Response:
    if moved := moved_reply(exchange, path, name):
        return moved
    contents, media_type = exchange.version.contents, _MEDIA_TYPES.get(PurePosixPath(name).suffix)
    if named := _PAGE_FILE.fullmatch(name):
        page = contents.page(path, int(named[1] or 1))
        if not page and named[1] and _may_have_been_listed(exchange, path, int(named[1])):
            return exchange.redirect(302, path)  # not for good, since the list may grow again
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
    if media_type and (content := contents.file(exchange.path)) is not None:
        return exchange.reply(content, media_type)
    slashed = exchange.path + "/"
    if slashed in (*contents.fixed, QUALITY, *contents.questions) or contents.catalogue.entry(slashed):
        query = exchange.request.scope["query_string"].decode("latin-1")
        return exchange.redirect(301, slashed + (query and f"?{query}"))
    return _respelt(exchange)


def _may_have_been_listed(exchange: Exchange, path: str, number: int) -> bool:
    """No list was ever longer than all present and former pages, each in an organisation's four roles."""
    version = exchange.version
    if number > last_page(4 * (version.catalogue.page_count() + len(version.new_pages))):
        return False
    first = version.contents.page(path)
    return bool(first and first.template in ("profile", "work", "list", "directory", "alias"))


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


async def _question(exchange: Exchange, path: str) -> Response:
    version = exchange.version
    try:
        table, _ = await _answered(exchange, path)
    except Refusal as refusal:
        return await exchange.html(version.contents.question_page(path, sentence(refusal)), refusal.status)
    answer = await asyncio.to_thread(show, table, version.catalogue, version.edition.base)
    return await exchange.html(version.contents.question_page(path, answer))


def download(exchange: Exchange) -> Response:
    version, name, request = exchange.version, exchange.path, exchange.request
    checksum, media_type = version.edition.report["files"][name], media_type_of(name)
    wants_part = "range" in request.headers and request.headers.get("if-range") in (None, f'"{checksum}"')
    # After a rebuild the old version is open but has no path. It is then sent whole, as HTTP allows.
    path = version.publication.path_of(name) if wants_part else None
    is_as_stored = bool(path) or request.method == "HEAD" or name.endswith(".gz")
    headers = {"ETag": f'"{checksum}"' if is_as_stored else exchange.etag(checksum)}
    if exchange.has_already(headers["ETag"]):
        return bare(304, headers)
    headers = with_common({**headers, **attachment(name), "Accept-Ranges": "bytes"})
    if path:
        return FileResponse(path, headers=headers, media_type=media_type)
    headers["Content-Length"] = str(version.edition.downloads[name])
    chunks = () if request.method == "HEAD" else version.chunks(name)
    return StreamingResponse(chunks, headers=headers, media_type=media_type)


_HTML_FILE = re.compile(r"index(?:\.([1-9][0-9]{0,8}))?\.html")


def moved_reply(exchange: Exchange, path: str, name: str) -> Response | None:
    """301 for a file of a page that has moved, and 410 for one of a page that was withdrawn. Else None."""
    version, new_pages = exchange.version, exchange.version.new_pages
    if name and f"{exchange.path}/" in new_pages:
        path, name = f"{exchange.path}/", ""
    # Every unknown person gets the answer that a hidden one gets, so that it gives nobody away.
    may_be_hidden = HIDDEN_PEOPLE.page in new_pages and iris.is_person_page(path)
    if not path or not (path in new_pages or may_be_hidden):
        return None
    # The id of a merged record keeps its files, which say what it is the same as.
    if (entry := version.catalogue.entry(path)) and (name or entry.kind != "alias"):
        return None
    if target := new_pages.get(path):
        return exchange.redirect(301, target + ("" if _HTML_FILE.fullmatch(name) else name))
    raise Refusal(410, "this address has been withdrawn")


_PAGE_AND_FILE = re.compile(r"(.*?)(?:/(index\.[a-z0-9.]+)?)?", re.DOTALL)


def real_path(path: str, catalogue: Catalogue) -> str | None:
    """For a path in capitals, or with a DOI as it is written. None if it means no other page."""
    found = _PAGE_AND_FILE.fullmatch(path.lower())
    if not found:
        return None
    page, name = found[1], found[2] or ""
    pages = [f"{page}/"]
    if page.startswith("work/10."):
        pages.append(iris.work_page("doi:" + page.removeprefix("work/")))
    return next((other + name for other in pages if other + name != path and catalogue.entry(other)), None)
