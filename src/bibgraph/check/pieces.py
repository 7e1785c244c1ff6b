"""A publication's data as pieces: each work with all that the files say of it, and the blocks of shared nodes."""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

from bibgraph.model.problem import Place
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import DATASET, Block
from bibgraph.rdf.turtle import WRITTEN_IRI

_NODE_START = re.compile(rb"\n(?=<)")


@dataclass(frozen=True)
class Piece:
    place: Place
    text: bytes
    page: str = ""  # of a work


@dataclass(frozen=True, kw_only=True)
class DataFiles:
    """The files of a publication that is as it was built, or is being built."""

    base: str
    header: bytes
    prefixes: Mapping[str, str]
    blocks: Mapping[str, Callable[[], Iterator[Block]]]
    """By the name to show, the works' own file first."""
    dataset: Piece | None
    size: int
    works: int

    def work_pieces(self) -> Iterator[Piece]:
        """Each work's blocks joined. The files list the works in the same order, so one pass is enough."""
        works, *others = (self._pieces(file, works=True) for file in self.blocks)
        heads = [next(other, None) for other in others]
        for piece in works:
            text = piece.text
            for number, head in enumerate(heads):
                if head and head.page == piece.page:
                    text, heads[number] = text + head.text, next(others[number], None)
            yield Piece(piece.place, text, piece.page)

    def shared_pieces(self) -> Iterator[Piece]:
        return (piece for file in self.blocks for piece in self._pieces(file, works=False))

    def pieces(self) -> Iterator[Piece]:
        yield from self.work_pieces()
        yield from self.shared_pieces()
        if self.dataset:
            yield self.dataset

    def _pieces(self, file: str, works: bool) -> Iterator[Piece]:
        line = self.header.count(b"\n") + 2
        for block in self.blocks[file]():
            if block.is_work == works:
                yield Piece(Place(file, line), block.text, block.page if works else "")
            elif works:
                return
            line += block.text.count(b"\n")


def data_files_of(publication: Publication) -> DataFiles:
    folder, present = publication.folder, publication.files()
    return DataFiles(
        base=publication.base,
        header=publication.header(),
        prefixes=publication.prefixes(),
        blocks={
            str(folder / publication.file_name(data)): partial(publication.blocks, data)
            for data in publication.data_files()
        },
        dataset=Piece(Place(str(folder / DATASET), 1), publication.read(DATASET)) if DATASET in present else None,
        size=publication.data_size(),
        works=publication.report["works"],
    )


class SharedNodes:
    """What the shared blocks say of each node, by the spelling of its IRI, which is the same in every file."""

    def __init__(self, database: sqlite3.Connection, files: DataFiles) -> None:
        self._database = database
        database.execute("CREATE TABLE node (subject, text)")
        nodes = (node for piece in files.shared_pieces() for node in _nodes_in(piece.text))
        database.executemany("INSERT INTO node VALUES (?, ?)", nodes)
        database.execute("CREATE INDEX by_subject ON node (subject)")

    def context(self, pieces: Iterable[Piece]) -> bytes:
        """The shared nodes that these pieces name, and those that they in turn name."""
        return _context(b"".join(piece.text for piece in pieces), self._said_of)

    def _said_of(self, term: bytes) -> list[bytes]:
        return [node for (node,) in self._database.execute("SELECT text FROM node WHERE subject = ?", (term,))]


def own_contexts(pieces: Iterable[Piece], context: bytes) -> list[bytes]:
    """For each piece of a batch, its part of the batch's context."""
    nodes: dict[bytes, list[bytes]] = {}
    for subject, text in _nodes_in(b"\n" + context):
        nodes.setdefault(subject, []).append(text.rstrip())
    return [_context(piece.text, nodes.get) for piece in pieces]


def _nodes_in(text: bytes) -> Iterator[tuple[bytes, bytes]]:
    """The subject and the text of each."""
    return ((node.split(None, 1)[0], node + b"\n") for node in _NODE_START.split(text)[1:])


def _context(text: bytes, said_of: Callable[[bytes], list[bytes] | None]) -> bytes:
    context, seen = [], set[bytes]()
    while wanted := sorted(set(WRITTEN_IRI.findall(text)) - seen):
        seen.update(wanted)
        text = b"".join(node for term in wanted for node in said_of(term) or ())
        context.append(text)
    return b"".join(context)
