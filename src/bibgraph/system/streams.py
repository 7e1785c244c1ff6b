"""Bytes as iterators of chunks: gzip undone, text recoded, and never more than a buffer read ahead."""

import codecs
import gzip
import io
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any, BinaryIO, NamedTuple

from bibgraph import limits
from bibgraph.errors import InputError
from bibgraph.system.decoding import code_page_of, is_utf8, refuse_utf8_lines, wide_encoding

HEAD_BYTES = 1 << 16
_SIZE = 1 << 18


class _Chunks(io.RawIOBase):
    """A readable stream over chunks of bytes."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = chunks
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self._rest:
            chunk = next(self._chunks, None)
            if chunk is None:
                return 0
            self._rest = memoryview(chunk)
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size


def stream_of(chunks: Iterator[bytes]) -> BinaryIO:
    return io.BufferedReader(_Chunks(chunks), _SIZE)


def chunks_of(stream: IO[bytes] | io.BufferedIOBase, counted: Callable[[int], None] | None = None) -> Iterator[bytes]:
    while chunk := stream.read(_SIZE):
        if counted:
            counted(len(chunk))
        yield chunk


def with_head(chunks: Iterator[bytes], size: int = HEAD_BYTES) -> tuple[bytes, Iterator[bytes]]:
    """The first `size` bytes, and all the chunks again."""
    start = b""
    while len(start) < size and (chunk := next(chunks, None)) is not None:
        start += chunk

    def again() -> Iterator[bytes]:
        yield start
        yield from chunks

    return start[:size], again()


@contextmanager
def seekable(chunks: Iterator[bytes], path: Path | None = None) -> Iterator[IO[bytes]]:
    """For formats that have their index at the end. `path` is a file with the same bytes, which saves the copy."""
    with path.open("rb") if path else tempfile.SpooledTemporaryFile(4 * limits.MEGABYTE) as file:
        for chunk in () if path else chunks:
            file.write(chunk)
        file.seek(0)
        yield file


def is_gzip(head: bytes) -> bool:
    return head.startswith(b"\x1f\x8b")


def decompressed(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """The chunks with one layer of gzip undone, if they have one."""
    head, chunks = with_head(chunks, 2)
    if not is_gzip(head):
        yield from chunks
        return
    packed = unpacked = 0

    def count(size: int) -> None:
        nonlocal packed
        packed += size

    with _gzip_errors(), gzip.GzipFile(fileobj=stream_of(chunks_of(stream_of(chunks), count))) as stream:
        for chunk in chunks_of(stream):
            unpacked += len(chunk)
            check_expansion(unpacked, packed, "unpack it first")
            yield chunk


def check_expansion(unpacked: int, packed: int, advice: str, ratio: int = limits.EXPANSION_RATIO) -> None:
    """Refuse compressed data that grows enough to fill the disk or the memory."""
    if unpacked > max(limits.EXPANSION_ALLOWANCE, ratio * packed):
        raise InputError(f"it expands more than {ratio:,} times, which is past the limit; {advice}")


@contextmanager
def _gzip_errors() -> Iterator[None]:
    try:
        yield
    except EOFError:
        raise InputError("the gzip data is truncated; download or copy the file again") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"the gzip data is damaged ({error}); download or copy the file again") from None


def as_utf8(chunks: Iterator[bytes], encoding: str | None = None, guesses: list[str] | None = None) -> Iterator[bytes]:
    """Text as UTF-8 without a byte-order mark. Binary data passes unchanged.

    Text that is not Unicode is in `encoding`. With none, its code page is detected and added to `guesses`, if the
    caller has such a list.
    """
    head, chunks = with_head(chunks, 4096)
    if wide := wide_encoding(head):
        yield from _recoded(chunks, wide)
        return
    chunks = chain([next(chunks).removeprefix(codecs.BOM_UTF8)], chunks)
    if is_binary(head) or (not encoding and guesses is None):
        yield from chunks
        return
    held = b""  # the start of a character that goes on in the next chunk
    for chunk in chain(filter(None, chunks), [b""]):
        held += chunk
        try:
            whole = len(held) if held.isascii() else codecs.utf_8_decode(held, "strict", not chunk)[1]
        except UnicodeDecodeError:
            head, rest = with_head(chain([held], chunks), limits.MEGABYTE)
            name = encoding or code_page_of(b"".join(line for line in head.splitlines(True) if not is_utf8(line)))
            if guesses is not None and not encoding:
                guesses.append(name)
                rest = refuse_utf8_lines(rest, name)
            yield from _recoded(rest, name)
            return
        if whole:
            yield held[:whole]
        held = held[whole:]


def is_binary(head: bytes) -> bool:
    return head.count(0) > 8


class Decoded(NamedTuple):
    text: str
    guess: str | None  # the code page, where the bytes are not Unicode


def text_of(content: bytes, encoding: str | None = None) -> Decoded:
    """A small file's text, however it was saved."""
    guesses: list[str] = []
    text = b"".join(as_utf8(iter([content]), encoding, guesses)).decode(errors="replace")
    return Decoded(text, next(iter(guesses), None))


def _recoded(chunks: Iterator[bytes], encoding: str) -> Iterator[bytes]:
    try:
        yield from (text.encode() for text in codecs.iterdecode(chunks, encoding))
    except UnicodeError:
        raise InputError(
            f"it is cut short, damaged or not {encoding}; save it again as UTF-8, or give its --encoding"
        ) from None
