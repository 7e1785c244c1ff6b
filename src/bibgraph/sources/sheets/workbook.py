"""Workbooks: .xlsx, .xls and .ods. What is visible of each sheet that has a header is read, row by row."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager
from itertools import islice
from typing import IO, BinaryIO

from bibgraph import limits
from bibgraph.config.tables import Tables
from bibgraph.errors import InputError, counted, shortened
from bibgraph.sources.files.archives import OLD_OFFICE, ZIP
from bibgraph.sources.interface import Entry, FileFormat, FileWarning
from bibgraph.sources.sheets import excel, layouts, ods
from bibgraph.sources.sheets.reader import read_row
from bibgraph.sources.sheets.rows import Row, no_header
from bibgraph.sources.sheets.workbook_cells import Hidden, InputSheet, check_sheet, damage_reported, opened_zip
from bibgraph.system.streams import chunks_of, seekable

# The record that begins a workbook of Excel 5 to 2003. An old Word file has the same container, but not this.
_OLD_WORKBOOK = re.compile(rb"\x09\x08[\x08\x10]\x00\x00[\x05\x06]\x05\x00")


def split(stream: BinaryIO, tables: Tables) -> Iterator[Entry]:
    with seekable(chunks_of(stream)) as file, _sheets_of(file) as book:
        headed: list[tuple[int, InputSheet, int]] = []
        unread: list[str] = []
        first_rows: list[Row] = []
        for number, sheet in enumerate(book, 1):
            rows = list(islice(_rows(sheet, Hidden()), limits.HEADER_ROWS))
            score, start = layouts.header_among(rows, tables)
            first_rows = first_rows or (rows if sheet.is_visible else [])
            if score and sheet.is_visible:
                headed.append((number, sheet, start))
            elif rows:
                unread.append(f"sheet {number}")
        if not headed:
            hides = any(not sheet.is_visible or sheet.hidden != Hidden() for sheet in book)
            raise InputError(f"{no_header(first_rows)}{'. Hidden sheets, rows and columns are not read' * hides}")
        for number, sheet, start in headed:
            item = number if len(book) > 1 else None
            left_out = Hidden()
            shown = islice(_rows(sheet, left_out), start, None)
            yield from layouts.entries_of(shown, tables, counted=False, sheet=item, unread=unread)
            if left_out.rows and sheet.hidden.filter:
                raise InputError(
                    f"the sheet {shortened(sheet.name)} has {sheet.hidden.filter}, which leaves "
                    f"{counted(len(left_out.rows), 'row')} hidden, from row {min(left_out.rows)}; "
                    "clear the filter to publish them, or delete them"
                )
            for what, numbers in (("row", left_out.rows), ("column", left_out.columns)):
                if numbers:
                    message = f"left out: {counted(len(numbers), f'hidden {what}')}, from {what} {min(numbers)}"
                    yield Entry(None, item, b"", warning=FileWarning("hidden-cells", f"{message}; unhide to publish"))


def whole_sheets(file: IO[bytes]) -> list[list[Row]]:
    """The rows of each visible sheet of a small table. Those that a filter hides count as the others do."""
    with _sheets_of(file) as book:
        return [list(_rows(sheet, Hidden(), Hidden())) for sheet in book if sheet.is_visible]


def _sheets_of(file: IO[bytes]) -> AbstractContextManager[list[InputSheet]]:
    """By content, since a workbook is often saved under another kind's name."""
    if file.read(4) == OLD_OFFICE:
        return excel.xls_sheets(file)
    with damage_reported():
        return ods.sheets_of(file) if "content.xml" in opened_zip(file).namelist() else excel.xlsx_sheets(file)


def _rows(sheet: InputSheet, left_out: Hidden, hidden: Hidden | None = None) -> Iterator[Row]:
    """The rows that show anything. `left_out` gains the hidden rows and columns that hold something."""
    rows, count, hidden = iter(sheet.rows()), 0, sheet.hidden if hidden is None else hidden
    while True:
        with damage_reported():
            number, texts = next(rows, (0, []))
        if not number:
            return
        count += len(texts)
        check_sheet(number, len(texts), count)
        if number in hidden.rows:
            left_out.rows.update([number] if "".join(texts).strip() else ())
            continue
        if hidden.columns:
            left_out.columns.update(place for place, text in enumerate(texts, 1) if text and place in hidden.columns)
            texts = ["" if place in hidden.columns else text for place, text in enumerate(texts, 1)]
        if sum(map(len, texts)) > limits.RECORD_BYTES:
            yield Row(number, [], error=limits.RECORD_TOO_LARGE)
        elif "".join(texts).strip():
            yield Row(number, texts)


def _is_xlsx(head: bytes, tables: Tables) -> bool:
    return head.startswith(ZIP) and b"xl/" in head


def _is_xls(head: bytes, tables: Tables) -> bool:
    return head.startswith(OLD_OFFICE) and bool(_OLD_WORKBOOK.search(head))


def _is_ods(head: bytes, tables: Tables) -> bool:
    return head.startswith(ZIP) and b"vnd.oasis.opendocument.spreadsheet" in head[:200]


FORMAT = FileFormat(_is_xlsx, split, read_row, (".xlsx",))
XLS = FileFormat(_is_xls, split, read_row, (".xls",))
ODS = FileFormat(_is_ods, split, read_row, (".ods",))
