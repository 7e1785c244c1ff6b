"""A work's landing page: its notices and subjects, its citations, and what its head tells machines."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from bibgraph.bibliography.formats import bibtex, citation, csl, ris
from bibgraph.bibliography.item import item_of
from bibgraph.catalogue.lookup import Catalogue, PageEntry, Standing, standing_of
from bibgraph.catalogue.rows import notice_of
from bibgraph.config.tables import built_in_tables
from bibgraph.model import bylines
from bibgraph.model.work import Term, Work
from bibgraph.rdf import excerpts, iris
from bibgraph.rdf.read_nodes import Thing
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.rdf.vocabulary import Vocabulary, schema_class
from bibgraph.web.pages.page import CitationFile, Edition, Page, PageLink, Signpost, inside, outside
from bibgraph.web.pages.predictions import guesses_of
from bibgraph.web.pages.work_details import MentionLinks, byline_of, facts_of, full_texts, funding_of, references_of

_CORRECTED = Standing("", "This work has been corrected")
_UPDATED = Standing("", "This work has been updated")
_VERSION_DETAILS = ("version of", "other version", "open version")


class Notice(NamedTuple):
    type: str
    date: str
    link: PageLink | None
    reason: str


class Subjects(NamedTuple):
    """A work's terms of one scheme."""

    scheme: str
    origin: str  # the scheme's description, which says whether a machine assigned them
    terms: list[PageLink]


def work_page(entry: PageEntry, catalogue: Catalogue, edition: Edition) -> Page:
    blocks = catalogue.blocks(entry.path)
    published = catalogue.work(entry.path, blocks)
    mentions, work = MentionLinks(published, catalogue), published.work
    notices, venue = _notices(mentions), work.venue or work.series
    citations = citations_of(published, catalogue) if mentions.is_publication else {}
    values = {
        "work": work,
        "published": published,
        "type": entry.type,
        "is_open": published.summary.get("open") == ("true",),
        "standing": _standing(mentions, notices),
        "notices": notices,
        "byline": byline_of(mentions),
        "venue": mentions.link(published.iri_of(venue)) if venue else None,
        "versions": list(_versions(published, catalogue)),
        "related": list(_related(mentions)),
        "facts": facts_of(mentions),
        "for_programs": list(full_texts(published, for_programs=True)),
        "funding": funding_of(mentions),
        "topics": _by_scheme(work.topics, mentions),
        "keywords": _by_scheme(work.keywords, mentions),
        "guesses": guesses_of(published),
        "references": references_of(mentions),
        "works": catalogue.works(entry.path, 1) if entry.works else [],
        "total": entry.works,
        "records": [(record, _agent(published.source_of(record))) for record in work.records],
        "models": [_agent(thing) for _, thing in sorted(published.things.items()) if thing.form == "model"],
        "tags": list(citation_tags(work)) if mentions.is_publication else [],
    }
    # With the names of its venue, funders and topics, a work's description can be read on its own.
    names = excerpts.names(published.things.values(), catalogue.vocabulary, edition.base)
    description = edition.described(blocks, names, entry.path)
    links = list(signposts(published, edition.base, catalogue.vocabulary))
    return Page(entry.path, "work", entry.name, values, description, links, listed=entry.works, citations=citations)


def _agent(thing: Thing | None) -> PageLink:
    return PageLink(thing.name or "Unnamed", inside("#" + thing.anchor)) if thing else PageLink("A source")


def _notices(mentions: MentionLinks) -> list[Notice]:
    """What was later said about this work: by its own record, or by a notice in the collection."""
    published = mentions.published
    found = {(type, notice): (date, "") for type, notice, date in mentions.notices}
    for update in (update for update in published.work.updates if not update.target):
        found[update.type, notice_of(published, update)] = update.date or "", update.reason or ""
    return [
        Notice(type, date, mentions.link(notice) if notice not in ("", published.iri) else None, reason)
        for (type, notice), (date, reason) in found.items()
    ]


def _standing(mentions: MentionLinks, notices: Sequence[Notice]) -> Standing | None:
    types = [notice.type for notice in notices]
    if (found := standing_of(mentions.published.work.retracted, types)) or not types:
        return found
    return _CORRECTED if "corrects" in map(mentions.catalogue.tables.effect, types) else _UPDATED


def _versions(published: PublishedWork, catalogue: Catalogue) -> Iterator[tuple[PageLink, str]]:
    """Versions mostly have one title, so each comes with what tells it from the others."""
    counted, others, best_open = (published.summary.get(name, ()) for name in _VERSION_DETAILS)
    for iri, work in catalogue.works_at([*counted, *others, *best_open]).items() if counted or others else ():
        marks = ("best open version" if iri in best_open else "", "the version that counts" if iri in counted else "")
        facts = (work.type, work.venue, work.year, iris.doi_at(iri), work.standing, *marks)
        yield PageLink(work.title, inside(work.page)), ", ".join(str(fact) for fact in facts if fact)


def _related(mentions: MentionLinks) -> Iterator[tuple[str, PageLink]]:
    published = mentions.published
    for update in published.work.updates:
        if update.target:
            link = mentions.link(iris.doi_iri(update.target))
            yield f"{update.type} notice for", link._replace(id=published.anchor_of(update))
    for relation in published.work.relations:
        scheme, value = relation.target.scheme, relation.target.value
        if (target := iris.doi_iri(value) if scheme == "doi" else value) != published.iri:
            yield relation.type, mentions.link(target)._replace(id=published.anchor_of(relation))
    if published.work.as_venue:
        yield "contents", mentions.link(published.iri_of(published.work.as_venue))


def _by_scheme(terms: Sequence[Term], mentions: MentionLinks) -> list[Subjects]:
    found: dict[str, list[PageLink]] = {}
    for iri in map(mentions.published.iri_of, terms):
        found.setdefault(mentions.catalogue.thing(iri).one("scheme") or "", []).append(mentions.link(iri))
    schemes = map(mentions.catalogue.thing, found)
    return [Subjects(scheme.name or "", scheme.one("description") or "", found[scheme.iri]) for scheme in schemes]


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


FORMATTED = "text/x-bibliography"
BIBTEX = "application/x-bibtex"
RIS = "application/x-research-info-systems"
CSL_JSON = "application/vnd.citationstyles.csl+json"


def citations_of(published: PublishedWork, catalogue: Catalogue) -> dict[str, CitationFile]:
    item = item_of(published, catalogue, built_in_tables())
    address = published.iri if published.work.doi else catalogue.base + published.page
    return {
        FORMATTED: CitationFile("Citation", f"{item.key}.txt", f"{citation(item)} {address}\n"),
        BIBTEX: CitationFile("BibTeX", f"{item.key}.bib", bibtex(item)),
        RIS: CitationFile("RIS", f"{item.key}.ris", ris(item)),
        CSL_JSON: CitationFile("CSL-JSON", f"{item.key}.json", msgspec.json.encode(csl(item)).decode() + "\n"),
    }
