"""What a batch of works says about people."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from bibgraph.link.people.names import compared_name
from bibgraph.link.stage import AcceptedWork, Facts
from bibgraph.model.work import Contributor, Work
from bibgraph.rdf import iris

SCHEMA = """
CREATE TABLE person (family, given, generation, page, node, name, address, places);
CREATE TABLE author_count (authors);
CREATE TABLE person_pair (address, better);
CREATE TABLE person_context (page PRIMARY KEY, team, context);
CREATE TABLE family_name (name PRIMARY KEY, names) WITHOUT ROWID;
CREATE TABLE given_name (name PRIMARY KEY, names) WITHOUT ROWID;
"""

# Comparing every author of a large collaboration with every other would take the square of their number.
_MOST_CO_AUTHORS = 40
_ID_ORDER = (iris.ORCID, "person/local/", iris.OPENALEX, "person/scopus/", "person/researcherid/")


class Context(NamedTuple):
    """What a work says about all of its people."""

    names: list[tuple[str, str]]  # given and family, as they are compared
    venue: str | None
    title: str | None


def id_rank(address: str) -> int:
    """A person is known by the id of the lowest rank."""
    return next(rank for rank, start in enumerate(_ID_ORDER) if address.startswith(start))


def facts(works: Sequence[AcceptedWork]) -> Facts:
    people, contexts = [], []
    pairs: set[tuple[str, str]] = set()
    for work, page, _, _ in works:
        names = []
        numbers: dict[str, int] = {}
        for person in work.contributors:
            numbers[person.role] = number = numbers.get(person.role, 0) + 1
            # A hidden person leaves a place without a name.
            if person.is_organization or not (person.name or person.orcid):
                continue
            address = iris.ORCID + person.orcid if person.orcid else None
            if person.same_as:
                address = _best_address(address, person, pairs)
            given, family, generation = compared_name(person)
            names.append((given, family))
            places = "\n".join([o.name or o.ror or "" for o in person.affiliations]) if person.affiliations else ""
            people.append((family, given, generation, page, f"w:{person.role}-{number}", person.name, address, places))
        if names:
            contexts.append((page, min(family for _, family in names), msgspec.msgpack.encode(_context(work, names))))
    authors = sum(person.role == "author" for accepted in works for person in accepted.work.contributors)
    return {"person": people, "author_count": [(authors,)], "person_pair": list(pairs), "person_context": contexts}


def _best_address(orcid: str | None, person: Contributor, pairs: set[tuple[str, str]]) -> str | None:
    """The person's best id. Each other id is added to `pairs`, with the best one."""
    addresses = sorted(filter(None, (orcid, *map(iris.person_address, person.same_as))), key=id_rank)
    pairs.update((other, addresses[0]) for other in addresses[1:] if id_rank(other) > id_rank(addresses[0]))
    return addresses[0] if addresses else None


def _context(work: Work, names: list[tuple[str, str]]) -> Context:
    if len(names) > _MOST_CO_AUTHORS:
        # Chosen by hash, so that two papers of one collaboration keep much the same people.
        names = sorted(names, key=lambda name: zlib.crc32(name[1].encode()))[:_MOST_CO_AUTHORS]
    return Context(names, work.venue.titles[0] if work.venue and work.venue.titles else None, work.title)
