"""Answering one query in the format that was asked for, or sorted and paged for a browser. It runs in a worker."""

import codecs
import io
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from bibgraph.errors import OutputError, QueryError, shortened
from bibgraph.model.text import fold
from bibgraph.sparql.collection import Collection
from bibgraph.sparql.cross_tables import Grid
from bibgraph.sparql.evaluate import Answer
from bibgraph.sparql.mistakes import hints
from bibgraph.sparql.questions import is_empty
from bibgraph.sparql.results import Value, formatted, names_first, shown, table_of
from bibgraph.sparql.stored import Query
from bibgraph.system.spreadsheets import Cell, Sheet, write_workbook
from bibgraph.web.pages.answers import Table
from bibgraph.web.pages.page import PageLink, last_page
from bibgraph.web.server.grids import GridPage, page_of
from bibgraph.web.server.guide import unused_terms
from bibgraph.web.server.negotiation import (
    CSV,
    HTML,
    JSON,
    JSON_LD,
    N_TRIPLES,
    RDF_XML,
    TURTLE,
    XLSX,
    Refusal,
    negotiated,
)

ROWS_A_PAGE = 100
# No parameter of a stored query can begin with an underscore.
SORT, PAGE, BOM = "_sort", "_page", "_bom"
_SHEET_COLUMNS = 16_384


class View(NamedTuple):
    sort: str = ""  # a column, with a hyphen before it for the highest first
    page: int = 1
    has_names_first: bool = False


class SortHeading(NamedTuple):
    name: str
    href: str  # sorts by it, or reverses the order
    order: str  # ascending, descending or empty


class Rows(NamedTuple):
    """One page of an answer."""

    table: Table
    sparql: str


class Controls(NamedTuple):
    headings: list[SortHeading]
    pages: list[PageLink]
    page: int
    first_row: int
    share: str


def view_of(given: Mapping[str, str]) -> View:
    page = given.get(PAGE, "1")
    if not re.fullmatch("[1-9][0-9]{0,8}", page):
        raise Refusal(400, f"{PAGE} must be a whole number from 1, not {shortened(page, 40)}")
    return View(given.get(SORT, ""), int(page))


def rows_in_view(answer: Answer, view: View) -> Table:
    result = table_of(answer)
    rows = list(result.rows)
    if column := view.sort.removeprefix("-"):
        if column not in result.columns:
            raise QueryError(f"the result has no column {shortened(column, 40)} to sort by")
        rows.sort(key=lambda row: _sort_key(row[column]), reverse=view.sort != column)
        rows.sort(key=lambda row: row[column] in (None, ""))
    columns = tuple(names_first(result)) if view.has_names_first else result.columns
    start = _rows_before(view, len(rows))
    in_view = [tuple(row[name] for name in columns) for row in rows[start : start + ROWS_A_PAGE]]
    return Table(columns, in_view, len(rows), answer.is_graph, answer.notes)


def _rows_before(view: View, total: int) -> int:
    return (min(view.page, last_page(total, ROWS_A_PAGE)) - 1) * ROWS_A_PAGE


def controls(columns: Sequence[str], total: int, view: View, address: Callable[[Mapping[str, str]], str]) -> Controls:
    def link(sort: str, page: int) -> str:
        return address(({SORT: sort} if sort else {}) | ({PAGE: str(page)} if page > 1 else {}))

    headings = []
    for name in columns:
        order = {name: "ascending", f"-{name}": "descending"}.get(view.sort, "")
        headings.append(SortHeading(name, link(f"-{name}" if order == "ascending" else name, 1), order))
    last = last_page(total, ROWS_A_PAGE)
    page = min(view.page, last)
    targets = {"First": 1, "Previous": page - 1, "Next": page + 1, "Last": last}
    pages = [PageLink(text, link(view.sort, to)) for text, to in targets.items() if 1 <= to <= last and to != page]
    return Controls(headings, pages, page, (page - 1) * ROWS_A_PAGE + 1, link(view.sort, page))


