"""Which of a work's venues, organisations, people and terms took the place of one that it had."""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz.distance import OSA

from bibgraph.addresses.reader import PublicationReader
from bibgraph.model.text import fold
from bibgraph.model.venue_names import venue_fit
from bibgraph.rdf import iris
from bibgraph.rdf.reader.things import Thing
from bibgraph.rdf.reader.works import PublishedWork

_ABOVE = ("container", "broader", "scheme", "parent", "resolves_to")
_SHORTEST_MISSPELT = 5  # "Physical Review A" is no slip for "Physical Review B"
_SHORTEST_SWAPPED = 4


class Tie(NamedTuple):
    """A shared node or an identified person, on whose page a work is listed."""

    page: str
    kind: str  # only one of the same kind can take its place
    names: tuple[str, ...]


def ties_of(published: PublishedWork, reader: PublicationReader) -> dict[str, Tie]:
    """By address."""
    ties: dict[str, Tie] = {}
    waiting = [*published.things, *published.matched()]
    while waiting:
        address = reader.address(waiting.pop())
        if address not in ties and (thing := reader.thing(address)).form:
            names = (*thing.every("name"), *thing.every("other_name"), *thing.every("number"))
            ties[address] = Tie(thing.page, _kind(thing), names)
            waiting += [iri for field in _ABOVE for iri in thing.every(field)]
    for person in published.work.contributors:
        for address in map(reader.address, published.targets_of(person)):
            page = iris.shared_page_of(address) or ""
            tie = ties.get(address) or Tie(page, iris.kind_at(page), ())
            ties[address] = tie._replace(names=(*tie.names, *filter(None, [person.name])))
    return ties


def _kind(thing: Thing) -> str:
    if thing.form == "term":
        return iris.scheme_page(iris.scheme_at(thing.page))
    return thing.form if thing.form in ("volume", "issue", "scheme") else iris.kind_at(thing.page)


def identifiers_of(thing: Thing) -> list[str]:
    return [*thing.every("issn"), *thing.every("isbn"), *thing.every("same_as"), thing.iri]


def heirs(address: str, had: dict[str, Tie], has: dict[str, Tie]) -> Iterator[str]:
    """Those that a work has now under the name of one that it lost. A work that changes its journal moves none."""
    if iris.orcid_at(address):
        return  # an ORCID leaves a record because it was someone else's
    lost = had[address]
    for other, tie in has.items():
        if tie.kind == lost.kind and not iris.are_rival_ids(address, other):
            pairs = [(fold(name), fold(new_name)) for name in lost.names for new_name in tie.names]
            is_same = any(name and name == new_name for name, new_name in pairs)
            if is_same or (other not in had and any(is_respelt(*pair, lost.kind) for pair in pairs)):
                yield other


def new_terms(lost: Tie, has: dict[str, Tie], old: PublicationReader) -> Iterator[str]:
    """For a term of the library's own fields, the terms of that field that a work has now and none had before."""
    if lost.kind in map(iris.scheme_page, old.tables.own_fields):
        yield from (other for other, tie in has.items() if tie.kind == lost.kind and not old.has(other))


def is_respelt(name: str, other: str, kind: str) -> bool:
    """Whether two folded names differ by one slip of the keys. A venue's may also be abbreviated."""
    words, other_words = name.split(), other.split()
    if kind == "venue" and venue_fit(name, other) == "same":
        return True
    if len(words) != len(other_words):
        return False
    differing = [pair for pair in zip(words, other_words, strict=True) if pair[0] != pair[1]]
    return len(differing) == 1 and _is_slip(*differing[0])


def _is_slip(word: str, other: str) -> bool:
    shortest = _SHORTEST_SWAPPED if sorted(word) == sorted(other) else _SHORTEST_MISSPELT
    is_long = min(len(word), len(other)) >= shortest
    return is_long and (word + other).isalpha() and OSA.distance(word, other) == 1
