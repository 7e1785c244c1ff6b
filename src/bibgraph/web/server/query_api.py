"""/api/NAME: the stored queries, each with a form, and their OpenAPI description."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from typing import Any
from urllib.parse import urlencode

import msgspec
from starlette.responses import Response

from bibgraph.errors import shortened, suggestion
from bibgraph.sparql.binding import Parameter
from bibgraph.sparql.questions import answer, parameters_taken
from bibgraph.sparql.stored import Query
from bibgraph.web.pages.page import Page
from bibgraph.web.server.answering import GRAPH_FORMATS, TABLE_FORMATS, Wanted
from bibgraph.web.server.exchange import Exchange
from bibgraph.web.server.negotiation import HTML, JSON, Refusal, preferred
from bibgraph.web.server.protocol import answer_query

_ERRORS = {
    "400": "A parameter is missing, unknown or not valid, or a name fits nothing or several things.",
    "406": "None of the accepted types is on offer.",
    "422": "The result is too large, or needs too much memory.",
    "503": "Too many queries are waiting.",
    "504": "The query was stopped at the time limit.",
}


async def stored_query(exchange: Exchange, name: str) -> Response:
    queries = exchange.version.contents.queries
    if name not in queries:
        name = shortened(name, 80)
        raise Refusal(404, f"there is no stored query {name}{suggestion(name, queries) or '; openapi.json lists them'}")
    query, given = queries[name], exchange.parameters()
    if repeated := next((key for key, values in given.items() if len(values) > 1), None):
        raise Refusal(400, f"give {shortened(repeated)} only once")
    values = {key: found[0] for key, found in given.items()}
    parameters = parameters_taken(query, exchange.version.tables)
    has_own_format = any(parameter.name == "format" for parameter in parameters)
    wanted = Wanted(exchange.accept, "" if has_own_format else values.pop("format", ""))
    if wanted.format and wanted.format not in (names := _format_names(query)):
        raise Refusal(400, f"format must be one of {', '.join(names)}")
    form = Page(
        exchange.path, "form", query.summary or name, {"query": query, "parameters": parameters, "given": values}
    )
    needs_values = any(parameter.required for parameter in query.parameters)
    if needs_values and not given and preferred(exchange.accept, [JSON, *_formats(query), HTML]) == HTML:
        return await exchange.html(form)

    if sum(len(value.encode()) for value in values.values()) > exchange.limits.query_bytes:
        raise exchange.too_long(414)

    def address(format: str) -> str:
        return f"{name}?" + urlencode(values | ({"format": format} if format and not has_own_format else {}))

    return await answer_query(exchange, partial(answer, query=query, values=values), wanted, form, address)


def openapi(exchange: Exchange) -> Response:
    document = {
        "openapi": "3.1.0",
        "info": {"title": exchange.version.edition.title, "version": version("bibgraph")},
        "servers": [{"url": "."}],
        "paths": {
            f"/api/{name}": {"get": _operation(query, parameters_taken(query, exchange.version.tables))}
            for name, query in exchange.version.contents.queries.items()
        },
    }
    return exchange.reply(msgspec.json.format(msgspec.json.encode(document)), JSON)


def _formats(query: Query) -> dict[str, str]:
    return GRAPH_FORMATS if query.gives_graph else TABLE_FORMATS


def _format_names(query: Query) -> list[str]:
    return sorted(set(_formats(query).values()))


def _operation(query: Query, taken: Sequence[Parameter]) -> dict[str, Any]:
    format = {
        "name": "format",
        "in": "query",
        "description": "Goes before the Accept header.",
        "schema": {"type": "string", "enum": _format_names(query)},
    }
    parameters = {"format": format} | {parameter.name: _parameter(parameter) for parameter in taken}
    answered = {"description": "The answer.", "content": {media_type: {} for media_type in _formats(query)}}
    errors = {status: {"description": text, "content": {"text/plain": {}}} for status, text in _ERRORS.items()}
    return {
        "operationId": query.name,
        "summary": query.summary,
        "tags": query.tags,
        "parameters": [*list(parameters.values())[1:], parameters["format"]],
        "responses": {"200": answered, **errors},
    }


def _parameter(parameter: Parameter) -> dict[str, Any]:
    is_integer = parameter.type == "integer"
    schema: dict[str, object] = {"type": "integer" if is_integer else "string"}
    if parameter.choices:
        schema["enum"] = parameter.choices
    if default := parameter.default:
        schema["default"] = int(default) if is_integer and default.removeprefix("-").isdecimal() else default
    return {"name": parameter.name, "in": "query", "required": parameter.required, "schema": schema}
