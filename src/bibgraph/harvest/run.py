"""Harvesting sources into records/. Their files are replaced together, and only when every walk is complete."""

import os
import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

from bibgraph.config.project import RECORDS_FOLDER, Services, Source
from bibgraph.errors import InputError, OutputError
from bibgraph.harvest import services
from bibgraph.harvest.client import Client, Refused, ServiceError
from bibgraph.harvest.plan import Plan, plan_of
from bibgraph.harvest.walk import Record, Walk
from bibgraph.system.progress import Progress
from bibgraph.system.switch import staged

_UNDER_WAY = ".bibgraph-harvest"
_SUFFIX = ".harvest.jsonl.gz"
# A result set can shift while it is walked, so one work in this many may be missing from a walk that is complete.
_DRIFT = 1000


@dataclass(frozen=True)
class Harvested:
    path: Path
    records: int
    not_found: Sequence[str]
    resumed: bool


def harvest(sources: Sequence[Source], settings: Services, progress: Progress) -> list[Harvested]:
    plans, folder = [plan_of(source) for source in sources], Path(RECORDS_FOLDER)
    names = [plan.name.lower() for plan in plans]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"two sources are both named {twice}; give each a name of its own")
    try:
        with staged(folder) as staging, ExitStack() as stack:
            clients = {
                name: stack.enter_context(closing(Client(name, settings)))
                for name in ("crossref", "openalex", "datacite")
            }
            (folder / _UNDER_WAY).mkdir(exist_ok=True)
            walks = [_walked(plan, Walk(folder / _UNDER_WAY, plan), clients, progress) for plan in plans]
            for plan, walk in zip(plans, walks, strict=True):
                # The walk keeps its file until after the switch, so that nothing need be fetched twice.
                try:
                    os.link(walk.path, staging.files / (plan.name + _SUFFIX))
                except OSError:
                    shutil.copyfile(walk.path, staging.files / (plan.name + _SUFFIX))
            staging.commit(obsolete=())
            for walk in walks:
                walk.discard()
            with suppress(OSError):
                (folder / _UNDER_WAY).rmdir()
    except OSError as error:
        raise OutputError(f"{folder}: cannot save the records: {error.strerror or error}") from None
    return [
        Harvested(folder / (plan.name + _SUFFIX), walk.checkpoint.records, walk.checkpoint.not_found, walk.resumed)
        for plan, walk in zip(plans, walks, strict=True)
    ]


def unclaimed(results: Sequence[Harvested]) -> list[Path]:
    """Harvested files besides these, which a build still reads."""
    return sorted(set(Path(RECORDS_FOLDER).glob("*" + _SUFFIX)) - {result.path for result in results})


def _walked(plan: Plan, walk: Walk, clients: Mapping[str, Client], progress: Progress) -> Walk:
    try:
        if plan.service:
            try:
                _search(plan, plan.service, walk, clients[plan.service], progress)
            except Refused:
                if not walk.resumed:
                    raise
                walk.restart()  # the cursor has expired
                _search(plan, plan.service, walk, clients[plan.service], progress)
        dois = plan.dois
        if plan.service == "openalex":
            dois = tuple(
                sorted({doi for record in walk.records() if "DOI" not in record and (doi := services.doi_of(record))})
            )
        _look_up(plan, dois, walk, clients, progress)
    except ServiceError as error:
        again = "; the next run goes on from there" if walk.checkpoint.records and walk.path.exists() else ""
        raise ServiceError(
            f"the harvest of {plan.name} stopped after {walk.checkpoint.records:,} records: {error}{again}"
        ) from None
    return walk


def _search(plan: Plan, service: str, walk: Walk, client: Client, progress: Progress) -> None:
    checkpoint, idle_pages = walk.checkpoint, 0
    seen = set(map(_key, walk.records())) if checkpoint.cursor else set()
    while checkpoint.cursor:
        page = services.search(service, client, plan.filter, checkpoint.cursor)
        new = {key: record for record in page.records if (key := _key(record)) not in seen}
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
        progress(f"{plan.name}: searching {client.name}", "works", len(seen), page.total)


def _key(record: Record) -> str:
    return str(record.get("id") or record.get("DOI") or record).lower()


def _look_up(plan: Plan, dois: Sequence[str], walk: Walk, clients: Mapping[str, Client], progress: Progress) -> None:
    checkpoint = walk.checkpoint
    while batch := dois[checkpoint.fetched : checkpoint.fetched + services.DOIS_AT_ONCE]:
        found = services.crossref_works(clients["crossref"], batch)
        for doi in batch:
            if doi not in found and (record := services.datacite_work(clients["datacite"], doi)):
                found[doi] = record
        if plan.service and len(batch) == services.DOIS_AT_ONCE and not found and not checkpoint.fetched:
            raise ServiceError(f"neither Crossref nor DataCite knows any of {len(batch)} DOIs, which cannot be right")
        # A work that OpenAlex found still has its OpenAlex record, so it is not missing.
        checkpoint.not_found += [doi for doi in batch if doi not in found and not plan.service]
        checkpoint.fetched += len(batch)
        walk.save([found[doi] for doi in batch if doi in found])
        progress(f"{plan.name}: fetching by DOI", "works", checkpoint.fetched, len(dois))
