"""Reading the catalogue."""

import json
import sqlite3
import threading
import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from bibgraph.catalogue import things
from bibgraph.config.tables import decoded_tables
from bibgraph.errors import BibgraphError
from bibgraph.rdf.reader.things import Thing
from bibgraph.rdf.reader.works import PublishedWork, WorkReader
from bibgraph.rdf.vocabulary import vocabulary_of

FILE = "catalogue.sqlite"
PER_PAGE = 50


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
    retracted: int


class Target(NamedTuple):
    """A node that has a page here."""

    iri: str
    page: str  # with its links followed
    name: str
    retracted: int


class Catalogue:
    """Safe to share between threads. It stays readable after a rebuild has removed its file."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        try:
            address = (folder / FILE).as_uri() + "?immutable=1&mode=ro"
            self._database = sqlite3.connect(address, uri=True, check_same_thread=False)
        except sqlite3.Error as error:
            raise self._damaged(error) from None
        ((base, mapping),) = self._rows("SELECT base, mapping FROM about")
        self.base: str = base
        self.tables = decoded_tables(mapping)
        self.vocabulary = vocabulary_of(self.tables)
        self.thing = lru_cache(maxsize=4096)(self._thing)
        """The shared node that has an IRI, or a Thing with nothing but the IRI."""
        self._reader = WorkReader(base, self.tables, self.thing)

    def close(self) -> None:
        self._database.close()

    def _damaged(self, cause: Exception) -> DamagedCatalogue:
        return DamagedCatalogue(f"{self.folder}: the catalogue is damaged: {cause}; delete that folder and try again")

    def _rows(self, sql: str, *values: object) -> list[Any]:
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

    def led_by(self, path: str) -> list[PageEntry]:
        """The pages that lead to this one."""
        sql = "SELECT * FROM page WHERE lead = ?1 AND path != ?1 ORDER BY path"
        return list(map(PageEntry._make, self._rows(sql, path)))

    def blocks(self, path: str) -> dict[str, bytes]:
        """The page's blocks, by data file."""
        rows = self._rows("SELECT file, turtle FROM block WHERE page = ? ORDER BY rowid", path)
        try:
            return {file: zlib.decompress(turtle) for file, turtle in rows}
        except zlib.error as error:
            raise self._damaged(error) from None

    def work(self, path: str, blocks: Mapping[str, bytes] | None = None) -> PublishedWork:
        """The work that has this page. `blocks` are for a caller that has them already."""
        return self._reader.read(path, blocks or self.blocks(path))

    def publication_pages(self, iris: Collection[str] | None = None) -> list[str]:
        """Of the works with these IRIs, or of all, newest first. The records of grants are left out."""
        among = "" if iris is None else "AND iri IN (SELECT value FROM json_each(?))"
        values = [] if iris is None else [json.dumps(list(iris))]
        return [
            page for (page,) in self._rows(f"SELECT page FROM work WHERE is_publication {among} ORDER BY id", *values)
        ]

    def work_page(self, label: str) -> str | None:
        """The page of the work that messages and problems.csv call so."""
        return next((page for (page,) in self._rows("SELECT page FROM work WHERE label = ?", label)), None)

    def _thing(self, iri: str) -> Thing:
        return next(self._things("iri", iri), Thing(iri))

    def things_on(self, path: str) -> list[Thing]:
        return list(self._things("page", path))

    def _things(self, column: str, value: str) -> Iterator[Thing]:
        try:
            for (encoded,) in self._rows(f"SELECT encoded FROM thing WHERE {column} = ? ORDER BY iri", value):
                yield things.decode(encoded)
        except msgspec.DecodeError as error:
            raise self._damaged(error) from None

    def gathered(self, path: str) -> str:
        """Triples of other pages' blocks that belong on a person's page, or an alias's."""
        return "".join(text for (text,) in self._rows("SELECT turtle FROM extra WHERE page = ? ORDER BY rowid", path))

    def targets(self, iris: Iterable[str]) -> dict[str, Target]:
        sql = """SELECT node.iri, coalesce(head.path, node.page), coalesce(head.name, node.name), retracted
            FROM json_each(?) AS wanted CROSS JOIN node ON node.iri = wanted.value
            LEFT JOIN page own ON own.path = node.page LEFT JOIN page head ON head.path = own.lead"""
        return {row[0]: Target(*row) for row in self._rows(sql, json.dumps(list(iris)))}

    def works(self, path: str | None, number: int) -> list[Listed]:
        """One page of a list of works, or of all works."""
        start = (number - 1) * PER_PAGE
        if path is None:
            rows = self._rows("SELECT * FROM work WHERE id >= ? ORDER BY id LIMIT ?", start, PER_PAGE)
        else:
            chosen = "SELECT work FROM member WHERE page = ? ORDER BY work LIMIT ? OFFSET ?"
            rows = self._rows(f"SELECT * FROM work WHERE id IN ({chosen}) ORDER BY id", path, PER_PAGE, start)
        return [Listed(*row[1:8]) for row in rows]

    def work_count(self) -> int:
        return self._count("SELECT max(id) + 1 FROM work")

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

    def years(self, path: str) -> dict[int | None, int]:
        return dict(
            self._rows(
                "SELECT year, count(*) FROM member JOIN work ON id = work WHERE member.page = ? GROUP BY 1", path
            )
        )

    def notices(self, iri: str) -> list[tuple[str, str, str]]:
        """The type, notice and date of each update that another work's record makes to this one."""
        return self._rows("SELECT type, notice, date FROM notice WHERE target = ? ORDER BY rowid", iri)

    def tally(self, chart: str) -> list[tuple[Any, str, int]]:
        return self._rows(
            "SELECT label, page, works FROM tally WHERE chart = ? ORDER BY works DESC, label, page", chart
        )

    def file(self, path: str) -> bytes | None:
        return next((content for (content,) in self._rows("SELECT content FROM file WHERE path = ?", path)), None)

    def files(self) -> Iterator[tuple[str, bytes]]:
        for number in range(1, self._count("SELECT max(rowid) FROM file") + 1):
            yield from self._rows("SELECT path, content FROM file WHERE rowid = ?", number)
