"""Time and memory of a whole command."""

import resource
import subprocess
import sys
import tempfile
import threading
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
    processor: float = 0.0  # seconds, of the whole process tree


def _processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: Sequence[str | Path], folder: Path | None = None) -> Cost:
    used = _processor_seconds()
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        started, peak, ended = time.perf_counter(), 0, threading.Event()
        process = subprocess.Popen([str(word) for word in command], stdout=output, stderr=errors, cwd=folder)

        def watch() -> None:
            # Seldom, because looking takes a core from the command.
            nonlocal peak
            while not ended.wait(0.2):
                with suppress(psutil.Error):
                    top = psutil.Process(process.pid)
                    peak = max(peak, sum(one.memory_info().rss for one in (top, *top.children(recursive=True))))

        threading.Thread(target=watch, daemon=True).start()
        process.wait()
        seconds = time.perf_counter() - started
        ended.set()
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed: {errors.read()}")
        return Cost(seconds, peak / 1e6, output.read(), _processor_seconds() - used)


def megabytes_of(folder: Path) -> float:
    """A file that has several names counts once."""
    states = (path.stat() for path in folder.rglob("*") if path.is_file())
    return sum({state.st_ino: state.st_size for state in states}.values()) / 1e6


def table(title: str, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """In Markdown, ready for docs/performance.md."""
    print(f"\n## {title}\n")
    for row in (columns, ["---"] * len(columns), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
