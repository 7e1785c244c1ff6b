"""bibgraph report"""

from pathlib import Path

import click

from bibgraph.cli import options
from bibgraph.cli.query import parameter_values, parameters
from bibgraph.cli.terminal import progress_bars, say
from bibgraph.errors import counted


@click.command(short_help="Write a report with totals, charts and the list of works.")
@options.publication
@parameters
@click.option(
    "-o", "--output", type=options.PATH, default="report.html", show_default=True, help="An .html or .xlsx file."
)
@options.queries
def report(folder: Path, assignments: tuple[str, ...], output: Path, queries: tuple[Path, ...]) -> None:
    """Write one page that prints well, or a workbook, for any years, institution, funder or person.

    It takes the parameters that narrow a query, as in -p year=2024 -p institution=KTH.
    """
    from bibgraph.reports.run import write_report

    with progress_bars() as progress:
        works, notices = write_report(folder, parameter_values(assignments), output, queries, progress)
    for notice in notices:
        say(f"Note: {notice}.")
    say(f"Wrote {output}, on {counted(works, 'work')}.")
