"""Rows under a header. Most are a sheet's, but a producer with a fixed layout has a reader of its own."""

from collections.abc import Iterator, Sequence
from itertools import chain

from bibgraph.config.tables import Tables
from bibgraph.sources.formats import dspace, metacan
from bibgraph.sources.interface import Entry
from bibgraph.sources.sheets import reader as sheet_reader
from bibgraph.sources.sheets import rows as sheet_rows
from bibgraph.sources.sheets.rows import Row


def header_among(rows: Sequence[Row], tables: Tables) -> tuple[int, int]:
    """The score and the index of the best header in the first rows that hold anything."""
    for place, row in enumerate(rows):
        if metacan.is_header(row.cells) or dspace.is_header(row.cells, tables):
            return len(row.cells), place
    return sheet_rows.header_among(rows, tables)


def entries_of(
    rows: Iterator[Row], tables: Tables, *, counted: bool, sheet: int | None = None, unread: Sequence[str] = ()
) -> Iterator[Entry]:
    """`rows` begin with the header. `counted` says that the length of a row shows whether its cells are in place."""
    header = next(rows)
    if metacan.is_header(header.cells):
        return metacan.entries_of(header.cells, rows, counted, sheet)
    if dspace.is_header(header.cells, tables):
        return dspace.entries_of(chain([header], rows), tables, counted, sheet)
    return sheet_reader.entries_of(chain([header], rows), tables, counted=counted, sheet=sheet, unread=unread)
