"""A work's byline, details, funding and references, with the places to which their names and ids lead."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.catalogue.rows import cited_ids, mentioned
from bibgraph.model import bylines
from bibgraph.model.facets import NOT_STATED
from bibgraph.model.fields import Field, values_of
from bibgraph.model.iso_codes import language_name
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor, Organization, Reference
from bibgraph.rdf import iris
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.web.pages.page import Cited, Credit, PageLink, explore_link, inside, licence_link, outside, web_link


class MentionLinks:
    """Looks up all that the work mentions in one query of the catalogue."""

    def __init__(self, published: PublishedWork, catalogue: Catalogue) -> None:
        self.published, self.catalogue = published, catalogue
        self.is_publication = "type" in published.summary
        self.notices = catalogue.notices(published.iri)
        notices = (notice for _, notice, _ in self.notices)
        self.targets = catalogue.targets({*mentioned(published, catalogue.base), *notices})

    def link(self, iri: str) -> PageLink:
        """To its page on this site, or else to the IRI itself."""
        target = self.targets.get(iri)
        return PageLink(target.name, inside(target.page)) if target else web_link(iri)

    def by_name(self, name: str, filter: str, anchor: str = "") -> PageLink:
        """To the works that have this name. Explore has no grant records, so their names stay text."""
        if not (filter and self.is_publication):
            return PageLink(name, id=anchor)
        return PageLink(name, explore_link(**{filter: name}), anchor, is_by_name=True)

    def organization(self, organization: Organization, filter: str) -> PageLink:
        """The name as deposited, beside what it was matched to. Explore's `filter` finds one that was not."""
        anchor, match = self.published.anchor_of(organization), self.published.match_of(organization)
        if not anchor:
            return self.link(self.published.iri_of(organization))
        name = organization.name or "Unnamed"
        if not match:
            link = self.by_name(name, filter if organization.name else "", anchor)
            elsewhere = outside(organization.same_as or "")
            return link._replace(matched=(web_link(elsewhere),)) if elsewhere else link
        found = tuple(map(self.link, match.targets))
        if len(found) == 1 and fold(found[0].text) == fold(name):
            # The method `name` only gathers the funders of one name, which is no judgement.
            return PageLink(name, found[0].href, anchor, method="" if match.method == "name" else match.method)
        return PageLink(name, id=anchor, matched=found, method=match.method)


class PageByline(NamedTuple):
    people: dict[str, list[Credit]]  # by role
    affiliations: list[PageLink]
    methods: list[str]  # by which its people were matched
    has_bare_names: bool
    has_corresponding: bool


def byline_of(mentions: MentionLinks) -> PageByline:
    numbers: dict[PageLink, int] = {}
    known: dict[str, PageLink] = {}
    people: defaultdict[str, list[Credit]] = defaultdict(list)
    for person in bylines.by_role(mentions.published.work):
        places = []
        for place in person.affiliations:
            if (iri := mentions.published.iri_of(place)) not in known:
                known[iri] = mentions.organization(place, "affiliation_name")
            places.append(known[iri])
        places = places or [mentions.by_name(text, "affiliation_name") for text in person.affiliation_texts]
        marks = sorted({numbers.setdefault(place, len(numbers) + 1) for place in places})
        people[person.role].append(Credit(_person(person, mentions), person.orcid, marks, person.is_corresponding))
    links = [credit.link for credits in people.values() for credit in credits]
    methods = list(dict.fromkeys(link.method for link in links if link.method))
    has_bare_names = any(link.is_by_name for link in (*links, *numbers))
    has_corresponding = any(person.is_corresponding for person in mentions.published.work.contributors)
    return PageByline(dict(people), list(numbers), methods, has_bare_names, has_corresponding)


def _units(mentions: MentionLinks) -> list[PageLink]:
    """Each of the library's own units, with the authors who wrote the work there."""
    authors: dict[str, list[str]] = {}
    for person in mentions.published.work.contributors if mentions.published.summary.get("unit") else ():
        for unit in mentions.published.units_of(person):
            authors.setdefault(unit, []).append(bylines.shown_name(person))
    return [mentions.link(unit)._replace(note="; ".join(names)) for unit, names in authors.items()]


