"""A work's landing page, put together from its parts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bibgraph.catalogue.lookup import Catalogue, PageEntry
from bibgraph.catalogue.rows import notice_of
from bibgraph.catalogue.standing import Standing, standing_of
from bibgraph.model.work import Term
from bibgraph.rdf import excerpts, iris
from bibgraph.rdf.read_nodes import Thing
from bibgraph.web.pages.edition import Edition
from bibgraph.web.pages.page import Page, PageLink, inside, last_page
from bibgraph.web.pages.work.byline import byline_of
from bibgraph.web.pages.work.cite import citations_of
from bibgraph.web.pages.work.facts import facts_of, full_texts, funding_of
from bibgraph.web.pages.work.head import citation_tags, signposts
from bibgraph.web.pages.work.mentions import MentionLinks
from bibgraph.web.pages.work.predictions import guesses_of
from bibgraph.web.pages.work.references import references_of

_CORRECTED = Standing("", "This work has been corrected")
_UPDATED = Standing("", "This work has been updated")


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
        "standing": _standing(mentions, notices),
        "notices": notices,
        "byline": byline_of(mentions),
        "venue": mentions.link(published.iri_of(venue)) if venue else None,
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
    description = edition.described(blocks, excerpts.names(published.things.values(), catalogue.vocabulary))
    links = list(signposts(published, edition.base, catalogue.vocabulary))
    last = last_page(entry.works)
    return Page(entry.path, "work", entry.name, values, description, links, last=last, citations=citations)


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
