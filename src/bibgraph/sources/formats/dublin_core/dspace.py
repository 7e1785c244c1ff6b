"""DSpace's CSV: a column for each term and language, as `dc.title[en]`, and `||` between the values of a cell."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from bibgraph import limits
from bibgraph.config.tables import Tables
from bibgraph.errors import RecordError
from bibgraph.model.work import Work
from bibgraph.sources.formats.dublin_core.works import work_of_terms
from bibgraph.sources.formats.sheets import entries as sheet_entries
from bibgraph.sources.formats.sheets.header import columns_of
from bibgraph.sources.formats.sheets.rows import Row
from bibgraph.sources.formats.sheets.works import labelled_cells
from bibgraph.sources.interface import Entry
from bibgraph.sources.reading import Reading

NAME = "dspace"

_TITLE = re.compile(r"(?:dc|dcterms)[.:]title ?(?:\[[^\[\]]{0,20}\])?", re.I)
# A controlled value is followed by its authority key and a confidence, as in `Tester, Ada::5d1c::600`.
_AUTHORITY = re.compile(r"::(?:virtual::)?[^\s:]{1,200}(?::[^\s:]{1,200})?::-?[0-9]{1,3}\s*\Z")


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
        for entry in sheet_entries.entries_of(part, tables, counted=counted, sheet=sheet):
            yield entry._replace(format=NAME)


def read(content: bytes, reading: Reading) -> Work:
    cells, day_first = labelled_cells(content, reading)
    for label, text in cells:
        if len(text) > limits.FIELD_CHARACTERS:
            raise RecordError(f"{label}: {limits.FIELD_TOO_LONG}; shorten it")
    values = (
        (label, _AUTHORITY.sub("", value), label.partition("[")[2].rstrip("] "))
        for label, text in cells
        for value in text.split("||")
    )
    return work_of_terms(values, reading, day_first)
