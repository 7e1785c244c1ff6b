"""The OpenAPI description of the stored queries."""

from importlib.metadata import version
from typing import Any

import msgspec
from pyoxigraph import QuerySolutions, Store
from starlette.responses import Response

from bibgraph.errors import QueryError
from bibgraph.rdf.sparql_tokens import refuse_remote
from bibgraph.sparql.stored import Query, load_queries
from bibgraph.web.server.answering import format_names, formats_of
from bibgraph.web.server.exchange import Exchange
from bibgraph.web.server.negotiation import JSON
from bibgraph.web.server.parameters import FormField, form_fields

_ERRORS = {
    "400": "A parameter is missing, unknown or not valid, or a name fits nothing or several things.",
    "406": "None of the accepted types is on offer.",
    "422": "The result is too large, or needs too much memory.",
    "503": "Too many queries are waiting.",
    "504": "The query was stopped at the time limit.",
}
_TERM = {
    "type": "object",
    "description": "A value, as in the SPARQL 1.1 Query Results JSON Format.",
    "required": ["type", "value"],
    "properties": {
        "type": {"enum": ["uri", "literal", "bnode"]},
        **{name: {"type": "string"} for name in ("value", "datatype", "xml:lang")},
    },
}
_NOTE = {
    "description": "How a name was taken, or why there are no rows. Percent-encoded.",
    "schema": {"type": "string"},
}
# The columns of the built-in queries.
_COLUMNS = {
    "access": "The work's open access status.",
    "all": "How many there are.",
    "author": "An author's name.",
    "award": "The grant number, as the record gives it.",
    "citations": "How many citations.",
    "cited": "The IRI of the cited work.",
    "closed": "How many of the works are closed.",
    "count": "How many there are.",
    "country": "The country of an institution.",
    "date": "The date, as precise as its source.",
    "facet": "What the prediction is about.",
    "fact": "What a work may have.",
    "funder": "The funder's IRI, if it has an id.",
    "funder_name": "The funder's name.",
    "h_index": "The largest h such that h of the works have h citations or more.",
    "institution": "The institution's IRI, if it has an id.",
    "kind": "The kind of link.",
    "label": "The predicted label.",
    "license": "The licence.",
    "linked": "How many of them are linked.",
    "location": "Where the conference was held.",
    "measure": "What is counted.",
    "most_cited": "The citations of the work that has most.",
    "name": "The name of whom or what the row is about.",
    "not_stated": "How many of the works have no stated access.",
    "notice": "The IRI of the notice.",
    "open": "How many of the works are open.",
    "orcid": "The person's ORCID, if there is one.",
    "our_share": "The part of the author's share that counts for the library's own institution.",
    "partner": "The other institution's IRI, if it has an id.",
    "percent": "The share, from 0 to 100.",
    "person": "The person's IRI.",
    "position": "The place in the list, from 1.",
    "predictor": "The model that made the prediction.",
    "retracted": "The IRI of the retracted work.",
    "retracted_title": "The title of the retracted work.",
    "role": "The person's role in the work.",
    "route": "How the work came into the source.",
    "scheme": "The scheme that the topic belongs to.",
    "score": "The predicted score.",
    "shared": "How many references the two works share.",
    "source": "The source that states the count.",
    "status": "The open access status, or whether a prediction was checked.",
    "subtitle": "The work's subtitle.",
    "text": "The reference as deposited.",
    "title": "The work's title.",
    "together": "How many works cite both.",
    "topic": "The topic's IRI.",
    "type": "The type of the work or of the update.",
    "venue": "The venue's IRI.",
    "venue_name": "The name of the journal, book or proceedings.",
    "work": "The work's IRI.",
    "works": "How many works.",
    "year": "The year of publication.",
}


def openapi(exchange: Exchange) -> Response:
    built_in = load_queries()
    paths = {
        f"/api/{name}": {"get": _operation(query, form_fields(query, exchange.version), query == built_in.get(name))}
        for name, query in exchange.version.contents.queries.items()
    }
    document = {
        "openapi": "3.1.0",
        "info": {"title": exchange.version.edition.title, "version": version("bibgraph")},
        "servers": [{"url": "."}],
        "paths": paths,
        "components": {"schemas": {"Term": _TERM}},
    }
    return exchange.reply(msgspec.json.format(msgspec.json.encode(document)), JSON)


def _operation(query: Query, fields: list[FormField], is_built_in: bool) -> dict[str, Any]:
    parameters = [_parameter(field) for field in fields]
    if all(field.parameter.name != "format" for field in fields):
        schema = {"type": "string", "enum": format_names(query)}
        about = "Goes before the Accept header, and makes the answer a download."
        parameters.append({"name": "format", "in": "query", "description": about, "schema": schema})
    columns = {name: _COLUMNS.get(name, "") if is_built_in else "" for name in _columns(query)}
    table = {"schema": _table_schema(columns)} if columns else {}
    answered = {
        "description": f"The answer, with the columns {', '.join(columns)}." if columns else "The answer.",
        "headers": {"Bibgraph-Note": _NOTE},
        "content": {media_type: table if name == "json" else {} for media_type, name in formats_of(query).items()},
    }
    errors = {status: {"description": text, "content": {"text/plain": {}}} for status, text in _ERRORS.items()}
    return {
        "operationId": query.name,
        "summary": query.header.summary,
        "tags": query.header.tags,
        "parameters": parameters,
        "responses": {"200": answered, **errors},
    }


def _parameter(field: FormField) -> dict[str, Any]:
    parameter = field.parameter
    is_integer = parameter.type == "integer"

    def typed(value: str) -> str | int:
        return int(value) if is_integer and value.removeprefix("-").isdecimal() else value

    schema: dict[str, object] = {"type": "integer" if is_integer else "string"}
    if parameter.choices:
        schema["enum"] = list(map(typed, parameter.choices))
    if parameter.default:
        schema["default"] = typed(parameter.default)
    described: dict[str, Any] = {"name": parameter.name, "in": "query", "required": parameter.required}
    if field.help:
        narrows = " Only works that fit are taken." if field.narrows else ""
        described["description"] = f"{field.label}. {field.help}{narrows}"
    if field.example:
        described["example"] = typed(field.example)
    return described | {"schema": schema}


def _columns(query: Query) -> list[str]:
    """As the engine finds them for an empty store. None for a query that gives no table, or that it refuses."""
    try:
        text = query.bound({p.name: _any_value(p.name, p.type, p.choices) for p in query.parameters if p.required})
        refuse_remote(text)
        result = Store().query(text, base_iri="https://example.org/")
    except (QueryError, SyntaxError, RuntimeError):
        return []
    return [variable.value for variable in result.variables] if isinstance(result, QuerySolutions) else []


def _any_value(name: str, type: str, choices: tuple[str, ...]) -> str:
    ids = {"doi": "10.5555/1", "orcid": "0000-0002-1825-0097", "ror": "05gq02987", "openalex": "W1"}
    return choices[0] if choices else "1" if type == "integer" else ids.get(name, "https://example.org/")


def _table_schema(columns: dict[str, str]) -> dict[str, Any]:
    def having(**properties: object) -> dict[str, Any]:
        return {"type": "object", "required": list(properties), "properties": properties}

    cells = {
        name: {"$ref": "#/components/schemas/Term", **({"description": about} if about else {})}
        for name, about in columns.items()
    }
    row = {"type": "object", "description": "A column with no value is left out.", "properties": cells}
    return having(
        head=having(vars={"type": "array", "items": {"enum": list(columns)}}),
        results=having(bindings={"type": "array", "items": row | {"additionalProperties": False}}),
    )
