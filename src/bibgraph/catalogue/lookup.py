"""Reading the catalogue."""

import json
import re
import sqlite3
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from bibgraph.catalogue.staff import StaffAndUnits
from bibgraph.catalogue.tables import NODE_FACETS
from bibgraph.catalogue.words import plain
from bibgraph.config.tables import decoded_tables, type_word
from bibgraph.errors import BibgraphError
from bibgraph.model.facets import FACTS
from bibgraph.publication.block_copy import BlockCopy
from bibgraph.rdf.read_nodes import Thing
from bibgraph.rdf.read_work import PublishedWork, WorkReader
from bibgraph.rdf.vocabulary import plain_name, vocabulary_of
from bibgraph.system.scratch import attach_read_only, read_only_database

FILE = "catalogue.sqlite"
INDEX_FILE = "explore.sqlite"
PER_PAGE = 50

MOST_COMPANIONS = 8
TYPE_PART = "type part"  # the name under which works are listed by the words of `Catalogue.type_parts`

_LISTED = "SELECT page, title, people, year, type, venue, standing FROM work"

decode_thing = msgspec.msgpack.Decoder(Thing).decode


class DamagedCatalogue(BibgraphError):
    pass


def damaged(folder: Path, cause: Exception) -> DamagedCatalogue:
    return DamagedCatalogue(f"{folder}: the catalogue is damaged: {cause}; delete that folder and try again")


class PageEntry(NamedTuple):
    path: str
    iri: str  # of what it is about
    kind: str  # work, alias, person, venue, org, term or scheme
    name: str
    type: str
    identifier: str  # as ISSN 0028-0836, if it has one
    canonical: str  # the page that stands for it: its own, unless it resolves to another node or was merged
    works: int
    version: str  # of the publication with which anything on the page last changed


class Listed(NamedTuple):
    """A work in a list."""

    page: str
    title: str
    people: str
    year: int | None
    type: str
    venue: str
    standing: str  # as Retracted or Withdrawn; empty for a work that stands

    @property
    def source(self) -> str:
        return " · ".join(str(part) for part in (self.type, self.venue, self.year) if part)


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


class Workplace(NamedTuple):
    """A person's affiliation, with the years of the first and last work that gives it."""

    page: str  # empty if it is only a name
    name: str
    first: int | None
    last: int | None


