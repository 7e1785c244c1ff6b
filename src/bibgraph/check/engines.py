"""The SHACL engines behind one function. pySHACL is the authority; a native engine does the bulk."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from bibgraph.check.findings import RESULT_PROPERTIES, Finding, finding_of
from bibgraph.check.shapes import Shapes
from bibgraph.check.xpath_patterns import for_python
from bibgraph.errors import InputError, shortened
from bibgraph.rdf.namespaces import SH, XSD_STRING

if TYPE_CHECKING:
    import rdflib

PACKAGES = ("shacl", "shifty")


def installed_package() -> str | None:
    return next(filter(find_spec, PACKAGES), None)


@lru_cache(maxsize=4)
def compiled(package: str, ntriples: str) -> Any:
    """Raises ValueError for shapes that the package cannot run."""
    module = import_module(package)
    if package == "shacl":
        return module.Shapes.from_turtle(ntriples)
    validator = module.PreparedValidator(ntriples.encode())
    if validator.diagnostics:
        raise ValueError(validator.diagnostics[0])
    return validator


def native_findings(turtle: str, shapes: Shapes) -> list[Finding]:
    package = installed_package() or PACKAGES[0]
    results = _shacl_results if package == "shacl" else _shifty_results
    return [finding_of(shapes, terms) for terms in results(shapes.ntriples, turtle)]


def _shacl_results(shapes: str, turtle: str) -> Iterator[list[str]]:
    labels: dict[str, str] = {}
    for found in compiled("shacl", shapes).validate_turtle(turtle).results:
        terms = [found.focus_node, found.source_shape, found.component_iri, found.path, found.value, found.severity_iri]
        if not labels and (found.focus_node.startswith("_:") or (found.value or "").startswith("_:")):
            labels = _blank_labels(shapes + turtle)
        yield [labels.get(term, term or "") for term in terms]


def _blank_labels(turtle: str) -> dict[str, str]:
    """`shacl` numbers blank nodes in the order in which it meets them, those of the shapes first."""
    nodes = (node for quad in parse(turtle, RdfFormat.TURTLE) for node in (quad.subject, quad.object))
    blank = dict.fromkeys(node for node in nodes if isinstance(node, BlankNode))
    return {f"_:0_b{number}": str(node) for number, node in enumerate(blank)}


def _shifty_results(shapes: str, turtle: str) -> Iterator[list[str]]:
    # The public method reads the report with rdflib, which rewrites literals and renames blank nodes.
    report = compiled("shifty", shapes)._inner.validate_w3c(
        turtle.encode(), None, "turtle", "data", None, False, "info", False, "ignore", False
    )
    nodes: defaultdict[object, dict[str, str]] = defaultdict(dict)
    for quad in parse(report.report_turtle, RdfFormat.TURTLE):
        nodes[quad.subject][quad.predicate.value.removeprefix(SH)] = str(quad.object)
    return ([node.get(name, "") for name in RESULT_PROPERTIES] for node in nodes.values() if "focusNode" in node)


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


NATIVE = "native"
PYSHACL = "pyshacl"


def choose_engine(wanted: str, shapes: Shapes) -> tuple[str, str | None]:
    """The engine for `auto` or `pyshacl`, and a notice if the slow one is used unasked."""
    if wanted not in ("auto", PYSHACL):
        raise InputError(f"the engine is auto or pyshacl, not {wanted}")
    if wanted == PYSHACL:
        return PYSHACL, None
    if not (package := installed_package()):
        return PYSHACL, slow_notice("the native SHACL engine is not installed")
    if feature := shapes.needs_pyshacl:
        return NATIVE, f"a shape uses {feature}, so pySHACL checks the house rules, which is much slower"
    try:
        compiled(package, shapes.ntriples)
    except ValueError as error:
        cause = shortened(" ".join(str(error).split()), 100)
        return PYSHACL, slow_notice(f"the native SHACL engine cannot use a shape ({cause})")
    return NATIVE, None


def slow_notice(cause: str) -> str:
    return f"{cause}, so pySHACL checks everything, which is much slower"


def missed_notice(missed: Finding) -> str:
    return slow_notice(f"the native SHACL engine missed a finding of {missed.shape}")


def check(turtle: str, shapes: Shapes, engine: str) -> list[Finding]:
    """The findings in a fixed order. NATIVE leaves house rules that it is not trusted with to pySHACL."""
    if engine == PYSHACL:
        findings = pyshacl_findings(turtle, shapes)
    elif shapes.needs_pyshacl:
        built_in, house_rules = shapes.split()
        findings = pyshacl_findings(turtle, house_rules)
        findings += native_findings(turtle, built_in) if built_in.targets else []
    else:
        findings = native_findings(turtle, shapes)
    return sorted(set(findings))


def missed_by_native(turtle: str, shapes: Shapes) -> list[Finding]:
    """What pySHACL finds and the native engine does not. The engines can spell a value differently."""
    native = {(f.focus, f.shape, f.component, f.severity) for f in check(turtle, shapes, NATIVE)}
    return [f for f in check(turtle, shapes, PYSHACL) if (f.focus, f.shape, f.component, f.severity) not in native]
