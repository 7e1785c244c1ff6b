"""What a work has, and whether it is open, as the stored queries coverage and open-access define it."""

import re

from bibgraph.rdf import iris
from bibgraph.rdf.reader.works import PublishedWork

FACTS = (
    *("title", "DOI", "date", "authors", "an ORCID", "an affiliation", "a ROR id", "venue", "publisher", "language"),
    *("licence", "a funder", "an award", "a citation link", "a topic"),
)

_COMMONS = re.compile("creative ?commons|^cc[ -]?(by|0|zero)", re.IGNORECASE)
_ACCESS_RIGHT = re.compile("^info:eu-repo|/access_?rights?/|/semantics/[a-z]+Access", re.IGNORECASE)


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
        "licence": any(not _ACCESS_RIGHT.search(licence) for licence in _licences(published)),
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
    return "open" if any(map(_COMMONS.search, _licences(published))) else "not stated"


def _licences(published: PublishedWork) -> list[str]:
    return [text for licence in published.work.licences for text in (licence.in_force, licence.name) if text]
