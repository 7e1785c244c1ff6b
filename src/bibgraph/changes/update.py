"""A SPARQL Update that takes a triple store from the old publication to the new."""

from collections.abc import Iterator

from pyoxigraph import NamedNode, RdfFormat, parse

from bibgraph.errors import InputError
from bibgraph.publication import delta
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import DATA_FILES
from bibgraph.publication.pairs import Pair, differing, require_as_built
from bibgraph.system.workers import batched

# Servers limit the size of one operation.
_TRIPLES_AT_ONCE = 500


def sparql_update(old: Publication, new: Publication, graph: str | None) -> Iterator[bytes]:
    try:
        opening, closing = (f"{{ GRAPH {NamedNode(graph)} {{", "} }") if graph else ("{", "}")
    except ValueError:
        raise InputError(f"the graph {graph} is not a full IRI") from None
    require_as_built(old, new)
    headers, separator = (old.header(), new.header()), ""
    # Every deletion comes first, since a triple can move from one page to another.
    for operation in ("DELETE", "INSERT"):
        triples = (line for pair in _pairs(old, new) for line in _triples_for(operation, pair, *headers))
        for lines in batched(triples, lambda _: 1, _TRIPLES_AT_ONCE):
            yield f"{separator}{operation} DATA {opening}\n{''.join(lines)}{closing}".encode()
            separator = " ;\n"
    yield b"\n" if separator else b"INSERT DATA { }\n"


def _pairs(old: Publication, new: Publication) -> Iterator[Pair]:
    """With another base or other prefixes, the same text can mean other triples, so every page is compared."""
    return delta.between(old, new).pairs() if old.header() == new.header() else differing(old, new, DATA_FILES)


def _triples_for(operation: str, pair: Pair, old_header: bytes, new_header: bytes) -> Iterator[str]:
    """A page's files are taken together, since links.ttl can repeat a triple of works.ttl."""
    had, has = old_header + b"".join(pair.old.values()), new_header + b"".join(pair.new.values())
    one, other = (had, has) if operation == "DELETE" else (has, had)
    kept = set(parse(other, RdfFormat.TURTLE))
    return (f"  {quad.triple} .\n" for quad in parse(one, RdfFormat.TURTLE) if quad not in kept)
