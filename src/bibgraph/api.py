"""The Python API. It prints nothing, reads no bibgraph.toml, and raises only BibgraphError.

Each function imports what it needs, so that a query does not wait for the readers and the SHACL engines.
"""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from bibgraph.errors import InputError, QueryError
from bibgraph.rdf.iris import DEFAULT_BASE

if TYPE_CHECKING:
    import rdflib

    from bibgraph import BuildResult, Problem, QueryResult, ValidationResult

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
) -> "BuildResult":
    """Map, check and write records as a publication. Each argument is the `build` command's flag of that name."""
    return _build(**locals())


def to_graph(
    records: Mapping[str, Any] | AnyPath | Iterable[Mapping[str, Any] | AnyPath],
    *,
    base: str = DEFAULT_BASE,
    abstracts: bool = False,
    predictions: str = "all",
    mapping: AnyPath | None = None,
    on_problem: Callable[["Problem"], object] | None = None,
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
    options = {name: value for name, value in locals().items() if name not in ("records", "on_problem")}
    import rdflib

    from bibgraph.publication.layout import DATA_FILES, data_file

    with tempfile.TemporaryDirectory() as scratch:
        given, inputs = Path(scratch, "records"), []
        with given.open("wb") as out:
            for record in [records] if isinstance(records, Mapping | str | os.PathLike) else records:
                if isinstance(record, str | os.PathLike):
                    inputs.append(Path(record))
                else:
                    out.write(_json_line(record))
        result = _build(Path(scratch, "output"), inputs=[*inputs, given], strict=not on_problem, runs="once", **options)
        if on_problem:
            for problem in result.problems():
                on_problem(problem)
        graph = rdflib.Graph(bind_namespaces="core")
        for name in DATA_FILES:
            graph.parse(result.output / data_file(name, False), format="turtle")
    return graph


def validate(
    data: "Paths | rdflib.Graph", *, shapes: Paths = (), engine: str = "auto", whole_graph: bool = False
) -> "ValidationResult":
    """Check a publication, RDF files or a graph against the built-in shapes and any of your own."""
    import rdflib

    from bibgraph.check import validate as validating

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
) -> "QueryResult":
    """Run a stored query by its name, a query file, or SPARQL text, on a publication or at an endpoint."""
    from bibgraph.sparql.results import table_of
    from bibgraph.sparql.run import run_query
    from bibgraph.sparql.stored import find_query

    if timeout is not None and not timeout > 0:
        raise QueryError("the time limit must be more than 0 seconds")
    values = {name: str(value) for name, value in (parameters or {}).items()}
    answer = run_query(find_query(os.fspath(query), _paths(queries)), values, Path(publication), endpoint, timeout)
    if not answer.is_graph:
        return table_of(answer)
    import rdflib

    return replace(table_of(answer), graph=rdflib.Graph().parse(data=answer.content, format="nt"))


def _build(output: AnyPath, **given: Any) -> "BuildResult":
    """From arguments whose paths may be text."""
    from bibgraph.pipeline import build as building
    from bibgraph.pipeline.settings import Settings

    for name in given.keys() & {"inputs", "shapes", "queries"}:
        given[name] = _paths(given[name])
    for name in given.keys() & {"corrections", "mapping", "authorities", "registry", "staff", "units"}:
        given[name] = None if given[name] is None else Path(given[name])
    return building.build(Settings(output=Path(output), **given))


def _paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(path) for path in paths]


def _json_line(record: object) -> bytes:
    try:
        return msgspec.json.encode(dict(record) if isinstance(record, Mapping) else record) + b"\n"
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"a record is not JSON: {error}") from None
