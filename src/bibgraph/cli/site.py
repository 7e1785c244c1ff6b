"""bibgraph site"""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from bibgraph.cli import options
from bibgraph.cli.terminal import progress_bars, say
from bibgraph.errors import counted

if TYPE_CHECKING:
    from bibgraph.web.site.write import SiteResult


@click.command(short_help="Write a publication as a static site.")
@options.publication
@click.option("-o", "--output", type=options.PATH, default="site", show_default=True, help="The site's folder.")
@options.queries
@options.jobs
def site(folder: Path, output: Path, queries: tuple[Path, ...], jobs: int | None) -> None:
    """Write a site for any static host, with a page for every IRI under the publication's base.

    An older site in the folder is replaced. Files that this command did not write are kept.
    """
    from bibgraph.addresses.published import refuse_to_drop_redirects
    from bibgraph.publication.folder import Publication
    from bibgraph.web.site.write import write_site

    with Publication(folder) as publication:
        refuse_to_drop_redirects(output, publication)
    with progress_bars() as progress:
        result = write_site(folder, output, queries=queries, jobs=jobs, progress=progress)
    tell_site(result)


def tell_site(result: "SiteResult") -> None:
    from bibgraph.web.site.folder import site_size

    for notice in result.notices:
        say(f"Note: {notice}.")
    size = f"{site_size(result.folder) / 10**6:,.1f} MB"
    say(f"Wrote {counted(result.pages, 'page')} in {result.folder} ({size}), to be hosted at {result.base}")
