"""problems.csv: gathered on disk, with the rows that set something aside first."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from operator import attrgetter
from pathlib import Path

from bibgraph.model.problem import SERIOUS, Problem
from bibgraph.system.safe_csv import csv_lines
from bibgraph.system.streams import chunks_of

COLUMNS = [field.name for field in fields(Problem)]

_QUOTING = COLUMNS.index("work")
_row = attrgetter(*COLUMNS)


class ProblemLog:
    def __init__(self, scratch: Path, name: str) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()  # by severity and kind
        self.first_serious: Problem | None = None
        self.paths = {serious: scratch / f"problems-{name}-{serious}" for serious in (True, False)}
        for path in self.paths.values():
            path.write_bytes(b"")

    def add(self, problems: list[Problem]) -> None:
        self.counts.update((problem.severity, problem.kind) for problem in problems)
        self.first_serious = self.first_serious or next((p for p in problems if p.severity in SERIOUS), None)
        for serious, path in self.paths.items():
            if rows := [_row(problem) for problem in problems if (problem.severity in SERIOUS) == serious]:
                with path.open("ab") as out:
                    out.write(csv_lines(rows).encode())

    def redact(self, redacted: Callable[[str], str]) -> None:
        """Rewrite what the rows so far quote."""
        for path in self.paths.values():
            with path.open(encoding="utf-8", newline="") as rows:
                cells = [row[:_QUOTING] + list(map(redacted, row[_QUOTING:])) for row in csv.reader(rows)]
            path.write_bytes(csv_lines(cells).encode())


def problems_file(logs: Iterable[ProblemLog]) -> Iterator[bytes]:
    yield csv_lines([COLUMNS]).encode()
    for path in [log.paths[serious] for serious in (True, False) for log in logs]:
        with path.open("rb") as rows:
            yield from chunks_of(rows)
