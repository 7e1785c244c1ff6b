"""What changed between two versions of a publication: the works and shared nodes that were added, changed or removed.

A refresh works this out once, with `between`. Addresses and `diff` ask for it there. The query store and the catalogue
get it from `block_copy.follow`, which uses the same value if this process has it, and else compares block hashes.
"""

import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from heapq import merge
from io import BytesIO
from itertools import groupby, starmap
from typing import Literal, NamedTuple

import msgspec

from bibgraph.errors import InputError
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import DATA_FILES, Block
from bibgraph.publication.unequal_blocks import DataFile, unequal_blocks


class Pair(NamedTuple):
    page: str
    is_work: bool
    old: dict[str, bytes]  # its blocks by data file; empty if the page is new
    new: dict[str, bytes]


def require_as_built(*publications: Publication) -> None:
    for publication in dict.fromkeys(publications):
        if not publication.is_as_built():
            raise InputError(
                f"{publication.folder} was edited after it was built, so it cannot be compared; build it again"
            )


def differing(old: Publication, new: Publication, files: Sequence[str]) -> Iterator[Pair]:
    """The pages whose text in these data files is not the same. With another header, that is all of them."""
    same_header = old.header() == new.header()
    streams = [(side, data, publication.blocks(data)) for side, publication in enumerate((old, new)) for data in files]
    return (pair for pair in paired(streams) if pair.old != pair.new or not same_header)


def paired(streams: Iterable[tuple[int, str, Iterable[Block]]]) -> Iterator[Pair]:
    """Every page. Each stream is a side (0 for the old), a data file and its blocks."""

    def keyed(side: int, data: str, blocks: Iterable[Block]) -> Iterator[tuple[bool, str, int, str, bytes]]:
        return ((not block.is_work, block.page, side, data, block.text) for block in blocks)

    for (is_shared, page), found in groupby(merge(*starmap(keyed, streams)), key=lambda item: item[:2]):
        pair = Pair(page, not is_shared, {}, {})
        for _, _, side, data, text in found:
            (pair.new if side else pair.old)[data] = text
        yield pair


_MOST_BYTES_IN_MEMORY = 8 << 20
_decode_pair = msgspec.msgpack.Decoder(Pair).decode


class Change(NamedTuple):
    page: str
    is_work: bool
    kind: Literal["added", "changed", "removed"]


@dataclass(frozen=True)
class Delta:
    """Only the list of changes is in memory. The text of their blocks is read when it is asked for."""

    changes: Sequence[Change]  # works first, then shared nodes, each in the order of their pages
    pair: Callable[[Change], Pair]

    def pairs(self, files: Sequence[str] = DATA_FILES) -> Iterator[Pair]:
        """The old and new blocks in these data files, of each page that differs in one of them."""
        for page, is_work, *sides in map(self.pair, self.changes):
            old, new = ({data: blocks[data] for data in files if data in blocks} for blocks in sides)
            if old != new:
                yield Pair(page, is_work, old, new)


_latest: dict[tuple[str, str], Delta] = {}


def between(old: Publication, new: Publication) -> Delta:
    """It compares the text of blocks, and not the headers. Asking again for the same two versions costs nothing."""
    versions = old.version(), new.version()
    if not (delta := known(*versions)):
        with ExitStack() as stack:

            def opened(one: Publication, data: str) -> DataFile:
                stream = stack.enter_context(one.turtle(data)) if data in one.data_files() else BytesIO()
                return DataFile(stream, one.base)

            unequal = unequal_blocks({data: (opened(old, data), opened(new, data)) for data in DATA_FILES})
            delta = _spooled(Pair(page, not is_shared, *blocks) for (is_shared, page), *blocks in unequal)
        _latest.clear()
        _latest[versions] = delta
    return delta


def known(old_version: str, new_version: str) -> Delta | None:
    """The delta between two `Publication.version`s, if it is the last that `between` worked out."""
    return _latest.get((old_version, new_version))


def change_of(page: str, is_work: bool, old: object, new: object) -> Change:
    """`old` and `new` are the page's blocks or their hash, and are empty on the side that lacks the page."""
    return Change(page, is_work, "changed" if old and new else "added" if new else "removed")


def _spooled(pairs: Iterable[Pair]) -> Delta:
    spool = tempfile.SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY)  # noqa: SIM115 - it is closed with the delta
    places: Mapping[Change, tuple[int, int]]

    def read(change: Change) -> Pair:
        start, size = places[change]
        spool.seek(start)
        return _decode_pair(spool.read(size))

    weakref.finalize(read, spool.close)
    places = {change_of(*pair): (spool.tell(), spool.write(msgspec.msgpack.encode(pair))) for pair in pairs}
    return Delta(list(places), read)
