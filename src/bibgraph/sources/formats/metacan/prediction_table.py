"""MétaCan's Parquet file of predictions. It has no bibliographic fields, so its rows are joined to works by id."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from bibgraph.config.tables import Tables
from bibgraph.errors import InputError
from bibgraph.model import identifiers
from bibgraph.model.text import plain_text
from bibgraph.model.work import Prediction, Work
from bibgraph.sources.files.parquet import ParquetFile
from bibgraph.sources.formats.metacan.predictions import UNVALIDATED, UNVERSIONED, valued
from bibgraph.sources.reading import Reading

_COLUMN = re.compile(r"(?:score__(\w+?)|(candidate)_union|(consensus)_intersection)__(\w+)")
_WORK_ID = re.compile(rb'"id"\s*:\s*"(?:https?:\\?/\\?/openalex\.org\\?/)?(W[0-9]{1,18})\s*"', re.I)
_ROWS_AT_ONCE = 2048


class _Joined(NamedTuple):
    """A row on its way to a worker."""

    id: str
    model: str
    columns: tuple[str, ...]
    cells: bytes  # a JSON list


class _Sidecar(msgspec.Struct):
    classifier_version: str


def holds_predictions(columns: Sequence[str]) -> bool:
    return "id" in columns and "title" not in columns and any(map(_COLUMN.fullmatch, columns))


def model_in(sidecar: Path) -> str:
    """The table does not name its model. The .parquet.json beside it does."""
    try:
        return plain_text(msgspec.json.decode(sidecar.read_bytes(), type=_Sidecar).classifier_version) or UNVERSIONED
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise InputError(f"it does not name the model ({error}); download it again, or remove it") from None


class PredictionRows:
    """The rows of such files, on disk by their ids."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._files: list[tuple[str, tuple[str, ...]]] = []  # the model and the columns of each
        database.executescript(
            """CREATE TABLE row (id TEXT, file INTEGER, cells BLOB); CREATE INDEX by_id ON row (id);
            CREATE TABLE used (row INTEGER PRIMARY KEY);"""
        )

    def add(self, table: ParquetFile, model: str | None) -> None:
        place, number = table.columns.index("id"), len(self._files)
        self._files.append((model or UNVERSIONED, tuple(table.columns)))
        rows = (
            (identifiers.openalex_work(str(row[place])), number, msgspec.json.encode(row))
            for row in table.rows(_ROWS_AT_ONCE)
        )
        self._database.executemany("INSERT INTO row VALUES (?, ?, ?)", rows)

    def of(self, record: bytes) -> tuple[_Joined, ...]:
        """The rows for the ids in a piece of JSON, which is left for a worker to parse."""
        found = set()
        for own_id in {match.decode().upper() for match in _WORK_ID.findall(record)}:
            rows = self._database.execute("SELECT rowid, file, cells FROM row WHERE id = ?", [own_id]).fetchall()
            self._database.executemany("INSERT OR IGNORE INTO used VALUES (?)", (row[:1] for row in rows))
            for _, file, cells in rows:
                model, columns = self._files[file]
                found.add(_Joined(own_id, model, columns, cells))
        return tuple(sorted(found))

    def unused(self) -> dict[int, int]:
        """How many rows found no work, by the place of their file among those that were added."""
        return dict(self._database.execute("SELECT file, count(*) FROM row WHERE rowid NOT IN used GROUP BY file"))


def with_joined(work: Work, rows: Sequence[_Joined], reading: Reading) -> Work:
    own_ids = {found.value for found in work.identifiers if found.scheme == "openalex"}
    joined = [prediction for row in rows if row.id in own_ids for prediction in _predictions(row, reading)]
    return replace(work, predictions=tuple(dict.fromkeys((*work.predictions, *joined))))


def _predictions(row: _Joined, reading: Reading) -> Iterator[Prediction]:
    """As the API gives them: each score, and each label that was chosen. Null means unknown."""
    meanings = _meanings(row.model, row.columns, reading.tables)
    cells: list[Any] = msgspec.json.decode(row.cells)
    for column, about, cell in zip(row.columns, meanings, cells, strict=True):
        if cell is None or column == "id":
            continue
        if about is None:
            reading.unmapped.add(column[:100])
        elif column.startswith("score__") and type(cell) in (int, float):
            yield from valued(about, cell, column, reading)
        elif column.startswith("score__") or cell not in (True, False):
            reading.warn_of_type(column, str(cell))
        elif cell:
            yield about


@lru_cache(maxsize=8)
def _meanings(model: str, columns: tuple[str, ...], tables: Tables) -> list[Prediction | None]:
    families = tables.table("values", "metacan", dict[str, dict[str, tuple[str, ...]]])
    facets = {label: facet for family in families.values() for facet, labels in family.items() for label in labels}

    def meaning(column: str) -> Prediction | None:
        match = _COLUMN.fullmatch(column)
        if not match or match[4] not in facets:
            return None
        teacher, candidate, consensus, label = match.groups()
        facet = f"{facets[label]}_scores" if teacher else facets[label]
        return Prediction(model, UNVALIDATED, facet, teacher or candidate or consensus, label)

    return list(map(meaning, columns))
