"""Making the query store: the data files are loaded into Oxigraph, and later updated by the blocks that changed."""

import os
import re
import shutil
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from pyoxigraph import RdfFormat, Store, parse

from bibgraph.publication import block_copy
from bibgraph.publication.cache import empty, last_made
from bibgraph.publication.delta import Delta
from bibgraph.publication.folder import Publication
from bibgraph.sparql.details import CLASSES, PROPERTIES
from bibgraph.system.progress import Progress
from bibgraph.system.workers import batched, core_count, in_order

_FILES_AT_MERGE = "files-at-last-merge"
# Loading takes about 20 times a piece's size in memory, on each thread.
_PIECE_BYTES = 6 << 20
_MOST_THREADS = 4
# Past this share of the data, or this many bytes, loading anew is faster than updating.
_MOST_CHANGED = 0.2
_MOST_CHANGED_BYTES = 50 << 20
_SMALL_CHANGE_BYTES = 100_000
# Each update adds files that every look-up must search, until they are merged.
_MOST_FILES_ADDED = 24

_PROPERTY_LINES = re.compile(rf" ;\n    (?:{'|'.join(PROPERTIES)}) (?:.*,\n)*.*(?= [;.]\n)".encode())
# Only a work's own parts lose their classes. A part of which nothing else is left goes altogether.
_ONLY_THESE_CLASSES = rf" a (?:(?:{'|'.join(CLASSES)}),? )+"
_CLASS_LINE = re.compile(rf"\n(?:(w:\S+){_ONLY_THESE_CLASSES};|w:\S+{_ONLY_THESE_CLASSES}\.)".encode())

_Select = Callable[[bytes], bytes]  # gives the part of some blocks that the store holds


class _LoadAnew(Exception):
    pass


def make_store(is_whole: bool, publication: Publication, folder: Path, progress: Progress) -> None:
    if not publication.is_as_built():
        _load_files(publication, folder, progress)
        return
    select, is_first = bytes if is_whole else _without_details, False
    unusable = (_LoadAnew, sqlite3.DatabaseError, SyntaxError, OSError, RuntimeError, ValueError)
    with suppress(*unusable), block_copy.follow(publication, folder, progress) as delta:
        if delta and (last := last_made(folder)):
            _update(select, publication, folder, last, delta, progress)
            return
        is_first = True
    if not is_first:
        empty(folder)
        with block_copy.follow(publication, folder, progress, anew=True):
            pass
    _load_blocks(select, publication, folder, progress)


def _without_details(turtle: bytes) -> bytes:
    """For blocks of a publication that is as it was built."""
    return _CLASS_LINE.sub(rb"\n\1", _PROPERTY_LINES.sub(b"", turtle))


def _load_files(publication: Publication, folder: Path, progress: Progress) -> None:
    """For a publication that a person has edited, which may not consist of blocks."""
    store, count = Store(folder), publication.counter(progress, "Loading the query store")
    for data in publication.data_files():
        with publication.turtle(data, count) as stream:
            store.bulk_load(stream, RdfFormat.TURTLE, base_iri=publication.base)
    store.optimize()
    store.flush()


def _load_blocks(select: _Select, publication: Publication, folder: Path, progress: Progress) -> None:
    store, header, jobs = Store(folder), publication.header(), min(core_count(), _MOST_THREADS)
    count = publication.counter(progress, "Loading the query store")
    blocks = (block.text for data in publication.data_files() for block in publication.blocks(data, count))
    pieces = (select(b"".join([header, *piece])) for piece in batched(blocks, len, _PIECE_BYTES))
    with ThreadPoolExecutor(jobs) as threads:
        for _ in in_order(threads, partial(store.bulk_load, format=RdfFormat.TURTLE, lenient=True), pieces, jobs):
            pass
    _merge_files(store, folder)


def _update(
    select: _Select, publication: Publication, folder: Path, last: Path, delta: Delta, progress: Progress
) -> None:
    most = max(_SMALL_CHANGE_BYTES, min(_MOST_CHANGED * publication.data_size(), _MOST_CHANGED_BYTES))
    old, new = bytearray(publication.header()), bytearray(publication.header())
    for done, pair in enumerate(delta.pairs(), 1):
        old += b"".join(pair.old.values())
        new += b"".join(pair.new.values())
        if max(len(old), len(new)) > most:
            raise _LoadAnew
        progress("Updating the query store", "pages", done, len(delta.changes))
    # A server may be reading the last store. Its tables never change, so the new one shares them.
    for path in last.iterdir():
        if path.suffix == ".sst":
            os.link(path, folder / path.name)
        elif path.suffix != ".json" and path.name != block_copy.FILE and not path.name.startswith("LOG"):
            shutil.copyfile(path, folder / path.name)
    # A page's blocks are compared together, since a triple can move between them, or stand in two.
    store, (had, has) = Store(folder), (set(parse(select(bytes(text)), RdfFormat.TURTLE)) for text in (old, new))
    for quad in had - has:
        store.remove(quad)
    store.extend(has - had)
    store.flush()
    if _file_count(folder) > int((folder / _FILES_AT_MERGE).read_text()) + _MOST_FILES_ADDED:
        _merge_files(store, folder)


def _merge_files(store: Store, folder: Path) -> None:
    store.optimize()
    store.flush()
    (folder / _FILES_AT_MERGE).write_text(str(_file_count(folder)))


def _file_count(folder: Path) -> int:
    return sum(1 for _ in folder.glob("*.sst"))
