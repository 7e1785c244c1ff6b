"""A work's landing page."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from bibgraph.catalogue.lookup import Catalogue, PageEntry
from bibgraph.catalogue.rows import notice_of
from bibgraph.model import bylines
from bibgraph.model.fields import Field, values_of
from bibgraph.model.text import fold
from bibgraph.model.work import Organization, Part, Reference
from bibgraph.rdf import excerpts, iris
from bibgraph.rdf.reader.things import Thing
from bibgraph.rdf.reader.works import Match, PublishedWork
from bibgraph.web.pages.edition import Edition
from bibgraph.web.pages.page import Link, Page, inside, last_page, licence_link, outside, web_link
from bibgraph.web.pages.work_head import citation_tags, signposts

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


class Credit(NamedTuple):
    """A contributor in the byline."""

    link: Link
    orcid: str | None
    affiliations: list[int]


class Cited(NamedTuple):
    id: str
    position: int
    text: str
    link: Link | None
    is_here: bool
    retracted: bool


class Notice(NamedTuple):
    type: str
    date: str
    link: Link | None
    reason: str


def work_page(entry: PageEntry, catalogue: Catalogue, edition: Edition) -> Page:
    blocks = catalogue.blocks(entry.path)
    published = catalogue.work(entry.path, blocks)
    view, work = _View(published, catalogue), published.work
    people, affiliations = view.people()
    venue = work.venue or work.series
    values = {
        "work": work,
        "published": published,
        "type": entry.type,
        "retracted": work.retracted,
        "people": people,
        "affiliations": affiliations,
        "venue": view.link(published.iri_of(venue)) if venue else None,
        "notices": view.notices(),
        "related": list(view.related()),
        "facts": [(label, links) for label, links in view.facts() if links],
        "full_texts": list(view.full_texts()),
        "funding": view.funding(),
        "topics": view.links(work.topics),
        "keywords": view.links(work.keywords),
        "references": list(view.references()),
        "works": catalogue.works(entry.path, 1) if entry.works else [],
        "total": entry.works,
        "records": [(record, _agent(published.source_of(record))) for record in work.records],
        "models": [_agent(thing) for _, thing in sorted(published.things.items()) if thing.form == "model"],
        "tags": list(citation_tags(work)),
    }
    # With the names of its venue, funders and topics, a work's description can be read on its own.
    description = edition.described(blocks, excerpts.names(published.things.values(), catalogue.vocabulary))
    posts = list(signposts(published, catalogue.vocabulary))
    return Page(entry.path, "work", entry.name, values, description, posts, last=last_page(entry.works))


def _agent(thing: Thing | None) -> Link:
    return Link(thing.name or "Unnamed", inside("#" + thing.anchor)) if thing else Link("A source")


class _View:
    def __init__(self, published: PublishedWork, catalogue: Catalogue) -> None:
        self._published, self._work, self._catalogue = published, published.work, catalogue
        self._notices = catalogue.notices(published.iri)
        self._cites = [iris.work_iri(f"{c.scheme}:{c.value}", catalogue.base) for c in self._work.cites]
        self._targets = catalogue.targets(set(self._mentioned()))

    def _mentioned(self) -> Iterator[str]:
        published, work = self._published, self._work
        yield from (*published.things, *published.matched(), *self._cites, *(notice for _, notice, _ in self._notices))
        yield from (iri for part in (*work.contributors, *work.references) for iri in published.targets_of(part))
        dois = [doi for update in work.updates for doi in (update.target, update.notice)]
        dois += [relation.target.value for relation in work.relations if relation.target.scheme == "doi"]
        yield from (iris.doi_iri(doi) for doi in dois if doi)
        yield from (relation.target.value for relation in work.relations)

    def link(self, iri: str) -> Link:
        """To its page here, else to the world's."""
        target = self._targets.get(iri)
        return Link(target.name, inside(target.page)) if target else web_link(iri)

    def links(self, parts: Iterable[Part]) -> list[Link]:
        return [self.link(self._published.iri_of(part)) for part in parts]

    def organization(self, organization: Organization) -> Link:
        """A name stays as it was deposited, beside what it was matched to."""
        anchor, match = self._published.anchor_of(organization), self._published.match_of(organization)
        if not anchor:
            return self.link(self._published.iri_of(organization))
        link = Link(organization.name or "Unnamed", outside(organization.same_as or ""), anchor)
        if not match:
            return link
        found = tuple(map(self.link, match.targets))
        if len(found) == 1 and fold(found[0].text) == fold(link.text):
            return link._replace(href=found[0].href, method=match.method)
        return link._replace(matched=found, method=match.method)

    def people(self) -> tuple[dict[str, list[Credit]], list[Link]]:
        numbers: dict[Link, int] = {}
        people: defaultdict[str, list[Credit]] = defaultdict(list)
        for person in bylines.by_role(self._work):
            places = list(map(self.organization, person.affiliations)) or list(map(Link, person.affiliation_texts))
            marks = sorted({numbers.setdefault(place, len(numbers) + 1) for place in places})
            href = next((self.link(iri).href for iri in self._published.targets_of(person)), "")
            match = self._published.match_of(person)
            link = Link(bylines.shown_name(person), href, self._published.anchor_of(person))
            people[person.role].append(
                Credit(link._replace(method=match.method) if match else link, person.orcid, marks)
            )
        return dict(people), list(numbers)

    def notices(self) -> list[Notice]:
        """What was later said about this work: by its own record, or by a notice in the collection."""
        found = {(type, notice): (date, "") for type, notice, date in self._notices}
        for update in (update for update in self._work.updates if not update.target):
            found[update.type, notice_of(self._published, update)] = update.date or "", update.reason or ""
        return [
            Notice(type, date, self.link(notice) if notice not in ("", self._published.iri) else None, reason)
            for (type, notice), (date, reason) in found.items()
        ]

    def related(self) -> Iterator[tuple[str, Link]]:
        work, anchor_of = self._work, self._published.anchor_of
        for update in work.updates:
            if update.target:
                yield f"{update.type} notice for", self.link(iris.doi_iri(update.target))._replace(id=anchor_of(update))
        for relation in work.relations:
            scheme, value = relation.target.scheme, relation.target.value
            if (target := iris.doi_iri(value) if scheme == "doi" else value) != self._published.iri:
                yield relation.type, self.link(target)._replace(id=anchor_of(relation))
        if work.as_venue:
            yield "contents", self.links([work.as_venue])[0]

    def facts(self) -> Iterator[tuple[str, list[Link]]]:
        published, work = self._published, self._work
        for label, thing in (("Publisher", published.publisher), ("Hosted by", published.provider)):
            yield label, [self.link(thing.iri)] if thing else []
        yield "Institution", list(map(self.organization, work.institutions))
        if event := work.event:
            when = " to ".join(filter(None, dict.fromkeys((event.start, event.end))))
            note = ", ".join(filter(None, (event.location, when)))
            yield "Event", [Link(event.name or event.acronym or "Unnamed", "", published.anchor_of(event), note)]
            yield "Sponsor", list(map(self.organization, published.sponsors))
        in_force = list(dict.fromkeys(licence.in_force for licence in work.licences if licence.in_force))
        yield "Licence", list(map(licence_link, in_force))
        yield "Other terms" if in_force else "Licence terms", list(self._other_terms(in_force))
        status = work.open_status or {True: "open", False: "closed", None: ""}[work.is_open]
        yield "Open access", [Link(status.capitalize())] if status else []
        for field in self._catalogue.tables.fields.values():
            yield field.label, self._declared(field)
        yield "Language", [Link(work.language)] if work.language else []
        yield "ISSN", list(map(Link, work.as_venue.issns if work.as_venue else ()))
        yield "ISBN", list(map(Link, work.as_venue.isbns if work.as_venue else ()))
        for scheme, (label, resolver) in _IDENTIFIERS.items():
            yield label, [Link(i.value, outside(resolver + i.value)) for i in work.identifiers if i.scheme == scheme]
        others = (found for found in work.identifiers if found.scheme not in _IDENTIFIERS)
        texts = (
            found.value if found.scheme in ("text", "url") else f"{found.scheme}:{found.value}" for found in others
        )
        yield "Identifier", [Link(text, outside(text)) for text in texts]

    def _declared(self, field: Field) -> list[Link]:
        if field.kind == "term":
            return [self.link(thing.iri) for thing in self._published.terms.get(field.name, ())]
        texts = values_of(self._work, field)
        if field.kind == "boolean":
            return [Link("Yes" if text == "true" else "No") for text in texts]
        return [Link(text, outside(text) if field.kind == "iri" else "") for text in texts]

    def _other_terms(self, in_force: list[str]) -> Iterator[Link]:
        shown = {licence_link(address).text for address in in_force}
        for term in self._work.licences:
            link, version = licence_link(term.url) if term.url else Link(term.name or ""), term.version or ""
            if link.text and link.text not in shown:
                note = ", ".join(filter(None, (_VERSIONS.get(version, version), term.start and f"from {term.start}")))
                yield Link(link.text, link.href, self._published.anchor_of(term), note)

    def full_texts(self) -> Iterator[Link]:
        for anchor, grouped in groupby(self._work.links, self._published.anchor_of):
            same = list(grouped)
            if address := outside(same[0].url):
                media_type, version = same[0].media_type or "", same[0].version or ""
                uses = [use.replace("-", " ") for link in same if (use := link.application) and use != "unspecified"]
                text = f"{_FORMATS.get(media_type, media_type) or 'Link'} at {web_link(address).text.partition('/')[0]}"
                note = ", ".join(filter(None, (_VERSIONS.get(version, version), *(f"for {use}" for use in uses))))
                yield Link(text, address, anchor, note)

    def funding(self) -> list[tuple[Link, list[Link]]]:
        awards: dict[Link, list[Link]] = {}
        for entry in self._work.funding:
            found = awards.setdefault(self.organization(entry.funder) if entry.funder else Link("Funder not named"), [])
            for award in entry.awards:
                text, note = award.number or award.title or "Award", (award.number and award.title) or ""
                found.append(Link(text, outside(award.url or ""), self._published.anchor_of(award), note))
        return list(awards.items())

    def references(self) -> Iterator[Cited]:
        published, listed = self._published, self._work.references
        for position, reference in enumerate(listed, 1):
            target, match = next(iter(published.targets_of(reference)), ""), published.match_of(reference)
            yield self._cited(published.anchor_of(reference), position, _reference_text(reference), target, match)
        # Some sources give only ids, and no list.
        for position, iri in enumerate(self._cites, len(listed) + 1):
            yield self._cited("", position, "", iri, None)

    def _cited(self, id: str, position: int, text: str, iri: str, match: Match | None) -> Cited:
        target = self._targets.get(iri)
        link = self.link(iri)._replace(method=match.method if match else "") if iri else None
        return Cited(id, position, text, link, bool(target), bool(target and target.standing == "Retracted"))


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
    return " ".join(part if part.endswith((".", "?", "!")) else part + "." for part in parts if part)
