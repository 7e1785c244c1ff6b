"""The commands that make and check a publication: init, build, validate and refresh."""

from collections import Counter
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bibgraph.cli import options
from bibgraph.cli.harvest import tell_harvested
from bibgraph.cli.hosting import tell_site
from bibgraph.cli.terminal import printable, problem_line, progress_bars, say, say_notices
from bibgraph.errors import InputError, OutputError, counted, percent_of

if TYPE_CHECKING:
    from bibgraph.config.project import Project
    from bibgraph.pipeline.report import BuildResult
    from bibgraph.refresh import Step


@click.command(short_help="Start a project folder.")
@click.argument("folder", type=options.PATH, default=".")
@click.option("--base", metavar="IRI", help="The address at which you will publish.")
def init(folder: Path, base: str | None) -> None:
    """Write a commented bibgraph.toml, a records folder, and empty corrections, staff and units into FOLDER."""
    from bibgraph.config.project import (
        CORRECTIONS_FILE,
        PROJECT_FILE,
        RECORDS_FOLDER,
        STAFF_FILE,
        UNITS_FILE,
        new_project_text,
    )
    from bibgraph.corrections.file import COLUMNS
    from bibgraph.link.staff.sheets import STAFF_COLUMNS, UNIT_COLUMNS
    from bibgraph.rdf.iris import checked_base
    from bibgraph.system.spreadsheets import csv_lines

    text = new_project_text(base and checked_base(base))
    if (folder / PROJECT_FILE).exists():
        raise OutputError(f"{folder / PROJECT_FILE} exists already; edit it, or choose another folder")
    (folder / RECORDS_FOLDER).mkdir(parents=True, exist_ok=True)
    for name, columns in ((CORRECTIONS_FILE, COLUMNS), (STAFF_FILE, STAFF_COLUMNS), (UNITS_FILE, UNIT_COLUMNS)):
        if not (folder / name).exists():
            # Without the byte-order mark, Excel would save it again in a local encoding.
            (folder / name).write_bytes(csv_lines([columns]).encode("utf-8-sig"))
    (folder / PROJECT_FILE).write_text(text, encoding="utf-8")
    say(f"Started a project. Name your sources in {folder / PROJECT_FILE}, then run `bibgraph refresh` in its folder.")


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
@click.option(
    "--encoding", metavar="NAME", help="The code page of text that is not UTF-8. Needed where it cannot be told."
)
@click.option("--corrections", type=options.PATH, help="A sheet of local corrections.")
@click.option(
    "--link/--no-link", default=True, help="Link institutions, funders, venues, people, references and duplicates."
)
@click.option("--authorities", type=options.PATH, help="A sheet that says what names and ids stand for.")
@click.option("--registry", type=options.PATH, help="ROR's data dump, to link institutions and funders by name.")
@click.option("--staff", type=options.PATH, help="A sheet of the institution's staff, to find whose the works are.")
@click.option("--units", type=options.PATH, help="A sheet of the institution and its faculties and departments.")
@click.option("--home", metavar="ROR", help="The institution's ROR id, where there is no sheet of units.")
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
    from bibgraph.pipeline.settings import Settings
    from bibgraph.rdf.iris import DEFAULT_BASE

    # Only the project file names inputs, and its names hold for files that are given here too.
    given["named_inputs"] = (click.get_current_context().default_map or {}).get("named_inputs", ())
    asked = Settings(base=base or DEFAULT_BASE, **given)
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
    say_notices(result.notices)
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
        f"{share['linked']:,} of {share['total']:,} {kind} ({percent_of(share['linked'], share['total'])}%)"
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
    say_notices(result.notices)
    for problem in sorted(result.problems, key=lambda problem: problem.severity not in SERIOUS):
        click.echo(problem_line(problem))
    severities = Counter(problem.severity for problem in result.problems)
    found = f"{counted(severities['violation'], 'violation')}, {counted(severities['warning'], 'warning')}"
    matched = sum(map(bool, result.checked.values()))
    checked = f"{counted(matched, 'shape')} made {counted(sum(result.checked.values()), 'check')} of nodes"
    say(f"{'Conforms' if result.ok else 'Does not conform'}: {found}; {checked}.")
    raise click.exceptions.Exit(0 if result.ok else 1)


@click.command(short_help="Harvest, build, show what changed, and rewrite the site.")
@click.option(
    "--force", is_flag=True, help="Publish even if the harvest fails, or over a tenth of the works would vanish."
)
@options.jobs
@click.pass_obj
def refresh(project: "Project | None", force: bool, jobs: int | None) -> None:
    """Bring the project in this folder up to date. If that looks unsafe, the old publication stays."""
    from bibgraph.refresh import refresh as run

    if project is None:
        raise InputError("there is no bibgraph.toml in this folder; start a project with `bibgraph init`")
    ok = True
    with closing(run(project, force=force, jobs=jobs, showing=progress_bars)) as steps:
        for step in steps:
            _tell(step, project)
            ok = ok and step.ok
    raise click.exceptions.Exit(0 if ok else 1)


def _tell(step: "Step", project: "Project") -> None:
    from bibgraph.refresh import BuildStep, HarvestStep

    if isinstance(step, HarvestStep):
        tell_harvested(step.sources)
        for path in step.unclaimed:
            say(f"Note: {path} is from no source in bibgraph.toml. It is published as it is, until you delete it.")
        if step.error:
            say(f"Warning: {step.error}. Building from the last complete harvest.")
    elif isinstance(step, BuildStep):
        tell_built(step.result, project.base)
        for line in step.changes:
            click.echo(printable(line))
    elif step.result:
        tell_site(step.result)
    else:
        say(f"Error: the publication is new, but the site is still the old one: {step.error}")
