"""A work's landing page."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from bibgraph.rdf import iris
from bibgraph.rdf.turtle import literal
from bibgraph.web.index.lookup import Entry, Known, PageIndex
from bibgraph.web.pages import byline
from bibgraph.web.pages.edition import Edition, extended
from bibgraph.web.pages.nodes import Node, Nodes, nodes_of
from bibgraph.web.pages.page import Link, Page, inside, last_page, licence_link, outside, web_link
from bibgraph.web.pages.work_head import Person, Placing, citation_tags, signposts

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
    "fabio:hasPubMedId": ("PubMed", iris.PUBMED),
    "fabio:hasPubMedCentralId": ("PubMed Central", "https://pmc.ncbi.nlm.nih.gov/articles/"),
    "fabio:hasArXivId": ("arXiv", "https://arxiv.org/abs/"),
    "fabio:hasHandle": ("Handle", "https://hdl.handle.net/"),
}
_PLAIN_FACTS = {
    "Award": "frapo:hasGrantNumber",
    "Place": "bg:publisherPlace",
    "Edition": "prism:edition",
    "Version": "schema:version",
    "Degree": "schema:inSupportOf",
    "Language": "schema:inLanguage",
    "ISSN": "schema:issn",
    "ISBN": "schema:isbn",
}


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


def work_page(entry: Entry, index: PageIndex, edition: Edition) -> Page:
    description = edition.described(index.blocks(entry.path))
    view = _View(nodes_of(description.triples), index)
    nodes, work = view.nodes, view.work
    holders = byline.holders(nodes, work)
    people, affiliations = view.people(holders)
    placing = view.placing()
    publishers, institutions = view.links("schema:publisher"), view.links("schema:sourceOrganization")
    predictions = [node for node in nodes.values() if "bg:facet" in node or "bg:Prediction" in node.classes]
    values = {
        "work": work,
        "type": entry.type,
        "retracted": byline.is_retracted(work),
        "doi": byline.doi_of(work),
        "issued": byline.issued(work),
        "people": people,
        "affiliations": affiliations,
        "placing": placing,
        "notices": view.notices(),
        "related": list(view.related()),
        "dates": [(node.fragment, node.one("prism:publicationDate")) for node in nodes.linked(work, "frbr:embodiment")],
        "facts": [(label, links) for label, links in view.facts() if links],
        "full_texts": list(view.full_texts()),
        "funding": view.funding(),
        "topics": view.links("schema:about", "dcterms:subject"),
        "keywords": view.links("schema:keywords"),
        "references": list(view.references()),
        "works": index.works(entry.path, 1) if entry.works else [],
        "total": entry.works,
        "records": list(view.records()),
        "predictions": predictions,
        "models": view.agents(predictions),
        "tags": list(citation_tags(work, people, affiliations, placing, publishers, institutions)),
    }
    # With the names of its venue, funders and topics, a work's description can be read on its own.
    named = sorted((k.iri, k.name) for k in view.known.values() if k.name and not k.page.startswith("work/"))
    more = "".join(f"<{iri}> schema:name {literal(name)} .\n" for iri, name in named)
    posts = list(signposts(nodes, work, holders))
    return Page(entry.path, "work", entry.name, values, extended(description, more), posts, last=last_page(entry.works))


class _View:
    def __init__(self, nodes: Nodes, index: PageIndex) -> None:
        self.nodes, self.work, self._index = nodes, nodes.first, index
        self._notices = index.notices(self.work.iri)
        mentioned = {v for node in nodes.values() for values in node.values() for v in values if v.startswith("http")}
        self.known: dict[str, Known] = index.known(mentioned | {notice for _, notice, _ in self._notices})

    def link(self, iri: str) -> Link:
        """To its page here, else to the world's; a part of the work is plain text."""
        if known := self.known.get(iri):
            return Link(known.label, inside(known.page))
        if iri in self.nodes:
            node = self.nodes[iri]
            return Link(node.name or "Unnamed", outside(node.one("schema:sameAs")), node.fragment)
        return web_link(iri)

    def links(self, *properties: str) -> list[Link]:
        return list(map(self.link, self.work.every(*properties)))

    def people(self, holders: list[byline.Holder]) -> tuple[dict[str, list[Person]], list[Link]]:
        numbers: dict[Link, int] = {}
        people: defaultdict[str, list[Person]] = defaultdict(list)
        for role, node, name, orcid in holders:
            places = list(map(self.link, node.every("schema:affiliation")))
            places = places or [Link(text) for text in node.every("bg:affiliationText")]
            marks = sorted({numbers.setdefault(place, len(numbers) + 1) for place in places})
            people[role].append(Person(name, node.fragment, orcid and inside(iris.person_page(orcid)), orcid, marks))
        return dict(people), list(numbers)

    def placing(self) -> Placing:
        work = self.work
        containers = [self.known[iri] for iri in work.every("schema:isPartOf", "frbr:partOf") if iri in self.known]
        containers = [known for known in containers if known.page.startswith("venue/")]
        containers += self._index.known(known.parent for known in containers if known.number).values()
        numbers = {"-i" in known.iri.partition("#")[2]: known.number for known in containers if known.number}
        venue = self.known.get(work.one("bg:venue")) or next(iter(containers), None)
        first, last = work.one("prism:startingPage", "schema:pageStart"), work.one("prism:endingPage", "schema:pageEnd")
        return Placing(
            venue=Link(venue.label, inside(venue.page)) if venue else None,
            venue_name=venue.name if venue else "",
            venue_page=venue.page if venue else "",
            volume=numbers.get(False) or work.one("prism:volume"),
            issue=numbers.get(True) or work.one("prism:issueIdentifier"),
            first_page=first,
            last_page=last,
            pages=f"{first}–{last}" if first and last and first != last else work.one("prism:pageRange") or first,
        )

    def notices(self) -> list[Notice]:
        """What was later said about this work: by its own record, or by a notice in the collection."""
        found = {(type, notice): (date, "") for type, notice, date in self._notices}
        for update in self.nodes.linked(self.work, "bg:update"):
            if update.one("bg:target") == self.work.iri:
                key = update.one("bg:updateType"), update.one("bg:notice")
                found[key] = update.one("dcterms:date"), update.one("schema:description")
        return [
            Notice(type, date, self.link(notice) if notice not in ("", self.work.iri) else None, reason)
            for (type, notice), (date, reason) in found.items()
        ]

    def related(self) -> Iterator[tuple[str, Link]]:
        for node in self.nodes.linked(self.work, "bg:update", "bg:relation"):
            if (target := node.one("bg:target")) and target != self.work.iri:
                type = node.one("bg:relationType") or f"{node.one('bg:updateType') or 'update'} notice for"
                yield type, self.link(target)._replace(id=node.fragment)
        for iri in self.work.every("schema:sameAs"):
            if iri in self.known and self.known[iri].page.startswith("venue/"):
                yield "contents", self.link(iri)

    def facts(self) -> Iterator[tuple[str, list[Link]]]:
        work = self.work
        yield "Publisher", self.links("schema:publisher", "dcterms:publisher")
        yield "Hosted by", self.links("schema:provider")
        yield "Institution", self.links("schema:sourceOrganization")
        for event in self.nodes.linked(work, "schema:recordedAt"):
            when = " to ".join(event.every("schema:startDate", "schema:endDate"))
            note = ", ".join(filter(None, (event.one("schema:location"), when)))
            yield (
                "Event",
                [Link(event.name or event.one("schema:alternateName") or "Unnamed", "", event.fragment, note)],
            )
            yield "Sponsor", list(map(self.link, event.every("schema:sponsor")))
        in_force = work.every("schema:license")
        yield "Licence", list(map(licence_link, in_force))
        yield "Other terms" if in_force else "Licence terms", list(self._other_terms(in_force))
        is_free = {"true": "open", "false": "closed"}.get(work.one("schema:isAccessibleForFree"))
        yield (
            "Open access",
            [Link(status.capitalize()) for status in [work.one("bg:openAccessStatus") or is_free] if status],
        )
        for label, name in _PLAIN_FACTS.items():
            yield label, [Link(value) for value in work.get(name, ())]
        for name, (label, resolver) in _IDENTIFIERS.items():
            yield label, [Link(value, outside(resolver + value)) for value in work.get(name, ())]
        profiles = (iri for iri in (work.iri, *work.every("schema:sameAs")) if iri.startswith(iris.OPENALEX))
        yield "OpenAlex", [Link(iri.removeprefix(iris.OPENALEX), iri) for iri in profiles]
        others = (value for value in work.every("schema:identifier") if value != f"doi:{byline.doi_of(work)}")
        yield "Identifier", [Link(value, outside(value)) for value in others]

    def _other_terms(self, in_force: list[str]) -> Iterator[Link]:
        shown = {licence_link(address).text for address in in_force}
        for term in self.nodes.linked(self.work, "bg:licenseTerm"):
            address, version, start = term.one("bg:license"), term.one("bg:contentVersion"), term.one("bg:startDate")
            link = licence_link(address) if address else Link(term.one("bg:licenseName"))
            if link.text and link.text not in shown:
                note = ", ".join(filter(None, (_VERSIONS.get(version, version), start and f"from {start}")))
                yield Link(link.text, link.href, term.fragment, note)

    def full_texts(self) -> Iterator[Link]:
        for node in self.nodes.linked(self.work, "schema:encoding"):
            if address := outside(node.one("schema:contentUrl")):
                media_type, version = node.one("schema:encodingFormat"), node.one("bg:contentVersion")
                uses = [use.replace("-", " ") for use in node.every("bg:intendedApplication") if use != "unspecified"]
                text = f"{_FORMATS.get(media_type, media_type) or 'Link'} at {web_link(address).text.partition('/')[0]}"
                note = ", ".join(filter(None, (_VERSIONS.get(version, version), *(f"for {use}" for use in uses))))
                yield Link(text, address, node.fragment, note)

    def funding(self) -> list[tuple[Link, list[Link]]]:
        awards: dict[str, list[Link]] = {iri: [] for iri in self.work.every("schema:funder")}
        for grant in self.nodes.linked(self.work, "schema:funding"):
            number = grant.one("frapo:hasGrantNumber")
            award = Link(
                number or grant.name or "Award", outside(grant.one("schema:url")), grant.fragment, number and grant.name
            )
            awards.setdefault(grant.one("schema:funder"), []).append(award)
        return [(self.link(iri) if iri else Link("Funder not named"), found) for iri, found in awards.items()]

    def references(self) -> Iterator[Cited]:
        listed = sorted(self.nodes.linked(self.work, "frbr:part"), key=byline.position_of)
        for number, node in enumerate(listed, 1):
            target = node.one("biro:references")
            yield self._cited(node.fragment, byline.position_of(node) or number, _reference_text(node), target)
        # Some sources give only ids, and no list.
        linked = {node.one("biro:references") for node in listed}
        rest = [iri for iri in self.work.every("cito:cites", "schema:citation") if iri not in linked]
        for number, iri in enumerate(rest, len(listed) + 1):
            yield self._cited("", number, "", iri)

    def _cited(self, id: str, position: int, text: str, target: str) -> Cited:
        known = self.known.get(target)
        link = self.link(target) if target else None
        return Cited(id, position, text, link, bool(known), bool(known and known.retracted))

    def records(self) -> Iterator[tuple[Node, list[Link], list[Node]]]:
        counts = self.nodes.having("schema:value")
        for record in self.nodes.having("foaf:primaryTopic"):
            yield record, self.agents([record]), [c for c in counts if c.one("prov:wasDerivedFrom") == record.iri]

    def agents(self, nodes: list[Node]) -> list[Link]:
        found = sorted({iri for node in nodes for iri in node.every("prov:wasAttributedTo")} & self.known.keys())
        return [Link(self.known[iri].name or "Unnamed", inside("#" + iri.partition("#")[2])) for iri in found]


def _reference_text(node: Node) -> str:
    if text := node.one("schema:text"):
        return text
    year, issue = node.one("bg:citedYear"), node.one("bg:citedIssue")
    place = f"{node.one('bg:citedContainer')} {node.one('bg:citedVolume')}{issue and f'({issue})'}".strip()
    parts = (
        f"{node.one('bg:citedAuthor')} {year and f'({year})'}".strip(),
        node.one("bg:citedTitle"),
        ", ".join(filter(None, (place, node.one("bg:citedPage")))),
        *node.get("bg:citedIdentifier", ()),
    )
    return " ".join(part if part.endswith((".", "?", "!")) else part + "." for part in parts if part)
