"""A work as a harvester gets it: its identifier, its sets, and its metadata in oai_dc and oai_openaire."""

import re
from collections.abc import Callable, Iterable, Iterator
from html import escape
from typing import NamedTuple
from urllib.parse import quote, urlsplit

import msgspec

from bibgraph.bibliography.item import Item, each_once, inverted, item_of
from bibgraph.catalogue.lookup import Catalogue
from bibgraph.config.tables import built_in_tables
from bibgraph.model.degrees import level_of
from bibgraph.model.work import Contributor, Identifier, Organization
from bibgraph.rdf import iris
from bibgraph.rdf.read_work import PublishedWork

XSI = "http://www.w3.org/2001/XMLSchema-instance"

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_DC = "http://purl.org/dc/elements/1.1/"
_COAR = "http://purl.org/coar/"
_OPEN = _COAR + "access_right/c_abf2"
# OpenAIRE demands a title, a creator and a date. This is DataCite's code for a value that is not available.
_UNAVAILABLE = "(:unav)"


class _Scheme(NamedTuple):
    name: str
    address: str  # to which an identifier is added


_SCHEMES = {
    "doi": _Scheme("DOI", iris.DOI),
    "openalex": _Scheme("OpenAlex", iris.OPENALEX),
    "pmid": _Scheme("PMID", iris.PUBMED),
    "pmcid": _Scheme("PMCID", "https://www.ncbi.nlm.nih.gov/pmc/articles/"),
    "arxiv": _Scheme("arXiv", "https://arxiv.org/abs/"),
    "handle": _Scheme("Handle", "https://hdl.handle.net/"),
    "url": _Scheme("URL", ""),
}


def element(name: str, text: object, **attributes: str | None) -> str:
    """Empty if there is no text."""
    return wrapped(name, _escaped(str(text)), **attributes) if text else ""


def wrapped(name: str, children: Iterable[str], **attributes: str | None) -> str:
    """An element around XML. Empty if there is none."""
    content = children if isinstance(children, str) else "".join(children)
    return f"{start_tag(name, **attributes)}{content}</{name}>" if content else ""


def start_tag(name: str, /, **attributes: str | None) -> str:
    written = "".join(f' {key}="{_escaped(value)}"' for key, value in attributes.items() if value)
    return f"<{name}{written}>"


def _escaped(text: str) -> str:
    return escape(text if text.isprintable() else _NOT_IN_XML.sub(" ", text))


def identifier_start(base: str) -> str:
    """A record's identifier is this and its work's page, as in `oai:data.example.edu:work/10.5555/a`."""
    address = urlsplit(base)
    return f"oai:{quote(address.hostname or '')}:{quote(address.path[1:], safe='/%')}"


SET_NAMES = {"ours": "Ours", "open": "Open access", "type": "By type", "unit": "By unit"}
"""The top of the hierarchy. Each is the parameter of a facet."""


def sets_of(published: PublishedWork, catalogue: Catalogue) -> list[str]:
    """Without the sets `type` and `unit`, which follow from those below them."""
    summary = published.summary
    return sorted(
        {
            *(facet for facet in ("ours", "open") if "true" in summary.get(facet, ())),
            *(_type_set(catalogue.class_labels.get(iri, "Other")) for iri in summary.get("type", ())),
            *(_unit_set(unit.page) for unit in catalogue.targets(summary.get("unit", ())).values()),
        }
    )


def set_names(catalogue: Catalogue) -> dict[str, str]:
    """The sets that have a work, by their setSpec."""
    names = {facet: SET_NAMES[facet] for facet in ("ours", "open") if catalogue.count(facet, "true")}
    names |= {_type_set(label): label for label in catalogue.counts("type")}
    names |= {_unit_set(page): unit.name for page in catalogue.counts("unit") if (unit := catalogue.entry(page))}
    return dict(sorted((names | {(top := spec.partition(":")[0]): SET_NAMES[top] for spec in names}).items()))


def _type_set(label: str) -> str:
    return "type:" + iris.segment(label.lower().replace(" ", "-"))


def _unit_set(page: str) -> str:
    """A unit's page ends in its id or its ROR id."""
    return "unit:" + page.split("/")[-2]


