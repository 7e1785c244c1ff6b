"""Reusing what was made from a catalogue, for as long as the catalogue gives the same answers.

A memo holds a result, and every look-up that went into it. If those give the same rows in a later catalogue, the
result still holds. Nobody has to say what a page depends on, and so nobody can forget to.
"""

import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import msgspec

from bibgraph.catalogue.lookup import Catalogue, Read
from bibgraph.system.scratch import read_only_database, scratch_database

_decode_reads = msgspec.msgpack.Decoder(list[Read]).decode


class Memo(NamedTuple):
    page: str
    reads: bytes
    digest: bytes  # of what they gave
    result: bytes


class LastMemos:
    """A file that is missing or damaged holds none."""

    def __init__(self, path: Path | None, catalogue: Catalogue) -> None:
        self._catalogue, self._database = catalogue, None
        if path:
            with suppress(sqlite3.Error):
                self._database = read_only_database(path)

    def close(self) -> None:
        if self._database:
            self._database.close()

    def recall(self, page: str) -> Memo | None:
        try:
            row = self._database and self._database.execute("SELECT * FROM memo WHERE page = ?", [page]).fetchone()
            memo = Memo._make(row) if row else None
            reads = _decode_reads(zlib.decompress(memo.reads)) if memo else []
        except (sqlite3.Error, zlib.error, msgspec.DecodeError, TypeError):
            return None
        if not memo:
            return None
        return memo if _checksum(self._catalogue.digest(reads), memo.result) == memo.digest else None

    def note(self, page: str, make: Callable[[], bytes]) -> Memo:
        with self._catalogue.watched() as reads:
            result = make()
        encoded = zlib.compress(msgspec.msgpack.encode(list(reads)), 1)
        return Memo(page, encoded, _checksum(b"".join(reads.values()), result), result)


@contextmanager
def rewritten(path: Path) -> Iterator[Callable[[Iterable[Memo]], object]]:
    """A function that takes the memos of this run. They replace the file if the run ends well."""
    draft = path.with_suffix(".new")
    try:
        with closing(scratch_database(draft)) as database:
            database.execute("CREATE TABLE memo (page TEXT PRIMARY KEY, reads BLOB, digest BLOB, result BLOB)")
            yield lambda memos: database.executemany("INSERT INTO memo VALUES (?, ?, ?, ?)", memos)
            database.commit()
        os.replace(draft, path)
    except sqlite3.OperationalError as error:
        raise OSError(f"{path.parent}: {error}") from None
    finally:
        draft.unlink(missing_ok=True)


def _checksum(answers: bytes, result: bytes) -> bytes:
    """It covers the result too, so that damage to that shows."""
    return sha256(answers + result).digest()
