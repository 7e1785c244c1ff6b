"""What the catalogue takes from each work and each shared node. tables.py says what the rows are for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from bibgraph.catalogue.lookup import STANDINGS, TYPE_PART, Catalogue, standing_of
from bibgraph.catalogue.words import SHORT_TITLE, name_of, name_spellings, plain, plain_address, spellings_of, words_of
from bibgraph.model import bylines
from bibgraph.model.facets import facets_of
from bibgraph.model.identity import label
from bibgraph.model.work import Contributor, Organization, Update, Work
from bibgraph.publication.layout import Block
from bibgraph.rdf import excerpts, iris
from bibgraph.rdf.read_nodes import Thing, things_of
from bibgraph.rdf.read_work import PublishedWork, WorkReader
from bibgraph.rdf.vocabulary import Vocabulary, plain_name

Row = tuple[Any, ...]
Rows = defaultdict[str, list[Row]]

_KINDS = {"organization": "org", "identified-person": "person", "term": "term", "scheme": "scheme"}
_WITHIN_PAGES = ("volume", "issue", "source", "model", "")
# Of a summary, beside its facets.
_DETAILS = ("named institution", "unlinked funder", "version of", "other version", "open version")
_TEXT, _GIVEN_NAME = "", "*"


def work_rows(folder: Path, version: str, works: Sequence[tuple[str, int]]) -> Rows:
    """For works by their page and id. This runs in workers, once the shared nodes are in the catalogue."""
    rows: Rows = defaultdict(list)
    read: dict[str, Thing] = {}
    with closing(Catalogue(folder)) as catalogue:
        reader = WorkReader(catalogue.base, catalogue.tables, lambda iri: read.setdefault(iri, catalogue.thing(iri)))
        for page, id in works:
            read.clear()
            published = reader.read(page, catalogue.blocks(page))
            own = _rows_of(published, read.values(), catalogue)
            for table, found in own.items():
                rows[table] += [(id, *row) for row in found]
            digest = sha256(msgspec.msgpack.encode(own)).digest()[:12]
            rows["work"].append((id, *_line_of(published, catalogue), digest, version, "", "", 0))
    return rows


def _line_of(published: PublishedWork, catalogue: Catalogue) -> Row:
    """What a list shows of the work."""
    work, kind = published.work, published.work.kind or "other"
    (title,) = published.summary.get("label") or [f"Untitled ({work.doi or published.identity.partition(':')[2]})"]
    return (
        published.page,
        published.iri,
        label(published.identity, work),
        title,
        bylines.short_byline(work),
        work.year,
        work.issued or "",
        plain_name(catalogue.vocabulary.works[kind].classes),
        "type" in published.summary,
        published.iri_of(work.venue) if work.venue else "",
    )


def _rows_of(published: PublishedWork, read: Iterable[Thing], catalogue: Catalogue) -> dict[str, list[Row]]:
    """By table, and without the work's id. `read` are the shared nodes that went into `published`."""
    work, vocabulary, base = published.work, catalogue.vocabulary, catalogue.base
    credits, affiliations = [], []
    for position, person in enumerate(work.contributors):
        for iri in published.targets_of(person):
            page, words = iris.page_of(iri, base), "|".join(map(" ".join, name_of(person)))
            turtle = excerpts.authorship(published, person, vocabulary, base)
            credits.append((position, page, iri, person.role, bylines.shown_name(person), words, turtle))
            for place in person.affiliations:
                affiliations += [(page, target, place.name or "") for target in published.targets_of(place) or [""]]
    former = {iris.work_page(identity): iris.work_iri(identity, base) for identity in reversed(published.former)}
    former.pop(published.page, None)
    return {
        "facet": list(_facet_values(published, catalogue)),
        "link": sorted(_links(published, list(read), base)),
        "credit": credits,
        "affiliation": affiliations,
        "alias": [(page, iri, excerpts.sameness(published, iri, vocabulary)) for page, iri in former.items()],
        "notice": [
            (position, iris.doi_iri(update.target), update.type, notice_of(published, update), update.date or "")
            for position, update in enumerate(work.updates)
            if update.target
        ],
        "standing": list(_standings(published)),
        "word": list(dict.fromkeys(_words(published))),
        "term": list(dict.fromkeys(_search_terms(published))),
        "spelling": list(dict.fromkeys(_spellings(published))),
    }


