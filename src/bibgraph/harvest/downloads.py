"""A source's records on disk: those of the harvest in progress, with its checkpoint, and those of the last one."""

import gzip
import os
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from bibgraph.errors import refuse_newer
from bibgraph.harvest.plan import Plan
from bibgraph.system.scratch import scratch_database

FORMAT = 1
UNDER_WAY = ".bibgraph-harvest"
# Long enough to wait for a new day's budget. Older pages would be a stale part of this week's harvest.
_RESUMABLE_SECONDS = 48 * 3600

Record = dict[str, Any]
T = TypeVar("T")


class Period(msgspec.Struct, frozen=True):
    """What a download of a repository covers: the changes from one day, or all records, until it began."""

    since: str | None
    began: date


class Checkpoint(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    fingerprint: str
    saved_at: float = 0
    size: int = 0  # of the records file; whatever follows was being written when the run died
    records: int = 0
    cursor: str | None = "*"  # None once the search has reached its end
    is_brief: bool = False  # whether the search asks only for what tells a changed record; a cursor needs the same
    first_total: int | None = None
    fetched: int = 0  # how many of the sorted DOIs have been looked up
    not_found: list[str] = []
    period: Period | None = None
    searched: int = 0  # how many of the plan's searches have reached their end
    listed: list[str] = []  # the works that the present search has listed, if it is one of several
    kept: int = 0  # how many records are the last harvest's, because the service did not give them this time
    ended_empty: bool = False  # whether a repository ended its list with a page that had nothing


def read_state(path: Path, shape: type[T]) -> T:
    """A JSON file that a harvest left for the next."""
    stored = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
    refuse_newer(path, stored.get("format"), FORMAT)
    return msgspec.convert(stored, shape)


class Download:
    """The records that a harvest has fetched so far. A later run goes on from its checkpoint."""

    def __init__(self, folder: Path, plan: Plan) -> None:
        self.path = folder / f"{plan.name}.jsonl.gz"
        self._checkpoint_path = folder / f"{plan.name}.json"
        self.checkpoint = Checkpoint(fingerprint=plan.fingerprint())
        self.resumed = self._resume()
        if not self.resumed:
            self.restart()

    def _resume(self) -> bool:
        try:
            found = read_state(self._checkpoint_path, Checkpoint)
            if found.fingerprint != self.checkpoint.fingerprint or time.time() - found.saved_at > _RESUMABLE_SECONDS:
                return False
            if self.path.stat().st_size != found.size:
                os.truncate(self.path, found.size)
            if sum(1 for _ in self.records()) != found.records:
                return False
        except (OSError, EOFError, zlib.error, msgspec.DecodeError):
            return False
        self.checkpoint = found
        return True

    def restart(self) -> None:
        self.discard()
        self.path.write_bytes(b"")
        self.checkpoint, self.resumed = Checkpoint(fingerprint=self.checkpoint.fingerprint), False

    def discard(self) -> None:
        for path in (self._checkpoint_path, self.path, self._checkpoint_path.with_suffix(".new")):
            path.unlink(missing_ok=True)

    def records(self) -> Iterator[Record]:
        with gzip.open(self.path) as lines:
            yield from map(msgspec.json.decode, lines)

    def save(self, records: Sequence[Record]) -> None:
        """Add records, and only then the checkpoint as it now stands."""
        with self.path.open("ab") as out:
            if records:
                out.write(gzip.compress(msgspec.json.Encoder().encode_lines(records), compresslevel=6, mtime=0))
                out.flush()
                os.fsync(out.fileno())
            self.checkpoint.size = out.tell()
        self.checkpoint.records += len(records)
        self.checkpoint.saved_at = time.time()
        new = self._checkpoint_path.with_suffix(".new")
        new.write_bytes(msgspec.json.encode(self.checkpoint))
        new.replace(self._checkpoint_path)


class _Stamp(msgspec.Struct, rename={"doi": "DOI", "citations": "is-referenced-by-count"}):
    """The fields of which at least one changes whenever a record does."""

    doi: Any = None
    indexed: Any = None
    deposited: Any = None
    citations: Any = None


class _Keys(_Stamp):
    id: Any = None  # a DataCite record's DOI, or an OpenAlex record's own id


STAMP_FIELDS = ",".join(field.encode_name for field in msgspec.structs.fields(_Stamp))


class LastHarvest:
    """Its records spare requests, and stand in where a service answers with nothing.

    They wait on disk, since 50,000 of them take about a gigabyte.
    """

    def __init__(self, harvested: Path, scratch: Path) -> None:
        self._database = scratch_database(scratch / f"{harvested.name}.sqlite")
        self._database.execute("CREATE TABLE record (id TEXT UNIQUE, stamp BLOB UNIQUE, line BLOB)")
        self.count, self.has_stamps = 0, False
        # If the file is missing or damaged, everything is fetched.
        with suppress(OSError, EOFError, zlib.error, msgspec.DecodeError):
            self._load(harvested)
            self.has_stamps = any(self._database.execute("SELECT 1 FROM record WHERE stamp NOTNULL LIMIT 1"))
        self._database.commit()

    def _load(self, harvested: Path) -> None:
        decode = msgspec.json.Decoder(_Keys).decode
        with gzip.open(harvested) as lines:
            for line in lines:
                keys = decode(line)
                stamp = _stamp_of(keys) if keys.doi and keys.indexed else None
                row = str(keys.doi or keys.id).lower(), stamp, zlib.compress(line, 1)
                self._database.execute("REPLACE INTO record VALUES (?, ?, ?)", row)
                self.count += 1

    def unchanged(self, brief: Record) -> Record | None:
        """The whole Crossref record, if it still has the STAMP_FIELDS that Crossref gives now."""
        return next(self._records("stamp = ?", _stamp_of(msgspec.convert(brief, _Stamp))), None)

    def with_doi(self, doi: str) -> Record | None:
        """Crossref's or DataCite's record."""
        return next(self._records("id = ?", doi), None)

    def listed_by(self, service: str) -> Iterator[Record]:
        return self._records("(id LIKE 'https://openalex.org/%') = ? ORDER BY rowid", service == "openalex")

    def _records(self, condition: str, value: object) -> Iterator[Record]:
        for (line,) in self._database.execute(f"SELECT line FROM record WHERE {condition}", (value,)):
            yield msgspec.json.decode(zlib.decompress(line), type=Record)

    def close(self) -> None:
        self._database.close()


def _stamp_of(record: _Stamp) -> bytes:
    return msgspec.json.encode([record.doi, record.indexed, record.deposited, record.citations], order="sorted")
