"""Leaving out of a document the text that no shape reads. Nine tenths of the native engine's time go into parsing."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import filterfalse

from pyoxigraph import RdfFormat, parse

from bibgraph.check.reach import reach_of
from bibgraph.check.shape_graph import TARGETS, Node, ShapeGraph
from bibgraph.config.tables import Tables
from bibgraph.model.facets import DETAILS, FACETS
from bibgraph.rdf.namespaces import BG, RDF_TYPE, SH
from bibgraph.rdf.turtle import NEXT_OBJECT, NEXT_TRIPLE, Form
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.system.patterns import possessive

# With these, a shape can read a property that it does not name.
_READS_ANYTHING = (f"<{SH}closed>", f"<{SH}select>", f"<{SH}ask>", f"<{SH}path> <{RDF_TYPE}>")
_NEXT = f" ;{NEXT_TRIPLE}"
_LINE_ENDS = r"(?= [;.]\n)"
_PLAIN_STRING = r'"[^"\\\n\r]*+"'


def without_unread_text(turtle: bytes, shapes: str, tables: Tables) -> bytes:
    """`turtle` is as the writer makes it, and `shapes` is N-Triples. The findings stay the same.

    Only what is certainly valid is dropped, so no syntax error is hidden: a class, or a string with no escape.
    """
    pattern = _reference_pattern(shapes, tables)
    # What the pattern's groups match stays, and the rest of each match goes.
    return b"".join(pattern.split(turtle)) if pattern else turtle


def without_unread_names(links: str, shapes: str, tables: Tables) -> str:
    """The same for links.ttl, where most triples are the names and gaps that summaries list."""
    pattern = _summary_pattern(shapes, tables)
    return pattern.sub("", links) if pattern else links


@lru_cache(maxsize=4)
def _summary_pattern(shapes: str, tables: Tables) -> re.Pattern[str] | None:
    unread = [
        re.escape(f"{prefix}:{facet.property.removeprefix(BG)}")
        for prefix, namespace in tables.prefixes.items()
        for facet in (*FACETS, *DETAILS)
        if namespace == BG and facet.property.startswith(BG) and f"<{facet.property}>" not in shapes
    ]
    if not unread or any(term in shapes for term in _READS_ANYTHING):
        return None
    return possessive(f"{_NEXT}(?:{'|'.join(unread)}) {_PLAIN_STRING}(?:{NEXT_OBJECT}{_PLAIN_STRING})*+{_LINE_ENDS}")


@lru_cache(maxsize=4)
def _reference_pattern(shapes: str, tables: Tables) -> re.Pattern[bytes] | None:
    """References have the most text, and over half of all triples. Thinning other nodes costs more than it saves."""
    if any(term in shapes for term in _READS_ANYTHING):
        return None
    vocabulary = vocabulary_of(tables)
    form, leading = vocabulary.forms["reference"], vocabulary.works["other"].properties["reference"]
    read = _terms_read(shapes, set(map(tables.expanded, form.classes)), set(map(tables.expanded, leading)))
    return possessive(_node_pattern(form, lambda name: tables.expanded(name) in read).encode())


def _terms_read(shapes: str, classes: set[str], leading: set[str]) -> set[str]:
    """All that is named by a shape which can get to a node of these classes, as its target or by these properties."""
    graph = ShapeGraph(quad.triple for quad in parse(shapes, RdfFormat.N_TRIPLES))

    def can_get_there(shape: Node) -> bool:
        if not (targets := graph.values(shape, *TARGETS)):
            return False
        reach = reach_of(graph, shape)
        by_target = targets != graph.values(shape, "targetClass") or any(node.value in classes for node in targets)
        return by_target or reach.anywhere or bool(reach.followed & leading)

    named = list(filter(can_get_there, graph.shapes()))
    for node in named:
        named += {value for values in graph.properties(node).values() for value in values}.difference(named)
    return {node.value for node in named}


def _node_pattern(form: Form, is_read: Callable[[str], bool]) -> str:
    """Matches a node from its classes on, for as long as its lines are simple."""
    names = list(dict.fromkeys(name for names in form.properties.values() for name in names))
    read, unread = ("|".join(map(re.escape, group(is_read, names))) or "(?!)" for group in (filter, filterfalse))
    classes = list(form.classes)
    while len(classes) > 1 and not is_read(classes[-1]):
        classes.pop()
    head = " a " + ", ".join(classes)
    kept = rf"((?:{_NEXT}(?:{read}) (?:[^ ]++{_LINE_ENDS}|{_PLAIN_STRING}{_LINE_ENDS}))*+)"
    dropped = f"(?:{_NEXT}(?:{unread}) {_PLAIN_STRING}{_LINE_ENDS})*+"
    return f"({re.escape(head)}){re.escape(form.head.removeprefix(head))}(?= ;\n)" + (kept + dropped) * 2
