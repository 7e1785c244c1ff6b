"""A query's answer as a page shows it: a table with links, and a chart where the table's shape suits one."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.sparql.evaluate import Answer, evaluate
from bibgraph.sparql.results import Value, formatted, shown, table_of
from bibgraph.web.pages.charts import MOST_BARS, Chart, bar_chart, timeline
from bibgraph.web.pages.page import PageLink, inside, outside, web_link

SHOWN_ROWS = 500


class Table(NamedTuple):
    """The start of an answer."""

    columns: tuple[str, ...]
    rows: list[tuple[Value, ...]]
    total: int
    is_graph: bool = False
    notes: tuple[str, ...] = ()


class Shown(NamedTuple):
    table: Table
    cells: list[list[PageLink]]
    numeric: list[bool]
    chart: Chart | None


def first_rows(answer: Answer) -> Table:
    result = table_of(answer)
    rows = [tuple(row.values()) for row in result.rows[:SHOWN_ROWS]]
    return Table(result.columns, rows, len(result.rows), answer.is_graph, answer.notes)


def table_and_csv(store: Path, text: str, limit: int, base: str) -> tuple[Table, bytes]:
    """This runs in a worker."""
    answer = evaluate(store, text, limit, base)
    return first_rows(answer), formatted(answer, "csv")


def show(table: Table, catalogue: Catalogue, base: str) -> Shown:
    addresses = {value for row in table.rows for value in row if isinstance(value, str) and outside(value)}
    known = catalogue.targets(addresses)
    links = {
        address: PageLink(
            web_link(address.removeprefix(base) or address).text,
            inside(known[address].page) if address in known else _own_page(address, catalogue, base) or address,
        )
        for address in addresses
    }
    numeric = [_is_numeric([row[n] for row in table.rows]) for n in range(len(table.columns))]
    cells = [[_cell(value, name, links) for value, name in zip(row, table.columns, strict=True)] for row in table.rows]
    return Shown(table, cells, numeric, chart_of(table, cells, numeric))


def _own_page(address: str, catalogue: Catalogue, base: str) -> str:
    """The page of a part of a work, or a page's own address."""
    path = address.removeprefix(base)
    return inside(path) if catalogue.entry(path.partition("#")[0]) else ""


def _cell(value: Value, column: str, links: dict[str, PageLink]) -> PageLink:
    if isinstance(value, str) and value in links:
        return links[value]
    return PageLink(f"{value:,}" if type(value) is int and "year" not in column.lower() else shown(value))


def _is_numeric(values: Sequence[Value]) -> bool:
    present = [value for value in values if value is not None]
    return bool(present) and all(type(value) in (int, float) for value in present)


def chart_of(
    table: Table, cells: list[list[PageLink]], numeric: list[bool], filters: Mapping[str, str] | None = None
) -> Chart | None:
    """Years with counts make a timeline. Names with amounts make bars, if they are few or come ranked."""
    years = [n for n, name in enumerate(table.columns) if numeric[n] and "year" in name.lower()]
    for n, name in enumerate(table.columns):
        amounts = [value for row in table.rows if isinstance(value := row[n], int | float) and 0 <= value < 1e300]
        if numeric[n] and n not in years and name.lower() != "position" and len(amounts) == len(table.rows) > 1:
            break
    else:
        return None
    if years and len(table.columns) == 2:
        keys = [row[years[0]] for row in table.rows]
        counts = {
            year: amount
            for year, amount in zip(keys, amounts, strict=True)
            if isinstance(amount, int) and (year is None or (isinstance(year, int) and 0 <= year <= 9999))
        }
        return timeline(counts, filters) if len(counts) == table.total else None
    if all(numeric) or (table.total > MOST_BARS and amounts != sorted(amounts, reverse=True)):
        return None
    labels = [_label([cell for cell, skip in zip(row, numeric, strict=True) if not skip]) for row in cells[:MOST_BARS]]
    if len(set(labels)) <= len(labels) // 2:
        return None
    part = f", for the first {MOST_BARS} of {table.total:,} rows" if table.total > MOST_BARS else ""
    return bar_chart(
        zip(labels, amounts, (_href(row[n]) for row in cells), strict=False), f"The column “{name}”{part}."
    )


def _href(cell: PageLink) -> str:
    return cell.href or next((wider.href for wider in cell.matched), "")


def _is_address(cell: PageLink) -> bool:
    return bool(cell.href) and "/" in cell.text and " " not in cell.text


def _label(cells: list[PageLink]) -> PageLink:
    """A row's first words, leading where its first link leads."""
    texts = [cell.text for cell in sorted(cells, key=_is_address) if cell.text]
    return PageLink(texts[0] if texts else "none", next((cell.href for cell in cells if cell.href), ""))
