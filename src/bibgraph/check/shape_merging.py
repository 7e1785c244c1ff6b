"""Adding a user's shapes to a shapes graph, without those that it has already."""

from pyoxigraph import BlankNode

from bibgraph.check.shape_graph import Node, ShapeGraph
from bibgraph.rdf.namespaces import RDF


def add_new(graph: ShapeGraph, added: ShapeGraph) -> list[Node]:
    """Add what the graph does not say yet, so that a copy of a shape changes nothing. Gives the nodes that changed."""
    new, repeated = [], set[Node]()
    for node, properties in added.nodes.items():
        for name, values in properties.items():
            known = [_fingerprint(graph, value, set()) for value in graph.values(node, name)]
            for value in values:
                parts: set[Node] = set()
                if known and _fingerprint(added, value, parts) in known:
                    repeated |= parts
                else:
                    new.append((node, name, value))
    new = [triple for triple in new if triple[0] not in repeated]
    for triple in new:
        graph.add(*triple)
    return [node for node, _, _ in new]


def _fingerprint(graph: ShapeGraph, node: Node, parts: set[Node]) -> str:
    """A value with all that its blank nodes say, without their labels. Those nodes are added to `parts`."""
    if not isinstance(node, BlankNode) or node in parts:
        return str(node)
    parts.add(node)
    if members := graph.items(node):
        parts.update(graph.closure([node], RDF + "rest")[:-1])
        return str([_fingerprint(graph, member, parts) for member in members])
    properties = graph.properties(node).items()
    return str(sorted((name, _fingerprint(graph, value, parts)) for name, values in properties for value in values))
