"""The former addresses that a publication lists."""

from collections.abc import Iterator

from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import MOVED
from bibgraph.rdf.moves import Move
from bibgraph.rdf.reader.moves import read_moves


def published_moves(publication: Publication) -> Iterator[Move]:
    """A publication of format 1 has none."""
    if MOVED in publication.report["files"]:
        yield from read_moves(publication.chunks(MOVED), publication.folder / MOVED, publication.base)
