"""Harvesting sources into records/. Their files are replaced together, and only when every walk is complete."""

import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from pathlib import Path

from bibgraph.config.project import RECORDS_FOLDER, Services, Source
from bibgraph.errors import InputError, OutputError
from bibgraph.harvest.by_doi import fetch_listed
from bibgraph.harvest.by_search import search_crossref, search_openalex
from bibgraph.harvest.client import Client, ServiceError
from bibgraph.harvest.earlier import Earlier
from bibgraph.harvest.job import Job
from bibgraph.harvest.plan import plan_of
from bibgraph.harvest.walk import Walk
from bibgraph.system.progress import Progress
from bibgraph.system.switch import staged

_UNDER_WAY = ".bibgraph-harvest"
_SUFFIX = ".harvest.jsonl.gz"
# How a source is harvested, by the service that its plan names.
_WAYS: dict[str | None, Callable[[Job], None]] = {
    None: fetch_listed,
    "crossref": search_crossref,
    "openalex": search_openalex,
}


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
            walks = []
            for plan in plans:
                with closing(Earlier(folder / (plan.name + _SUFFIX), staging.scratch)) as earlier:
                    walks.append(_walked(Job(plan, Walk(folder / _UNDER_WAY, plan), earlier, clients, progress)))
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


def _walked(job: Job) -> Walk:
    walk = job.walk
    try:
        _WAYS[job.plan.service](job)
    except ServiceError as error:
        again = "; the next run goes on from there" if walk.checkpoint.records and walk.path.exists() else ""
        raise ServiceError(
            f"the harvest of {job.plan.name} stopped after {walk.checkpoint.records:,} records: {error}{again}"
        ) from None
    return walk
