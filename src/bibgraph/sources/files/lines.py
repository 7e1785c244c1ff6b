"""A text file as numbered lines, whatever its line ends and encoding."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from bibgraph import limits
from bibgraph.errors import naming_errors
from bibgraph.sources.reading import Reading
from bibgraph.system.decoding import decoded, guess_warning, lines_to_guess_from
from bibgraph.system.streams import as_utf8, chunks_of, stream_of, with_head


class Line(NamedTuple):
    number: int
    text: str  # without its end; an overlong line is cut just past the record limit, so that it is still refused
    encoding: str | None = None  # the guess, where the line is not UTF-8


def lines_of(stream: BinaryIO) -> Iterator[Line]:
    head, chunks = with_head(chunks_of(stream), limits.MEGABYTE)
    # Latin-1 keeps every byte as it is, and the wrapper knows all three line ends.
    raw = io.TextIOWrapper(stream_of(chunks), encoding="latin-1")
    number, sample = 0, lines_to_guess_from(head)
    while line := raw.readline(limits.RECORD_BYTES + 2):
        number, rest = number + 1, line
        while rest and not rest.endswith("\n"):
            rest = raw.readline(limits.MEGABYTE)
        is_whole = len(line) <= limits.RECORD_BYTES
        text, guess = decoded(line.encode("latin-1"), sample) if is_whole else (line, None)
        # Files that were joined have byte-order marks inside, and DOS ends a file with Ctrl-Z.
        yield Line(number, text.strip("\n\ufeff\x1a\x00"), guess)


def file_lines(path: Path, encoding: str | None = None) -> list[Line]:
    """All the lines of a file that a person keeps, such as corrections.csv."""
    with naming_errors(path), path.open("rb") as stream:
        return list(lines_of(stream_of(as_utf8(chunks_of(stream), encoding))))


def head_lines(head: bytes) -> list[str]:
    """The lines of the start of a file, well enough to recognise it. A binary file has none."""
    if head.count(0) > 8:
        return []
    sample = lines_to_guess_from(head)
    # No sample means that the head is UTF-8, except perhaps for a character cut off at its end.
    return [
        decoded(line, sample).text if sample else line.decode(errors="replace") for line in re.split(b"\r\n?|\n", head)
    ]


def warn_of_encoding(reading: Reading, encoding: str | None) -> None:
    if encoding:
        reading.warn("encoding", "", "", guess_warning(encoding))
