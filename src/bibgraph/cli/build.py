"""bibgraph build"""

from collections import Counter
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from bibgraph.cli import options
from bibgraph.cli.terminal import problem_line, progress_bars, say
from bibgraph.errors import counted

if TYPE_CHECKING:
    from bibgraph.config.project import Project
    from bibgraph.pipeline.report import BuildResult

_SHOWN = 10


@click.command(short_help="Map records, check them, and write a publication.")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=options.PATH)
@click.option(
    "-o", "--output", type=options.PATH, default="output", show_default=True, help="The publication's folder."
)
@click.option("--base", metavar="IRI", help="The address at which you will publish.")
@click.option("--title", help="The dataset's name.")
@click.option("--description", help="A sentence or two about the dataset.")
@click.option("--publisher", help="Who publishes the dataset.")
@click.option("--license", metavar="URL", help="The dataset's licence.")
@click.option("--answers/--no-answers", help="Also write the answer to each stored query that needs no parameter.")
@click.option("--strict/--no-strict", help="Publish nothing if a record is set aside or a shape is violated.")
@click.option("--gzip/--no-gzip", help="Compress the data files.")
@click.option("--abstracts/--no-abstracts", help="Publish abstracts, which may be under copyright.")
@click.option(
    "--predictions",
    type=click.Choice(["all", "labels", "none"]),
    default="all",
    show_default=True,
    help="Which machine predictions to publish. Labels leaves out the scores.",
)
@click.option("--from", "format", metavar="FORMAT", help="The format of every input, instead of recognising it.")
@click.option("--encoding", metavar="NAME", help="The code page of text that is not UTF-8, instead of guessing it.")
@click.option("--corrections", type=options.PATH, help="A CSV file of local corrections.")
@click.option(
    "--link/--no-link", default=True, help="Link institutions, funders, venues, people, references and duplicates."
)
@click.option("--authorities", type=options.PATH, help="A CSV file that says what names and ids stand for.")
@click.option("--registry", type=options.PATH, help="ROR's data dump, to link institutions and funders by name.")
@click.option("--mapping", type=options.PATH, help="A folder of tables that override the built-in mapping.")
@options.shapes
@options.queries
@options.engine
@options.jobs
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
@click.option("--force", is_flag=True, help="In a project, publish even if over a tenth of the works would vanish.")
@click.pass_obj
def build(project: "Project | None", /, base: str | None, force: bool, **given: Any) -> None:
    """Map records, check them, and write a publication.

    Each INPUT is a file, a folder, a tar or zip file, or - for standard input. Formats are recognised by content.
    """
    from bibgraph.pipeline.build import build as run
    from bibgraph.pipeline.options import BuildOptions
    from bibgraph.rdf.iris import DEFAULT_BASE

    # Only the project file names inputs, and its names hold for files that are given here too.
    given["named_inputs"] = (click.get_current_context().default_map or {}).get("named_inputs", ())
    asked = BuildOptions(base=base or DEFAULT_BASE, **given)
    with progress_bars() as progress:
        if project:
            from bibgraph.changes.guard import guarded_build

            result, _ = guarded_build(project, asked, progress, force=force, lists_changes=False)
        else:
            result = run(asked, progress)
    tell_built(result, base)
    raise click.exceptions.Exit(0 if result.ok else 1)


def tell_built(result: "BuildResult", base: str | None) -> None:
    from bibgraph.rdf.iris import DEFAULT_BASE

    if not base:
        say(f"IRIs are minted under {DEFAULT_BASE}; give your own address as the base before you publish.")
    for name, reason in islice(result.skipped.items(), _SHOWN):
        say(f"Skipped {name} ({reason}).")
    if len(result.skipped) > _SHOWN:
        say(f"Skipped {len(result.skipped) - _SHOWN} more, which report.json names.")
    for notice in result.notices:
        say(f"Note: {notice}.")
    _tell_problems(result)
    _tell_links(result)
    fates = {"merged": result.merged, "set aside": result.rejected, "excluded": result.excluded}
    records = ", ".join(
        [counted(result.read, "record") + " read", *(f"{n:,} {fate}" for fate, n in fates.items() if n)]
    )
    say(
        f"Published {counted(result.works, 'work')} as "
        f"{counted(result.triples, 'triple')} in {result.output} ({records})."
    )


def _tell_links(result: "BuildResult") -> None:
    shares = [
        f"{share['linked']:,} of {share['total']:,} {kind} ({100 * share['linked'] // share['total']}%)"
        for kind, share in result.links.items()
        if share["total"]
    ]
    if shares:
        say(f"Linked {', '.join(shares)}.")


def _tell_problems(result: "BuildResult") -> None:
    """All of them if they are few. Else the first that set something aside, and one warning of each kind."""
    from bibgraph.model.problem import SERIOUS, Problem

    shown: list[Problem] = list(islice(result.problems(), _SHOWN + 1))
    counts: Counter[str] = Counter()
    is_many = len(shown) > _SHOWN
    if is_many:
        firsts: dict[str, Problem] = {}
        for problem in (problem for problem in result.problems() if problem.severity not in SERIOUS):
            counts[problem.kind] += 1
            firsts.setdefault(problem.kind, problem)
        shown = [problem for problem in shown[:_SHOWN] if problem.severity in SERIOUS]
        shown += [firsts[kind] for kind, _ in counts.most_common(_SHOWN)]
    for problem in shown:
        others = counts[problem.kind] - 1 if problem.severity not in SERIOUS else 0
        say(problem_line(problem) + (f" (and {others:,} more of this kind)" if others > 0 else ""))
    if shown:
        say(
            f"{'All' if is_many else 'These'} are in {result.output / 'problems.csv'}: "
            f"{counted(result.violations, 'violation')}, {counted(result.warnings, 'warning')}."
        )
