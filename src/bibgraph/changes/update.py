"""A SPARQL Update that takes a triple store from the old publication to the new."""

from collections.abc import Iterator

from pyoxigraph import NamedNode, RdfFormat, parse

from bibgraph.errors import InputError
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import DATA_FILES
from bibgraph.publication.pairs import differing, require_as_built
from bibgraph.system.workers import batched

# Servers limit the size of one operation.
_TRIPLES_AT_ONCE = 500


def sparql_update(old: Publication, new: Publication, graph: str | None) -> Iterator[bytes]:
    try:
        opening, closing = (f"{{ GRAPH {NamedNode(graph)} {{", "} }") if graph else ("{", "}")
    except ValueError:
        raise InputError(f"the graph {graph} is not a full IRI") from None
    require_as_built(old, new)
    separator = ""
    # Every deletion comes first, since a triple can move from one page to another.
    for operation, (one, other) in (("DELETE", (old, new)), ("INSERT", (new, old))):
        for lines in batched(_only_in(one, other), lambda _: 1, _TRIPLES_AT_ONCE):
            yield f"{separator}{operation} DATA {opening}\n{''.join(lines)}{closing}".encode()
            separator = " ;\n"
    yield b"\n" if separator else b"INSERT DATA { }\n"


def _only_in(one: Publication, other: Publication) -> Iterator[str]:
    header, other_header = one.header(), other.header()
    for data in DATA_FILES:
        for pair in differing(one, other, [data]):
            kept = set(parse(other_header + pair.new.get(data, b""), RdfFormat.TURTLE))
            had = parse(header + pair.old.get(data, b""), RdfFormat.TURTLE)
            yield from (f"  {quad.triple} .\n" for quad in had if quad not in kept)
