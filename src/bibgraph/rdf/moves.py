"""moved.ttl: the addresses that a publication had and no longer has.

An address is an IRI, relative to the base if it lies under it. The file's terms do not follow a user's mapping,
because it must stay readable through any change of that.
"""

import io
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import Quad, RdfFormat, parse

from bibgraph.errors import InputError
from bibgraph.rdf import iris
from bibgraph.rdf.namespaces import BG, RDF_TYPE
from bibgraph.rdf.turtle import header, iri
from bibgraph.system.streams import stream_of

PREFIXES = {"bg": BG, "dcterms": "http://purl.org/dc/terms/"}


class Move(NamedTuple):
    address: str
    page: str
    successor: str | None = None  # None if it is withdrawn
    last_known: str | None = None  # a successor that it had, which has gone too and may come back
    page_count: int = 1  # of its list of works
    is_first: bool = False  # whether it is the first IRI that the work had, by which feeds know it


HIDDEN_PEOPLE = Move("#hidden-people", "")
"""Stands for all addresses of hidden people. None is listed, since even a hash would reveal an ORCID."""


def moved_file(moves: Iterable[Move], base: str) -> Iterator[bytes]:
    yield header(base, PREFIXES).encode()
    yield from (f"\n{statements(move)}".encode() for move in moves)


def statements(move: Move) -> str:
    values = {
        "dcterms:isReplacedBy": iri(move.successor),
        "bg:withdrawn": None if move.successor else "true",
        "bg:lastKnownAs": iri(move.last_known),
        "bg:formerPage": iri(move.page) if move.page != iris.usual_page(move.address) else None,
        "bg:formerPageCount": str(move.page_count) if move.page_count > 1 else None,
        "bg:isFirstAddress": "true" if move.is_first else None,
    }
    lines = "".join(f" ;\n    {name} {term}" for name, term in values.items() if term)
    return f"<{move.address}> a bg:FormerAddress{lines} .\n"


RESTORE = "mend or restore it, or put an empty file in its place to give up the former addresses"

_FIELDS = {
    PREFIXES["dcterms"] + "isReplacedBy": "successor",
    PREFIXES["bg"] + "withdrawn": "withdrawn",
    PREFIXES["bg"] + "lastKnownAs": "last_known",
    PREFIXES["bg"] + "formerPage": "page",
    PREFIXES["bg"] + "formerPageCount": "page_count",
    PREFIXES["bg"] + "isFirstAddress": "is_first",
}
_MOST_PAGES = 100_000


def read_moves(chunks: Iterator[bytes], path: Path, base: str) -> Iterator[Move]:
    """`base` is for a file that declares none."""
    try:
        parser = parse(io.TextIOWrapper(stream_of(chunks), "utf-8-sig"), RdfFormat.TURTLE, base_iri=base)
        for subject, quads in groupby(parser, key=lambda quad: getattr(quad.subject, "value", "")):
            yield _move(subject, quads, parser.base_iri or base)
    except (SyntaxError, ValueError) as error:
        cause = error.msg if isinstance(error, SyntaxError) else error
        raise InputError(f"{path}: damaged: {cause}; {RESTORE}") from None


def _move(subject: str, quads: Iterable[Quad], base: str) -> Move:
    address, said = subject.removeprefix(base), dict[str, str]()
    for quad in (quad for quad in quads if quad.predicate.value != RDF_TYPE):
        field = _FIELDS.get(quad.predicate.value)
        if not field or field in said:
            raise ValueError(f"<{address}> has {'a second' if field else 'the unknown property'} {quad.predicate}")
        said[field] = getattr(quad.object, "value", "").removeprefix(base)
    if address == HIDDEN_PEOPLE.address:
        return HIDDEN_PEOPLE
    if ("successor" in said) == (said.get("withdrawn") == "true"):
        raise ValueError(f"<{address}> needs either dcterms:isReplacedBy or bg:withdrawn true")
    for named in (address, *(said[field] for field in ("successor", "last_known") if field in said)):
        if not is_address(named):
            raise ValueError(f"<{named}> is not the IRI of a work, venue, organisation, person or term")
    page, count = said.get("page") or iris.usual_page(address) or "", said.get("page_count", "1")
    if not iris.is_page(page) or not count.isdecimal() or not 0 < int(count) <= _MOST_PAGES:
        raise ValueError(f"<{address}> cannot have had the page {page} with a page count of {count}")
    return Move(
        address, page, said.get("successor"), said.get("last_known"), int(count), said.get("is_first") == "true"
    )


def is_address(text: str) -> bool:
    """Whether a work or a shared node could have had it."""
    return iris.is_page(iris.usual_page(text) or "") and not any(letter in text for letter in '<>"{}|^`\\ \t\r\n')
