"""A publication's blocks in SQLite. Bringing the copy up to date shows which of them changed."""

import sqlite3
import zlib
from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import NamedTuple

from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import Block

TABLE = """
CREATE TABLE IF NOT EXISTS block (page TEXT, file TEXT, is_work INT, hash BLOB, turtle BLOB);
CREATE UNIQUE INDEX IF NOT EXISTS block_page ON block (page, file);
CREATE INDEX IF NOT EXISTS block_hash ON block (file, page, hash);
"""


class Changed(NamedTuple):
    page: str
    old: bytes  # empty if the block is new
    new: bytes  # empty if it is gone


def update(
    database: sqlite3.Connection, publication: Publication, counted: Callable[[int], None] | None = None
) -> Iterator[Changed]:
    """Make the table hold the blocks of a publication that is as it was built."""
    database.executescript(TABLE + "CREATE TEMP TABLE seen (file TEXT, page TEXT, PRIMARY KEY (file, page));")
    for data in publication.data_files():
        for block in publication.blocks(data, counted):
            database.execute("INSERT INTO seen VALUES (?, ?)", (data, block.page))
            if changed := _put(database, data, block):
                yield changed
    gone = database.execute("SELECT file, page FROM block EXCEPT SELECT file, page FROM seen").fetchall()
    for data, page in gone:
        yield Changed(page, _take(database, data, page), b"")
    database.executescript("DROP TABLE seen")


def texts_of(database: sqlite3.Connection, page: str) -> Iterator[bytes]:
    for (turtle,) in database.execute("SELECT turtle FROM block WHERE page = ?", (page,)).fetchall():
        yield zlib.decompress(turtle)


def _put(database: sqlite3.Connection, data: str, block: Block) -> Changed | None:
    digest = sha256(block.text).digest()
    sql = "SELECT hash FROM block INDEXED BY block_hash WHERE file = ? AND page = ?"
    known = database.execute(sql, (data, block.page)).fetchone()
    if known == (digest,):
        return None
    old = _take(database, data, block.page) if known else b""
    row = block.page, data, block.is_work, digest, zlib.compress(block.text, 1)
    database.execute("INSERT INTO block VALUES (?, ?, ?, ?, ?)", row)
    return Changed(block.page, old, block.text)


def _take(database: sqlite3.Connection, data: str, page: str) -> bytes:
    sql = "DELETE FROM block WHERE page = ? AND file = ? RETURNING turtle"
    ((turtle,),) = database.execute(sql, (page, data)).fetchall()
    return zlib.decompress(turtle)
