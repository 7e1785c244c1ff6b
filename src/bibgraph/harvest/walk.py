"""A harvest in progress: the records so far, and a checkpoint that says how far they reach."""

import gzip
import os
import time
import zlib
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import msgspec

from bibgraph.errors import refuse_newer
from bibgraph.harvest.plan import Plan

FORMAT = 1
UNDER_WAY = ".bibgraph-harvest"
# Long enough to wait for a new day's budget. Older pages would be a stale part of this week's harvest.
_RESUMABLE_SECONDS = 48 * 3600

Record = dict[str, Any]


class Period(msgspec.Struct, frozen=True):
    """What a walk of a repository covers: the changes from one day, or all records, until it began."""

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


class Walk:
    def __init__(self, folder: Path, plan: Plan) -> None:
        self.path = folder / f"{plan.name}.jsonl.gz"
        self._checkpoint_path = folder / f"{plan.name}.json"
        self.checkpoint = Checkpoint(fingerprint=plan.fingerprint())
        self.resumed = self._resume()
        if not self.resumed:
            self.restart()

    def _resume(self) -> bool:
        try:
            stored = msgspec.json.decode(self._checkpoint_path.read_bytes(), type=dict[str, Any])
            refuse_newer(self._checkpoint_path, stored.get("format"), FORMAT)
            found = msgspec.convert(stored, Checkpoint)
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
