"""/sparql, by the SPARQL 1.1 Protocol and with its editor, and /api/NAME: the stored queries with their forms."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple
from urllib.parse import quote, urlencode

import msgspec
from starlette.responses import Response

from bibgraph.errors import shortened, suggestion
from bibgraph.sparql.collection import Collection
from bibgraph.sparql.cross_tables import Grid, grid_of
from bibgraph.sparql.evaluate import Answer, evaluate
from bibgraph.sparql.mistakes import KEYWORDS
from bibgraph.sparql.questions import parameters_taken
from bibgraph.sparql.stored import Query
from bibgraph.web.pages.answers import show
from bibgraph.web.pages.page import Page, PageLink, graph_of
from bibgraph.web.server.answering import (
    BOM,
    GRAPH_FORMATS,
    PAGE,
    SORT,
    TABLE_FORMATS,
    Content,
    Rows,
    WantedFormat,
    as_written,
    controls,
    format_names,
    formats_of,
    respond,
    view_of,
)
from bibgraph.web.server.exchange import RDF_TYPES, VARY, Exchange, attachment, in_syntax, sentence
from bibgraph.web.server.grids import ONLY, answer_within, heading_in_words, lines_of
from bibgraph.web.server.guide import guide_to
from bibgraph.web.server.negotiation import HTML, JSON, Refusal, decoded_form, negotiated, preferred
from bibgraph.web.server.parameters import candidates_for, form_fields
from bibgraph.web.server.suggestions import stored_values

_READ_ONLY = "this endpoint is read-only, and takes no update"
_FIRST_EXAMPLE = "by-year"
_DOWNLOADS = {
    False: {"xlsx": "Excel", "csv": "CSV", "tsv": "TSV", "json": "JSON", "xml": "XML"},
    True: {"turtle": "Turtle", "json": "JSON-LD", "ntriples": "N-Triples", "xml": "RDF/XML"},
}
_SERVICE = """@base <{base}> .
@prefix sd: <http://www.w3.org/ns/sparql-service-description#> .
@prefix format: <http://www.w3.org/ns/formats/> .

<sparql> a sd:Service ;
    sd:endpoint <sparql> ;
    sd:supportedLanguage sd:SPARQL11Query ;
    sd:resultFormat format:SPARQL_Results_JSON, format:SPARQL_Results_XML, format:SPARQL_Results_CSV,
        format:SPARQL_Results_TSV, format:Turtle, format:JSON-LD, format:N-Triples, format:RDF_XML ;
    sd:defaultDataset <sparql#dataset> .
<sparql#dataset> a sd:Dataset ;
    sd:defaultGraph <#dataset> .
<#dataset> a sd:Graph ;
    <http://rdfs.org/ns/void#sparqlEndpoint> <sparql> .
