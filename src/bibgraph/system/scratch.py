"""SQLite as working space, for what must be sorted or looked up and does not fit in memory."""

import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path

_ROWS_AT_ONCE = 16


def scratch_database(path: Path) -> sqlite3.Connection:
    """Nothing in it outlives the job, so it needs no journal."""
    path.unlink(missing_ok=True)
    database = sqlite3.connect(path)
    database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -16000;")
    return database


def insert_rows(database: sqlite3.Connection, tables: Mapping[str, Sequence[Sequence[object]]]) -> None:
    """Many rows to a statement, which is a quarter faster than one each."""
    for table, rows in tables.items():
        if rows:
            one_row, whole = f"({', '.join('?' * len(rows[0]))})", len(rows) - len(rows) % _ROWS_AT_ONCE
            values = (list(chain(*rows[start : start + _ROWS_AT_ONCE])) for start in range(0, whole, _ROWS_AT_ONCE))
            database.executemany(f"INSERT INTO {table} VALUES {', '.join([one_row] * _ROWS_AT_ONCE)}", values)
            database.executemany(f"INSERT INTO {table} VALUES {one_row}", rows[whole:])


@contextmanager
def temporary_database() -> Iterator[sqlite3.Connection]:
    """For a job that has no output folder to work in."""
    with tempfile.TemporaryDirectory() as folder, closing(scratch_database(Path(folder, "scratch"))) as database:
        yield database


def read_only_database(path: Path) -> sqlite3.Connection:
    """For a file that nothing writes to meanwhile. It takes no lock, so it also works on a network file system."""
    return sqlite3.connect(_read_only(path), uri=True, check_same_thread=False)


def attach_read_only(database: sqlite3.Connection, path: Path, name: str) -> None:
    """Attach a file as `read_only_database` opens one. `database` must have been opened with uri=True."""
    database.execute("ATTACH ? AS ?", [_read_only(path), name])


def _read_only(path: Path) -> str:
    return path.absolute().as_uri() + "?immutable=1&mode=ro"
