"""Cuts JSON into records without parsing them, so that a huge array streams and workers do the parsing."""

import re
from collections.abc import Iterator
from typing import NoReturn

from bibgraph import limits
from bibgraph.errors import InputError
from bibgraph.sources.interface import Entry, cut_off_warning
from bibgraph.system.patterns import possessive
from bibgraph.system.streams import with_head

LIST_KEYS = ("items", "results", "data", "records", "works")
# An object that has one of these is a record, whatever lists it has.
RECORD_KEYS = frozenset({"DOI", "doi", "id", "title"})

_STRING = rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_BETWEEN = rb'[^"{}\[\]]*+'


def _brackets(depth: int) -> bytes:
    """A pattern for balanced brackets. Every repeat is possessive, so it never backtracks."""
    pattern = _STRING
    for _ in range(depth):
        pattern = rb"%s|[{\[]%s(?:(?:%s)%s)*+[}\]]" % (_STRING, _BETWEEN, pattern, _BETWEEN)
    return pattern


_VALUE = possessive(_brackets(limits.NESTING) + rb'|[^\s",:{}\[\]]++(?=[\s",:{}\[\]])', re.DOTALL)
_SPACE = possessive(rb"(?:[\s\x1e\x1a\x00]|\xef\xbb\xbf)*+")
_BEGINNING = possessive(rb'[\s\x1e]*+(?:\[\s*+(?:\[\s*+)*+(?:\{|\]|null|$)|\{\s*+["}])')
_RECORD_LINE = re.compile(rb'^\{\s*+"[^\r\n]*+(?<=\})\r?$|^\{\s*+"[^\r\n]{2000,}+\Z', re.MULTILINE)
_LIST_START = re.compile(rb"\[\s*+(.)", re.DOTALL)
_TRUNCATED = re.compile(rb'"truncated"\s*:\s*true')
_LOOKAHEAD = 4 * limits.MEGABYTE


def begins(head: bytes) -> bool:
    return bool(_BEGINNING.match(head))


def has_record_lines(head: bytes) -> bool:
    """Whether this is JSON Lines whose first lines are broken."""
    return any(_RECORD_LINE.match(line) for line in head.splitlines()[:5])


def split(chunks: Iterator[bytes]) -> Iterator[Entry]:
    head, chunks = with_head(chunks, _LOOKAHEAD)
    if b"\r" in head and b"\n" not in head:
        head, chunks = head.replace(b"\r", b"\n"), (chunk.replace(b"\r", b"\n") for chunk in chunks)
    return _lines(chunks) if _is_lines(head) else _Scanner(chunks).entries()


def _is_lines(head: bytes) -> bool:
    """JSON Lines has whole objects on lines of their own. A list may have too, but with commas between them."""
    lines = [line.strip(b" \t\r\x1e") for line in head.lstrip().split(b"\n", 40)[:40] if line.strip()]
    whole = [line[:1] == b"{" and bool(_VALUE.fullmatch(line)) for line in lines[:8]]
    if len(lines) < 2 or whole[0]:
        return len(lines) >= 2
    after = [line[:1] for line in lines[1:]] + [b""]
    return any(
        is_whole and following not in (b"]", b"}", b",") for is_whole, following in zip(whole, after, strict=False)
    )


def _lines(chunks: Iterator[bytes]) -> Iterator[Entry]:
    number, size = 1, 0
    pending: list[bytes] = []
    for chunk in _ended(chunks):
        *ends, rest = chunk.split(b"\n")
        for end in ends:
            if size + len(end) > limits.RECORD_BYTES:
                yield Entry(number, None, b"", limits.RECORD_TOO_LARGE)
            elif line := b"".join([*pending, end]).removeprefix(b"\xef\xbb\xbf").strip(b" \t\r\x1e\x1a"):
                yield Entry(number, None, line)
            number, size, pending = number + 1, 0, []
        size += len(rest)
        pending = [*pending, rest] if size <= limits.RECORD_BYTES else []


def _ended(chunks: Iterator[bytes]) -> Iterator[bytes]:
    yield from chunks
    yield b"\n"


class _CutShort(InputError):
    pass


