"""Reading the catalogue."""

import json
import sqlite3
import threading
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from bibgraph.catalogue import things
from bibgraph.config.tables import decoded_tables
from bibgraph.errors import BibgraphError
from bibgraph.publication.layout import DATA_FILES
from bibgraph.rdf.read_nodes import Thing
from bibgraph.rdf.read_work import PublishedWork, WorkReader
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.system.scratch import read_only_database

FILE = "catalogue.sqlite"
PER_PAGE = 50

Read = tuple[str, tuple[Any, ...]]
"""A look-up: its SQL and values. That of a shared node has no SQL, and only the IRI."""
MOST_COMPANIONS = 8

_LISTED = "SELECT page, title, people, year, type, venue, standing FROM work"


class DamagedCatalogue(BibgraphError):
    pass


class PageEntry(NamedTuple):
    path: str
    iri: str  # of what it is about
    kind: str  # work, alias, person, venue, org, term or scheme
    name: str
    type: str
    identifier: str  # as ISSN 0028-0836, if it has one
    lead: str  # the page that stands for it: its own, unless it resolves to another node or was merged
    works: int


class Listed(NamedTuple):
    """A work in a list."""

    page: str
    title: str
    people: str
    year: int | None
    type: str
    venue: str
    standing: str  # as Retracted or Withdrawn; empty for a work that stands


class Target(NamedTuple):
    """A node that has a page here."""

    iri: str
    page: str  # with its links followed
    name: str
    standing: str


class Companion(NamedTuple):
    """A person or institution, with the number of works that it shares with another."""

    page: str
    name: str
    works: int


class Post(NamedTuple):
    """A person's affiliation, with the years of the first and last work that gives it."""

    page: str  # empty if it is only a name
    name: str
    first: int | None
    last: int | None


