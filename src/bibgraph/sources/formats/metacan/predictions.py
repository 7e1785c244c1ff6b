"""MétaCan's four layers of machine output. A label is only ever copied, never derived from a score."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from bibgraph.model.text import clean_text, plain_text
from bibgraph.model.work import Prediction
from bibgraph.sources.reading import Reading

UNVALIDATED = "machine_predicted_unvalidated"
UNVERSIONED = "metacan-unversioned"
_FACET_AND_PREDICTOR = re.compile(r"(\w{1,60}?)_(codex|gemma|candidate|consensus)")
_NUMBER = re.compile(r"-?[0-9]{1,20}(\.[0-9]{1,30})?([eE][-+]?[0-9]{1,2})?")
_CATEGORIES = re.compile(r"(candidate|consensus)_categories")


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
        status = plain_text(scores.validation_status) or UNVALIDATED
        for predictor, score in (
            ("opus", scores.score_opus),
            ("gpt", scores.score_gpt),
            ("spread", scores.score_spread),
        ):
            about = Prediction("metacan-baseline", status, "machine_score", predictor, note=clean_text(scores.note))
            found += valued(about, score, "machine_scores", reading)
    if screen := record.screen:
        found += valued(
            Prediction("metacan-screen", UNVALIDATED, "screen_n_in", "panel"), screen.n_in, "screen", reading
        )
        for predictor, verdict in (("opus", screen.opus), ("gpt", screen.gpt), ("grok", screen.grok)):
            for facet in ("tier", "genre", "about_ca", "confidence") if verdict else ():
                note = clean_text(verdict.reason) if verdict and facet == "tier" else None
                about = Prediction("metacan-screen", UNVALIDATED, f"screen_{facet}", predictor, note=note)
                found += valued(about, getattr(verdict, facet), "screen", reading)
    for labels in record.direct_labels:
        status, predictor = _text(labels.get("status")) or UNVALIDATED, _text(labels.get("model")) or "unknown"
        for facet in sorted(labels.keys() - {"model", "status"}):
            about = Prediction("metacan-direct", status, f"direct_{plain_text(facet[:60])}", predictor)
            found += valued(about, labels[facet], f"direct_labels.{facet}", reading)
    return tuple(dict.fromkeys(found))


def _hybrid(values: Mapping[str, Any], reading: Reading) -> Iterator[Prediction]:
    model = _text(values.get("model_version")) or UNVERSIONED
    status = _text(values.get("prediction_status")) or UNVALIDATED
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
                yield from (
                    msgspec.structs.replace(about, label=k, score=float(v)) for k, v in zip(labels, value, strict=True)
                )
            else:
                yield msgspec.structs.replace(about, scores=msgspec.json.encode(value).decode())
        else:
            yield from valued(about, value, field, reading)


def valued(about: Prediction, value: Any, field: str, reading: Reading) -> Iterator[Prediction]:
    """A prediction for a score, for a label, or for each label of a list."""
    for item in value if isinstance(value, list) else [value]:
        if _is_score(item):
            yield msgspec.structs.replace(about, score=float(item))
        elif label := (str(item).lower() if isinstance(item, bool) else _text(item)):
            yield msgspec.structs.replace(about, label=label)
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
