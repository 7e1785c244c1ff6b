"""Saying outright what SHACL leaves implicit, where the engines would otherwise read a shape differently."""

from pyoxigraph import BlankNode, Literal, NamedNode

from bibgraph.check.shape_graph import NIL, SHAPE_LISTS, Node, ShapeGraph
from bibgraph.check.xpath_patterns import portable
from bibgraph.rdf.namespaces import OWL, RDF, RDF_TYPE, SH


def make_explicit(graph: ShapeGraph, shape: Node) -> None:
    """The shape must be well-formed."""
    properties = graph.nodes[shape]
    if isinstance(shape, NamedNode) and graph.is_class(shape):
        graph.add(shape, "targetClass", shape)
    # pySHACL passes over a shape that has a SPARQL target and no type.
    if graph.values(shape, "target"):
        graph.add(shape, RDF_TYPE, NamedNode(SH + ("PropertyShape" if "path" in properties else "NodeShape")))
    # Only `true` turns these on, not "1"^^xsd:boolean.
    for name in ("uniqueLang", "deactivated", "qualifiedValueShapesDisjoint"):
        if not graph.is_on(shape, name):
            properties.pop(name, None)
    # pySHACL refuses sh:ignoredProperties where the shape is not closed.
    if not graph.is_on(shape, "closed"):
        properties.pop("closed", None)
        properties.pop("ignoredProperties", None)
    # These mean nothing by themselves, and pySHACL prints a warning about them.
    if not graph.values(shape, "qualifiedValueShape"):
        for name in ("qualifiedMinCount", "qualifiedMaxCount", "qualifiedValueShapesDisjoint"):
            properties.pop(name, None)
    flags = "".join(flag.value for flag in properties.pop("flags", ()))
    if patterns := [portable(pattern.value, flags) for pattern in graph.values(shape, "pattern")]:
        properties["pattern"] = [Literal(pattern) for pattern, _ in patterns]
        if flags := patterns[0][1]:
            properties["flags"] = [Literal(flags)]
    _fill_empty_lists(graph, shape)


def import_prefixes(graph: ShapeGraph) -> None:
    """pySHACL does not follow owl:imports from sh:prefixes."""
    for node in list(graph.nodes):
        for source in graph.values(node, "prefixes"):
            for imported in graph.closure([source], OWL + "imports")[1:]:
                for declaration in graph.values(imported, "declare"):
                    graph.add(source, "declare", declaration)


def _fill_empty_lists(graph: ShapeGraph, shape: Node) -> None:
    """pySHACL refuses an empty list of shapes. An empty sh:and always passes; sh:or and sh:xone always fail."""
    for name in SHAPE_LISTS:
        heads = graph.properties(shape).get(name, [])
        if NIL in heads:
            heads.remove(NIL)
            if name != "and":
                head, nothing = (BlankNode(f"{part}{len(graph.nodes)}") for part in ("list", "nothing"))
                heads.append(head)
                graph.add(head, RDF + "first", nothing)
                graph.add(head, RDF + "rest", NIL)
                graph.add(nothing, "in", NIL)
