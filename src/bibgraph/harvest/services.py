"""The requests that Crossref, OpenAlex and DataCite understand."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from bibgraph.harvest.client import Client, Refused, ServiceError
from bibgraph.harvest.downloads import STAMP_FIELDS, Record
from bibgraph.model import identifiers

PAGE_SIZES = {"crossref": 1000, "openalex": 100}

# How many DOIs a list is asked for. The services document no limit, so an address also stays under the usual 4 kB.
_WHOLE_AT_ONCE = 40
_BRIEF_AT_ONCE = 80
_DATACITE_AT_ONCE = 100
_LONGEST_LIST = 3600
_PLAIN_DOI = re.compile("[a-z0-9./_-]+")


class ResultPage(NamedTuple):
    records: list[Record]
    total: int
    cursor: str | None


def search(service: str, client: Client, parameters: Mapping[str, str], cursor: str) -> ResultPage:
    """Every request repeats the parameters, because a cursor does not carry them."""
    size = {"rows" if service == "crossref" else "per_page": PAGE_SIZES[service]}
    return _page(client, client.get("/works", {**parameters, **size, "cursor": cursor}))


def _page(client: Client, reply: dict[str, Any] | None) -> ResultPage:
    match reply:
        case {"message": {"items": list(records), "total-results": int(total)} as about}:
            cursor = about.get("next-cursor")
        case {"results": list(records), "meta": {"count": int(total)} as about}:
            cursor = about.get("next_cursor")
        case {"data": list(records), "meta": {"total": int(total)}}:
            cursor = None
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


def crossref_list(client: Client, dois: Sequence[str]) -> dict[str, Record]:
    """Those of the DOIs that Crossref lists, by DOI. One that is not among them may still be had singly."""
    return _in_batches(client, dois, _WHOLE_AT_ONCE, lambda batch: _crossref_batch(client, batch, {}) or {})


def crossref_briefs(client: Client, dois: Sequence[str]) -> dict[str, Record]:
    """As crossref_list, with only the STAMP_FIELDS."""

    def ask(batch: Sequence[str]) -> dict[str, Record]:
        found = _crossref_batch(client, batch, {"select": STAMP_FIELDS})
        # With no stamps, the works of a refused batch count as changed.
        return {doi: {} for doi in batch} if found is None else found

    return _in_batches(client, dois, _BRIEF_AT_ONCE, ask)


def _crossref_batch(client: Client, dois: Sequence[str], more: Mapping[str, str]) -> dict[str, Record] | None:
    """None if it is refused. One odd DOI spoils a filter."""
    try:
        reply = client.get("/works", {"filter": ",".join(f"doi:{doi}" for doi in dois), "rows": len(dois), **more})
    except Refused:
        return None
    return {doi: record for record in _page(client, reply).records if (doi := str(record.get("DOI")).lower()) in dois}


def datacite_list(client: Client, dois: Sequence[str]) -> dict[str, Record]:
    def ask(batch: Sequence[str]) -> dict[str, Record]:
        # With `detail`, a listed record has all that a single one has.
        whole = {"affiliation": "true", "detail": "true", "disable-facets": "true"}
        try:
            reply = client.get("/dois", {"ids": ",".join(batch), "page[size]": len(batch), **whole})
        except Refused:
            return {}
        return {
            doi: record for record in _page(client, reply).records if (doi := str(record.get("id")).lower()) in batch
        }

    return _in_batches(client, dois, _DATACITE_AT_ONCE, ask)


def _in_batches(
    client: Client, dois: Sequence[str], most: int, ask: Callable[[Sequence[str]], dict[str, Record]]
) -> dict[str, Record]:
    return {doi: record for found in client.each(ask, list(_batches(dois, most))) for doi, record in found.items()}


def _batches(dois: Sequence[str], most: int) -> Iterator[list[str]]:
    batch: list[str] = []
    length = 0
    # A comma would end a value in a list.
    for doi in (doi for doi in dois if "," not in doi):
        size = len(quote(f"doi:{doi},", safe=""))
        if batch and (len(batch) == most or length + size > _LONGEST_LIST):
            yield batch
            batch, length = [], 0
        batch.append(doi)
        length += size
    if batch:
        yield batch


def crossref_singles(client: Client, dois: Sequence[str]) -> dict[str, Record]:
    found = client.each(lambda doi: _single(client, "/works/", doi, "message"), dois)
    return {doi: record for doi, record in zip(dois, found, strict=True) if record}


def datacite_singles(client: Client, dois: Sequence[str]) -> dict[str, Record]:
    found = client.each(lambda doi: _single(client, "/dois/", doi, "data", {"affiliation": "true"}), dois)
    return {doi: record for doi, record in zip(dois, found, strict=True) if record}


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
