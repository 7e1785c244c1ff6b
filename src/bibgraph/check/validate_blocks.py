"""Checking a publication in bounded memory: its blocks in batches, each with the shared nodes that it refers to."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

from pyoxigraph import RdfFormat, parse

from bibgraph.check.coverage import count_in_triples
from bibgraph.check.engines import check
from bibgraph.check.shapes import Shapes
from bibgraph.check.wording import as_problem, plain
from bibgraph.model.problem import Place, Problem
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import DATA_FILES, DATASET
from bibgraph.system.executors import runner
from bibgraph.system.progress import Progress
from bibgraph.system.scratch import temporary_database
from bibgraph.system.workers import batched

_BATCH_BYTES = 1_500_000
_SUBJECT = re.compile(rb"^(<[^>]*>|w:\S+) a ", re.MULTILINE)
# A shared node, as the data files spell it: relative to the base, if it is below that.
_SHARED = re.compile(rb"<(?:(?:venue|org|term)/|#|https://ror\.org/|https://doi\.org/10\.13039/)[^>]*>")


@dataclass(frozen=True)
class _Piece:
    """Blocks of a publication that belong together."""

    file: str
    line: int
    text: bytes
    own_prefix: str | None  # for a work


@dataclass(frozen=True)
class _Check:
    """What a worker needs besides its batch."""

    shapes: Shapes
    engine: str
    base: str
    header: bytes
    prefixes: Mapping[str, str]


def validate_blocks(
    publication: Publication, shapes: Shapes, engine: str, progress: Progress
) -> tuple[list[Problem], dict[str, int]]:
    """The problems, and how many nodes each shape checked. The publication must be as it was built."""
    problems: list[Problem] = []
    checked: Counter[str] = Counter()
    task = partial(_check_batch, _Check(shapes, engine, publication.base, publication.header(), publication.prefixes()))
    with temporary_database() as shared, runner(None, publication.data_size()) as running:
        shared.execute("CREATE TABLE node (subject PRIMARY KEY, text) WITHOUT ROWID")
        for piece in _shared_pieces(publication):
            for node in re.split(rb"\n(?=<)", piece.text)[1:]:
                shared.execute("INSERT OR IGNORE INTO node VALUES (?, ?)", (node.partition(b" ")[0], node + b"\n"))
        pieces = chain(_work_pieces(publication, progress), _shared_pieces(publication))
        batches = batched(pieces, lambda piece: len(piece.text), _BATCH_BYTES)
        for found, counts in running.map(task, ((batch, _context(shared, batch)) for batch in batches)):
            problems += found
            checked.update(counts)
    return problems, dict(sorted(checked.items()))


def _numbered(publication: Publication, data: str, works: bool) -> Iterator[tuple[str, _Piece]]:
    line, file = publication.header().count(b"\n") + 2, str(publication.folder / publication.file_name(data))
    for block in publication.blocks(data):
        if block.is_work == works:
            yield block.page, _Piece(file, line, block.text, f"{publication.base}{block.page}#" if works else None)
        elif works:
            return
        line += block.text.count(b"\n")


def _shared_pieces(publication: Publication) -> Iterator[_Piece]:
    yield from (piece for data in DATA_FILES for _, piece in _numbered(publication, data, works=False))
    if DATASET in publication.files():
        yield _Piece(str(publication.folder / DATASET), 1, publication.read(DATASET), None)


def _work_pieces(publication: Publication, progress: Progress) -> Iterator[_Piece]:
    """Each work with its provenance and predictions. The three files are in the same order."""
    others = [_numbered(publication, data, works=True) for data in DATA_FILES[1:]]
    heads = [next(other, None) for other in others]
    for done, (page, piece) in enumerate(_numbered(publication, "works", works=True), 1):
        text = piece.text
        for number, head in enumerate(heads):
            if head and head[0] == page:
                text, heads[number] = text + head[1].text, next(others[number], None)
        yield _Piece(piece.file, piece.line, text, piece.own_prefix)
        if done % 100 == 0:
            progress("Checking", "works", done, publication.report["works"])


def _context(shared: sqlite3.Connection, pieces: Sequence[_Piece]) -> bytes:
    """The shared nodes that these pieces refer to, and those that they in turn refer to."""
    text, context = b"".join(piece.text for piece in pieces), []
    seen = set(_SUBJECT.findall(text))
    while wanted := sorted(set(_SHARED.findall(text)) - seen):
        seen.update(wanted)
        rows = (row for term in wanted for row in shared.execute("SELECT text FROM node WHERE subject = ?", (term,)))
        text = b"".join(node for (node,) in rows)
        context.append(text)
    return b"".join(context)


def _check_batch(job: _Check, batch: tuple[list[_Piece], bytes]) -> tuple[list[Problem], Counter[str]]:
    pieces, context = batch
    text = job.header + b"".join(piece.text for piece in pieces)
    findings = check((text + context).decode(), job.shapes, job.engine)
    homes = _homes(job, pieces) if findings else {}
    problems = []
    # A node that has no home here is a shared one, which is reported with its own batch.
    for finding in (finding for finding in findings if finding.focus in homes):
        piece, work = homes[finding.focus]
        problems.append(as_problem(finding, Place(piece.file, piece.line), plain(work), piece.own_prefix, job.prefixes))
    return problems, count_in_triples(job.shapes, parse(text, RdfFormat.TURTLE))


def _homes(job: _Check, pieces: Sequence[_Piece]) -> dict[str, tuple[_Piece, str]]:
    """For each term, the piece that describes it, else the first that has it as a value; and that piece's work."""
    subjects: dict[str, tuple[_Piece, str]] = {}
    values: dict[str, tuple[_Piece, str]] = {}
    for piece in pieces:
        quads = list(parse(job.header + piece.text, RdfFormat.TURTLE))
        for quad in quads:
            first, subject, value = str(quads[0].subject), str(quad.subject), str(quad.object)
            subjects.setdefault(subject, (piece, first if piece.own_prefix else subject))
            if not _SHARED.fullmatch(value.replace(job.base, "", 1).encode()):
                values.setdefault(value, (piece, first))
    return values | subjects
