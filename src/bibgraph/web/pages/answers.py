"""A query's answer as a page shows it: a table in a reader's words, with links, and a chart where one suits."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.model.facets import NOT_STATED, facets_of
from bibgraph.model.iso_codes import country_name
from bibgraph.sparql.cross_tables import value_name
from bibgraph.sparql.evaluate import evaluate
from bibgraph.sparql.results import Value, as_csv, columns_and_rows, shown
from bibgraph.web.pages.charts import MOST_BARS, Chart, bar_chart, timeline
from bibgraph.web.pages.page import ROOT, PageLink, explore_link, in_words, inside, outside, web_link
from bibgraph.web.pages.predictions import label_in_words, predictor_in_words, question_in_words

SHOWN_ROWS = 500


class Table(NamedTuple):
    """The start of an answer."""

    columns: tuple[str, ...]
    rows: list[tuple[Value, ...]]
    total: int
    is_graph: bool = False
    notes: tuple[str, ...] = ()


class AnswerTable(NamedTuple):
    table: Table
    cells: list[list[PageLink]]
    numeric: list[bool]
    chart: Chart | None


def table_and_csv(store: Path, text: str, limit: int, base: str) -> tuple[Table, bytes]:
    """This runs in a worker."""
    answer = evaluate(store, text, limit, base)
    columns, rows = columns_and_rows(answer)
    return Table(columns, rows[:SHOWN_ROWS], len(rows), answer.is_graph, answer.notes), as_csv(columns, rows)


def show(table: Table, catalogue: Catalogue, base: str) -> AnswerTable:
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
    return AnswerTable(table, cells, numeric, chart_of(table, cells, numeric))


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


_FACETS = facets_of(())
# For a query that counts works: the column that says which, and Explore's filter for it.
_FILTERS = {
    "by-year": ("year", "year"),
    "open-access-by-year": ("year", "year"),
    "open-access": ("status", "access"),
    "by-type": ("name", "type"),
    "by-author-name": ("name", "author-name"),
    "by-author": ("person", "person"),
    "by-staff": ("staff", "staff"),
    "by-unit": ("unit", "unit"),
    "by-venue": ("venue", "venue"),
    "by-institution": ("institution", "institution"),
    "linked-institutions": ("institution", "institution"),
    "by-topic": ("topic", "topic"),
    "funders": ("funder", "funder"),
    "coverage": ("fact", "has"),
    "by-country": ("country", "country"),
    "licenses": ("license", "license"),
}
_NAME_FILTERS = {"institution": "affiliation-name", "funder": "funder-name"}
_STATUSES = {"open": {"open": "yes"}, "closed": {"access": "closed"}, "not_stated": {"access": NOT_STATED}}
# The query `coverage` has words of its own for some facts.
_FACT_CODES = {"DOI": "doi", "an ORCID": "orcid", "a ROR id": "ror", "a citation link": "citation-link"}
# Other pages have other counts under these names, so these say what they count.
_MEASURES = {
    "venues": "venues in which works appeared, without their series",
    "grants": "awards that records name",
    "references": "entries in reference lists, without cited works that a source gives only as ids",
}
_MEASURED = {
    "works": explore_link(),
    "open access": explore_link(open="yes"),
    "with a funder": explore_link(has="funder"),
    "retracted": explore_link(notice="retracted"),
    "retracted works": explore_link(notice="retracted"),
}
_HEADINGS = {"orcid": "ORCID", "doi": "DOI", "venue_name": "Venue", "funder_name": "Funder", "license": "Licence"}
_PREDICTION_WORDS: dict[str, Callable[[str], str]] = {
    "facet": question_in_words,
    "predictor": predictor_in_words,
    "label": label_in_words,
    "status": in_words,
}


def in_readers_words(answer: AnswerTable, query: str, catalogue: Catalogue) -> AnswerTable:
    table = answer.table
    rows = [dict(zip(table.columns, cells, strict=True)) for cells in answer.cells]
    numeric = dict(zip(table.columns, answer.numeric, strict=True))
    addresses = [name for name in table.columns if _are_addresses([row[name] for row in rows])]
    for row, given in zip(rows, table.rows, strict=True):
        values = dict(zip(table.columns, given, strict=True))
        _put_in_words(row)
        _link_names(row, addresses)
        if query == "by-type" and {"type", "name"} <= row.keys():
            row["name"] = PageLink(catalogue.class_labels.get(str(values["type"]), row["name"].text))
        if query == "open-access" and "status" in row:
            row["status"] = PageLink(value_name(_FACETS["access"], row["status"].text))
        if query in ("overview", "totals") and len(row) == 2:
            _link_measure(row)
        elif query in _FILTERS and {_FILTERS[query][0], "works"} <= row.keys():
            _link_counts(row, values, *_FILTERS[query], catalogue)
    texts = [name for name in table.columns if name not in addresses and not numeric[name]]
    figures = [name for name in table.columns if numeric[name]]
    order = list(dict.fromkeys((*texts[:1], *figures, *texts, *addresses))) if rows else list(table.columns)
    arranged = table._replace(
        columns=tuple(_HEADINGS.get(name) or in_words(name) for name in order),
        rows=[tuple(values[table.columns.index(name)] for name in order) for values in table.rows],
    )
    cells, is_numeric = [[row[name] for name in order] for row in rows], [numeric[name] for name in order]
    years: dict[str, str] | None = {} if query == "by-year" else None
    chart = _open_share(table) if query == "open-access-by-year" else chart_of(arranged, cells, is_numeric, years)
    return AnswerTable(arranged, cells, is_numeric, chart)


def _open_share(table: Table) -> Chart | None:
    """None if the library's own query of that name has other columns."""
    works: dict[int | None, int] = {}
    parts: dict[int | None, int] = {}
    for row in table.rows:
        match dict(zip(table.columns, row, strict=True)):
            case {"year": int() | None as year, "works": int(count), "open": int(part)} if 0 <= (year or 0) <= 9999:
                works[year], parts[year] = count, part
            case _:
                return None
    chart = timeline(works, {"open": "yes"}, parts)
    return chart and chart._replace(note=f"The coloured part of a year’s works is open, by any route. {chart.note}")


