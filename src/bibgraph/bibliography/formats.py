"""One work as BibTeX, RIS, CSL-JSON, a row of a sheet, or a citation to read."""

import re
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Any
from urllib.parse import quote

from bibgraph.bibliography.item import Item, inverted
from bibgraph.model.bylines import shown_name
from bibgraph.model.degrees import DOCTORAL, HABILITATION, level_of
from bibgraph.model.facets import stated_licences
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
_NOT_PLAIN = re.compile(rf"[{re.escape(''.join(map(chr, _ESCAPES)))}]|{_LIGATURE.pattern}")
_NOT_VERBATIM = re.compile(r"[{}\\]")
_BREAKS_A_NAME = re.compile(r",|(?:^| )and(?: |$)|^others$", re.IGNORECASE)
_MONTH_NAMES = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_MOST_NAMES = 20
_GIVEN_NAME = re.compile(r"([-‐]?)([^\W\d_][^\s.‐-]*)")
# By CSL's type: what APA says in square brackets after a title, and the works whose month and day it gives.
_LABELS = {
    "dataset": "Data set",
    "software": "Computer software",
    "graphic": "Graphic",
    "motion_picture": "Video recording",
    "song": "Audio recording",
}
_CITED_BY_DAY = {
    *("article-magazine", "article-newspaper", "post-weblog", "webpage"),
    *("speech", "motion_picture", "song", "collection", "document"),
}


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
        lines.append(f"  month = {_MONTH_NAMES[int(issued[5:7]) - 1][:3].lower()},\n")
    for field, values in item.own:
        name = f"local-{field.name}" if field.name in (*fields, "month", "crossref", "key") else field.name
        lines += [f"  {name} = {{{_latex('; '.join(values))}}},\n"] if values else []
    return f"@{type}{{{item.key},\n{''.join(lines)}}}\n"


