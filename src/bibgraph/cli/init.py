"""bibgraph init"""

from pathlib import Path

import click

from bibgraph.cli import options
from bibgraph.cli.terminal import say
from bibgraph.errors import OutputError


@click.command(short_help="Start a project folder.")
@click.argument("folder", type=options.PATH, default=".")
@click.option("--base", metavar="IRI", help="The address at which you will publish.")
def init(folder: Path, base: str | None) -> None:
    """Write a commented bibgraph.toml, an empty corrections.csv and a records folder into FOLDER."""
    from bibgraph.config.project import CORRECTIONS_FILE, PROJECT_FILE, RECORDS_FOLDER, new_project_text
    from bibgraph.corrections.file import COLUMNS
    from bibgraph.rdf.iris import checked_base
    from bibgraph.system.safe_csv import csv_lines

    text = new_project_text(base and checked_base(base))
    if (folder / PROJECT_FILE).exists():
        raise OutputError(f"{folder / PROJECT_FILE} exists already; edit it, or choose another folder")
    (folder / RECORDS_FOLDER).mkdir(parents=True, exist_ok=True)
    if not (folder / CORRECTIONS_FILE).exists():
        # Without the byte-order mark, Excel would save it again in a local encoding.
        (folder / CORRECTIONS_FILE).write_bytes(csv_lines([COLUMNS]).encode("utf-8-sig"))
    (folder / PROJECT_FILE).write_text(text, encoding="utf-8")
    say(f"Started a project. Name your sources in {folder / PROJECT_FILE}, then run `bibgraph refresh` in its folder.")
