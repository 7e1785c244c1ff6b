"""MARC 21 as ISO 2709, in UTF-8 or MARC-8."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import redirect_stderr
from typing import BinaryIO

from bibgraph import limits
from bibgraph.config.tables import Tables
from bibgraph.errors import RecordError
from bibgraph.model.work import Work
from bibgraph.sources.formats.marc import works
from bibgraph.sources.interface import Entry, FileFormat
from bibgraph.sources.reading import Reading
from bibgraph.system.decoding import is_utf8
from bibgraph.system.streams import chunks_of

_LEADER_AND_DIRECTORY = re.compile(
    rb"(?:\A(?:\xef\xbb\xbf)?|\x1d)\s{0,4}[0-9]{5}[ -~]{7}[0-9]{5}[ -~]{7}(?:\w{3}[0-9]{9})++\x1e"
)
_END = b"\x1d"
_PADDING = b"\r\n \0\x1a" + codecs.BOM_UTF8


def begins(head: bytes) -> bool:
    return b"\x1e" in head and bool(_LEADER_AND_DIRECTORY.search(head))


def _recognises(head: bytes, tables: Tables) -> bool:
    return begins(head)


def _split(stream: BinaryIO, tables: Tables) -> Iterator[Entry]:
    """Records are cut at their end marks and not by their stated lengths, so a wrong length spoils only one."""
    rest, item = b"", 0
    for chunk in chunks_of(stream):
        *records, rest = (rest + chunk).split(_END)
        for content in records:
            if content := content.lstrip(_PADDING):
                yield Entry(None, item := item + 1, content + _END)
        rest = rest[: limits.MARC_RECORD_BYTES + 1]
    if rest.strip(_PADDING):
        yield Entry(None, item + 1, b"", "the file ends inside this record; download or copy it again")


def _read(content: bytes, reading: Reading) -> Work | None:
    import pymarc

    # pymarc would cut the fields of a recoded record in the wrong places.
    if content[:5] != b"%05d" % len(content):
        fault = "is not as long as its leader says, as after a change of encoding"
        raise RecordError(f"the record {fault}, or is past {limits.MARC_RECORD_BYTES:,} bytes; export it as MARCXML")
    try:
        # Many catalogues write UTF-8 under a leader that says MARC-8. pymarc only prints what it cannot read.
        with redirect_stderr(io.StringIO()) as printed:
            record = pymarc.Record(
                content, force_utf8=b"\x1b" not in content and not content.isascii() and is_utf8(content)
            )
    except (pymarc.PymarcException, ValueError, IndexError, TypeError):
        raise RecordError("not valid MARC in UTF-8 or MARC-8; export it again, or remove it") from None
    if "Unable to parse" in printed.getvalue():
        reading.warn("encoding", "", "", "a character is not in the record's encoding", "published without it")
    return works.read(record, reading)


FORMAT = FileFormat("marc", _recognises, _split, _read)
