"""MétaCan's records: a flat view of an OpenAlex work, with machine predictions.

The frame, works.csv and the cohort export have flat columns, from which the API's nested record is rebuilt.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import msgspec

from bibgraph.errors import RecordError
from bibgraph.model import dates
from bibgraph.model.text import clean_name, clean_text, plain_text
from bibgraph.model.work import Funding, Organization, Update, Work
from bibgraph.sources import parts
from bibgraph.sources.formats.metacan_predictions import Predicted, predictions
from bibgraph.sources.formats.openalex import abstract_of, with_line_breaks, with_notice_told_apart
from bibgraph.sources.interface import Entry, JsonFormat, cut_off_warning
from bibgraph.sources.reading import Reading
from bibgraph.sources.sheets.rows import Row
from bibgraph.sources.typed import typed, unpacked
from bibgraph.system.spreadsheets import without_guard

_OWN_FIELDS = ("routes", "ca_institutions", "route_ca_aff", "prediction", "machine_scores", "cited_by")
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
_OWN_COLUMNS = frozenset({"route_ca_aff", "ca_institutions", "prediction_json"})


class _Retraction(msgspec.Struct, frozen=True):
    nature: str | None = None
    reason: str | None = None
    date: str | None = None
    openalex_flagged: bool | None = None


class _Record(Predicted, frozen=True):
    id: str | None = None
    doi: str | None = None
    pmid: str | None = None
    pmcid: str | None = None
    type: str | None = None
    title: str | None = None
    abstract: str | None = None
    abstract_idx: dict[str, tuple[int, ...]] | None = None
    year: int | None = None
    lang: str | None = None
    venue: str | None = None
    topic: str | None = None
    field: str | None = None
    keywords: str | None = None
    ca_institutions: str | None = None
    funders: str | None = None
    cited_by: int | None = None
    is_retracted: bool | None = None
    retraction: _Retraction | None = None
    routes: dict[str, bool] | None = None


def recognises(record: dict[str, Any]) -> bool:
    return "id" in record and "authorships" not in record and any(name in record for name in _OWN_FIELDS)


def read(content: dict[str, Any], reading: Reading) -> Work:
    content = _unflattened(content)
    index = {"abstract_idx": unpacked(content["abstract_idx"])} if "abstract_idx" in content else {}
    record = typed(content | index, _Record, "metacan", reading)
    own_id = reading.identifier("openalex", "id", record.id)
    doi, unusable_doi = reading.own_doi("doi", record.doi)
    if not (own_id or doi or record.pmid or record.title):
        raise RecordError("the record has no valid id, DOI or title; mend or remove it")
    source = reading.record(
        "metacan",
        own_id[0].value if own_id else None,
        content,
        type=plain_text(record.type),
        citation_count=reading.count("cited_by", record.cited_by),
        routes=parts.texts(sorted(route for route, taken in (record.routes or {}).items() if taken)),
    )
    work = Work(
        records=(source,),
        kind=reading.kind(["openalex", "crossref"], source.type),
        doi=doi,
        identifiers=(
            *own_id,
            *unusable_doi,
            *reading.identifier("pmid", "pmid", record.pmid),
            *reading.identifier("pmcid", "pmcid", record.pmcid),
        ),
        title=clean_text(with_line_breaks(record.title)),
        abstract=reading.abstract("abstract", record.abstract)
        or abstract_of("abstract_idx", record.abstract_idx, reading),
        language=reading.language("lang", record.lang),
        issued=reading.date("year", [record.year] if record.year else []),
        institutions=tuple(Organization(name) for name in _names(record.ca_institutions)),
        funding=tuple(Funding(Organization(name)) for name in _names(record.funders)),
        updates=_updates(record.retraction, reading),
        retracted=bool(record.is_retracted or (record.retraction and record.retraction.openalex_flagged)),
        topics=parts.terms("metacan-topic", [record.topic]) + parts.terms("metacan-field", [record.field]),
        keywords=parts.terms("metacan-keyword", (record.keywords or "").split("; ")),
        predictions=predictions(record, reading),
    )
    work, venues = with_notice_told_apart(work), parts.texts([record.venue])
    # In OpenAlex, "Springer eBooks" and the like are platforms that provide a book, not venues.
    if venues and venues[0].endswith(" eBooks"):
        return msgspec.structs.replace(work, provider=venues[0])
    return parts.contained(work, reading, venues)


def _names(joined: str | None) -> list[str]:
    return list(dict.fromkeys(filter(None, map(clean_name, (joined or "").split("; ")))))


def _updates(notice: _Retraction | None, reading: Reading) -> tuple[Update, ...]:
    """Despite its name, the field also holds corrections, expressions of concern and reinstatements."""
    if not notice:
        return ()
    nature = (plain_text(notice.nature) or "unspecified").lower().replace(" ", "_")
    # Retraction Watch writes month/day/year. Whether MétaCan keeps that is not documented, so only the year is sure.
    year = (notice.date or "").split(" ")[0].rpartition("/")[2]
    if "/" in (notice.date or "") and len(year) == 4 and dates.iso_parts(year):
        reading.warn(
            "ambiguous-date",
            "retraction.date",
            notice.date or "",
            f"the order of day and month is not known; published as {year}",
        )
        date = reading.iso_date("retraction.date", year)
    else:
        date = reading.iso_date("retraction.date", notice.date)
    return (Update(nature, asserted_by="retraction-watch", date=date, reason=clean_text(notice.reason)),)


def _unflattened(content: dict[str, Any]) -> dict[str, Any]:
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


def is_header(cells: Sequence[str]) -> bool:
    names = set(_column_names(cells))
    return "id" in names and not names.isdisjoint(_OWN_COLUMNS)


def entries_of(header: Sequence[str], rows: Iterator[Row], counted: bool, sheet: int | None) -> Iterator[Entry]:
    names = _column_names(header)
    for row in rows:
        if row.cells and row.cells[0].startswith("# TRUNCATED"):
            yield Entry(row.line, sheet, b"", warning=cut_off_warning())
        elif "id" in row.cells and is_header(row.cells):  # exports that were joined have a header each
            names = _column_names(row.cells)
        else:
            record = {name: without_guard(cell) for name, cell in zip(names, row.cells, strict=False)}
            error = row.error or _fault_of_row(row, names, record, counted)
            yield Entry(row.line, sheet, msgspec.json.encode(record), error, format="metacan")


def _column_names(cells: Sequence[str]) -> list[str]:
    return [cell.strip().lower().replace(" ", "_") for cell in cells]


def _fault_of_row(row: Row, names: Sequence[str], record: dict[str, str], counted: bool) -> str | None:
    if counted and (len(row.cells) > len(names) or any(names[len(row.cells) :])):
        return (
            f"the row has {len(row.cells)} cells and the header {len(names)}; "
            "give it every column, and put quotes round a cell that holds the separator"
        )
    return None if record.get("id", "").strip() else "the row has no id; mend or remove it"


FORMAT = JsonFormat(recognises, read)
