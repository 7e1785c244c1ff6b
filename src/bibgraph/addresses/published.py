"""The former addresses that a publication lists."""

import hashlib
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from bibgraph.addresses.reader import PublicationReader
from bibgraph.errors import InputError, OutputError
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import MOVED
from bibgraph.rdf import iris
from bibgraph.rdf.moves import HIDDEN_PEOPLE, Move
from bibgraph.rdf.reader.moves import read_moves


def published_moves(publication: Publication) -> Iterator[Move]:
    """A publication of format 1 has none."""
    if MOVED in publication.report["files"]:
        yield from read_moves(publication.chunks(MOVED), publication.folder / MOVED, publication.base)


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