def _facet_values(published: PublishedWork, catalogue: Catalogue) -> Iterator[tuple[str, str]]:
    """A class and a library's own term stand here by their labels, as they do in Explore's addresses."""
    for name, facet in facets_of(catalogue.tables.own_fields.values()).items():
        for value in published.summary.get(name, ()):
            if facet.kind == "class":
                yield name, catalogue.class_labels.get(value, "Other")
            else:
                yield name, (published.things[value].name or "") if facet.kind == "term" else value
    yield from ((TYPE_PART, word) for word in catalogue.type_parts.get(published.work.kind or "other", ()))
    yield from ((name, value) for name in _DETAILS for value in published.summary.get(name, ()))


def _links(published: PublishedWork, read: Sequence[Thing], base: str) -> set[tuple[str, str]]:
    """The nodes that the work names beside those of its summary, each with what it is to the work."""
    work = published.work
    summarised = {value for values in published.summary.values() for value in values}
    topics = published.summary.get("topic", ())
    keywords = [thing.iri for thing in read if thing.form == "term" and thing.iri not in topics]
    # As an editor's affiliation, a book's own record, and all that the record of a grant names.
    others = (work.venue, work.series, work.as_venue, *_funders(work), *_institutions(work))
    by_role: dict[str, Iterable[str]] = {
        "cites": [*(iri for part in work.references for iri in published.targets_of(part)), *cited_ids(work, base)],
        "keyword": [*keywords, *(iri for thing in read for iri in thing.every("scheme"))],
        "published": [published.publisher.iri] if published.publisher else [],
        "hosted": [published.provider.iri] if published.provider else [],
        "other": {iri for part in others if part for iri in published.targets_of(part)} - summarised,
        # A page also shows its terms' schemes, and cites its venue by the name of what that resolves to.
        "read": [iri for thing in read for iri in (thing.iri, *thing.every("scheme"), *thing.every("resolves_to"))],
    }
    links = {(iri, role) for role, found in by_role.items() for iri in found}
    return links | {(iri, "shown") for iri in mentioned(published, base) - {iri for iri, _ in links}}


def cited_ids(work: Work, base: str) -> list[str]:
    """Some sources give only the ids of what a work cites, and no list."""
    return [iris.work_iri(f"{cited.scheme}:{cited.value}", base) for cited in work.cites]


def mentioned(published: PublishedWork, base: str) -> set[str]:
    """The IRIs to which the work's page links, if they have pages. It is written again when one of those changes."""
    work = published.work
    dois = [doi for update in work.updates for doi in (update.target, update.notice)]
    dois += [relation.target.value for relation in work.relations if relation.target.scheme == "doi"]
    return {
        *published.things,
        *published.matched(),
        *published.summary.get("unit", ()),
        *cited_ids(work, base),
        *(iri for part in (*work.contributors, *work.references) for iri in published.targets_of(part)),
        *(iris.doi_iri(doi) for doi in dois if doi),
        *(relation.target.value for relation in work.relations),
    }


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


def _words(published: PublishedWork) -> Iterator[tuple[str, str]]:
    """Each with its sense. That of a family name is the whole name, so that a search can tell authors apart.

    It is `given|family`, and for an author who has no page, `given|family|the name as the work's page shows it`.
    """
    work = published.work
    texts = [*published.summary.get("label", ()), *work.other_titles, (work.doi or "")[3:], str(work.year or "")]
    for person in work.contributors:
        if person.is_organization:
            texts.append(bylines.shown_name(person))
            continue
        shown = "" if published.targets_of(person) else "|" + bylines.shown_name(person)
        for given, family in name_spellings(person):
            whole = f"{' '.join(given)}|{' '.join(family)}{shown}"
            yield from ((word, whole) for word in family)
            yield from ((word, _GIVEN_NAME) for word in given if len(word) > 1 or not word.isascii())
    yield from ((word, _TEXT) for text in spellings_of(" ".join(texts)) for word in words_of(text))
    for title in published.summary.get("label", ()):
        if title.count(" ") < SHORT_TITLE and (length := len(words_of(title))) <= SHORT_TITLE:
            yield f"#{length}", _TEXT


