"""Fetching the works that fit a filter, from Crossref or OpenAlex."""

from bibgraph.harvest import by_doi, services
from bibgraph.harvest.client import Refused, ServiceError
from bibgraph.harvest.earlier import STAMP_FIELDS
from bibgraph.harvest.job import HarvestJob
from bibgraph.harvest.plan import Search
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
        _walk_searches(job, service)
    except Refused:
        if not job.walk.resumed:
            raise
        job.walk.restart()  # the cursor has expired
        _walk_searches(job, service)


def _walk_searches(job: HarvestJob, service: str) -> None:
    checkpoint = job.walk.checkpoint
    seen = set(map(_key, job.walk.records())) if checkpoint.cursor else set()
    while checkpoint.cursor:
        _walk_pages(job, service, job.plan.searches[checkpoint.searched], seen)


def _walk_pages(job: HarvestJob, service: str, search: Search, seen: set[str]) -> None:
    """`seen` has the keys of the works that are saved, by this search or by an earlier one of the plan."""
    plan, walk, client = job.plan, job.walk, job.clients[service]
    checkpoint, idle_pages, is_done = walk.checkpoint, 0, False
    if checkpoint.cursor == "*":
        checkpoint.is_brief = service == "crossref" and job.earlier.has_stamps
    parameters = {"filter": search.filter}
    parameters |= {"corpus": plan.corpus} if plan.corpus else {}
    parameters |= {"select": STAMP_FIELDS} if checkpoint.is_brief else {}
    listed = set(checkpoint.listed if search.authors else seen)
    while checkpoint.cursor and not is_done:
        page, before = services.search(service, client, parameters, checkpoint.cursor), len(listed)
        found = {_key(record): record for record in page.records}
        new = {key: record for key, record in found.items() if key not in seen}
        if checkpoint.is_brief:
            new = _whole(job, new)
        seen.update(new)
        listed.update(key for key in found if key in seen)
        idle_pages = 0 if len(listed) > before else idle_pages + 1
        checkpoint.first_total = page.total if checkpoint.first_total is None else checkpoint.first_total
        checkpoint.cursor, checkpoint.listed = page.cursor, sorted(listed) if search.authors else []
        # Crossref gives a cursor even on the last page.
        is_last = service == "crossref" and len(found) < services.PAGE_SIZES[service] and len(listed) >= page.total
        if is_done := is_last or not page.cursor or not found or idle_pages > 2:
            # A page that comes back empty in mid-walk may also claim a total of nothing.
            expected = min(checkpoint.first_total, page.total) if found else checkpoint.first_total
            if len(listed) < expected - expected // _DRIFT:
                walk.discard()
                raise ServiceError(f"{client.name} ended the list after {len(listed):,} of {expected:,} works")
            if len(listed) < expected or (search.authors and not listed):
                new |= _keep_unlisted(job, service, search, seen)
            checkpoint.searched, checkpoint.first_total, checkpoint.listed = checkpoint.searched + 1, None, []
            checkpoint.cursor = "*" if checkpoint.searched < len(plan.searches) else None
        walk.save(list(new.values()))
        job.progress(f"{plan.name}: searching {client.name}", "works", len(listed), page.total)


def _keep_unlisted(job: HarvestJob, service: str, search: Search, seen: set[str]) -> dict[str, Record]:
    """The last harvest's records for a list that is empty or short. Only a whole list shows that a work has gone."""
    kept = {
        key: record
        for record in job.earlier.listed_by(service)
        if (key := _key(record)) not in seen and search.may_find(record)
    }
    seen.update(kept)
    job.walk.checkpoint.kept += len(kept)
    return kept


def _whole(job: HarvestJob, briefs: dict[str, Record]) -> dict[str, Record]:
    """In the list's order. A work that cannot be fetched counts as missing from the list."""
    found = by_doi.made_whole(job, briefs)
    found |= services.crossref_singles(job.clients["crossref"], [doi for doi in briefs if doi not in found])
    return {doi: found[doi] for doi in briefs if doi in found}


def _key(record: Record) -> str:
    return str(record.get("id") or record.get("DOI") or record).lower()
