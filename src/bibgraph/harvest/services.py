"""The requests that Crossref, OpenAlex and DataCite understand."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from bibgraph.harvest.client import Client, Refused, ServiceError
from bibgraph.harvest.walk import Record
from bibgraph.model import identifiers

PAGE_SIZES = {"crossref": 1000, "openalex": 100}
DOIS_AT_ONCE = 40

_PLAIN_DOI = re.compile("[a-z0-9./_-]+")


class ResultPage(NamedTuple):
    records: list[Record]
    total: int
    cursor: str | None


def search(service: str, client: Client, filter: str, cursor: str) -> ResultPage:
    """Every request repeats the filter, because a cursor does not carry it."""
    size = {"rows" if service == "crossref" else "per_page": PAGE_SIZES[service]}
    return _page(client, client.get("/works", {"filter": filter, **size, "cursor": cursor}))


def _page(client: Client, reply: dict[str, Any] | None) -> ResultPage:
    match reply:
        case {"message": {"items": list(records), "total-results": int(total)} as about}:
            cursor = about.get("next-cursor")
        case {"results": list(records), "meta": {"count": int(total)} as about}:
            cursor = about.get("next_cursor")
        case None:
            raise ServiceError(f"{client.name} answered 404 to a search; check its address in [services]")
        case _:
            raise ServiceError(f"{client.name} answered a search with something that is no list of works")
    if not all(isinstance(record, dict) for record in records):
        raise ServiceError(f"{client.name} answered a search with items that are no works")
    return ResultPage(records, total, cursor if isinstance(cursor, str) and cursor else None)


def doi_of(record: Record) -> str | None:
    value = record.get("DOI") or record.get("doi")
    return identifiers.doi(value) if isinstance(value, str) else None


def crossref_works(client: Client, dois: Sequence[str]) -> dict[str, Record]:
    """Those of the DOIs that Crossref has, by DOI."""
    # A comma would end the filter's value, so such a DOI is asked for alone.
    listed = [doi for doi in dois if "," not in doi]
    found: dict[str, Record] = {}
    try:
        if len(listed) > 1:
            page = _page(
                client, client.get("/works", {"filter": ",".join(f"doi:{doi}" for doi in listed), "rows": len(listed)})
            )
            found = {doi: record for record in page.records if (doi := doi_of(record)) and doi in listed}
    except Refused:
        pass  # how many DOIs a filter takes is not documented, and one odd DOI spoils it
    # A list does not follow aliases, and a single request does.
    for doi in dois:
        if doi not in found and (record := _single(client, "/works/", doi, "message")):
            found[doi] = record
    return found


def datacite_work(client: Client, doi: str) -> Record | None:
    return _single(client, "/dois/", doi, "data", {"affiliation": "true"})


def _single(client: Client, path: str, doi: str, key: str, parameters: dict[str, str] | None = None) -> Record | None:
    try:
        reply = client.get(path + quote(doi, safe=""), parameters)
    except Refused:
        # A service may reject a DOI with odd characters as malformed. Refusing a plain one says nothing of the DOI.
        if _PLAIN_DOI.fullmatch(doi):
            raise
        return None
    if reply is not None and not isinstance(reply.get(key), dict):
        raise ServiceError(f"{client.name} answered with something that is no work")
    return None if reply is None else dict(reply[key])
