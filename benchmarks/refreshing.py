"""What a week's refresh costs beside the first, and where its time goes."""

import gzip
import json
import random
import shutil
import sys
import time
from collections import defaultdict
from contextlib import chdir, nullcontext
from pathlib import Path

from benchmarks import generate
from benchmarks.measure import measure, table

PROJECT = 'base = "https://data.example.edu/"\nsite = "site"\n'
_PARTS = ("Build", "Comparison", "Catalogue", "Store", "Answers", "Pages")
# By the first word of a stage of progress. Any other stage is the step's own.
_STAGES = {
    **dict.fromkeys(("Comparing", "Copying"), "Comparison"),
    **dict.fromkeys(("Cataloguing", "Listing"), "Catalogue"),
    **dict.fromkeys(("Loading", "Updating"), "Store"),
    "Answering": "Answers",
}


def refresh(records: Path | None, scratch: Path) -> None:
    rows = []
    real = [line for file in sorted(records.glob("*.jsonl.gz")) for line in _lines(file)] if records else []
    for name, lines in (("real", real), ("generated", [])):
        if name == "generated":
            lines = _lines(generate.write(scratch / "generated.jsonl.gz", 50_000))
        if lines:
            rows += [[f"{len(lines):,} {name}", *row] for row in _weeks(lines, scratch / f"project-{name}")]
    table(
        "A refresh with a site, in seconds",
        ("Works", "Run", "All", "Against the first", *_PARTS, "Files written", "Peak MB", "Cache MB"),
        rows,
    )


def _lines(path: Path) -> list[bytes]:
    return gzip.decompress(path.read_bytes()).splitlines()


def _weeks(lines: list[bytes], project: Path) -> list[list[str]]:
    (project / "records").mkdir(parents=True)
    (project / "bibgraph.toml").write_text(PROJECT)
    rows, first = [], 0.0
    for name, records in (("First", lines), ("Nothing changed", lines), ("1% changed", changed(lines))):
        (project / "records/works.jsonl").write_bytes(b"\n".join(records))
        started = time.time()
        cost = measure(["env", f"BIBGRAPH_CACHE={project}/cache", sys.executable, "-m", __spec__.name, project])
        first, parts = first or cost.seconds, json.loads(cost.output)
        written = sum(path.is_file() and path.stat().st_mtime >= started for path in (project / "site").rglob("*"))
        seconds = (f"{parts.get(part, 0):.1f}" for part in _PARTS)
        share = f"{cost.seconds / first:.0%}"
        cached = {(state := path.stat()).st_ino: state.st_size for path in (project / "cache").rglob("*")}
        sizes = (f"{megabytes:,.0f}" for megabytes in (cost.megabytes, sum(cached.values()) / 10**6))
        rows.append([name, f"{cost.seconds:.1f}", share, *seconds, f"{written:,}", *sizes])
    shutil.rmtree(project)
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
    from bibgraph.system.workers import tune_process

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
