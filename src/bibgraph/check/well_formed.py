"""SHACL's syntax rules. Engines ignore most ill-formed shapes, which would turn a rule off silently."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from pyoxigraph import BlankNode, Literal, NamedNode, Triple

from bibgraph.check.reach import parsed_query
from bibgraph.check.shape_graph import ONE_SHAPE, PAIRS, RANGES, REPEATED_PATHS, SHAPE_LISTS, Node, ShapeGraph
from bibgraph.check.xpath_patterns import portable
from bibgraph.errors import QueryError, shortened, suggestion
from bibgraph.rdf.namespaces import RDF, RDF_TYPE, SH, XSD
from bibgraph.rdf.sparql_tokens import refuse_remote

_NODE_KINDS = ("IRI", "BlankNode", "Literal", "BlankNodeOrIRI", "BlankNodeOrLiteral", "IRIOrLiteral")
_COUNTS = ("minCount", "maxCount", "minLength", "maxLength", "qualifiedMinCount", "qualifiedMaxCount")
_SWITCHES = ("closed", "uniqueLang", "deactivated", "qualifiedValueShapesDisjoint")
_IRIS = ("class", "datatype", "severity", "targetClass", "targetSubjectsOf", "targetObjectsOf", *PAIRS)
_LISTS = ("in", "languageIn", "ignoredProperties")
_ONCE = ("path", "datatype", "nodeKind", "severity", "flags", "qualifiedValueShape")
_ONCE_AT_MOST = (*_ONCE, *_COUNTS, *_SWITCHES, *RANGES, *_LISTS)
_NEED_A_PATH = ("minCount", "maxCount", "uniqueLang", "lessThan", "lessThanOrEquals", "qualifiedValueShape")


def _typed(datatype: str, form: str = ".*") -> Callable[[Node], bool]:
    return lambda node: (
        isinstance(node, Literal)
        and node.datatype.value == XSD + datatype
        and bool(re.fullmatch(form, node.value, re.DOTALL))
    )


def _is_iri(node: Node) -> bool:
    return isinstance(node, NamedNode)


def _is_resource(node: Node) -> bool:
    return not isinstance(node, Literal)


_VALUES: list[tuple[Iterable[str], str, Callable[[Node], bool]]] = [
    (_COUNTS, "a whole number, without quotes", _typed("integer", r"\+?[0-9]+")),
    (_SWITCHES, "true or false, without quotes", _typed("boolean", "true|false|1|0")),
    (_IRIS, "an IRI", _is_iri),
    (RANGES, "a literal", lambda node: isinstance(node, Literal)),
    (("pattern", "flags"), "text", _typed("string")),
    (("message",), "text", lambda node: isinstance(node, Literal)),
    (("targetNode",), "an IRI or a literal", lambda node: not isinstance(node, BlankNode)),
    ((*ONE_SHAPE, "sparql"), "an IRI or a node in [ ]", _is_resource),
    (("nodeKind",), f"one of sh:{', sh:'.join(_NODE_KINDS)}", {NamedNode(SH + k) for k in _NODE_KINDS}.__contains__),
]
_MEMBERS: list[tuple[Iterable[str], str, Callable[[Node], bool]]] = [
    (SHAPE_LISTS, "shapes", _is_resource),
    (("in",), "values", lambda _: True),
    (("languageIn",), "language tags", _typed("string")),
    (("ignoredProperties",), "IRIs", _is_iri),
]


def term_faults(triples: Iterable[Triple]) -> Iterator[tuple[Node, str]]:
    """Each node that uses a term which is misspelt or never run, and what is wrong."""
    for subject, predicate, value in triples:
        for term in (predicate, value):
            # The vocabulary names a parameter after its component, as sh:ClassConstraintComponent-class.
            name = term.value.removeprefix(SH).rpartition("Component-")[2]
            if _is_iri(term) and term.value.startswith(SH) and name and name not in shacl_terms():
                yield subject, f"sh:{name} is not a SHACL term{suggestion(name, shacl_terms())}"
        name = predicate.value.removeprefix(SH)
        if name in ("js", "jsFunctionName"):
            yield subject, "shapes in JavaScript are not run; write the rule in SHACL or SPARQL"
        if name == "entailment":
            yield subject, "sh:entailment is not supported; remove it, and state the classes in the data"
        if name in ("select", "ask", "construct"):
            try:
                refuse_remote(value.value)
            except QueryError as error:
                yield subject, str(error)


@cache
def shacl_terms() -> frozenset[str]:
    from rdflib.namespace import SH as VOCABULARY

    # rdflib's list lacks the terms that are Python keywords.
    return frozenset({str(term).removeprefix(SH) for term in dir(VOCABULARY)} | {"class", "in", "or", "and", "not"})


def shape_faults(graph: ShapeGraph, shape: Node) -> Iterator[str]:
    """What is wrong with one shape. Stop at the first: later checks rely on the earlier ones."""
    for name in _ONCE_AT_MOST:
        if len(values := graph.values(shape, name)) > 1:
            yield f"it has {len(values)} values for sh:{name}; keep one"
    for names, wanted, is_right in _VALUES:
        for name in names:
            for value in graph.values(shape, name):
                if not is_right(value):
                    yield f"sh:{name} must be {wanted}, not {_shown(value)}"
    for names, wanted, is_right in _MEMBERS:
        for name in names:
            for members in map(graph.items, graph.values(shape, name)):
                if members is None or not all(map(is_right, members)):
                    yield f"sh:{name} must be a list of {wanted}, in ( )"
    yield from _structure_faults(graph, shape)
    flags = "".join(flag.value for flag in graph.values(shape, "flags"))
    for pattern in graph.values(shape, "pattern"):
        try:
            portable(pattern.value, flags)
        except ValueError as error:
            yield f"sh:pattern {_shown(pattern)} cannot be used: {error}"
    for constraint in graph.values(shape, "sparql"):
        try:
            parsed_query(graph, constraint)
        except ValueError as error:
            yield f"sh:sparql cannot be used: {error}"


def _structure_faults(graph: ShapeGraph, shape: Node) -> Iterator[str]:
    paths, kinds = graph.values(shape, "path"), graph.values(shape, RDF_TYPE)
    if paths and not _is_path(graph, paths[0], ()):
        yield "sh:path must be a property's IRI, a list of two or more paths, or a path such as [ sh:inversePath … ]"
    if paths and NamedNode(SH + "NodeShape") in kinds:
        yield "a sh:NodeShape has no sh:path; put the path in a sh:property"
    if not paths and NamedNode(SH + "PropertyShape") in kinds:
        yield "a sh:PropertyShape needs a sh:path"
    for name in _NEED_A_PATH:
        if not paths and graph.values(shape, name):
            yield f"sh:{name} needs a sh:path; put both in a sh:property"
    if graph.values(shape, "qualifiedValueShape") and not graph.values(shape, "qualifiedMinCount", "qualifiedMaxCount"):
        yield "sh:qualifiedValueShape checks nothing without sh:qualifiedMinCount or sh:qualifiedMaxCount"
    for value in graph.values(shape, "property"):
        if not graph.values(value, "path"):
            yield f"its sh:property {_shown(value)} has no sh:path"
    for name in ONE_SHAPE:
        if any(map(graph.items, graph.values(shape, name))):
            yield f"sh:{name} takes one shape, not a list; remove the ( )"
    # SHACL lets everything pass a shape that says nothing, so a misspelt name would turn the rule off.
    for inner in graph.nested(shape):
        if _is_iri(inner) and not graph.properties(inner):
            yield f"it refers to the shape {inner.value}, which is not described; check the name, or add its file"
    if any(graph.values(value, "path") for value in graph.values(shape, "node")):
        yield "sh:node leads to a shape with a sh:path; use sh:property for that"


def _is_path(graph: ShapeGraph, node: Node, within: tuple[Node, ...]) -> bool:
    if not isinstance(node, BlankNode):
        return _is_iri(node) and node.value != RDF + "nil"
    if node in within:
        return False
    steps = graph.items(node)
    if steps is None:
        inner = graph.values(node, "inversePath", *REPEATED_PATHS)
        choices = graph.values(node, "alternativePath")
        if len(inner) + len(choices) != 1:
            return False
        if inner:
            return _is_path(graph, inner[0], (*within, node))
        steps = graph.items(choices[0]) or []
    return len(steps) > 1 and all(_is_path(graph, step, (*within, node)) for step in steps)


def _shown(node: Node) -> str:
    return "[ … ]" if isinstance(node, BlankNode) else shortened(str(node), 100)
