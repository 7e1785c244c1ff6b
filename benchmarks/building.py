"""How soon a command starts, and how a build grows."""

import gzip
import json
import shutil
import statistics
from collections.abc import Sequence
from functools import partial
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


def scale(most: int, kept: Path, scratch: Path) -> None:
    """The largest publication is left in `kept`, for the queries."""
    rows, fewer = [], (most * 3 // 100, most * 3 // 10)
    for name, sizes, write, folder in (
        ("JSON Lines", (most // 10, most), partial(generated_records, kept), kept),
        ("One JSON array", fewer, partial(generate.write, scratch / "array.json"), scratch),
        (
            "One name on every work",
            fewer,
            partial(generate.write_namesakes, scratch / "a.jsonl"),
            scratch,
        ),
    ):
        results = [build([write(works)], folder / f"generated-{works}") for works in sizes]
        rows += [[name, *_cells(*result), f"{result[0].seconds / results[0][0].seconds:.1f}"] for result in results]
    for authors in (5_000, 50_000):
        (scratch / "crowd.json").write_text(json.dumps(generate.Generator(100_000).crossref(1, authors)))
        rows.append(
            [f"One work, {authors:,} authors", *_cells(*build([scratch / "crowd.json"], scratch / "crowd")), ""]
        )
    table("Growth on generated records", ("Input", *_COLUMNS, "Time against a tenth"), rows)


def million(scratch: Path) -> None:
    records, output = generate.write(scratch / "million.jsonl.gz", 1_000_000), scratch / "million"
    result = build([records], output, "--gzip")
    size = sum(path.stat().st_size for path in output.iterdir())
    table("A million works, with --gzip", (*_COLUMNS, "Output MB"), [[*_cells(*result), f"{size / 1e6:,.0f}"]])
    shutil.rmtree(output)
    records.unlink()


def generated_records(folder: Path, works: int) -> Path:
    path = folder / f"generated-{works}.jsonl"
    return path if path.exists() else generate.write(path, works)


def publication(folder: Path, works: int) -> Path:
    """A publication of generated works, built unless an earlier part has left one."""
    output = folder / f"generated-{works}"
    if not output.exists():
        build([generated_records(folder, works)], output)
    return output