def _sort_key(value: Value) -> tuple[bool, float, str]:
    """Numbers by size, and then text whatever its case and accents."""
    return (False, value, "") if isinstance(value, int | float) else (True, 0, fold(shown(value)))


TABLE_FORMATS = {
    "application/sparql-results+json": "json",
    "application/sparql-results+xml": "xml",
    CSV: "csv",
    "text/tab-separated-values": "tsv",
    JSON: "json",
    "application/xml": "xml",
    XLSX: "xlsx",
}
GRAPH_FORMATS = {
    TURTLE: "turtle",
    JSON_LD: "json",
    N_TRIPLES: "ntriples",
    RDF_XML: "xml",
    JSON: "json",
    CSV: "csv",
    XLSX: "xlsx",
}
_SUFFIXES = {TURTLE: "ttl", JSON_LD: "jsonld", N_TRIPLES: "nt", RDF_XML: "rdf"}


class WantedFormat(NamedTuple):
    accept: str
    format: str = ""  # a name from the tables above, which goes before the Accept header where it fits
    view: View = View()
    has_bom: bool = False  # Excel takes a CSV file for UTF-8 only if it begins with a byte order mark


class Content(NamedTuple):
    media_type: str
    body: bytes
    notes: tuple[str, ...]

    @property
    def suffix(self) -> str:
        return _SUFFIXES.get(self.media_type) or TABLE_FORMATS[self.media_type]


def formats_of(query: Query) -> dict[str, str]:
    return GRAPH_FORMATS if query.gives_graph else TABLE_FORMATS


def format_names(query: Query) -> list[str]:
    return sorted(set(formats_of(query).values()))


def as_written(text: str, collection: Collection) -> Answer:
    answer = collection.ask(text)
    unused = unused_terms(text, collection) if is_empty(answer) else ()
    return answer._replace(notes=(*hints(text, collection.tables.prefixes), *unused))


def respond(
    collection: Collection,
    question: Callable[[Collection], Answer],
    wanted: WantedFormat,
    prefixes: Mapping[str, str],
    as_grid: Callable[[Collection], Grid] | None = None,
) -> Content | Rows | GridPage:
    """A page and a workbook show the grid, if the question has one."""
    if as_grid and (media_type := _media_type(TABLE_FORMATS, wanted)) in (HTML, XLSX):
        grid = as_grid(collection)
        if media_type == XLSX:
            return _workbook(*grid.table(), grid.notes)
        return page_of(grid, _rows_before(wanted.view, len(grid.rows)), ROWS_A_PAGE)
    answer = question(collection)
    formats = GRAPH_FORMATS if answer.is_graph else TABLE_FORMATS
    media_type = _media_type(formats, wanted)
    if media_type == HTML:
        return Rows(rows_in_view(answer, wanted.view), answer.sparql)
    if media_type == XLSX:
        table = table_of(answer)
        return _workbook(table.columns, (list(row.values()) for row in table.rows), answer.notes)
    if media_type == N_TRIPLES:
        return Content(media_type, answer.content, answer.notes)
    mark = codecs.BOM_UTF8 if media_type == CSV and wanted.has_bom else b""
    return Content(media_type, mark + formatted(answer, formats[media_type], prefixes), answer.notes)


def _media_type(formats: Mapping[str, str], wanted: WantedFormat) -> str:
    named = next((media_type for media_type, name in formats.items() if name == wanted.format), None)
    return named or negotiated(wanted.accept, [*formats, HTML])


def _workbook(columns: Sequence[str], rows: Iterable[Sequence[Cell]], notes: tuple[str, ...]) -> Content:
    if len(columns) > _SHEET_COLUMNS:
        raise OutputError(f"a sheet holds at most {_SHEET_COLUMNS:,} columns; swap rows and columns, or take CSV")
    out = io.BytesIO()
    notices = write_workbook([Sheet("Answer", columns, rows)], out)
    return Content(XLSX, out.getvalue(), (*notes, *notices))
