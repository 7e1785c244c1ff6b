"""The commands that ask a publication for something: query, export, report, compliance and diff."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bibgraph.cli import options
from bibgraph.cli.terminal import print_table, printable, progress_bars, refuse_terminal, say, say_notices
from bibgraph.errors import QueryError, counted, shortened

if TYPE_CHECKING:
    from bibgraph.sparql.evaluate import Answer

parameters = click.option(
    "-p", "--param", "assignments", metavar="NAME=VALUE", multiple=True, help="A parameter. Can be repeated."
)


def parameter_values(assignments: Iterable[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for name, equals, value in (assignment.partition("=") for assignment in assignments):
        if not equals:
            raise click.UsageError("give each parameter as NAME=VALUE, such as -p doi=10.1145/3468044.3468053")
        if values.setdefault(name.strip(), value) != value:
            raise QueryError(f"give {shortened(name)} only once")
    return values


@click.command(short_help="Run a stored or given SPARQL query.")
@click.argument("name", metavar="NAME|FILE|-", required=False)
@options.publication
@parameters
@click.option("--list", "listing", is_flag=True, help="List the stored queries.")
@click.option(
    "-f",
    "--format",
    type=click.Choice(["table", "csv", "tsv", "json", "xml", "turtle", "xlsx"]),
    help="[default: table, or turtle for a graph]",
)
@click.option(
    "--timeout",
    metavar="S",
    type=click.FloatRange(min=0, min_open=True),
    help="Stop the query after this many seconds.",
)
@click.option("--endpoint", metavar="URL", help="Ask this SPARQL server instead of the publication.")
@options.queries
def query(
    name: str | None,
    folder: Path,
    assignments: tuple[str, ...],
    listing: bool,
    format: str | None,
    timeout: float | None,
    endpoint: str | None,
    queries: tuple[Path, ...],
) -> None:
    """Run a stored query by its NAME, the query in a FILE, or the query on standard input."""
    from bibgraph.sparql.run import opened, run_query
    from bibgraph.sparql.stored import find_query, read_query

    if listing:
        _list(queries)
        return
    if not name:
        raise click.UsageError("name a query; --list shows the stored ones")
    refuse_terminal(format)
    values = parameter_values(assignments)
    wanted = read_query("query", sys.stdin.buffer.read()) if name == "-" else find_query(name, queries)
    if wanted.guess:
        say(f"Note: {wanted.name} is not UTF-8, and was read as {wanted.guess}; save it as UTF-8.")
    if wanted.name == "cross" and format in (None, "table", "xlsx"):
        from bibgraph.sparql.cross_tables import grid_of

        with progress_bars() as progress, opened(folder, endpoint, timeout, progress) as collection:
            grid = grid_of(collection, wanted, values)
        _say_notes(grid.notes)
        _show_table(*grid.table(), format)
        return
    with progress_bars() as progress:
        answer = run_query(wanted, values, folder, endpoint, timeout, progress)
    _show_answer(answer, format)


def _show_answer(answer: "Answer", format: str | None) -> None:
    from bibgraph.config.tables import load_tables
    from bibgraph.sparql.results import formatted, names_first, table_of

    _say_notes(answer.notes)
    format = format or ("turtle" if answer.is_graph else "table")
    if format not in ("table", "xlsx"):
        sys.stdout.buffer.write(formatted(answer, format, load_tables().prefixes if answer.is_graph else None))
        return
    table = table_of(answer)
    columns = names_first(table) if sys.stdout.isatty() and not answer.is_graph else table.columns
    _show_table(columns, ([row[name] for name in columns] for row in table.rows), format)
    if sys.stdout.isatty():
        say(counted(len(table.rows), "row"))


def _say_notes(notes: Iterable[str]) -> None:
    for note in notes:
        say(f"note: {note}")


def _show_table(columns: Sequence[str], rows: Iterable[Sequence[str | float | None]], format: str | None) -> None:
    from bibgraph.sparql.results import shown

    if format != "xlsx":
        print_table(columns, (list(map(shown, row)) for row in rows))
        return
    from bibgraph.system.spreadsheets import Sheet, write_workbook

    say_notices(write_workbook([Sheet("Answer", columns, rows)], sys.stdout.buffer))


def _list(own: tuple[Path, ...]) -> None:
    from bibgraph.config.tables import load_tables
    from bibgraph.sparql.narrowing import narrowing_parameters
    from bibgraph.sparql.stored import load_queries

    rows = []
    for found in load_queries(own).values():
        names = [parameter.name if parameter.required else f"[{parameter.name}]" for parameter in found.parameters]
        rows.append((found.name, " ".join([*names, *(["…"] if found.narrows else [])]), found.header.summary))
    print_table(("name", "parameters", "question"), rows)
    narrowing = ", ".join(parameter.name for parameter in narrowing_parameters(load_tables()))
    say(f"… stands for {narrowing} and the library's own fields.")


_SYNTAXES = ("ntriples", "nquads", "trig", "jsonld", "rdfxml")
_LISTS = ("html", "docx", "text")
_ALSO = {"nt": "ntriples", "nq": "nquads", "xml": "rdfxml", "rdf": "rdfxml", "bib": "bibtex", "csljson": "csl"}
_ALSO |= {"txt": "text", "word": "docx"}


class _Format(click.Choice[str]):
    """Also takes N-Triples, JSON-LD, RDF/XML, CSL-JSON and the usual file endings."""

    def convert(self, value: object, param: click.Parameter | None, ctx: click.Context | None) -> str:
        name = str(value).lower().replace("-", "").replace("/", "")
        return super().convert(_ALSO.get(name, name), param, ctx)


@click.command(short_help="Write a bibliography, a list in a citation style, or another RDF syntax.")
@options.publication
@click.option(
    "-f",
    "--format",
    type=_Format([*_SYNTAXES, "bibtex", "ris", "csl", "csv", "xlsx", *_LISTS]),
    required=True,
    help="An RDF syntax, or the format of a bibliography or of a list in a citation style.",
)
@parameters
@click.option(
    "--style",
    metavar="NAME|FILE",
    help="A list's citation style: apa, vancouver, chicago, harvard, ieee, another style of the CSL project "
    "(citationstyles.org), or a .csl file.  [default: apa]",
)
@click.option("--group-by", type=click.Choice(["year", "type"]), help="Put a list's works under headings.")
@click.option("--highlight", is_flag=True, help="In a person's list, make that person's name stand out.")
def export(
    folder: Path, format: str, assignments: tuple[str, ...], style: str | None, group_by: str | None, highlight: bool
) -> None:
    """Stream a publication to standard output.

    html, docx and text give a list for a CV or a report. A list or a bibliography takes the parameters that narrow a
    query, as in -p year=2024. N-Quads and TriG keep the data files as named graphs.
    """
    from bibgraph.publication.folder import Publication

    if format in _SYNTAXES and assignments:
        raise click.UsageError("parameters narrow a bibliography; an RDF export is always whole")
    if format not in _LISTS and (style or group_by or highlight):
        raise click.UsageError("--style, --group-by and --highlight are for the formats html, docx and text")
    refuse_terminal(format)
    with Publication(folder) as publication:
        if format in _SYNTAXES:
            from bibgraph.rdf.export import export as run

            run(publication, format, sys.stdout.buffer)
            return
        from bibgraph.bibliography.export import write_bibliography
        from bibgraph.bibliography.lists import ListWriter

        wanted = ListWriter(format, style or "apa", group_by, highlight) if format in _LISTS else format
        with progress_bars() as progress:
            notices = write_bibliography(
                publication, parameter_values(assignments), wanted, sys.stdout.buffer, progress
            )
    say_notices(notices)


@click.command(short_help="Write a report with headline figures, units, charts and the list of works.")
@options.publication
@parameters
@click.option(
    "-o", "--output", type=options.PATH, default="report.html", show_default=True, help="An .html or .xlsx file."
)
@click.option("--each-unit", is_flag=True, help="Also write a report for each unit, with its id in the file's name.")
@click.option("--no-list", is_flag=True, help="Leave out the list of works.")
@options.queries
def report(
    folder: Path, assignments: tuple[str, ...], output: Path, each_unit: bool, no_list: bool, queries: tuple[Path, ...]
) -> None:
    """Write one page that prints well, or a workbook, for any years, unit, institution, funder or person.

    It takes the parameters that narrow a query, as in -p year=2024 -p unit=Physics. A preprint and its article count
    once, unless you give -p versions=all. With units it is about your own works, unless you give -p ours=all.
    """
    from bibgraph.reports.run import write_report

    values = parameter_values(assignments)
    with progress_bars() as progress:
        written = write_report(folder, values, output, queries, progress, each_unit=each_unit, with_list=not no_list)
    say_notices(written.notices)
    for path, works in written.works.items():
        say(f"Wrote {path}, on {counted(works, 'work')}.")


@click.command(short_help="List a funder's works that are not open, and whom to ask.")
@options.publication
@parameters
@click.option(
    "-f",
    "--format",
    type=click.Choice(["table", "csv", "tsv", "json", "xml", "xlsx"]),
    default="table",
    show_default=True,
)
@options.queries
def compliance(folder: Path, assignments: tuple[str, ...], format: str, queries: tuple[Path, ...]) -> None:
    """List your own works that a funder supported and that are not open.

    Give the funder and any parameters that narrow a query, as in -p funder=Wellcome -p year=2024. Each work has its
    awards, its licence, any open version, and your corresponding author or else all your authors, with their units.
    """
    from bibgraph.reports.compliance import not_open
    from bibgraph.sparql.run import opened
    from bibgraph.sparql.stored import load_queries

    refuse_terminal(format)
    values = parameter_values(assignments)
    with progress_bars() as progress, opened(folder, progress=progress) as collection:
        answer = not_open(collection, load_queries(queries), values)
    _show_answer(answer, format)


@click.command(short_help="Say what changed between two publications.")
@click.argument("old", type=options.PATH)
@click.argument("new", type=options.PATH)
@click.option(
    "-f",
    "--format",
    type=click.Choice(["summary", "json", "sparql"]),
    default="summary",
    show_default=True,
    help="sparql is an update from OLD to NEW.",
)
@click.option("--graph", metavar="IRI", help="The named graph that the update changes.  [default: the default graph]")
def diff(old: Path, new: Path, format: str, graph: str | None) -> None:
    """List the works that were added, removed, changed or newly retracted between two publications."""
    from bibgraph.changes.compare import compared
    from bibgraph.changes.output import as_json, sparql_update, summary
    from bibgraph.publication.folder import Publication

    with Publication(old) as before, Publication(new) as after, progress_bars() as progress:
        if format == "sparql":
            sys.stdout.buffer.writelines(sparql_update(before, after, graph))
            return
        with compared(before, after, progress) as changes:
            if format == "json":
                sys.stdout.buffer.writelines(as_json(changes))
            else:
                sys.stdout.writelines(printable(line) + "\n" for line in summary(changes))