def _person(person: Contributor, mentions: MentionLinks) -> PageLink:
    published = mentions.published
    name, anchor = bylines.shown_name(person), published.anchor_of(person)
    if targets := published.targets_of(person):
        match = published.match_of(person)
        method = match.method if match and match.method != "identifier" else ""
        return PageLink(name, mentions.link(targets[0]).href, anchor, method=method)
    is_withheld = not (person.name or person.given or person.family)
    return PageLink(name, id=anchor) if is_withheld else mentions.by_name(name, "author_name", anchor)


_VERSIONS = {
    "vor": "published version",
    "am": "accepted manuscript",
    "tdm": "text mining",
    "submittedVersion": "submitted version",
    "unspecified": "",
}
_FORMATS = {
    "application/pdf": "PDF",
    "text/html": "HTML",
    "text/plain": "Text",
    "text/xml": "XML",
    "application/xml": "XML",
}
_IDENTIFIERS = {
    "pmid": ("PubMed", iris.PUBMED),
    "pmcid": ("PubMed Central", "https://pmc.ncbi.nlm.nih.gov/articles/"),
    "arxiv": ("arXiv", "https://arxiv.org/abs/"),
    "handle": ("Handle", "https://hdl.handle.net/"),
    "openalex": ("OpenAlex", iris.OPENALEX),
}


def facts_of(mentions: MentionLinks) -> list[tuple[str, list[PageLink]]]:
    return [(label, links) for label, links in _facts(mentions) if links]


def _facts(mentions: MentionLinks) -> Iterator[tuple[str, list[PageLink]]]:
    published, work = mentions.published, mentions.published.work
    yield "Our authors’ units", _units(mentions)
    for label, thing in (("Publisher", published.publisher), ("Hosted by", published.provider)):
        yield label, [mentions.link(thing.iri)] if thing else []
    yield "Institution", [mentions.organization(place, "affiliation_name") for place in work.institutions]
    if event := work.event:
        when = " to ".join(filter(None, dict.fromkeys((event.start, event.end))))
        note = ", ".join(filter(None, (event.location, when)))
        yield "Event", [PageLink(event.name or event.acronym or "Unnamed", "", published.anchor_of(event), note)]
        yield "Sponsor", [mentions.organization(sponsor, "") for sponsor in published.sponsors]
    in_force = list(dict.fromkeys(licence.in_force for licence in work.licences if licence.in_force))
    yield "Licence", list(map(licence_link, in_force))
    yield "Other terms" if in_force else "Licence terms", list(_other_terms(published, in_force))
    statuses = published.summary.get("access", ())
    yield "Open access", [PageLink(status.capitalize()) for status in statuses if status != NOT_STATED]
    for field in mentions.catalogue.tables.fields.values():
        yield field.label, _declared(field, mentions)
    yield "Language", [PageLink(language_name(work.language))] if work.language else []
    yield "ISSN", list(map(PageLink, work.as_venue.issns if work.as_venue else ()))
    yield "ISBN", list(map(PageLink, work.as_venue.isbns if work.as_venue else ()))
    for scheme, (label, resolver) in _IDENTIFIERS.items():
        yield label, [PageLink(i.value, outside(resolver + i.value)) for i in work.identifiers if i.scheme == scheme]
    others = (found for found in work.identifiers if found.scheme not in _IDENTIFIERS)
    texts = (found.value if found.scheme in ("text", "url") else f"{found.scheme}:{found.value}" for found in others)
    yield "Identifier", [PageLink(text, outside(text)) for text in texts]
    yield "Full text", list(full_texts(published, for_programs=False))


