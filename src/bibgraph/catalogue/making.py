"""Making the catalogue, or bringing the last one up to date by the delta.

The update is made in a copy of the last file. So a running server keeps answering from the old one, no reader needs a
lock, and a run that is killed leaves the old catalogue whole.
"""

import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import msgspec

from bibgraph.catalogue import tables
from bibgraph.catalogue.explore_index import add_slots, index_files
from bibgraph.catalogue.findables import add_findables
from bibgraph.catalogue.lookup import FILE, INDEX_FILE, DamagedCatalogue, damaged
from bibgraph.catalogue.rows import Rows, node_rows, work_rows
from bibgraph.config.built_in import code_stamp
from bibgraph.config.tables import Tables
from bibgraph.errors import InputError
from bibgraph.link.earlier_formats import summarised
from bibgraph.publication.block_copy import BlockCopy, follow
from bibgraph.publication.cache import derived, empty, last_made
from bibgraph.publication.delta import Change, Delta
from bibgraph.publication.folder import Publication
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.system.progress import Progress, no_progress
from bibgraph.system.scratch import attach_read_only, read_only_database
from bibgraph.system.workers import Inline, batched, core_count, in_order, local_executor

_BATCH = 100

_Read = Callable[[Sequence[tuple[str, int]]], Rows]


def catalogue_folder(publication: Publication, progress: Progress, jobs: int | None = None) -> Path:
    """The catalogue's folder in the cache. Only a publication that is as it was built has one."""
    kind = f"catalogue{int(code_stamp(), 16)}"
    return derived(summarised(publication), kind, partial(_make, jobs), progress)


def index_folder(publication: Publication, catalogue: Path, executor: Executor | None = None) -> Path:
    """The folder of Explore's index. It is apart from its catalogue, so that no page or export has to wait for it."""

    def make(_: Publication, folder: Path, __: Progress) -> None:
        (executor or Inline()).submit(_make_index, catalogue, folder, last_made(folder)).result()

    return derived(summarised(publication), f"explore{int(code_stamp(), 16)}", make, no_progress)


