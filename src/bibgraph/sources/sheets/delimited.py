"""CSV and TSV. The csv module is not used, because it lets one stray quote swallow the rows that follow."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import BinaryIO

from bibgraph import limits
from bibgraph.config.tables import Tables
from bibgraph.sources.files.lines import Line, head_lines, lines_of
from bibgraph.sources.formats import dspace
from bibgraph.sources.interface import Entry, FileFormat
from bibgraph.sources.sheets import layouts
from bibgraph.sources.sheets.reader import read_row
from bibgraph.sources.sheets.rows import Row, is_filled, no_header
from bibgraph.system.patterns import possessive
from bibgraph.system.streams import HEAD_BYTES

SEPARATORS = ",;\t|"
_OPENING = re.compile(' *+"')
_QUOTED = possessive('(?:[^"]++|"")*+')
_CLOSING = re.compile('" *+')
_UNCLOSED = "a quote opens a cell and nothing closes it; add the closing quote, and double any quote inside the cell"


def recognises(head: bytes, tables: Tables) -> bool:
    return _separator([Line(number, text) for number, text in enumerate(head_lines(head), 1)], tables) is not None


def split(stream: BinaryIO, tables: Tables) -> Iterator[Entry]:
    lines = lines_of(stream)
    head, size = [], 0
    while size < HEAD_BYTES and (line := next(lines, None)):
        head.append(line)
        size += len(line.text) + 1
    separator = _separator(head, tables)
    rows = _filled(chain(head, lines), separator or ",")
    first = list(islice(rows, limits.HEADER_ROWS))
    score, start = layouts.header_among(first, tables)
    if not score:
        raise no_header(first)
    yield from layouts.entries_of(chain(first[start:], rows), tables, counted=True)


def _separator(head: list[Line], tables: Tables) -> str | None:
    """The separator that gives the most known headings. Excel's `sep=` line is not needed for that."""
    scores = {
        s: layouts.header_among(list(islice(_filled(head, s), limits.HEADER_ROWS)), tables)[0] for s in SEPARATORS
    }
    best = max(scores, key=lambda separator: scores[separator])
    # A single column has no separator, and its commas are text.
    if scores[best] == scores["\t"]:
        best = "\t"
    return best if scores[best] else None


def _filled(lines: Iterable[Line], separator: str) -> Iterator[Row]:
    kept = (line for line in lines if line.number > 1 or not re.fullmatch('"?sep=.?"?[,;\t]*', line.text, re.I))
    return filter(is_filled, rows_of(kept, separator))


def rows_of(lines: Iterator[Line], separator: str) -> Iterator[Row]:
    again: deque[Line] = deque()

    def following() -> Line | None:
        return again.popleft() if again else next(lines, None)

    while line := following():
        row = Row(line.number, [])
        text, position, size = line.text, 0, len(line.text)
        while size <= limits.RECORD_BYTES and len(row.cells) <= limits.SHEET_COLUMNS:
            if '"' not in text:
                row.cells = text.split(separator, limits.SHEET_COLUMNS)
                break
            cell, end = None, position
            if opening := _OPENING.match(text, position):
                taken: list[Line] = []
                pieces, rest, start, length = [], text, opening.end(), 0
                while (
                    (end := _end_of_quoted(rest, start)) == len(rest)
                    and length <= limits.FIELD_CHARACTERS
                    and (more := following())
                ):
                    pieces.append(rest[start:])
                    taken.append(more)
                    rest, start, length = more.text, 0, length + len(more.text) + 1
                closing = _CLOSING.match(rest, end)
                if closing and rest[closing.end() : closing.end() + 1] in ("", separator):
                    cell = "\n".join([*pieces, rest[start:end]]).replace('""', '"')
                    text, end, size = rest, closing.end(), size + length
                else:
                    again.extendleft(reversed(taken))
                    # Tab-separated exports quote nothing, and in "Kite" flies the quotes are part of the text.
                    if separator != "\t" and (taken or not closing):
                        row.error = _UNCLOSED
                        break
            if cell is None:
                end = found if (found := text.find(separator, position)) >= 0 else len(text)
                cell = text[position:end]
            row.cells.append(cell)
            position = end + 1
            if position > len(text):
                break
        if size > limits.RECORD_BYTES:
            row.error = limits.RECORD_TOO_LARGE
        elif len(row.cells) > limits.SHEET_COLUMNS:
            row.error = f"the row has more cells than the limit of {limits.SHEET_COLUMNS:,}; mend or remove it"
        yield Row(row.line, [], error=row.error) if row.error else row


def _end_of_quoted(text: str, start: int) -> int:
    match = _QUOTED.match(text, start)
    return match.end() if match else start


FORMAT = FileFormat(recognises, split, read_row, (".csv", ".tsv"))
TSV = FileFormat(lambda head, tables: False, split, read_row)
DSPACE = FileFormat(lambda head, tables: False, split, dspace.read)
