"""Results that the next run can use, each under a hash of all that it was made from.

A run reads the last run's folder and fills a new one with what it used or made, so nothing stale stays. Each task
writes one file, and at the end an index says where each memo is. Whatever is missing or damaged is simply made again.
"""

import os
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

import msgspec

from bibgraph.system.scratch import read_only_database, scratch_database

_LAST, _NEXT, _INDEX = "last", "next", "index"
_WITH_CRC = 31  # zlib's setting for gzip's frame, whose checksum shows damage

_decode_contents = msgspec.msgpack.Decoder(list[tuple[bytes, int]]).decode


@dataclass(frozen=True)
class Memos:
    """It travels to the workers. Without a folder, nothing is remembered."""

    folder: Path | None = None
    context: str = ""
    """What every memo depends on."""

    @contextmanager
    def opened(self, *context: object) -> Iterator["Recall"]:
        """For one task, whose memos also depend on `context`."""
        with ExitStack() as stack:
            index = None
            if self.folder:
                with suppress(sqlite3.Error):
                    index = stack.enter_context(closing(read_only_database(self.folder / _LAST / _INDEX)))
            recall = Recall(self, index, sha256(msgspec.msgpack.encode([self.context, context])).digest())
            stack.callback(recall.close)
            yield recall
            if self.folder and recall.kept:
                _write(self.folder / _NEXT / uuid4().hex, recall.kept)


class Recall:
    def __init__(self, memos: Memos, index: sqlite3.Connection | None, context: bytes) -> None:
        self._memos, self._index, self._context = memos, index, context
        self.kept: dict[bytes, bytes] = {}
        self._name, self._descriptor, self._size = (
            "",
            -1,
            0,
        )  # the next memo is often in the same file

    def close(self) -> None:
        if self._name:
            self._name = ""
            os.close(self._descriptor)

    def _read(self, name: str, offset: int, size: int) -> bytes:
        if name != self._name:
            self.close()
            self._descriptor = os.open(f"{self._memos.folder}/{_LAST}/{name}", os.O_RDONLY)
            self._name, self._size = name, os.fstat(self._descriptor).st_size
        return os.pread(self._descriptor, min(size, self._size), offset)

    def key(self, *made_from: object) -> bytes:
        if not self._memos.folder:
            return b""
        return sha256(self._context + msgspec.msgpack.encode(made_from)).digest()[:20]

    def get(self, key: bytes) -> memoryview | None:
        """The memo as MessagePack. It is kept for the next run too."""
        if not self._index:
            return None
        try:
            row = self._index.execute("SELECT file, offset, size FROM memo WHERE key = ?", (key,)).fetchone()
            if not row:
                return None
            packed = self._read(*row)
            content = zlib.decompress(packed, _WITH_CRC)
        except (sqlite3.Error, OSError, zlib.error, TypeError, ValueError):
            return None
        if not content.startswith(key):
            return None
        self.kept[key] = packed
        return memoryview(content)[len(key) :]

    def put(self, key: bytes, value: object) -> None:
        if self._memos.folder:
            self.kept[key] = zlib.compress(key + msgspec.msgpack.encode(value), 1, _WITH_CRC)


@contextmanager
def renewed(memos: Memos) -> Iterator[Memos]:
    """For a run, which must be the only one in the folder. If it fails, the last run's memos stay."""
    folder = memos.folder
    if not folder or not _emptied(folder / _NEXT):
        yield Memos()
        return
    try:
        yield memos
        with suppress(OSError, sqlite3.Error, msgspec.DecodeError):
            shutil.rmtree(folder / _LAST, ignore_errors=True)
            _write_index(folder / _NEXT)
            (folder / _NEXT).rename(folder / _LAST)
    finally:
        shutil.rmtree(folder / _NEXT, ignore_errors=True)


def _emptied(folder: Path) -> bool:
    shutil.rmtree(folder, ignore_errors=True)
    try:
        folder.mkdir(parents=True)
    except OSError:
        return False
    return True


def _write(path: Path, memos: dict[bytes, bytes]) -> None:
    """The size of the contents, the contents (each memo's key and size), and then the memos."""
    contents = msgspec.msgpack.encode([(key, len(packed)) for key, packed in memos.items()])
    try:
        path.write_bytes(b"".join([len(contents).to_bytes(4), contents, *memos.values()]))
    except OSError:
        shutil.rmtree(path.parent, ignore_errors=True)  # on a full disk, the run needs the room more


def _write_index(folder: Path) -> None:
    files = list(folder.iterdir())
    with closing(scratch_database(folder / _INDEX)) as index, index:
        index.execute("CREATE TABLE memo (key, file, offset, size)")
        index.executemany("INSERT INTO memo VALUES (?, ?, ?, ?)", (row for path in files for row in _rows(path)))
        index.execute("CREATE INDEX by_key ON memo (key)")


def _rows(path: Path) -> Iterator[tuple[bytes, str, int, int]]:
    with path.open("rb") as file:
        contents = _decode_contents(file.read(int.from_bytes(file.read(4))))
        name, offset = path.name, file.tell()
    for key, size in contents:
        yield key, name, offset, size
        offset += size
