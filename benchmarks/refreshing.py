"""What a week's refresh costs beside the first, and where its time goes."""

import json
import random
import sys
import time
from collections import defaultdict
from contextlib import chdir, nullcontext
from pathlib import Path

from benchmarks import generate
from benchmarks.explore import explore
from benchmarks.measure import measure, megabytes_of, table
from benchmarks.web import oai
from bibgraph.publication.cache import cache_folder

PROJECT = 'base = "https://data.example.edu/"\nsite = "site"\n'
_PARTS = ("Build", "Comparison", "Catalogue", "Store", "Answers", "Pages")
# By the first word of a stage of progress. Any other stage is the step's own.
_STAGES = {
    **dict.fromkeys(("Comparing", "Copying"), "Comparison"),
    **dict.fromkeys(("Cataloguing", "Listing"), "Catalogue"),
    **dict.fromkeys(("Loading", "Updating"), "Store"),
    "Answering": "Answers",
}


def library(works: int, scratch: Path) -> None:
    """A project of a library's size: its refreshes, Explore on its site, and a harvest of it."""
    project = scratch / "project"
    rows = _weeks(generate.write(scratch / "generated.jsonl", works).read_bytes().splitlines(), project)
    table(
        f"A refresh with a site, of {works:,} generated works, in seconds",
        ("Run", "All", "Against the first", *_PARTS, "Files written", "Peak MB", "Cache MB"),
        rows,
    )
    print(f"\nThe site takes {megabytes_of(project / 'site'):,.0f} MB.")
    explore(project / "site")
    oai(project / "output")


def _weeks(lines: list[bytes], project: Path) -> list[list[str]]:
    (project / "records").mkdir(parents=True)
    (project / "bibgraph.toml").write_text(PROJECT)
    rows, first = [], 0.0
    for name, records in (("First", lines), ("Nothing changed", lines), ("1% changed", changed(lines))):
        (project / "records/works.jsonl").write_bytes(b"\n".join(records))
        started = time.time()
        cost = measure([sys.executable, "-m", __spec__.name, project])
        first, parts = first or cost.seconds, json.loads(cost.output)
        written = sum(path.is_file() and path.stat().st_mtime >= started for path in (project / "site").rglob("*"))
        seconds = (f"{parts.get(part, 0):.1f}" for part in _PARTS)
        share = f"{cost.seconds / first:.0%}"
        sizes = (f"{megabytes:,.0f}" for megabytes in (cost.megabytes, megabytes_of(cache_folder())))
        rows.append([name, f"{cost.seconds:.1f}", share, *seconds, f"{written:,}", *sizes])
    return rows


def changed(lines: list[bytes]) -> list[bytes]:
    """Of one work in a hundred, half get another title, a quarter go, and a quarter are new under another DOI."""
    result = list(lines)
    for turn, place in enumerate(random.Random(1).sample(range(len(lines)), len(lines) // 100)):
        record = json.loads(lines[place])
        record["title"] = [f"A new title, number {turn}"]
        if turn % 4 == 0:
            result[place] = b""
        elif turn % 4 == 1:
            result.append(json.dumps(record | {"DOI": f"10.5555/new.{turn}"}).encode())
        else:
            result[place] = json.dumps(record).encode()
    return result


def _timed_refresh(folder: Path) -> dict[str, float]:
    """The time up to each report of progress counts for the stage that reports."""
    from bibgraph.config.project import load_project
    from bibgraph.refresh import BuildStep
    from bibgraph.refresh import refresh as run
    from bibgraph.system.processes import tune_process

    seconds: defaultdict[str, float] = defaultdict(float)
    step, last = "Build", time.perf_counter()

    def count(stage: str, *_: object) -> None:
        nonlocal last
        seconds[_STAGES.get(stage.partition(" ")[0], step)] += (now := time.perf_counter()) - last
        last = now

    tune_process()
    with chdir(folder):
        for done in run(
            load_project(Path("bibgraph.toml")), force=False, jobs=None, showing=lambda: nullcontext(count)
        ):
            count("")
            if not done.ok:
                raise SystemExit(str(done))
            step = "Pages" if isinstance(done, BuildStep) else step
    return seconds


if __name__ == "__main__":
    print(json.dumps(_timed_refresh(Path(sys.argv[1]))))
