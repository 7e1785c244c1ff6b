"""The Python API. It prints nothing, reads no bibgraph.toml, and raises only BibgraphError."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from bibgraph.check import validate as validating
from bibgraph.check.validate import ValidationResult
from bibgraph.errors import InputError, QueryError
from bibgraph.model.problem import Problem
from bibgraph.pipeline import build as building
from bibgraph.pipeline.report import BuildResult
from bibgraph.pipeline.settings import Settings
from bibgraph.publication.layout import DATA_FILES, data_file
from bibgraph.rdf.iris import DEFAULT_BASE
from bibgraph.sparql.results import QueryResult, table_of
from bibgraph.sparql.run import run_query
from bibgraph.sparql.stored import find_query

if TYPE_CHECKING:
    import rdflib

__all__ = ["BuildResult", "Problem", "QueryResult", "ValidationResult", "build", "query", "to_graph", "validate"]

AnyPath = str | os.PathLike[str]
Paths = AnyPath | Iterable[AnyPath]


def build(
    inputs: Paths,
    output: AnyPath = "output",
    *,
    base: str = DEFAULT_BASE,
    title: str | None = None,
    description: str | None = None,
    publisher: str | None = None,
    license: str | None = None,
    answers: bool = False,
    strict: bool = False,
    gzip: bool = False,
    abstracts: bool = False,
    predictions: str = "all",
    jobs: int | None = None,
    engine: str = "auto",
    corrections: AnyPath | None = None,
    mapping: AnyPath | None = None,
    shapes: Paths = (),
    queries: Paths = (),
    format: str | None = None,
    encoding: str | None = None,
    scheduler: str | None = None,
    link: bool = True,
    authorities: AnyPath | None = None,
    registry: AnyPath | None = None,
    staff: AnyPath | None = None,
    units: AnyPath | None = None,
    home: str | None = None,
) -> BuildResult:
    """Map, check and write records as a publication. Each argument is the `build` command's flag of that name."""
    return building.build(_settings(**locals()))


def to_graph(
    records: Mapping[str, Any] | AnyPath | Iterable[Mapping[str, Any] | AnyPath],
    *,
    base: str = DEFAULT_BASE,
    abstracts: bool = False,
    predictions: str = "all",
    mapping: AnyPath | None = None,
    on_problem: Callable[[Problem], object] | None = None,
    link: bool = True,
    authorities: AnyPath | None = None,
    registry: AnyPath | None = None,
    staff: AnyPath | None = None,
    units: AnyPath | None = None,
    home: str | None = None,
) -> "rdflib.Graph":
    """The triples that a build would publish, from parsed JSON records, from files, or from both.

    `on_problem` is called with each warning, and with each record that is set aside. Without it, a record that would
    be set aside raises InputError.
    """
    import rdflib

    with tempfile.TemporaryDirectory() as scratch:
        given, inputs = Path(scratch, "records"), []
        with given.open("wb") as out:
            for record in [records] if isinstance(records, Mapping | str | os.PathLike) else records:
                if isinstance(record, str | os.PathLike):
                    inputs.append(Path(record))
                else:
                    out.write(_json_line(record))
        settings = _settings(
            inputs=[*inputs, given],
            output=Path(scratch, "output"),
            base=base,
            abstracts=abstracts,
            predictions=predictions,
            mapping=mapping,
            strict=not on_problem,
            link=link,
            authorities=authorities,
            registry=registry,
            staff=staff,
            units=units,
            home=home,
            runs="once",
        )
        result = building.build(settings)
        for problem in result.problems() if on_problem else ():
            assert on_problem
            on_problem(problem)
        graph = rdflib.Graph(bind_namespaces="core")
        for name in DATA_FILES:
            graph.parse(result.output / data_file(name, False), format="turtle")
    return graph


def validate(
    data: "Paths | rdflib.Graph", *, shapes: Paths = (), engine: str = "auto", whole_graph: bool = False
) -> ValidationResult:
    """Check a publication, RDF files or a graph against the built-in shapes and any of your own."""
    import rdflib

    if not isinstance(data, rdflib.Graph):
        return validating.validate(_paths(data), _paths(shapes), engine, whole_graph)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "graph.nt")
        try:
            data.serialize(path, format="nt", encoding="utf-8")
        except Exception as error:  # rdflib raises a plain Exception for an invalid IRI
            raise InputError(f"the graph cannot be written as RDF: {error}") from None
        result = validating.validate([path], _paths(shapes), engine, True)
    return replace(result, problems=tuple(replace(problem, file="") for problem in result.problems))


def query(
    query: AnyPath,
    publication: AnyPath = "output",
    *,
    parameters: Mapping[str, str | int] | None = None,
    timeout: float | None = None,
    endpoint: str | None = None,
    queries: Paths = (),
) -> QueryResult:
    """Run a stored query by its name, a query file, or SPARQL text, on a publication or at an endpoint."""
    if timeout is not None and not timeout > 0:
        raise QueryError("the time limit must be more than 0 seconds")
    values = {name: str(value) for name, value in (parameters or {}).items()}
    answer = run_query(find_query(os.fspath(query), _paths(queries)), values, Path(publication), endpoint, timeout)
    if not answer.is_graph:
        return table_of(answer)
    import rdflib

    return replace(table_of(answer), graph=rdflib.Graph().parse(data=answer.content, format="nt"))


def _settings(output: AnyPath, **given: Any) -> Settings:
    """From arguments whose paths may be text."""
    for name in given.keys() & {"inputs", "shapes", "queries"}:
        given[name] = _paths(given[name])
    for name in given.keys() & {"corrections", "mapping", "authorities", "registry", "staff", "units"}:
        given[name] = None if given[name] is None else Path(given[name])
    return Settings(output=Path(output), **given)


def _paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def _json_line(record: object) -> bytes:
    try:
        return msgspec.json.encode(dict(record) if isinstance(record, Mapping) else record) + b"\n"
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"a record is not JSON: {error}") from None
