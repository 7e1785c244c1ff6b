"""The answer to a stored query, arranged for a reader: names and counts first, and each count a link to its works."""

from collections.abc import Callable

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.model.facets import NOT_STATED
from bibgraph.model.iso_codes import country_name
from bibgraph.sparql.results import Value
from bibgraph.web.pages.answers import Shown, Table, chart_of
from bibgraph.web.pages.charts import Chart, timeline
from bibgraph.web.pages.explore_link import explore_link
from bibgraph.web.pages.page import ROOT, PageLink, in_words
from bibgraph.web.pages.work.predictions import label_in_words, predictor_in_words, question_in_words

# For a query that counts works: the column that says which, and Explore's filter for it.
_FILTERS = {
    "by-year": ("year", "year"),
    "open-access-by-year": ("year", "year"),
    "open-access": ("status", "access"),
    "by-type": ("name", "type"),
    "by-author-name": ("name", "author-name"),
    "by-author": ("person", "person"),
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
# The home page has other counts of venues and grants, so these say what they count.
_MEASURES = {"venues": "venues in which works appeared, without their series", "grants": "awards that records name"}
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


def for_readers(answer: Shown, query: str, catalogue: Catalogue) -> Shown:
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
        if query == "open-access" and values.get("status") == "open":
            row["status"] = PageLink("open, route not stated")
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
    return Shown(arranged, cells, is_numeric, chart)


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
