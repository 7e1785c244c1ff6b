"""Results that the next run can use, each under a hash of all that it was made from.

A run reads the last run's folder and fills a new one with what it used or made, so nothing stale stays. Each task
writes one file, and at the end an index says where each memo is. Whatever is missing or damaged is simply made again.
"""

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

from bibgraph.system.scratch import insert_rows, read_only_database, scratch_database

_LAST, _NEXT, _INDEX = "last", "next", "index"
_WITH_CRC = 31  # zlib's setting for gzip's frame, whose checksum shows damage

_decode_file = msgspec.msgpack.Decoder(dict[bytes, bytes]).decode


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
            yield recall
            if self.folder and recall.kept:
                _write(self.folder / _NEXT / uuid4().hex, recall.kept)


class Recall:
    def __init__(self, memos: Memos, index: sqlite3.Connection | None, context: bytes) -> None:
        self._memos, self._index, self._context = memos, index, context
        self.kept: dict[bytes, bytes] = {}
        self._loaded: dict[bytes, bytes] = {}  # the memos of one file of the last run

    def _packed(self, key: bytes) -> bytes | None:
        """A whole file is loaded, since the next memo that is asked for is nearly always in it too."""
        if key not in self._loaded and self._index:
            for (name,) in self._index.execute("SELECT file FROM memo WHERE key = ? LIMIT 1", (key,)):
                self._loaded = _decode_file(Path(f"{self._memos.folder}/{_LAST}/{name}").read_bytes())
        return self._loaded.get(key)

    def key(self, *made_from: object) -> bytes:
        if not self._memos.folder:
            return b""
        return sha256(self._context + msgspec.msgpack.encode(made_from)).digest()[:20]

    def get(self, key: bytes) -> memoryview | None:
        """The memo as MessagePack. It is kept for the next run too."""
        try:
            if not (packed := self._packed(key)):
                return None
            content = zlib.decompress(packed, _WITH_CRC)
        except (sqlite3.Error, OSError, zlib.error, msgspec.DecodeError, ValueError):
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
    try:
        path.write_bytes(msgspec.msgpack.encode(memos))
    except OSError:
        shutil.rmtree(path.parent, ignore_errors=True)  # on a full disk, the run needs the room more


def _write_index(folder: Path) -> None:
    files = list(folder.iterdir())
    with closing(scratch_database(folder / _INDEX)) as index, index:
        index.execute("CREATE TABLE memo (key, file)")
        for path in files:
            insert_rows(index, {"memo": [(key, path.name) for key in _decode_file(path.read_bytes())]})
        index.execute("CREATE INDEX by_key ON memo (key)")
