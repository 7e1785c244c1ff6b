"""The query `cross` as a grid on a page, and the links from its cells to their works."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.errors import shortened
from bibgraph.model.facets import Facet
from bibgraph.sparql.collection import Collection
from bibgraph.sparql.cross_tables import Grid, Heading, under_heading, value_name
from bibgraph.sparql.evaluate import Answer
from bibgraph.sparql.narrowing import facet_named
from bibgraph.sparql.questions import answer
from bibgraph.sparql.stored import Query
from bibgraph.web.pages.page import PageLink

ONLY = "_only"
"""FACET=VALUE, as a row or column of `cross` has them. It can be repeated, which a facet's own parameter cannot."""
MOST_COLUMNS = 60


class GridPage(NamedTuple):
    """Some rows of a grid, and its largest columns. The totals are those of the whole grid."""

    grid: Grid
    total: int  # of rows
    total_columns: int


class Line(NamedTuple):
    name: str
    cells: list[PageLink]  # the last is the total


def page_of(grid: Grid, start: int, count: int) -> GridPage:
    rows, columns = grid.rows[start : start + count], grid.columns[:MOST_COLUMNS]
    if len(grid.columns) > MOST_COLUMNS:
        # Years stand in order, so the first are not those with most works.
        largest = set(sorted(grid.columns, key=lambda column: -column.works)[:MOST_COLUMNS])
        columns = [column for column in grid.columns if column in largest]
    pairs = ((row.value, column.value) for row in rows for column in columns)
    cells = {pair: grid.cells[pair] for pair in pairs if pair in grid.cells}
    return GridPage(grid._replace(rows=rows, columns=columns, cells=cells), len(grid.rows), len(grid.columns))


def lines_of(grid: Grid, values: Mapping[str, str]) -> list[Line]:
    """The rows and then the totals. `values` are the parameters that the grid was asked with."""
    narrowing = [(name, value) for name, value in values.items() if value and name not in ("rows", "columns")]

    def cell(works: int, row: Heading | None, column: Heading | None) -> PageLink:
        sides = {"rows": row, "columns": column}
        only = dict.fromkeys((ONLY, f"{values[side]}={under.value}") for side, under in sides.items() if under)
        return PageLink(f"{works:,}", f"works?{urlencode([*narrowing, *only])}#result" if works else "")

    def line(row: Heading) -> Line:
        cells = [cell(grid.cells.get((row.value, column.value), 0), row, column) for column in grid.columns]
        return Line(row.name, [*cells, cell(row.works, row, None)])

    totals = [*(cell(column.works, None, column) for column in grid.columns), cell(grid.works, None, None)]
    return [*map(line, grid.rows), Line("Total", totals)]


def answer_within(collection: Collection, query: Query, values: Mapping[str, str], only: Sequence[str]) -> Answer:
    """The answer for the works under all of these headings."""
    pairs = (heading.partition("=") for heading in only)
    conditions = [under_heading(facet_named(collection.tables, name), value) for name, _, value in pairs]
    return answer(collection, query, values, conditions)


def heading_in_words(heading: str, facets: Mapping[str, Facet], catalogue: Catalogue) -> str:
    name, _, value = heading.partition("=")
    if not (facet := facets.get(name)):
        return shortened(heading)
    thing = catalogue.thing(value)
    called = catalogue.class_labels.get(value) or thing.one("unit_name") or thing.name or value_name(facet, value)
    return f"{facet.label}: {shortened(called)}"
