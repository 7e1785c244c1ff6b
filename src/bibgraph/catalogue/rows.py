"""What the catalogue takes from each work and each shared node, for its lists and counts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from bibgraph.catalogue.explore.rows import index_rows
from bibgraph.catalogue.lookup import Catalogue
from bibgraph.catalogue.memos import LastMemos, Memo
from bibgraph.catalogue.standing import STANDINGS, standing_of
from bibgraph.model import bylines
from bibgraph.model.identity import key_hash, label
from bibgraph.model.work import Part, Update
from bibgraph.rdf import excerpts, iris
from bibgraph.rdf.read_nodes import Thing
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.rdf.vocabulary import Vocabulary, plain_name

Rows = defaultdict[str, list[tuple[Any, ...]]]

_KINDS = {"organization": "org", "identified-person": "person", "term": "term", "scheme": "scheme"}
_WITHIN_PAGES = ("volume", "issue", "source", "model", "")


def work_rows(folder: Path, last_memos: Path | None, shards: int, pages: Sequence[str]) -> list[Memo]:
    """Each work's rows, encoded. This runs in workers, once the blocks and the shared nodes are in the catalogue."""
    with closing(Catalogue(folder)) as catalogue, closing(LastMemos(last_memos, catalogue)) as memos:
        return [
            memos.recall(page) or memos.note(page, partial(_encoded_rows, page, catalogue, shards)) for page in pages
        ]


def _encoded_rows(page: str, catalogue: Catalogue, shards: int) -> bytes:
    rows: Rows = defaultdict(list)
    # The number only ties a work's rows together. It must not move when other works come and go.
    _add_work(rows, int(key_hash(page), 16) >> 1, catalogue.work(page), catalogue, shards)
    return msgspec.msgpack.encode({table: found for table, found in rows.items() if found})


def _add_work(rows: Rows, number: int, published: PublishedWork, catalogue: Catalogue, shards: int) -> None:
    work, vocabulary, base = published.work, catalogue.vocabulary, catalogue.base
    title = bylines.full_title(work) or f"Untitled ({work.doi or published.identity.partition(':')[2]})"
    kind = work.kind or "other"
    rows["read_work"].append(
        (
            number,
            published.page,
            published.iri,
            label(published.identity, work),
            title,
            bylines.short_byline(work),
            work.year,
            work.issued or "",
            plain_name(vocabulary.works[kind].classes),
            catalogue.tables.kinds[kind].node == "work",
            published.iri_of(work.venue) if work.venue else "",
            work.retracted,
        )
    )
    rows["link"] += [(iri, number, role) for iri, role in dict.fromkeys(_links(published, base))]
    for funder in (entry.funder for entry in work.funding if entry.funder):
        rows["funding"] += [(number, iri, funder.name or "") for iri in published.targets_of(funder) or [""]]
    for contributor in work.contributors:
        for person in published.targets_of(contributor):
            name, turtle = bylines.shown_name(contributor), excerpts.authorship(published, contributor, vocabulary)
            rows["holder"].append((iris.page_of(person, base), person, number, contributor.role, name, turtle))
            rows["affiliation"] += [
                (iris.page_of(person, base), iri, place.name or "", number)
                for place in contributor.affiliations
                for iri in published.targets_of(place) or [""]
            ]
    for identity in published.former:
        if (page := iris.work_page(identity)) != published.page:
            former = iris.work_iri(identity, base)
            rows["alias"].append((page, former, number, excerpts.sameness(published, former, vocabulary)))
    rows["notice"] += [
        (iris.doi_iri(update.target), update.type, notice_of(published, update), update.date or "")
        for update in work.updates
        if update.target
    ]
    rows["standing"] += _standings(published)
    for table, more in index_rows(number, published, catalogue, shards).items():
        rows[table] += more


def notice_of(published: PublishedWork, update: Update) -> str:
    """The IRI of the notice that made an update, if the record gives it."""
    return published.iri if update.on_notice else iris.doi_iri(update.notice) if update.notice else ""


def _standings(published: PublishedWork) -> Iterator[tuple[str, int, str]]:
    """What the work's record says of its own standing, and of that of the works to which it is a notice."""
    said = [(published.iri, standing_of(published.work.retracted, ()))]
    for update in published.work.updates:
        said.append(
            (iris.doi_iri(update.target) if update.target else published.iri, standing_of(False, [update.type]))
        )
    return ((iri, STANDINGS.index(standing), standing.label) for iri, standing in said if standing)


def _links(published: PublishedWork, base: str) -> Iterator[tuple[str, str]]:
    """The nodes on whose pages the work is listed, each with what it is to the work."""
    work = published.work
    by_role: dict[str, Sequence[Part | None]] = {
        "cites": work.references,
        "venue": (work.venue, work.series, work.as_venue),
        "funded": [entry.funder for entry in work.funding],
        "topic": (*work.topics, *work.keywords),
        "affiliated": (*work.institutions, *(place for person in work.contributors for place in person.affiliations)),
    }
    for role, parts in by_role.items():
        yield from ((iri, role) for part in parts if part for iri in published.targets_of(part))
    yield from ((iris.work_iri(f"{cited.scheme}:{cited.value}", base), "cites") for cited in work.cites)
    yield from ((thing.iri, "topic") for things in published.terms.values() for thing in things)
    for role, thing in (("published", published.publisher), ("hosted", published.provider)):
        if thing:
            yield thing.iri, role


def thing_rows(rows: Rows, thing: Thing, vocabulary: Vocabulary) -> None:
    rows["node"].append((thing.iri, thing.page, thing.name or "", ""))
    if not thing.form and (target := thing.one("resolves_to")):
        # An id that has no page, as an author's profile beside an ORCID, is on the page that it leads to.
        rows["other_id"].append((target, excerpts.resolution(thing.iri, target, thing.one("method"), vocabulary)))
    if thing.form in _WITHIN_PAGES:
        return
    kind, identifier = _KINDS.get(thing.form, "venue"), identifier_of(thing)
    type = "Person" if kind == "person" else plain_name(vocabulary.forms[thing.form].classes)
    type = "Venue" if kind == "venue" and type == "Other" else type
    name = thing.name or identifier or "Unnamed"
    rows["page"].append((thing.page, thing.iri, kind, name, type, identifier, thing.page, 0))
    rows["resolved"] += [(thing.page, iri) for iri in thing.every("resolves_to")[:1]]
    above = ("container", "broader", "scheme", "parent")
    rows["parent"] += [(thing.page, iri) for field in above for iri in thing.every(field)]


def identifier_of(thing: Thing) -> str:
    """Its chief identifier, as a reader would cite it."""
    found = {
        "ORCID": iris.orcid_at(thing.iri),
        "ROR id": iris.ror_at(thing.iri),
        "DOI": iris.doi_at(thing.iri),
        "ISBN": thing.one("isbn"),
        "ISSN": thing.one("issn"),
    }
    return next((f"{scheme} {value}" for scheme, value in found.items() if value), "")
