"""The command line. Each command imports what it needs when it runs, so that `--help` stays quick."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

import click

from bibgraph.cli.asking import compliance, diff, export, query, report
from bibgraph.cli.harvest import harvest
from bibgraph.cli.hosting import review, serve, site
from bibgraph.cli.publishing import build, init, refresh, validate
from bibgraph.cli.terminal import guard_streams, say
from bibgraph.errors import BibgraphError


@click.group(
    commands=[build, validate, query, export, report, compliance, init, harvest, refresh, review, diff, site, serve],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="bibgraph")
@click.pass_context
def bibgraph(context: click.Context) -> None:
    """Publish scholarly records as SHACL-checked linked data.

    Exit codes: 0, done. 1, done, but records were set aside or the data does not conform. 2, not done, and nothing
    was changed.
    """
    from bibgraph.system.processes import tune_process

    tune_process()
    if os.path.exists("bibgraph.toml") and context.invoked_subcommand != "init":
        _use_project(context)


def _use_project(context: click.Context) -> None:
    """The project's settings become the defaults of every command, so that flags win."""
    from bibgraph.config.project import PROJECT_FILE, build_settings, load_project

    context.obj = project = load_project(Path(PROJECT_FILE))
    settings = build_settings(project)
    reading = {"folder": settings.get("output"), "queries": settings["queries"]}
    context.default_map = {
        **dict.fromkeys(("query", "export", "report", "compliance"), reading),
        "serve": reading | {"admin_email": project.admin_email},
        "build": settings,
        "validate": {"paths": [settings.get("output")], "shapes": settings["shapes"]},
        "site": reading | ({"output": project.site} if project.site else {}),
    }


def main() -> NoReturn:
    # A job that is told to stop clears up as it does after Ctrl-C.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    guard_streams()
    try:
        code = _exit_code()
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except KeyboardInterrupt:
        say("Interrupted.")
        sys.exit(130)
    except Exception as error:
        if os.environ.get("BIBGRAPH_DEBUG"):
            raise
        say(f"Error: {_cause(error)}")
        sys.exit(2)
    sys.exit(code)


def _exit_code() -> int:
    try:
        with bibgraph.make_context("bibgraph", sys.argv[1:]) as context:
            bibgraph.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    except BrokenPipeError:
        pass  # the reader of an export or an answer has seen enough
    return 0


def _cause(error: Exception) -> str:
    if isinstance(error, BibgraphError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "out of memory"
    return (
        f"a fault in bibgraph ({type(error).__name__}: {error}); "
        "please report it, with the trace that BIBGRAPH_DEBUG=1 shows"
    )
