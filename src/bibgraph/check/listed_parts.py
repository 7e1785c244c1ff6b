"""Checking a work's references, roles and citations, which are most of its triples, by patterns made from the shapes.

What a pattern matches has passed. The engine gets all else, and gets a whole kind of part if a shape asks more of it
than a pattern can show.
"""

import re
from collections import defaultdict
from functools import lru_cache

from pyoxigraph import RdfFormat, parse

from bibgraph.check.shape_graph import Node, ShapeGraph
from bibgraph.check.unread_text import OWN_NODE, PLAIN_IRI, PLAIN_VALUES, any_of, reads_anything
from bibgraph.config.tables import Tables
from bibgraph.rdf.namespaces import RDF_TYPE, SH, XSD
from bibgraph.rdf.turtle import NEXT_OBJECT, NEXT_TRIPLE, Form
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.system.patterns import possessive

_Constraints = set[tuple[str, str]]  # parameters of SHACL with their values

_NO_CONSTRAINTS = (RDF_TYPE, "targetClass", "path", "severity", "message")
_MET_BY_ONE_VALUE = {("minCount", "1"), ("maxCount", "1")}
_MET_BY_IRI = {("nodeKind", SH + "IRI"), ("nodeKind", SH + "BlankNodeOrIRI")}
_MET_BY_POSITION = {("datatype", XSD + "integer"), ("minInclusive", "1")}


def without_conforming_parts(work: bytes, shapes: str, tables: Tables) -> bytes:
    """`work` is one work's Turtle as the writer makes it, and `shapes` is N-Triples. The findings stay the same."""
    if reads_anything(shapes):
        return work
    parts, iri_lists = _patterns(shapes, tables)
    rest, passed = work, []
    for list_start, part in parts:
        pieces = part.split(rest)
        if subjects := pieces[1::2]:
            rest = b"".join(pieces[::2]).replace(list_start + NEXT_OBJECT.encode().join(subjects) + b" ", b"", 1)
            passed += subjects
    # A part has passed only if nothing else describes it or refers to it.
    if len(distinct := set(passed)) < len(passed) or not distinct.isdisjoint(re.findall(OWN_NODE.encode(), rest)):
        return work
    return iri_lists.sub(b"", rest)


@lru_cache(maxsize=4)
def _patterns(shapes: str, tables: Tables) -> tuple[list[tuple[bytes, re.Pattern[bytes]]], re.Pattern[bytes]]:
    """Gives two things: for references and for roles, the text that begins the work's list of them and the pattern
    of one that conforms; and the pattern of a conforming list of cited works or authors.
    """
    graph, vocabulary = ShapeGraph(quad.triple for quad in parse(shapes, RdfFormat.N_TRIPLES)), vocabulary_of(tables)
    asked_of: defaultdict[str, _Constraints] = defaultdict(set)  # what the shapes ask of each term that they name
    for shape, name, value in graph.triples():
        asked_of[value.value] |= _constraints(graph, shape) if name == SH + "path" else {(name, "")}
    of_work, parts = vocabulary.works["other"].properties, []
    for field in ("reference", "role"):
        form = vocabulary.forms[field]
        always_met = _MET_BY_IRI | {("class", tables.expanded(name)) for name in form.classes}
        for name in of_work[field][:1]:
            if asked_of[tables.expanded(name)] <= always_met and (part := _conforming_node(form, graph, tables)):
                parts.append((f";{NEXT_TRIPLE}{name} ".encode(), part))
    listing = of_work["cites"] + of_work["author"]
    names = {f"{name} " for name in listing if asked_of[tables.expanded(name)] <= _MET_BY_IRI}
    iri_list = rf";{NEXT_TRIPLE}{any_of(sorted(names))}{PLAIN_IRI}(?:{NEXT_OBJECT}{PLAIN_IRI})*+ (?=[;.]\n)"
    return parts, possessive(iri_list.encode())


def _conforming_node(form: Form, graph: ShapeGraph, tables: Tables) -> re.Pattern[bytes] | None:
    """The pattern of a node that breaks no shape, with its subject as the one group."""
    classes = set(map(tables.expanded, form.classes))
    properties = {tables.expanded(name): name for names in form.properties.values() for name in names}
    asked: defaultdict[str, _Constraints] = defaultdict(set)  # by property
    for shape in graph.nodes:
        targeted = {value.value for value in graph.values(shape, "targetSubjectsOf", "targetObjectsOf")}
        if targeted & {RDF_TYPE, *properties}:
            return None
        if any(value.value in classes for value in graph.values(shape, "targetClass")):
            if graph.values(shape, "path") or any(name != "property" for name, _ in _constraints(graph, shape)):
                return None
            for inner in graph.values(shape, "property"):
                asked[graph.values(inner, "path")[0].value] |= _constraints(graph, inner)
    unread = sorted(f"{name} " for iri, name in properties.items() if iri not in asked)
    unread_lines = f"(?: ;{NEXT_TRIPLE}{any_of(unread)}{PLAIN_VALUES})*+" if unread else ""
    node = rf"\n({OWN_NODE}){re.escape(form.head)}"
    for iri in filter(asked.__contains__, properties):
        if asked[iri] <= _MET_BY_ONE_VALUE | _MET_BY_IRI:
            value = f"(?:{PLAIN_IRI}|{any_of(sorted(prefix + ':' for prefix in tables.prefixes))}[A-Za-z]++)"
        elif asked[iri] <= _MET_BY_ONE_VALUE | _MET_BY_POSITION:
            value = "[1-9][0-9]{0,8}"
        else:
            return None
        lines = f" ;{NEXT_TRIPLE}{re.escape(properties[iri])} {value}{unread_lines}"
        node += lines if ("minCount", "1") in asked[iri] else f"(?:{lines}|)"
    return possessive(rf"{node} \.(?=\n)".encode()) if asked.keys() <= properties.keys() else None


def _constraints(graph: ShapeGraph, shape: Node) -> _Constraints:
    stated = graph.properties(shape).items()
    return {(name, value.value) for name, values in stated if name not in _NO_CONSTRAINTS for value in values}
