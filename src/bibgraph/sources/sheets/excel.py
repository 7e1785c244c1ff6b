"""Excel's .xlsx, whose sheets stream, and its old .xls, of which the file and one sheet are held in memory."""

import datetime
import os
import re
import struct
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, pairwise
from typing import IO, Any

from bibgraph import limits
from bibgraph.errors import InputError
from bibgraph.sources.sheets.workbook_cells import (
    Cells,
    Hidden,
    InputSheet,
    cell_text,
    check_fits_memory,
    damage_reported,
    opened_zip,
)
from bibgraph.system.streams import chunks_of

_ESCAPED = re.compile("_x(00[01][0-9A-Fa-f])_")
_MAY_HIDE = re.compile(rb"""hidden=["'][1t]|(?:ht|width)=["']0["']""")
_TABLE = re.compile(r"tables/[^\"'/]+\.xml")


@contextmanager
def xlsx_sheets(file: IO[bytes]) -> Iterator[list[InputSheet]]:
    from openpyxl import load_workbook

    with damage_reported():
        archive = opened_zip(file)
        for member in archive.infolist():
            if "worksheets/" not in member.filename:
                check_fits_memory(member.file_size)
        book: Any = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheets = [
            InputSheet(
                sheet.title,
                sheet.sheet_state == "visible",
                partial(_xlsx_rows, sheet),
                _hidden(archive, sheet._worksheet_path),
            )
            for sheet in book.worksheets
        ]
    with closing(book):
        yield sheets


def _hidden(archive: zipfile.ZipFile, path: str) -> Hidden:
    """openpyxl does not say this of a sheet that it streams."""
    from openpyxl.utils import range_boundaries

    hidden, row = Hidden(), 0
    with archive.open(path) as stream:
        chunks = pairwise(chain([b""], chunks_of(stream)))
        if not any(_MAY_HIDE.search(before[-20:] + chunk) for before, chunk in chunks):
            return hidden
    ranges, filtered = [""], []
    for name, attributes in (
        found for part in (path, *_tables_of(archive, path)) for found in _elements(archive, part)
    ):
        is_hidden = attributes.get("hidden") in ("1", "true") or "0" in (attributes.get("ht"), attributes.get("width"))
        if name == "row":
            row = int(attributes.get("r", row + 1))
            hidden.rows.update([row] * is_hidden)
        elif name == "col" and is_hidden:
            hidden.columns.update(range(int(attributes["min"]), min(int(attributes["max"]), limits.SHEET_COLUMNS) + 1))
        elif name == "autoFilter":
            ranges.append(attributes.get("ref", ""))
        elif name == "filterColumn":
            filtered.append(ranges[-1])
        elif attributes.get("filterMode") in ("1", "true"):
            hidden.filter = "a filter"
    for cells in filter(None, filtered):
        # A filter also takes in the rows that were added below its range.
        if max(hidden.rows, default=0) > (range_boundaries(cells)[1] or 0):
            hidden.filter = f"a filter on {cells}"
    return hidden


def _tables_of(archive: zipfile.ZipFile, path: str) -> list[str]:
    """A range that is formatted as a table keeps its filter in a file of its own."""
    links = "{0}/_rels/{2}.rels".format(*path.rpartition("/"))
    found = _TABLE.findall(archive.read(links).decode()) if links in archive.namelist() else []
    return [f"xl/{table}" for table in found]


def _elements(archive: zipfile.ZipFile, path: str) -> Iterator[tuple[str, dict[str, str]]]:
    from lxml import etree

    tags = [f"{{*}}{name}" for name in ("row", "col", "autoFilter", "filterColumn", "sheetPr")]
    with archive.open(path) as stream:
        for event, element in etree.iterparse(stream, ("start", "end"), tag=tags, resolve_entities=False):
            if event == "start":
                yield element.tag.rpartition("}")[2], dict(element.attrib)
            else:
                element.clear()


def _xlsx_rows(sheet: Any) -> Iterator[Cells]:
    sheet.reset_dimensions()  # the size that a sheet claims is often wrong
    for number, cells in enumerate(sheet.iter_rows(), 1):
        if cells or number > limits.SHEET_ROWS:
            yield number, [_xlsx_text(cell) if cell.value is not None else "" for cell in cells]


def _xlsx_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        value = _ESCAPED.sub(lambda code: chr(int(code[1], 16)), value)
    return cell_text(value, cell.number_format if isinstance(value, datetime.date) else None)


_FILTER_MODE, _END_OF_SHEET = 0x009B, 0x000A


@contextmanager
def xls_sheets(file: IO[bytes]) -> Iterator[list[InputSheet]]:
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
            sheets = [_xls_sheet(book, place) for place in range(book.nsheets)]
        yield sheets


def _xls_sheet(book: Any, place: int) -> InputSheet:
    sheet = book.sheet_by_index(place)
    book.unload_sheet(place)
    hidden = Hidden(
        {row + 1 for row, layout in sheet.rowinfo_map.items() if layout.hidden},
        {column + 1 for column, layout in sheet.colinfo_map.items() if layout.hidden},
    )
    if hidden.rows and _is_filtered(book.mem, book._sh_abs_posn[place]):
        hidden.filter = "a filter"
    return InputSheet(sheet.name, not sheet.visibility, partial(_xls_rows, book, place), hidden)


def _is_filtered(content: bytes, position: int) -> bool:
    """xlrd passes over the record that says so."""
    while True:
        kind, length = struct.unpack_from("<HH", content, position)
        if kind in (_FILTER_MODE, _END_OF_SHEET):
            return bool(kind == _FILTER_MODE)
        position += 4 + length


def _xls_rows(book: Any, place: int) -> Iterator[Cells]:
    sheet = book.sheet_by_index(place)
    book.unload_sheet(place)  # so that it is held only while its rows are read
    for number, cells in enumerate(sheet.get_rows(), 1):
        yield number, [_xls_text(book, cell) for cell in cells]


def _xls_text(book: Any, cell: Any) -> str:
    import xlrd

    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#VALUE!"))
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return str(bool(cell.value))
    if cell.ctype == xlrd.XL_CELL_DATE and 1 <= cell.value < 2_900_000:
        number_format = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
        return cell_text(xlrd.xldate_as_datetime(cell.value, book.datemode), number_format)
    return cell_text(cell.value)
