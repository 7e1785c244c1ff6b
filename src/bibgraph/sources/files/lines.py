"""Text in UTF-8 as numbered lines, whatever its line ends."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from bibgraph import limits
from bibgraph.system.streams import is_binary


class Line(NamedTuple):
    number: int
    text: str  # without its end; an overlong line is cut just past the record limit, so that it is still refused


def lines_of(stream: BinaryIO) -> Iterator[Line]:
    text, number = io.TextIOWrapper(stream, encoding="utf-8", errors="replace"), 0
    while line := text.readline(limits.RECORD_BYTES + 2):
        number, rest = number + 1, line
        while rest and not rest.endswith("\n"):
            rest = text.readline(limits.MEGABYTE)
        # Files that were joined have byte-order marks inside, and DOS ends a file with Ctrl-Z.
        yield Line(number, line.strip("\n\ufeff\x1a\x00"))


def head_lines(head: bytes) -> list[str]:
    """The lines of the start of a file, well enough to recognise it. A binary file has none."""
    return [] if is_binary(head) else re.split("\r\n?|\n", head.decode(errors="replace"))
