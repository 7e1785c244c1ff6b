"""Fetching a source's works from Crossref, OpenAlex and DataCite: by their DOIs, or by a search."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bibgraph.harvest import services
from bibgraph.harvest.client import Client, Refused, ServiceError
from bibgraph.harvest.downloads import STAMP_FIELDS, Download, LastHarvest, Record
from bibgraph.harvest.plan import Plan, Search
from bibgraph.system.progress import Progress


@dataclass(frozen=True)
class HarvestJob:
    """What a fetch is given. It is done when `download` has all of the source's records."""

    plan: Plan
    download: Download
    last: LastHarvest
    clients: Mapping[str, Client]
    progress: Progress


# DOIs between checkpoints. The first round is small, so that a wrong address shows soon.
_FIRST_ROUND = 40
_ROUND = 960


def fetch(job: HarvestJob) -> None:
    """What OpenAlex finds is also fetched by its DOI, since the publisher's own record is the better one."""
    if not (service := job.plan.service):
        _fetch_dois(job, job.plan.dois)
        return
    try:
        _run_searches(job, service)
    except Refused:
        if not job.download.resumed:
            raise
        job.download.restart()  # the cursor has expired
        _run_searches(job, service)
    if service == "openalex":
        found = {services.doi_of(record) for record in job.download.records() if "DOI" not in record}
        _fetch_dois(job, sorted(filter(None, found)))


def _fetch_dois(job: HarvestJob, dois: Sequence[str]) -> None:
    plan, checkpoint = job.plan, job.download.checkpoint
    while batch := dois[checkpoint.fetched : checkpoint.fetched + (_ROUND if checkpoint.fetched else _FIRST_ROUND)]:
        found = _found(job, batch)
        if plan.service and len(batch) == _FIRST_ROUND and not found and not checkpoint.fetched:
            raise ServiceError(f"neither Crossref nor DataCite knows any of {len(batch)} DOIs, which cannot be right")
        # A work that OpenAlex found still has its OpenAlex record, so it is not missing.
        checkpoint.not_found += [doi for doi in batch if doi not in found and not plan.service]
        kept = {doi: record for doi in batch if doi not in found and (record := job.last.with_doi(doi))}
        found |= kept
        checkpoint.kept += len(kept)
        checkpoint.fetched += len(batch)
        job.download.save([found[doi] for doi in batch if doi in found])
        job.progress(f"{plan.name}: fetching by DOI", "works", checkpoint.fetched, len(dois))


def _whole_records(job: HarvestJob, briefs: Mapping[str, Record]) -> dict[str, Record]:
    """Crossref's whole records for its brief ones, by DOI. Only those that changed or are new are fetched."""
    found = {doi: record for doi, brief in briefs.items() if (record := job.last.unchanged(brief))}
    return found | services.crossref_list(job.clients["crossref"], [doi for doi in briefs if doi not in found])


def _found(job: HarvestJob, dois: Sequence[str]) -> dict[str, Record]:
    crossref, datacite = job.clients["crossref"], job.clients["datacite"]
    if job.last.has_stamps:
        found = _whole_records(job, services.crossref_briefs(crossref, dois))
    else:
        found = services.crossref_list(crossref, dois)
    # Lists come first, as they take far fewer requests. Only a single request follows an alias.
    for ask, client in (
        (services.datacite_list, datacite),
        (services.crossref_singles, crossref),
        (services.datacite_singles, datacite),
    ):
        found |= ask(client, [doi for doi in dois if doi not in found])
    return found


# A result set can shift while it is read, so one work in this many may be missing from a download that is complete.
_DRIFT = 1000


def _run_searches(job: HarvestJob, service: str) -> None:
    checkpoint = job.download.checkpoint
    seen = set(map(_key, job.download.records())) if checkpoint.cursor else set()
    while checkpoint.cursor:
        _fetch_pages(job, service, job.plan.searches[checkpoint.searched], seen)


def _fetch_pages(job: HarvestJob, service: str, search: Search, seen: set[str]) -> None:
    """`seen` has the keys of the works that are saved, by this search or by an earlier one of the plan."""
    plan, download, client = job.plan, job.download, job.clients[service]
    checkpoint, idle_pages, is_done = download.checkpoint, 0, False
    if checkpoint.cursor == "*":
        checkpoint.is_brief = service == "crossref" and job.last.has_stamps
    parameters = {"filter": search.filter}
    parameters |= {"corpus": plan.corpus} if plan.corpus else {}
    parameters |= {"select": STAMP_FIELDS} if checkpoint.is_brief else {}
    listed = set(checkpoint.listed if search.authors else seen)
    while checkpoint.cursor and not is_done:
        page, before = services.search(service, client, parameters, checkpoint.cursor), len(listed)
        found = {_key(record): record for record in page.records}
        new = {key: record for key, record in found.items() if key not in seen}
        if checkpoint.is_brief:
            new = _whole_page(job, new)
        seen.update(new)
        listed.update(key for key in found if key in seen)
        idle_pages = 0 if len(listed) > before else idle_pages + 1
        checkpoint.first_total = page.total if checkpoint.first_total is None else checkpoint.first_total
        checkpoint.cursor, checkpoint.listed = page.cursor, sorted(listed) if search.authors else []
        # Crossref gives a cursor even on the last page.
        is_last = service == "crossref" and len(found) < services.PAGE_SIZES[service] and len(listed) >= page.total
        if is_done := is_last or not page.cursor or not found or idle_pages > 2:
            # A page that comes back empty in the middle of a list may also claim a total of nothing.
            expected = min(checkpoint.first_total, page.total) if found else checkpoint.first_total
            if len(listed) < expected - expected // _DRIFT:
                download.discard()
                raise ServiceError(f"{client.name} ended the list after {len(listed):,} of {expected:,} works")
            if len(listed) < expected or (search.authors and not listed):
                new |= _keep_unlisted(job, service, search, seen)
            checkpoint.searched, checkpoint.first_total, checkpoint.listed = checkpoint.searched + 1, None, []
            checkpoint.cursor = "*" if checkpoint.searched < len(plan.searches) else None
        download.save(list(new.values()))
        job.progress(f"{plan.name}: searching {client.name}", "works", len(listed), page.total)


def _keep_unlisted(job: HarvestJob, service: str, search: Search, seen: set[str]) -> dict[str, Record]:
    """The last harvest's records for a list that is empty or short. Only a whole list shows that a work has gone."""
    kept = {
        key: record
        for record in job.last.listed_by(service)
        if (key := _key(record)) not in seen and search.may_find(record)
    }
    seen.update(kept)
    job.download.checkpoint.kept += len(kept)
    return kept


def _whole_page(job: HarvestJob, briefs: dict[str, Record]) -> dict[str, Record]:
    """In the list's order. A work that cannot be fetched counts as missing from the list."""
    found = _whole_records(job, briefs)
    found |= services.crossref_singles(job.clients["crossref"], [doi for doi in briefs if doi not in found])
    return {doi: found[doi] for doi in briefs if doi in found}


def _key(record: Record) -> str:
    return str(record.get("id") or record.get("DOI") or record).lower()
