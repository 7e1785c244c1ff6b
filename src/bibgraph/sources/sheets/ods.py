"""OpenDocument's .ods. All its sheets are one XML file, which streams once while the rows are kept on disk."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from bibgraph import limits
from bibgraph.errors import InputError
from bibgraph.sources.files.spill import spilled
from bibgraph.sources.sheets.workbook_cells import (
    Cells,
    Hidden,
    InputSheet,
    cell_text,
    check_sheet,
    damage_reported,
    opened_zip,
)
from bibgraph.system.streams import check_expansion

_OFFICE, _STYLE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "style", "table", "text")
)
_SHEET, _ROW, _SHEET_STYLE = f"{_TABLE}table", f"{_TABLE}table-row", f"{_STYLE}table-properties"
_COLUMN, _VISIBILITY = f"{_TABLE}table-column", f"{_TABLE}visibility"
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")
_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_MONTH_NAME = re.compile(r"[^\W\d]{3}")

_Events = Iterator[tuple[str, Any]]


@contextmanager
def sheets_of(file: IO[bytes]) -> Iterator[list[InputSheet]]:
    from lxml import etree

    sheets, hidden_styles, expansion = [], set(), _Expansion(file.seek(0, 2))
    with ExitStack() as stack:
        with damage_reported(), opened_zip(file).open("content.xml") as content:
            tags = (_SHEET, _ROW, _COLUMN, _SHEET_STYLE, *_CELLS)
            events = etree.iterparse(content, ("start", "end"), tag=tags, resolve_entities=False, remove_comments=True)
            for event, element in events:
                if element.tag == _SHEET_STYLE and element.get(f"{_TABLE}display") == "false":
                    hidden_styles.add(element.getparent().get(f"{_STYLE}name"))
                elif element.tag == _SHEET and event == "start":
                    if element.getroottree().docinfo.doctype:
                        raise InputError("the workbook has a DTD, which is not read; save it again")
                    is_visible = element.get(f"{_TABLE}style-name") not in hidden_styles
                    name, hidden = element.get(f"{_TABLE}name", ""), Hidden()
                    rows = spilled(_rows(events, element, expansion, hidden), tuple[int, list[str]])
                    sheets.append(InputSheet(name, is_visible, stack.enter_context(rows).__iter__, hidden))
        yield sheets


class _Expansion:
    """A cell or row can say that it repeats any number of times, which the size of the XML does not show."""

    def __init__(self, packed: int) -> None:
        self._packed, self._unpacked = packed, 0

    def add(self, size: int) -> None:
        self._unpacked += size
        check_expansion(self._unpacked, self._packed, "save it as CSV")


def _rows(events: _Events, sheet: Any, expansion: _Expansion, hidden: Hidden) -> Iterator[Cells]:
    """Up to the end of the sheet. Empty cells and rows count only once a filled one follows. Fills in `hidden`."""
    cells: list[str] = []
    rows = width = columns = 0
    for element in (element for event, element in events if event == "end"):
        if element is sheet:
            return
        if element.tag in _CELLS:
            start, width = width, width + _repeats(element, "columns")
            if text := _text(element):
                check_sheet(rows, width, 0)
                cells += [""] * (start - len(cells)) + [text] * (width - start)
        elif element.tag == _COLUMN:
            start, columns = columns, min(columns + _repeats(element, "columns"), limits.SHEET_COLUMNS)
            if element.get(_VISIBILITY, "visible") != "visible":
                hidden.columns.update(range(start + 1, columns + 1))
        elif element.tag == _ROW:
            start, rows = rows, rows + _repeats(element, "rows")
            if cells:
                check_sheet(rows, len(cells), 0)
                expansion.add((rows - start) * (len(cells) + sum(map(len, cells))))
                if (visibility := element.get(_VISIBILITY, "visible")) != "visible":
                    hidden.rows.update(range(start + 1, rows + 1))
                    hidden.filter = "a filter" if visibility == "filter" else hidden.filter
                yield from ((number + 1, cells) for number in range(start, rows))
            cells, width = [], 0
        element.clear()
        while element.getprevious() is not None:
            del element.getparent()[0]


def _repeats(element: Any, what: str) -> int:
    return max(1, int(element.get(f"{_TABLE}number-{what}-repeated", 1)))


def _text(cell: Any) -> str:
    # A comment's paragraphs are further down, so they are left out.
    shown = "\n".join(map(_paragraph, cell.iterchildren(f"{_TEXT}p", f"{_TEXT}h")))
    kind = cell.get(f"{_OFFICE}value-type")
    if kind == "date":
        return _date(cell.get(f"{_OFFICE}date-value", "")[:10], shown)
    if kind == "boolean":
        return cell.get(f"{_OFFICE}boolean-value", "").title() or shown
    if kind in ("float", "percentage", "currency") and not shown.startswith("#"):
        return cell_text(float(cell.get(f"{_OFFICE}value")))
    return shown or cell.get(f"{_OFFICE}string-value", "")


def _paragraph(element: Any) -> str:
    inner = "".join(_paragraph(child) + (child.tail or "") for child in element)
    return _SPACES.get(element.tag, element.text or "") + inner


def _date(stored: str, shown: str) -> str:
    """A date that was typed as "Mar 2021" is stored as the month's first day, and shown without the day."""
    numbers = re.findall("[0-9]+", shown)
    if {stored[:4], stored[2:4]}.isdisjoint(numbers):
        return stored
    parts = len(numbers) + bool(_MONTH_NAME.search(shown))
    return stored[: {1: 4, 2: 7}.get(parts, 10)]
