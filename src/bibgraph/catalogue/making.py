"""Making the catalogue."""

import sqlite3
import zlib
from collections import defaultdict
from contextlib import closing
from functools import partial
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

from bibgraph.catalogue import tables, things
from bibgraph.catalogue.explore import rows as explore_rows
from bibgraph.catalogue.explore.files import add_index
from bibgraph.catalogue.explore.layout import shard_count
from bibgraph.catalogue.lookup import FILE
from bibgraph.catalogue.rows import Rows, thing_rows, work_rows
from bibgraph.errors import InputError
from bibgraph.publication.cache import derived
from bibgraph.publication.folder import Publication
from bibgraph.rdf.reader.things import things_of
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.system.progress import Progress
from bibgraph.system.workers import batched, core_count, in_order, local_executor

_BATCH_BYTES = 250_000  # of compressed Turtle


def catalogue_folder(publication: Publication, progress: Progress, jobs: int | None = None) -> Path:
    """The catalogue's folder in the cache. Only a publication that is as it was built has one."""
    kind = f"catalogue{tables.LAYOUT}." + "".join(c for c in version("bibgraph") if c in "0123456789.")
    return derived(publication, kind, partial(_make, useful_jobs(publication, jobs)), progress)


def useful_jobs(publication: Publication, jobs: int | None) -> int:
    """A worker takes longer to start than a few hundred works take."""
    return min(jobs or core_count(), 1 + int(publication.report.get("works", 0)) // 200)


def _make(jobs: int, publication: Publication, folder: Path, progress: Progress) -> None:
    if not publication.is_as_built():
        raise InputError(
            f"{publication.folder}: a data file was changed after the build, so its works cannot be trusted; "
            "change the records and build again"
        )
    shards = shard_count(publication.report.get("works", 0))
    try:
        with closing(sqlite3.connect(folder / FILE)) as database:
            database.execute("ATTACH ? AS scratch", [str(folder / "scratch")])
            database.executescript(tables.TABLES + things.TABLE + explore_rows.TABLES)
            _add_blocks(database, publication, progress)
            _add_works(database, folder, shards, jobs, progress)
            database.executescript(tables.JOINS)
            while database.execute(tables.ROLL_UP).rowcount:
                pass
            database.executescript(tables.COUNTS)
            add_index(database, publication.tables(), shards)
            database.commit()
    except sqlite3.OperationalError as error:
        raise OSError(str(error)) from None
    (folder / "scratch").unlink()


def _add_blocks(database: sqlite3.Connection, publication: Publication, progress: Progress) -> None:
    count, mapping = publication.counter(progress, "Cataloguing"), publication.tables()
    vocabulary = vocabulary_of(mapping)
    database.execute("INSERT INTO about VALUES (?, ?)", (publication.base, mapping.as_published()))
    for data in publication.data_files():
        for block in publication.blocks(data, count):
            row = block.page, data, block.is_work, sha256(block.text).digest(), zlib.compress(block.text, 1)
            database.execute("INSERT INTO block VALUES (?, ?, ?, ?, ?)", row)
            for thing in () if block.is_work else things_of(block, publication.base, vocabulary):
                things.add(database, thing)
    for (encoded,) in database.execute("SELECT encoded FROM thing ORDER BY page, iri"):
        rows: Rows = defaultdict(list)
        thing_rows(rows, things.decode(encoded), vocabulary)
        _insert(database, rows, "")
    database.executescript("CREATE INDEX block_page ON block (page); CREATE INDEX thing_page ON thing (page);")


def _add_works(database: sqlite3.Connection, folder: Path, shards: int, jobs: int, progress: Progress) -> None:
    """The workers read the catalogue's file meanwhile, so only the scratch file is written."""
    works = "FROM block WHERE file = 'works' AND is_work"
    done, (total,) = 0, database.execute(f"SELECT count(*) {works}").fetchone()
    pages = database.execute(f"SELECT rowid, page, length(turtle) {works} ORDER BY rowid")
    batches = ([row[:2] for row in batch] for batch in batched(pages, lambda row: row[2], _BATCH_BYTES))
    with local_executor(jobs) as executor:
        for rows in in_order(executor, partial(work_rows, folder, shards), batches, jobs):
            _insert(database, rows, "scratch.")
            done += len(rows["read_work"])
            progress("Reading works", "works", done, total)


def _insert(database: sqlite3.Connection, tables: Rows, schema: str) -> None:
    for table, rows in tables.items():
        if rows:
            database.executemany(f"INSERT OR IGNORE INTO {schema}{table} VALUES (?{', ?' * (len(rows[0]) - 1)})", rows)
