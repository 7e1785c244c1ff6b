"""Checking RDF that is already written: any files as one graph, or a publication block by block."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bibgraph.check.coverage import idle_shapes
from bibgraph.check.engines import NATIVE, PYSHACL, choose_engine, missed_notice
from bibgraph.check.pieces import DataFiles, data_files_of
from bibgraph.check.rdf_files import rdf_files
from bibgraph.check.shapes import Shapes, load_shapes
from bibgraph.check.validate_blocks import check_blocks, check_whole, missed_in_sample
from bibgraph.check.validate_graph import check_files
from bibgraph.check.wording import as_problem, plain
from bibgraph.errors import InputError
from bibgraph.model.fields import Field
from bibgraph.model.problem import SERIOUS, Problem
from bibgraph.publication.folder import Publication, read_report
from bibgraph.publication.layout import DATASET
from bibgraph.system.executors import runner
from bibgraph.system.progress import Progress, no_progress
from bibgraph.system.switch import settle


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
