"""A few triples as nodes to read values from. Whatever a mapping left out reads as empty."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from pyoxigraph import Quad, RdfFormat, parse

from bibgraph.config.tables import load_tables
from bibgraph.rdf.namespaces import RDF_TYPE

_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PLAINER = {
    "fabio:AcademicProceedings": "Proceedings",
    "fabio:ComputerProgram": "Software",
    "fabio:DataFile": "Dataset",
    "fabio:ReportDocument": "Report",
    "fabio:SpecificationDocument": "Standard",
    "fabio:SupplementaryInformationFile": "Supplementary material",
    "schema:Chapter": "Book section",
    "schema:CreativeWork": "Other",
    "schema:DefinedTerm": "Topic",
    "schema:DefinedTermSet": "Topic scheme",
    "schema:Organization": "Organisation",
}
_VAGUE = ("fabio:Expression", "fabio:ExpressionCollection")


class Node(dict[str, list[str]]):
    """Values by prefixed property name. The prefixes are the built-in ones, whatever the publication calls them."""

    __slots__ = ("iri",)

    def __init__(self, iri: str) -> None:
        self.iri = iri

    def one(self, *properties: str) -> str:
        """The first value of the first of these properties that has any."""
        for name in properties:
            if name in self:
                return self[name][0]
        return ""

    def every(self, *properties: str) -> list[str]:
        return list(dict.fromkeys(value for name in properties for value in self.get(name, ())))

    @property
    def name(self) -> str:
        return self.one("schema:name", "dcterms:title", "skos:prefLabel")

    @property
    def fragment(self) -> str:
        return self.iri.partition("#")[2]

    @property
    def classes(self) -> list[str]:
        return [prefixed(iri) for iri in self.get(RDF_TYPE, ())]

    @property
    def type(self) -> str:
        """Its most telling class, in plain words."""
        telling = (c for family in ("fabio:", "schema:") for c in self.classes if c.startswith(family))
        name = next((c for c in telling if c not in _VAGUE), "schema:CreativeWork")
        return _PLAINER.get(name) or _WORD_START.sub(" ", name.partition(":")[2]).capitalize()


class Nodes(dict[str, Node]):
    def __missing__(self, iri: str) -> Node:
        return Node(iri)

    @property
    def first(self) -> Node:
        return next(iter(self.values()), Node(""))

    def linked(self, node: Node, *properties: str) -> list[Node]:
        return [self[iri] for iri in node.every(*properties)]

    def having(self, property: str) -> list[Node]:
        return [node for node in self.values() if property in node]


def triples_of(turtle: bytes) -> list[Quad]:
    return list(parse(turtle, RdfFormat.TURTLE))


def nodes_of(triples: Iterable[Any]) -> Nodes:
    nodes, node = Nodes(), Node("")
    for triple in triples:
        subject = triple.subject.value
        if subject != node.iri:
            node = nodes.setdefault(subject, Node(subject))
        node.setdefault(prefixed(triple.predicate.value), []).append(triple.object.value)
    return nodes


@lru_cache(maxsize=4096)
def prefixed(iri: str) -> str:
    return next((f"{name}:{iri[len(start) :]}" for name, start in _prefixes() if iri.startswith(start)), iri)


@lru_cache(maxsize=1)
def _prefixes() -> list[tuple[str, str]]:
    return list(load_tables().prefixes.items())


def main_node(nodes: Nodes) -> Node:
    """The node that a shared page is about, as against a journal's volumes and issues."""
    return next((node for node in nodes.values() if node.fragment in ("id", "")), nodes.first)