def _declared(field: Field, mentions: MentionLinks) -> list[PageLink]:
    if field.kind == "term":
        return [mentions.link(thing.iri) for thing in mentions.published.terms.get(field.name, ())]
    texts = values_of(mentions.published.work, field)
    if field.kind == "boolean":
        return [PageLink("Yes" if text == "true" else "No") for text in texts]
    return [PageLink(text, outside(text) if field.kind == "iri" else "") for text in texts]


def _other_terms(published: PublishedWork, in_force: list[str]) -> Iterator[PageLink]:
    shown = {licence_link(address).text for address in in_force}
    for term in published.work.licences:
        link, version = licence_link(term.url) if term.url else PageLink(term.name or ""), term.version or ""
        if link.text and link.text not in shown:
            note = ", ".join(filter(None, (_VERSIONS.get(version, version), term.start and f"from {term.start}")))
            yield PageLink(link.text, link.href, published.anchor_of(term), note)


def full_texts(published: PublishedWork, *, for_programs: bool) -> Iterator[PageLink]:
    """Crossref marks some links as meant for text mining and the like. Many of those need a key."""
    for anchor, grouped in groupby(published.work.links, published.anchor_of):
        same = list(grouped)
        uses = [use.replace("-", " ") for link in same if (use := link.application) and use != "unspecified"]
        if (address := outside(same[0].url)) and for_programs == (len(uses) == len(same)):
            media_type, version = same[0].media_type or "", same[0].version or ""
            text = f"{_FORMATS.get(media_type, media_type) or 'Link'} at {web_link(address).text.partition('/')[0]}"
            purposes = [f"for {use}" for use in uses if for_programs]
            note = ", ".join(filter(None, (_VERSIONS.get(version, version), *purposes)))
            yield PageLink(text, address, anchor, note)


def funding_of(mentions: MentionLinks) -> list[tuple[PageLink, list[PageLink]]]:
    """Each funder with its awards."""
    awards: dict[PageLink, list[PageLink]] = {}
    for entry in mentions.published.work.funding:
        funder = mentions.organization(entry.funder, "funder_name") if entry.funder else PageLink("Funder not named")
        found = awards.setdefault(funder, [])
        for award in entry.awards:
            text, note = award.number or award.title or "Award", (award.number and award.title) or ""
            found.append(PageLink(text, outside(award.url or ""), mentions.published.anchor_of(award), note))
    return list(awards.items())


class References(NamedTuple):
    readable: list[Cited]
    bare: list[Cited]  # with no more than an id of a work that is not here


def references_of(mentions: MentionLinks) -> References:
    found = References([], [])
    for position, (anchor, text, iri, method) in enumerate(_entries(mentions), 1):
        if target := mentions.targets.get(iri):
            link = PageLink(target.name, inside(target.page), method=method)
            found.readable.append(Cited(anchor, position, text, link, True, target.standing))
        else:
            cited = Cited(anchor, position, text, web_link(iri) if iri else None, False, "")
            (found.readable if text else found.bare).append(cited)
    return found


def _entries(mentions: MentionLinks) -> Iterator[tuple[str, str, str, str]]:
    """The anchor and text of each, what it cites, and how that was matched."""
    published = mentions.published
    for reference in published.work.references:
        iri, match = next(iter(published.targets_of(reference)), ""), published.match_of(reference)
        yield published.anchor_of(reference), _reference_text(reference), iri, match.method if match else ""
    yield from (("", "", iri, "") for iri in cited_ids(published.work, mentions.catalogue.base))


def _reference_text(reference: Reference) -> str:
    if reference.text:
        return reference.text

    def joined(separator: str, *parts: str | None) -> str:
        return separator.join(filter(None, parts))

    numbers = joined("", reference.volume, reference.issue and f"({reference.issue})")
    parts = (
        joined(" ", reference.author, reference.year and f"({reference.year})"),
        reference.title,
        joined(", ", joined(" ", *reference.containers[:1], numbers), reference.page),
        *reference.identifiers,
    )
    return " ".join(part if part.endswith((".", "?", "!")) else part.rstrip(",;") + "." for part in parts if part)
