"""`make bench`. Everything is written below bench-data/, and removed afterwards."""

import compileall
import os
import tempfile
from pathlib import Path

import click

from benchmarks import building, metacan, querying, refreshing, sizes, web
from benchmarks.linking import linking

USUAL = ("speed", "start", "scale", "metacan", "sizes", "queries", "site", "refresh", "serve", "linking")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice([*USUAL, "million"]))
@click.option("--records", type=click.Path(exists=True, path_type=Path), help="A folder of real records as JSON Lines.")
def main(parts: tuple[str, ...], records: Path | None) -> None:
    """Run the named parts, or all but `million`."""
    if not records and os.environ.get("BIBGRAPH_SHARED"):
        records = Path(os.environ["BIBGRAPH_SHARED"], "corpus", "crossref")
    # An installed package has its bytecode, and a checkout may not.
    compileall.compile_dir("src", quiet=1)
    Path("bench-data").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir="bench-data") as folder:
        scratch = Path(folder).resolve()
        os.environ["BIBGRAPH_CACHE"] = str(scratch / "cache")
        runs = {
            "speed": lambda: building.speed(records, scratch),
            "start": lambda: building.start(scratch),
            "scale": lambda: building.scale(scratch),
            "metacan": lambda: metacan.metacan(scratch),
            "sizes": lambda: sizes.sizes(scratch),
            "queries": lambda: querying.queries(building.publication(scratch, 100_000)),
            "site": lambda: web.site(building.publication(scratch, 50_000), scratch),
            "refresh": lambda: refreshing.refresh(records, scratch),
            "serve": lambda: web.serve(building.publication(scratch, 10_000)),
            "linking": lambda: linking(scratch),
            "million": lambda: building.million(scratch),
        }
        for part in parts or USUAL:
            runs[part]()


main()
