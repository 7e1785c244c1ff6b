"""bibgraph serve"""

from contextlib import ExitStack
from pathlib import Path

import click

from bibgraph.cli import options
from bibgraph.cli.terminal import progress_bars, say


@click.command(short_help="Serve pages, a SPARQL endpoint and a query API.")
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
@options.queries
def serve(folder: Path, host: str, port: int, timeout: float, queries: tuple[Path, ...]) -> None:
    """Serve a publication until Ctrl-C: its pages with content negotiation, /sparql, and /api/NAME.

    After a rebuild the server switches to the new data by itself.
    """
    from bibgraph.web.server.limits import Limits
    from bibgraph.web.server.running import serve as run

    with ExitStack() as loading:
        progress, started = loading.enter_context(progress_bars()), []

        def ready(address: str) -> None:
            loading.close()
            started.append(address)
            say(f"Serving {folder} at {address} (Ctrl-C stops it).")

        try:
            run(
                folder,
                host,
                port,
                limits=Limits(seconds=timeout),
                queries=queries,
                progress=progress,
                ready=ready,
                tell=say,
            )
        except KeyboardInterrupt:
            if not started:
                raise
            say("Stopped.")
