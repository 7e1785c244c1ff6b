"""moved.ttl: the addresses that a publication had and no longer has.

An address is an IRI, relative to the base if it lies under it. The file's terms do not follow a user's mapping,
because it must stay readable through any change of that.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bibgraph.rdf import iris
from bibgraph.rdf.namespaces import BG
from bibgraph.rdf.turtle import header, iri

PREFIXES = {"bg": BG, "dcterms": "http://purl.org/dc/terms/"}


class Move(NamedTuple):
    address: str
    page: str
    successor: str | None = None  # None if it is withdrawn
    last_known: str | None = None  # a successor that it had, which has gone too and may come back
    page_count: int = 1  # of its list of works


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
    }
    lines = "".join(f" ;\n    {name} {term}" for name, term in values.items() if term)
    return f"<{move.address}> a bg:FormerAddress{lines} .\n"
