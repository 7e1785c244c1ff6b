"""The files of a new publication, hashed as they are written, and the rows of problems.csv, gathered on disk."""

import csv
import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from operator import attrgetter
from pathlib import Path

from bibgraph.errors import OutputError
from bibgraph.model.problem import SERIOUS, Problem
from bibgraph.publication.folder import read_report
from bibgraph.publication.layout import MOVED, REPORT
from bibgraph.system.spreadsheets import csv_lines
from bibgraph.system.streams import chunks_of
from bibgraph.system.switch import is_inside


class NewFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._digests: dict[str, hashlib._Hash] = {}

    def write(self, name: str, chunks: Iterable[bytes]) -> None:
        """Begin a file, or begin it again."""
        self._digests[name] = hashlib.sha256()
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(b"")
        self.append(name, chunks)

    def append(self, name: str, chunks: Iterable[bytes]) -> None:
        with (self.folder / name).open("ab") as out:
            for chunk in chunks:
                out.write(chunk)
                self._digests[name].update(chunk)

    def size(self, name: str) -> int:
        return (self.folder / name).stat().st_size

    def checksums(self) -> dict[str, str]:
        return {name: self._digests[name].hexdigest() for name in sorted(self._digests)}


def replaceable(output: Path, names: Iterable[str]) -> set[str]:
    """The files that the last build wrote. It is an error if one of these names would replace any other file."""
    report = read_report(output)
    own = {REPORT, *filter(is_inside, report["files"])} if report else set()
    own.add(MOVED)  # it is carried on even if it alone was kept
    for name in names:
        path = output / name
        in_the_way = path.is_dir() or (name not in own and (path.exists() or path.is_symlink()))
        if in_the_way or (path.parent.exists() and not path.parent.is_dir()):
            found = path if in_the_way else path.parent
            raise OutputError(
                f"{found} is in the way, and no build listed it as its own; move it, or choose another output folder"
            )
    return own


COLUMNS = [field.name for field in fields(Problem)]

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

    def redact(self, redacted: Callable[[str], str], first_column: str = "work") -> None:
        """Rewrite what the rows so far quote."""
        first = COLUMNS.index(first_column)
        for path in self.paths.values():
            with path.open(encoding="utf-8", newline="") as rows:
                cells = [row[:first] + list(map(redacted, row[first:])) for row in csv.reader(rows)]
            path.write_bytes(csv_lines(cells).encode())


def problems_file(logs: Iterable[ProblemLog]) -> Iterator[bytes]:
    yield csv_lines([COLUMNS]).encode()
    for path in [log.paths[serious] for serious in (True, False) for log in logs]:
        with path.open("rb") as rows:
            yield from chunks_of(rows)
