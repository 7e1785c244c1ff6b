"""A text file as numbered lines, whatever its line ends and encoding."""

import io
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from bibgraph import limits
from bibgraph.sources.reading import Reading
from bibgraph.system.streams import chunks_of, stream_of, with_head

_UNDECODED = re.compile("[\udc80-\udcff]")
_DECODED = re.compile("[^\x00-\x7f\udc80-\udcff]")
_UNDECODED_RUN = re.compile("[\udc80-\udcff]{3}")
_HIGH_BYTES = re.compile(rb"[\x80-\xff]{4}")
_WINDOWS_1252 = {0xDC00 + code: bytes([code]).decode("cp1252", "replace") for code in range(0x80, 0x100)}
_OTHER_SCRIPTS = ["cp1251", "koi8_r", "cp1253", "cp1255", "cp1256", "cp874", "gb18030", "big5", "cp932", "cp949"]


class Line(NamedTuple):
    number: int
    text: str  # without its end; one past the limit of a record is cut short, still past the limit
    encoding: str | None = None  # the guess, where the line is not UTF-8


def lines_of(stream: BinaryIO) -> Iterator[Line]:
    head, chunks = with_head(chunks_of(stream))
    text = io.TextIOWrapper(stream_of(chunks), encoding="utf-8", errors="surrogateescape")
    number, legacy = 0, None
    while line := text.readline(limits.RECORD_BYTES + 2):
        number, rest, guess = number + 1, line, None
        while rest and not rest.endswith("\n"):
            rest = text.readline(limits.MEGABYTE)
        if not line.isascii() and _UNDECODED.search(line):
            guess = legacy = legacy or _legacy_encoding(head, line)
            line = _recoded(line, legacy)
        # Files that were joined have byte-order marks inside, and DOS ends a file with Ctrl-Z.
        yield Line(number, line.strip("\n\ufeff\x1a\x00"), guess)


def head_lines(head: bytes) -> list[str]:
    """The lines of the start of a file, well enough to recognise it. A binary file has none."""
    if head.count(0) > 8:
        return []
    return re.split("\r\n?|\n", head.decode(errors="surrogateescape").translate(_WINDOWS_1252))


def warn_of_encoding(reading: Reading, encoding: str | None) -> None:
    if encoding:
        reading.warn("encoding", "", "", f"the text is not UTF-8, and was read as {encoding}; check its accents")


def _legacy_encoding(head: bytes, line: str) -> str:
    """Latin text has single accented letters, and detectors guess badly on it. Other scripts have whole words."""
    sample = head + line[:10_000].encode(errors="surrogateescape")
    mostly_utf8 = len(_DECODED.findall(line)) > 4 * len(_UNDECODED.findall(line))
    words = _HIGH_BYTES.findall(sample)
    if mostly_utf8 or len(words) < 3 or not _UNDECODED_RUN.search(sample.decode(errors="surrogateescape")):
        return "Windows-1252"
    from charset_normalizer import from_bytes

    foreign = b"\n".join(part for part in sample.splitlines()[:-1] or [sample] if not part.isascii())
    best = from_bytes(foreign, cp_isolation=_OTHER_SCRIPTS).best()
    return best.encoding if best else "Windows-1252"


def _recoded(line: str, encoding: str) -> str:
    # In a file that was pasted together, a stray byte stands among good UTF-8.
    if encoding == "Windows-1252" and len(_DECODED.findall(line)) >= len(_UNDECODED.findall(line)):
        return line.translate(_WINDOWS_1252)
    return line.encode(errors="surrogateescape").decode(encoding, "replace")