"""


async def sparql(exchange: Exchange, body: bytes) -> Response:
    given = exchange.parameters()
    if exchange.request.method == "POST":
        for name, values in _posted(exchange, body).items():
            given.setdefault(name, []).extend(values)
    if "update" in given:
        raise Refusal(400, _READ_ONLY)
    if any(given.get("default-graph-uri", ())) or any(given.get("named-graph-uri", ())):
        raise Refusal(400, "a query sees only this publication, as one default graph; name no graph")
    if "query" not in given and exchange.request.method != "POST":
        return await _description_or_editor(exchange, given.get("example", [_FIRST_EXAMPLE])[0])
    if len(given.get("query", ())) != 1:
        raise Refusal(400, "give exactly one query")
    text = given["query"][0]
    if len(text.encode()) > exchange.limits.query_bytes:
        raise exchange.too_long(413 if exchange.request.method == "POST" else 414)

    def address(more: Mapping[str, str]) -> str:
        return "sparql?" + urlencode({"query": text, **more})

    first = {name: values[0] for name, values in given.items()}
    wanted = WantedFormat(exchange.accept, first.get("format", ""), view_of(first), BOM in given)
    editor = partial(asyncio.to_thread, _editor, exchange, text)
    return await answer_query(exchange, Question("result", partial(as_written, text), editor, address), wanted)


async def read_body(exchange: Exchange) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(exchange.limits.body_seconds):
            async for chunk in exchange.request.stream():
                body += chunk
                if len(body) > exchange.limits.request_bytes:
                    raise exchange.too_long(413)
    except TimeoutError:
        raise Refusal(408, f"the request did not arrive within {exchange.limits.body_seconds:g} s") from None
    return bytes(body)


def _posted(exchange: Exchange, body: bytes) -> dict[str, list[str]]:
    media_type = exchange.request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if media_type == "application/x-www-form-urlencoded":
        return decoded_form(body)
    if media_type == "application/sparql-update":
        raise Refusal(400, _READ_ONLY)
    if media_type != "application/sparql-query":
        raise Refusal(415, "send a query as application/sparql-query or application/x-www-form-urlencoded")
    try:
        return {"query": [body.decode("utf-8-sig")]}
    except UnicodeDecodeError:
        raise Refusal(400, "the query is not UTF-8 text") from None


class Question(NamedTuple):
    name: str  # for a download
    ask: Callable[[Collection], Answer]
    form: Callable[[], Awaitable[Page]]
    address: Callable[[Mapping[str, str]], str]  # its link, with more parameters
    values: Mapping[str, str] = {}  # of a stored query's parameters
    as_grid: Callable[[Collection], Grid] | None = None


async def answer_query(exchange: Exchange, question: Question, wanted: WantedFormat) -> Response:
    """A browser gets the question's form back, with the result or the error."""
    name, ask, form, address, values, as_grid = question
    version, offers = exchange.version, [*TABLE_FORMATS, *GRAPH_FORMATS, HTML]
    is_named = wanted.format in (*TABLE_FORMATS.values(), *GRAPH_FORMATS.values())
    is_browser = not is_named and negotiated(wanted.accept, offers) == HTML
    task = partial(respond, collection_of(exchange), ask, wanted, version.edition.prefixes, as_grid)
    try:
        outcome = await exchange.pool.run(task, version, exchange.request.is_disconnected)
    except Refusal as refusal:
        if not is_browser:
            raise
        page = (await form()).having(error=sentence(refusal), mistake=refusal.mistake, unclear=refusal.unclear)
        candidates = candidates_for(refusal.unclear, values, address) if refusal.unclear else []
        return await exchange.html(page.having(candidates=candidates), refusal.status)
    if isinstance(outcome, Content):
        notes = {"Bibgraph-Note": quote("; ".join(outcome.notes)[:300], safe=" :/;,()")} if outcome.notes else {}
        saved = attachment(f"{name}.{outcome.suffix}") if is_named else {}
        return await asyncio.to_thread(exchange.reply, outcome.body, outcome.media_type, {**VARY, **notes, **saved})
    if isinstance(outcome, Rows):
        table, sparql = outcome
        columns, total, is_graph, said = table.columns, table.total, table.is_graph, table.notes
        page = (await form()).having(
            answer=await asyncio.to_thread(show, table, version.catalogue, version.edition.base)
        )
    else:
        columns, total, is_graph, said, sparql = (), outcome.total, False, outcome.grid.notes, outcome.grid.sparql
        page = (await form()).having(cross=outcome, lines=await asyncio.to_thread(lines_of, outcome.grid, values))
    downloads = [
        PageLink(label, address({"format": format} | ({BOM: "yes"} if format == "csv" else {})))
        for format, label in _DOWNLOADS[is_graph].items()
    ]
    paging = controls(columns, total, wanted.view, address)
    return await exchange.html(page.having(total=total, notes=said, sparql=sparql, downloads=downloads, paging=paging))


def collection_of(exchange: Exchange) -> Collection:
    """For a task that runs in the pool."""
    version, limit = exchange.version, exchange.limits.result_bytes
    ask = partial(evaluate, version.store, limit=limit, base=version.edition.base, prefixes=version.tables.prefixes)
    return Collection(ask, version.tables, version.edition.base, version.edition.report.get("works", 0))


async def _description_or_editor(exchange: Exchange, example: str) -> Response:
    if preferred(exchange.accept, [*TABLE_FORMATS]) and not preferred(exchange.accept, [*RDF_TYPES, HTML]):
        raise Refusal(400, "give exactly one query")
    media_type = negotiated(exchange.accept, [*RDF_TYPES, HTML])
    if media_type != HTML:
        turtle = _SERVICE.format(base=exchange.version.edition.base).encode()
        return exchange.reply(in_syntax(graph_of(turtle, {}), media_type), media_type, VARY)
    query = exchange.version.contents.queries.get(example)
    if not query:
        raise Refusal(404, "there is no stored query of this name")
    unset = any(parameter.required for parameter in query.parameters)
    text = query.text if unset else query.bound({})
    return await exchange.html(_editor(exchange, text).having(example=example, unset=unset))


