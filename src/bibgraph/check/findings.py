"""What a check gives: its findings, as problems and as a SHACL report, and how many nodes each shape checked."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from pyoxigraph import Literal, Quad, RdfFormat, Triple, parse

from bibgraph.check.shapes import Shapes
from bibgraph.model.identity import key_hash
from bibgraph.model.problem import Place, Problem, problem_at
from bibgraph.rdf.namespaces import BG_SHAPE, RDF_TYPE, SH, SUBCLASS_OF

RESULT_PROPERTIES = ("focusNode", "sourceShape", "sourceConstraintComponent", "resultPath", "value", "resultSeverity")

_ONE_IRI = re.compile("<[^<>]*>")
_PROPERTY = re.compile(r"\n    ([^ ]+) ")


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


def as_problem(
    finding: Finding, place: Place, work: str, own_prefix: str | None, prefixes: Mapping[str, str]
) -> Problem:
    """`own_prefix` is what the IRIs of the work's parts begin with, so that a part is named in short."""
    focus, path = plain(finding.focus), plain(finding.path)
    part = focus.removeprefix(own_prefix) if own_prefix and focus.startswith(own_prefix) else ""
    path = next((f"{name}:{path[len(iri) :]}" for name, iri in prefixes.items() if path.startswith(iri)), path)
    field = " ".join(filter(None, ("" if part == "id" else part, path)))
    kind = finding.shape.replace("#", "/").rpartition("/")[2]
    return problem_at(
        place, finding.severity, kind, finding.message, work=work, field=field, value=plain(finding.value)
    )


def plain(term: str) -> str:
    """An N-Triples term without its syntax."""
    if term.startswith('"'):
        return str(next(parse(f"<a:a> <a:a> {term} .", RdfFormat.N_TRIPLES, lenient=True)).object.value)
    return term[1:-1] if term.startswith("<") else term


def report_start(address: str, conforms: bool) -> str:
    """As SHACL defines it, a graph conforms only if there is no result at all, not even a warning."""
    return (
        f"@base <{address}> .\n@prefix sh: <{SH}> .\n\n<#report> a sh:ValidationReport "
        f";\n    sh:conforms {str(conforms).lower()} .\n"
    )


def report_result(finding: Finding) -> str:
    subject = f"<#result-{key_hash(*finding)}>"
    values = {
        "resultSeverity": f"sh:{finding.severity.title()}",
        "focusNode": finding.focus,
        "resultPath": finding.path,
        "value": finding.value,
        "sourceShape": f"<{finding.shape}>" if not finding.shape.startswith("_:") else "",
        "sourceConstraintComponent": f"sh:{finding.component}ConstraintComponent",
        "resultMessage": str(Literal(finding.message)),
    }
    properties = "".join(f" ;\n    sh:{name} {value}" for name, value in values.items() if value)
    return f"\n<#report> sh:result {subject} .\n{subject} a sh:ValidationResult{properties} .\n"


def idle_shapes(checked: Mapping[str, int]) -> list[str]:
    """A notice for each house rule that checked no node."""
    own = (shape for shape, count in checked.items() if not count and not shape.startswith(BG_SHAPE))
    return [f"the shape {shape} matched no node, so it checked nothing; check its target" for shape in sorted(own)]


def count_by_targets(
    shapes: Shapes, nodes: Mapping[tuple[str, ...], int], expanded: Callable[[str], str]
) -> Counter[str]:
    """The quick way: from how many nodes have each set of classes, or of properties. `expanded` undoes a prefix."""
    iris = [(set(map(expanded, names)), count) for names, count in nodes.items()]
    counts: Counter[str] = Counter()
    for shape, targets in shapes.targets.items():
        wanted = {term[1:-1] for _, term in targets}
        counts[shapes.name(shape)] += sum(count for found, count in iris if found & wanted)
    return counts


def nodes_by_properties(blocks: Iterable[str]) -> Counter[tuple[str, ...]]:
    """How many nodes have each list of properties, in blocks as the writer makes them."""
    properties: defaultdict[tuple[int, str], list[str]] = defaultdict(list)  # by block and subject
    for number, block in enumerate(blocks):
        for node in block.removeprefix("\n").partition("\n")[2].split(" .\n")[:-1]:
            properties[number, node.split(None, 1)[0]] += _PROPERTY.findall(node)
    return Counter(map(tuple, properties.values()))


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
