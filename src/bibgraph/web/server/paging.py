"""A result in a browser: sorted by any column, a page at a time. The server does both, so they cover every row."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from bibgraph.errors import QueryError, shortened
from bibgraph.model.text import fold
from bibgraph.sparql.evaluate import Answer
from bibgraph.sparql.results import Value, names_first, shown, table_of
from bibgraph.web.pages.answers import Table
from bibgraph.web.pages.page import PageLink, last_page
from bibgraph.web.server.negotiation import Refusal

ROWS_A_PAGE = 100
# No parameter of a stored query can begin with an underscore.
SORT, PAGE = "_sort", "_page"


class View(NamedTuple):
    sort: str = ""  # a column, with a hyphen before it for the highest first
    page: int = 1
    has_names_first: bool = False


class SortHeading(NamedTuple):
    name: str
    href: str  # sorts by it, or reverses the order
    order: str  # ascending, descending or empty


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
    start = (min(view.page, last_page(len(rows), ROWS_A_PAGE)) - 1) * ROWS_A_PAGE
    in_view = [tuple(row[name] for name in columns) for row in rows[start : start + ROWS_A_PAGE]]
    return Table(columns, in_view, len(rows), answer.is_graph, answer.notes)


def controls(table: Table, view: View, address: Callable[[Mapping[str, str]], str]) -> Controls:
    def link(sort: str, page: int) -> str:
        return address(({SORT: sort} if sort else {}) | ({PAGE: str(page)} if page > 1 else {}))

    headings = []
    for name in table.columns:
        order = {name: "ascending", f"-{name}": "descending"}.get(view.sort, "")
        headings.append(SortHeading(name, link(f"-{name}" if order == "ascending" else name, 1), order))
    last = last_page(table.total, ROWS_A_PAGE)
    page = min(view.page, last)
    targets = {"First": 1, "Previous": page - 1, "Next": page + 1, "Last": last}
    pages = [PageLink(text, link(view.sort, to)) for text, to in targets.items() if 1 <= to <= last and to != page]
    return Controls(headings, pages, page, (page - 1) * ROWS_A_PAGE + 1, link(view.sort, page))


def _sort_key(value: Value) -> tuple[bool, float, str]:
    """Numbers by size, and then text whatever its case and accents."""
    return (False, value, "") if isinstance(value, int | float) else (True, 0, fold(shown(value)))
