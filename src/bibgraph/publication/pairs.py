"""The pages of two publications whose blocks differ."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import groupby, starmap
from typing import NamedTuple

from bibgraph.errors import InputError
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import Block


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
