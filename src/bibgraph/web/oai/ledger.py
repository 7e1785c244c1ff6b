"""The ledger: when this server first had each record in its present form, and which sets it has been in.

A publication holds no clock, so the datestamps are kept here, in the cache. The ledger compares each new version with
the last one that it saw, however many builds lie between. A ledger that is missing, damaged or restored from a backup
is begun anew, and then every record is newer than any earlier harvest.
"""

import hashlib
import os
import secrets
import shutil
import sqlite3
import threading
import weakref
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.catalogue.making import useful_jobs
from bibgraph.config.built_in import code_stamp
from bibgraph.model.identity import key_hash
from bibgraph.publication.cache import cache_folder
from bibgraph.publication.layout import LINKS
from bibgraph.rdf import iris
from bibgraph.system.scratch import read_only_database
from bibgraph.system.workers import batched, in_order, local_executor
from bibgraph.web.oai.records import FORMATS, SET_NAMES, Described, identifier_start, sets_of

EVERYTHING = ""
"""The set of a request that names none."""

_FILE = "ledger-1.sqlite"
_SEAL = "seal"
_BATCH = 100
_TABLES = """
CREATE TABLE about (id TEXT, began INT, latest INT);
-- A deleted record has no digest. `made_from` says when the digest need not be worked out again.
CREATE TABLE record (id INTEGER PRIMARY KEY, identifier TEXT UNIQUE, made_from TEXT, digest BLOB, sets TEXT);
-- What a harvest of each set lists. A record that was deleted or has left the set stays, as gone.
CREATE TABLE entry (spec TEXT, stamp INT, record INT, is_gone INT, PRIMARY KEY (spec, stamp, record)) WITHOUT ROWID;
CREATE UNIQUE INDEX entry_record ON entry (record, spec);
"""
_ENTRIES = """SELECT stamp, record, is_gone FROM entry
    WHERE spec = :spec AND (stamp, record) > (:stamp, :record) AND stamp <= :until"""
# A harvester that last came before the ledger began may hold any work as a member of its set. So it is told that each
# work outside the set is gone, as of the ledger's first second.
_OUTSIDERS = """SELECT :began AS stamp, id AS record, 1 AS is_gone FROM record
    WHERE id > :record AND NOT EXISTS (SELECT 1 FROM entry WHERE record = id AND spec = :spec)"""


class Place(NamedTuple):
    """Lists are in this order. A record that changes moves to the end, so a harvest under way still meets it."""

    stamp: int  # seconds since 1970
    record: int


class Header(NamedTuple):
    place: Place
    identifier: str
    is_deleted: bool
    sets: list[str]


class Ledger:
    """For reading. Its file is replaced and never changed, so it stays true to one version of the publication."""

    def __init__(self, folder: Path) -> None:
        self._lock = threading.Lock()
        self._database = read_only_database(folder / _FILE)
        weakref.finalize(self, self._database.close)
        ((id, began, latest),) = self._rows("SELECT * FROM about")
        self.id: str = id
        self.began: int = began
        self.latest: int = latest

    def _rows(self, sql: str, **values: object) -> list[Any]:
        with self._lock:
            return self._database.execute(sql, values).fetchall()

    def header(self, identifier: str) -> Header | None:
        sql = """SELECT stamp, id, identifier, is_gone, sets FROM record JOIN entry ON record = id
            WHERE identifier = :identifier AND spec = :spec"""
        return next(
            (_header(EVERYTHING, *row) for row in self._rows(sql, identifier=identifier, spec=EVERYTHING)), None
        )

    def start(self, since: int | None) -> Place:
        """Where a list begins that is asked for with this `from`, or with none.

        The ledger's first second holds only what may have gone before it began. A first harvest passes over that.
        """
        return Place(self.began + 1, 0) if since is None or since == self.began else Place(since, 0)

    def headers(self, spec: str, after: Place, until: int, count: int) -> tuple[list[Header], int]:
        """The first of a set's headers after a place, and how many there are in all."""
        lists = [_ENTRIES]
        if after.stamp <= self.began <= until and spec.partition(":")[0] in SET_NAMES:
            lists.insert(0, _OUTSIDERS)
        values = {"spec": spec, "until": until, "began": self.began, **after._asdict()}
        found: list[Header] = []
        for listed in lists:
            sql = f"""SELECT stamp, id, identifier, is_gone, sets FROM ({listed} ORDER BY 1, 2 LIMIT :count)
                CROSS JOIN record ON id = record ORDER BY stamp, id"""
            found += [_header(spec, *row) for row in self._rows(sql, count=count - len(found), **values)]
        return found, sum(self._rows(f"SELECT count(*) FROM ({listed})", **values)[0][0] for listed in lists)


def _header(spec: str, stamp: int, record: int, identifier: str, is_gone: bool, sets: str) -> Header:
    """A deleted record names only the set that was asked for, since the others would say something of the work."""
    return Header(Place(stamp, record), identifier, bool(is_gone), (spec if is_gone else sets).split())


def ledger_folder(publication: Path) -> Path:
    """Symbolic links are not followed, so a link that is pointed at each new publication keeps one ledger."""
    return cache_folder().with_name("oai") / key_hash(os.fsencode(publication.absolute()).hex())