def _latex(text: str | None) -> str:
    if not (text and _NOT_PLAIN.search(text)):
        return text or ""
    depths = [0, *accumulate(1 if brace == "{" else -1 for brace in re.findall("[{}]", text))]
    escapes = _ESCAPES if min(depths) == depths[-1] == 0 else _LONE_BRACES
    return _LIGATURE.sub(r"\g<0>{}", text.translate(escapes))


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
    work = item.work
    own = {field.name: list(values) if field.many else values[0] for field, values in item.own if values}
    arxiv = item.identifier("arxiv")
    fields = {
        "id": item.key,
        "type": item.csl_type,
        "genre": item.genre,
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
        "publisher": item.issuer,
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
    "Licence": lambda item: "; ".join(stated_licences(item.work)),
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
    """Plain text in APA's style, which needs no pandoc. Whoever shows it adds the DOI or IRI, as a link.

    Unlike APA, it always names the series, and leaves the capitals of a journal's name as they are.
    """
    type, authors, editors = item.csl_type, item.people("author"), item.people("editor")
    who = _cited_names(authors, item.work.authors_truncated) or _as_editors(_cited_names(editors), editors, " (", ")")
    edited = ""
    if authors and editors:
        names = [" ".join(filter(None, (initials, family, suffix))) for family, initials, suffix in map(_apa, editors)]
        edited = " & ".join(names) if len(names) == 2 else _listed(names)
    title, label = item.title or "[No title]", item.genre or _LABELS.get(type)
    if type == "thesis":
        label = ", ".join(filter(None, (label, item.issuer)))
    if item.is_in_periodical:
        source = _place_in_periodical(item)
    elif item.venue and type == "webpage":
        source = item.venue
    elif item.venue:
        book = ", ".join(filter(None, (_as_editors(edited, editors, " (", ")"), item.venue)))
        source = f"In {book}{_details(item)}"
    else:
        title, source = title + _details(item, _as_editors(edited, editors, ", ", "")), ""
    title += f" [{label[0].upper()}{label[1:]}]" if label else ""
    when = f"({_cited_date(item)})"
    issuer = None if item.is_in_periodical or type == "thesis" or item.issuer == item.venue else item.issuer
    parts = (*((who, when, title) if who else (title, when)), source, issuer)
    text = " ".join(part if part.endswith((".", "?", "!")) else part + "." for part in parts if part)
    return f"{text} [{item.standing}]" if item.standing else text


def date_in_words(date: str) -> str:
    """As 3 March 2021, March 2021 or 2021. The calendar module's names would follow the machine's locale."""
    found = re.fullmatch(r"([0-9]{4})-(0[1-9]|1[0-2])(?:-([0-9]{2}))?(?:T.*)?", date)
    return f"{int(found[3] or 0) or ''} {_MONTH_NAMES[int(found[2]) - 1]} {found[1]}".strip() if found else date


def _cited_date(item: Item) -> str:
    if not item.work.issued:
        return "n.d."
    year, *rest = map(int, item.work.issued.split("-"))
    if not rest or item.csl_type not in _CITED_BY_DAY:
        return str(year)
    return " ".join([f"{year},", _MONTH_NAMES[rest[0] - 1], *map(str, rest[1:])])


def _place_in_periodical(item: Item) -> str:
    """As `Nature, 7(2), 3–5`. Without a journal, whoever issued it is all that says where it is."""
    work = item.work
    numbers = (work.volume or "") + (f"({work.issue})" if work.issue else "")
    pages = f"Article {work.article_number}" if work.article_number else item.page_range("–")
    return ", ".join(filter(None, (item.venue or item.issuer, item.series, numbers, pages)))


def _details(item: Item, editors: str = "") -> str:
    """What APA puts in brackets after the title of a book or a report, as ` (2nd ed., Vol. 7, pp. 3–5)`."""
    work, pages = item.work, item.page_range("–")
    number, edition = work.article_number or item.identifier("number"), work.edition
    if edition and edition.isdecimal():
        ending = {1: "st", 2: "nd", 3: "rd"}.get(0 if int(edition[-2:]) in (11, 12, 13) else int(edition[-1]), "th")
        edition = f"{edition}{ending} ed."
    place = (
        work.version and f"Version {work.version}",
        edition,
        item.series,
        work.volume and f"Vol. {work.volume}",
        work.issue and f"Issue {work.issue}",
        pages and f"{'pp.' if '–' in pages or ',' in pages else 'p.'} {pages}",
    )
    details = "; ".join(filter(None, (editors, number and f"No. {number}", ", ".join(filter(None, place)))))
    return f" ({details})" if details else ""


def _as_editors(names: str, editors: list[Contributor], before: str, after: str) -> str:
    return names and f"{names}{before}{'Eds.' if len(editors) > 1 else 'Ed.'}{after}"


def _listed(names: list[str]) -> str:
    return ", ".join(names[:-1]) + ", & " + names[-1] if len(names) > 1 else "".join(names)


def _cited_names(people: list[Contributor], is_cut_short: bool = False) -> str:
    is_long = len(people) > _MOST_NAMES
    shown = [*people[: _MOST_NAMES - 1], people[-1]] if is_long else people
    names = [", ".join(filter(None, _apa(person))) for person in shown]
    if names and is_cut_short:
        return ", ".join(names[:-1] if is_long else names) + ", et al."
    return f"{', '.join(names[:-1])}, … {names[-1]}" if is_long else _listed(names)


def given_names_to_cite(given: str) -> str:
    """Written so that a style finds the initials. It would take `JR` for one name, and `ada` for a particle."""
    if given.isupper() and given.isalpha() and len(given) <= 3:
        return ". ".join(given) + "."
    return given.title() if given.islower() else given.partition(" (")[0]


def _apa(person: Contributor) -> tuple[str, str, str | None]:
    """The family name, the initials and the suffix. Only scripts with capitals have initials."""
    if person.is_organization or not (person.family and person.given) or person.given.upper() == person.given.lower():
        return shown_name(person), "", None
    initials = ""
    for hyphen, word in _GIVEN_NAME.findall(given_names_to_cite(person.given)):
        if not word[0].islower():
            initials += f"{'-' if hyphen else ' '}{word[0]}."
        elif not hyphen:  # a particle, as in Maria dos Santos
            initials += f" {word}"
    return person.family, initials.lstrip(" -"), person.suffix
