"""bibgraph harvest"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bibgraph.cli.terminal import progress_bars, say, say_notices
from bibgraph.errors import InputError, counted, suggestion

if TYPE_CHECKING:
    from bibgraph.config.project import Project
    from bibgraph.harvest.run import Harvested


@click.command(short_help="Save records from Crossref, OpenAlex, DataCite and repositories.")
@click.argument("dois", metavar="[DOI]...", nargs=-1)
@click.option("--doi-file", metavar="FILE", help="A text file with a DOI on each line.")
@click.option("--orcid", metavar="ID", help="A person's works.")
@click.option("--ror", metavar="ID", help="An institution's works, found in OpenAlex.")
@click.option("--issn", metavar="ISSN", help="A journal's works.")
@click.option("--funder", metavar="ID", help="A funder's works, by its DOI or OpenAlex id.")
@click.option("--filter", metavar="FILTER", help="A filter in the service's own words.")
@click.option(
    "--service",
    type=click.Choice(["crossref", "openalex"]),
    help="Where to search.  [default: crossref, or openalex for --ror]",
)
@click.option(
    "--corpus", type=click.Choice(["all"]), help="Also the data sets and repository records that OpenAlex leaves out."
)
@click.option("--from-year", type=click.IntRange(1, 9999), metavar="YEAR", help="The first year of publication.")
@click.option("--until-year", type=click.IntRange(1, 9999), metavar="YEAR", help="The last year of publication.")
@click.option("--oai", metavar="ADDRESS", help="A repository's records, by OAI-PMH.")
@click.option("--set", metavar="SET", help="Only this set of the repository.")
@click.option("--metadata-prefix", metavar="PREFIX", help="The repository's format.  [default: oai_dc]")
@click.option("--name", help="The name of the file in records/. Alone, it picks one of the project's sources.")
@click.option("--mailto", metavar="ADDRESS", help="Your e-mail address, for higher limits at Crossref and DataCite.")
@click.option(
    "--registry",
    is_flag=False,
    flag_value="",
    metavar="[FILE]",
    help="Fetch ROR's newest data dump, for build.  [default: the project's registry, or ror-data.zip]",
)
@click.pass_obj
def harvest(
    project: "Project | None", /, mailto: str | None, name: str | None, registry: str | None, **wanted: Any
) -> None:
    """Save raw records into records/. With no DOI or condition, harvest the sources in bibgraph.toml.

    An interrupted harvest goes on where it stopped. Keys come from OPENALEX_API_KEY and CROSSREF_PLUS_API_TOKEN.
    """
    from msgspec.structs import replace

    from bibgraph.config.project import Project, Source
    from bibgraph.harvest.run import harvest as run
    from bibgraph.link.staff.sheets import ids_to_harvest

    project = project or Project()
    if registry is not None:
        _fetch_registry(project, registry)
        if not name and not any(wanted.values()):
            return
    sources = [source for source in project.sources if name in (None, source.name)]
    if any(wanted.values()):
        sources = [Source(name=name, **wanted)]
    elif name and not sources:
        raise InputError(
            f"the project has no source {name}{suggestion(name, (s.name for s in project.sources if s.name))}"
        )
    elif not sources:
        raise InputError(
            "nothing to harvest; give DOIs or a condition such as --ror, or list [[sources]] in bibgraph.toml"
        )
    services = replace(project.services, mailto=mailto or project.services.mailto)
    with progress_bars() as progress:
        results = run(sources, services, progress, ids_to_harvest(project, sources))
    tell_harvested(results)
    raise click.exceptions.Exit(0 if all(result.ok for result in results) else 1)


def _fetch_registry(project: "Project", file: str) -> None:
    from bibgraph.harvest.registry import fetch_registry

    path = Path(file or project.registry or "ror-data.zip")
    with progress_bars() as progress:
        release, is_new = fetch_registry(path, project.services, progress)
    say(f"Saved {release} as {path}." if is_new else f"{path} is already ROR's newest release, {release}.")
    if not project.registry or Path(project.registry) != path:
        say(f'To link with it, give build --registry {path}, or set registry = "{path}" in bibgraph.toml.')


def tell_harvested(results: Sequence["Harvested"]) -> None:
    for result in results:
        for doi in result.not_found:
            say(f"Not found at Crossref or DataCite: {doi}")
        say_notices(result.notes)
        if result.kept:
            say(
                f"Warning: the source did not give {counted(result.kept, 'record')} of the last harvest, and did not "
                f"say that any was deleted, so they stay in {result.path}. To drop them, delete that file."
            )
        resumed = ", going on from an earlier run" if result.resumed else ""
        say(f"Saved {counted(result.records, 'record')} in {result.path}{resumed}.")
