"""Today's code beside a released commit, in one run: the build and a refresh, with memory and disk."""

import json
import random
import shutil
import statistics
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import generate
from benchmarks.building import lines_of
from benchmarks.measure import BIBGRAPH, Cost, measure, megabytes_of, table
from benchmarks.refreshing import PROJECT, changed

_BASELINE_WORKS = 500


@dataclass(frozen=True)
class Version:
    name: str
    root: Path  # of its checkout

    def run(self, command: Sequence[str | Path], cache: Path, folder: Path | None = None) -> Cost:
        settings = (f"PYTHONPATH={self.root / 'src'}", f"BIBGRAPH_CACHE={cache}")
        return measure(["env", *settings, *command], folder or self.root)


def versions(commit: str, folder: Path) -> tuple[Version, Version]:
    """The commit's files, which run with the libraries that are installed today, and today's."""
    root = folder / commit
    if not root.exists():
        archive = subprocess.run(["git", "archive", commit], capture_output=True, check=False)
        if archive.returncode:
            raise SystemExit(f"cannot unpack {commit}: {archive.stderr.decode().strip()}")
        root.mkdir()
        subprocess.run(["tar", "-x", "-C", root], input=archive.stdout, check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", root / "src"], check=True)
    return Version(commit, root), Version("today", Path.cwd())


def builds(versions: Sequence[Version], records: Path | None, scratch: Path) -> None:
    lines, what = _records(records, scratch)
    side_by_side(f"A build of {what}", versions, _builds(versions, lines, scratch / "builds"))


def refreshes(versions: Sequence[Version], records: Path | None, scratch: Path) -> None:
    lines, what = _records(records, scratch)
    figures = [_refreshes(version, lines, scratch / "project") for version in versions]
    side_by_side(f"A refresh with a site, of {what}", versions, figures)


def _records(folder: Path | None, scratch: Path) -> tuple[list[bytes], str]:
    lines = lines_of(sorted(folder.glob("*.jsonl*")) if folder else [generate.write(scratch / "made-up.jsonl", 8000)])
    return lines, f"{len(lines):,} {'real' if folder else 'generated'} records ({sum(map(len, lines)) / 1e6:,.0f} MB)"


def side_by_side(title: str, versions: Sequence[Version], figures: Sequence[dict[str, float]]) -> None:
    old, new = figures
    rows = [[name, f"{old[name]:,.1f}", f"{new[name]:,.1f}", f"{new[name] / (old[name] or 1):.2f}"] for name in old]
    table(title, ("", *(version.name for version in versions), "Ratio"), rows)


def _builds(versions: Sequence[Version], lines: list[bytes], folder: Path) -> list[dict[str, float]]:
    """Each version has its own baseline, which gets that version's triples and shapes."""
    folder.mkdir()
    (folder / "all.jsonl").write_bytes(b"\n".join(lines))
    (folder / "sample.jsonl").write_bytes(b"\n".join(random.Random(1).sample(lines, min(_BASELINE_WORKS, len(lines)))))

    def build(version: Version, name: str) -> tuple[Cost, dict[str, int]]:
        shutil.rmtree(output := folder / name, ignore_errors=True)
        cost = version.run([*BIBGRAPH, "build", folder / f"{name}.jsonl", "-o", output], folder / "cache")
        return cost, json.loads((output / "report.json").read_text())

    def one_round(version: Version) -> dict[str, float]:
        before, (_, sample) = build(version, "all")[0], build(version, "sample")
        baseline = float(version.run([sys.executable, "-m", "benchmarks.baseline", folder / "sample"], folder).output)
        # The machine's speed drifts, so the baseline runs between two builds.
        after, report = build(version, "all")
        seconds = (before.seconds + after.seconds) / 2
        return {
            "Seconds": seconds,
            "Processor seconds": (before.processor + after.processor) / 2,
            "Peak MB": max(before.megabytes, after.megabytes),
            "Triples a work": report["triples"] / report["works"],
            f"Seconds of rdflib and pySHACL, for {sample['works']} works": baseline,
            "Times as fast as those, by works": report["works"] / sample["works"] * baseline / seconds,
            "Times as fast as those, by triples": report["triples"] / sample["triples"] * baseline / seconds,
        }

    rounds = [[one_round(version) for version in versions] for _ in range(2)]
    shutil.rmtree(folder)
    return [
        {name: statistics.mean(run[name] for run in runs) for name in runs[0]} for runs in zip(*rounds, strict=True)
    ]


def _refreshes(version: Version, lines: list[bytes], project: Path) -> dict[str, float]:
    (project / "records").mkdir(parents=True)
    (project / "bibgraph.toml").write_text(PROJECT)
    costs = []
    for records in (lines, changed(lines)):
        (project / "records/works.jsonl").write_bytes(b"\n".join(records))
        costs.append(version.run([*BIBGRAPH, "refresh"], project / "cache", project))
    first, second = costs
    figures = {
        "First run, seconds": first.seconds,
        "With 1% changed, seconds": second.seconds,
        "With 1% changed, % of the first run": 100 * second.seconds / first.seconds,
        "First run, processor seconds": first.processor,
        "With 1% changed, processor seconds": second.processor,
        "First run, peak MB": first.megabytes,
        "With 1% changed, peak MB": second.megabytes,
        "Publication, MB": megabytes_of(project / "output"),
        "Site, MB": megabytes_of(project / "site"),
        "Caches, MB": megabytes_of(project / "cache"),
    }
    shutil.rmtree(project)
    return figures
