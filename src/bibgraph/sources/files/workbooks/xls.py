"""Excel's old .xls, which Web of Science exports. The file and one sheet are held in memory."""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

from bibgraph.errors import InputError
from bibgraph.sources.files.workbooks.cells import (
    Cells,
    Hidden,
    InputSheet,
    cell_text,
    check_fits_memory,
    damage_reported,
)

_FILTER_MODE, _END_OF_SHEET = 0x009B, 0x000A


@contextmanager
def sheets_of(file: IO[bytes]) -> Iterator[list[InputSheet]]:
    import xlrd

    check_fits_memory(file.seek(0, 2))
    file.seek(0)
    with open(os.devnull, "w") as log:
        with damage_reported():
            try:
                book = xlrd.open_workbook(
                    file_contents=file.read(), logfile=log, formatting_info=True, on_demand=True, ragged_rows=True
                )
            except xlrd.XLRDError:
                raise InputError(
                    "the workbook has a password, or is damaged; save it as .xlsx or CSV, without one"
                ) from None
            sheets = [_sheet(book, place) for place in range(book.nsheets)]
        yield sheets


def _sheet(book: Any, place: int) -> InputSheet:
    sheet = book.sheet_by_index(place)
    book.unload_sheet(place)
    hidden = Hidden(
        {row + 1 for row, layout in sheet.rowinfo_map.items() if layout.hidden},
        {column + 1 for column, layout in sheet.colinfo_map.items() if layout.hidden},
    )
    if hidden.rows and _is_filtered(book.mem, book._sh_abs_posn[place]):
        hidden.filter = "a filter"
    return InputSheet(sheet.name, not sheet.visibility, partial(_rows, book, place), hidden)


def _is_filtered(content: bytes, position: int) -> bool:
    """xlrd passes over the record that says so."""
    while True:
        kind, length = struct.unpack_from("<HH", content, position)
        if kind in (_FILTER_MODE, _END_OF_SHEET):
            return bool(kind == _FILTER_MODE)
        position += 4 + length


def _rows(book: Any, place: int) -> Iterator[Cells]:
    sheet = book.sheet_by_index(place)
    book.unload_sheet(place)  # so that it is held only while its rows are read
    for number, cells in enumerate(sheet.get_rows(), 1):
        yield number, [_text(book, cell) for cell in cells]


def _text(book: Any, cell: Any) -> str:
    import xlrd

    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#VALUE!"))
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return str(bool(cell.value))
    if cell.ctype == xlrd.XL_CELL_DATE and 1 <= cell.value < 2_900_000:
        number_format = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
        return cell_text(xlrd.xldate_as_datetime(cell.value, book.datemode), number_format)
    return cell_text(cell.value)
