"""Fetching works by their DOIs, from Crossref or else DataCite."""

from collections.abc import Mapping, Sequence

from bibgraph.harvest import services
from bibgraph.harvest.client import ServiceError
from bibgraph.harvest.job import HarvestJob
from bibgraph.harvest.walk import Record

# DOIs between checkpoints. The first round is small, so that a wrong address shows soon.
_FIRST_ROUND = 40
_ROUND = 960


def fetch_listed(job: HarvestJob) -> None:
    fetch(job, job.plan.dois)


def fetch(job: HarvestJob, dois: Sequence[str]) -> None:
    plan, checkpoint = job.plan, job.walk.checkpoint
    while batch := dois[checkpoint.fetched : checkpoint.fetched + (_ROUND if checkpoint.fetched else _FIRST_ROUND)]:
        found = _found(job, batch)
        if plan.service and len(batch) == _FIRST_ROUND and not found and not checkpoint.fetched:
            raise ServiceError(f"neither Crossref nor DataCite knows any of {len(batch)} DOIs, which cannot be right")
        # A work that OpenAlex found still has its OpenAlex record, so it is not missing.
        checkpoint.not_found += [doi for doi in batch if doi not in found and not plan.service]
        kept = {doi: record for doi in batch if doi not in found and (record := job.earlier.with_doi(doi))}
        found |= kept
        checkpoint.kept += len(kept)
        checkpoint.fetched += len(batch)
        job.walk.save([found[doi] for doi in batch if doi in found])
        job.progress(f"{plan.name}: fetching by DOI", "works", checkpoint.fetched, len(dois))


def made_whole(job: HarvestJob, briefs: Mapping[str, Record]) -> dict[str, Record]:
    """Crossref's whole records for its brief ones, by DOI. Only those that changed or are new are fetched."""
    found = {doi: record for doi, brief in briefs.items() if (record := job.earlier.unchanged(brief))}
    return found | services.crossref_list(job.clients["crossref"], [doi for doi in briefs if doi not in found])


def _found(job: HarvestJob, dois: Sequence[str]) -> dict[str, Record]:
    crossref, datacite = job.clients["crossref"], job.clients["datacite"]
    if job.earlier.has_stamps:
        found = made_whole(job, services.crossref_briefs(crossref, dois))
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
