"""The records of a source's last harvest. They spare requests, and stand in where a service answers with nothing."""

import gzip
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from bibgraph.harvest.walk import Record

_TABLE = """PRAGMA kept.journal_mode = OFF; PRAGMA kept.synchronous = OFF;
CREATE TABLE kept.record (id TEXT UNIQUE, stamp BLOB UNIQUE, line BLOB);"""


class _Stamp(msgspec.Struct, rename={"doi": "DOI", "citations": "is-referenced-by-count"}):
    """The fields of which at least one changes whenever a record does."""

    doi: Any = None
    indexed: Any = None
    deposited: Any = None
    citations: Any = None


class _Keys(_Stamp):
    id: Any = None  # a DataCite record's DOI, or an OpenAlex record's own id


STAMP_FIELDS = ",".join(field.encode_name for field in msgspec.structs.fields(_Stamp))


class Earlier:
    """The records wait on disk, since 50,000 of them take about a gigabyte."""

    def __init__(self, harvested: Path, scratch: Path) -> None:
        self._database = sqlite3.connect(":memory:")
        self._database.execute("ATTACH ? AS kept", (str(scratch / f"{harvested.name}.sqlite"),))
        self._database.executescript(_TABLE)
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
