"""bibgraph refresh"""

from typing import TYPE_CHECKING

import click

from bibgraph.cli import options
from bibgraph.cli.build import tell_built
from bibgraph.cli.harvest import tell_harvested
from bibgraph.cli.terminal import counted, printable, progress_bars, say
from bibgraph.errors import BibgraphError, InputError

if TYPE_CHECKING:
    from bibgraph.config.project import Project


@click.command(short_help="Harvest, build, show what changed, and rewrite the site.")
@click.option(
    "--force", is_flag=True, help="Publish even if the harvest fails, or over a tenth of the works would vanish."
)
@options.jobs
@click.pass_obj
def refresh(project: "Project | None", force: bool, jobs: int | None) -> None:
    """Bring the project in this folder up to date. If that looks unsafe, the old publication stays."""
    from pathlib import Path

    from bibgraph.changes.guard import Guard
    from bibgraph.config.project import build_settings
    from bibgraph.harvest.run import harvest as run_harvest
    from bibgraph.harvest.run import unclaimed
    from bibgraph.pipeline.build import build as run_build
    from bibgraph.pipeline.options import BuildOptions
    from bibgraph.system.locks import locked

    if project is None:
        raise InputError("there is no bibgraph.toml in this folder; start a project with `bibgraph init`")
    click.get_current_context().with_resource(locked(Path.cwd()))
    try:
        with progress_bars() as progress:
            harvested = run_harvest(project.sources, project.services, progress) if project.sources else []
        tell_harvested(harvested)
        for path in unclaimed(harvested):
            say(f"Note: {path} is from no source in bibgraph.toml. It is published as it is, until you delete it.")
        complete = not any(result.not_found for result in harvested)
    except BibgraphError as error:
        if not force:
            raise BibgraphError(
                f"{error}. The old publication stays; `bibgraph refresh --force` builds from the last complete harvest"
            ) from None
        say(f"Warning: {error}. Building from the last complete harvest.")
        complete = False
    settings = BuildOptions(jobs=jobs, **build_settings(project))
    with progress_bars() as progress:
        guard = Guard(settings.output, force, progress)
        result = run_build(settings, progress, approve=guard.approve)
    tell_built(result, project.base)
    for line in guard.summary:
        click.echo(printable(line))
    if project.site:
        from bibgraph.web.site.write import write_site

        try:
            with progress_bars() as progress:
                site = write_site(
                    settings.output, Path(project.site), queries=settings.queries, jobs=jobs, progress=progress
                )
            say(f"Wrote {counted(site.pages, 'page')} in {project.site}.")
        except BibgraphError as error:
            say(f"Error: the publication is new, but the site is still the old one: {error}")
            complete = False
    raise click.exceptions.Exit(0 if result.ok and complete else 1)
