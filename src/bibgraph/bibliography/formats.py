"""One work as BibTeX, RIS, CSL-JSON, a row of a sheet, or a citation to read."""

import re
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Any
from urllib.parse import quote

from bibgraph.bibliography.item import Item, inverted
from bibgraph.model.bylines import shown_name
from bibgraph.model.degrees import DOCTORAL, HABILITATION, level_of
from bibgraph.model.fields import Field
from bibgraph.model.work import ROLES, Contributor
from bibgraph.system.spreadsheets import Cell

_ESCAPES = str.maketrans(
    {
        **{sign: "\\" + sign for sign in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
    }
)
# BibTeX counts a brace even after a backslash. Not every reader knows these names, so they are for lone braces.
_LONE_BRACES = _ESCAPES | str.maketrans({"{": r"\textbraceleft{}", "}": r"\textbraceright{}"})
_LIGATURE = re.compile(r"([-`'<>,])(?=\1)|[!?](?=`)")
_NOT_VERBATIM = re.compile(r"[{}\\]")
_BREAKS_A_NAME = re.compile(r",|(?:^| )and(?: |$)|^others$", re.IGNORECASE)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MOST_NAMES = 20
_GIVEN_NAME = re.compile(r"(-?)([^\W\d_])[^\s.-]*")


def bibtex(item: Item) -> str:
    """In UTF-8, for biber and pandoc too. Whatever LaTeX would obey is escaped."""
    work, (type, _, genre) = item.work, item.types.bibtex.partition("/")
    is_thesis, level = type == "phdthesis", level_of(item.degree or "")
    # BibTeX has two types of thesis. The field `type` replaces the words that a style prints for either.
    if is_thesis and level not in (None, DOCTORAL, HABILITATION):
        type = "mastersthesis"
    container = {"article": "journal", "inproceedings": "booktitle", "incollection": "booktitle"}.get(type)
    in_journal = work.venue and work.venue.kind == "journal"
    arxiv, issued = item.identifier("arxiv"), work.issued or ""
    fields = {
        "author": _bibtex_names(item.people("author"), work.authors_truncated),
        "editor": _bibtex_names(item.people("editor")),
        "translator": _bibtex_names(item.people("translator")),
        # The inner braces keep a style from changing the case.
        "title": item.title and "{" + _latex(item.title) + "}",
        container or ("journal" if in_journal else "booktitle"): _latex(item.venue),
        "series": _latex(item.series),
        "year": issued[:4],
        "date": issued if len(issued) > 4 else None,
        "volume": _latex(work.volume),
        "number": _latex(work.issue or item.identifier("number")),
        "pages": _latex(item.page_range("–")).replace("–", "--"),
        "eid": _latex(work.article_number),
        "edition": _latex(work.edition),
        "version": _latex(work.version),
        "school" if is_thesis else "institution": _latex_kept_whole(item.institution),
        "publisher": None if is_thesis and work.publisher == item.institution else _latex_kept_whole(work.publisher),
        "address": _latex_kept_whole(work.place),
        "type": _latex(genre or item.degree or ("Thesis" if is_thesis else None)),
        "issn": ", ".join(item.issns),
        "isbn": ", ".join(item.isbns),
        "doi": _verbatim(work.doi),
        "pmid": item.identifier("pmid"),
        "pmcid": item.identifier("pmcid"),
        "eprint": arxiv,
        "archiveprefix": arxiv and "arXiv",
        "url": _verbatim(work.url or (None if work.doi else item.iri)),
        "language": work.language,
        "abstract": _latex(work.abstract),
        "note": item.standing,
    }
    lines = [f"  {name} = {{{value}}},\n" for name, value in fields.items() if value]
    if len(issued) > 4:
        lines.append(f"  month = {_MONTHS[int(issued[5:7]) - 1]},\n")
    for field, values in item.own:
        name = f"local-{field.name}" if field.name in (*fields, "month", "crossref", "key") else field.name
        lines += [f"  {name} = {{{_latex('; '.join(values))}}},\n"] if values else []
    return f"@{type}{{{item.key},\n{''.join(lines)}}}\n"


def _latex(text: str | None) -> str:
    depths = [0, *accumulate(1 if brace == "{" else -1 for brace in re.findall("[{}]", text or ""))]
    escapes = _ESCAPES if min(depths) == depths[-1] == 0 else _LONE_BRACES
    return _LIGATURE.sub(r"\g<0>{}", (text or "").translate(escapes))


def _latex_kept_whole(text: str | None) -> str:
    """BibLaTeX would cut such a field at `and`."""
    return _latex(text).replace(" and ", " {and} ")


def _verbatim(text: str | None) -> str:
    return _NOT_VERBATIM.sub(lambda sign: quote(sign[0]), text or "")


def _bibtex_names(people: list[Contributor], is_cut_short: bool = False) -> str:
    return " and ".join([*map(_bibtex_name, people), *(["others"] if people and is_cut_short else [])])


def _bibtex_name(person: Contributor) -> str:
    if person.is_organization or not (person.family and person.given):
        return "{" + _latex(shown_name(person)) + "}"
    parts = filter(None, (person.family, person.suffix, person.given))
    return ", ".join("{" + _latex(part) + "}" if _BREAKS_A_NAME.search(part) else _latex(part) for part in parts)


def ris(item: Item) -> str:
    """As EndNote, Zotero and Mendeley read it."""
    work, (type, _, genre) = item.work, item.types.ris.partition("/")
    pages, pmid = work.pages, item.identifier("pmid")
    date = (work.issued or "").split("-")
    lines = [
        ("TY", type),
        ("ID", item.key),
        *(("AU", _ris_name(person)) for person in item.people("author")),
        ("AU", "et al.," if work.authors_truncated and item.people("author") else None),
        *(("ED", _ris_name(person)) for person in item.people("editor")),
        *(("A3", _ris_name(person)) for person in item.people("contributor") if type == "THES"),
        *(("A4", _ris_name(person)) for person in item.people("translator")),
        ("TI", item.title),
        ("T2", item.venue),
        ("T3", item.series),
        ("M3", genre or item.degree),
        ("PY", date[0]),
        ("DA", "/".join(date) if len(date) > 1 else None),
        ("VL", work.volume),
        ("IS", work.issue),
        ("SP", pages and (pages.first or pages.range)),
        ("EP", pages and pages.first and pages.last),
        ("C7", work.article_number),
        ("ET", None if type == "JOUR" else work.edition),
        ("PB", (type == "THES" and item.institution) or work.publisher),
        ("CY", work.place),
        ("SN" if type in ("RPRT", "PAT", "STAND") else "M1", item.identifier("number")),
        *(("SN", number) for number in (*item.isbns, *item.issns)),
        ("DO", work.doi),
        ("AN", pmid),
        ("DB", pmid and "PubMed"),
        ("UR", work.url or (None if work.doi else item.iri)),
        ("LA", work.language),
        ("AB", work.abstract),
        ("N1", item.standing),
        *(("N1", f"{field.label}: {'; '.join(values)}") for field, values in item.own if values),
    ]
    return "".join(f"{tag}  - {value}\r\n" for tag, value in lines if value) + "ER  - \r\n"


def _ris_name(person: Contributor) -> str:
    """EndNote knows an organisation by a comma at its end or, if its name has commas, by the first being doubled."""
    if not person.is_organization:
        return inverted(person)
    name = shown_name(person)
    return name.replace(",", ",,", 1) if "," in name else name + ","


def csl(item: Item) -> dict[str, Any]:
    """As citeproc, pandoc and Zotero read it."""
    work, (type, _, genre) = item.work, item.types.csl.partition("/")
    own = {field.name: list(values) if field.many else values[0] for field, values in item.own if values}
    arxiv = item.identifier("arxiv")
    fields = {
        "id": item.key,
        "type": type,
        "genre": genre or item.degree,
        "title": item.title,
        **{role: list(map(_csl_name, item.people(role))) for role in ROLES},
        "issued": work.issued and {"date-parts": [list(map(int, work.issued.split("-")))]},
        "container-title": item.venue,
        "collection-title": item.series,
        "volume": work.volume,
        "issue": work.issue,
        "page": item.page_range("-"),
        "number": work.article_number or item.identifier("number"),
        "edition": work.edition,
        "version": work.version,
        # Styles print the publisher of a thesis as its university, and that of a preprint as its server.
        "publisher": {"thesis": item.institution, "article": work.provider}.get(type)
        or work.publisher
        or item.institution,
        "publisher-place": work.place,
        "event-title": work.event and work.event.name,
        "ISSN": ", ".join(item.issns),
        "ISBN": ", ".join(item.isbns),
        "DOI": work.doi,
        "PMID": item.identifier("pmid"),
        "PMCID": item.identifier("pmcid"),
        "URL": work.url or (None if work.doi else item.iri),
        "language": work.language,
        "abstract": work.abstract,
        "status": item.standing.lower(),
        # Zotero shows a note as its Extra field, which is where it keeps an arXiv id.
        "note": "\n".join(filter(None, (item.standing, arxiv and f"arXiv: {arxiv}"))),
        "custom": own,
    }
    return {name: value for name, value in fields.items() if value}


def _csl_name(person: Contributor) -> dict[str, str]:
    if person.is_organization or not person.family:
        return {"literal": shown_name(person)}
    parts = {"family": person.family, "given": person.given, "suffix": person.suffix}
    return {name: part for name, part in parts.items() if part}


def _names_in_cell(item: Item, role: str) -> str:
    more = ["et al."] if role == "author" and item.work.authors_truncated else []
    return "; ".join([*(inverted(person).replace(";", ",") for person in item.people(role)), *more])


def _yes_or_no(flag: bool | None) -> str | None:
    return None if flag is None else "yes" if flag else "no"


# A build reads these headings again.
_COLUMNS: dict[str, Callable[[Item], Cell]] = {
    "Title": lambda item: item.title,
    "Authors": lambda item: _names_in_cell(item, "author"),
    "Editors": lambda item: _names_in_cell(item, "editor"),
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
    "Translators": lambda item: _names_in_cell(item, "translator"),
    "Corresponding Authors": lambda item: "; ".join(inverted(p) for p in item.people("author") if p.is_corresponding),
    "IRI": lambda item: item.iri,  # scripts take it as the last of the built-in columns
}


def sheet_headings(own: Iterable[Field]) -> list[str]:
    return [*_COLUMNS, *(field.label for field in own)]


def sheet_row(item: Item) -> list[Cell]:
    return [
        *(cell(item) for cell in _COLUMNS.values()),
        *(_cell_of_own_field(field, values) for field, values in item.own),
    ]


def _cell_of_own_field(field: Field, values: tuple[str, ...]) -> Cell:
    if field.kind == "boolean" and values:
        return _yes_or_no(values[0] == "true")
    # A spreadsheet holds 15 digits of a number.
    is_number = field.kind == "integer" and len(values) == 1 and len(values[0]) <= 15
    return int(values[0]) if is_number else "; ".join(values)


def citation(item: Item) -> str:
    """Plain text, close to APA's style. Whoever shows it adds the DOI or IRI, as a link."""
    work = item.work
    authors, editors = item.people("author"), item.people("editor")
    edited = _cited_names(editors) + (" (Eds.)" if len(editors) > 1 else " (Ed.)") if editors else ""
    who = _cited_names(authors, work.authors_truncated) or edited
    when, title = f"({work.year or 'n.d.'})", item.title or "[No title]"
    numbers = (work.volume or "") + (f"({work.issue})" if work.issue else "")
    pages = item.page_range("–") or (work.article_number and f"Article {work.article_number}")
    is_part = work.venue is not None and work.venue.kind in ("book", "proceedings") and item.venue
    venue = f"In {edited + ', ' if authors and edited else ''}{item.venue}" if is_part else item.venue or item.series
    in_journal = work.venue is not None and work.venue.kind == "journal"
    parts = (
        *((f"{who} {when}", title) if who else (f"{title} {when}",)),
        ", ".join(filter(None, (venue, numbers, pages))),
        None if in_journal else item.institution or work.publisher or work.provider,
    )
    text = " ".join(part if part.endswith((".", "?", "!")) else part + "." for part in parts if part)
    return f"{text} [{item.standing}]" if item.standing else text


def _cited_names(people: list[Contributor], is_cut_short: bool = False) -> str:
    names = list(map(_cited_name, people[:_MOST_NAMES]))
    if names and (is_cut_short or len(people) > _MOST_NAMES):
        return ", ".join(names) + ", et al."
    return ", ".join(names[:-1]) + ", & " + names[-1] if len(names) > 1 else "".join(names)


def _cited_name(person: Contributor) -> str:
    # Only scripts with capitals have initials.
    if person.is_organization or not (person.family and person.given) or person.given.upper() == person.given.lower():
        return shown_name(person)
    given = " ".join(person.given) if person.given.isupper() and len(person.given) <= 3 else person.given
    initials = "".join(f"{hyphen or ' '}{letter.upper()}." for hyphen, letter in _GIVEN_NAME.findall(given))
    return f"{person.family},{initials}" + (f", {person.suffix}" if person.suffix else "")
