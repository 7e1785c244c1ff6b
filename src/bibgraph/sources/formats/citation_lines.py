"""Where a work was published, as repositories write it into one text."""

import re

from bibgraph.model import identifiers
from bibgraph.sources.flat.catalogue_text import PAGE_RANGE, begins_with_numbering, numbering
from bibgraph.sources.flat.repository_record import RepositoryRecord

# EPrints, after the title: Sample Letters, 12 (3). pp. 45-67. ISSN 1234-5679
_EPRINTS_ARTICLE = re.compile(
    r"\.? (?P<journal>[^<>]{2,200}?)(?: ?, (?P<volume>[A-Z]?[0-9][\w-]{0,8}(?: (?:Suppl|Pt)(?: \w{1,3})?)?))?"
    r"(?: \((?P<issue>[^()0-9]{0,12}[0-9][^()]{0,20})\))? ?\."
    r"(?: (?:pp?\. )?(?P<pages>[A-Za-z]{0,2}[0-9][\w–-]{0,20})\.| Art\. No\. (?P<article_number>\S{1,20}) ?\.)?"
    r" ISSN (?P<issn>[0-9]{4}-[0-9]{3}[0-9Xx])"
)
# In: Tester, Ada, (ed.) Things that fly. Sample Press, Leeds, pp. 45-67. ISBN 0881751030
_EPRINTS_CHAPTER = re.compile(
    r"\.? In: (?:.{1,500}?(?:\([Ee]ds?\.?\)|, eds?\.),? )?+(?P<container>[^<>]{2,300}?[^\s.]{4}|[^<>.]{2,300})\. "
    r"(?=[A-Z(]|pp?\. )[^<>]{0,400}?(?=pp?\. [0-9]|Art\. No\. |ISBN )"
    r"(?:pp?\. (?P<pages>[0-9]{1,6}(?:[–-][0-9]{1,6})?) ?\.|Art\. No\. (?P<article_number>\S{1,20}) ?\.)?"
    r"(?: ?ISBN (?P<isbn>[0-9][0-9Xx-]{9,16}))?"
)
# Pure: Tester , A 2021 , ' Kites ' , Sample Letters , vol. 12 , no. 3 , pp. 45-67 . https://doi.org/10.5555/a
_PURE_ARTICLE = re.compile(
    r".{1,2000}? [0-9]{4} ?, ['‘].{1,1000}?['’] ?, (?P<journal>[^<>]{2,200}?) ?, vol\. (?P<volume>[^,]{1,20}?)"
    r"(?: ?, no\. (?P<issue>[^,]{1,20}?))?(?: ?, (?P<article_number>[A-Za-z]{0,4}[0-9]{1,12}))?"
    r"(?: ?, pp?\. (?P<pages>[\w–-]{1,20}))? ?\.(?= [<h]| DOI|$)"
)
# Tester , A 2021 , Kites . in B Sample (ed.) , Things that fly . Sample Press , pp. 45-67 .
_PURE_CHAPTER = re.compile(
    r".{1,2000}? [0-9]{4} ?, .{1,1000}? \. in (?:.{1,500}?\(eds?\.?\) , )?(?P<container>[^<>]{2,300}?) \."
    r"(?:.{0,400}? pp?\. (?P<pages>[\w–-]{1,20}) \.)?"
)
_DOI = re.compile(r"(?:\bdoi ?: ?|doi\.org/)(10\.\S+)", re.I)


def put_issue_line(record: RepositoryRecord, label: str, text: str, *, is_source: bool = False) -> bool:
    """Open Journal Systems and Érudit write `Sample Letters; Vol. 12 No. 3 (2021): The issue's title; 45-67`."""
    pieces = [piece.strip() for piece in text[:1000].split(";")]
    pages = (
        re.fullmatch(rf"(?:\w{{1,3}}\. ?)?({PAGE_RANGE}(?:, ?{PAGE_RANGE}){{0,9}})", pieces[-1], re.I)
        if pieces[2:]
        else None
    )
    place = next((n for n, piece in enumerate(pieces) if n and begins_with_numbering(piece)), None)
    if re.search(r"\. .*[12][0-9]{3}(?: \w{3}(?: [0-9]{1,2})?)?$", pieces[0]):
        return False  # a citation, as `Tester A. Kites. Sample Lett 2021; 12(3); 45-67`
    if place:
        found = numbering(pieces[place].partition(": ")[0])
    elif is_source and pieces[1:] and (pages or re.match(r"\(?[12][0-9]{3}\)?(?::|$)", pieces[1])):
        place, found = 1, {}  # the issue has only a year or a title
    else:
        return False
    found |= {"journal": "; ".join(pieces[:place]), "pages": pages[1] if pages else found.get("pages", "")}
    for field, value in found.items():
        record.put_as(field, label, value)
    return True


def put_citation(record: RepositoryRecord, label: str, text: str, title: str) -> bool:
    """Add what is certain in the work's own citation. False if nothing is."""
    after_title = text.partition(title.rstrip("."))[2] if title.rstrip(".") else ""
    has_venue = record.put_groups(label, _EPRINTS_CHAPTER.match(after_title) or _EPRINTS_ARTICLE.match(after_title))
    # A title can quote another work's DOI, as an erratum's does.
    return _put_doi(record, label, after_title or text) or has_venue


def put_pure_citation(record: RepositoryRecord, label: str, text: str) -> bool:
    """Pure gives the work's own citation as its source. False for any other text."""
    if match := _PURE_ARTICLE.match(text) or _PURE_CHAPTER.match(text):
        _put_doi(record, label, text[match.end() :])
    return record.put_groups(label, match)


def _put_doi(record: RepositoryRecord, label: str, text: str) -> bool:
    dois = {identifiers.doi(identifiers.typed_dois(doi)[0].rstrip(".")) for doi in _DOI.findall(text)}
    if has_doi := len(dois) == 1 and not record.has("doi"):
        record.put_as("identifiers", label, dois.pop())
    return has_doi


def put_cited_year(record: RepositoryRecord, citations: list[tuple[str, str]]) -> None:
    """Add the year in brackets, if there is just one."""
    years = {year: label for label, text in citations for year in re.findall(r"\(((?:19|20)[0-9]{2})\)", text)}
    if len(years) == 1:
        year, label = years.popitem()
        record.put_as("year", label, year)
