"""The names of a publication's files, and the blocks that its data files consist of.

A data file is a header of prefixes followed by blocks, each for one page: first the works, then the shared nodes,
each run in the order of the pages' paths. The header and any one block together are a valid Turtle document.
"""

import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

FORMAT = 3

LINKS = "links"
DATA_FILES = ("works", "provenance", "predictions", LINKS)
"""A publication of format 1, or one of format 2 that was built without linking, has no links."""
REPORT = "report.json"
PROBLEMS = "problems.csv"
REVIEW = "review.csv"
DUPLICATES = "duplicates.csv"
DATASET = "dataset.ttl"
MAPPING = "mapping.json"
MOVED = "moved.ttl"
TERMS = "terms.ttl"
VALIDATION = "validation.ttl"
WITHHELD = "withheld.json"

# A literal never holds a raw line break, so an empty line can only come before a block.
_BLOCK_START = re.compile(rb"\n(?:@prefix w: <([^>]*)#> \.|# \./(\S*))\n")
_EMPTY_LINE = re.compile(b"\n\n")  # three times as fast as bytes.find, among so many line ends


BlockPlace = tuple[bool, str]
"""Whether a block is a shared node's, and its page. Blocks stand in this order."""


class Block(NamedTuple):
    page: str  # the path below the base; empty for the home page
    text: bytes
    is_work: bool

    @property
    def place(self) -> BlockPlace:
        return not self.is_work, self.page


def private_folder(output: Path) -> Path:
    """Beside the publication, for what a build knows of the staff and must not publish."""
    named = output.resolve() if output.name in ("", "..") else output
    return named.parent / f"{named.name}-private"


def data_files(has_links: bool) -> tuple[str, ...]:
    return tuple(name for name in DATA_FILES if has_links or name != LINKS)


def data_file(name: str, compressed: bool) -> str:
    return f"{name}.ttl.gz" if compressed else f"{name}.ttl"


def media_type_of(name: str) -> str:
    return "application/gzip" if name.endswith(".gz") else "text/turtle"


def work_block_start(base: str, page: str) -> str:
    return f"\n@prefix w: <{base}{page}#> .\n"


def shared_block_start(page: str) -> str:
    return f"\n# ./{page}\n"


def split_blocks(chunks: Iterable[bytes], base: str) -> Iterator[Block]:
    """The blocks of a data file. Text that is in no block, as the header is, is passed over."""
    for text in _paragraphs(chunks):
        if place := place_at(text, 0, base):
            yield Block(place[1], text, not place[0])


def place_at(text: bytes, offset: int, base: str) -> BlockPlace | None:
    """The place of the block that begins at this offset, or None if none does."""
    if not (start := _BLOCK_START.match(text, offset)):
        return None
    return (True, start[2].decode()) if start[1] is None else (False, start[1].decode().removeprefix(base))


def read_work_block(file: BinaryIO, start: bytes, length: int) -> bytes:
    """The block that begins so, in an uncompressed data file, or some other text if there is none.

    It is looked for where the file stands, and then by bisection.
    """
    if (block := file.read(length)).startswith(start):
        return block

    def next_start(offset: int) -> bytes:
        """Leaves the file at the next block. Shared nodes come after all works."""
        file.seek(offset)
        file.readline()
        line = b"\n" + file.readline() if b"\n" in file else b""
        file.seek(-len(line), os.SEEK_CUR)
        return line if line.startswith(b"\n@") else b"\xff"

    next_start(bisect_left(range(file.seek(0, os.SEEK_END)), start, key=next_start))
    return file.read(length)


def _paragraphs(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        buffer, start = rest + chunk, 0
        while found := _EMPTY_LINE.search(buffer, start):
            yield buffer[start : found.start() + 1]
            start = found.start() + 1
        rest = buffer[start:]
    yield rest
