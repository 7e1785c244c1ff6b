"""Time and memory of a whole command."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

BIBGRAPH = (sys.executable, "-m", "bibgraph")


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak of the resident memory of the whole process tree
    output: str


def measure(command: Sequence[str | Path]) -> Cost:
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen([str(word) for word in command], stdout=output, stderr=errors)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(0.005 if time.perf_counter() - started < 1 else 0.1)
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed: {errors.read()}")
        return Cost(seconds, peak / 1e6, output.read())


def table(title: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """In Markdown, ready for docs/performance.md."""
    print(f"\n## {title}\n")
    for row in (columns, ["---"] * len(columns), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
