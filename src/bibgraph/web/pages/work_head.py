"""What the head of a work's page tells machines: Highwire `citation_*` tags and FAIR Signposting links."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from bibgraph.rdf import iris
from bibgraph.rdf.namespaces import RDF_TYPE
from bibgraph.web.pages import byline
from bibgraph.web.pages.nodes import Node, Nodes
from bibgraph.web.pages.page import Link, Signpost, outside

ABOUT_PAGE = Signpost("type", "https://schema.org/AboutPage")

_VENUE_TAGS = {
    "Proceedings paper": "conference_title",
    "Book chapter": "inbook_title",
    "Book section": "inbook_title",
    "Reference entry": "inbook_title",
    "Book": "series_title",
    "Proceedings": "series_title",
    "Report": "series_title",
    "Thesis": "series_title",
}
_PUBLISHER_TAGS = {"Thesis": "dissertation_institution", "Report": "technical_report_institution"}


class Person(NamedTuple):
    name: str
    id: str
    href: str
    orcid: str
    affiliations: list[int]


class Placing(NamedTuple):
    """Where a work appeared."""

    venue: Link | None
    venue_name: str
    venue_page: str
    volume: str
    issue: str
    first_page: str
    last_page: str
    pages: str


def citation_tags(
    work: Node,
    people: Mapping[str, Sequence[Person]],
    affiliations: Sequence[Link],
    placing: Placing,
    publishers: Sequence[Link],
    institutions: Sequence[Link],
) -> Iterator[tuple[str, str]]:
    """There is no citation_pdf_url, because Google Scholar wants that file in the page's own folder."""
    tags = [("title", byline.full_title(work))]
    for person in people.get("author", ()):
        tags += [("author", person.name), ("author_orcid", person.orcid and iris.ORCID + person.orcid)]
        tags += [("author_institution", affiliations[number - 1].text) for number in person.affiliations]
    tags += [("editor", person.name) for person in people.get("editor", ())]
    _, scheme, key, *_ = (placing.venue_page or "//").split("/")
    tags += [
        ("publication_date", byline.issued(work).replace("-", "/")),
        (_VENUE_TAGS.get(work.type, "journal_title"), placing.venue_name),
        (scheme, key.upper() if scheme in ("issn", "isbn") else ""),
        *(("isbn", isbn) for isbn in work.every("schema:isbn")),
        ("volume", placing.volume),
        ("issue", placing.issue),
        ("firstpage", placing.first_page),
        ("lastpage", placing.last_page),
        *(("publisher", link.text) for link in publishers),
        *((_PUBLISHER_TAGS[work.type], link.text) for link in institutions if work.type in _PUBLISHER_TAGS),
        ("doi", byline.doi_of(work)),
        ("pmid", work.one("fabio:hasPubMedId")),
        ("arxiv_id", work.one("fabio:hasArXivId")),
        ("language", work.one("schema:inLanguage")),
    ]
    return ((f"citation_{name}", value) for name, value in tags if value)


def signposts(nodes: Nodes, work: Node, holders: Sequence[byline.Holder]) -> Iterator[Signpost]:
    """The profile allows one type besides AboutPage and one licence, and an item must have its media type."""
    yield Signpost("cite-as", work.iri)
    classes = (iri for iri in work.get(RDF_TYPE, ()) if iri.startswith("https://schema.org/"))
    yield Signpost("type", next(classes, "https://schema.org/CreativeWork"))
    yield ABOUT_PAGE
    licences = work.every("schema:license")
    if len(licences) == 1 and outside(licences[0]):
        yield Signpost("license", licences[0])
    for link in nodes.linked(work, "schema:encoding"):
        if outside(link.one("schema:contentUrl")) and "schema:encodingFormat" in link:
            yield Signpost("item", link.one("schema:contentUrl"), link.one("schema:encodingFormat"))
    for orcid in dict.fromkeys(holder.orcid for holder in holders if holder.orcid and holder.role == "author"):
        yield Signpost("author", iris.ORCID + orcid)
