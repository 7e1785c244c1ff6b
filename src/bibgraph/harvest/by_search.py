"""Fetching the works that fit a filter, from Crossref or OpenAlex."""

from bibgraph.harvest import by_doi, services
from bibgraph.harvest.client import Refused, ServiceError
from bibgraph.harvest.earlier import STAMP_FIELDS
from bibgraph.harvest.job import HarvestJob
from bibgraph.harvest.walk import Record

# A result set can shift while it is walked, so one work in this many may be missing from a walk that is complete.
_DRIFT = 1000


def search_crossref(job: HarvestJob) -> None:
    _search(job, "crossref")


def search_openalex(job: HarvestJob) -> None:
    _search(job, "openalex")
    dois = {doi for record in job.walk.records() if "DOI" not in record and (doi := services.doi_of(record))}
    by_doi.fetch(job, sorted(dois))


def _search(job: HarvestJob, service: str) -> None:
    try:
        _walk_pages(job, service)
    except Refused:
        if not job.walk.resumed:
            raise
        job.walk.restart()  # the cursor has expired
        _walk_pages(job, service)


def _walk_pages(job: HarvestJob, service: str) -> None:
    plan, walk, client = job.plan, job.walk, job.clients[service]
    checkpoint, idle_pages = walk.checkpoint, 0
    if checkpoint.cursor == "*":
        checkpoint.is_brief = service == "crossref" and job.earlier.has_records
    parameters = {"filter": plan.filter}
    parameters |= {"corpus": plan.corpus} if plan.corpus else {}
    parameters |= {"select": STAMP_FIELDS} if checkpoint.is_brief else {}
    seen = set(map(_key, walk.records())) if checkpoint.cursor else set()
    while checkpoint.cursor:
        page = services.search(service, client, parameters, checkpoint.cursor)
        new = {key: record for record in page.records if (key := _key(record)) not in seen}
        if checkpoint.is_brief:
            new = _whole(job, new)
        seen.update(new)
        idle_pages = 0 if new else idle_pages + 1
        checkpoint.first_total = page.total if checkpoint.first_total is None else checkpoint.first_total
        # Crossref gives a cursor even on the last page.
        is_short = (
            service == "crossref" and len(page.records) < services.PAGE_SIZES[service] and len(seen) >= page.total
        )
        checkpoint.cursor = None if is_short or not page.records or idle_pages > 2 else page.cursor
        # A page that comes back empty in mid-walk may also claim a total of nothing.
        expected = min(checkpoint.first_total, page.total) if page.records else checkpoint.first_total
        if not checkpoint.cursor and len(seen) < expected - expected // _DRIFT:
            walk.discard()
            raise ServiceError(f"{client.name} ended the list after {len(seen):,} of {expected:,} works")
        walk.save(list(new.values()))
        job.progress(f"{plan.name}: searching {client.name}", "works", len(seen), page.total)


def _whole(job: HarvestJob, briefs: dict[str, Record]) -> dict[str, Record]:
    """In the list's order. A work that cannot be fetched counts as missing from the list."""
    found = by_doi.made_whole(job, briefs)
    found |= services.crossref_singles(job.clients["crossref"], [doi for doi in briefs if doi not in found])
    return {doi: found[doi] for doi in briefs if doi in found}


def _key(record: Record) -> str:
    return str(record.get("id") or record.get("DOI") or record).lower()
