"""The addresses of a publication: its works and shared nodes, read one at a time, and its former addresses."""

import hashlib
import os
import shutil
import tempfile
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import IO

from bibgraph.config.tables import Tables
from bibgraph.errors import InputError, OutputError
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import LINKS, MOVED, Block, split_blocks
from bibgraph.rdf import iris
from bibgraph.rdf.moves import HIDDEN_PEOPLE, Move, read_moves
from bibgraph.rdf.read_nodes import Thing, things_of
from bibgraph.rdf.read_work import PublishedWork, WorkReader
from bibgraph.rdf.vocabulary import vocabulary_of

WITH_ADDRESSES = ("works", LINKS)
"""The data files that have addresses."""

_STEP = 4096  # bytes between the places at which a bisection looks
# The reader takes a block to be as it was written, so an edited one can fail in any of these ways.
_MISREAD = (InputError, LookupError, ValueError, StopIteration)


class PublicationReader:
    """A data file is in the order of its pages, so a block is found by bisection, without reading the rest."""

    def __init__(
        self,
        publication: Publication,
        files: Sequence[str] = WITH_ADDRESSES,
        *,
        tables: Tables | None = None,
        is_intact: bool = True,
    ) -> None:
        """Of a publication that is not intact, what can be read is used, and the rest is passed over."""
        self.publication, self.base, self.tables = publication, publication.base, tables or publication.tables()
        self.is_intact, self.unreadable = is_intact, set[str]()
        self._files = [data for data in files if data in publication.data_files()]
        self._reader = WorkReader(self.base, self.tables, lambda iri: self.thing(self.address(iri)))
        self._open_files = ExitStack()
        self._file, self._place_at = cache(self._open), cache(self._first_place)
        self.things_on = lru_cache(maxsize=1024)(self._things_on)
        """The shared nodes of a page, by address."""

    def close(self) -> None:
        self._open_files.close()

    def address(self, iri: str) -> str:
        return iri.removeprefix(self.base)

    def has(self, address: str) -> bool:
        """Whether it describes a work or a shared node under this address."""
        if (identity := iris.identity_at(address, "")) and self._block("works", iris.work_page(identity), True):
            return True
        return bool(self.thing(address).form)

    def work(self, page: str, blocks: Mapping[str, bytes] | None = None) -> PublishedWork | None:
        """`blocks` are the page's own, for a caller that has them at hand."""
        blocks = self._blocks_on(page, True) if blocks is None else blocks
        try:
            return self._reader.read(page, blocks) if "works" in blocks else None
        except _MISREAD:
            if self.is_intact:
                raise
            self.unreadable.add(page)
            return None

    def thing(self, address: str) -> Thing:
        page = "" if address.startswith("#") else iris.shared_page_of(address)
        return (page is not None and self.things_on(page).get(address)) or Thing(address)

    def all_blocks(self, data: str) -> Iterator[Block]:
        with self._forgiving():
            yield from self.publication.blocks(data)

    def _things_on(self, page: str) -> dict[str, Thing]:
        found: dict[str, Thing] = {}
        with self._forgiving():
            for text in self._blocks_on(page, False).values():
                for thing in things_of(Block(page, text, False), self.base, vocabulary_of(self.tables)):
                    address = self.address(thing.iri)
                    found[address] = found[address].with_more(thing) if address in found else thing
        return {address: thing for address, thing in found.items() if thing.form}

    def _blocks_on(self, page: str, is_work: bool) -> dict[str, bytes]:
        return {data: text for data in self._files if (text := self._block(data, page, is_work))}

    def _block(self, data: str, page: str, is_work: bool) -> bytes | None:
        wanted, offsets = (int(not is_work), page), range(0, os.fstat(self._file(data).fileno()).st_size, _STEP)
        after = bisect_left(offsets, wanted, key=lambda offset: self._place_at(data, offset))
        for block in self._blocks_from(data, max(after - 1, 0) * _STEP):
            if block.place >= wanted:
                return block.text if block.place == wanted else None
        return None

    def _first_place(self, data: str, offset: int) -> tuple[int, str]:
        return next((block.place for block in self._blocks_from(data, offset)), (2, ""))

    def _blocks_from(self, data: str, offset: int) -> Iterator[Block]:
        def chunks(offset: int, size: int) -> Iterator[bytes]:
            while chunk := os.pread(self._file(data).fileno(), size, offset):
                yield chunk
                offset, size = offset + size, min(2 * size, 1 << 20)

        with self._forgiving():
            yield from split_blocks(chunks(offset, 2 * _STEP), self.base)

    def _open(self, data: str) -> IO[bytes]:
        """A file that is compressed, or that a rebuild has replaced, is first copied out."""
        name = self.publication.file_name(data)
        if not name.endswith(".gz") and (path := self.publication.path_of(name)):
            return self._open_files.enter_context(path.open("rb"))
        copy = self._open_files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 - the stack closes it
        with self._forgiving(), self.publication.turtle(data) as stream:
            shutil.copyfileobj(stream, copy)
        copy.flush()
        return copy

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except _MISREAD:
            if self.is_intact:
                raise


def published_moves(publication: Publication) -> Iterator[Move]:
    """A publication of format 1 has none."""
    if MOVED in publication.report["files"]:
        yield from read_moves(publication.chunks(MOVED), publication.folder / MOVED, publication.base)


def first_iris(publication: Publication) -> dict[str, str]:
    """For each work that has moved, by its IRI now, the IRI under which it was first published."""

    def whole(address: str) -> str:
        return address if "://" in address else publication.base + address

    moves = published_moves(publication)
    return {whole(move.successor): whole(move.address) for move in moves if move.is_first and move.successor}


def refuse_to_drop_redirects(site: Path, publication: Publication) -> None:
    """The site's own moved.ttl shows whether the publication was built without the one before it."""
    path, served = site / MOVED, list[Move]()
    with suppress(OSError, InputError):
        if hashlib.sha256(text := path.read_bytes()).hexdigest() != publication.report["files"].get(MOVED):
            served = list(read_moves(iter([text]), path, publication.base))
    if not served:
        return
    known = {move.address for move in published_moves(publication)}
    hides_people = HIDDEN_PEOPLE.address in known
    with closing(PublicationReader(publication)) as reader:
        for move in served:
            may_be_hidden = hides_people and iris.kind_at(move.page) == "person"
            if move.successor and move.address not in known and not may_be_hidden and not reader.has(move.address):
                raise OutputError(
                    f"{site} leads on from former addresses that the publication does not know, such as {move.page}. "
                    f"To keep them, copy {path} into {publication.folder} and build again; to give them up, delete it"
                )
