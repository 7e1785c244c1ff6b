"""/api/NAME: the stored queries, each with a form. /suggestions: what the forms offer while one types."""

import asyncio
from collections.abc import Mapping
from functools import partial
from urllib.parse import urlencode

import msgspec
from starlette.responses import Response

from bibgraph.errors import shortened, suggestion
from bibgraph.sparql.questions import answer, parameters_taken
from bibgraph.web.pages.page import Page
from bibgraph.web.server.answering import Wanted, format_names, formats_of
from bibgraph.web.server.exchange import Exchange
from bibgraph.web.server.negotiation import HTML, JSON, Refusal, preferred
from bibgraph.web.server.paging import PAGE, SORT, view_of
from bibgraph.web.server.parameters import explained
from bibgraph.web.server.protocol import answer_query, collection_of
from bibgraph.web.server.suggesting import stored_values

_LONGEST_TYPED = 200


async def stored_query(exchange: Exchange, name: str) -> Response:
    queries = exchange.version.contents.queries
    if name not in queries:
        name = shortened(name, 80)
        raise Refusal(404, f"there is no stored query {name}{suggestion(name, queries) or '; openapi.json lists them'}")
    query, given = queries[name], _single_values(exchange)
    values = {key: value for key, value in given.items() if key not in (SORT, PAGE)}
    has_own_format = any(p.name == "format" for p in parameters_taken(query, exchange.version.tables))
    format = "" if has_own_format else values.pop("format", "")
    if format and format not in format_names(query):
        raise Refusal(400, f"format must be one of {', '.join(format_names(query))}")

    async def form() -> Page:
        fields = await asyncio.to_thread(explained, query, exchange.version)
        return Page(exchange.path, "form", query.summary or name, {"query": query, "fields": fields, "given": values})

    needs_values = any(parameter.required for parameter in query.parameters)
    if needs_values and not given and preferred(exchange.accept, [JSON, *formats_of(query), HTML]) == HTML:
        return await exchange.html(await form())
    if sum(len(value.encode()) for value in values.values()) > exchange.limits.query_bytes:
        raise exchange.too_long(414)

    def address(more: Mapping[str, str]) -> str:
        filled = {key: value for key, value in values.items() if value}
        return f"{name}?" + urlencode(filled | {k: v for k, v in more.items() if k != "format" or not has_own_format})

    wanted = Wanted(exchange.accept, format, view_of(given)._replace(has_names_first=not query.gives_graph))
    return await answer_query(exchange, name, partial(answer, query=query, values=values), wanted, form, address)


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


def _single_values(exchange: Exchange) -> dict[str, str]:
    given = exchange.parameters()
    if repeated := next((key for key, values in given.items() if len(values) > 1), None):
        raise Refusal(400, f"give {shortened(repeated)} only once")
    return {key: found[0] for key, found in given.items()}
