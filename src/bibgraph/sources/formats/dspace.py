"""DSpace's exports.

Its CSV has a column for each term and language, as `dc.title[en]`, and `||` between the values of a cell.

Its Simple Archive Format has a folder for each item, with the record in several files, and the deposited files. One of
those can be a sheet or a bibliography, and can be under embargo, so they must never be read as records.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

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

NAME = "dspace"

_TITLE = re.compile(r"(?:dc|dcterms)[.:]title ?(?:\[[^\[\]]{0,20}\])?", re.I)

RECORD = "dublin_core.xml"
HANDLE = "handle"
DEPOSITED = "a file of a DSpace item"

_PART = re.compile(rf"metadata_[\w-]+\.xml|{HANDLE}")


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
            yield entry._replace(format=NAME)


def read(content: bytes, reading: Reading) -> Work:
    cells, day_first = labelled_cells(content, reading)
    for label, text in cells:
        if len(text) > limits.FIELD_CHARACTERS:
            raise RecordError(f"{label}: {limits.FIELD_TOO_LONG}; shorten it")
    values = (
        (label, value, label.partition("[")[2].rstrip("] ")) for label, text in cells for value in text.split("||")
    )
    return work_of_terms(values, reading, day_first)


class Items(NamedTuple):
    parts: dict[PurePath, list[PurePath]]  # for each item's dublin_core.xml: the files that hold the rest of its record
    deposited: set[PurePath]


def items_among(paths: Iterable[PurePath]) -> Items:
    """The items among the files of a folder tree or an archive."""
    known = set(paths)
    parts: dict[PurePath, list[PurePath]] = {path: [] for path in known if path.name == RECORD}
    # A folder of exports can have one file of that name among others. An item's folder lists its contents.
    folders = {path.parent for path in parts if not known.isdisjoint(map(path.with_name, ("contents", HANDLE)))}
    deposited = set()
    for path in sorted(known - parts.keys()) if parts else ():
        if is_part(path) and path.with_name(RECORD) in parts:
            parts[path.with_name(RECORD)].append(path)
        elif not folders.isdisjoint(path.parents):
            deposited.add(path)
    return Items(parts, deposited)


def is_part(path: PurePath) -> bool:
    return bool(_PART.fullmatch(path.name))


def handle_entry(content: bytes) -> Entry:
    handle = escape(content[:200].decode("utf-8-sig", "replace").strip())
    return Entry(None, None, f'<dcvalue element="identifier">{handle and "hdl:" + handle}</dcvalue>'.encode())


def as_one_record(entries: list[Entry]) -> Iterator[Entry]:
    """From the XML reader's entries for an item's files, those of dublin_core.xml first."""
    yield from (entry for entry in entries if entry.error or entry.warning)
    if entries and not any(entry.error for entry in entries):
        content = b"".join(entry.content for entry in entries)
        yield Entry(entries[0].line, None, b"\n<dublin_core>%b</dublin_core>" % content)
