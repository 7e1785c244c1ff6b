"""The Crossref records of a source's last harvest. One that has not changed need not be fetched again."""

import gzip
import sqlite3
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from bibgraph.harvest.walk import Record

_TABLE = """PRAGMA kept.journal_mode = OFF; PRAGMA kept.synchronous = OFF;
CREATE TABLE kept.record (stamp BLOB UNIQUE, line BLOB);"""


class _Stamp(msgspec.Struct, rename={"doi": "DOI", "citations": "is-referenced-by-count"}):
    """The fields of which at least one changes whenever a record does."""

    doi: Any = None
    indexed: Any = None
    deposited: Any = None
    citations: Any = None


STAMP_FIELDS = ",".join(field.encode_name for field in msgspec.structs.fields(_Stamp))


class Earlier:
    """The records wait on disk, since 50,000 of them take about a gigabyte."""

    def __init__(self, harvested: Path, scratch: Path) -> None:
        self._database = sqlite3.connect(":memory:")
        self.has_records = False
        # If the file is missing or damaged, or the disk has no room for its records, everything is fetched.
        with suppress(OSError, EOFError, zlib.error, msgspec.DecodeError, sqlite3.Error):
            self.has_records = self._load(harvested, scratch / f"{harvested.name}.sqlite")

    def _load(self, harvested: Path, file: Path) -> bool:
        self._database.execute("ATTACH ? AS kept", (str(file),))
        self._database.executescript(_TABLE)
        decode, count = msgspec.json.Decoder(_Stamp).decode, 0
        with gzip.open(harvested) as lines:
            for line in lines:
                if (stamp := decode(line)).doi and stamp.indexed:
                    self._database.execute("REPLACE INTO record VALUES (?, ?)", (_key(stamp), zlib.compress(line, 1)))
                    count += 1
        self._database.commit()
        return count > 0

    def unchanged(self, brief: Record) -> Record | None:
        """The whole record, if it still has the STAMP_FIELDS that Crossref gives now."""
        if not self.has_records:
            return None
        stamp = _key(msgspec.convert(brief, _Stamp))
        found = self._database.execute("SELECT line FROM record WHERE stamp = ?", (stamp,)).fetchone()
        return msgspec.json.decode(zlib.decompress(found[0]), type=Record) if found else None

    def close(self) -> None:
        self._database.close()


def _key(stamp: _Stamp) -> bytes:
    return msgspec.json.encode(stamp, order="sorted")
