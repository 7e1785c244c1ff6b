"""A work as a row of a sheet, under headings that a build reads again."""

from collections.abc import Callable, Iterable

from bibgraph.bibliography.item import Item, inverted
from bibgraph.model.fields import Field
from bibgraph.system.safe_csv import Cell


def _people(item: Item, role: str) -> str:
    more = ["et al."] if role == "author" and item.work.authors_truncated else []
    return "; ".join([*(inverted(person).replace(";", ",") for person in item.people(role)), *more])


def _yes_or_no(flag: bool | None) -> str | None:
    return None if flag is None else "yes" if flag else "no"


_COLUMNS: dict[str, Callable[[Item], Cell]] = {
    "Title": lambda item: item.title,
    "Authors": lambda item: _people(item, "author"),
    "Editors": lambda item: _people(item, "editor"),
    "Year": lambda item: item.work.year,
    "Publication Date": lambda item: item.work.issued,
    "Document Type": lambda item: item.work.kind,
    "Source Title": lambda item: item.venue,
    "Series": lambda item: item.series,
    "Volume": lambda item: item.work.volume,
    "Issue": lambda item: item.work.issue,
    # With a hyphen, Excel would take 3-5 for a date.
    "Pages": lambda item: item.page_range("–"),
    "Article Number": lambda item: item.work.article_number,
    "Edition": lambda item: item.work.edition,
    "Version": lambda item: item.work.version,
    "Publisher": lambda item: item.work.publisher,
    "DOI": lambda item: item.work.doi,
    "PMID": lambda item: item.identifier("pmid"),
    "arXiv": lambda item: item.identifier("arxiv") and f"arXiv:{item.identifier('arxiv')}",
    "Handle": lambda item: item.identifier("handle"),
    "OpenAlex ID": lambda item: item.identifier("openalex"),
    "ISSN": lambda item: "; ".join(item.issns),
    "ISBN": lambda item: "; ".join(f"{isbn[:3]}-{isbn[3:]}" for isbn in item.isbns),
    "URL": lambda item: item.work.url,
    "Language": lambda item: item.work.language,
    "Is Open Access": lambda item: _yes_or_no(item.is_open),
    "Open Access": lambda item: item.work.open_status,
    "Licence": lambda item: "; ".join(dict.fromkeys(filter(None, (term.in_force for term in item.work.licences)))),
    "Retracted": lambda item: "yes" if item.work.retracted else None,
    "Editorial Notice": lambda item: item.standing or None,
    "Citation Key": lambda item: item.key,
    "IRI": lambda item: item.iri,
    "Translators": lambda item: _people(item, "translator"),
    "Corresponding Authors": lambda item: "; ".join(inverted(p) for p in item.people("author") if p.is_corresponding),
}


def headings(own: Iterable[Field]) -> list[str]:
    return [*_COLUMNS, *(field.label for field in own)]


def row(item: Item) -> list[Cell]:
    return [*(cell(item) for cell in _COLUMNS.values()), *(_own(field, values) for field, values in item.own)]


def _own(field: Field, values: tuple[str, ...]) -> Cell:
    if field.kind == "boolean" and values:
        return _yes_or_no(values[0] == "true")
    # A spreadsheet holds 15 digits of a number.
    is_number = field.kind == "integer" and len(values) == 1 and len(values[0]) <= 15
    return int(values[0]) if is_number else "; ".join(values)
