"""The answer to a stored query, arranged for a reader: names and counts first, and each count a link to its works."""

from collections.abc import Callable

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.model.countries import country_name
from bibgraph.sparql.results import Value
from bibgraph.web.pages.answers import Shown, chart_of
from bibgraph.web.pages.explore_link import explore_link
from bibgraph.web.pages.page import ROOT, Link, in_words
from bibgraph.web.pages.work.predictions import label_in_words, predictor_in_words, question_in_words

# For a query that counts works: the column that says which, and Explore's filter for it.
_FILTERS = {
    "by-year": ("year", "year"),
    "open-access-by-year": ("year", "year"),
    "open-access": ("status", "open"),
    "by-type": ("name", "type"),
    "by-author-name": ("name", "author_name"),
    "by-author": ("person", "person"),
    "by-venue": ("venue", "venue"),
    "by-institution": ("institution", "institution"),
    "by-topic": ("topic", "topic"),
    "funders": ("funder", "funder"),
    "coverage": ("fact", "has"),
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
    addresses = [name for name in table.columns if any(row[name].href for row in rows)]
    types = {label.replace(" ", "").lower(): label for label, _, _ in catalogue.tally("type")}
    column, filter = _FILTERS.get(query, ("", ""))
    for row, values in zip(rows, table.rows, strict=True):
        _put_in_words(row, types if query == "by-type" else {})
        _link_names(row, addresses)
        if column in row and "works" in row:
            _link_count(row, column, filter, values[table.columns.index(column)])
    texts = [name for name in table.columns if name not in addresses and not numeric[name]]
    figures = [name for name in table.columns if numeric[name]]
    order = list(dict.fromkeys((*texts[:1], *figures, *texts, *addresses)))
    arranged = table._replace(
        columns=tuple(_HEADINGS.get(name) or in_words(name) for name in order),
        rows=[tuple(values[table.columns.index(name)] for name in order) for values in table.rows],
    )
    cells, is_numeric = [[row[name] for name in order] for row in rows], [numeric[name] for name in order]
    return Shown(arranged, cells, is_numeric, chart_of(arranged, cells, is_numeric, {} if filter == "year" else None))


def _put_in_words(row: dict[str, Link], types: dict[str, str]) -> None:
    words = {"country": country_name, **(_PREDICTION_WORDS if "predictor" in row else {})}
    if types:
        words["name"] = lambda name: types.get(name.lower().replace("expression", "other"), name)
    for column in words.keys() & row.keys():
        if row[column].text and not row[column].href:
            row[column] = Link(words[column](row[column].text))


def _link_names(row: dict[str, Link], addresses: list[str]) -> None:
    """A name or title leads to the page of the thing that it names."""
    named = {"title": "work", "name": next((column for column in addresses if column != "work"), "")}
    named |= {f"{column}_{word}": column for column in addresses for word in ("name", "title")}
    for column, thing in named.items():
        if column in row and thing in row and row[column].text and row[thing].href.startswith(ROOT):
            row[column] = row[column]._replace(href=row[thing].href)


def _link_count(row: dict[str, Link], column: str, filter: str, value: Value) -> None:
    cell = row[column]
    if filter == "year":
        href = explore_link(year=value if isinstance(value, int) else None)
    elif filter in ("open", "type", "author_name", "has"):
        href = explore_link(**{filter: cell.text})
    else:
        href = explore_link(**{filter: cell.href.removeprefix(ROOT)}) if cell.href.startswith(ROOT) else ""
    row["works"] = row["works"]._replace(href=href)
