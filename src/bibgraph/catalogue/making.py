"""Making the catalogue. Only the works that changed since the last one are read again."""

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import msgspec

from bibgraph.catalogue import memos, tables, things
from bibgraph.catalogue.explore import rows as explore_rows
from bibgraph.catalogue.explore.files import add_index
from bibgraph.catalogue.explore.layout import shard_count
from bibgraph.catalogue.lookup import FILE, DamagedCatalogue
from bibgraph.catalogue.rows import Rows, thing_rows, work_rows
from bibgraph.config.built_in import code_stamp
from bibgraph.errors import InputError
from bibgraph.link.earlier_formats import summarised
from bibgraph.model.identity import key_hash
from bibgraph.publication import block_copies
from bibgraph.publication.cache import derived, empty, last_made
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import Block
from bibgraph.rdf.read_nodes import things_of
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.system.progress import Progress
from bibgraph.system.workers import batched, core_count, in_order, local_executor

_BATCH_BYTES = 250_000  # of compressed Turtle


def catalogue_folder(publication: Publication, progress: Progress, jobs: int | None = None) -> Path:
    """The catalogue's folder in the cache. Only a publication that is as it was built has one."""
    kind = f"catalogue{int(code_stamp(), 16)}"
    return derived(summarised(publication), kind, partial(_make, useful_jobs(publication, jobs)), progress)


def useful_jobs(publication: Publication, jobs: int | None) -> int:
    """A worker takes longer to start than a few hundred works take."""
    return min(jobs or core_count(), 1 + int(publication.report.get("works", 0)) // 200)


def refuse_if_edited(publication: Publication) -> None:
    if not publication.is_as_built():
        raise InputError(
            f"{publication.folder}: a data file was changed after the build, so its works cannot be trusted; "
            "change the records and build again"
        )


def _make(jobs: int, publication: Publication, folder: Path, progress: Progress) -> None:
    refuse_if_edited(publication)
    if last := last_made(folder):
        with suppress(DamagedCatalogue, sqlite3.DatabaseError, zlib.error):
            _fill(publication, folder, last, jobs, progress)
            return
        empty(folder)
    try:
        _fill(publication, folder, None, jobs, progress)
    except sqlite3.OperationalError as error:
        raise OSError(str(error)) from None


def _fill(publication: Publication, folder: Path, last: Path | None, jobs: int, progress: Progress) -> None:
    shards, mapping = shard_count(publication.report.get("works", 0)), publication.tables()
    # A memo notes only look-ups, so the file's name holds the rest of what a work's rows depend on.
    memo_file = f"memos-{key_hash(publication.base, mapping.as_published().decode(), str(shards))}.sqlite"
    with closing(sqlite3.connect(folder / FILE)) as database:
        database.execute("ATTACH ? AS scratch", [str(folder / "scratch")])
        database.executescript(tables.TABLES + block_copies.TABLE + things.TABLE + explore_rows.TABLES)
        database.execute("INSERT INTO about VALUES (?, ?)", (publication.base, mapping.as_published()))
        _add_blocks(database, publication, last, progress)
        _add_things(database, publication)
        read = partial(work_rows, folder, last and last / memo_file, shards)
        _add_works(database, read, folder / memo_file, jobs, progress)
        database.executescript(tables.JOINS)
        while database.execute(tables.ROLL_UP).rowcount:
            pass
        database.executescript(tables.COUNTS)
        progress("Listing works", "steps", 1, 2)
        add_index(database, mapping, shards)
        database.commit()
    (folder / "scratch").unlink()
    progress("Listing works", "steps", 2, 2)


def _add_blocks(database: sqlite3.Connection, publication: Publication, last: Path | None, progress: Progress) -> None:
    if last:
        database.execute("ATTACH ? AS last", [str(last / FILE)])
        database.executescript("INSERT INTO main.block SELECT * FROM last.block; DETACH last")
    for _ in block_copies.update(database, publication, publication.counter(progress, "Cataloguing blocks")):
        pass


def _add_things(database: sqlite3.Connection, publication: Publication) -> None:
    vocabulary = vocabulary_of(publication.tables())
    for data in publication.data_files():
        shared = "SELECT page, turtle FROM block WHERE file = ? AND NOT is_work ORDER BY page"
        for page, turtle in database.execute(shared, [data]):
            for thing in things_of(Block(page, zlib.decompress(turtle), False), publication.base, vocabulary):
                things.add(database, thing)
    ordered = database.execute("SELECT encoded FROM thing ORDER BY page, iri")
    for batch in batched(ordered, lambda _: 1, 1000):
        rows: Rows = defaultdict(list)
        for (encoded,) in batch:
            thing_rows(rows, things.decode(encoded), vocabulary)
        _insert(database, rows, "")
    database.executescript("CREATE INDEX thing_page ON thing (page)")


def _add_works(
    database: sqlite3.Connection,
    read: Callable[[list[str]], list[memos.Memo]],
    memo_file: Path,
    jobs: int,
    progress: Progress,
) -> None:
    """The workers read the catalogue's file meanwhile, so only the scratch file is written."""
    works = "FROM block WHERE file = 'works' AND is_work"
    done, (total,) = 0, database.execute(f"SELECT count(*) {works}").fetchone()
    pages = database.execute(f"SELECT page, length(turtle) {works} ORDER BY page")
    batches = ([row[0] for row in batch] for batch in batched(pages, lambda row: row[1], _BATCH_BYTES))
    with local_executor(jobs) as executor, memos.rewritten(memo_file) as remember:
        for found in in_order(executor, read, batches, jobs):
            rows: Rows = defaultdict(list)
            for memo in found:
                for table, more in msgspec.msgpack.decode(memo.result).items():
                    rows[table] += more
            _insert(database, rows, "scratch.")
            remember(found)
            done += len(found)
            progress("Cataloguing works", "works", done, total)


def _insert(database: sqlite3.Connection, tables: Rows, schema: str) -> None:
    for table, rows in tables.items():
        if rows:
            database.executemany(f"INSERT OR IGNORE INTO {schema}{table} VALUES (?{', ?' * (len(rows[0]) - 1)})", rows)
