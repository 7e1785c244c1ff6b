"""Answering one query in the format that was asked for. All of it runs in a worker, under the time limit."""

import os
import resource
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from bibgraph.sparql.collection import Collection
from bibgraph.sparql.evaluate import Answer
from bibgraph.sparql.mistakes import hints
from bibgraph.sparql.questions import is_empty
from bibgraph.sparql.results import formatted
from bibgraph.sparql.stored import Query
from bibgraph.web.pages.answers import Table
from bibgraph.web.server.negotiation import CSV, HTML, JSON, JSON_LD, N_TRIPLES, RDF_XML, TURTLE, negotiated
from bibgraph.web.server.paging import View, rows_in_view
from bibgraph.web.server.unused_terms import unused_terms

TABLE_FORMATS = {
    "application/sparql-results+json": "json",
    "application/sparql-results+xml": "xml",
    CSV: "csv",
    "text/tab-separated-values": "tsv",
    JSON: "json",
    "application/xml": "xml",
}
GRAPH_FORMATS = {TURTLE: "turtle", JSON_LD: "json", N_TRIPLES: "ntriples", RDF_XML: "xml", JSON: "json", CSV: "csv"}
_SUFFIXES = {TURTLE: "ttl", JSON_LD: "jsonld", N_TRIPLES: "nt", RDF_XML: "rdf"}


class Wanted(NamedTuple):
    accept: str
    format: str = ""  # a name from the tables above, which goes before the Accept header where it fits
    view: View = View()


class Content(NamedTuple):
    media_type: str
    body: bytes
    notes: tuple[str, ...]

    @property
    def suffix(self) -> str:
        return _SUFFIXES.get(self.media_type) or TABLE_FORMATS[self.media_type]


def formats_of(query: Query) -> dict[str, str]:
    return GRAPH_FORMATS if query.gives_graph else TABLE_FORMATS


def format_names(query: Query) -> list[str]:
    return sorted(set(formats_of(query).values()))


def confine(memory_bytes: int) -> None:
    """Lower a query worker's priority, so that pages stay quick. Cap its memory, and forbid core files."""
    os.nice(10)
    for kind, limit in ((resource.RLIMIT_DATA, memory_bytes), (resource.RLIMIT_CORE, 0)):
        with suppress(ValueError, OSError):  # the limit is lower already, or the system has none of this kind
            resource.setrlimit(kind, (limit, limit))


def as_written(text: str, collection: Collection) -> Answer:
    answer = collection.ask(text)
    unused = unused_terms(text, collection) if is_empty(answer) else ()
    return answer._replace(notes=(*hints(text, collection.tables.prefixes), *unused))


def respond(
    collection: Collection, question: Callable[[Collection], Answer], wanted: Wanted, prefixes: Mapping[str, str]
) -> Content | Table:
    answer = question(collection)
    formats = GRAPH_FORMATS if answer.is_graph else TABLE_FORMATS
    named = next((media_type for media_type, name in formats.items() if name == wanted.format), None)
    media_type = named or negotiated(wanted.accept, [*formats, HTML])
    if media_type == HTML:
        return rows_in_view(answer, wanted.view)
    if media_type == N_TRIPLES:
        return Content(media_type, answer.content, answer.notes)
    return Content(media_type, formatted(answer, formats[media_type], prefixes), answer.notes)
