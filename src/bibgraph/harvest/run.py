"""Harvesting sources into records/. Their files are replaced together, and only when every download is complete."""

import os
import shutil
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bibgraph.config.project import RECORDS_FOLDER, Services, Source
from bibgraph.errors import InputError, OutputError
from bibgraph.harvest.client import Client, ServiceError
from bibgraph.harvest.downloads import UNDER_WAY, Download, LastHarvest
from bibgraph.harvest.fetching import HarvestJob, fetch
from bibgraph.harvest.plan import Plan, plan_of
from bibgraph.harvest.repositories import harvest_repository
from bibgraph.system.progress import Progress
from bibgraph.system.switch import Staging, staged


@dataclass(frozen=True)
class Harvested:
    path: Path
    records: int
    not_found: Sequence[str]
    resumed: bool
    notes: Sequence[str] = ()
    kept: int = 0  # records of the last harvest that stay, though the service answered with nothing for them

    @property
    def ok(self) -> bool:
        return not self.not_found and not self.kept


def harvest(
    sources: Sequence[Source], settings: Services, progress: Progress, staff_ids: Sequence[str] = ()
) -> list[Harvested]:
    """`staff_ids` are the ORCIDs and OpenAlex author ids whose works a source with `staff = true` fetches."""
    plans, folder = [plan_of(source, staff_ids) for source in sources], Path(RECORDS_FOLDER)
    names = [plan.name.lower() for plan in plans]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"two sources are both named {twice}; give each a name of its own")
    try:
        with staged(folder) as staging, ExitStack() as stack:
            clients = {
                name: stack.enter_context(closing(Client(name, settings)))
                for name in ("crossref", "openalex", "datacite")
            }
            (folder / UNDER_WAY).mkdir(exist_ok=True)
            downloads, results = [], []
            for plan in plans:
                downloads.append(download := Download(folder / UNDER_WAY, plan))
                with _stopping(plan, download):
                    if plan.repository:
                        with closing(Client("oai", settings, plan.repository.address)) as client:
                            records, notes = harvest_repository(plan, download, client, staging, progress)
                    else:
                        records, notes = _harvest_service(plan, download, clients, staging, progress), ()
                done = download.checkpoint
                results.append(
                    Harvested(folder / plan.file, records, done.not_found, download.resumed, notes, done.kept)
                )
            staging.commit(obsolete=())
            for download in downloads:
                download.discard()
            with suppress(OSError):
                (folder / UNDER_WAY).rmdir()
    except (OSError, sqlite3.OperationalError) as error:
        raise OutputError(f"{folder}: cannot save the records: {getattr(error, 'strerror', '') or error}") from None
    return results


def _harvest_service(
    plan: Plan, download: Download, clients: Mapping[str, Client], staging: Staging, progress: Progress
) -> int:
    with closing(LastHarvest(staging.folder / plan.file, staging.scratch)) as last:
        fetch(HarvestJob(plan, download, last, clients, progress))
    if last.count and not download.checkpoint.records and (plan.service or plan.dois):
        download.checkpoint.kept = last.count
        return last.count
    # The download keeps its file until after the switch, so that nothing need be fetched twice.
    try:
        os.link(download.path, staging.files / plan.file)
    except OSError:
        shutil.copyfile(download.path, staging.files / plan.file)
    return download.checkpoint.records


@contextmanager
def _stopping(plan: Plan, download: Download) -> Iterator[None]:
    try:
        yield
    except ServiceError as error:
        again = "; the next run goes on from there" if download.checkpoint.records and download.path.exists() else ""
        raise ServiceError(
            f"the harvest of {plan.name} stopped after {download.checkpoint.records:,} records: {error}{again}"
        ) from None
