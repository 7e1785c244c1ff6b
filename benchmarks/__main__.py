"""`make bench`. Everything is written below bench-data/, and removed afterwards."""

import compileall
import os
import tempfile
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

import click

from benchmarks import building, corrections, metacan, querying, refreshing, release, review, sizes, staff, web
from benchmarks.linking import linking

USUAL = (
    *("build", "refresh", "scale", "queries", "library", "serve"),
    *("staff", "review", "corrections", "metacan", "sizes", "start", "linking"),
)
LAST_RELEASE = "bf5de65"


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice([*USUAL, "million"]))
@click.option("--records", type=click.Path(exists=True, path_type=Path), help="A folder of real records as JSON Lines.")
@click.option("--against", metavar="COMMIT", default=LAST_RELEASE, help="The release in build, refresh and queries.")
@click.option("--works", default=50_000, show_default=True, help="The size of a library. Other sizes follow from it.")
@click.option("--keep", type=click.Path(path_type=Path), help="Work in this folder, and reuse what `queries` built.")
def main(parts: tuple[str, ...], records: Path | None, against: str, works: int, keep: Path | None) -> None:
    """Run the named parts, or all but `million`."""
    if not records and os.environ.get("BIBGRAPH_SHARED"):
        records = Path(os.environ["BIBGRAPH_SHARED"], "corpus", "crossref")
    # An installed package has its bytecode, and a checkout may not.
    compileall.compile_dir("src", quiet=1)
    (keep or Path("bench-data")).mkdir(exist_ok=True)
    with nullcontext(keep) if keep else tempfile.TemporaryDirectory(dir="bench-data") as folder:
        kept = Path(folder).resolve()
        runs: dict[str, Callable[[Path], object]] = {
            "build": lambda scratch: release.builds(release.versions(against, kept), records, scratch),
            "refresh": lambda scratch: release.refreshes(release.versions(against, kept), records, scratch),
            "scale": lambda scratch: building.scale(2 * works, kept, scratch),
            "queries": lambda _: querying.queries(release.versions(against, kept), 2 * works, kept),
            "library": lambda scratch: refreshing.library(works, scratch),
            "serve": lambda _: web.serve(building.publication(kept, works // 5)),
            "staff": lambda scratch: staff.cost(scratch, works),
            "review": lambda scratch: review.review(scratch, works),
            "corrections": lambda scratch: corrections.corrections(scratch, works // 5),
            "metacan": lambda scratch: metacan.metacan(scratch, works // 5),
            "sizes": sizes.sizes,
            "start": building.start,
            "linking": linking,
            "million": building.million,
        }
        for part in parts or USUAL:
            with tempfile.TemporaryDirectory(dir=kept) as scratch:
                os.environ["BIBGRAPH_CACHE"] = str(Path(scratch, "cache"))
                runs[part](Path(scratch))


main()
