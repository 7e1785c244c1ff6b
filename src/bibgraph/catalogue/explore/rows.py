"""What the index takes from each work: the words that find it, and the filters that it fits."""

from collections.abc import Iterator
from typing import Any

from bibgraph.catalogue.explore.facts import countries_of, facts_of, is_open, licences_of, open_status
from bibgraph.catalogue.explore.layout import shard_of
from bibgraph.catalogue.explore.words import PREFIX, name_of, plain, plain_address, words_of
from bibgraph.catalogue.lookup import Catalogue
from bibgraph.config.tables import Tables
from bibgraph.model import bylines
from bibgraph.model.fields import Field, values_of
from bibgraph.model.work import Organization, Work
from bibgraph.rdf import iris
from bibgraph.rdf.read_work import PublishedWork

TABLES = """
CREATE TABLE slot (number INTEGER PRIMARY KEY, work INT UNIQUE);
CREATE TABLE scratch.word (shard INT, word TEXT, sense TEXT, seq INT);
CREATE TABLE scratch.fit (parameter TEXT, value TEXT, seq INT);
CREATE TABLE scratch.person_name (iri TEXT, shown TEXT, given TEXT, family TEXT);
CREATE TABLE scratch.mention (iri TEXT, name TEXT, PRIMARY KEY (iri, name)) WITHOUT ROWID;
"""

_TEXT, _GIVEN_NAME = "", "*"
_BUILT_IN = {
    *("q", "sort", "id", "page", "year", "type", "open", "has", "lacks", "venue", "funder", "institution", "person"),
    *("topic", "publisher", "licence", "affiliation-country", "author-name", "affiliation-name", "funder-name"),
    "notice",
}


def index_rows(
    number: int, published: PublishedWork, catalogue: Catalogue, shards: int
) -> dict[str, list[tuple[Any, ...]]]:
    work = published.work
    return {
        "word": [(shard_of(word[:PREFIX], shards), word, sense, number) for word, sense in set(_words(work))],
        "fit": [(parameter, value, number) for parameter, value in set(_fits(published, catalogue))],
        "person_name": [
            (iri, bylines.shown_name(person), *map(" ".join, name_of(person)))
            for person in work.contributors
            for iri in published.targets_of(person)
        ],
        "mention": list(dict.fromkeys(_mentions(published))),
    }


def own_filters(tables: Tables) -> list[Field]:
    """A library's own field gives way to a parameter of the same name."""
    return [field for field in tables.own_fields.values() if field.name not in _BUILT_IN]


def _words(work: Work) -> Iterator[tuple[str, str]]:
    """Each with its sense. That of a family name is the whole name, so that a search can tell authors apart."""
    texts = [bylines.full_title(work), *work.other_titles, (work.doi or "")[3:], str(work.year or "")]
    for person in work.contributors:
        if person.is_organization:
            texts.append(bylines.shown_name(person))
        else:
            given, family = name_of(person)
            whole = f"{' '.join(given)}|{' '.join(family)}"
            yield from ((word, whole) for word in family)
            yield from ((word, _GIVEN_NAME) for word in given if len(word) > 1 or not word.isascii())
    yield from ((word, _TEXT) for word in words_of(" ".join(texts)))


def _mentions(published: PublishedWork) -> Iterator[tuple[str, str]]:
    """Each organisation with the name that the work gives it. An affiliation with a comma is an address."""
    funders, places = _funders(published.work), _institutions(published.work)
    for body in (*funders, *published.sponsors, *(place for place in places if "," not in (place.name or ""))):
        if body.name and len(targets := published.targets_of(body)) == 1:
            yield targets[0], body.name


def _funders(work: Work) -> list[Organization]:
    return [entry.funder for entry in work.funding if entry.funder]


def _institutions(work: Work) -> list[Organization]:
    return [*work.institutions, *(place for person in work.contributors for place in person.affiliations)]


def _fits(published: PublishedWork, catalogue: Catalogue) -> Iterator[tuple[str, str]]:
    """Each filter with its value. Those whose value is a page come from the catalogue's lists instead."""
    work = published.work
    yield "open", open_status(published)
    yield "open", "yes" if is_open(published) else "no"
    yield from (("licence", licence) for licence in licences_of(published) or ["none stated"])
    yield from (("affiliation-country", code) for code in countries_of(published, catalogue))
    yield from (("has", fact) for fact in facts_of(published))
    yield from ((field.name, value) for field in own_filters(catalogue.tables) for value in values_of(work, field))
    yield from (("author-name", plain(bylines.shown_name(person))) for person in work.contributors)
    for parameter, mentions in (("affiliation-name", _institutions(work)), ("funder-name", _funders(work))):
        names = {body.name for body in mentions if body.name and not published.targets_of(body)}
        yield from ((parameter, plain(name)) for name in names)
    addresses = [published.page, *map(iris.work_page, published.former), *filter(None, [work.url])]
    addresses += [
        f"{found.scheme}:{found.value}" if found.scheme != "url" else found.value for found in work.identifiers
    ]
    yield from (("id", plain_address(address)) for address in addresses)