class CoarType(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A row of [coar] in citations.toml."""

    code: str
    label: str
    general: str = "literature"


class Described:
    """A work with its links followed, and what the two formats have in common."""

    def __init__(self, published: PublishedWork, catalogue: Catalogue) -> None:
        self.published, self.catalogue = published, catalogue
        self.item: Item = item_of(published, catalogue, built_in_tables())
        self.work = work = self.item.work
        self.titles = [title for title in (self.item.title, *work.other_titles) if title]
        self.address = catalogue.base + published.page
        types = built_in_tables().table("citations", "coar", dict[str, CoarType])
        level = level_of(self.item.degree or "") if work.kind == "dissertation" else None
        self.type = types.get(level or "") or types.get(work.kind or "other", types["other"])
        self.type_iri = f"{_COAR}resource_type/{self.type.code}"
        self.subjects = list(dict.fromkeys(term.label for term in (*work.topics, *work.keywords)))
        standing = self.item.standing and f"Status: {self.item.standing}"
        self.descriptions = [work.abstract, work.description, standing]
        self.publisher = work.publisher or self.item.institution
        self.licences = list(dict.fromkeys(x.in_force or (None if x.url else x.name) for x in work.licences))
        self.own_isbns = self.item.isbns if work.as_venue else tuple(filter(None, [self.item.identifier("isbn")]))
        self.venue_isbns = [isbn for isbn in self.item.isbns if isbn not in self.own_isbns]

    def identifiers(self) -> list[Identifier]:
        """An address at doi.org is left out, since a harvester would take it for the work's own DOI."""
        work = self.work
        given = [Identifier("doi", work.doi or ""), *work.identifiers, Identifier("url", work.url or "")]
        known = (found for found in dict.fromkeys(given) if found.value and found.scheme in _SCHEMES)
        return [found for found in known if found.scheme != "url" or "doi.org/" not in found.value]

    def people(self, *, authors: bool) -> list[tuple[str, Contributor, Contributor]]:
        """Each with the name to write, that name in its parts, and the mention from which its links lead."""
        pairs = zip(self.work.contributors, each_once(self.published.work.contributors), strict=True)
        return [
            (inverted(person).removesuffix(","), person, mention)
            for person, mention in pairs
            if (person.role == "author") == authors and (person.name or person.family)
        ]


def _address_of(identifier: Identifier) -> str:
    if identifier.scheme == "doi":
        return iris.doi_iri(identifier.value)
    return _SCHEMES[identifier.scheme].address + identifier.value


def _dublin_core(described: Described) -> Iterator[str]:
    item, work = described.item, described.work
    access = {True: "openAccess", False: "closedAccess", None: ""}[item.is_open]
    fields: dict[str, Iterable[str | None]] = {
        "title": described.titles,
        "creator": [name for name, _, _ in described.people(authors=True)],
        "contributor": [_with_role(name, person) for name, person, _ in described.people(authors=False)],
        "subject": described.subjects,
        "description": described.descriptions,
        "publisher": [described.publisher],
        "date": [work.issued],
        "type": [work.kind and work.kind.replace("-", " "), described.type_iri],
        "identifier": [
            described.address,
            *dict.fromkeys(map(_address_of, described.identifiers())),
            *(f"urn:isbn:{isbn}" for isbn in described.own_isbns),
        ],
        "source": [
            _source_line(item),
            *(f"urn:issn:{issn}" for issn in item.issns),
            *(f"urn:isbn:{isbn}" for isbn in described.venue_isbns),
        ],
        "language": [work.language],
        "rights": [access and f"info:eu-repo/semantics/{access}", *described.licences],
    }
    return (element(f"dc:{name}", text) for name, texts in fields.items() for text in texts)


def _with_role(name: str, person: Contributor) -> str:
    return name if person.role == "contributor" else f"{name} ({person.role})"


def _source_line(item: Item) -> str | None:
    """As `Sample Letters; Vol. 12 No. 3 (2021); 45-67`. Open Journal Systems writes it so, and harvesters know it."""
    work = item.work
    numbering = " ".join(f"{word} {number}" for word, number in (("Vol.", work.volume), ("No.", work.issue)) if number)
    issue = f"{numbering} ({work.year})" if numbering and work.year else numbering or str(work.year or "")
    return item.venue and "; ".join(filter(None, (item.venue, issue, item.page_range("-"))))


def _openaire(described: Described) -> Iterator[str]:
    item, work, type = described.item, described.work, described.type
    first, *others = described.titles or [_UNAVAILABLE]
    alternatives = (element("datacite:title", title, titleType="AlternativeTitle") for title in others)
    yield wrapped("datacite:titles", [element("datacite:title", first), *alternatives])
    nobody = wrapped("datacite:creator", element("datacite:creatorName", _UNAVAILABLE))
    yield wrapped("datacite:creators", "".join(_people(described, "creator")) or nobody)
    yield wrapped("datacite:contributors", _people(described, "contributor"))
    yield wrapped("oaire:fundingReferences", dict.fromkeys(_funding(described)))
    yield element("datacite:identifier", described.address, identifierType="URL")
    yield wrapped("datacite:alternateIdentifiers", dict.fromkeys(_alternate_identifiers(described)))
    containers = [*(("ISSN", issn) for issn in item.issns), *(("ISBN", isbn) for isbn in described.venue_isbns)]
    yield wrapped(
        "datacite:relatedIdentifiers",
        (
            element("datacite:relatedIdentifier", number, relatedIdentifierType=scheme, relationType="IsPartOf")
            for scheme, number in containers
        ),
    )
    yield wrapped("datacite:dates", element("datacite:date", work.issued or _UNAVAILABLE, dateType="Issued"))
    yield element("dc:language", work.language)
    yield element("dc:publisher", described.publisher)
    yield element("oaire:resourceType", type.label, resourceTypeGeneral=type.general, uri=described.type_iri)
    yield from (element("dc:description", text) for text in described.descriptions)
    if item.is_open:
        yield element("datacite:rights", "open access", rightsURI=_OPEN)
        for url, media_type in {
            x.url: x.media_type for x in work.links if x.application in (None, "unspecified")
        }.items():
            yield element("oaire:file", url, accessRightsURI=_OPEN, mimeType=media_type, objectType="fulltext")
    else:
        yield element("datacite:rights", "metadata only access", rightsURI=_COAR + "access_right/c_14cb")
    for licence in filter(None, described.licences):
        yield element("oaire:licenseCondition", licence, uri=licence if licence.startswith("http") else None)
    yield wrapped("datacite:subjects", (element("datacite:subject", subject) for subject in described.subjects))
    pages, event = work.pages, work.event
    citation = {
        "Title": item.venue,
        "Volume": work.volume,
        "Issue": work.issue,
        "StartPage": pages and (pages.first or pages.range),
        "EndPage": pages and pages.last,
        "Edition": work.edition,
        "ConferencePlace": event and event.location,
        "ConferenceDate": event and event.start,
    }
    yield from (element(f"oaire:citation{name}", text) for name, text in citation.items())


def _people(described: Described, tag: str) -> Iterator[str]:
    published = described.published
    for name, person, mention in described.people(authors=tag == "creator"):
        orcid = person.orcid or next(filter(None, map(iris.orcid_at, published.targets_of(mention))), None)
        name_type = "Organizational" if person.is_organization else "Personal" if person.family else None
        children = [
            element(f"datacite:{tag}Name", name, nameType=name_type),
            element("datacite:givenName", person.given),
            element("datacite:familyName", person.family),
            element("datacite:nameIdentifier", orcid, nameIdentifierScheme="ORCID", schemeURI=iris.ORCID),
            *(_affiliation(place, described) for place in mention.affiliations),
        ]
        role = None if tag == "creator" else "Editor" if person.role == "editor" else "Other"
        yield wrapped(f"datacite:{tag}", children, contributorType=role)


def _affiliation(place: Organization, described: Described) -> str:
    name, iri = _linked(place, described)
    ror = iri if iris.ror_at(iri) else None
    return element("datacite:affiliation", name, affiliationIdentifier=ror, affiliationIdentifierScheme=ror and "ROR")


def _linked(organization: Organization, described: Described) -> tuple[str | None, str]:
    """Its name, and the IRI of the one organisation that it stands for, if there is just one."""
    targets = described.published.targets_of(organization)
    iri = targets[0] if len(targets) == 1 else ""
    return organization.name or (described.catalogue.thing(iri).name if iri else None), iri


def _funding(described: Described) -> Iterator[str]:
    for entry in described.work.funding:
        name, iri = _linked(entry.funder, described) if entry.funder else (None, "")
        scheme = "ROR" if iris.ror_at(iri) else "Crossref Funder ID" if iris.doi_at(iri) else None
        funder = element("oaire:funderName", name or _UNAVAILABLE)
        funder += element("oaire:funderIdentifier", scheme and iri, funderIdentifierType=scheme)
        awards = [element("oaire:awardNumber", x.number) + element("oaire:awardTitle", x.title) for x in entry.awards]
        yield from (wrapped("oaire:fundingReference", funder + award) for award in awards or [""])


def _alternate_identifiers(described: Described) -> Iterator[str]:
    for found in described.identifiers():
        yield element("datacite:alternateIdentifier", found.value, alternateIdentifierType=_SCHEMES[found.scheme].name)
    for isbn in described.own_isbns:
        yield element("datacite:alternateIdentifier", isbn, alternateIdentifierType="ISBN")


class MetadataFormat(NamedTuple):
    root: str
    namespace: str
    schema: str
    other_namespaces: dict[str, str]
    children: Callable[[Described], Iterator[str]]

    def xml(self, described: Described) -> str:
        """It declares its own namespaces, since harvesters store it apart from the reply."""
        namespaces = {self.root.partition(":")[0]: self.namespace, **self.other_namespaces, "xsi": XSI}
        attributes = {f"xmlns:{prefix}": iri for prefix, iri in namespaces.items()}
        attributes["xsi:schemaLocation"] = f"{self.namespace} {self.schema}"
        return wrapped(self.root, self.children(described), **attributes)


FORMATS = {
    "oai_dc": MetadataFormat(
        "oai_dc:dc",
        "http://www.openarchives.org/OAI/2.0/oai_dc/",
        "http://www.openarchives.org/OAI/2.0/oai_dc.xsd",
        {"dc": _DC},
        _dublin_core,
    ),
    "oai_openaire": MetadataFormat(
        "oaire:resource",
        "http://namespace.openaire.eu/schema/oaire/",
        "https://www.openaire.eu/schema/repo-lit/4.0/openaire.xsd",
        {"dc": _DC, "datacite": "http://datacite.org/schema/kernel-4"},
        _openaire,
    ),
}
