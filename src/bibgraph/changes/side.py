"""One side of a comparison. Its shared blocks are stored as they pass, and only those that are asked for are read."""

import re
import sqlite3
from collections.abc import Iterator, Mapping
from functools import lru_cache, reduce
from itertools import chain

from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import DATA_FILES, Block
from bibgraph.rdf.reader.things import Thing, resolved, things_of
from bibgraph.rdf.reader.works import WorkReader
from bibgraph.rdf.vocabulary import vocabulary_of

_SCHEMA = """
CREATE TABLE block (page, text);
CREATE TABLE subject (iri, rank, block, PRIMARY KEY (iri, rank, block)) WITHOUT ROWID;
"""
_SUBJECT = re.compile(rb"\n(<[^>]*>)")


class ComparedSide:
    def __init__(self, publication: Publication, database: sqlite3.Connection) -> None:
        self.publication, self._database = publication, database
        self.base, self.header, self.tables = publication.base, publication.header(), publication.tables()
        self._thing = lru_cache(maxsize=4096)(self._find_thing)
        self._things_in = lru_cache(maxsize=256)(self._read_block)
        self.reader = WorkReader(self.base, self.tables, self._thing)
        database.executescript(_SCHEMA)

    def blocks(self, data: str) -> Iterator[Block]:
        """The reader and `things` know only the shared blocks that this has given."""
        run, rank = self._database.execute, DATA_FILES.index(data)
        for block in self.publication.blocks(data):
            if not block.is_work:
                number = run("INSERT INTO block VALUES (?, ?)", (block.page, block.text)).lastrowid
                for term in _SUBJECT.findall(block.text):
                    run("REPLACE INTO subject VALUES (?, ?, ?)", (resolved(term.decode(), self.base), rank, number))
            yield block

    def things(self, page: str, blocks: Mapping[str, bytes]) -> dict[str, Thing]:
        """The nodes of these blocks, each with all that the data files say of it."""
        found = (things_of(Block(page, text, False), self.base, vocabulary_of(self.tables)) for text in blocks.values())
        return {thing.iri: self._thing(thing.iri) for thing in chain.from_iterable(found)}

    def _find_thing(self, iri: str) -> Thing:
        rows = self._database.execute("SELECT block FROM subject WHERE iri = ? ORDER BY rank, block", (iri,))
        said = [thing for (number,) in rows for thing in self._things_in(number) if thing.iri == iri]
        return reduce(Thing.with_more, said) if said else Thing(iri)

    def _read_block(self, number: int) -> list[Thing]:
        page, text = self._database.execute("SELECT page, text FROM block WHERE rowid = ?", (number,)).fetchone()
        return list(things_of(Block(page, text, False), self.base, vocabulary_of(self.tables)))