class Catalogue:
    """Safe to share between threads. It stays readable after a rebuild has removed its file."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        self._watched: dict[Read, bytes] | None = None
        try:
            self._database = read_only_database(folder / FILE)
        except sqlite3.Error as error:
            raise self._damaged(error) from None
        ((base, mapping),) = self._rows("SELECT base, mapping FROM about")
        self.base: str = base
        self.tables = decoded_tables(mapping)
        self.vocabulary = vocabulary_of(self.tables)
        self._found_thing = lru_cache(maxsize=8192)(self._find_thing)
        self._reader = WorkReader(base, self.tables, self.thing)

    def close(self) -> None:
        self._database.close()

    def _damaged(self, cause: Exception) -> DamagedCatalogue:
        return DamagedCatalogue(f"{self.folder}: the catalogue is damaged: {cause}; delete that folder and try again")

    @contextmanager
    def watched(self) -> Iterator[dict[Read, bytes]]:
        """Each look-up meanwhile, with a digest of what it gave. Only for a catalogue that one thread uses."""
        self._watched = {}
        try:
            yield self._watched
        finally:
            self._watched = None

    def digest(self, reads: Iterable[Read]) -> bytes:
        """The digests that these look-ups give now, joined."""
        return b"".join(
            [_digest(self._fetch(sql, values)) if sql else self._found_thing(values[0])[1] for sql, values in reads]
        )

    def _rows(self, sql: str, *values: object) -> list[Any]:
        rows = self._fetch(sql, values)
        if self._watched is not None:
            self._watched[sql, values] = _digest(rows)
        return rows

    def _fetch(self, sql: str, values: tuple[object, ...]) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._damaged(error) from None

    def _count(self, sql: str, *values: object) -> int:
        return int(self._rows(sql, *values)[0][0] or 0)

    def entry(self, path: str) -> PageEntry | None:
        return next(map(PageEntry._make, self._rows("SELECT * FROM page WHERE path = ?", path)), None)

    def page_count(self) -> int:
        return self._count("SELECT max(rowid) FROM page")

    def entries(self, start: int, count: int) -> list[PageEntry]:
        rows = self._rows("SELECT * FROM page WHERE rowid > ? AND rowid <= ? ORDER BY rowid", start, start + count)
        return list(map(PageEntry._make, rows))

    def led_on_count(self, directory: str) -> int:
        """How many pages below a directory only lead to another."""
        return self._count("SELECT count(*) FROM page WHERE path > ?1 AND path < ?1 || '~' AND lead != path", directory)

    def led_by(self, path: str) -> list[PageEntry]:
        """The pages that lead to this one."""
        sql = "SELECT * FROM page WHERE lead = ?1 AND path != ?1 ORDER BY path"
        return list(map(PageEntry._make, self._rows(sql, path)))

    def blocks(self, path: str) -> dict[str, bytes]:
        """The page's blocks, by data file."""
        rows = dict(self._rows("SELECT file, turtle FROM block WHERE page = ? ORDER BY file", path))
        try:
            return {file: zlib.decompress(rows[file]) for file in DATA_FILES if file in rows}
        except zlib.error as error:
            raise self._damaged(error) from None

    def work(self, path: str, blocks: Mapping[str, bytes] | None = None) -> PublishedWork:
        """The work that has this page. `blocks` are for a caller that has them already."""
        return self._reader.read(path, blocks or self.blocks(path))

    def publication_pages(self, iris: Collection[str] | None = None) -> list[str]:
        """Of the works with these IRIs, or of all, newest first. The records of grants are left out."""
        among = "" if iris is None else "AND iri IN (SELECT value FROM json_each(?))"
        values = [] if iris is None else [json.dumps(sorted(iris))]
        return [
            page for (page,) in self._rows(f"SELECT page FROM work WHERE is_publication {among} ORDER BY id", *values)
        ]

    def work_page(self, label: str) -> str | None:
        """The page of the work that messages and problems.csv call so."""
        return next((page for (page,) in self._rows("SELECT page FROM work WHERE label = ?", label)), None)

    def thing(self, iri: str) -> Thing:
        """The shared node that has an IRI, or a Thing with nothing but the IRI."""
        found, digest = self._found_thing(iri)
        if self._watched is not None:
            self._watched["", (iri,)] = digest
        return found

    def _find_thing(self, iri: str) -> tuple[Thing, bytes]:
        rows = self._fetch("SELECT encoded FROM thing WHERE iri = ?", (iri,))
        return next(iter(self._decoded(rows)), Thing(iri)), _digest(rows)

    def things_on(self, path: str) -> list[Thing]:
        return self._decoded(self._rows("SELECT encoded FROM thing WHERE page = ? ORDER BY iri", path))

    def _decoded(self, rows: list[Any]) -> list[Thing]:
        try:
            return [things.decode(encoded) for (encoded,) in rows]
        except msgspec.DecodeError as error:
            raise self._damaged(error) from None

    def gathered(self, path: str) -> str:
        """Triples of other blocks that belong on this page: a person's mentions and other ids, or an alias's link."""
        return "".join(text for (text,) in self._rows("SELECT turtle FROM extra WHERE page = ? ORDER BY rowid", path))

    def targets(self, iris: Iterable[str]) -> dict[str, Target]:
        sql = """SELECT node.iri, coalesce(head.path, node.page), coalesce(head.name, node.name), standing
            FROM json_each(?) AS wanted CROSS JOIN node ON node.iri = wanted.value
            LEFT JOIN page own ON own.path = node.page LEFT JOIN page head ON head.path = own.lead"""
        return {row[0]: Target(*row) for row in self._rows(sql, json.dumps(sorted(iris)))}

    def works(self, path: str | None, number: int) -> list[Listed]:
        """One page of a list of works, or of all works."""
        start = (number - 1) * PER_PAGE
        if path is None:
            return self._listed("id >= ?1 AND id < ?1 + ?2 AND is_publication", start, PER_PAGE)
        chosen = "SELECT work FROM member WHERE page = ? ORDER BY work LIMIT ? OFFSET ?"
        return self._listed(f"id IN ({chosen})", path, PER_PAGE, start)

    def works_as(self, path: str, role: str, start: int, count: int) -> list[Listed]:
        """Some of the works to which a page's subject is what `roles` names."""
        chosen = "SELECT work FROM listed WHERE page = ? AND role = ? ORDER BY work LIMIT ? OFFSET ?"
        return self._listed(f"id IN ({chosen})", path, role, count, start)

    def newest_works(self, until: int, count: int) -> list[Listed]:
        chosen = "SELECT id FROM work WHERE year <= ? AND is_publication ORDER BY id LIMIT ?"
        return self._listed(f"id IN ({chosen})", until, count)

    def grants(self, number: int) -> list[Listed]:
        """One page of the records of grants."""
        return self._listed("id >= ?1 AND id < ?1 + ?2", self.work_count() + (number - 1) * PER_PAGE, PER_PAGE)

    def _listed(self, condition: str, *values: object) -> list[Listed]:
        return list(map(Listed._make, self._rows(f"{_LISTED} WHERE {condition} ORDER BY id", *values)))

    def work_count(self) -> int:
        """Without the records of grants."""
        return self._count("SELECT sum(works) FROM tally WHERE chart = 'type'")

    def grant_count(self) -> int:
        return self._count("SELECT max(id) + 1 FROM work") - self.work_count()

    def co_authors(self, path: str) -> list[Companion]:
        return self._companions(path, "author", "author")

    def partners(self, path: str, role: str) -> list[Companion]:
        """The main institutions on the works to which an organisation is `affiliated`, or that it `funded`."""
        return self._companions(path, role, "affiliated")

    def _companions(self, path: str, role: str, their_role: str) -> list[Companion]:
        """They are chosen by the works in `party`, and then all shared works are counted."""
        chosen = """SELECT party.page FROM listed CROSS JOIN party USING (work)
            WHERE listed.page = ?1 AND listed.role = ?2 AND party.role = ?3 AND party.page != ?1
            AND party.page NOT IN (SELECT other FROM kin WHERE page = ?1) GROUP BY 1 ORDER BY count(*) DESC, 1"""
        if role == "author":
            shared = "member a CROSS JOIN member b USING (work) WHERE"
        else:
            shared = "listed a CROSS JOIN listed b USING (work) WHERE a.role = ?2 AND b.role = ?3 AND"
        return self._counted(chosen, shared, path, role, their_role)

    def staff(self, path: str) -> list[Companion]:
        """The people who most often give an organisation as their affiliation."""
        chosen = "SELECT page FROM post WHERE place = ?1 ORDER BY works DESC, page"
        shared = "member b CROSS JOIN listed a USING (work) WHERE a.role = 'affiliated' AND"
        return [person for person in self._counted(chosen, shared, path) if person.works]

    def _counted(self, chosen: str, shared: str, *values: str) -> list[Companion]:
        sql = f"""SELECT path, name, (SELECT count(*) FROM {shared} a.page = ?1 AND b.page = path)
            FROM page WHERE path IN ({chosen} LIMIT {MOST_COMPANIONS}) ORDER BY 3 DESC, 2, 1"""
        return list(map(Companion._make, self._rows(sql, *values)))

    def posts(self, path: str) -> list[Post]:
        """Organisations before bare names, and the latest first."""
        sql = """SELECT place, name, first, last FROM post WHERE page = ? AND name != ''
            ORDER BY place = '', last DESC, works DESC, name, place"""
        return list(map(Post._make, self._rows(sql, path)))

    def listed(self, name: str, number: int) -> list[PageEntry]:
        """One page of a directory, or of what lies within a page."""
        sql = """SELECT page.* FROM entry JOIN page ON path = entry.page
            WHERE list = ? AND position >= ? ORDER BY position LIMIT ?"""
        return list(map(PageEntry._make, self._rows(sql, name, (number - 1) * PER_PAGE, PER_PAGE)))

    def list_length(self, name: str) -> int:
        return self._count("SELECT max(position) + 1 FROM entry WHERE list = ?", name)

    def roles(self, path: str) -> dict[str, int]:
        return dict(self._rows("SELECT role, count(*) FROM listed WHERE page = ? GROUP BY 1 ORDER BY 2 DESC, 1", path))

    def spellings(self, path: str) -> list[str]:
        return [name for (name,) in self._rows("SELECT name FROM spelling WHERE page = ? ORDER BY name", path)]

    def years(self, path: str, role: str | None = None) -> dict[int | None, int]:
        sql = "SELECT year, count(*) FROM {} AS own JOIN work ON id = work WHERE own.page = ? {} GROUP BY 1"
        if role:
            return dict(self._rows(sql.format("listed", "AND role = ?"), path, role))
        return dict(self._rows(sql.format("member", ""), path))

    def notices(self, iri: str) -> list[tuple[str, str, str]]:
        """The type, notice and date of each update that another work's record makes to this one."""
        return self._rows("SELECT type, notice, date FROM notice WHERE target = ? ORDER BY rowid", iri)

    def tally(self, chart: str) -> list[tuple[Any, str, int]]:
        return self._rows(
            "SELECT label, page, works FROM tally WHERE chart = ? ORDER BY works DESC, label, page", chart
        )

    def slots(self, start: int, count: int) -> list[tuple[int, str]]:
        """Some of the numbers that works have in Explore's index, each with the work's page."""
        sql = "SELECT number, page FROM slot JOIN work ON id = work WHERE number >= ? AND number < ? ORDER BY number"
        return self._rows(sql, start, start + count)

    def slot_files(self, per_file: int) -> list[int]:
        return [number for (number,) in self._rows("SELECT DISTINCT number / ? FROM slot ORDER BY 1", per_file)]

    def file(self, path: str) -> bytes | None:
        return next((content for (content,) in self._rows("SELECT content FROM file WHERE path = ?", path)), None)

    def files(self) -> Iterator[tuple[str, bytes]]:
        for number in range(1, self._count("SELECT max(rowid) FROM file") + 1):
            yield from self._rows("SELECT path, content FROM file WHERE rowid = ?", number)


def _digest(rows: list[Any]) -> bytes:
    return blake2b(msgspec.msgpack.encode(rows), digest_size=12).digest()
