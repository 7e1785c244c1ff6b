"""From one row of a sheet to a work."""

import re

import msgspec

from bibgraph.errors import RecordError, shortened
from bibgraph.model.work import Work
from bibgraph.sources.flat.record import PEOPLE, FieldTarget, FlatRecord
from bibgraph.sources.flat.to_work import work_of
from bibgraph.sources.formats.sheets.header import (
    RANKS,
    UNREAD,
)
from bibgraph.sources.formats.sheets.rows import LabelledRow, known_cells
from bibgraph.sources.formats.sheets.totals import has_only_figures, total_label
from bibgraph.sources.parts import NOT_FINDABLE
from bibgraph.sources.reading import Reading
from bibgraph.system.safe_csv import without_guard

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
