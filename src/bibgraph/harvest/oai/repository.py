"""Bringing a repository's file up to date: the records that changed, and then the removals that it does not tell."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from msgspec.structs import replace

from bibgraph.harvest.client import Client
from bibgraph.harvest.oai import lists, verbs
from bibgraph.harvest.oai.holdings import Holdings, last_began, write_note
from bibgraph.harvest.oai.replies import ListedRecord
from bibgraph.harvest.plan import Plan, Repository
from bibgraph.harvest.walk import UNDER_WAY, Period, Walk
from bibgraph.system.progress import Progress
from bibgraph.system.switch import Staging

# DSpace shows a change only after its nightly import, and some repositories stamp in local time.
_OVERLAP = timedelta(days=2)


@dataclass(frozen=True)
class _Job:
    plan: Plan
    repository: Repository
    client: Client
    identity: verbs.Identity
    progress: Progress

    def follow(self, walk: Walk, verb: str, since: str | None = None) -> int:
        selection = {"metadataPrefix": self.repository.prefix}
        selection |= {"set": self.repository.set} if self.repository.set else {}
        stage, unit = f"{self.plan.name}: asking {self.client.name}", verb.removeprefix("List").lower()
        return lists.follow(
            walk,
            self.client,
            verb,
            lambda: verbs.first_page(self.client, verb, selection, since, self.identity.has_seconds),
            lambda done, total: self.progress(stage, unit, done, total),
        )


def harvest_repository(
    plan: Plan, walk: Walk, client: Client, staging: Staging, progress: Progress
) -> tuple[int, Sequence[str]]:
    """Stage the source's file. Gives the number of its records that are not deleted, and notes for the user."""
    assert plan.repository
    job = _Job(plan, plan.repository, client, verbs.identify(client), progress)
    harvested, note = staging.folder / plan.file, Path(UNDER_WAY, "complete", f"{plan.name}.json")
    last = last_began(staging.folder / note, harvested, plan.fingerprint())
    period = _period(walk, last, job.identity.today)
    identifiers = Walk(staging.folder / UNDER_WAY, replace(plan, name=f"{plan.name}+identifiers"))
    if not walk.resumed:
        identifiers.restart()
    lacking = job.follow(walk, "ListRecords", period.since)
    with closing(Holdings(staging.scratch / f"{plan.name}.sqlite")) as holdings:
        # A file that was made with other settings is replaced, but not by nothing.
        if last or not walk.checkpoint.records:
            holdings.load(harvested)
        holdings.put(lists.saved_items(walk))
        # A list of changes lacks the records that were added with an old datestamp, and those that left a set.
        if last or lacking or walk.checkpoint.ended_empty:
            lacking = _compare(job, holdings, walk, identifiers)
        holdings.write(staging.files / plan.file)
        count = sum(not header.deleted for header in holdings.headers())
    if last or not walk.checkpoint.kept:
        write_note(staging.files / note, staging.files / plan.file, plan.fingerprint(), period.began)
    identifiers.discard()
    return count, _notes(job, count - walk.checkpoint.kept, lacking)


def _period(walk: Walk, last: date | None, today: date) -> Period:
    """An interrupted walk goes on only if it would still be asked from the same day."""
    since = (max(last, date.min + _OVERLAP) - _OVERLAP).isoformat() if last else None
    period = walk.checkpoint.period
    if not period or period.since != since:
        walk.restart()
        period = walk.checkpoint.period = Period(since, today)
    return period


def _compare(job: _Job, holdings: Holdings, walk: Walk, identifiers: Walk) -> int:
    """Make the holdings agree with the list of all identifiers. Gives how many records are still lacking."""
    lacking = job.follow(identifiers, "ListIdentifiers")
    listed = {header.id: header for header in lists.saved_items(identifiers) if header.has_id}
    holdings.put(header for header in listed.values() if header.deleted)
    held = {header.id: header for header in holdings.headers() if header.has_id}
    unlisted = held.keys() - listed.keys()
    wanted = {key for key, header in listed.items() if not header.deleted and held.get(key) != header}
    if not listed and not lacking:
        # A set that was renamed, or an index that is being rebuilt, answers just as an empty repository does.
        given = {item.id for item in lists.saved_items(walk)}
        walk.checkpoint.kept = sum(not header.deleted and key not in given for key, header in held.items())
    elif lacking or (identifiers.checkpoint.ended_empty and not identifiers.checkpoint.first_total):
        # Missing from a list that may be short does not mean removed.
        wanted |= {key for key in unlisted if not held[key].deleted}
    else:
        holdings.remove(unlisted)
    for done, key in enumerate(sorted(wanted), 1):
        record = _fetched(job, holdings, walk, key)
        lacking += not record and key in listed
        job.progress(f"{job.plan.name}: fetching from {job.client.name}", "records", done, len(wanted))
    return lacking


def _fetched(job: _Job, holdings: Holdings, walk: Walk, identifier: str) -> ListedRecord | None:
    if record := verbs.get_record(job.client, identifier, job.repository.prefix):
        record = replace(record, id=identifier)
        lists.save_items(walk, [record])
        holdings.put([record])
    else:
        holdings.remove([identifier])
    return record


def _notes(job: _Job, count: int, lacking: int) -> list[str]:
    notes = []
    if lacking:
        notes.append(f"{job.client.name} states more records than it gives, so up to {lacking:,} may be missing")
    if not count and job.repository.set:
        notes.append(
            f"{job.client.name} has no record in the set {job.repository.set}; "
            "its address with ?verb=ListSets shows each set's setSpec"
        )
    return notes
