"""Checking RDF that is already written: any files as one graph, or a publication block by block."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from heapq import nsmallest
from itertools import chain
from pathlib import Path

from pyoxigraph import Literal, Triple

from bibgraph.check.engines import NATIVE, PYSHACL, check, choose_engine, missed_by_native, missed_notice, slow_notice
from bibgraph.check.findings import as_problem, focus_nodes, idle_shapes, plain
from bibgraph.check.pieces import DataFiles, data_files_of
from bibgraph.check.rdf_files import rdf_files, read_triples
from bibgraph.check.shapes import Shapes, load_shapes
from bibgraph.check.trust import is_plain
from bibgraph.check.validate_blocks import check_blocks, check_whole, missed_in_sample
from bibgraph.config.tables import load_tables
from bibgraph.errors import InputError, shortened
from bibgraph.model.fields import Field
from bibgraph.model.problem import SERIOUS, Place, Problem, problem_at
from bibgraph.publication.folder import Publication, read_report
from bibgraph.publication.layout import DATASET
from bibgraph.system.progress import Progress, no_progress
from bibgraph.system.switch import settle
from bibgraph.system.workers import runner


@dataclass(frozen=True, kw_only=True)
class ValidationResult:
    problems: tuple[Problem, ...]
    checked: Mapping[str, int]
    """How many nodes each shape checked, by the shape's IRI."""
    notices: tuple[str, ...]

    @property
    def ok(self) -> bool:
        """Whether something was checked, and nothing violates a shape. Warnings do not count."""
        return not any(problem.severity in SERIOUS for problem in self.problems)


def validate(
    paths: Sequence[Path], own_shapes: Sequence[Path], wanted: str, whole_graph: bool, progress: Progress = no_progress
) -> ValidationResult:
    shapes = load_shapes(own_shapes, _own_fields(paths))
    engine, notice = choose_engine(wanted, shapes)
    notices = [notice] if notice else []
    if not paths:
        raise InputError("name at least one RDF file or publication to validate")
    if len(paths) == 1 and _is_publication(paths[0]):
        with Publication(paths[0]) as publication:
            if publication.is_as_built():
                return _validate_publication(data_files_of(publication), shapes, engine, whole_graph, notices, progress)
        if not whole_graph:
            notices.append(f"{paths[0]} was edited after it was built, so it is checked as one graph, in memory")
    problems, checked, more = check_files([file for path in paths for file in _files(path)], shapes, engine)
    return ValidationResult(problems=tuple(problems), checked=checked, notices=(*notices, *more, *idle_shapes(checked)))


def _validate_publication(
    files: DataFiles, shapes: Shapes, engine: str, whole_graph: bool, notices: list[str], progress: Progress
) -> ValidationResult:
    if engine == NATIVE and (missed := missed_in_sample(files, shapes)):
        engine, notices = PYSHACL, [*notices, missed_notice(missed[0])]
    if whole_graph:
        checked = check_whole(files, shapes, engine)
    else:
        with runner(None, files.size) as running:
            checked = check_blocks(files, shapes, engine, running, progress)
    problems = (
        as_problem(finding, place, plain(owner), f"{files.base}{page}#" if page else None, files.prefixes)
        for finding, place, owner, page in checked.findings
    )
    counts = dict(sorted(checked.counts.items()))
    notices = [*notices, *checked.notices, *idle_shapes(counts)]
    return ValidationResult(problems=tuple(problems), checked=counts, notices=tuple(notices))


def _own_fields(paths: Sequence[Path]) -> Iterable[Field]:
    for path in filter(_is_publication, paths):
        with Publication(path) as publication:
            return publication.tables().own_fields.values()
    return ()


def _is_publication(path: Path) -> bool:
    settle(path)
    return read_report(path) is not None


def _files(path: Path) -> list[Path]:
    if not _is_publication(path):
        return rdf_files(path)
    with Publication(path) as publication:
        return [
            path / name
            for name in (*map(publication.file_name, publication.data_files()), DATASET)
            if name in publication.files()
        ]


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
