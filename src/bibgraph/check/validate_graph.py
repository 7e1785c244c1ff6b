"""Checking any RDF files as one graph."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from heapq import nsmallest
from itertools import chain
from pathlib import Path

from pyoxigraph import Literal, Triple

from bibgraph.check.coverage import focus_nodes
from bibgraph.check.engines import NATIVE, PYSHACL, check, missed_by_native, missed_notice, slow_notice
from bibgraph.check.rdf_files import read_triples
from bibgraph.check.shapes import Shapes
from bibgraph.check.trust import is_plain
from bibgraph.check.wording import as_problem, plain
from bibgraph.config.tables import load_tables
from bibgraph.errors import shortened
from bibgraph.model.problem import Place, Problem, problem_at

_SAMPLE_NODES = 3  # for each shape
_SAMPLE_TRIPLES = 1500


def check_files(files: Sequence[Path], shapes: Shapes, engine: str) -> tuple[list[Problem], dict[str, int], list[str]]:
    """The problems, how many nodes each shape checked, and notices."""
    by_file = {str(file): list(read_triples(file, f"f{number}")) for number, file in enumerate(files)}
    triples = list(chain.from_iterable(by_file.values()))
    nodes = focus_nodes(shapes, triples)
    notice = _why_not_native(triples, shapes, nodes.values()) if engine == NATIVE else None
    findings = check(_ntriples(triples), shapes, PYSHACL if notice else engine)
    foci = {finding.focus for finding in findings}
    homes = {str(t.subject): file for file, own in reversed(by_file.items()) for t in own if str(t.subject) in foci}
    problems = [as_problem(f, Place(homes.get(f.focus, "")), plain(f.focus), None, _prefixes()) for f in findings]
    # focus_nodes cannot count all that these targets select, so a count of 0 proves nothing.
    uncounted = any(kind in ("target", "targetNode") for targets in shapes.targets.values() for kind, _ in targets)
    if not findings and not any(nodes.values()) and not (uncounted and triples):
        problems.append(problem_at(Place(str(files[0])), "error", "nothing-checked", _why_nothing_matched(triples)))
    return problems, {shape: len(nodes[shape]) for shape in sorted(nodes)}, [notice] if notice else []


@cache
def _prefixes() -> Mapping[str, str]:
    return load_tables().prefixes


def _ntriples(triples: Iterable[Triple]) -> str:
    return "".join(f"{triple} .\n" for triple in triples)


def _why_not_native(triples: Sequence[Triple], shapes: Shapes, foci: Iterable[set[object]]) -> str | None:
    """A notice, if the native engine is not to be trusted with this graph."""
    text = shapes.ntriples
    for triple in triples:
        if isinstance(value := triple.object, Literal) and not is_plain(value) and str(triple.predicate) in text:
            return slow_notice(f"the engines may differ on the literal {shortened(str(value), 100)}")
    missed = missed_by_native(_ntriples(_sample(triples, foci)), shapes)
    return missed_notice(missed[0]) if missed else None


def _sample(triples: Sequence[Triple], foci: Iterable[set[object]]) -> Sequence[Triple]:
    """A few focus nodes of each shape, and what is nearest to them."""
    if len(triples) <= _SAMPLE_TRIPLES:
        return triples
    by_subject: defaultdict[object, list[Triple]] = defaultdict(list)
    for triple in triples:
        by_subject[triple.subject].append(triple)
    queue, sample = [node for nodes in foci for node in nsmallest(_SAMPLE_NODES, nodes, key=str)], list[Triple]()
    for node in queue:
        own = by_subject.pop(node, [])[: _SAMPLE_TRIPLES - len(sample)]
        sample += own
        queue.extend(triple.object for triple in own)
    return sample


def _why_nothing_matched(triples: Sequence[Triple]) -> str:
    if not triples:
        cause = "there are no triples"
    elif any(
        triple.predicate.value.startswith("http://schema.org/") or str(triple.object).startswith("<http://schema.org/")
        for triple in triples
    ):
        cause = (
            "the data uses http://schema.org/ and the shapes use https://schema.org/, "
            "which is another IRI; change the prefix"
        )
    else:
        cause = (
            "no node has a class that a shape targets, "
            "such as bg:Publication or schema:ScholarlyArticle; add shapes with --shapes"
        )
    return f"no shape matched any node, so nothing was checked: {cause}"
