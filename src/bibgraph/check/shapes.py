"""The built-in shapes and a user's own, as one shapes graph."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, Triple, parse

from bibgraph.check.rdf_files import rdf_files, read_triples
from bibgraph.check.reach import Reach, reach_of
from bibgraph.check.shape_graph import NIL, SHAPE_LISTS, TARGETS, Node, ShapeGraph
from bibgraph.check.trust import untrusted_feature
from bibgraph.check.well_formed import shacl_terms, shape_faults, term_faults
from bibgraph.check.xpath_patterns import portable
from bibgraph.config.built_in import data_folder
from bibgraph.errors import InputError
from bibgraph.model.fields import Field
from bibgraph.rdf.namespaces import BG, BG_SHAPE, OWL, RDF, RDF_TYPE, SH, XSD
from bibgraph.rdf.turtle import literal

# Engines rename blank nodes, so a blank shape gets an IRI by which its findings are known.
_UNNAMED = "urn:bibgraph:shape:"


@dataclass(frozen=True, eq=False)
class Shapes:
    """Shapes are keyed by their IRI in brackets, as the engines see it."""

    rules: str
    """The built-in shapes as N-Triples, less their targets."""
    own_rules: str
    """The rest of the shapes graph, likewise."""
    targets: Mapping[str, list[tuple[str, str]]]
    """For each active top-level shape, the kind (as targetClass) and term of its targets, if it has any."""
    names: Mapping[str, str]
    """For each blank shape, the IRI of the nearest named shape that holds it."""
    messages: Mapping[str, str]
    reach: Mapping[str, Reach]
    """For each shape with targets that a user wrote or added to."""
    places: Mapping[str, str]
    """For each of those: its file and name, as an error gives them."""
    needs_pyshacl: str | None
    """A feature of these shapes that the native engine is not trusted with."""

    @property
    def ntriples(self) -> str:
        targets = (f"{shape} <{SH}{kind}> {term} .\n" for shape, own in self.targets.items() for kind, term in own)
        return self.rules + self.own_rules + "".join(targets)

    def name(self, shape: str) -> str:
        return self.names.get(shape) or shape.strip("<>")

    def title(self, name: str) -> str:
        """What a message calls the shape of this name."""
        place = self.places.get(f"<{_UNNAMED}{name.removeprefix('_:')}>")
        return place.rpartition(": ")[2] if place else f"the shape {name.replace('#', '/').rpartition('/')[2]}"

    def only(self, shapes: Collection[str]) -> "Shapes":
        """The same, with the targets of all other shapes taken away."""
        return replace(
            self,
            targets={shape: targets for shape, targets in self.targets.items() if shape in shapes},
            reach={shape: reach for shape, reach in self.reach.items() if shape in shapes},
        )

    def split(self) -> tuple["Shapes", "Shapes"]:
        """The built-in shapes, and the house rules."""
        built_in = self.only(self.targets.keys() - self.reach.keys())
        return replace(built_in, own_rules="", needs_pyshacl=None), self.only(self.reach)


def load_shapes(own: Sequence[Path] = (), fields: Iterable[Field] = ()) -> Shapes:
    """`fields` are a library's own, whose shapes follow from their declarations."""
    fields = tuple(fields)
    return _read_shapes(own, fields) if own else _built_in_shapes(fields)


@lru_cache(maxsize=4)
def _built_in_shapes(fields: tuple[Field, ...]) -> Shapes:
    return _read_shapes((), fields)


def _read_shapes(own: Sequence[Path], fields: Iterable[Field]) -> Shapes:
    built_in = rdf_files(data_folder("shapes"))
    read = (triple for number, file in enumerate(built_in) for triple in read_triples(file, f"b{number}"))
    graph = ShapeGraph([*read, *field_shapes(fields)])
    files = {file: read_triples(file, f"u{number}x") for number, file in enumerate(_own_files(own))}
    triples = {file: list(found) for file, found in files.items()}
    if own and not any(t.predicate.value.startswith(SH) for found in triples.values() for t in found):
        raise InputError(f"{own[0]}: there are no SHACL shapes here; check the sh: prefix, which is {SH}")
    homes = {node: file for file, found in triples.items() for node in add_new(graph, ShapeGraph(found))}
    holders = _holders(graph)
    for file, found in triples.items():
        for node, fault in term_faults(triple for triple in found if not _is_data(graph, triple)):
            raise InputError(f"{file}: {_described(graph, holders, node)}: {fault}")
    for shape in filter(homes.__contains__, graph.shapes()):
        for fault in shape_faults(graph, shape):
            raise InputError(f"{homes[shape]}: {_described(graph, holders, shape)}: {fault}")
    import_prefixes(graph)
    for shape in graph.shapes():
        make_explicit(graph, shape)
    return _finished(graph, homes, holders)


def _is_data(graph: ShapeGraph, triple: Triple) -> bool:
    """Whether it is about an instance of a user's own class, as in a file that holds both shapes and data."""
    if not isinstance(node := triple.subject, NamedNode):
        return False
    kinds = graph.values(node, RDF_TYPE)
    if not kinds or graph.is_class(node) or any(kind.value.startswith(SH) for kind in kinds):
        return False
    return shacl_terms().isdisjoint(graph.properties(node))


def _own_files(paths: Iterable[Path]) -> list[Path]:
    return list({file.resolve(): file for path in paths for file in rdf_files(path)}.values())


def _holders(graph: ShapeGraph) -> dict[Node, Node]:
    """For each blank node, a node that refers to it: a shape, if one does."""
    holders: dict[Node, Node] = {value: node for node, _, value in graph.triples() if isinstance(value, BlankNode)}
    nested = ((inner, shape) for shape in graph.shapes() for inner in graph.nested(shape))
    return holders | {inner: shape for inner, shape in nested if isinstance(inner, BlankNode)}


