"""Publications of formats 1 and 2 have no summaries. They get them here, and their files stay as they are."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import IO, BinaryIO

from bibgraph.link.stated import SCHEMA, StatedRows
from bibgraph.link.summaries import Statement, Summaries
from bibgraph.model.work import Organization
from bibgraph.publication.folder import BrokenPublication, Publication
from bibgraph.publication.layout import DATA_FILES, LINKS
from bibgraph.rdf.read_nodes import Thing, things_of
from bibgraph.rdf.read_work import PublishedWork, WorkReader
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.system.scratch import insert_rows, temporary_database
from bibgraph.system.streams import chunks_of, stream_of

_FIRST_WITH_SUMMARIES = 3


def summarised(publication: Publication) -> Publication:
    """The publication as the query store and the catalogue need it. It is open for as long as the given one is."""
    return publication if publication.report["format"] >= _FIRST_WITH_SUMMARIES else _Summarised(publication)


class _Summarised(Publication):
    """Its links have the summaries too. They are made when they are first read."""

    def __init__(self, stored: Publication) -> None:
        vars(self).update(vars(stored))
        self._stored = stored

    def data_files(self) -> tuple[str, ...]:
        return DATA_FILES

    def data_size(self) -> int:
        return self._stored.data_size()

    def stamp(self) -> str:
        return self._stored.stamp()

    def checksums(self) -> dict[str, str]:
        return self._stored.checksums()

    def version(self) -> str:
        """A delta from the stored publication is not one from this."""
        return "summarised-" + self._stored.version()

    @contextmanager
    def turtle(self, data: str, counted: Callable[[int], None] | None = None) -> Iterator[BinaryIO]:
        if data == LINKS:
            self._links.seek(0)
            yield stream_of(chunks_of(self._links))
        else:
            with self._stored.turtle(data, counted) as stream:
                yield stream

    @cached_property
    def _links(self) -> IO[bytes]:
        out = tempfile.TemporaryFile()  # noqa: SIM115 - it goes with this object
        out.write(self.header())
        try:
            out.writelines(_links_with_summaries(self._stored))
        except (LookupError, ValueError, StopIteration, RuntimeError):
            if self.is_as_built():
                raise
            raise BrokenPublication(f"{self.folder} was edited, so its works cannot be summarised") from None
        return out


def _links_with_summaries(publication: Publication) -> Iterator[bytes]:
    base, tables, things = publication.base, publication.tables(), {}

    def statements(is_work: bool) -> Iterator[Statement]:
        blocks = (block for block in publication.blocks(LINKS) if block.is_work == is_work)
        return ((not is_work, block.page, block.text.decode().split("\n", 2)[2], None) for block in blocks)

    with temporary_database() as database:
        database.executescript(SCHEMA)
        summaries = Summaries(database, base, tables)
        for block in publication.blocks("works"):
            if not block.is_work:
                summaries.add_shared(block.text.decode())
                things.update({thing.iri: thing for thing in things_of(block, base, vocabulary_of(tables))})
        reader = WorkReader(base, tables, lambda iri: things.get(iri) or Thing(iri))
        for block in publication.blocks("works"):
            if block.is_work:
                insert_rows(database, _stated(reader.read(block.page, {"works": block.text}), StatedRows(tables), base))
        blocks = summaries.blocks(statements(True), lambda: statements(False), LINKS in publication.data_files())
        yield from (block.text.encode() for block in blocks)


def _stated(published: PublishedWork, rows: StatedRows, base: str) -> dict[str, list[tuple[object, ...]]]:
    def term_of(organization: Organization) -> str:
        anchor = published.anchor_of(organization)
        return f"w:{anchor}" if anchor else f"<{published.iri_of(organization).removeprefix(base)}>"

    work = published.work
    mentions = [("affiliation", place) for person in work.contributors for place in person.affiliations]
    mentions += [("institution", found) for found in work.institutions]
    mentions += [("funder", entry.funder) for entry in work.funding if entry.funder]
    rows.add(work, published.page, published.iri, {mention: term_of(mention[1]) for mention in mentions})
    return rows.rows
