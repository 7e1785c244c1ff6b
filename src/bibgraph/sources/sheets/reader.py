"""From a sheet's rows to entries, each with what the whole sheet shows about its columns, and from each to a work."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count

import msgspec

from bibgraph.config.tables import Tables
from bibgraph.errors import RecordError, shortened
from bibgraph.model.dates import day_comes_first
from bibgraph.model.work import Work
from bibgraph.sources.files.spill import spilled
from bibgraph.sources.flat.record import DATES, FIELDS, PEOPLE, UNREAD, FieldTarget, FlatRecord, label_key
from bibgraph.sources.flat.to_work import work_of
from bibgraph.sources.interface import Entry
from bibgraph.sources.parts import NOT_FINDABLE
from bibgraph.sources.reading import Reading
from bibgraph.sources.sheets.not_works import StaffListCheck, has_only_figures, total_label, unlabelled_totals
from bibgraph.sources.sheets.rows import (
    IDENTIFYING,
    LISTS,
    RANKS,
    Column,
    LabelledRow,
    Row,
    column_aliases,
    columns_of,
    header_score,
    known_cells,
    surely_in_place,
)
from bibgraph.system.spreadsheets import without_guard


def entries_of(
    rows: Iterator[Row], tables: Tables, *, counted: bool, sheet: int | None = None, unread: Sequence[str] = ()
) -> Iterator[Entry]:
    """`rows` begin with the header. `counted` says that the length of a row shows whether its cells are in place."""
    orders: dict[str, set[bool]] = {}
    semicolons: set[str] = set()
    has_fuller_rows = may_have_totals = False
    staff_list = StaffListCheck()

    def with_clues_noted() -> Iterator[LabelledRow]:
        nonlocal has_fuller_rows, may_have_totals
        for record in _records(rows, tables, counted):
            staff_list.add(record)
            has_fuller_rows = has_fuller_rows or len(known_cells(record)) > 1
            may_have_totals = may_have_totals or has_only_figures(record)
            for label, field, _, text in record.cells:
                if (field in DATES or field not in FIELDS) and (order := day_comes_first(text)) is not None:
                    orders.setdefault(label, set()).add(order)
                elif field in LISTS and ";" in text:
                    semicolons.add(label)
            yield record

    with spilled(with_clues_noted(), LabelledRow) as records:
        staff_list.refuse_if_staff(sheet)
        day_first = {label: next(iter(found)) for label, found in orders.items() if len(found) == 1}
        totals = unlabelled_totals(records) if may_have_totals else set()
        for record in records:
            if record.line in totals:
                record.error = "the row counts or adds up the rows above, so it is a total, not a work; remove it"
            record.day_first, record.with_semicolons = day_first, sorted(semicolons)
            record.has_fuller_rows = has_fuller_rows
            record.cells += [(name, "", 0, name) for name in unread]
            yield Entry(record.line, sheet, msgspec.msgpack.encode(record), record.error)


def _records(rows: Iterable[Row], tables: Tables, counted: bool) -> Iterator[LabelledRow]:
    columns: list[Column] = []
    aliases, first_heading = column_aliases(tables)[0], ""
    for row in rows:
        if row.error:
            yield LabelledRow(row.line, [], error=row.error)
            continue
        first = label_key(next(cell for cell in row.cells if cell.strip()))
        # Exports that were joined have a header each.
        if not columns or ((first == first_heading or first in aliases) and _is_header_again(row, tables)):
            columns, first_heading = columns_of(row.cells, tables), first
            continue
        cells, doubted = row.cells, None
        longer = any(cell.strip() for cell in cells[len(columns) :])
        # A person leaves out the empty cells at the end of a row. A database, with its many columns, does not.
        if counted and (longer or (len(cells) < len(columns) > 20 and cells[-1].strip())):
            cells, doubted = surely_in_place(columns, cells)
            if not any(c.target.field in IDENTIFYING and text for c, text in zip(columns, cells, strict=True)):
                fault = f"the row has {len(row.cells)} cells and the header {len(columns)}"
                yield LabelledRow(row.line, [], error=f"{fault}; put quotes round a cell that holds the separator")
                continue
        named = chain(columns, (Column(f"column {place}", UNREAD) for place in count(len(columns) + 1)))
        filled = [(label, *target, text) for (label, target), text in zip(named, cells, strict=False) if text]
        yield LabelledRow(row.line, filled, doubted=doubted)


def _is_header_again(row: Row, tables: Tables) -> bool:
    filled = sum(bool(cell.strip()) for cell in row.cells)
    return header_score(row.cells, tables, len(row.cells) == 1) >= min(filled, 3)


# Excel's two ways to keep leading zeros.
_AS_TYPED = re.compile(r'="([^"]*)"|\'([0-9][0-9X-]*)')

_DECODER = msgspec.msgpack.Decoder(LabelledRow)


def _decoded(content: bytes, reading: Reading) -> LabelledRow:
    record = _DECODER.decode(content)
    if record.doubted:
        fault = f"the row and the header differ in length, so its cells {record.doubted} may be out of place"
        reading.warn("uneven-row", "", "", f"{fault}; published without them; give every row the header's columns")
    return record


def _unguarded(text: str) -> str:
    if text[0] not in "='":
        return text
    typed = _AS_TYPED.fullmatch(text)
    return typed[typed.lastindex or 0] if typed else without_guard(text)


def labelled_cells(content: bytes, reading: Reading) -> tuple[list[tuple[str, str]], dict[str, bool]]:
    """An entry's headings and cells, and by heading whether the column's dates have the day first."""
    record = _decoded(content, reading)
    return [(label, _unguarded(text)) for label, _, _, text in record.cells], record.day_first


def read_row(content: bytes, reading: Reading) -> Work | None:
    record = _decoded(content, reading)
    cells = {label: text for label, _, _, text in record.cells}
    if cells.get("state") in ("draft", "registered") and "doi" in cells:
        reading.unmapped.add(NOT_FINDABLE)  # in the sheet that DataCite's Fabrica exports
        return None
    if label := total_label(record):
        raise RecordError(f"the row {shortened(label)} is a total or a rule, not a work; remove it")
    if has_only_figures(record) and any(field in ("title", "doi") for field, _ in known_cells(record)):
        message = "the row has only numbers; published as a work; remove it if it is a total"
        reading.warn("only-numbers", "", "", message)
    elif record.has_fuller_rows and [field for field, _ in known_cells(record)] == ["title"]:
        message = "the row has only a title, and others have more; published as a work; remove it if it is a heading"
        reading.warn("only-title", "title", "", message)
    flat = FlatRecord("spreadsheet", reading)
    flat.day_first, flat.with_semicolons = record.day_first, record.with_semicolons
    lists: dict[str, tuple[int, str]] = {}
    for label, field, rank, text in sorted(record.cells, key=lambda cell: cell[2]):
        if text == "0" and field in ("doi", "url"):
            continue  # Web of Science exports its links as formulas, with this for their result
        text, target = _unguarded(text), FieldTarget(field, rank)
        if field in PEOPLE and field != "group-authors" and text.strip():
            # Two columns for the same people are two spellings of one list.
            alias, used = lists.setdefault(field, (rank // RANKS, label))
            if alias != rank // RANKS:
                label, target = f"{label} (beside {used})", UNREAD
        flat.add(target, label, text)
    return work_of(flat)
