"""Excel workbooks (.xlsx). Every visible sheet that has a header is read, row by row."""

import datetime
import re
import shutil
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from typing import IO, Any, BinaryIO

from bibgraph import limits
from bibgraph.config.tables import Tables
from bibgraph.errors import InputError
from bibgraph.sources.files import layouts
from bibgraph.sources.formats import sheets
from bibgraph.sources.formats.sheets import Row
from bibgraph.sources.interface import Entry, FileFormat

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_NOT_A_CODE = re.compile(r'"[^"]*+"|\[[^\[\]]*+\]|\\.')
_ESCAPED = re.compile("_x(00[01][0-9A-Fa-f])_")


def recognises(head: bytes, tables: Tables) -> bool:
    return head.startswith(b"PK\x03\x04") and b"xl/" in head


def split(stream: BinaryIO, tables: Tables) -> Iterator[Entry]:
    # A zip file has its index at the end, so it cannot be read from a pipe.
    with tempfile.SpooledTemporaryFile(4 * limits.MEGABYTE) as file:
        shutil.copyfileobj(stream, file)
        with closing(_opened(file)) as book:
            headed: list[tuple[int, Any, int]] = []
            unread: list[str] = []
            first_rows: list[Row] = []
            for number, sheet in enumerate(book.worksheets, 1):
                rows = list(islice(_rows(sheet), limits.HEADER_ROWS))
                score, start = layouts.header_among(rows, tables)
                first_rows = first_rows or rows
                if score and sheet.sheet_state == "visible":
                    headed.append((number, sheet, start))
                elif rows:
                    unread.append(f"sheet {number}")
            if not headed:
                raise sheets.no_header(first_rows)
            for number, sheet, start in headed:
                item = number if len(book.worksheets) > 1 else None
                yield from layouts.entries_of(
                    islice(_rows(sheet), start, None), tables, counted=False, sheet=item, unread=unread
                )


@contextmanager
def _damage_reported() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            yield
    except InputError:
        raise
    except Exception as error:  # openpyxl has no exception of its own for a damaged file
        raise InputError(f"the workbook is damaged ({type(error).__name__}); save it again as .xlsx or CSV") from None


def _opened(file: IO[bytes]) -> Any:
    from openpyxl import load_workbook

    packed = file.tell()
    file.seek(0)
    if file.read(4) == _OLD_EXCEL:
        raise InputError("it is an old .xls workbook, or has a password; save it as .xlsx or CSV, without one")
    with _damage_reported():
        # zipfile stops at the size that the index gives, so the index cannot understate it.
        members = zipfile.ZipFile(file).infolist()
        if sum(member.file_size for member in members) > max(
            limits.EXPANSION_ALLOWANCE, limits.EXPANSION_RATIO * packed
        ):
            raise InputError(
                f"it expands more than {limits.EXPANSION_RATIO} times, which is past the limit; save it as CSV"
            )
        if any(m.file_size > limits.WORKBOOK_PART_BYTES and "worksheets/" not in m.filename for m in members):
            size = limits.WORKBOOK_PART_BYTES // limits.MEGABYTE
            raise InputError(f"a part of the workbook is larger than the limit of {size} MB; save it as CSV")
        return load_workbook(file, read_only=True, data_only=True, keep_links=False)


def _rows(sheet: Any) -> Iterator[Row]:
    """The rows that hold anything."""
    sheet.reset_dimensions()  # the size that a sheet claims is often wrong
    numbered, count = enumerate(sheet.iter_rows(), 1), 0
    while True:
        with _damage_reported():
            number, cells = next(((n, cells) for n, cells in numbered if cells or n > limits.SHEET_ROWS), (0, ()))
            texts = [_text(cell) if cell.value is not None else "" for cell in cells]
        count += len(texts)
        if not number:
            return
        if number > limits.SHEET_ROWS or len(texts) > limits.SHEET_COLUMNS or count > limits.SHEET_CELLS:
            raise InputError(
                f"a sheet is past the limit of {limits.SHEET_ROWS:,} rows, {limits.SHEET_COLUMNS:,} columns or "
                f"{limits.SHEET_CELLS:,} cells; delete its empty rows and columns, or save it as CSV"
            )
        if sum(map(len, texts)) > limits.RECORD_BYTES:
            yield Row(number, [], error=limits.RECORD_TOO_LARGE)
        elif "".join(texts).strip():
            yield Row(number, texts)


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.date):
        # Excel stores "Mar 2021" as its first day, and remembers only in the format that no day was typed.
        shown = _NOT_A_CODE.sub("", cell.number_format or "d").lower()
        return value.isoformat()[: 10 if "d" in shown or "y" not in shown else 7 if "m" in shown else 4]
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return _ESCAPED.sub(lambda code: chr(int(code[1], 16)), str(value)).replace("\r\n", "\n").replace("\r", "\n")


FORMAT = FileFormat("xlsx", recognises, split, sheets.read)
