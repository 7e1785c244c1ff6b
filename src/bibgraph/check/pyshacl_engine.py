"""pySHACL, which runs all of SHACL, slowly."""

import logging
from typing import TYPE_CHECKING, Any

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from bibgraph.check.findings import RESULT_PROPERTIES, Finding, finding_of
from bibgraph.check.shapes import Shapes
from bibgraph.check.xpath_patterns import for_python
from bibgraph.errors import InputError, shortened
from bibgraph.rdf.namespaces import SH, XSD_STRING

if TYPE_CHECKING:
    import rdflib

# pySHACL gives up on shapes that nest deeper. Its own limit is 15, which valid shapes can pass.
_DEPTH = 100


def pyshacl_findings(turtle: str, shapes: Shapes) -> list[Finding]:
    from rdflib import RDF, Graph, Namespace

    sh, data = Namespace(SH), _graph(turtle)
    report = _report(data, shapes)
    if not isinstance(report, Graph):
        failing = (
            place
            for shape, place in shapes.places.items()
            if not isinstance(_report(data, shapes.only([shape])), Graph)
        )
        cause = shortened(" ".join(str(report).split()), 300)
        raise InputError(f"{next(failing, 'the shapes')}: it cannot be used: {cause}")
    findings = []
    for result in report.objects(report.value(None, RDF.type, sh.ValidationReport), sh.result):
        terms = [_ntriples(report.value(result, sh[name])) for name in RESULT_PROPERTIES]
        # A message of SPARQL has the query's values filled in. Those of SHACL Core are taken from the shape.
        component = str(report.value(result, sh.sourceConstraintComponent))
        from_sparql = component == SH + "SPARQLConstraintComponent" or not component.startswith(SH)
        message = min(map(str, report.objects(result, sh.resultMessage)), default="") if from_sparql else ""
        findings.append(finding_of(shapes, terms, message))
    return findings


def _report(data: "rdflib.Graph", shapes: Shapes) -> object:
    """A graph, or the error that pySHACL raised or returned."""
    import pyshacl
    import rdflib

    graph = _graph(shapes.ntriples)
    for shape, pattern in list(graph.subject_objects(rdflib.SH.pattern)):
        flags = str(graph.value(shape, rdflib.SH.flags) or "")
        graph.remove((shape, rdflib.SH.pattern, pattern))
        graph.add((shape, rdflib.SH.pattern, rdflib.Literal(for_python(str(pattern), flags))))
    try:
        return pyshacl.validate(
            data,
            shacl_graph=graph,
            inference="none",
            advanced=bool(shapes.needs_pyshacl),
            inplace=True,
            max_validation_depth=_DEPTH,
        )[1]
    except Exception as error:  # it raises many kinds for a bad shape, also from rdflib and re
        return error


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

    if isinstance(node, rdflib.Literal):
        return str(
            Literal(
                str(node), language=node.language, datatype=NamedNode(str(node.datatype)) if node.datatype else None
            )
        )
    return "" if node is None else f"_:{node}" if isinstance(node, rdflib.BNode) else f"<{node}>"
