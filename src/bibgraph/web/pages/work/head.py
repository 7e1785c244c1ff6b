"""What the head of a work's page tells machines: Highwire `citation_*` tags and FAIR Signposting links."""

from collections.abc import Iterator

from bibgraph.model import bylines
from bibgraph.model.work import Work
from bibgraph.rdf import iris
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.rdf.vocabulary import Vocabulary, schema_class
from bibgraph.web.pages.page import Signpost, outside

ABOUT_PAGE = Signpost("type", "https://schema.org/AboutPage")

_MOST_DESCRIBED = 100
_VENUE_TAGS = {
    "proceedings-article": "conference_title",
    **dict.fromkeys(("book-chapter", "book-section", "reference-entry"), "inbook_title"),
    **dict.fromkeys(("book", "proceedings", "report", "dissertation"), "series_title"),
}
_INSTITUTION_TAGS = {"dissertation": "dissertation_institution", "report": "technical_report_institution"}


def citation_tags(work: Work) -> Iterator[tuple[str, str]]:
    """There is no citation_pdf_url, because Google Scholar wants that file in the page's own folder."""
    tags: list[tuple[str, str | None]] = [("title", bylines.full_title(work))]
    for position, person in enumerate(person for person in work.contributors if person.role == "author"):
        tags.append(("author", person.name))
        # These tags belong to the author before them, who would be another if this one has no name.
        if person.name and position < _MOST_DESCRIBED:
            places = [place.name for place in person.affiliations] or person.affiliation_texts
            tags.append(("author_orcid", person.orcid and iris.ORCID + person.orcid))
            tags += [("author_institution", place) for place in places]
    tags += [("editor", person.name) for person in work.contributors if person.role == "editor"]
    # Google Scholar takes a whole date, or else a year alone.
    issued = work.issued or ""
    tags.append(("publication_date", issued.replace("-", "/") if issued.count("-") == 2 else issued[:4]))
    kind, ids = work.kind or "other", {found.scheme: found.value for found in reversed(work.identifiers)}
    if venue := work.venue or work.series:
        tags += [(_VENUE_TAGS.get(kind, "journal_title"), title) for title in venue.titles[:1]]
        tags += [*(("issn", issn) for issn in venue.issns), *(("isbn", isbn) for isbn in venue.isbns)]
    tags += [
        *(("isbn", isbn) for isbn in (work.as_venue.isbns if work.as_venue else ())),
        ("volume", work.volume),
        ("issue", work.issue),
        ("firstpage", work.pages.first if work.pages else None),
        ("lastpage", work.pages.last if work.pages else None),
        ("publisher", work.publisher),
        *((_INSTITUTION_TAGS[kind], place.name) for place in work.institutions if kind in _INSTITUTION_TAGS),
        ("technical_report_number", ids.get("number") if kind == "report" else None),
        ("doi", work.doi),
        ("pmid", ids.get("pmid")),
        ("arxiv_id", ids.get("arxiv")),
        ("language", work.language),
    ]
    return ((f"citation_{name}", value) for name, value in tags if value)


def signposts(published: PublishedWork, base: str, vocabulary: Vocabulary) -> Iterator[Signpost]:
    """The profile allows one type besides AboutPage and one licence, and an item must have its media type."""
    work = published.work
    # `cite-as` must lead back to this page. A DOI that leads to the publisher is `related`.
    address = base + published.page
    leads_here = work.doi and work.url == address
    yield Signpost("cite-as", published.iri if leads_here else address)
    if work.doi and not leads_here:
        yield Signpost("related", published.iri)
    yield Signpost("type", schema_class(vocabulary.works[work.kind or "other"].classes))
    yield ABOUT_PAGE
    licences = {licence.in_force for licence in work.licences if licence.in_force}
    if len(licences) == 1 and outside(min(licences)):
        yield Signpost("license", min(licences))
    items = {published.anchor_of(link): link for link in reversed(work.links) if link.media_type and outside(link.url)}
    yield from (Signpost("item", link.url, link.media_type or "") for link in reversed(items.values()))
    orcids = dict.fromkeys(c.orcid for c in work.contributors if c.orcid and c.role == "author")
    for orcid in list(orcids)[:_MOST_DESCRIBED]:
        yield Signpost("author", iris.ORCID + orcid)
