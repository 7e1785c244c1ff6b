"""The query store: a publication's data files, loaded into Oxigraph, and later updated by the blocks that changed."""

import os
import shutil
import sqlite3
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import pyoxigraph
from pyoxigraph import RdfFormat, Store, parse

from bibgraph.link.earlier_formats import summarised
from bibgraph.publication import block_copies
from bibgraph.publication.cache import derived, empty, last_made
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import FORMAT
from bibgraph.system.progress import Progress
from bibgraph.system.workers import batched, core_count, in_order

_BLOCKS = "blocks.sqlite"
# Loading takes about 20 times a piece's size in memory, on each thread.
_PIECE_BYTES = 8 << 20
_MOST_THREADS = 4
# Past this share of the data, or this many bytes, loading anew is faster than updating.
_MOST_CHANGED = 0.2
_MOST_CHANGED_BYTES = 50 << 20
_SMALL_CHANGE_BYTES = 100_000
# Each update adds files that every look-up must search, until they are merged.
_MOST_FILES_ADDED = 24


class _LoadAnew(Exception):
    pass


def query_store(publication: Publication, progress: Progress, *, home: Path | None = None) -> Path:
    """`home` is where the publication will be, if it is still being staged."""
    return derived(summarised(publication), f"store{FORMAT}.{pyoxigraph.__version__}", _make, progress, home=home)


def _make(publication: Publication, folder: Path, progress: Progress) -> None:
    if not publication.is_as_built():
        _load_files(publication, folder, progress)
        return
    if (last := last_made(folder)) and (last / _BLOCKS).exists():
        with suppress(_LoadAnew, sqlite3.DatabaseError, zlib.error, SyntaxError, OSError, RuntimeError):
            _update(publication, folder, last, progress)
            return
        empty(folder)
    try:
        _load_blocks(publication, folder, progress)
    except sqlite3.OperationalError as error:
        raise OSError(str(error)) from None


def _load_files(publication: Publication, folder: Path, progress: Progress) -> None:
    """For a publication that a person has edited, which may not consist of blocks."""
    store, count = Store(folder), publication.counter(progress, "Loading the query store")
    for data in publication.data_files():
        with publication.turtle(data, count) as stream:
            store.bulk_load(stream, RdfFormat.TURTLE, base_iri=publication.base)
    store.optimize()
    store.flush()


def _load_blocks(publication: Publication, folder: Path, progress: Progress) -> None:
    store, header, jobs = Store(folder), publication.header(), min(core_count(), _MOST_THREADS)
    with closing(_blocks(folder)) as database, ThreadPoolExecutor(jobs) as threads:
        blocks = block_copies.update(database, publication, publication.counter(progress, "Loading the query store"))
        pieces = batched((block.new for block in blocks), len, _PIECE_BYTES)
        load = partial(store.bulk_load, format=RdfFormat.TURTLE, lenient=True)
        for _ in in_order(threads, load, (b"".join([header, *piece]) for piece in pieces), jobs):
            pass
        store.optimize()
        store.flush()
        database.execute("CREATE TABLE about (header BLOB, files INT)")
        database.execute("INSERT INTO about VALUES (?, ?)", (header, _file_count(folder)))
        database.commit()


def _update(publication: Publication, folder: Path, last: Path, progress: Progress) -> None:
    # A server may be reading the last store. Its tables never change, so the new one shares them.
    for path in last.iterdir():
        if path.suffix == ".sst":
            os.link(path, folder / path.name)
        elif path.suffix != ".json":
            shutil.copyfile(path, folder / path.name)
    with closing(_blocks(folder)) as database:
        header, files = database.execute("SELECT header, files FROM about").fetchone()
        if header != publication.header():
            raise _LoadAnew
        removed, pages = _changes(database, publication, progress)
        # A triple can move between the blocks of a page, or stand in two of them.
        kept = b"".join([header, *(text for page in pages for text in block_copies.texts_of(database, page))])
        store, added = Store(folder), set(parse(kept, RdfFormat.TURTLE))
        had = set(parse(header + removed, RdfFormat.TURTLE))
        for quad in had - added:
            store.remove(quad)
        store.extend(added - had)
        store.flush()
        if _file_count(folder) > files + _MOST_FILES_ADDED:
            store.optimize()
            database.execute("UPDATE about SET files = ?", (_file_count(folder),))
        database.commit()


def _changes(database: sqlite3.Connection, publication: Publication, progress: Progress) -> tuple[bytes, set[str]]:
    """The old text of the blocks that changed, and their pages."""
    most = max(_SMALL_CHANGE_BYTES, min(_MOST_CHANGED * publication.data_size(), _MOST_CHANGED_BYTES))
    removed, pages, size = [], set(), 0
    for block in block_copies.update(database, publication, publication.counter(progress, "Updating the query store")):
        removed.append(block.old)
        pages.add(block.page)
        if (size := size + max(len(block.old), len(block.new))) > most:
            raise _LoadAnew
    return b"".join(removed), pages


def _blocks(folder: Path) -> sqlite3.Connection:
    database = sqlite3.connect(folder / _BLOCKS)
    database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;")
    return database


def _file_count(folder: Path) -> int:
    return sum(1 for _ in folder.glob("*.sst"))
