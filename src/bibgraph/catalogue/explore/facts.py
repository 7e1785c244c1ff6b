"""Facts of a work as the stored queries define them: coverage, open-access, licenses and by-country."""

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.model.licences import ACCESS_RIGHT, CREATIVE_COMMONS, licence_family
from bibgraph.rdf import iris
from bibgraph.rdf.read_work import PublishedWork

FACTS = {
    "title": "A title",
    "DOI": "A DOI",
    "date": "A date",
    "authors": "Authors",
    "an ORCID": "An author with an ORCID",
    "an affiliation": "An affiliation",
    "a ROR id": "An affiliation with a ROR id",
    "venue": "A venue",
    "publisher": "A publisher",
    "language": "A language",
    "licence": "A licence",
    "a funder": "A funder",
    "an award": "An award",
    "a citation link": "A link to a work that they cite",
    "a topic": "A topic",
}
"""The rows of the query `coverage`, which Explore takes as they are, each with its label."""


def facts_of(published: PublishedWork) -> list[str]:
    work = published.work
    authors = [person for person in work.contributors if person.role == "author"]
    places = [place for person in authors for place in person.affiliations]
    found = {
        "title": work.title,
        "DOI": work.doi,
        "date": work.issued,
        "authors": authors,
        "an ORCID": any(iri.startswith(iris.ORCID) for person in authors for iri in published.targets_of(person)),
        "an affiliation": places,
        "a ROR id": any(iri.startswith(iris.ROR) for place in places for iri in published.targets_of(place)),
        "venue": work.venue,
        "publisher": published.publisher,
        "language": work.language,
        "licence": licences_of(published),
        "a funder": any(entry.funder for entry in work.funding),
        "an award": any(entry.awards for entry in work.funding),
        "a citation link": work.cites or any(map(published.targets_of, work.references)),
        "a topic": work.topics,
    }
    return [fact for fact in FACTS if found[fact]]


def open_status(published: PublishedWork) -> str:
    work = published.work
    if work.open_status:
        return work.open_status
    if work.is_open is not None:
        return "open" if work.is_open else "closed"
    return "open" if any(map(CREATIVE_COMMONS.search, _stated_terms(published))) else "not stated"


def is_open(published: PublishedWork) -> bool | None:
    """By any route. None if no source says."""
    status = open_status(published)
    return None if status == "not stated" else status != "closed"


def countries_of(published: PublishedWork, catalogue: Catalogue) -> set[str]:
    work = published.work
    places = [place for person in work.contributors if person.role == "author" for place in person.affiliations]
    bodies = {iri for place in (*places, *work.institutions) for iri in published.targets_of(place)}
    leads = {lead for iri in sorted(bodies) for lead in catalogue.thing(iri).every("resolves_to") or [iri]}
    return {code for iri in sorted(leads) for code in catalogue.thing(iri).every("country")}


def licences_of(published: PublishedWork) -> set[str]:
    return {licence_family(text) for text in _stated_terms(published) if not ACCESS_RIGHT.search(text)}


def _stated_terms(published: PublishedWork) -> list[str]:
    return [text for licence in published.work.licences for text in (licence.in_force, licence.name) if text]
