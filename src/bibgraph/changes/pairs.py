"""The pages of two publications whose blocks differ."""

from collections.abc import Iterator, Sequence
from heapq import merge
from itertools import groupby
from typing import NamedTuple

from bibgraph.errors import InputError
from bibgraph.publication.folder import Publication


class Pair(NamedTuple):
    page: str
    is_work: bool
    old: dict[str, bytes]  # its blocks by data file; empty if the page is new
    new: dict[str, bytes]


def require_as_built(*publications: Publication) -> None:
    for publication in publications:
        if not publication.is_as_built():
            raise InputError(
                f"{publication.folder} was edited after it was built, so it cannot be compared; build it again"
            )


def differing(old: Publication, new: Publication, files: Sequence[str]) -> Iterator[Pair]:
    """The pages whose text in these data files is not the same. With another header, that is all of them."""
    same_header = old.header() == new.header()

    def keyed(side: int, publication: Publication, data: str) -> Iterator[tuple[bool, str, int, str, bytes]]:
        return ((not block.is_work, block.page, side, data, block.text) for block in publication.blocks(data))

    streams = [keyed(side, publication, data) for side, publication in enumerate((old, new)) for data in files]
    for (is_shared, page), found in groupby(merge(*streams), key=lambda item: item[:2]):
        pair = Pair(page, not is_shared, {}, {})
        for _, _, side, data, text in found:
            (pair.new if side else pair.old)[data] = text
        if pair.old != pair.new or not same_header:
            yield pair
