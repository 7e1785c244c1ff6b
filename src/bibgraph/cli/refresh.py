"""bibgraph refresh"""

from contextlib import closing
from typing import TYPE_CHECKING

import click

from bibgraph.cli import options
from bibgraph.cli.build import tell_built
from bibgraph.cli.harvest import tell_harvested
from bibgraph.cli.site import tell_site
from bibgraph.cli.terminal import printable, progress_bars, say
from bibgraph.errors import InputError

if TYPE_CHECKING:
    from bibgraph.config.project import Project
    from bibgraph.refresh import Step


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
