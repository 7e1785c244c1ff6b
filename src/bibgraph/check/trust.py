"""The shapes and literals on which the native engines are shown to agree with pySHACL, which checks the rest."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from pyoxigraph import Literal

from bibgraph.check.shape_graph import ONE_SHAPE, RANGES, SHAPE_LISTS, TARGETS, Node, ShapeGraph
from bibgraph.check.xpath_patterns import is_python_only
from bibgraph.errors import shortened
from bibgraph.rdf.namespaces import RDF, RDFS, XSD, XSD_STRING

_TRUSTED = {
    *(name for name in TARGETS if name != "target"),
    *ONE_SHAPE,
    *SHAPE_LISTS,
    *RANGES,
    *("path", "class", "datatype", "nodeKind", "minCount", "maxCount", "minLength", "maxLength", "pattern", "flags"),
    *("languageIn", "uniqueLang", "equals", "disjoint", "in", "hasValue", "closed", "ignoredProperties"),
    *("qualifiedMinCount", "qualifiedMaxCount", "qualifiedValueShapesDisjoint"),
    *("severity", "message", "deactivated", "name", "description", "order", "group", "defaultValue"),
}
_DEPTH = 20  # `shacl` fails at 48
_DAY = "[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}"
# The engines differ on ill-typed literals, on rare types and on numbers of more than 18 digits.
_PLAIN_FORMS = {
    XSD + name: re.compile(form)
    for name, form in {
        "integer": "[+-]?[0-9]{1,18}",
        "decimal": r"[+-]?[0-9]{1,18}(\.[0-9]{1,18})?",
        "double": r"[+-]?[0-9]{1,18}(\.[0-9]{1,18})?([eE][+-]?[0-9]{1,2})?",
        "boolean": "true|false",
        "nonNegativeInteger": "[0-9]{1,18}",
        "anyURI": r"\S*",
        "gYear": "[0-9]{4}",
        "gYearMonth": "[0-9]{4}-(0[1-9]|1[0-2])",
        "date": _DAY,
        "dateTime": _DAY + r"T([01][0-9]|2[0-3])(:[0-5][0-9]){2}(\.[0-9]{1,6})?(Z|[+-](0[0-9]|1[0-3]):[0-5][0-9])?",
    }.items()
}


def is_plain(literal: Literal) -> bool:
    """Whether all engines take this literal for the same value."""
    datatype = literal.datatype.value
    if datatype not in _PLAIN_FORMS:
        return datatype in (XSD_STRING, RDF + "langString") or not datatype.startswith((XSD, RDF))
    if not _PLAIN_FORMS[datatype].fullmatch(literal.value):
        return False
    if datatype in (XSD + "date", XSD + "dateTime"):
        try:
            date.fromisoformat(literal.value[:10])
        except ValueError:
            return False
    return True


def untrusted_feature(graph: ShapeGraph, shapes: Iterable[Node]) -> str | None:
    """The first feature of these shapes that needs pySHACL."""
    if any(graph.values(node, "parameter") for node in graph.nodes):
        return "sh:parameter"
    return next((feature for shape in shapes for feature in _untrusted(graph, shape)), None)


def _untrusted(graph: ShapeGraph, shape: Node) -> Iterator[str]:
    yield from (f"sh:{name}" for name in graph.properties(shape) if ":" not in name and name not in _TRUSTED)
    if shape in graph.with_nested(graph.nested(shape)):
        yield "itself"
    level = {shape}
    for _ in range(_DEPTH):
        level = {inner for outer in level for inner in graph.nested(outer)}
    if level:
        yield f"shapes nested {_DEPTH} deep"
    patterns = graph.values(shape, "pattern")
    if len(patterns) > 1:
        yield "more than one sh:pattern"
    if any(is_python_only(pattern.value) for pattern in patterns):
        yield "a look-around, back-reference or word boundary in sh:pattern"
    # `shacl` closes the focus node there, where SHACL closes the values.
    if graph.values(shape, "closed") and graph.values(shape, "path"):
        yield "sh:closed beside sh:path"
    if any(datatype.value.startswith(RDFS) for datatype in graph.values(shape, "datatype")):
        yield "a class of RDFS as sh:datatype"
    for bound in graph.values(shape, *RANGES):
        if not isinstance(bound, Literal) or bound.datatype.value not in (XSD + "integer", XSD + "decimal"):
            yield "a range whose limit is no integer or decimal"
    # pySHACL lets some values that are no numbers pass a range. Under a negation that makes it the stricter engine.
    members = (member for head in graph.values(shape, "xone") for member in graph.items(head) or ())
    negated = graph.with_nested([*graph.values(shape, "not", "qualifiedValueShape"), *members])
    if any(graph.values(inner, *RANGES) for inner in negated):
        yield "a range within sh:not, sh:xone or sh:qualifiedValueShape"
    listed = (member for head in graph.values(shape, "in") for member in graph.items(head) or ())
    for value in (*graph.values(shape, "targetNode", "hasValue", *RANGES), *listed):
        if isinstance(value, Literal) and not is_plain(value):
            yield f"the literal {shortened(str(value), 100)}"
