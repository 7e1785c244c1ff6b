"""bibgraph query"""

import sys
from pathlib import Path

import click

from bibgraph.cli import options
from bibgraph.cli.terminal import counted, print_table, progress_bars, say


@click.command(short_help="Run a stored or given SPARQL query.")
@click.argument("name", metavar="NAME|FILE|-", required=False)
@options.publication
@click.option("-p", "--param", "assignments", metavar="NAME=VALUE", multiple=True, help="A parameter. Can be repeated.")
@click.option("--list", "listing", is_flag=True, help="List the stored queries.")
@click.option(
    "-f",
    "--format",
    type=click.Choice(["table", "csv", "tsv", "json", "xml", "turtle"]),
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
    from bibgraph.config.tables import load_tables
    from bibgraph.sparql.results import formatted, shown, table_of
    from bibgraph.sparql.run import run_query
    from bibgraph.sparql.stored import find_query, load_queries, read_query

    if listing:
        rows = (
            (found.name, " ".join(p.name if p.required else f"[{p.name}]" for p in found.parameters), found.summary)
            for found in load_queries(queries).values()
        )
        print_table(("name", "parameters", "question"), rows)
        return
    if not name:
        raise click.UsageError("name a query; --list shows the stored ones")
    if not all("=" in assignment for assignment in assignments):
        raise click.UsageError("give each parameter as NAME=VALUE, such as -p doi=10.1145/3468044.3468053")
    values = {key: value for key, _, value in (assignment.partition("=") for assignment in assignments)}
    wanted = read_query("query", sys.stdin.buffer.read()) if name == "-" else find_query(name, queries)
    if wanted.guess:
        say(f"Note: {wanted.name} is not UTF-8, and was read as {wanted.guess}; save it as UTF-8.")
    with progress_bars() as progress:
        answer = run_query(wanted, values, folder, endpoint, timeout, progress)
    format = format or ("turtle" if answer.is_graph else "table")
    if format == "table":
        table = table_of(answer)
        print_table(table.columns, ([shown(value) for value in row.values()] for row in table.rows))
        if sys.stdout.isatty():
            say(counted(len(table.rows), "row"))
    else:
        sys.stdout.buffer.write(formatted(answer, format, load_tables().prefixes if answer.is_graph else None))