def _outermost(holders: Mapping[Node, Node], node: Node) -> Node:
    seen = set()
    while node in holders and node not in seen:
        seen.add(node)
        node = holders[node]
    return node


def _described(graph: ShapeGraph, holders: Mapping[Node, Node], node: Node) -> str:
    """A shape as its author can find it in the file."""
    outer = _outermost(holders, node)
    if isinstance(outer, NamedNode):
        name = f"the shape {outer.value}"
    else:
        name = " ".join(["the unnamed shape", *(f"for {term.value}" for term in graph.values(outer, *TARGETS)[:1])])
    paths = [path.value for path in graph.values(node, "path") if isinstance(path, NamedNode)]
    return f"{name}, at {paths[0]}" if paths and node != outer else name


def _finished(graph: ShapeGraph, homes: Mapping[Node, Path], holders: Mapping[Node, Node]) -> Shapes:
    shapes = graph.shapes()
    iris: dict[Node, str] = {shape: f"<{_UNNAMED}{shape.value}>" for shape in shapes if isinstance(shape, BlankNode)}

    def term(node: Node) -> str:
        return iris.get(node) or str(node)

    # A user's shape that has no target and is part of no other is kept, so that a build says that it matched nothing.
    unused = homes.keys() - {inner for shape in shapes for inner in graph.nested(shape)}
    active = (shape for shape in shapes if not graph.is_on(shape, "deactivated"))
    roots = [shape for shape in active if graph.values(shape, *TARGETS) or shape in unused]
    own = [root for root in roots if any(shape in homes for shape in graph.with_nested([root]))]
    of_targets = {SH + kind for kind in TARGETS}
    lines = [(s, f"{term(s)} <{p}> {term(o)} .\n") for s, p, o in graph.triples() if p not in of_targets]
    own_nodes = {*homes, *shapes}.difference(graph.with_nested(root for root in roots if root not in own))
    return Shapes(
        rules="".join(line for node, line in lines if node not in own_nodes),
        own_rules="".join(line for node, line in lines if node in own_nodes),
        targets={
            term(root): [(kind, term(value)) for kind in TARGETS for value in graph.values(root, kind)]
            for root in sorted(roots, key=str)
        },
        names={iri: str(_outermost(holders, shape)).strip("<>") for shape, iri in iris.items()},
        messages={
            term(shape): min(message.value for message in messages)
            for shape in shapes
            if (messages := graph.values(shape, "message"))
        },
        reach={term(root): reach_of(graph, root) for root in own},
        places={term(root): f"{homes[root]}: {_described(graph, holders, root)}" for root in own if root in homes},
        needs_pyshacl=untrusted_feature(graph, (shape for shape in graph.with_nested(own) if shape in homes)),
    )


_HEADER = f"""
@prefix bg: <{BG}> .
@prefix sh: <{SH}> .
@prefix shape: <{BG_SHAPE}> .
@prefix xsd: <{XSD}> .
"""
_KINDS = {
    "text": ("sh:datatype xsd:string ; sh:minLength 1", "text"),
    "term": ("sh:nodeKind sh:IRI", "a term"),
    "iri": ("sh:nodeKind sh:IRI", "an IRI"),
    "integer": ("sh:datatype xsd:integer", "a whole number"),
    "date": ("sh:node shape:Date", "a date"),
    "boolean": ("sh:datatype xsd:boolean", "true or false"),
}


def field_shapes(fields: Iterable[Field]) -> list[Triple]:
    text = "".join(_shape(field) for field in fields if field.property)
    return [quad.triple for quad in parse(_HEADER + text, RdfFormat.TURTLE)]


def _shape(field: Field) -> str:
    constraint, kind = _KINDS[field.kind]
    message = f"each {field.label} must be {kind}" if field.many else f"a work has one {field.label}, which is {kind}"
    return f"""
        shape:OwnFields a sh:NodeShape ; sh:targetClass bg:Publication ; sh:property shape:field-{field.name} .
        shape:field-{field.name} a sh:PropertyShape ;
            sh:path <{field.property}> ; {constraint} ; {"" if field.many else "sh:maxCount 1 ;"}
            sh:severity sh:Violation ; sh:message {literal(message)} .
    """


def add_new(graph: ShapeGraph, added: ShapeGraph) -> list[Node]:
    """Add what the graph does not say yet, so that a copy of a shape changes nothing. Gives the nodes that changed."""
    new, repeated = [], set[Node]()
    for node, properties in added.nodes.items():
        for name, values in properties.items():
            known = [_fingerprint(graph, value, set()) for value in graph.values(node, name)]
            for value in values:
                parts: set[Node] = set()
                if known and _fingerprint(added, value, parts) in known:
                    repeated |= parts
                else:
                    new.append((node, name, value))
    new = [triple for triple in new if triple[0] not in repeated]
    for triple in new:
        graph.add(*triple)
    return [node for node, _, _ in new]


def _fingerprint(graph: ShapeGraph, node: Node, parts: set[Node]) -> str:
    """A value with all that its blank nodes say, without their labels. Those nodes are added to `parts`."""
    if not isinstance(node, BlankNode) or node in parts:
        return str(node)
    parts.add(node)
    if members := graph.items(node):
        parts.update(graph.closure([node], RDF + "rest")[:-1])
        return str([_fingerprint(graph, member, parts) for member in members])
    properties = graph.properties(node).items()
    return str(sorted((name, _fingerprint(graph, value, parts)) for name, values in properties for value in values))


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