def useful_jobs(works: int, jobs: int | None) -> int:
    """A worker takes longer to start than a few hundred works take."""
    return min(jobs or core_count(), 1 + works // 200)


def refuse_if_edited(publication: Publication) -> None:
    if not publication.is_as_built():
        raise InputError(
            f"{publication.folder}: a data file was changed after the build, so its works cannot be trusted; "
            "change the records and build again"
        )


def _make(jobs: int | None, publication: Publication, folder: Path, progress: Progress) -> None:
    refuse_if_edited(publication)
    with suppress(DamagedCatalogue, sqlite3.DatabaseError), follow(publication, folder, progress) as delta:
        last = last_made(folder)
        if not (delta and last and _has_mapping(last, publication.tables())):
            delta, last = None, None
        _fill(publication, folder, last, delta, jobs, progress)
        return
    empty(folder)
    try:
        with follow(publication, folder, progress, anew=True):
            _fill(publication, folder, None, None, jobs, progress)
    except sqlite3.OperationalError as error:
        raise OSError(str(error)) from None


def _has_mapping(folder: Path, mapping: Tables) -> bool:
    with closing(read_only_database(folder / FILE)) as database:
        return database.execute("SELECT mapping FROM about").fetchall() == [(mapping.as_published(),)]


def _fill(
    publication: Publication, folder: Path, last: Path | None, delta: Delta | None, jobs: int | None, progress: Progress
) -> None:
    mapping = publication.tables()
    if last:
        shutil.copyfile(last / FILE, folder / FILE)
    with _writing(folder / FILE) as database, closing(BlockCopy(folder)) as copy:
        if not last:
            database.executescript(tables.TABLES)
            database.execute("INSERT INTO about VALUES (?, ?)", (publication.base, mapping.as_published()))
        changes = (delta or copy.everything()).changes
        database.executemany("INSERT OR IGNORE INTO stale_page VALUES (?)", ([change.page] for change in changes))
        _update_nodes(database, [change.page for change in changes if not change.is_work], copy, publication)
        read = partial(work_rows, folder, publication.version())
        _update_works(database, [change for change in changes if change.is_work], read, jobs, progress)
        database.executescript(tables.JOINS)
        if last:
            attach_read_only(database, last / FILE, "last")
            database.executescript(tables.STALE_PAGES + "DETACH last")
        progress("Listing works", "steps", 1, 2)
        add_slots(database)
        add_findables(database)
        database.execute("UPDATE page SET version = ? WHERE version = ''", [publication.version()])
    progress("Listing works", "steps", 2, 2)


@contextmanager
def _writing(path: Path) -> Iterator[sqlite3.Connection]:
    scratch = path.with_name("scratch")
    with closing(sqlite3.connect(path.as_uri(), uri=True)) as database:
        database.execute("ATTACH ? AS scratch", [str(scratch)])
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;" + tables.SCRATCH)
        yield database
        database.commit()
    scratch.unlink()


def _make_index(catalogue: Path, folder: Path, last: Path | None) -> None:
    def last_file(path: str) -> bytes:
        with suppress(sqlite3.DatabaseError):
            for (content,) in old.execute("SELECT content FROM file WHERE path = ?", [path]) if old else ():
                return bytes(content)
        return b""

    try:
        with _writing(folder / INDEX_FILE) as database, ExitStack() as held:
            old = held.enter_context(closing(read_only_database(last / INDEX_FILE))) if last else None
            database.execute("CREATE TABLE file (path TEXT UNIQUE, content BLOB)")
            attach_read_only(database, catalogue / FILE, "catalogue")
            for file in index_files(database, last_file):
                database.execute("INSERT INTO file VALUES (?, ?)", file)
    except sqlite3.OperationalError as error:
        raise OSError(str(error)) from None
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        raise damaged(catalogue, error) from None


def _update_nodes(
    database: sqlite3.Connection, pages: Sequence[str], copy: BlockCopy, publication: Publication
) -> None:
    """Notes in `changed_node` those that differ. A venue's page has all its volumes, of which most are as they were."""
    vocabulary = vocabulary_of(publication.tables())
    database.execute("CREATE TABLE scratch.old_thing AS SELECT iri, encoded FROM thing WHERE page IN stale_page")
    for table in tables.NODE_TABLES:
        database.execute(f"DELETE FROM {table} WHERE page IN stale_page")
    for batch in batched(pages, lambda _: 1, _BATCH):
        _insert(database, node_rows(((page, copy.blocks(page)) for page in batch), publication.base, vocabulary), "")
    database.execute(
        """INSERT INTO changed_node SELECT iri FROM (
            SELECT * FROM old_thing UNION ALL SELECT iri, encoded FROM thing WHERE page IN stale_page)
        GROUP BY iri HAVING count(*) = 1 OR min(encoded) != max(encoded)"""
    )


def _update_works(
    database: sqlite3.Connection, changes: Iterable[Change], read: _Read, jobs: int | None, progress: Progress
) -> None:
    """Read the works of the delta again, and those that were read with a shared node that has changed."""
    database.executescript(
        """INSERT OR IGNORE INTO stale_page SELECT page FROM work
            WHERE id IN (SELECT work FROM link WHERE role = 'read' AND iri IN changed_node);
        CREATE TABLE scratch.outdated AS SELECT id FROM work WHERE page IN stale_page"""
    )
    ids: dict[str, int] = dict(database.execute("SELECT page, id FROM work WHERE id IN outdated"))
    (highest,) = database.execute("SELECT coalesce(max(id), 0) FROM work").fetchone()
    for number, change in enumerate(changes, highest + 1):
        if change.kind == "removed":
            ids.pop(change.page, None)
        else:
            ids.setdefault(change.page, number)
    # The workers read the catalogue's file, so their rows wait in the scratch file.
    for table in ("work", *tables.WORK_TABLES):
        database.execute(f"CREATE TABLE scratch.new_{table} AS SELECT * FROM {table} LIMIT 0")
    database.commit()
    jobs = useful_jobs(len(ids), jobs)
    with local_executor(jobs) as executor:
        batches = batched(ids.items(), lambda _: 1, _BATCH)
        for done, rows in enumerate(in_order(executor, read, batches, jobs), 1):
            _insert(database, rows, "new_")
            progress("Cataloguing works", "works", min(done * _BATCH, len(ids)), len(ids))
    for table in ("work", *tables.WORK_TABLES):
        database.execute(f"DELETE FROM {table} WHERE {'id' if table == 'work' else 'work'} IN outdated")
        in_key_order = "ORDER BY 2, 3, 1" if table in ("facet", "link", "word", "term") else ""
        database.execute(f"INSERT OR IGNORE INTO {table} SELECT * FROM new_{table} {in_key_order}")


def _insert(database: sqlite3.Connection, found: Rows, prefix: str) -> None:
    for table, rows in found.items():
        if rows:
            database.executemany(f"INSERT OR IGNORE INTO {prefix}{table} VALUES (?{', ?' * (len(rows[0]) - 1)})", rows)
