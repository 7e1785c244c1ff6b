"""The data files in another syntax, streamed."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import IO, Any

import msgspec
from pyoxigraph import BlankNode, Literal, NamedNode, Quad, RdfFormat, Triple, serialize

from bibgraph.publication.folder import Publication
from bibgraph.rdf.iris import graph_iri
from bibgraph.rdf.namespaces import RDF_TYPE, XSD_STRING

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


def json_ld(triples: Iterable[Quad | Triple], prefixes: Mapping[str, str]) -> Iterator[bytes]:
    """JSON-LD with its context inline, so that reading it needs no network. One node to a line."""
    yield b'{"@context": ' + msgspec.json.encode(prefixes) + b',\n"@graph": ['
    shortened: dict[str, str] = {}

    def short(iri: str) -> str:
        if iri not in shortened:
            found = (
                f"{p}:{iri[len(ns) :]}" for p, ns in prefixes.items() if iri.startswith(ns) and iri[len(ns) :].isalnum()
            )
            shortened[iri] = next(found, iri)
        return shortened[iri]

    def value(term: Any) -> Any:
        if not isinstance(term, Literal):
            return {"@id": _node_id(term)}
        if term.language:
            return {"@value": term.value, "@language": term.language}
        return (
            term.value
            if term.datatype.value == XSD_STRING
            else {"@value": term.value, "@type": short(term.datatype.value)}
        )

    for number, (subject, about) in enumerate(groupby(triples, key=lambda triple: triple.subject)):
        node: dict[str, list[Any]] = {}
        for triple in about:
            if triple.predicate.value == RDF_TYPE and isinstance(triple.object, NamedNode):
                node.setdefault("@type", []).append(short(triple.object.value))
            else:
                node.setdefault(short(triple.predicate.value), []).append(value(triple.object))
        members = {key: values[0] if len(values) == 1 else values for key, values in node.items()}
        yield (b",\n" if number else b"\n") + msgspec.json.encode({"@id": _node_id(subject), **members})
    yield b"\n]}\n"


def _node_id(term: Any) -> str:
    return str(term) if isinstance(term, BlankNode) else str(term.value)