def _spellings(published: PublishedWork) -> Iterator[tuple[str, str]]:
    """Each organisation with the name that the work gives it. An affiliation with a comma is an address."""
    funders, places = _funders(published.work), _institutions(published.work)
    for body in (*funders, *published.sponsors, *(place for place in places if "," not in (place.name or ""))):
        if body.name and len(targets := published.targets_of(body)) == 1:
            yield targets[0], body.name


def _funders(work: Work) -> list[Organization]:
    return [entry.funder for entry in work.funding if entry.funder]


def _institutions(work: Work) -> list[Organization]:
    return [*work.institutions, *(place for person in work.contributors for place in person.affiliations)]


def _search_terms(published: PublishedWork) -> Iterator[tuple[str, str]]:
    """The names and identifiers by which Explore finds the work, each after its parameter."""
    work = published.work
    yield from (("author-name", plain(bylines.shown_name(person))) for person in work.contributors)
    for parameter, mentions in (("affiliation-name", _institutions(work)), ("funder-name", _funders(work))):
        names = {body.name for body in mentions if body.name and not published.targets_of(body)}
        yield from ((parameter, plain(name)) for name in names)
    addresses = [published.page, *map(iris.work_page, published.former), *filter(None, [work.url])]
    # Most DOIs can be read from the path of their page, and need no entry of their own.
    dois = {work.doi, *(identity[4:] for identity in published.former if identity.startswith("doi:"))}
    addresses += [f"doi.org/{doi}" for doi in sorted(filter(None, dois)) if f"work/{doi}/" not in addresses]
    addresses += [
        f"{found.scheme}:{found.value}" if found.scheme != "url" else found.value for found in work.identifiers
    ]
    yield from (("id", plain_address(address)) for address in addresses)


def node_rows(pages: Iterable[tuple[str, Mapping[str, bytes]]], base: str, vocabulary: Vocabulary) -> Rows:
    """For the pages of shared nodes, each with its blocks. A node has all that the data files say of it."""
    rows: Rows = defaultdict(list)
    for page, blocks in pages:
        things: dict[str, Thing] = {}
        for text in blocks.values():
            for thing in things_of(Block(page, text, False), base, vocabulary):
                things[thing.iri] = things[thing.iri].with_more(thing) if thing.iri in things else thing
        for thing in things.values():
            _add_node(rows, thing, vocabulary)
    return rows


def _add_node(rows: Rows, thing: Thing, vocabulary: Vocabulary) -> None:
    name = thing.one("unit_name") or thing.name or ""
    rows["thing"].append((thing.page, thing.iri, name, msgspec.msgpack.encode(thing)))
    target = thing.one("resolves_to")
    if target and not thing.form:
        # An id that has no page, as an author's profile beside an ORCID, is on the page that it leads to.
        turtle = excerpts.resolution(thing.iri, target, thing.one("method"), vocabulary)
        rows["other_id"].append((thing.page, thing.iri, target, turtle))
    if thing.form in _WITHIN_PAGES:
        return
    kind, identifier = _KINDS.get(thing.form, "venue"), identifier_of(thing)
    type = "Person" if kind == "person" else plain_name(vocabulary.forms[thing.form].classes)
    type = "Venue" if kind == "venue" and type == "Other" else type
    name = name or identifier or "Unnamed"
    rows["described"].append((thing.page, thing.iri, kind, name, type, identifier, target))
    above = ("container", "broader", "scheme", "parent")
    rows["parent"] += [(thing.page, iri) for field in above for iri in thing.every(field)]
    if thing.one("unit_id"):
        rows["roster"].append((thing.page, "unit", plain(name), thing.one("unit_of")))
    elif thing.one("staff_of"):
        given, family = name_of(Contributor("author", name))
        sort_name = f"{' '.join(family)}  {' '.join(given)}"
        rows["roster"] += [(thing.page, "staff", sort_name, unit) for unit in thing.every("member_of") or [None]]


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
