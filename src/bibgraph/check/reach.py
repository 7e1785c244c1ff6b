"""How much of the graph a shape reads, which decides whether a part of the graph is enough to judge it."""

from typing import NamedTuple

from pyoxigraph import NamedNode

from bibgraph.check.shape_graph import PAIRS, REPEATED_PATHS, Node, ShapeGraph
from bibgraph.check.shape_queries import LooksAnywhere, followed_by_query, parsed_query


class Reach(NamedTuple):
    followed: frozenset[str] = frozenset()
    """The properties whose values' own triples it reads, as sh:class does. Empty if it reads only its focus node."""
    anywhere: bool = False


def reach_of(graph: ShapeGraph, root: Node) -> Reach:
    """For a shape that has targets."""
    if graph.values(root, "targetNode", "targetObjectsOf", "target"):
        return Reach(anywhere=True)
    followed: set[str] = set()
    # Each shape, with the properties that can lead to its focus node.
    visits: list[tuple[Node, frozenset[str]]] = [(root, frozenset())]
    try:
        for shape, arrivals in visits:
            values = _visit(graph, shape, arrivals, followed)
            visits.extend((inner, values) for inner in graph.nested(shape) if (inner, values) not in visits)
    except LooksAnywhere:
        return Reach(anywhere=True)
    return Reach(frozenset(followed))


def _visit(graph: ShapeGraph, shape: Node, arrivals: frozenset[str], followed: set[str]) -> frozenset[str]:
    """The properties that can lead to the shape's value nodes."""
    if graph.values(shape, "rule", "expression") or _uses_own_component(graph, shape):
        raise LooksAnywhere
    values = arrivals
    for path in graph.values(shape, "path"):
        values = _follow(graph, path, arrivals, followed)
    if graph.values(shape, "class") or graph.is_on(shape, "closed"):
        followed |= values
    if graph.values(shape, "sparql", *PAIRS):
        followed |= arrivals
    for constraint in graph.values(shape, "sparql"):
        followed |= followed_by_query(parsed_query(graph, constraint))
    return values


def _uses_own_component(graph: ShapeGraph, shape: Node) -> bool:
    parameters = (parameter for node in graph.nodes for parameter in graph.values(node, "parameter"))
    return any(graph.values(shape, path.value) for parameter in parameters for path in graph.values(parameter, "path"))


def _follow(graph: ShapeGraph, path: Node, arrivals: frozenset[str], followed: set[str]) -> frozenset[str]:
    if isinstance(path, NamedNode):
        followed |= arrivals
        return frozenset({path.value})
    if steps := graph.items(path):
        for step in steps:
            arrivals = _follow(graph, step, arrivals, followed)
        return arrivals
    for head in graph.values(path, "alternativePath"):
        return frozenset().union(*(_follow(graph, step, arrivals, followed) for step in graph.items(head) or ()))
    for step in graph.values(path, *REPEATED_PATHS):
        once = _follow(graph, step, arrivals, followed)
        return arrivals | once | _follow(graph, step, once, followed)
    raise LooksAnywhere  # an inverse path
