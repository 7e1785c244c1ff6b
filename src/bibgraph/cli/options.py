"""Options that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)

publication = click.option(
    "-d", "--data", "folder", type=PATH, default="output", show_default=True, help="The publication's folder."
)
shapes = click.option(
    "--shapes", type=PATH, multiple=True, help="A file or folder of your own SHACL shapes. Can be repeated."
)
queries = click.option(
    "--queries", type=PATH, multiple=True, help="A file or folder of your own stored queries. Can be repeated."
)
engine = click.option(
    "--engine",
    type=click.Choice(["auto", "pyshacl"]),
    default="auto",
    show_default=True,
    help="pyshacl has pySHACL check everything, slowly.",
)
jobs = click.option(
    "-j", "--jobs", type=click.IntRange(min=1), metavar="N", help="Worker processes.  [default: one for each core]"
)
