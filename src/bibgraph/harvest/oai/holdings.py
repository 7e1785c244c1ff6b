"""A repository's records as one file, and the note that says from which day the next harvest must ask."""

import gzip
import hashlib
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

import msgspec

from bibgraph.errors import InputError, refuse_newer
from bibgraph.harvest.oai.replies import ROOT, ListedRecord, items_in
from bibgraph.system import streams

FORMAT = 1
_TABLE = """PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
CREATE TABLE item (id TEXT PRIMARY KEY, stamp TEXT, deleted INTEGER, xml BLOB);"""
_START = f"""<?xml version="1.0" encoding="UTF-8"?>
<{ROOT} xmlns="http://www.openarchives.org/OAI/2.0/" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
<ListRecords>
"""
_END = f"</ListRecords>\n</{ROOT}>\n"


class _Note(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    fingerprint: str
    sha256: str
    began: date


def last_began(note: Path, harvested: Path, fingerprint: str) -> date | None:
    """None unless the file is just as a harvest with these settings left it."""
    try:
        stored = msgspec.json.decode(note.read_bytes(), type=dict[str, Any])
        refuse_newer(note, stored.get("format"), FORMAT)
        found = msgspec.convert(stored, _Note)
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
        self._database = sqlite3.connect(scratch)
        self._database.executescript(_TABLE)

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
