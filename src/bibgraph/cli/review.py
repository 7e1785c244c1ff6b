"""The command that settles doubtful links in a browser."""

import threading
from typing import TYPE_CHECKING

import click

from bibgraph.cli import options
from bibgraph.cli.terminal import say
from bibgraph.errors import InputError

if TYPE_CHECKING:
    from bibgraph.config.project import Project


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
    started = []

    def ready(link: str) -> None:
        started.append(link)
        say("Review at this link, which is for you alone (Ctrl-C stops it):")
        click.echo(link)
        if opens:  # some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    try:
        run(port, jobs, ready)
    except KeyboardInterrupt:
        if not started:
            raise
        say("Stopped. Your answers are saved.")
