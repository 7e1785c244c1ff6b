"""How fast a build is beside the baseline, and how it grows."""

import gzip
import json
import random
import shutil
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks import generate
from benchmarks.measure import BIBGRAPH, Cost, measure, table

_COLUMNS = ("Works", "Seconds", "Works/s", "Triples/s", "Peak MB")


def build(inputs: Sequence[Path], output: Path, *flags: str) -> tuple[Cost, int, int]:
    """The cost, the works and the triples of a first build."""
    shutil.rmtree(output, ignore_errors=True)
    cost = measure([*BIBGRAPH, "build", *inputs, "-o", output, *flags])
    report = json.loads((output / "report.json").read_text())
    return cost, report["works"], report["triples"]


def _cells(cost: Cost, works: int, triples: int) -> list[str]:
    return [
        f"{works:,}",
        f"{cost.seconds:.1f}",
        *(f"{n:,.0f}" for n in (works / cost.seconds, triples / cost.seconds, cost.megabytes)),
    ]


def lines_of(files: Sequence[Path]) -> list[bytes]:
    if not files:
        raise SystemExit("the folder of records has no .jsonl or .jsonl.gz files")
    contents = (gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes() for file in files)
    return [line for content in contents for line in content.splitlines()]


def speed(records: Path | None, scratch: Path) -> None:
    files = sorted(records.glob("*.jsonl*")) if records else [generate.write(scratch / "made-up.jsonl.gz", 8000)]
    lines = lines_of(files)
    (scratch / "one.jsonl").write_bytes(b"\n".join(lines))
    (scratch / "sample.jsonl").write_bytes(b"\n".join(random.Random(1).sample(lines, min(500, len(lines)))))
    _, works, triples = build([scratch / "sample.jsonl"], scratch / "sample")
    runs = {
        "bibgraph": (files, ()),
        "bibgraph `--jobs 1`": (files, ("--jobs", "1")),
        "bibgraph `--no-link`": (files, ("--no-link",)),
        "one big file, `--jobs 2`": ([scratch / "one.jsonl"], ("--jobs", "2")),
        "one big file, `--jobs 1`": ([scratch / "one.jsonl"], ("--jobs", "1")),
    }
    # In rounds, so that a machine whose speed drifts treats every side alike.
    baselines, rounds = [], []
    for _ in range(3):
        baselines.append(measure([sys.executable, "-m", "benchmarks.baseline", scratch / "sample"]))
        rounds.append({name: build(inputs, scratch / "out", *flags) for name, (inputs, flags) in runs.items()})
    baseline = Cost(statistics.median(float(run.output) for run in baselines), baselines[0].megabytes, "")
    rows = [["rdflib and pySHACL", *_cells(baseline, works, triples), "1", "1"]]
    results = {name: sorted((found[name] for found in rounds), key=lambda run: run[0].seconds)[1] for name in runs}
    for name, (cost, own_works, own_triples) in results.items():
        ratios = (
            own / other * baseline.seconds / cost.seconds for own, other in ((own_works, works), (own_triples, triples))
        )
        rows.append([name, *_cells(cost, own_works, own_triples), *(f"{ratio:.1f}" for ratio in ratios)])
    table(
        f"Speed on {'real' if records else 'generated'} records",
        ("Run", *_COLUMNS, "Ratio, works", "Ratio, triples"),
        rows,
    )
    default, single, _, two, one = (cost.seconds for cost, _, _ in results.values())
    print(
        f"\nAll jobs against one: {single / default:.2f} on the files. "
        f"Two against one: {one / two:.2f} on one big file."
    )


def start(scratch: Path) -> None:
    commands = {
        "bibgraph --help": ["--help"],
        "bibgraph build examples": ["build", "examples", "-o", str(scratch / "examples")],
    }
    medians = {
        name: statistics.median(measure([*BIBGRAPH, *words]).seconds for _ in range(5))
        for name, words in commands.items()
    }
    table("Start-up", ("Command", "Seconds"), [[f"`{name}`", f"{seconds:.2f}"] for name, seconds in medians.items()])


def scale(scratch: Path) -> None:
    rows = []
    for name, suffix, write, folder in (
        ("One JSON array", "json", generate.write, "generated"),
        ("JSON Lines", "jsonl", generate.write, "generated"),
        ("One name on every work", "jsonl", generate.write_namesakes, "namesakes"),
    ):
        results = []
        for works in (10_000, 100_000):
            records = write(scratch / f"records.{suffix}", works)
            results.append(build([records], scratch / f"{folder}-{works}"))
            records.unlink()
            rows.append([name, *_cells(*results[-1]), f"{results[-1][0].seconds / results[0][0].seconds:.1f}"])
    for authors in (5_000, 50_000):
        (scratch / "crowd.json").write_text(json.dumps(generate.Generator(100_000).crossref(1, authors)))
        rows.append(
            [f"One work, {authors:,} authors", *_cells(*build([scratch / "crowd.json"], scratch / "crowd")), ""]
        )
    table("Growth on generated records", ("Input", *_COLUMNS, "Time against 10,000"), rows)


def million(scratch: Path) -> None:
    records, output = generate.write(scratch / "million.jsonl.gz", 1_000_000), scratch / "million"
    result = build([records], output, "--gzip")
    size = sum(path.stat().st_size for path in output.iterdir())
    table("A million works, with --gzip", (*_COLUMNS, "Output MB"), [[*_cells(*result), f"{size / 1e6:,.0f}"]])
    shutil.rmtree(output)
    records.unlink()


def publication(scratch: Path, works: int) -> Path:
    """A publication of generated works, built unless an earlier part has left one."""
    output = scratch / f"generated-{works}"
    if not output.exists():
        build([generate.write(scratch / "records.jsonl", works)], output)
    return output