def update_ledger(folder: Path, catalogue_folder: Path, former_pages: Collection[str], now: int) -> None:
    """Give what differs from the catalogue a datestamp after `now`. The caller holds the folder's lock."""
    draft = folder / "draft"
    draft.unlink(missing_ok=True)
    if _is_sound(folder):
        shutil.copyfile(folder / _FILE, draft)
    with closing(sqlite3.connect(draft)) as database, closing(Catalogue(catalogue_folder)) as catalogue:
        if not draft.stat().st_size:
            database.executescript(_TABLES)
            database.execute("INSERT INTO about VALUES (?, ?, ?)", (secrets.token_hex(4), now + 1, now))
        (latest,) = database.execute("SELECT latest FROM about").fetchone()
        # A record leaves a set one second before it changes. So a harvester that takes two sets, and goes by the
        # datestamps, keeps a work that has moved from the one to the other.
        stamp = max(now, latest) + 2
        _compare(database, catalogue, former_pages, stamp)
        database.execute("UPDATE about SET latest = max(latest, began, coalesce((SELECT max(stamp) FROM entry), 0))")
        database.commit()
    draft.replace(folder / _FILE)
    (folder / _SEAL).write_text(_seal_of(folder))


def _seal_of(folder: Path) -> str:
    """A copy has another change time. It cannot be trusted, since it knows nothing of what was served after it."""
    state = (folder / _FILE).stat()
    return f"{state.st_size} {state.st_ctime_ns}"


def _is_sound(folder: Path) -> bool:
    with suppress(OSError, ValueError, sqlite3.Error), closing(read_only_database(folder / _FILE)) as database:
        is_sealed = (folder / _SEAL).read_text() == _seal_of(folder)
        return is_sealed and database.execute("PRAGMA quick_check").fetchall() == [("ok",)]
    return False


def _compare(database: sqlite3.Connection, catalogue: Catalogue, former_pages: Collection[str], stamp: int) -> None:
    start = identifier_start(catalogue.base)

    def identifier(page: str) -> str:
        return start + page.removesuffix("/")

    settings = key_hash(code_stamp(), catalogue.base, catalogue.tables.as_published().hex())
    versions = {entry.path: entry.version for entry in catalogue.all_entries() if entry.kind in ("work", "alias")}
    made_from = {page: f"{versions[page]} {settings}" for page in catalogue.publication_pages()}
    known = dict(database.execute("SELECT identifier, made_from FROM record"))
    outdated = sorted(page for page, source in made_from.items() if known.get(identifier(page)) != source)
    jobs = useful_jobs(len(outdated), None)
    with local_executor(jobs) as executor:
        batches = batched(outdated, lambda _: 1, _BATCH)
        for batch in in_order(executor, partial(_digests, catalogue.folder), batches, jobs):
            for page, digest, sets in batch:
                _put(database, identifier(page), made_from[page], digest, sets, stamp)
    live = set(map(identifier, made_from))
    ever = {*known, *(identifier(page) for page in former_pages if iris.kind_at(page) == "work")}
    for gone in sorted(ever - live):
        if known.get(gone) != "":
            _put(database, gone, "", None, [], stamp)
    if not known:
        # The other ids of merged records, and the records of grants, may have been works before the ledger began.
        # They get its first second, so that only a harvester from that time is told of them.
        (began,) = database.execute("SELECT began FROM about").fetchone()
        for other in sorted(set(map(identifier, versions)) - live - ever):
            _put(database, other, "", None, [], began)


def _digests(catalogue_folder: Path, pages: Sequence[str]) -> list[tuple[str, bytes, list[str]]]:
    """Of all that a harvester gets, and of the work's own triples and links. This runs in workers."""
    found = []
    with closing(Catalogue(catalogue_folder)) as catalogue:
        for page in pages:
            blocks = catalogue.blocks(page)
            described = Described(catalogue.work(page, blocks), catalogue)
            sets = sets_of(described.published, catalogue)
            text = " ".join([*sets, *(format.xml(described) for format in FORMATS.values())])
            digest = hashlib.sha256(blocks["works"] + blocks.get(LINKS, b"") + text.encode()).digest()[:16]
            found.append((page, digest, sets))
    return found


def _put(
    database: sqlite3.Connection, identifier: str, made_from: str, digest: bytes | None, sets: list[str], stamp: int
) -> None:
    old = database.execute("SELECT id, digest FROM record WHERE identifier = ?", [identifier]).fetchone()
    row = (old and old[0], identifier, made_from, digest, " ".join(sets))
    record = database.execute("REPLACE INTO record VALUES (?, ?, ?, ?, ?)", row).lastrowid
    if old and old[1] == digest:
        return
    if old:
        database.execute(
            "UPDATE entry SET is_gone = 1, stamp = ? WHERE record = ? AND NOT is_gone", (stamp - 1, record)
        )
    specs = {EVERYTHING, *sets, *(spec.partition(":")[0] for spec in sets)}
    database.executemany(
        "REPLACE INTO entry VALUES (?, ?, ?, ?)", ((spec, stamp, record, not digest) for spec in specs)
    )
