"""Today's code beside a released commit, in one run: the build, a refresh, the stored queries, memory and disk."""

import json
import random
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks import generate
from benchmarks.building import lines_of
from benchmarks.measure import BIBGRAPH, Cost, measure, table
from benchmarks.querying import NARROWED, required_parameters
from benchmarks.refreshing import PROJECT, changed

_BASELINE_WORKS = 500
_MEGABYTE = 1e6


@dataclass(frozen=True)
class Version:
    name: str
    root: Path  # of its checkout

    def run(self, command: Sequence[str | Path], cache: Path, folder: Path | None = None) -> Cost:
        settings = (f"PYTHONPATH={self.root / 'src'}", f"BIBGRAPH_CACHE={cache}")
        return measure(["env", *settings, *command], folder or self.root)


def unpacked(commit: str, scratch: Path) -> Version:
    """The commit's files. It runs with the libraries that are installed today."""
    root = scratch / "release"
    root.mkdir()
    archive = subprocess.run(["git", "archive", commit], capture_output=True, check=False)
    if archive.returncode:
        raise SystemExit(f"cannot unpack {commit}: {archive.stderr.decode().strip()}")
    subprocess.run(["tar", "-x", "-C", root], input=archive.stdout, check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", root / "src"], check=True)
    return Version(commit, root)


def compare(release: Version, steps: Sequence[str], records: Path | None, works: int, scratch: Path) -> None:
    """The build and the refresh take at most `works` real records, and the queries that many generated ones."""
    versions = (release, Version("today", Path.cwd()))
    generated = generate.write(scratch / "generated.jsonl", works)
    lines = lines_of(sorted(records.glob("*.jsonl*")) if records else [generated])
    if len(lines) > works:
        lines = random.Random(1).sample(lines, works)
    what = f"{len(lines):,} {'real' if records else 'generated'} records"
    if "build" in steps:
        _table(f"A build of {what}", versions, _builds(versions, lines, scratch / "builds"))
    if "refresh" in steps:
        figures = [_refreshes(version, lines, scratch / "project") for version in versions]
        _table(f"A refresh with a site, of {what} ({sum(map(len, lines)) / _MEGABYTE:,.0f} MB)", versions, figures)
    if "queries" in steps:
        _queries(versions, generated, works, scratch / "queries")


def _table(title: str, versions: Sequence[Version], figures: Sequence[dict[str, float]]) -> None:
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
        "Publication, MB": _megabytes(project / "output"),
        "Site, MB": _megabytes(project / "site"),
        "Caches, MB": _megabytes(project / "cache"),
    }
    shutil.rmtree(project)
    return figures


def _megabytes(folder: Path) -> float:
    """A file that has several names counts once."""
    states = (path.stat() for path in folder.rglob("*") if path.is_file())
    return sum({state.st_ino: state.st_size for state in states}.values()) / _MEGABYTE


def _queries(versions: Sequence[Version], records: Path, works: int, folder: Path) -> None:
    def asker(number: int, version: Version) -> Callable[..., Cost]:
        output, cache = folder / f"output-{number}", folder / f"cache-{number}"
        version.run([*BIBGRAPH, "build", records, "-o", output], cache)
        return lambda *words: version.run([*BIBGRAPH, "query", "-d", output, "--format", "csv", *words], cache)

    askers, names = [asker(*pair) for pair in enumerate(versions)], [version.name for version in versions]
    loads = [ask("ASK {}") for ask in askers]
    idle = [min(ask("ASK {}").seconds for _ in range(3)) for ask in askers]
    seconds = {
        name: [ask(name, *flags).seconds for ask in askers]
        for name, flags in required_parameters(works).items()
        if any(versions[0].root.rglob(f"{name}.rq"))
    }
    rows = [[f"`{name}`", f"{old:.2f}", f"{new:.2f}", f"{old / new:.1f}"] for name, (old, new) in seconds.items()]
    table(
        f"Stored queries at {works:,} generated works, as whole commands, in seconds",
        ("Query", *names, "Times as fast"),
        rows,
    )
    narrowed = []
    for name, parameter in NARROWED:
        try:
            own = [ask(name, f"--param={parameter}").seconds for ask in askers]
        except SystemExit as failure:  # a small collection lacks some of the institutions and funders
            narrowed.append([f"`{name}`", f"`{parameter}`", str(failure).partition("failed: ")[2].strip(), ""])
            continue
        cells = (f"{part:.2f} s, {part / whole:.2f} times" for part, whole in zip(own, seconds[name], strict=True))
        narrowed.append([f"`{name}`", f"`{parameter}`", *cells])
    table("A narrowed query, and against the same one whole", ("Query", "Parameter", *names), narrowed)
    totals = [
        {
            "Loading the store, seconds": load.seconds,
            "Loading the store, peak MB": load.megabytes,
            "The store, MB": _megabytes(folder / f"cache-{number}"),
            f"All {len(seconds)} queries, seconds": (total := sum(pair[number] for pair in seconds.values())),
            "The same without the commands' start-up": total - len(seconds) * idle[number],
        }
        for number, load in enumerate(loads)
    ]
    _table("All stored queries", versions, totals)
    shutil.rmtree(folder)
