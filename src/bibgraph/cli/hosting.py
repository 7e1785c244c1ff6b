"""The commands that give web pages: site, serve and review."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from bibgraph.cli import options
from bibgraph.cli.terminal import progress_bars, say, say_notices
from bibgraph.errors import InputError, counted

if TYPE_CHECKING:
    from bibgraph.config.project import Project
    from bibgraph.web.pages.appearance import Face
    from bibgraph.web.site.write import SiteResult


@click.command(short_help="Write a publication as a static site.")
@options.publication
@click.option("-o", "--output", type=options.PATH, default="site", show_default=True, help="The site's folder.")
@options.queries
@options.jobs
@click.pass_obj
def site(project: "Project | None", /, folder: Path, output: Path, queries: tuple[Path, ...], jobs: int | None) -> None:
    """Write a site for any static host, with a page for every IRI under the publication's base.

    An older site in the folder is replaced. Files that this command did not write are kept.
    """
    from bibgraph.addresses.published import refuse_to_drop_redirects
    from bibgraph.publication.folder import Publication
    from bibgraph.web.site.write import write_site

    face = _face(project)
    with Publication(folder) as publication:
        refuse_to_drop_redirects(output, publication)
    with progress_bars() as progress:
        result = write_site(folder, output, queries=queries, face=face, jobs=jobs, progress=progress)
    tell_site(result)


def _face(project: "Project | None") -> "Face":
    from bibgraph.web.pages.appearance import PLAIN_FACE, face_of

    return face_of(project.appearance) if project else PLAIN_FACE


def tell_site(result: "SiteResult") -> None:
    say_notices(result.notices)
    size = f"{result.size / 10**6:,.1f} MB"
    say(f"Wrote {counted(result.pages, 'page')} in {result.folder} ({size}), to be hosted at {result.base}")


@click.command(short_help="Serve pages, SPARQL, a query API and OAI-PMH.")
@options.publication
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any free port.")
@click.option(
    "--timeout",
    metavar="S",
    type=click.FloatRange(0, 86400, min_open=True),
    default=30,
    show_default=True,
    help="Stop a query after this many seconds.",
)
@click.option("--admin-email", metavar="ADDRESS", help="Where those who harvest /oai can write to you.")
@options.queries
@click.pass_obj
def serve(
    project: "Project | None",
    /,
    folder: Path,
    host: str,
    port: int,
    timeout: float,
    admin_email: str | None,
    queries: tuple[Path, ...],
) -> None:
    """Serve a publication until Ctrl-C: its pages with content negotiation, /sparql, /api/NAME and /oai.

    After a rebuild the server switches to the new data by itself.
    """
    from bibgraph.web.server.app import serve as run
    from bibgraph.web.server.negotiation import Limits

    with ExitStack() as loading, _until_ctrl_c("Stopped.") as started:
        progress = loading.enter_context(progress_bars())

        def ready(address: str) -> None:
            loading.close()
            started.set()
            say(f"Serving {folder} at {address} (Ctrl-C stops it).")
            if not admin_email:
                say(
                    "Note: /oai gives harvesters no address to write to; "
                    "set admin-email in bibgraph.toml, or give --admin-email."
                )

        run(
            folder,
            host,
            port,
            limits=Limits(seconds=timeout),
            queries=queries,
            face=_face(project),
            admin_email=admin_email,
            progress=progress,
            ready=ready,
            tell=say,
        )


@contextmanager
def _until_ctrl_c(farewell: str) -> Iterator[threading.Event]:
    """Once the event is set, Ctrl-C is the usual way to stop and no interruption."""
    started = threading.Event()
    try:
        yield started
    except KeyboardInterrupt:
        if not started.is_set():
            raise
        say(farewell)


@click.command(short_help="Settle doubtful links in a browser.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The port.  [default: any that is free]")
@click.option("--open/--no-open", "opens", default=True, help="Open the link in your browser.  [default: open]")
@options.jobs
@click.pass_obj
def review(project: "Project | None", port: int, opens: bool, jobs: int | None) -> None:
    """Serve this project's doubtful links on this machine until Ctrl-C, and print the link to them.

    Each answer goes at once to authorities.csv or corrections.csv.
    """
    import webbrowser

    from bibgraph.web.review.app import review as run

    if project is None:
        raise InputError("there is no bibgraph.toml in this folder; start a project with `bibgraph init`")

    def ready(link: str) -> None:
        started.set()
        say("Review at this link, which is for you alone (Ctrl-C stops it):")
        click.echo(link)
        if opens:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    with _until_ctrl_c("Stopped. Your answers are saved.") as started:
        run(port, jobs, ready)
