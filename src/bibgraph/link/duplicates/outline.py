"""What is compared of a work, and the keys under which it meets the works that it is compared with."""

import re

from bibgraph.link.duplicates.titles import is_heading, notice_words, title_parts, title_words, without_notes
from bibgraph.model.identity import address_of
from bibgraph.model.name_matching import generation, last_word, name_parts, whole_name
from bibgraph.model.text import fold
from bibgraph.model.venue_names import is_preprint_server
from bibgraph.model.work import Contributor, Part, Work

MOST_AUTHORS = 20
_KEY_LETTERS = 20
_SHOWN_LETTERS = 120
_NOT_ASCII_LETTER = re.compile("[^a-z]+")
_NUMBER = re.compile(r"\d+")
# Sources often call these articles: SSRN's, arXiv's, and the discussion papers of Copernicus's journals.
PREPRINT_DOI = re.compile(r"10\.2139/ssrn\.|10\.48550/arxiv\.|10\.5194/[a-z]+-20\d\d-\d+$")
# A work has one id of each of these schemes. OpenAlex has duplicates, and each repository gives a handle.
_SOLE_IDS = ("pmid", "pmcid", "arxiv")
# Kinds that databases mix up count as one form. Any other kind is a form of its own.
_FORMS = {
    "paper": "journal-article article review editorial letter book-review magazine-article newspaper-article "
    "proceedings-article conference-abstract book-chapter book-section reference-entry",
    "book": "book reference-book proceedings book-set",
    "": "other web-content",
}
_FORM_OF_KIND = {kind: form for form, kinds in _FORMS.items() for kind in kinds.split()}


class AuthorName(Part, frozen=True):
    family: str  # its last word
    name: str
    generation: int
    ascii_letters: str  # what is left where an export has put question marks for accented letters


class Outline(Part, frozen=True):
    """Texts are folded, and empty where the work does not say."""

    ids: tuple[tuple[str, str], ...]  # scheme and value
    kind: str
    form: str
    title: str
    bare_title: str  # without the notes in brackets
    title_parts: tuple[str, ...]  # as title, subtitle and a note in round brackets
    is_heading: bool
    notice: str
    authors: tuple[AuthorName, ...]
    year: int | None
    venue: str  # as written
    issns: tuple[str, ...]
    volume: str
    issue: str
    first_page: str
    last_page: str
    edition: str
    numbering: tuple[tuple[str, str], ...]  # what is numbered, and the whole of its number
    isbns: tuple[str, ...]  # its own, or those of the book that it is in
    dates: tuple[str, ...]  # those that have a month
    url: str
    has_page: bool  # False if the address is that of a file
    source: str  # of its best record
    is_deposit: bool  # whether all its records are repositories'
    shown: str  # how duplicates.csv describes it


def outline_of(work: Work, *, is_deposit: bool = False) -> Outline:
    title = f"{work.title} {work.subtitle}" if work.title and work.subtitle else work.title or ""
    bare_words = title_words(without_notes(title))
    container = work.venue or work.series
    venue = next(iter(container.titles + container.short_titles), "") if container else ""
    authors = [person for person in work.contributors if person.role == "author"] or work.contributors
    ids = [(found.scheme, found.value) for found in work.identifiers if found.scheme in _SOLE_IDS]
    book = work.as_venue or work.venue
    numbering = {
        "volumes": work.volume,
        "issues": work.issue,
        "editions": work.edition,
        "article numbers": work.article_number,
        "numbers": next((found.value for found in work.identifiers if found.scheme == "number"), None),
    }
    return Outline(
        ids=(("doi", work.doi), *ids) if work.doi else tuple(ids),
        kind=work.kind or "",
        form=_form(work, venue),
        title=" ".join(title_words(title)),
        bare_title=" ".join(bare_words),
        title_parts=title_parts(title),
        is_heading=is_heading(bare_words),
        notice=notice_words(title),
        authors=tuple(filter(None, map(_author, authors[:MOST_AUTHORS]))),
        year=work.year,
        venue=venue,
        issns=container.issns if container else (),
        volume=_number(work.volume),
        issue=_number(work.issue),
        first_page=_number(work.pages.first or work.pages.range) if work.pages else "",
        last_page=_number(work.pages.last) if work.pages else "",
        edition=_number(work.edition) or fold(work.version or ""),
        numbering=tuple((what, fold(text)) for what, text in numbering.items() if text),
        isbns=(*(book.isbns if book else ()), *(found.value for found in work.identifiers if found.scheme == "isbn")),
        dates=tuple(date for date in (work.issued, work.printed, work.online) if date and "-" in date),
        url=address_of(work),
        has_page=bool(work.url),
        source=work.records[0].source if work.records else "",
        is_deposit=is_deposit,
        shown=", ".join(str(part)[:_SHOWN_LETTERS] for part in (title, venue, work.year) if part),
    )


def keys_of(outline: Outline) -> list[str]:
    """Each end of the title, since a typo spoils only one; and volume and page, which a translated title keeps."""
    keys = title_keys(outline.bare_title.replace(" ", ""))
    if outline.volume and outline.first_page:
        keys.append(f"@{outline.year} {outline.volume} {outline.first_page}")
    return keys


def title_keys(letters: str) -> list[str]:
    return [f"<{letters[:_KEY_LETTERS]}", f">{letters[-_KEY_LETTERS:]}"] if letters else []


def _form(work: Work, venue: str) -> str:
    if is_preprint_server(venue or work.provider or "") or PREPRINT_DOI.match(work.doi or ""):
        return "preprint"
    if not venue and any(found.scheme == "arxiv" for found in work.identifiers):
        return "preprint"
    return _FORM_OF_KIND.get(work.kind or "other", work.kind or "")


def _author(person: Contributor) -> AuthorName | None:
    if not person.name or fold(person.name) in ("anonymous", "anon", "et al", "others", "?"):
        return None
    given, family, suffix = name_parts(person)
    ascii_letters = _NOT_ASCII_LETTER.sub("", (given + family).lower())
    return AuthorName(last_word(family), whole_name(person), generation(suffix), ascii_letters) if family else None


def _number(text: str | None) -> str:
    """The first number, so that "12 Suppl 1" is volume 12 and "S045" is page 45."""
    found = _NUMBER.search(text or "")
    return (found[0].lstrip("0") or "0") if found else ""
