"""What an engine reports, in terms that do not depend on the engine."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bibgraph.check.shapes import Shapes
from bibgraph.rdf.namespaces import SH

RESULT_PROPERTIES = ("focusNode", "sourceShape", "sourceConstraintComponent", "resultPath", "value", "resultSeverity")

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


def finding_of(shapes: Shapes, terms: Iterable[str], message: str = "") -> Finding:
    """`terms` are the values of RESULT_PROPERTIES. `message` replaces that of the shape."""
    focus, shape, component, path, value, severity = terms
    component = re.split("[#/]", component.strip("<>"))[-1].removesuffix("ConstraintComponent")
    name = shapes.name(shape)
    level = {SH + "Warning": "warning", SH + "Info": "info"}.get(severity.strip("<>"), "violation")
    message = message or shapes.messages.get(shape, "")
    message = message or f"breaks the {component} rule of {shapes.title(name)}"
    return Finding(focus, name, component, path if _ONE_IRI.fullmatch(path) else "", value, level, message)
