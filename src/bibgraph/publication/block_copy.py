"""The cache's one copy of a publication's blocks, compressed, with a hash of each page's.

The query store and the catalogue each have a hard link to it in their folder. So the text is on disk once, and each
of them can tell what changed since it was made, however many builds ago that was.
"""

import os
import shutil
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from bibgraph.publication.cache import last_made, whole_folders
from bibgraph.publication.delta import Change, Delta, Pair, change_of, known, paired
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import DATA_FILES
from bibgraph.system.progress import Progress
from bibgraph.system.scratch import attach_read_only, read_only_database

FILE = "block-copy.sqlite"

_TABLES = """
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS about (version TEXT, header BLOB);
CREATE TABLE IF NOT EXISTS block (page TEXT UNIQUE, is_work INT, hash BLOB, turtle BLOB);
"""
_DIFFERENCES = """
SELECT page, new.is_work, old.hash, new.hash FROM main.block new LEFT JOIN last.block old USING (page)
    WHERE old.hash IS NOT new.hash
UNION ALL SELECT page, is_work, hash, NULL FROM last.block WHERE page NOT IN (SELECT page FROM main.block)
ORDER BY 2 DESC, 1
"""
_decode_blocks = msgspec.msgpack.Decoder(dict[str, bytes]).decode


class BlockCopy:
    """Reads the copy in a folder. Damage shows as sqlite3.DatabaseError."""

    def __init__(self, folder: Path) -> None:
        self.database = read_only_database(folder / FILE)
        try:
            ((self.version, self.header),) = self.database.execute("SELECT * FROM about").fetchall()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.database.close()

    def blocks(self, page: str) -> dict[str, bytes]:
        """By data file. Empty if there is no such page."""
        found = self.database.execute("SELECT turtle FROM block WHERE page = ?", [page]).fetchone()
        try:
            return _decode_blocks(zlib.decompress(found[0])) if found else {}
        except (zlib.error, TypeError) as error:
            raise sqlite3.DatabaseError(str(error)) from None

    def everything(self) -> Delta:
        """The delta from an empty publication to this one."""
        pages = self.database.execute("SELECT page, is_work FROM block ORDER BY is_work DESC, page")
        changes = [Change(page, bool(is_work), "added") for page, is_work in pages]
        return Delta(changes, lambda change: Pair(change.page, change.is_work, {}, self.blocks(change.page)))


@contextmanager
def follow(publication: Publication, folder: Path, progress: Progress, *, anew: bool = False) -> Iterator[Delta | None]:
    """For a `make` of `cache.derived`, and a publication that is as it was built.

    Puts the copy into the folder, and gives what changed since `last_made(folder)`. That is None if there is no such
    folder, or if its header was another. `anew` takes nothing from other folders, for when one has proved damaged.
    """
    _put_copy(publication, folder, [] if anew else whole_folders(folder.parent), progress)
    last = None if anew else last_made(folder)
    if not last or not (last / FILE).exists():
        yield None
        return
    with closing(BlockCopy(last)) as old, closing(BlockCopy(folder)) as new:
        if old.header != new.header:
            yield None
        elif delta := known(old.version, new.version):
            yield delta
        else:
            attach_read_only(new.database, last / FILE, "last")
            rows = new.database.execute(_DIFFERENCES)
            changes = [change_of(page, bool(is_work), *hashes) for page, is_work, *hashes in rows]
            yield Delta(changes, lambda one: Pair(one.page, one.is_work, old.blocks(one.page), new.blocks(one.page)))


def _put_copy(publication: Publication, folder: Path, others: list[Path], progress: Progress) -> None:
    """Share this version's copy if another folder has it, else bring the newest copy up to date, else make one."""
    path = folder / FILE
    others = [other for other in others if (other / FILE).exists()]
    with suppress(sqlite3.DatabaseError, OSError):
        if same := [other for other in others if other.name.endswith(publication.version())]:
            os.link(same[0] / FILE, path)
            return
        if others:
            shutil.copyfile(others[-1] / FILE, path)
            _update(path, publication, progress)
            return
    path.unlink(missing_ok=True)
    try:
        _update(path, publication, progress)
    except sqlite3.OperationalError as error:
        raise OSError(str(error)) from None


def _update(path: Path, publication: Publication, progress: Progress) -> None:
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(_TABLES)
        had = database.execute("DELETE FROM about RETURNING version").fetchall()
        database.execute("INSERT INTO about VALUES (?, ?)", (publication.version(), publication.header()))
        if had and (delta := known(had[0][0], publication.version())):
            _put_pages(database, delta.pairs())
            return
        counted = publication.counter(progress, "Copying blocks")
        database.execute("CREATE TEMP TABLE seen (page TEXT PRIMARY KEY) WITHOUT ROWID")
        for pair in paired((1, data, publication.blocks(data, counted)) for data in DATA_FILES):
            database.execute("INSERT INTO seen VALUES (?)", [pair.page])
            _put_pages(database, [pair])
        database.execute("DELETE FROM block WHERE page NOT IN seen")


def _put_pages(database: sqlite3.Connection, pairs: Iterable[Pair]) -> None:
    for page, is_work, _, blocks in pairs:
        if not blocks:
            database.execute("DELETE FROM block WHERE page = ?", [page])
            continue
        encoded = msgspec.msgpack.encode({data: blocks[data] for data in DATA_FILES if data in blocks})
        digest = sha256(encoded).digest()[:16]
        if database.execute("SELECT hash FROM block WHERE page = ?", [page]).fetchone() != (digest,):
            row = page, is_work, digest, zlib.compress(encoded, 1)
            database.execute("REPLACE INTO block VALUES (?, ?, ?, ?)", row)
