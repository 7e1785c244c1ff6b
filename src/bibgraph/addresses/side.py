"""One of the two publications that are compared. Only the blocks that are asked for are read into nodes."""

import sqlite3
from collections.abc import Iterator, Mapping
from functools import lru_cache

from bibgraph.config.tables import Tables
from bibgraph.errors import InputError
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import LINKS, Block
from bibgraph.rdf import iris
from bibgraph.rdf.reader.glance import orcids_in
from bibgraph.rdf.reader.things import Thing, things_of
from bibgraph.rdf.reader.works import PublishedWork, WorkReader
from bibgraph.rdf.vocabulary import vocabulary_of

FILES = ("works", LINKS)
"""The data files that have addresses."""

_SCHEMA = """
CREATE TABLE {name}_block (page, file, text, PRIMARY KEY (page, file));
CREATE TABLE {name}_work (page PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE {name}_orcid (iri PRIMARY KEY) WITHOUT ROWID;
"""
# The reader takes a block to be as it was written, so an edited one can fail in any of these ways.
_MISREAD = (LookupError, ValueError, StopIteration)


class Side:
    def __init__(
        self, database: sqlite3.Connection, name: str, publication: Publication, tables: Tables, is_intact: bool = True
    ) -> None:
        """Of a publication that is not intact, what can be read is used, and the rest is passed over."""
        self.base, self.work_count, self.unreadable = publication.base, 0, 0
        self.own_schemes = {iris.scheme_page(name) for name in tables.own_fields}
        """The pages under which the terms of the library's own fields are."""
        self._database, self._name, self._publication = database, name, publication
        self._tables, self._is_intact, self._has_orcids = tables, is_intact, False
        self._reader = WorkReader(self.base, tables, lambda iri: self.thing(self.address(iri)))
        self.things_on = lru_cache(maxsize=1024)(self._things_on)
        """The shared nodes of a page, by address."""
        database.executescript(_SCHEMA.format(name=name))

    def address(self, iri: str) -> str:
        return iri.removeprefix(self.base)

    def blocks(self, data: str) -> Iterator[Block]:
        """The other methods know only the blocks that this has given."""
        run = self._database.execute
        try:
            for block in self._publication.blocks(data):
                if not block.is_work:
                    run(f"REPLACE INTO {self._name}_block VALUES (?, ?, ?)", (block.page, data, block.text))
                elif data == "works":
                    self.work_count += 1
                    run(f"REPLACE INTO {self._name}_work VALUES (?)", (block.page,))
                yield block
        except (InputError, UnicodeDecodeError):
            if self._is_intact:
                raise

    def work(self, page: str, blocks: Mapping[str, bytes]) -> PublishedWork | None:
        try:
            return self._reader.read(page, blocks) if "works" in blocks else None
        except _MISREAD:
            if self._is_intact:
                raise
            self.unreadable += 1
            return None

    def thing(self, address: str) -> Thing:
        return self.things_on(iris.shared_page_of(address) or "").get(address) or Thing(address)

    def _things_on(self, page: str) -> dict[str, Thing]:
        found: dict[str, Thing] = {}
        query = f"SELECT text FROM {self._name}_block WHERE page = ? AND page != '' ORDER BY file = '{LINKS}'"
        try:
            for (text,) in self._database.execute(query, (page,)).fetchall():
                for thing in things_of(Block(page, text, False), self.base, vocabulary_of(self._tables)):
                    address = self.address(thing.iri)
                    found[address] = found[address].with_more(thing) if address in found else thing
        except _MISREAD:
            if self._is_intact:
                raise
        return {address: thing for address, thing in found.items() if thing.form}

    def has(self, address: str) -> bool:
        """Whether it describes a work or a shared node under this address, or lists a person under it."""
        if self.thing(address).form:
            return True
        if identity := iris.identity_at(address, ""):
            query, key = f"SELECT 1 FROM {self._name}_work WHERE page = ?", iris.work_page(identity)
        elif iris.orcid_at(address):
            self._find_orcids()
            query, key = f"SELECT 1 FROM {self._name}_orcid WHERE iri = ?", address
        else:
            return False
        return self._database.execute(query, (key,)).fetchone() is not None

    def _find_orcids(self) -> None:
        """A person with an ORCID needs no block to have a page."""
        if not self._has_orcids:
            rows = ((iri,) for block in self._publication.blocks("works") for iri in orcids_in(block.text))
            self._database.executemany(f"INSERT OR IGNORE INTO {self._name}_orcid VALUES (?)", rows)
            self._has_orcids = True
