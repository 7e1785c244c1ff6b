"""CSV files and workbooks in which text stays text: a spreadsheet opens them without running any of it."""

import csv
import io
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import IO, Any, NamedTuple

from bibgraph import limits
from bibgraph.errors import OutputError

Cell = str | int | float | None

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(text: str) -> str:
    """Spreadsheets take a leading apostrophe to mean that the rest is text, not a formula."""
    return "'" + text if text.lstrip(" ").startswith(FORMULA_STARTS) else text


def without_guard(text: str) -> str:
    """The text without the apostrophe that `as_text`, or another program's export, put before it."""
    return text[1:] if text.startswith("'") and text[1:].lstrip().startswith(FORMULA_STARTS) else text


def csv_lines(rows: Iterable[Iterable[Cell]]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return out.getvalue()


_CELL_CHARACTERS = 32_767
_NO_CLOCK = datetime(2000, 1, 1)
_WIDE = ("title", "citation", "name", "authors", "source title", "work", "measure", "fact")


class Sheet(NamedTuple):
    name: str
    headings: Sequence[str]
    rows: Iterable[Sequence[Cell]]
    notes: Sequence[str] = ()  # lines above the headings
    chart: bool = False  # of the second column by the first


def write_workbook(sheets: Iterable[Sheet], out: IO[bytes]) -> list[str]:
    """Gives notices for the user."""
    from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

    from openpyxl import Workbook
    from openpyxl.writer.excel import ExcelWriter

    workbook, cut = Workbook(write_only=True), 0
    workbook.properties.created = workbook.properties.modified = _NO_CLOCK
    workbook.properties.creator = "bibgraph"
    for sheet in sheets:
        cut += _add_sheet(workbook.create_sheet(sheet.name), sheet)
    # openpyxl dates each member of the archive by the clock, so they are copied.
    with tempfile.TemporaryFile() as dated, tempfile.TemporaryFile() as undated:
        ExcelWriter(workbook, ZipFile(dated, "w")).save()
        with ZipFile(dated) as source, ZipFile(undated, "w") as copy:
            for member in source.infolist():
                same = ZipInfo(member.filename)
                same.compress_type, same.file_size = ZIP_DEFLATED, member.file_size
                with source.open(member) as reading, copy.open(same, "w") as writing:
                    shutil.copyfileobj(reading, writing)
        undated.seek(0)
        shutil.copyfileobj(undated, out)
    return (
        [f"cells cut at Excel's limit of {_CELL_CHARACTERS:,} characters: {cut:,}; CSV has them whole"] if cut else []
    )


def _add_sheet(worksheet: Any, sheet: Sheet) -> int:
    """Gives the number of cells that were cut."""
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    cut = 0

    def cell(value: Cell, bold: bool = False) -> Any:
        nonlocal cut
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        if len(value) > _CELL_CHARACTERS:
            value, cut = value[: _CELL_CHARACTERS - 3].rsplit("; ", 1)[0] + "; …", cut + 1
        made = WriteOnlyCell(worksheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        made.data_type = "s"  # never a formula or an error
        if bold:
            made.font = Font(bold=True)
        return made

    for number, heading in enumerate(sheet.headings, 1):
        worksheet.column_dimensions[get_column_letter(number)].width = 50 if heading.lower() in _WIDE else 16
    first = last = len(sheet.notes) + 1
    worksheet.freeze_panes = f"A{first + 1}"
    for note in sheet.notes:
        worksheet.append([cell(note)])
    worksheet.append([cell(heading, bold=True) for heading in sheet.headings])
    for last, row in enumerate(sheet.rows, first + 1):
        if last > limits.SHEET_ROWS:
            raise OutputError(f"a sheet holds at most {limits.SHEET_ROWS:,} rows; narrow the question, or take CSV")
        worksheet.append([cell(value) for value in row])
    if sheet.chart and last > first:
        worksheet.add_chart(
            _chart(worksheet, sheet, first, last), f"{get_column_letter(len(sheet.headings) + 2)}{first}"
        )
    return cut


def _chart(worksheet: Any, sheet: Sheet, first: int, last: int) -> Any:
    from openpyxl.chart import BarChart, Reference

    chart: Any = BarChart()
    chart.title, chart.legend, chart.varyColors = sheet.name, None, False
    chart.x_axis.delete = chart.y_axis.delete = False
    chart.add_data(Reference(worksheet, min_col=2, min_row=first, max_row=last), titles_from_data=True)
    chart.set_categories(Reference(worksheet, min_col=1, min_row=first + 1, max_row=last))
    return chart