class _Scanner:
    """Walks one or more JSON values, and goes into the lists that hold records."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = _ended(chunks)
        self._buffer = b""
        self._at = 0
        self._kept: int | None = None  # the start of an object that may yet prove to be a record
        self._line, self._counted = 1, 0
        self._item = 0

    def entries(self) -> Iterator[Entry]:
        while first := self._peek():
            if first == b"[":
                yield from self._list()
            elif first == b"{":
                line, self._kept = self._line_here(), self._at
                try:
                    yield from self._envelope(may_nest=True)
                except _CutShort:
                    # What is left is one broken record, unless a list has begun or another record follows.
                    if self._kept is None or b"\n{" in self._buffer[self._kept :]:
                        raise
                    self._at = len(self._buffer)
                if self._kept is not None:
                    yield Entry(line, None, self._buffer[self._kept : self._at])
                self._kept = None
            elif first == b",":
                self._at += 1
            else:
                self._broken("something that is not JSON follows the records")

    def _list(self) -> Iterator[Entry]:
        self._at += 1
        while (first := self._peek()) != b"]":
            if first == b",":
                self._at += 1
                continue
            self._item += 1
            yield Entry(self._line_here(), self._item, self._value())
        self._at += 1

    def _envelope(self, may_nest: bool) -> Iterator[Entry]:
        self._at += 1
        is_record = False
        while (first := self._peek()) != b"}":
            if first in (b",", b":"):
                self._at += 1
                continue
            name = self._value()[1:-1].decode("latin-1")
            if self._peek() != b":":
                continue
            self._at += 1
            is_record = is_record or name in RECORD_KEYS
            if is_record and self._kept is None:
                self._broken("an object has a list of records and is a record itself")
            if name in LIST_KEYS and not is_record and self._peek() == b"[" and self._holds_objects():
                self._kept = None
                yield from self._list()
            elif name == "message" and may_nest and self._peek() == b"{":
                yield from self._envelope(may_nest=False)
            elif name == "meta" and not is_record and self._peek() == b"{":
                line = self._line_here()
                if _TRUNCATED.search(self._value()):  # as in MétaCan's cohort export
                    yield Entry(line, None, b"", warning=cut_off_warning())
        self._at += 1

    def _holds_objects(self) -> bool:
        while not (start := _LIST_START.match(self._buffer, self._at)) and self._fill():
            pass
        return not start or start[1] == b"{"

    def _peek(self) -> bytes:
        while True:
            space = _SPACE.match(self._buffer, self._at)
            self._at = space.end() if space else self._at
            if self._at < len(self._buffer) or not self._fill():
                return self._buffer[self._at : self._at + 1]

    def _value(self) -> bytes:
        while not (match := _VALUE.match(self._buffer, self._at)):
            if not self._fill():
                self._broken(
                    "the JSON is cut short, has unbalanced brackets or quotes, "
                    f"or nests past the limit of {limits.NESTING}",
                    _CutShort,
                )
        self._at = match.end()
        return match[0]

    def _fill(self) -> bool:
        """Read on, at least doubling what is held, so that a long value is scanned only a few times."""
        self._line_here()
        start = self._at if self._kept is None else self._kept
        parts = [self._buffer[start:]]
        if len(parts[0]) > limits.RECORD_BYTES:
            self._broken(
                f"{limits.RECORD_TOO_LARGE}, nests past the limit of {limits.NESTING}, "
                "or has unbalanced brackets or quotes"
            )
        wanted = min(max(len(parts[0]), limits.MEGABYTE), limits.RECORD_BYTES + 1 - len(parts[0]))
        while wanted > 0 and (chunk := next(self._chunks, None)) is not None:
            parts.append(chunk)
            wanted -= len(chunk)
        self._buffer = b"".join(parts)
        self._at = self._counted = self._at - start
        self._kept = None if self._kept is None else 0
        return len(parts) > 1

    def _line_here(self) -> int:
        self._line += self._buffer.count(b"\n", self._counted, self._at)
        self._counted = self._at
        return self._line

    def _broken(self, cause: str, error: type[InputError] = InputError) -> NoReturn:
        place = f"line {self._line_here()}" + (f", item {self._item}" if self._item else "")
        raise error(f"{place}: {cause}; the records from there on cannot be told apart")
