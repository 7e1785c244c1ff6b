"""The blocks of two publications that differ."""

from collections.abc import Iterator
from heapq import merge
from itertools import groupby
from typing import NamedTuple

from pyoxigraph import Quad, RdfFormat, parse

from bibgraph.errors import InputError
from bibgraph.publication.folder import Publication


class Pair(NamedTuple):
    page: str
    is_work: bool
    old: list[Quad]  # empty if the page is new
    new: list[Quad]


def require_as_built(*publications: Publication) -> None:
    for publication in publications:
        if not publication.is_as_built():
            raise InputError(
                f"{publication.folder} was edited after it was built, so it cannot be compared; build it again"
            )


def differing(old: Publication, new: Publication, data: str) -> Iterator[Pair]:
    """The pages of one data file whose text is not the same. Only those are parsed."""
    headers = old.header(), new.header()

    def keyed(side: int, publication: Publication) -> Iterator[tuple[bool, str, int, bytes]]:
        return ((not block.is_work, block.page, side, block.text) for block in publication.blocks(data))

    for (is_shared, page), found in groupby(merge(keyed(0, old), keyed(1, new)), key=lambda item: item[:2]):
        texts = {side: headers[side] + text for _, _, side, text in found}
        if texts.get(0) != texts.get(1):
            before, after = (list(parse(texts.get(side, b""), RdfFormat.TURTLE)) for side in (0, 1))
            yield Pair(page, not is_shared, before, after)
