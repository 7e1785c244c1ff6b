"""Checking RDF that is already written: any files as one graph, or a publication block by block."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from pyoxigraph import Triple

from bibgraph.check.coverage import count_in_triples
from bibgraph.check.engines import NATIVE, PYSHACL, check, choose_engine
from bibgraph.check.rdf_files import rdf_files, read_triples
from bibgraph.check.shapes import Shapes, load_shapes
from bibgraph.check.validate_blocks import validate_blocks
from bibgraph.check.wording import as_problem, plain
from bibgraph.config.tables import load_tables
from bibgraph.errors import InputError
from bibgraph.model.problem import SERIOUS, Place, Problem, problem_at
from bibgraph.publication.folder import Publication, read_report
from bibgraph.publication.layout import DATA_FILES, DATASET
from bibgraph.system.progress import Progress, no_progress
from bibgraph.system.switch import settle

# Up to this size pySHACL takes about a second, so the authority itself does the check.
_SMALL_GRAPH = 5000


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
    shapes = load_shapes(own_shapes)
    engine, notice = choose_engine(wanted, shapes)
    notices = [notice] if notice else []
    if not paths:
        raise InputError("name at least one RDF file or publication to validate")
    if len(paths) == 1 and not whole_graph and _is_publication(paths[0]):
        with Publication(paths[0]) as publication:
            if publication.is_as_built():
                problems, checked = validate_blocks(publication, shapes, engine, progress)
                return ValidationResult(problems=tuple(problems), checked=checked, notices=tuple(notices))
        notices.append(f"{paths[0]} was edited after it was built, so it is checked as one graph, in memory")
    problems, checked = _as_one_graph([file for path in paths for file in _files(path)], shapes, engine)
    return ValidationResult(problems=tuple(problems), checked=checked, notices=tuple(notices))


def _is_publication(path: Path) -> bool:
    settle(path)
    return read_report(path) is not None


def _files(path: Path) -> list[Path]:
    if not _is_publication(path):
        return rdf_files(path)
    with Publication(path) as publication:
        return [
            path / name for name in (*map(publication.file_name, DATA_FILES), DATASET) if name in publication.files()
        ]


def _as_one_graph(files: Sequence[Path], shapes: Shapes, engine: str) -> tuple[list[Problem], dict[str, int]]:
    by_file = {str(file): list(read_triples(file, f"f{number}")) for number, file in enumerate(files)}
    triples = list(chain.from_iterable(by_file.values()))
    checked = count_in_triples(shapes, triples)
    findings = check(
        "".join(f"{triple} .\n" for triple in triples),
        shapes,
        PYSHACL if engine == NATIVE and len(triples) <= _SMALL_GRAPH else engine,
    )
    foci = {finding.focus for finding in findings}
    homes = {str(t.subject): file for file, own in reversed(by_file.items()) for t in own if str(t.subject) in foci}
    prefixes = load_tables().prefixes
    problems = [as_problem(f, Place(homes.get(f.focus, "")), plain(f.focus), None, prefixes) for f in findings]
    if not findings and not any(checked.values()):
        problems.append(problem_at(Place(str(files[0])), "error", "nothing-checked", _why_nothing_matched(triples)))
    return problems, dict(sorted(checked.items()))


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
