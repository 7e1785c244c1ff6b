"""The terms that a publication uses: for the editor's guide, and to say why a query may have found nothing."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, NamedTuple

from bibgraph.config.tables import Tables
from bibgraph.errors import shortened
from bibgraph.rdf.sparql_tokens import tokens
from bibgraph.sparql.binding import full_iri
from bibgraph.sparql.collection import Collection
from bibgraph.web.pages.page import triples_of

_VOID = "http://rdfs.org/ns/void#"
_NO_PROPERTIES = ("prefixes", "only", "individuals")


class Guide(NamedTuple):
    """Terms are named as a query writes them."""

    prefixes: dict[str, str]
    classes: dict[str, int]  # those that occur, and how often
    properties: dict[str, dict[str, str]]  # for each kind of node in the mapping, with the field that each carries


@lru_cache(maxsize=1)
def guide_to(dataset: bytes, tables: Tables) -> Guide:
    return Guide(dict(sorted(tables.prefixes.items())), _classes(dataset, tables.prefixes), properties_of(tables))


def properties_of(tables: Tables) -> dict[str, dict[str, str]]:
    nodes = (node for node in tables.names("properties") if node not in _NO_PROPERTIES)
    return {node: found for node in nodes if (found := _properties(tables, node))}


def _properties(tables: Tables, node: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for field, names in tables.table("properties", node, dict[str, Any]).items():
        for name in [names] if isinstance(names, str) else names:
            if field != "a" and not name.partition(":")[2][:1].isupper():
                found.setdefault(name, field)
    return found


def _classes(dataset: bytes, prefixes: Mapping[str, str]) -> dict[str, int]:
    triples = triples_of(dataset)

    def values(name: str) -> dict[object, str]:
        return {t.subject: getattr(t.object, "value", "") for t in triples if t.predicate.value == _VOID + name}

    counts = values("entities")
    return dict(sorted((prefixed(iri, prefixes), int(counts[part])) for part, iri in values("class").items()))


def prefixed(iri: str, prefixes: Mapping[str, str]) -> str:
    for prefix, namespace in prefixes.items():
        if iri.startswith(namespace) and iri.removeprefix(namespace).isidentifier():
            return f"{prefix}:{iri.removeprefix(namespace)}"
    return f"<{iri}>"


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
