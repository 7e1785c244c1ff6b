"""A shapes graph, indexed for the questions that are asked of it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from bibgraph.rdf.namespaces import OWL, RDF, RDF_TYPE, RDFS, SH, SUBCLASS_OF

TARGETS = ("targetClass", "targetNode", "targetSubjectsOf", "targetObjectsOf", "target")
ONE_SHAPE = ("property", "node", "not", "qualifiedValueShape")
SHAPE_LISTS = ("and", "or", "xone")
RANGES = ("minInclusive", "maxInclusive", "minExclusive", "maxExclusive")
PAIRS = ("equals", "disjoint", "lessThan", "lessThanOrEquals")
REPEATED_PATHS = ("zeroOrMorePath", "oneOrMorePath", "zeroOrOnePath")
NIL = NamedNode(RDF + "nil")

Node = NamedNode | BlankNode | Literal


class ShapeGraph:
    """A property is named by its local name if it is SHACL's, else by its IRI."""

    def __init__(self, triples: Iterable[Triple] = ()) -> None:
        self.nodes: defaultdict[Node, dict[str, list[Node]]] = defaultdict(dict)
        for subject, predicate, value in triples:
            self.add(subject, predicate.value.removeprefix(SH), value)

    def add(self, node: Node, name: str, value: Node) -> None:
        values = self.nodes[node].setdefault(name, [])
        if value not in values:
            values.append(value)

    def properties(self, node: Node) -> dict[str, list[Node]]:
        return self.nodes.get(node, {})

    def values(self, node: Node, *names: str) -> list[Node]:
        return [value for name in names for value in self.properties(node).get(name, ())]

    def items(self, node: Node) -> list[Node] | None:
        """The members of a list, or None if the node is no well-formed list."""
        members, seen = [], set()
        while node != NIL:
            first, rest = self.values(node, RDF + "first"), self.values(node, RDF + "rest")
            if len(first) != 1 or len(rest) != 1 or node in seen:
                return None
            seen.add(node)
            members.append(first[0])
            node = rest[0]
        return members

    def closure(self, start: Iterable[Node], name: str) -> list[Node]:
        """These nodes, and all that a chain of the property leads to."""
        found = list(start)
        for node in found:
            found.extend(value for value in self.values(node, name) if value not in found)
        return found

    def nested(self, shape: Node) -> list[Node]:
        """The shapes that a shape refers to."""
        members = (member for head in self.values(shape, *SHAPE_LISTS) for member in self.items(head) or ())
        return [*self.values(shape, *ONE_SHAPE), *members]

    def with_nested(self, shapes: Iterable[Node]) -> list[Node]:
        found = list(dict.fromkeys(shapes))
        seen = set(found)
        for shape in found:
            new = [other for other in dict.fromkeys(self.nested(shape)) if other not in seen]
            seen.update(new)
            found.extend(new)
        return found

    def shapes(self) -> list[Node]:
        kinds = {NamedNode(SH + "NodeShape"), NamedNode(SH + "PropertyShape")}
        return self.with_nested(
            node
            for node in self.nodes
            if not self.nodes[node].keys().isdisjoint(TARGETS + ONE_SHAPE)
            or kinds.intersection(self.values(node, RDF_TYPE))
        )

    def is_class(self, node: Node) -> bool:
        kinds = self.closure(self.values(node, RDF_TYPE), SUBCLASS_OF)
        return any(kind.value in (RDFS + "Class", OWL + "Class") for kind in kinds)

    def is_on(self, node: Node, name: str) -> bool:
        return any(value.value == "true" for value in self.values(node, name))

    def prefixes(self, query: Node) -> list[Node]:
        """The prefix declarations that apply to the SPARQL of this node."""
        sources = self.closure(self.values(query, "prefixes"), OWL + "imports")
        return [declaration for source in sources for declaration in self.values(source, "declare")]

    def triples(self) -> Iterator[tuple[Node, str, Node]]:
        """Each with the whole IRI of its property."""
        for node, properties in self.nodes.items():
            for name, values in properties.items():
                yield from ((node, name if ":" in name else SH + name, value) for value in values)
