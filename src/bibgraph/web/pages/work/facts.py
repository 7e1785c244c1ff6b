"""The details beside a work, and its funding."""

from collections.abc import Iterator
from itertools import groupby

from bibgraph.model.facets import NOT_STATED
from bibgraph.model.fields import Field, values_of
from bibgraph.model.iso_codes import language_name
from bibgraph.rdf import iris
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.web.pages.page import PageLink, licence_link, outside, web_link
from bibgraph.web.pages.work.mentions import MentionLinks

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
