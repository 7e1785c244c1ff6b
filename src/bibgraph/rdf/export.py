"""The data files in another syntax, streamed."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import IO, Any

import msgspec
from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, Triple, serialize

from bibgraph.publication.folder import Publication
from bibgraph.rdf.iris import graph_iri
from bibgraph.rdf.namespaces import RDF_TYPE, XSD, XSD_STRING

_PLAIN_INTEGER = re.compile("0|[1-9][0-9]{0,8}")
_SYNTAXES = {
    "ntriples": RdfFormat.N_TRIPLES,
    "nquads": RdfFormat.N_QUADS,
    "trig": RdfFormat.TRIG,
    "rdfxml": RdfFormat.RDF_XML,
}


def export(publication: Publication, format: str, out: IO[bytes]) -> None:
    prefixes = publication.prefixes()
    quads = _quads(publication, named=format in ("nquads", "trig"))
    if format == "jsonld":
        out.writelines(json_ld(quads, prefixes))
    else:
        serialize(quads, out, _SYNTAXES[format], prefixes=prefixes)


def _quads(publication: Publication, named: bool) -> Iterator[Quad]:
    for name in publication.data_files():
        graph = NamedNode(graph_iri(publication.base, name))
        triples = publication.triples(name)
        yield from (Quad(q.subject, q.predicate, q.object, graph) for q in triples) if named else triples


def json_ld(
    triples: Iterable[Quad | Triple], prefixes: Mapping[str, str], *, has_native_values: bool = False
) -> Iterator[bytes]:
    """JSON-LD with its context inline, so that reading it needs no network. One node to a line.

    With `has_native_values`, whole numbers, true and false are JSON's own, which mean the same and are shorter.
    """
    yield b'{"@context": ' + msgspec.json.encode(prefixes) + b',\n"@graph": ['
    short = _shortener(tuple(prefixes.items()))
    for number, (subject, about) in enumerate(groupby(triples, key=attrgetter("subject"))):
        node: dict[str, Any] = {"@id": _node_id(subject)}
        for triple in about:
            predicate, term = triple.predicate.value, triple.object
            value: Any
            if type(term) is Literal:
                key, value, datatype = short(predicate), term.value, term.datatype.value
                if datatype == XSD_STRING:
                    pass
                elif has_native_values and (native := _native(value, datatype)) is not None:
                    value = native
                else:
                    more = {"@language": term.language} if term.language else {"@type": short(datatype)}
                    value = {"@value": value, **more}
            elif predicate == RDF_TYPE and type(term) is NamedNode:
                key, value = "@type", short(term.value)
            else:
                key, value = short(predicate), {"@id": _node_id(term)}
            if key not in node:
                node[key] = value
            elif type(node[key]) is list:
                node[key].append(value)
            else:
                node[key] = [node[key], value]
        yield (b",\n" if number else b"\n") + msgspec.json.encode(node)
    yield b"\n]}\n"


@lru_cache(maxsize=4096)
def _native(text: str, datatype: str) -> int | bool | None:
    """None unless a reader of JSON-LD would make the very same literal of it."""
    if datatype == XSD + "boolean":
        return {"true": True, "false": False}.get(text)
    return int(text) if datatype == XSD + "integer" and _PLAIN_INTEGER.fullmatch(text) else None


@lru_cache(maxsize=256)
def _shortener(prefixes: tuple[tuple[str, str], ...]) -> Callable[[str], str]:
    """A function from an IRI to its prefixed name. It is cached, because a site's pages share their prefixes."""

    @lru_cache(maxsize=1024)
    def short(iri: str) -> str:
        found = (f"{p}:{iri[len(ns) :]}" for p, ns in prefixes if iri.startswith(ns) and iri[len(ns) :].isalnum())
        return next(found, iri)

    return short


def _node_id(term: Any) -> str:
    return str(term) if isinstance(term, BlankNode) else str(term.value)
