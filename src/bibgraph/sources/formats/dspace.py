"""DSpace's CSV has a column for each term and language, as `dc.title[en]`, and `||` between the values of a cell."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from bibgraph import limits
from bibgraph.config.tables import Tables
from bibgraph.errors import RecordError
from bibgraph.model.work import Work
from bibgraph.sources.formats.dublin_core import work_of_terms
from bibgraph.sources.interface import Entry
from bibgraph.sources.reading import Reading
from bibgraph.sources.sheets import reader as sheet_reader
from bibgraph.sources.sheets.reader import labelled_cells
from bibgraph.sources.sheets.rows import Row, columns_of

_TITLE = re.compile(r"(?:dc|dcterms)[.:]title ?(?:\[[^\[\]]{0,20}\])?", re.I)


def is_header(cells: Sequence[str], tables: Tables) -> bool:
    """A library whose columns.toml names the title's column has chosen to read the file as a sheet."""
    titles = [cell for cell in cells if _TITLE.fullmatch(cell.strip())]
    return bool(titles) and not any(column.target.field for column in columns_of(titles, tables))


def entries_of(rows: Iterator[Row], tables: Tables, counted: bool, sheet: int | None) -> Iterator[Entry]:
    """`rows` begin with the header. Exports that were joined have a header each."""
    headers = 0

    def export(row: Row) -> int:
        nonlocal headers
        headers += is_header(row.cells, tables)
        return headers

    for _, part in groupby(rows, export):
        for entry in sheet_reader.entries_of(part, tables, counted=counted, sheet=sheet):
            yield entry._replace(format="dspace")


def read(content: bytes, reading: Reading) -> Work:
    cells, day_first = labelled_cells(content, reading)
    for label, text in cells:
        if len(text) > limits.FIELD_CHARACTERS:
            raise RecordError(f"{label}: {limits.FIELD_TOO_LONG}; shorten it")
    values = (
        (label, value, label.partition("[")[2].rstrip("] ")) for label, text in cells for value in text.split("||")
    )
    return work_of_terms(values, reading, day_first)