def _editor(exchange: Exchange, text: str) -> Page:
    queries = exchange.version.contents.queries.values()
    # A browser sends a text area's line breaks as CRLF.
    example = next((query.name for query in queries if query.text == text.replace("\r\n", "\n")), "")
    values = {"text": text, "queries": queries, "example": example, "seconds": exchange.limits.seconds}
    guide = guide_to(exchange.version.edition.dataset, exchange.version.tables)
    return Page("sparql", "editor", "SPARQL", values).having(guide=guide, keywords=KEYWORDS)


_LONGEST_TYPED = 200


async def stored_query(exchange: Exchange, name: str) -> Response:
    queries = exchange.version.contents.queries
    if name not in queries:
        name = shortened(name, 80)
        raise Refusal(404, f"there is no stored query {name}{suggestion(name, queries) or '; openapi.json lists them'}")
    query, given, only = queries[name], _single_values(exchange, but=ONLY), exchange.parameters().get(ONLY, [])
    # A library may replace `cross` by a query of another shape.
    is_grid = name == "cross" and {"rows", "columns"} <= {parameter.name for parameter in query.parameters}
    if only and (is_grid or not query.narrows):
        raise Refusal(400, f"{name} has no parameter {ONLY}")
    values = {key: value.strip() for key, value in given.items() if key not in (SORT, PAGE, BOM)}
    has_own_format = any(p.name == "format" for p in parameters_taken(query, exchange.version.tables))
    format = "" if has_own_format else values.pop("format", "")
    if format and format not in format_names(query):
        raise Refusal(400, f"format must be one of {', '.join(format_names(query))}")

    async def form() -> Page:
        return await asyncio.to_thread(_form, exchange, query, values, only)

    # A query that is too large to answer in advance waits until its form is sent.
    needs_form = query.header.is_on_demand or any(parameter.required for parameter in query.parameters)
    if needs_form and not (given or only) and preferred(exchange.accept, [JSON, *formats_of(query), HTML]) == HTML:
        return await exchange.html(await form())
    if sum(len(value.encode()) for value in (*values.values(), *only)) > exchange.limits.query_bytes:
        raise exchange.too_long(414)

    def address(more: Mapping[str, str]) -> str:
        filled = {key: value for key, value in values.items() if value}
        filled |= {key: value for key, value in more.items() if key != "format" or not has_own_format}
        return f"{name}?" + urlencode({**filled, ONLY: only}, doseq=True)

    view = view_of(given)._replace(has_names_first=not query.gives_graph)
    ask = partial(answer_within, query=query, values=values, only=only)
    as_grid = partial(grid_of, cross=query, values=values) if is_grid else None
    question = Question(name, ask, form, address, values, as_grid)
    return await answer_query(exchange, question, WantedFormat(exchange.accept, format, view, BOM in given))


def _form(exchange: Exchange, query: Query, values: Mapping[str, str], only: Sequence[str]) -> Page:
    version = exchange.version
    headings = {one: heading_in_words(one, version.suggestions.facets, version.catalogue) for one in only}
    shown = {"query": query, "fields": form_fields(query, version, values), "given": values, "headings": headings}
    return Page(exchange.path, "form", query.header.summary or query.name, shown)


async def suggestions(exchange: Exchange) -> Response:
    given, known = _single_values(exchange), exchange.version.suggestions
    if "parameter" not in given:
        raise Refusal(400, "give a parameter's name, as suggestions?parameter=institution&typed=univ")
    parameter = given["parameter"]
    if pattern := known.pattern(parameter):
        task = partial(stored_values, collection_of(exchange), pattern)
        known.keep(parameter, await exchange.pool.run(task, exchange.version))
    found = await asyncio.to_thread(known.fitting, parameter, given.get("typed", "")[:_LONGEST_TYPED])
    return exchange.reply(msgspec.json.encode([offer._asdict() for offer in found]), JSON)


def _single_values(exchange: Exchange, but: str | None = None) -> dict[str, str]:
    given = {name: values for name, values in exchange.parameters().items() if name != but}
    if repeated := next((key for key, values in given.items() if len(values) > 1), None):
        raise Refusal(400, f"give {shortened(repeated)} only once")
    return {key: found[0] for key, found in given.items()}
