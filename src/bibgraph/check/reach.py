"""How much of the graph a shape and its SPARQL read, which decides whether a part of the graph is enough."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pyoxigraph import NamedNode

from bibgraph.check.shape_graph import PAIRS, REPEATED_PATHS, Node, ShapeGraph
from bibgraph.errors import shortened
from bibgraph.rdf.namespaces import OWL, RDF_TYPE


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


# Stands for $PATH, whose real value is judged with the shape that has it.
_PATH = "urn:bibgraph:path"

_Arrivals = dict[Any, set[str]]  # for each variable that is reached from $this: the properties that lead to it


class LooksAnywhere(Exception):
    """A shape can read triples that no chain of properties from its focus node leads to."""


def parsed_query(graph: ShapeGraph, constraint: Node) -> Any:
    """The algebra of a sh:sparql constraint. Raises ValueError."""
    from pyoxigraph import NamedNode
    from rdflib.plugins.sparql import prepareQuery

    queries = graph.values(constraint, "select")
    if len(queries) != 1:
        raise ValueError("it needs exactly one sh:select")
    # pySHACL also takes the prefixes of every ontology in the graph.
    ontologies = (node for node in graph.nodes if NamedNode(OWL + "Ontology") in graph.values(node, RDF_TYPE))
    declarations = [*(d for node in ontologies for d in graph.values(node, "declare")), *graph.prefixes(constraint)]
    prefixes = {
        prefix.value: namespace.value
        for declaration in declarations
        for prefix in graph.values(declaration, "prefix")
        for namespace in graph.values(declaration, "namespace")
    }
    try:
        algebra = prepareQuery(re.sub(r"[$?]PATH\b", f"<{_PATH}>", queries[0].value), initNs=prefixes).algebra
    except Exception as error:  # rdflib raises a plain Exception for an unknown prefix
        raise ValueError(shortened(" ".join(str(error).split()), 200)) from None
    if algebra.name != "SelectQuery":
        raise ValueError("sh:select must be a SELECT query")
    return algebra


def followed_by_query(algebra: Any) -> set[str]:
    """The properties whose values the query looks into. Raises LooksAnywhere."""
    from rdflib import Variable

    followed: set[str] = set()
    _walk(algebra, {Variable("this"): set()}, followed)
    if _PATH in followed:
        raise LooksAnywhere
    return followed


def _walk(part: Any, known: _Arrivals, followed: set[str]) -> _Arrivals:
    """The variables that are surely reached from $this after this part of the query."""
    if part.name == "BGP":
        return _walk_triples(list(part.triples), known, followed)
    if part.name == "Union":
        left, right = _walk(part.p1, known, followed), _walk(part.p2, known, followed)
        return {variable: left[variable] | right[variable] for variable in left.keys() & right.keys()}
    if part.name in ("Join", "LeftJoin"):
        left = _walk(part.p1, known, followed)
        inner = _walk(part.p2, left, followed)
        after = inner if part.name == "Join" else left
    elif part.name in ("SelectQuery", "Project", "Distinct", "Filter", "Extend", "Group", "AggregateJoin"):
        inner = after = _walk(part.p, known, followed)
    else:
        raise LooksAnywhere
    for pattern in _exists_patterns([value for name, value in part.items() if name in ("expr", "A")]):
        _walk(pattern, inner, followed)
    return after


def _walk_triples(triples: list[Any], known: _Arrivals, followed: set[str]) -> _Arrivals:
    from rdflib import BNode, Variable

    known = dict(known)
    while triples:
        triple = next((triple for triple in triples if triple[0] in known), None)
        if triple is None:
            raise LooksAnywhere
        triples.remove(triple)
        subject, path, value = triple
        followed |= known[subject]
        last = _walk_path(path, followed)
        if isinstance(value, Variable | BNode):
            known.setdefault(value, last)
    return known


def _walk_path(path: Any, followed: set[str]) -> set[str]:
    """The properties that a path can end with."""
    from rdflib import URIRef
    from rdflib.paths import AlternativePath, SequencePath

    if isinstance(path, URIRef):
        return {str(path)}
    if not isinstance(path, AlternativePath | SequencePath):
        raise LooksAnywhere
    steps = [_walk_path(step, followed) for step in path.args]
    if isinstance(path, AlternativePath):
        return set().union(*steps)
    followed.update(*steps[:-1])
    return steps[-1]


def _exists_patterns(expression: Any) -> Iterator[Any]:
    if getattr(expression, "name", None) in ("Builtin_EXISTS", "Builtin_NOTEXISTS"):
        yield expression.graph
    elif isinstance(expression, dict | list):
        for inner in expression.values() if isinstance(expression, dict) else expression:
            yield from _exists_patterns(inner)
