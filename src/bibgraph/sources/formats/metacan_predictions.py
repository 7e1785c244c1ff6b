"""MétaCan's machine output. A label is only ever copied, never derived from a score.

It comes in four layers of a record, or in a Parquet file of its own. That file has no bibliographic fields, so its rows
are joined to works by id.
"""

import math
import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from bibgraph.config.tables import Tables
from bibgraph.errors import InputError
from bibgraph.model import identifiers
from bibgraph.model.text import clean_text, plain_text
from bibgraph.model.work import Prediction, Work
from bibgraph.sources.files.parquet import ParquetFile
from bibgraph.sources.reading import Reading

_UNVALIDATED = "machine_predicted_unvalidated"
_UNVERSIONED = "metacan-unversioned"
_FACET_AND_PREDICTOR = re.compile(r"(\w{1,60}?)_(codex|gemma|candidate|consensus)")
_NUMBER = re.compile(r"-?[0-9]{1,20}(\.[0-9]{1,30})?([eE][-+]?[0-9]{1,2})?")
_CATEGORIES = re.compile(r"(candidate|consensus)_categories")
_COLUMN = re.compile(r"(?:score__(\w+?)|(candidate)_union|(consensus)_intersection)__(\w+)")
_WORK_ID = re.compile(rb'"id"\s*:\s*"(?:https?:\\?/\\?/openalex\.org\\?/)?(W[0-9]{1,18})\s*"', re.I)
_ROWS_AT_ONCE = 2048


class _Scores(msgspec.Struct, frozen=True):
    score_opus: float | None = None
    score_gpt: float | None = None
    score_spread: float | None = None
    validation_status: str | None = None
    note: str | None = None


class _Verdict(msgspec.Struct, frozen=True):
    tier: str | None = None
    genre: str | None = None
    about_ca: Any = None
    confidence: Any = None
    reason: str | None = None


class _Screen(msgspec.Struct, frozen=True):
    n_in: int | None = None
    opus: _Verdict | None = None
    gpt: _Verdict | None = None
    grok: _Verdict | None = None


class Predicted(msgspec.Struct, frozen=True):
    """The fields of a record that hold machine output."""

    prediction: dict[str, Any] | None = None
    machine_scores: _Scores | None = None
    screen: _Screen | None = None
    direct_labels: tuple[dict[str, Any], ...] = ()


def predictions(record: Predicted, reading: Reading) -> tuple[Prediction, ...]:
    found = list(_hybrid(record.prediction or {}, reading))
    if scores := record.machine_scores:
        status = plain_text(scores.validation_status) or _UNVALIDATED
        for predictor, score in (
            ("opus", scores.score_opus),
            ("gpt", scores.score_gpt),
            ("spread", scores.score_spread),
        ):
            about = Prediction("metacan-baseline", status, "machine_score", predictor, note=clean_text(scores.note))
            found += _valued(about, score, "machine_scores", reading)
    if screen := record.screen:
        found += _valued(
            Prediction("metacan-screen", _UNVALIDATED, "screen_n_in", "panel"), screen.n_in, "screen", reading
        )
        for predictor, verdict in (("opus", screen.opus), ("gpt", screen.gpt), ("grok", screen.grok)):
            for facet in ("tier", "genre", "about_ca", "confidence") if verdict else ():
                note = clean_text(verdict.reason) if verdict and facet == "tier" else None
                about = Prediction("metacan-screen", _UNVALIDATED, f"screen_{facet}", predictor, note=note)
                found += _valued(about, getattr(verdict, facet), "screen", reading)
    for labels in record.direct_labels:
        status, predictor = _text(labels.get("status")) or _UNVALIDATED, _text(labels.get("model")) or "unknown"
        for facet in sorted(labels.keys() - {"model", "status"}):
            about = Prediction("metacan-direct", status, f"direct_{plain_text(facet[:60])}", predictor)
            found += _valued(about, labels[facet], f"direct_labels.{facet}", reading)
    return tuple(dict.fromkeys(found))


def _hybrid(values: Mapping[str, Any], reading: Reading) -> Iterator[Prediction]:
    model = _text(values.get("model_version")) or _UNVERSIONED
    status = _text(values.get("prediction_status")) or _UNVALIDATED
    families = reading.tables.table("values", "metacan", dict[str, dict[str, tuple[str, ...]]])
    known_labels = next((labels for family, labels in families.items() if model.startswith(family)), {})
    for name in sorted(values.keys() - {"model_version", "prediction_status"}):
        value, field = _as_numbers(values[name]) if "score" in name else values[name], f"prediction.{name}"
        if match := _CATEGORIES.fullmatch(name):
            about = Prediction(model, status, "category", match[1])
        elif match := _FACET_AND_PREDICTOR.fullmatch(name):
            about = Prediction(model, status, match[1], match[2])
        else:
            about = Prediction(model, status, plain_text(name[:60]) or "unnamed", "model")
        if isinstance(value, list) and value and about.facet.endswith("_scores"):
            labels = known_labels.get(about.facet.removesuffix("_scores"), ())
            if len(labels) == len(value) and all(map(_is_score, value)):
                yield from (replace(about, label=k, score=float(v)) for k, v in zip(labels, value, strict=True))
            else:
                yield replace(about, scores=msgspec.json.encode(value).decode())
        else:
            yield from _valued(about, value, field, reading)


def _valued(about: Prediction, value: Any, field: str, reading: Reading) -> Iterator[Prediction]:
    """A prediction for a score, for a label, or for each label of a list."""
    for item in value if isinstance(value, list) else [value]:
        if _is_score(item):
            yield replace(about, score=float(item))
        elif label := (str(item).lower() if isinstance(item, bool) else _text(item)):
            yield replace(about, label=label)
        elif item not in (None, ""):
            reading.unmapped.add(field[:100])


def _as_numbers(value: Any) -> Any:
    """A score that an export wrote as text must not pass for a label."""
    if isinstance(value, list):
        return [_as_numbers(item) for item in value]
    return float(value) if isinstance(value, str) and _NUMBER.fullmatch(value.strip()) else value


def _is_score(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e15 and math.isfinite(value)


def _text(value: Any) -> str | None:
    return plain_text(value) if isinstance(value, str) else None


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
        return plain_text(msgspec.json.decode(sidecar.read_bytes(), type=_Sidecar).classifier_version) or _UNVERSIONED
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
        self._files.append((model or _UNVERSIONED, tuple(table.columns)))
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
    joined = [prediction for row in rows if row.id in own_ids for prediction in _predictions_in_row(row, reading)]
    return replace(work, predictions=tuple(dict.fromkeys((*work.predictions, *joined))))


def _predictions_in_row(row: _Joined, reading: Reading) -> Iterator[Prediction]:
    """As the API gives them: each score, and each label that was chosen. Null means unknown."""
    meanings = _meanings(row.model, row.columns, reading.tables)
    cells: list[Any] = msgspec.json.decode(row.cells)
    for column, about, cell in zip(row.columns, meanings, cells, strict=True):
        if cell is None or column == "id":
            continue
        if about is None:
            reading.unmapped.add(column[:100])
        elif column.startswith("score__") and type(cell) in (int, float):
            yield from _valued(about, cell, column, reading)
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
        return Prediction(model, _UNVALIDATED, facet, teacher or candidate or consensus, label)

    return list(map(meaning, columns))
