"""Why a query of the user's own may have found nothing: it has a term that the publication never uses."""

from collections.abc import Iterator
from difflib import get_close_matches

from bibgraph.errors import shortened
from bibgraph.rdf.sparql_tokens import tokens
from bibgraph.sparql.binding import full_iri
from bibgraph.sparql.collection import Collection
from bibgraph.web.server.guide import prefixed, properties_of

_MOST_TERMS = 40


def unused_terms(query: str, collection: Collection) -> Iterator[str]:
    """A note for each, among the terms of the vocabularies that the publication has a prefix for."""
    prefixes = collection.tables.prefixes
    terms = (iri for iri in dict.fromkeys(_iris_in(query)) if iri.startswith(tuple(prefixes.values())))
    for _, iri in zip(range(_MOST_TERMS), terms, strict=False):
        if not any(collection.has(pattern) for pattern in (f"?s <{iri}> ?o", f"?s ?p <{iri}>", f"<{iri}> ?p ?o")):
            name = prefixed(iri, prefixes)
            yield f"this publication never uses {shortened(name, 80)}{_advice(name, collection)}"


def _iris_in(query: str) -> Iterator[str]:
    """In full. Datatypes and casts are left out, being no part of a triple."""
    found = [token for token in tokens(query) if token.kind != "space"]
    declared: dict[str, str] = {}
    for position, (kind, text) in enumerate(found):
        prefix, _, local = text.partition(":")
        if position > 1 and found[position - 2].text.upper() == "PREFIX":
            declared[found[position - 1].text[:-1]] = text[1:-1]
        elif kind == "iri" or (kind == "name" and local and prefix in declared):
            iri = full_iri(text[1:-1] if kind == "iri" else declared[prefix] + local)
            if iri and not iri.startswith("http://www.w3.org/2001/XMLSchema#"):
                yield iri


def _advice(name: str, collection: Collection) -> str:
    """The property that carries a work's field of that name, or else one that is spelt alike."""
    properties = properties_of(collection.tables)
    by_field = [term for term, field in properties.get("work", {}).items() if field == name.partition(":")[2]]
    terms = sorted({term for found in properties.values() for term in found})
    near = [] if name in terms else by_field or get_close_matches(name, terms, n=1, cutoff=0.85)
    return f"; try {near[0]}" if near else ""
