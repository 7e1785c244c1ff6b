"""`make bench`. Everything is written below bench-data/, and removed afterwards."""

import compileall
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from benchmarks import building, corrections, metacan, querying, refreshing, release, review, sizes, staff, web
from benchmarks.linking import linking

USUAL: tuple[str, ...] = (
    "speed",
    "start",
    "scale",
    "metacan",
    "sizes",
    "queries",
    "site",
    "refresh",
    "corrections",
    "serve",
    "oai",
)
USUAL += ("staff", "review", "linking")
LAST_RELEASE = "bf5de65"
COMPARED = {"release-build": ["build"], "release-refresh": ["refresh"], "release-queries": ["queries"]}
COMPARED["release"] = ["build", "refresh", "queries"]


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice([*USUAL, "million", *COMPARED]))
@click.option("--records", type=click.Path(exists=True, path_type=Path), help="A folder of real records as JSON Lines.")
@click.option("--against", metavar="COMMIT", help="Run each part at this commit too. For `release`: " + LAST_RELEASE)
@click.option(
    "--works",
    default=10_000,
    show_default=True,
    help="The works in `release`; `staff` and `review` have five times that.",
)
def main(parts: tuple[str, ...], records: Path | None, against: str | None, works: int) -> None:
    """Run the named parts, or all but `million` and `release`. That sets today's figures beside a release's."""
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
            "corrections": lambda: corrections.corrections(scratch),
            "oai": lambda: web.oai(building.publication(scratch, 50_000)),
            "serve": lambda: web.serve(building.publication(scratch, 10_000)),
            "staff": lambda: staff.cost(scratch, 5 * works),
            "review": lambda: review.review(scratch, 5 * works),
            "linking": lambda: linking(scratch),
            "million": lambda: building.million(scratch),
        }
        against = against or (LAST_RELEASE if COMPARED.keys() & parts else None)
        earlier = release.unpacked(against, scratch) if against else None
        for part in parts or USUAL:
            if earlier and part in COMPARED:
                release.compare(earlier, COMPARED[part], records, works, scratch)
                continue
            runs[part]()
            if earlier:
                print(f"\n# The same at {earlier.name}", flush=True)
                flags = ["--records", str(records.resolve())] if records else []
                command = [
                    "env",
                    f"PYTHONPATH={earlier.root / 'src'}",
                    sys.executable,
                    "-m",
                    "benchmarks",
                    part,
                    *flags,
                ]
                subprocess.run(command, cwd=earlier.root, check=True)


main()
