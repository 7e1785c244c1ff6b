"""The prefixes, classes and properties of a publication, for the editor's guide and its completion."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from bibgraph.config.tables import Tables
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
