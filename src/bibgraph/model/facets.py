"""The facets: the ways to count and narrow works. Every query, list, page and export takes them from here."""

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from bibgraph.model.fields import Field, FieldKind
from bibgraph.model.licences import ACCESS_RIGHT, CREATIVE_COMMONS, licence_family
from bibgraph.model.work import OPEN_STATUSES, Work

BG = "https://w3id.org/bibgraph/terms#"
LABEL = "http://www.w3.org/2000/01/rdf-schema#label"

NOT_STATED = "not stated"
ACCESS_STATUSES = (*(status for status in OPEN_STATUSES if status != "closed"), "open", "closed", NOT_STATED)

Summary = Mapping[str, tuple[str, ...]]
"""A work's values by the name of their facet or detail: whole IRIs, plain text, numbers, and true or false."""


class Facet(NamedTuple):
    parameter: str
    label: str
    property: str  # its whole IRI; the work is its subject
    kind: FieldKind | Literal["node", "class"]  # a node has a page and a name; a class is FaBiO's


FACETS = (
    Facet("year", "Year", BG + "year", "integer"),
    Facet("type", "Type", BG + "workType", "class"),
    Facet("institution", "Institution", BG + "fromInstitution", "node"),
    Facet("funder", "Funder", BG + "fundedBy", "node"),
    Facet("person", "Person", BG + "byPerson", "node"),
    Facet("venue", "Venue", BG + "publishedIn", "node"),
    Facet("topic", "Topic", BG + "onTopic", "node"),
    Facet("open", "Open access", BG + "isOpen", "boolean"),
    Facet("access", "Access status", BG + "access", "text"),
    Facet("open-version", "Open only in another version", BG + "hasOpenVersion", "boolean"),
    Facet("license", "Licence", BG + "licenseCode", "text"),
    Facet("country", "Country", BG + "fromCountry", "text"),
    Facet("international", "International", BG + "isInternational", "boolean"),
    Facet("lacks", "Lacks", BG + "lacks", "text"),
    Facet("ours", "Ours", BG + "isOurs", "boolean"),
    Facet("unit", "Unit", BG + "fromUnit", "node"),
    Facet("staff", "Staff member", BG + "byStaff", "node"),
    Facet("corresponding", "Our corresponding author", BG + "ourCorrespondingAuthor", "boolean"),
)
SUMMARY_FACETS = tuple(facet for facet in FACETS if facet.parameter != "year")
"""Those that links.ttl has. A work's year is in works.ttl."""

DETAILS = (
    Facet("label", "Title", LABEL, "text"),
    Facet("author name", "Author's name", BG + "authorName", "text"),
    Facet("venue name", "Venue's name", BG + "venueName", "text"),
    Facet("named institution", "Institution, without its parents", BG + "namesInstitution", "node"),
    Facet("unlinked institution", "Institution that has only a name", BG + "institutionName", "text"),
    Facet("unlinked funder", "Funder that has only a name", BG + "funderName", "text"),
    Facet("version of", "Version that counts", BG + "versionOf", "node"),
    Facet("other version", "Other version", BG + "otherVersion", "node"),
    Facet("open version", "Open version", BG + "openVersion", "node"),
)
"""What else a summary has. These narrow nothing."""

VERSIONS = ("once", "all")
"""The values of the parameter `versions`. `once` leaves out each work that is a version of another."""

NEED_HOME = ("ours", "unit", "staff", "corresponding")
"""The facets that only a build with the library's own institution has."""

SHARED_OUT = {
    "unit": BG + "forUnit",
    "staff": BG + "forStaff",
    "institution": BG + "forInstitution",
    "unlinked institution": BG + "forInstitution",
    "country": BG + "forCountry",
}
"""The facets that are also counted in fractions, each with the property that leads from a share to who has it."""

FACTS = {
    "title": "A title",
    "doi": "A DOI",
    "date": "A date",
    "authors": "Authors",
    "orcid": "An author with an ORCID",
    "affiliation": "An affiliation",
    "linked-affiliation": "An affiliation that leads to an organisation",
    "ror": "An affiliation with a ROR id",
    "venue": "A venue",
    "publisher": "A publisher",
    "language": "A language",
    "licence": "A licence",
    "funder": "A funder",
    "award": "An award",
    "references": "A reference list, or ids of cited works",
    "citation-link": "A link to a work that they cite",
    "topic": "A topic",
}
"""The values of the facet `lacks`, each with its label."""

# A library's own field of one of these names narrows nothing. With any other built-in name, it is `own-NAME`.
_RESERVED = ("year", "from", "until", "type", "institution", "funder", "person", "venue", "topic", "open")


def facets_of(own_fields: Iterable[Field]) -> dict[str, Facet]:
    """The built-in facets and a library's own, by parameter."""
    facets = {facet.parameter: facet for facet in FACETS}
    for field in own_fields:
        if field.property and field.name not in _RESERVED:
            name = f"own-{field.name}" if field.name in facets else field.name
            facets[name] = Facet(name, field.label, field.property, field.kind)
    return facets


def access_of(work: Work) -> str:
    """A stated status goes before a plain yes or no, and that before a Creative Commons licence."""
    if work.open_status:
        return work.open_status
    if work.is_open is not None:
        return "open" if work.is_open else "closed"
    return "open" if any(map(CREATIVE_COMMONS.search, _licence_terms(work))) else NOT_STATED


def is_open(access: str) -> bool:
    return access not in ("closed", NOT_STATED)


def licence_codes(work: Work) -> list[str]:
    """An access right, such as "open access", is no licence."""
    return sorted({licence_family(text) for text in _licence_terms(work) if not ACCESS_RIGHT.search(text)})


def stated_licences(work: Work) -> list[str]:
    """Each licence that `licence_codes` counts, by its address, or else by its name."""
    stated = (licence.in_force or licence.name for licence in work.licences)
    return list(dict.fromkeys(text for text in stated if text and not ACCESS_RIGHT.search(text)))


def _licence_terms(work: Work) -> list[str]:
    return [text for licence in work.licences for text in (licence.in_force, licence.name) if text]
