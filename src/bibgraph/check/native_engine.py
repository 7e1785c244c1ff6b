"""The engines in Rust: `shacl` where it has a wheel, else pyshifty, which is slower."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from pyoxigraph import BlankNode, RdfFormat, parse

from bibgraph.check.findings import RESULT_PROPERTIES, Finding, finding_of
from bibgraph.check.shapes import Shapes
from bibgraph.rdf.namespaces import SH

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
