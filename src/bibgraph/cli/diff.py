"""bibgraph diff"""

import sys
from pathlib import Path

import click

from bibgraph.cli import options
from bibgraph.cli.terminal import printable, progress_bars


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
