"""bibgraph validate"""

from collections import Counter
from pathlib import Path

import click

from bibgraph.cli import options
from bibgraph.cli.terminal import problem_line, progress_bars, say
from bibgraph.errors import counted


@click.command(short_help="Check a publication or any RDF against the shapes.")
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=options.PATH)
@options.shapes
@options.engine
@click.option("--whole-graph", is_flag=True, help="Load a publication whole, for shapes that compare different works.")
def validate(paths: tuple[Path, ...], shapes: tuple[Path, ...], engine: str, whole_graph: bool) -> None:
    """Check a publication in bounded memory, or any RDF files and folders as one graph."""
    from bibgraph.check.validate import validate as run
    from bibgraph.model.problem import SERIOUS

    with progress_bars() as progress:
        result = run(paths, shapes, engine, whole_graph, progress)
    for notice in result.notices:
        say(f"Note: {notice}.")
    for problem in sorted(result.problems, key=lambda problem: problem.severity not in SERIOUS):
        click.echo(problem_line(problem))
    severities = Counter(problem.severity for problem in result.problems)
    found = f"{counted(severities['violation'], 'violation')}, {counted(severities['warning'], 'warning')}"
    matched = sum(map(bool, result.checked.values()))
    checked = f"{counted(matched, 'shape')} made {counted(sum(result.checked.values()), 'check')} of nodes"
    say(f"{'Conforms' if result.ok else 'Does not conform'}: {found}; {checked}.")
    raise click.exceptions.Exit(0 if result.ok else 1)
