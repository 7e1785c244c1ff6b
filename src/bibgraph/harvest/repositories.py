"""Bringing a repository's file up to date: the records that changed, and then what its list of identifiers shows."""

import gzip
import hashlib
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import msgspec
from msgspec.structs import replace

from bibgraph.errors import InputError
from bibgraph.harvest.client import Client, Refused, ServiceError
from bibgraph.harvest.downloads import FORMAT, UNDER_WAY, Download, Period, read_state
from bibgraph.harvest.oai_protocol import (
    ROOT,
    Identity,
    ListedRecord,
    first_page,
    get_record,
    identify,
    items_in,
    next_page,
)
from bibgraph.harvest.plan import Plan, Repository
from bibgraph.system import streams
from bibgraph.system.progress import Progress
from bibgraph.system.scratch import scratch_database
from bibgraph.system.switch import Staging

_START = f"""<?xml version="1.0" encoding="UTF-8"?>
<{ROOT} xmlns="http://www.openarchives.org/OAI/2.0/" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
<ListRecords>
"""
_END = f"</ListRecords>\n</{ROOT}>\n"


class _Note(msgspec.Struct, kw_only=True):
    """It says from which day the next harvest must ask."""

    format: int = FORMAT
    fingerprint: str
    sha256: str
    began: date


def last_began(note: Path, harvested: Path, fingerprint: str) -> date | None:
    """None unless the file is just as a harvest with these settings left it."""
    try:
        found = read_state(note, _Note)
        return found.began if (found.fingerprint, found.sha256) == (fingerprint, _checksum(harvested)) else None
    except (OSError, msgspec.DecodeError):
        return None


def write_note(note: Path, harvested: Path, fingerprint: str, began: date) -> None:
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_bytes(msgspec.json.encode(_Note(fingerprint=fingerprint, sha256=_checksum(harvested), began=began)))


def _checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


class Holdings:
    """The records wait on disk, and are written in the order of their identifiers."""

    def __init__(self, scratch: Path) -> None:
        self._database = scratch_database(scratch)
        self._database.execute("CREATE TABLE item (id TEXT PRIMARY KEY, stamp TEXT, deleted INTEGER, xml BLOB)")

    def load(self, harvested: Path) -> None:
        """Whatever can be read of the file."""
        with suppress(OSError, EOFError, zlib.error, InputError), gzip.open(harvested) as stream:
            self.put(items_in(streams.chunks_of(stream)))

    def put(self, items: Iterable[ListedRecord]) -> None:
        self._database.executemany("REPLACE INTO item VALUES (?, ?, ?, ?)", map(msgspec.structs.astuple, items))

    def remove(self, identifiers: Iterable[str]) -> None:
        self._database.executemany("DELETE FROM item WHERE id = ?", zip(identifiers))

    def headers(self) -> Iterator[ListedRecord]:
        for identifier, stamp, deleted in self._database.execute("SELECT id, stamp, deleted FROM item"):
            yield ListedRecord(identifier, stamp, bool(deleted))

    def write(self, path: Path) -> None:
        with path.open("wb") as file, gzip.GzipFile("", "wb", 6, file, mtime=0) as out:
            out.write(_START.encode())
            for (xml,) in self._database.execute("SELECT xml FROM item ORDER BY id"):
                out.write(xml + b"\n")
            out.write(_END.encode())

    def close(self) -> None:
        self._database.close()


# A repository that filters a page after cutting it can send many empty ones.
_MOST_IDLE_PAGES = 1000


def saved_items(download: Download) -> Iterator[ListedRecord]:
    return (msgspec.convert(record, ListedRecord) for record in download.records())


def save_items(download: Download, items: Iterable[ListedRecord]) -> None:
    download.save([msgspec.to_builtins(item) for item in items])


# DSpace shows a change only after its nightly import, and some repositories stamp in local time.
_OVERLAP = timedelta(days=2)


@dataclass(frozen=True)
class _RepositoryJob:
    plan: Plan
    repository: Repository
    client: Client
    identity: Identity
    progress: Progress

    def fetch_list(self, download: Download, verb: str, since: str | None = None) -> int:
        """Gives how many items the list lacks of its stated size. It begins again once if a token is refused."""
        try:
            return self._fetch_pages(download, verb, since)
        except Refused:
            if not download.checkpoint.saved_at:
                raise
        period = download.checkpoint.period
        download.restart()
        download.checkpoint.period = period
        return self._fetch_pages(download, verb, since)

    def _fetch_pages(self, download: Download, verb: str, since: str | None) -> int:
        client, checkpoint, seen = self.client, download.checkpoint, {item.id for item in saved_items(download)}
        selection = {"metadataPrefix": self.repository.prefix}
        selection |= {"set": self.repository.set} if self.repository.set else {}
        idle_tokens: list[str] = []
        while checkpoint.cursor:
            if checkpoint.saved_at:
                page = next_page(client, verb, checkpoint.cursor)
            else:
                page = first_page(client, verb, selection, since, self.identity.has_seconds)
            before = len(seen)
            seen.update(item.id for item in page.items)
            idle_tokens = [*idle_tokens, checkpoint.cursor] if len(seen) == before else []
            if page.token and idle_tokens and (page.token in idle_tokens or len(idle_tokens) > _MOST_IDLE_PAGES):
                download.discard()
                raise ServiceError(f"{client.name} keeps sending resumption tokens that bring nothing new")
            checkpoint.cursor, checkpoint.first_total = page.token, checkpoint.first_total or page.total
            checkpoint.ended_empty = not page.items
            save_items(download, page.items)
            unit = verb.removeprefix("List").lower()
            self.progress(f"{self.plan.name}: asking {client.name}", unit, len(seen), checkpoint.first_total)
        return max((checkpoint.first_total or 0) - len(seen), 0)


