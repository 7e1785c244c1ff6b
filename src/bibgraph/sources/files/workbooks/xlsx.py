"""Excel's .xlsx, whose sheets stream."""

import datetime
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import IO, Any

from bibgraph import limits
from bibgraph.sources.files.workbooks.cells import (
    Cells,
    InputSheet,
    cell_text,
    check_fits_memory,
    damage_reported,
    opened_zip,
)

_ESCAPED = re.compile("_x(00[01][0-9A-Fa-f])_")


@contextmanager
def sheets_of(file: IO[bytes]) -> Iterator[list[InputSheet]]:
    from openpyxl import load_workbook

    with damage_reported():
        for member in opened_zip(file).infolist():
            if "worksheets/" not in member.filename:
                check_fits_memory(member.file_size)
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    with closing(book):
        yield [InputSheet(sheet.sheet_state == "visible", partial(_rows, sheet)) for sheet in book.worksheets]


def _rows(sheet: Any) -> Iterator[Cells]:
    sheet.reset_dimensions()  # the size that a sheet claims is often wrong
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if cells or number > limits.SHEET_ROWS:
            yield number, [_text(cell) if cell.value is not None else "" for cell in cells]


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        value = _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value)
    return cell_text(value, cell.number_format if isinstance(value, datetime.date) else None)