class Catalogue:
    """Safe to share between threads. It stays readable after a rebuild has removed its file."""

    def __init__(self, folder: Path, index: Path | None = None) -> None:
        """`index` is the folder of Explore's index, which `file` and `files` read."""
        self.folder = folder
        self._lock = threading.Lock()
        try:
            self._database, self._copy = read_only_database(folder / FILE), BlockCopy(folder)
            if index:
                attach_read_only(self._database, index / INDEX_FILE, "explore")
        except sqlite3.Error as error:
            raise damaged(self.folder, error) from None
        ((base, mapping),) = self._rows("SELECT base, mapping FROM about")
        self.base: str = base
        self.tables = decoded_tables(mapping)
        self.vocabulary = vocabulary_of(self.tables)
        self.thing = lru_cache(maxsize=8192)(self._find_thing)
        """The shared node that has an IRI, or a Thing with nothing but the IRI."""
        self.list_length = lru_cache(maxsize=256)(self._list_length)
        # Each page of a long list asks for these again.
        self.roles = lru_cache(maxsize=256)(self._roles)
        self._positions = lru_cache(maxsize=8)(self._find_positions)
        self.ours = StaffAndUnits(self._rows)
        self._reader = WorkReader(base, self.tables, self.thing)

    def close(self) -> None:
        self._database.close()
        self._copy.close()

    @cached_property
    def class_labels(self) -> dict[str, str]:
        """What the site calls each class of works, by its IRI."""
        classes = (name for form in self.vocabulary.works.values() for name in form.classes)
        return {self.vocabulary.expanded(name): plain_name((name,)) for name in classes}

    @cached_property
    def type_parts(self) -> dict[str, list[str]]:
        """By kind of work, each word for `type` that finds it in a stored query and means only a part of its label.

        Such are `erratum`, which shares its class with `peer-review`, and each class that is labelled Other.
        """
        tables = self.tables
        kinds = {name: set(kind.classes) for name, kind in tables.kinds.items() if kind.node == "work"}
        types = {name: tables.type_of(name) for name in kinds}
        parts = {}
        for name, classes in kinds.items():
            class_word = type_word(types[name])
            sharing = [other for other in kinds if types[other] == types[name]]
            words = {type_word(other) for other in sharing if kinds[other] <= classes and len(sharing) > 1}
            if self.class_labels.get(types[name], "Other") == "Other":
                parts[name] = sorted({*words, type_word(name), class_word})
            else:
                parts[name] = sorted(words - {class_word})  # a query takes the class's name as the whole type
        return parts

    def _rows(self, sql: str, *values: object) -> list[Any]:
        try:
            with self._lock:
                return self._database.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise damaged(self.folder, error) from None

    def _count(self, sql: str, *values: object) -> int:
        return next((int(count or 0) for (count,) in self._rows(sql, *values)), 0)

    def entry(self, path: str) -> PageEntry | None:
        return next(map(PageEntry._make, self._rows("SELECT * FROM page WHERE path = ?", path)), None)

    def page_count(self) -> int:
        return self._count("SELECT max(rowid) FROM page")

    def entries(self, start: int, count: int) -> list[PageEntry]:
        rows = self._rows("SELECT * FROM page WHERE rowid > ? AND rowid <= ? ORDER BY rowid", start, start + count)
        return list(map(PageEntry._make, rows))

    def all_entries(self) -> Iterator[PageEntry]:
        for start in range(0, self.page_count(), 1000):
            yield from self.entries(start, 1000)

    def redirect_count(self, directory: str) -> int:
        """How many pages below a directory only lead to another."""
        return self._count(
            "SELECT count(*) FROM page WHERE path > ?1 AND path < ?1 || '~' AND canonical != path", directory
        )

    def redirects_to(self, path: str) -> list[PageEntry]:
        """The pages that lead to this one."""
        sql = "SELECT * FROM page WHERE canonical = ?1 AND path != ?1 ORDER BY path"
        return list(map(PageEntry._make, self._rows(sql, path)))

    def blocks(self, path: str) -> dict[str, bytes]:
        """The page's blocks, by data file."""
        try:
            with self._lock:
                return self._copy.blocks(path)
        except sqlite3.DatabaseError as error:
            raise damaged(self.folder, error) from None

    def work(self, path: str, blocks: Mapping[str, bytes] | None = None) -> PublishedWork:
        """The work that has this page. `blocks` are for a caller that has them already."""
        return self._reader.read(path, blocks or self.blocks(path))

    def publication_pages(self, iris: Collection[str] | None = None) -> list[str]:
        """Of the works with these IRIs, or of all, newest first. The records of grants are left out."""
        among = "" if iris is None else "AND iri IN (SELECT value FROM json_each(?))"
        values = [] if iris is None else [json.dumps(sorted(iris))]
        return [
            page
            for (page,) in self._rows(f"SELECT page FROM work WHERE is_publication {among} ORDER BY position", *values)
        ]

    def work_page(self, label: str) -> str | None:
        """The page of the work that messages and problems.csv call so."""
        return next(
            (page for (page,) in self._rows("SELECT page FROM work WHERE label = ? ORDER BY position", label)), None
        )

    def _find_thing(self, iri: str) -> Thing:
        return next(iter(self._decoded(self._rows("SELECT encoded FROM thing WHERE iri = ?", iri))), Thing(iri))

    def things_on(self, path: str) -> list[Thing]:
        return self._decoded(self._rows("SELECT encoded FROM thing WHERE page = ? ORDER BY iri", path))

    def _decoded(self, rows: list[Any]) -> list[Thing]:
        try:
            return [decode_thing(encoded) for (encoded,) in rows]
        except msgspec.DecodeError as error:
            raise damaged(self.folder, error) from None

    def gathered(self, path: str) -> str:
        """Triples of other blocks that belong on this page: a person's mentions and other ids, or an alias's link."""
        credits = (
            "SELECT turtle FROM credit JOIN work ON id = work WHERE credit.page = ? ORDER BY work.page, credit.position"
        )
        others = "SELECT turtle FROM excerpt WHERE page = ? ORDER BY source, turtle"
        return "".join(text for sql in (credits, others) for (text,) in self._rows(sql, path))

    def targets(self, iris: Iterable[str]) -> dict[str, Target]:
        sql = "SELECT target.* FROM json_each(?) AS wanted CROSS JOIN target ON iri = wanted.value"
        return {row[0]: Target(*row) for row in self._rows(sql, json.dumps(sorted(iris)))}

    def works(self, path: str | None, number: int) -> list[Listed]:
        """One page of a list of works, or of all works."""
        start = (number - 1) * PER_PAGE
        if path is None:
            return self._listed("position >= ?1 AND position < ?1 + ?2 AND is_publication", start, PER_PAGE)
        return self.works_as(path, "", start, PER_PAGE)

    def works_as(self, path: str, role: str, start: int, count: int) -> list[Listed]:
        """Some of the works to which a page's subject is what `roles` names. With no role, of all that it counts."""
        chosen = self._positions(path, role)[start : start + count]
        return self._listed("position IN (SELECT value FROM json_each(?))", json.dumps(chosen))

    def _find_positions(self, path: str, role: str) -> list[int]:
        rows = "listed WHERE page = ?1 AND role = ?2" if role else "member WHERE page = ?1 AND ?2 = ''"
        return [position for (position,) in self._rows(f"SELECT position FROM {rows} ORDER BY 1", path, role)]

    def newest_works(self, until: int, count: int) -> list[Listed]:
        chosen = "SELECT position FROM work WHERE year <= ? AND is_publication ORDER BY position LIMIT ?"
        return self._listed(f"position IN ({chosen})", until, count)

    def works_at(self, iris: Iterable[str]) -> dict[str, Listed]:
        """By their IRIs, newest first."""
        iri_at = {target.page: iri for iri, target in self.targets(iris).items()}
        listed = self._listed("page IN (SELECT value FROM json_each(?))", json.dumps(list(iri_at)))
        return {iri_at[work.page]: work for work in listed}

    def iris_and_dates(self, pages: Iterable[str]) -> dict[str, tuple[str, str]]:
        """Of works, by their pages."""
        sql = "SELECT page, iri, date FROM work WHERE page IN (SELECT value FROM json_each(?))"
        return {page: (iri, date) for page, iri, date in self._rows(sql, json.dumps(list(pages)))}

    def grants(self, number: int) -> list[Listed]:
        """One page of the records of grants."""
        start = self.work_count() + (number - 1) * PER_PAGE
        return self._listed("position >= ?1 AND position < ?1 + ?2", start, PER_PAGE)

    def _listed(self, condition: str, *values: object) -> list[Listed]:
        return list(map(Listed._make, self._rows(f"{_LISTED} WHERE {condition} ORDER BY position", *values)))

    def work_count(self) -> int:
        """Without the records of grants."""
        return self._count("SELECT position + 1 FROM work WHERE is_publication ORDER BY position DESC LIMIT 1")

    def grant_count(self) -> int:
        return self._count("SELECT max(position) + 1 FROM work") - self.work_count()

    def counts(self, facet: str) -> dict[str, int]:
        """The number of works for each value of a facet, with the most first. A node is given by its page."""
        values = "page FROM listed WHERE role" if facet in NODE_FACETS else "value FROM facet WHERE facet"
        rows = self._rows(f"SELECT count(*), {values} = ? GROUP BY 2 ORDER BY 1 DESC, 2", facet)
        return {value: works for works, value in rows}

    def count(self, parameter: str, value: str) -> int:
        """The length of Explore's list for one filter."""
        if parameter in NODE_FACETS:
            return self.roles(value).get(parameter, 0)
        if parameter == "has":
            return self.work_count() - self.count("lacks", value) if value in FACTS else 0
        if parameter.endswith("-name"):
            sql = "SELECT count(*) FROM term JOIN slot USING (work) WHERE parameter = ? AND value = ?"
            return self._count(sql, parameter, plain(value))
        return self._count("SELECT count(*) FROM facet WHERE facet = ? AND value = ?", parameter, value)

    def co_authors(self, path: str) -> list[Companion]:
        return self._companions(path, "author", "author", ("person", "person"))

    def partners(self, path: str, role: str) -> list[Companion]:
        """The main institutions on the works of which an organisation is the `institution`, `unit` or `funder`."""
        return self._companions(path, role, "institution", (role, "institution"))

    def _companions(self, path: str, role: str, their_role: str, facets: tuple[str, str]) -> list[Companion]:
        """They are chosen by the works in `participant`, and then all shared works are counted."""
        chosen = """SELECT other.page FROM listed own CROSS JOIN participant other USING (position)
            WHERE own.page = ?1 AND own.role = ?4 AND other.role = ?5 AND other.page != ?1
            AND other.page NOT IN (SELECT other FROM hierarchy WHERE page = ?1)
            AND NOT (?4 = 'unit' AND other.page IN (SELECT page FROM ours)) GROUP BY 1 ORDER BY count(*) DESC, 1"""
        return self._with_shared_works(chosen, "own", path, *facets, role, their_role)

    def main_authors(self, path: str, role: str) -> list[Companion]:
        """The people who most often give an organisation as their affiliation."""
        chosen = "SELECT page FROM workplace WHERE place = ?1 ORDER BY works DESC, page"
        return self._with_shared_works(chosen, "other", path, role, "person")

    def _with_shared_works(self, chosen: str, shorter: str, *values: str) -> list[Companion]:
        """`values` begin with the page, its facet and theirs. `shorter` says whose list is the one to walk."""
        longer = "other" if shorter == "own" else "own"
        shared = f"""SELECT count(*) FROM listed {shorter} CROSS JOIN listed {longer} USING (position)
            WHERE own.page = ?1 AND own.role = ?2 AND other.page = path AND other.role = ?3
            AND position NOT IN (SELECT position FROM listed WHERE page = ?1 AND role = 'version' AND ?2 != 'funder')"""
        sql = f"SELECT path, name, ({shared}) FROM page WHERE path IN ({chosen} LIMIT {MOST_COMPANIONS})"
        return [Companion(*row) for row in self._rows(f"{sql} ORDER BY 3 DESC, 2, 1", *values) if row[2]]

    def workplaces(self, path: str) -> list[Workplace]:
        """Organisations before bare names, and the latest first."""
        sql = """SELECT place, name, first, last FROM workplace WHERE page = ? AND name != ''
            ORDER BY place = '', last DESC, works DESC, name, place"""
        return list(map(Workplace._make, self._rows(sql, path)))

    def listed(self, name: str, number: int) -> list[PageEntry]:
        """One page of a directory, or of what lies within a page. In that of funders, only funded works count."""
        sql = """SELECT path, iri, kind, name, type, identifier, canonical, entry.works, version
            FROM entry JOIN page ON path = entry.page WHERE list = ? AND position >= ? ORDER BY position LIMIT ?"""
        return list(map(PageEntry._make, self._rows(sql, name, (number - 1) * PER_PAGE, PER_PAGE)))

    def namesake_notes(self, pages: Iterable[str]) -> dict[str, str]:
        """For those that share their name, what tells them apart. STALE_PAGES has no rule for these."""
        sql = "SELECT * FROM namesake WHERE page IN (SELECT value FROM json_each(?))"
        return dict(self._rows(sql, json.dumps(list(pages))))

    def _list_length(self, name: str) -> int:
        return self._count("SELECT max(position) + 1 FROM entry WHERE list = ?", name)

    def _roles(self, path: str) -> Mapping[str, int]:
        """How many works a page lists under each facet's parameter, and in each other role."""
        return dict(self._rows("SELECT role, count(*) FROM listed WHERE page = ? GROUP BY 1 ORDER BY 2 DESC, 1", path))

    def spellings(self, path: str) -> list[str]:
        return [name for (name,) in self._rows("SELECT DISTINCT name FROM credit WHERE page = ? ORDER BY name", path)]

    def years(self, path: str | None, role: str | None = None) -> dict[int | None, int]:
        """Of the works that a page counts, or has in one role, or of all works."""
        if path is None:
            return dict(self._rows("SELECT year, count(*) FROM work WHERE is_publication GROUP BY 1"))
        sql = "SELECT year, count(*) FROM {} AS own CROSS JOIN work USING (position) WHERE own.page = ? {} GROUP BY 1"
        if role:
            return dict(self._rows(sql.format("listed", "AND role = ?"), path, role))
        return dict(self._rows(sql.format("member", ""), path))

    def notices(self, iri: str) -> list[tuple[str, str, str]]:
        """The type, notice and date of each update that another work's record makes to this one."""
        sql = """SELECT notice.type, notice, notice.date FROM notice JOIN work ON id = work WHERE target = ?
            ORDER BY page, notice.position"""
        return self._rows(sql, iri)

    def slots(self, start: int, count: int) -> list[tuple[int, str, str]]:
        """Some of the numbers that works have in Explore's index, each with the work's page and a version.

        The version changes whenever the work's entry in a bibliography can.
        """
        sql = """SELECT number, page, read_in || standing FROM slot CROSS JOIN work ON id = work
            WHERE number >= ? AND number < ? ORDER BY number"""
        return self._rows(sql, start, start + count)

    def slot_files(self, per_file: int) -> list[int]:
        return [number for (number,) in self._rows("SELECT DISTINCT number / ? FROM slot ORDER BY 1", per_file)]

    def file(self, path: str) -> bytes | None:
        return next((content for (content,) in self._rows("SELECT content FROM file WHERE path = ?", path)), None)

    def files(self) -> Iterator[tuple[str, bytes]]:
        for number in range(1, self._count("SELECT max(rowid) FROM file") + 1):
            yield from self._rows("SELECT path, content FROM file WHERE rowid = ?", number)


class Standing(NamedTuple):
    label: str  # in a list
    heading: str  # on the work's page
    is_void: bool = False  # whether the whole work is taken back


RETRACTED = Standing("Retracted", "This work has been retracted", is_void=True)
_BY_NOTICE = {
    "removal": Standing("Removed", "This work has been removed", is_void=True),
    "withdrawal": Standing("Withdrawn", "This work has been withdrawn", is_void=True),
    "partial retraction": Standing("Partly retracted", "Part of this work has been retracted"),
    "expression of concern": Standing("Expression of concern", "There is an expression of concern about this work"),
}
STANDINGS = (RETRACTED, *_BY_NOTICE.values())
"""The gravest first."""
VOID = tuple(standing.label for standing in STANDINGS if standing.is_void)


def standing_of(is_retracted: bool, notice_types: Iterable[str]) -> Standing | None:
    """None for a work that was at most corrected. The build has already weighed the notices of retraction."""
    types = {re.sub("[-_]", " ", type.lower()) for type in notice_types}
    return RETRACTED if is_retracted else next((found for type, found in _BY_NOTICE.items() if type in types), None)
