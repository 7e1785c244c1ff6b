"""Reading the page index."""

import json
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from bibgraph.errors import BibgraphError

FILE = "pages.sqlite"
PER_PAGE = 50


class DamagedIndex(BibgraphError):
    pass


class Entry(NamedTuple):
    path: str
    kind: str  # work, alias, person, venue, org, term or scheme
    name: str
    type: str
    lead: str  # the page whose works it lists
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


class Known(NamedTuple):
    """A node that has a page here."""

    iri: str
    page: str
    name: str  # its schema:name, or a work's title
    number: str  # of a volume or an issue
    parent: str
    retracted: int
    label: str  # the name of its page


class PageIndex:
    """Safe to share between threads. It stays readable after a rebuild has removed its file."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()
        try:
            address = (folder / FILE).as_uri() + "?immutable=1&mode=ro"
            self._database = sqlite3.connect(address, uri=True, check_same_thread=False)
        except sqlite3.Error as error:
            raise self._damaged(error) from None

    def close(self) -> None:
        self._database.close()

    def _damaged(self, cause: Exception) -> DamagedIndex:
        return DamagedIndex(f"{self.folder}: the page index is damaged: {cause}; delete that folder and try again")

    def _rows(self, sql: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise self._damaged(error) from None

    def _count(self, sql: str, *values: object) -> int:
        return int(self._rows(sql, *values)[0][0] or 0)

    def entry(self, path: str) -> Entry | None:
        return next(map(Entry._make, self._rows("SELECT * FROM page WHERE path = ?", path)), None)

    def page_count(self) -> int:
        return self._count("SELECT max(rowid) FROM page")

    def entries(self, start: int, count: int) -> list[Entry]:
        rows = self._rows("SELECT * FROM page WHERE rowid > ? AND rowid <= ? ORDER BY rowid", start, start + count)
        return list(map(Entry._make, rows))

    def twins(self, entry: Entry) -> list[str]:
        """The other pages of the same journal."""
        sql = "SELECT path FROM page WHERE lead = ? AND path != ? ORDER BY path"
        return [path for (path,) in self._rows(sql, entry.lead, entry.path)]

    def blocks(self, path: str) -> bytes:
        """The page's blocks from all three data files."""
        rows = self._rows("SELECT turtle FROM block WHERE page = ? ORDER BY rowid", path)
        try:
            return b"".join(zlib.decompress(turtle) for (turtle,) in rows)
        except zlib.error as error:
            raise self._damaged(error) from None

    def gathered(self, path: str) -> str:
        """Turtle for a page that has no block: a person's, or an alias's."""
        return "".join(text for (text,) in self._rows("SELECT turtle FROM extra WHERE page = ? ORDER BY rowid", path))

    def known(self, iris: Iterable[str]) -> dict[str, Known]:
        sql = """SELECT node.*, coalesce(page.name, node.name) FROM json_each(?) AS wanted
            CROSS JOIN node ON iri = wanted.value LEFT JOIN page ON page.path = node.page"""
        return {row[0]: Known(*row) for row in self._rows(sql, json.dumps(list(iris)))}

    def works(self, path: str | None, number: int) -> list[Listed]:
        """One page of a list of works, or of all works."""
        start = (number - 1) * PER_PAGE
        if path is None:
            rows = self._rows("SELECT * FROM work WHERE id >= ? ORDER BY id LIMIT ?", start, PER_PAGE)
        else:
            chosen = "SELECT work FROM member WHERE page = ? ORDER BY work LIMIT ? OFFSET ?"
            rows = self._rows(f"SELECT * FROM work WHERE id IN ({chosen}) ORDER BY id", path, PER_PAGE, start)
        return [Listed(*row[1:]) for row in rows]

    def work_count(self) -> int:
        return self._count("SELECT max(id) + 1 FROM work")

    def listed(self, name: str, number: int) -> list[Entry]:
        """One page of a directory, or of what lies within a page."""
        sql = """SELECT page.* FROM entry JOIN page ON path = entry.page
            WHERE list = ? AND position >= ? ORDER BY position LIMIT ?"""
        return list(map(Entry._make, self._rows(sql, name, (number - 1) * PER_PAGE, PER_PAGE)))

    def list_length(self, name: str) -> int:
        return self._count("SELECT max(position) + 1 FROM entry WHERE list = ?", name)

    def roles(self, path: str) -> dict[str, int]:
        return dict(self._rows("SELECT role, works FROM role WHERE page = ? ORDER BY works DESC, role", path))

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