def harvest_repository(
    plan: Plan, download: Download, client: Client, staging: Staging, progress: Progress
) -> tuple[int, Sequence[str]]:
    """Stage the source's file. Gives the number of its records that are not deleted, and notes for the user."""
    assert plan.repository
    job = _RepositoryJob(plan, plan.repository, client, identify(client), progress)
    harvested, note = staging.folder / plan.file, Path(UNDER_WAY, "complete", f"{plan.name}.json")
    last = last_began(staging.folder / note, harvested, plan.fingerprint())
    period = _period(download, last, job.identity.today)
    identifiers = Download(staging.folder / UNDER_WAY, replace(plan, name=f"{plan.name}+identifiers"))
    if not download.resumed:
        identifiers.restart()
    lacking = job.fetch_list(download, "ListRecords", period.since)
    with closing(Holdings(staging.scratch / f"{plan.name}.sqlite")) as holdings:
        # A file that was made with other settings is replaced, but not by nothing.
        if last or not download.checkpoint.records:
            holdings.load(harvested)
        holdings.put(saved_items(download))
        # A list of changes lacks the records that were added with an old datestamp, and those that left a set.
        if last or lacking or download.checkpoint.ended_empty:
            lacking = _compare(job, holdings, download, identifiers)
        holdings.write(staging.files / plan.file)
        count = sum(not header.deleted for header in holdings.headers())
    if last or not download.checkpoint.kept:
        write_note(staging.files / note, staging.files / plan.file, plan.fingerprint(), period.began)
    identifiers.discard()
    return count, _notes(job, count - download.checkpoint.kept, lacking)


def _period(download: Download, last: date | None, today: date) -> Period:
    """An interrupted download goes on only if it would still be asked from the same day."""
    since = (max(last, date.min + _OVERLAP) - _OVERLAP).isoformat() if last else None
    period = download.checkpoint.period
    if not period or period.since != since:
        download.restart()
        period = download.checkpoint.period = Period(since, today)
    return period


def _compare(job: _RepositoryJob, holdings: Holdings, download: Download, identifiers: Download) -> int:
    """Make the holdings agree with the list of all identifiers. Gives how many records are still lacking."""
    try:
        lacking = job.fetch_list(identifiers, "ListIdentifiers")
    except Refused:
        # The protocol requires that verb, but a repository that refuses it can still list all its records.
        identifiers.restart()
        lacking = job.fetch_list(identifiers, "ListRecords")
    holdings.put(item for item in saved_items(identifiers) if item.xml)
    listed = {item.id: replace(item, xml=b"") for item in saved_items(identifiers) if item.has_id}
    held = {header.id: header for header in holdings.headers() if header.has_id}
    unlisted = held.keys() - listed.keys()
    wanted = {key for key, header in listed.items() if not header.deleted and held.get(key) != header}
    if not listed and not lacking:
        # A set that was renamed, or an index that is being rebuilt, answers just as an empty repository does.
        given = {item.id for item in saved_items(download)}
        download.checkpoint.kept = sum(not header.deleted and key not in given for key, header in held.items())
    elif lacking or (identifiers.checkpoint.ended_empty and not identifiers.checkpoint.first_total):
        # Missing from a list that may be short does not mean removed.
        wanted |= {key for key in unlisted if not held[key].deleted}
    else:
        holdings.remove(unlisted)
    for done, key in enumerate(sorted(wanted), 1):
        if record := get_record(job.client, key, job.repository.prefix):
            save_items(download, found := [replace(record, id=key)])
            holdings.put(found)
        else:
            holdings.remove([key])
            lacking += key in listed
        job.progress(f"{job.plan.name}: fetching from {job.client.name}", "records", done, len(wanted))
    return lacking


def _notes(job: _RepositoryJob, count: int, lacking: int) -> list[str]:
    notes = []
    if lacking:
        notes.append(f"{job.client.name} states more records than it gives, so up to {lacking:,} may be missing")
    if not count and job.repository.set:
        notes.append(
            f"{job.client.name} has no record in the set {job.repository.set}; "
            "its address with ?verb=ListSets shows each set's setSpec"
        )
    return notes
