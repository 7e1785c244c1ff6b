"""MétaCan records: a flat view of an OpenAlex work, with machine predictions."""

from typing import Any

import msgspec

from bibgraph.errors import RecordError
from bibgraph.model import dates
from bibgraph.model.text import clean_name, clean_text, plain_text
from bibgraph.model.work import Funding, Organization, Update, Work
from bibgraph.sources import parts
from bibgraph.sources.formats.metacan.flattened import unflattened
from bibgraph.sources.formats.metacan.predictions import Predicted, predictions
from bibgraph.sources.formats.openalex.works import abstract_of
from bibgraph.sources.interface import JsonFormat
from bibgraph.sources.reading import Reading
from bibgraph.sources.typed import typed, unpacked

_OWN_FIELDS = ("routes", "ca_institutions", "route_ca_aff", "prediction", "machine_scores", "cited_by")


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
    content = unflattened(content)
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
        title=clean_text(record.title),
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
    venues = parts.texts([record.venue])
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


FORMAT = JsonFormat("metacan", recognises, read)
