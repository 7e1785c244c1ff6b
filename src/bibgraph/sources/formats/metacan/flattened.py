"""Rebuilds the API's nested record from the flat columns of the frame, works.csv and the cohort export."""

from contextlib import suppress
from typing import Any

import msgspec

from bibgraph.sources.typed import unpacked

_RENAMED = {
    "publication_year": "year",
    "language": "lang",
    "cited_by_count": "cited_by",
    "funder_names": "funders",
    "keyword_names": "keywords",
    "labels": "direct_labels",
    "labels_json": "direct_labels",
    "prediction_json": "prediction",
}
_SCORES = ("score_opus", "score_gpt", "score_spread")
_MACHINE_SCORES = (*_SCORES, "validation_status")
_TYPES = {"year": int, "cited_by": int, "is_retracted": bool, "has_abstract": bool} | dict.fromkeys(_SCORES, float)
_PREFIXES = {"id": "https://openalex.org/", "doi": "https://doi.org/"}
_LISTS = ("ca_institutions", "funders", "keywords")
_SUMMARIES = ("label_models", "label_agreement", "label_categories_union")
_SIGNS = frozenset({*_RENAMED, *_MACHINE_SCORES, "route_ca_aff", "route_ca_fund", "route_ca_venue", "route_about_ca"})


def unflattened(content: dict[str, Any]) -> dict[str, Any]:
    """Every flat form of one record gives the same result, and so the same hash."""
    if content.get("routes") or _SIGNS.isdisjoint(content):
        return content
    record: dict[str, Any] = {}
    for column, cell in content.items():
        name = _RENAMED.get(column, column)
        if name in content and name != column:
            name = column
        value = _value(name, cell)
        if value in (None, "", []):
            continue
        if name.startswith("route_"):
            record.setdefault("routes", {})[name.removeprefix("route_")] = value
        elif name in _MACHINE_SCORES and "machine_scores" not in content:
            record.setdefault("machine_scores", {})[name] = value
        elif name not in _SUMMARIES or not (content.get("labels") or content.get("labels_json")):
            record[name] = value
    if record.get("routes", {}).get("ca_aff") is False:
        record["routes"]["invisible_to_affiliation_only"] = True  # the API's name for that
    return record


def _value(name: str, cell: Any) -> Any:
    """A cell that is not of its column's type stays as it is, and gets its warning later."""
    if name == "routes":
        return None
    if name in _LISTS and isinstance(cell, list) and all(isinstance(item, str | None) for item in cell):
        return "; ".join(filter(None, cell))
    if not isinstance(cell, str):
        return cell
    if name in ("direct_labels", "prediction"):
        return unpacked(cell)
    if wanted := bool if name.startswith("route_") else _TYPES.get(name):
        # No score reaches a thousand, so its comma is a decimal one.
        text = cell.replace(",", ".") if name in _SCORES else cell
        with suppress(msgspec.ValidationError):
            return msgspec.convert(text.strip(), wanted, strict=False)
    return cell.strip().removeprefix(_PREFIXES.get(name, ""))
