"""How many nodes each shape checked. Shapes that match nothing would otherwise "conform"."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from pyoxigraph import Quad, Triple

from bibgraph.check.shapes import Shapes
from bibgraph.rdf.namespaces import BG_SHAPE, RDF_TYPE, SUBCLASS_OF


def idle_shapes(checked: Mapping[str, int]) -> list[str]:
    """A notice for each house rule that checked no node."""
    own = (shape for shape, count in checked.items() if not count and not shape.startswith(BG_SHAPE))
    return [f"the shape {shape} matched no node, so it checked nothing; check its target" for shape in sorted(own)]


def count_by_classes(shapes: Shapes, nodes: Mapping[frozenset[str], int]) -> Counter[str]:
    """The quick way, for class targets: from how many nodes have each set of classes."""
    counts: Counter[str] = Counter()
    for shape, targets in shapes.targets.items():
        wanted = {term[1:-1] for _, term in targets}
        counts[shapes.name(shape)] += sum(count for classes, count in nodes.items() if classes & wanted)
    return counts


def count_in_triples(shapes: Shapes, triples: Iterable[Triple | Quad]) -> Counter[str]:
    return Counter({shape: len(nodes) for shape, nodes in focus_nodes(shapes, triples).items()})


def focus_nodes(shapes: Shapes, triples: Iterable[Triple | Quad]) -> dict[str, set[object]]:
    """By the shape's name. A target that is a SPARQL query is left out, since only the engine knows what it selects."""
    wanted = {target for targets in shapes.targets.values() for target in targets}
    by_property = {term[1:-1] for kind, term in wanted if kind in ("targetSubjectsOf", "targetObjectsOf")}
    named = {term for kind, term in wanted if kind == "targetNode"}
    found: defaultdict[tuple[str, str], set[object]] = defaultdict(set)
    subclasses = defaultdict(set)
    for triple in triples:
        predicate = triple.predicate.value
        if predicate == RDF_TYPE:
            found["targetClass", str(triple.object)].add(triple.subject)
        elif predicate == SUBCLASS_OF:
            subclasses[str(triple.object)].add(str(triple.subject))
        if predicate in by_property:
            found["targetSubjectsOf", f"<{predicate}>"].add(triple.subject)
            found["targetObjectsOf", f"<{predicate}>"].add(triple.object)
        if named and str(triple.subject) in named:
            found["targetNode", str(triple.subject)].add(triple.subject)
    nodes: dict[str, set[object]] = {}
    for shape, targets in shapes.targets.items():
        reached = [target for target in targets if target[0] != "target"]
        for kind, term in reached:
            if kind == "targetClass":
                reached.extend({(kind, subclass) for subclass in subclasses[term]} - set(reached))
        if reached or not targets:
            nodes.setdefault(shapes.name(shape), set()).update(*(found[target] for target in reached))
    return nodes
