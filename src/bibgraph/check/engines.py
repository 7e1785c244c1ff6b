"""The two SHACL engines behind one function. pySHACL is the authority; the native engine is fifty times as fast."""

import logging
import re
from functools import lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

from pyoxigraph import BlankNode, Literal, RdfFormat, parse

from bibgraph.check.shapes import SH, Shapes
from bibgraph.errors import InputError, shortened
from bibgraph.rdf.namespaces import XSD_STRING

if TYPE_CHECKING:
    import rdflib

NATIVE = "native"
PYSHACL = "pyshacl"

_ONE_IRI = re.compile("<[^<>]*>")


class Finding(NamedTuple):
    """One validation result. Terms are in N-Triples syntax, and empty where there is none."""

    focus: str
    shape: str  # an IRI, without brackets
    component: str  # as MinCount
    path: str  # empty also for a path that is more than one property
    value: str
    severity: str  # violation, warning or info
    message: str


def choose_engine(wanted: str, shapes: Shapes) -> tuple[str, str | None]:
    """The engine for `auto` or `pyshacl`, and a notice if that is the slow one unasked."""
    if wanted not in ("auto", PYSHACL):
        raise InputError(f"the engine is auto or pyshacl, not {wanted}")
    if wanted == PYSHACL:
        return PYSHACL, None
    if shapes.needs_pyshacl:
        return PYSHACL, slow_notice(f"a shape uses {shapes.needs_pyshacl}")
    if not find_spec("shacl"):
        return PYSHACL, slow_notice("the native SHACL engine is not installed")
    try:
        _native_shapes(shapes.ntriples)
    except ValueError as error:
        return PYSHACL, slow_notice(f"the native SHACL engine cannot use a shape ({shortened(str(error), 100)})")
    return NATIVE, None


def slow_notice(cause: str) -> str:
    return f"{cause}, so pySHACL checks everything, which is much slower"


def check(turtle: str, shapes: Shapes, engine: str) -> list[Finding]:
    """The findings in a fixed order."""
    return sorted(set(_native(turtle, shapes) if engine == NATIVE else _pyshacl(turtle, shapes)))


def missed_by_native(turtle: str, shapes: Shapes) -> list[Finding]:
    """What pySHACL finds and the native engine does not. The engines spell values and default messages differently."""
    native = {(f.focus, f.shape, f.component, f.severity) for f in check(turtle, shapes, NATIVE)}
    return [f for f in check(turtle, shapes, PYSHACL) if (f.focus, f.shape, f.component, f.severity) not in native]


def _finding(
    shapes: Shapes, focus: str, shape: str, component: str, path: str, value: str, severity: str, message: str
) -> Finding:
    component = re.split("[#/]", component)[-1].removesuffix("ConstraintComponent")
    name = shapes.name(shape)
    level = {SH + "Warning": "warning", SH + "Info": "info"}.get(severity, "violation")
    message = message or f"breaks the {component} rule of the shape {re.split('[#/]', name)[-1]}"
    return Finding(focus, name, component, path if _ONE_IRI.fullmatch(path) else "", value, level, message)


@lru_cache(maxsize=2)
def _native_shapes(ntriples: str) -> Any:
    import shacl

    return shacl.Shapes.from_turtle(ntriples)


def _native(turtle: str, shapes: Shapes) -> list[Finding]:
    findings = []
    for result in _native_shapes(shapes.ntriples).validate_turtle(turtle).results:
        shape = result.source_shape if (result.source_shape or "").startswith("<") else result.root_shape or "_:unnamed"
        terms = result.focus_node, shape, result.component_iri, result.path or "", result.value or ""
        findings.append(_finding(shapes, *terms, result.severity_iri, min(result.messages, default="")))
    return findings


def _pyshacl(turtle: str, shapes: Shapes) -> list[Finding]:
    import pyshacl
    from rdflib import Graph
    from rdflib.namespace import RDF
    from rdflib.namespace import SH as sh

    shapes_graph = _graph(shapes.ntriples)
    try:
        _, report, _ = pyshacl.validate(
            _graph(turtle),
            shacl_graph=shapes_graph,
            inference="none",
            advanced=bool(shapes.needs_pyshacl),
            inplace=True,
        )
    except Exception as error:  # it raises many kinds for a bad shape, also from rdflib and re
        report = error
    if not isinstance(report, Graph):
        raise InputError(f"the shapes cannot be used: {shortened(' '.join(str(report).split()), 300)}")
    findings = []
    for result in report.objects(report.value(None, RDF.type, sh.ValidationReport), sh.result):
        focus, shape, component, path, value, severity = (
            report.value(result, name)
            for name in (
                sh.focusNode,
                sh.sourceShape,
                sh.sourceConstraintComponent,
                sh.resultPath,
                sh.value,
                sh.resultSeverity,
            )
        )
        stated = component == sh.SPARQLConstraintComponent or (shape, sh.message, None) in shapes_graph
        message = min(map(str, report.objects(result, sh.resultMessage)), default="") if stated else ""
        terms = _ntriples(focus), _ntriples(shape), str(component), _ntriples(path), _ntriples(value)
        findings.append(_finding(shapes, *terms, str(severity), message))
    return findings


def _graph(turtle: str) -> "rdflib.Graph":
    """rdflib's own parser is slower, and rewrites literals."""
    import rdflib

    # rdflib logs a traceback for each ill-typed literal. Those are findings here.
    if not (logger := logging.getLogger("rdflib")).handlers:
        logger.addHandler(logging.NullHandler())

    def term(node: Any) -> rdflib.term.Identifier:
        if isinstance(node, Literal):
            datatype = None if node.language or node.datatype.value == XSD_STRING else node.datatype.value
            return rdflib.Literal(node.value, lang=node.language, datatype=datatype, normalize=False)
        return rdflib.BNode(node.value) if isinstance(node, BlankNode) else rdflib.URIRef(node.value)

    graph = rdflib.Graph()
    for quad in parse(turtle, RdfFormat.TURTLE):
        graph.add((term(quad.subject), term(quad.predicate), term(quad.object)))
    return graph


def _ntriples(node: Any) -> str:
    import rdflib
    from pyoxigraph import NamedNode

    if isinstance(node, rdflib.Literal):
        return str(
            Literal(
                str(node), language=node.language, datatype=NamedNode(str(node.datatype)) if node.datatype else None
            )
        )
    return "" if node is None else f"_:{node}" if isinstance(node, rdflib.BNode) else f"<{node}>"