def _are_addresses(cells: list[PageLink]) -> bool:
    return any(cell.href for cell in cells) and all(cell.href or not cell.text for cell in cells)


def _put_in_words(row: dict[str, PageLink]) -> None:
    words: dict[str, Callable[[str], str]] = {
        "country": country_name,
        **(_PREDICTION_WORDS if "predictor" in row else {}),
    }
    for column in words.keys() & row.keys():
        if row[column].text and not row[column].href:
            row[column] = PageLink(words[column](row[column].text))


def _link_names(row: dict[str, PageLink], addresses: list[str]) -> None:
    """A name or title leads to the page of the thing that it names."""
    named = {"title": "work", "name": next((column for column in addresses if column != "work"), "")}
    named |= {f"{column}_{word}": column for column in addresses for word in ("name", "title")}
    for column, thing in named.items():
        if column in row and thing in row and row[column].text and row[thing].href.startswith(ROOT):
            row[column] = row[column]._replace(href=row[thing].href)


def _link_measure(row: dict[str, PageLink]) -> None:
    (first, measure), (second, count) = row.items()
    row[first] = PageLink(in_words(_MEASURES.get(measure.text, measure.text)))
    row[second] = count._replace(href=_MEASURED.get(measure.text, ""))


def _link_counts(
    row: dict[str, PageLink], values: dict[str, Value], column: str, filter: str, catalogue: Catalogue
) -> None:
    cell, count = row[column], row["works"]
    if filter == "year":
        year = given if isinstance(given := values[column], int) else None
        row["works"] = count._replace(href=explore_link(year=year))
        for status in (status for status in _STATUSES if values.get(status)):
            row[status] = row[status]._replace(href=explore_link(year=year, **_STATUSES[status]))
        return
    value = cell.href.removeprefix(ROOT) if cell.href.startswith(ROOT) else str(values[column])
    if filter == "has":
        value = _FACT_CODES.get(value) or value.rpartition(" ")[2]
    elif filter == "type":
        value = cell.text
    elif filter == "license" and value == "none stated":
        filter, value = "lacks", "licence"
    elif not cell.text and filter in _NAME_FILTERS and "name" in row:
        filter, value = _NAME_FILTERS[filter], row["name"].text
    href = explore_link(**{filter: value})
    listed = catalogue.count(filter, value)
    if listed == values["works"]:
        row["works"] = count._replace(href=href)
    elif listed:
        # A list by name has every spelling and role of that name, and a library's own query may count otherwise.
        row["works"] = count._replace(matched=(PageLink(f"{listed:,}", href, note="in all"),))
