"""What took the place of a published work, and of the venues, organisations, people and terms that it had."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import replace
from rapidfuzz.distance import OSA

from bibgraph.addresses.published import PublicationReader
from bibgraph.link.duplicates.compare import Grade, compare, conflict, shared_authors
from bibgraph.link.duplicates.differences import difference
from bibgraph.link.duplicates.outline import Outline, keys_of, outline_of
from bibgraph.link.duplicates.titles import numbers, title_fit
from bibgraph.model.identity import aliases, description_key
from bibgraph.model.text import fold
from bibgraph.model.venue_names import venue_fit
from bibgraph.model.work import Venue, Work
from bibgraph.rdf import iris
from bibgraph.rdf.iris import work_page
from bibgraph.rdf.read_nodes import Thing
from bibgraph.rdf.read_work import PublishedWork

_SCHEMA = """
CREATE TABLE candidate (name, outline);
CREATE TABLE clue (clue, candidate, PRIMARY KEY (clue, candidate)) WITHOUT ROWID;
"""
_CROWD = 200  # a key that more works have tells nothing
_MOST_NAMES = 20

_decode = msgspec.msgpack.Decoder(Outline).decode


class Candidates:
    """The works that may be a successor, each under a name of the caller's choice."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(_SCHEMA)

    def add(self, name: str, work: Work, identities: Iterable[str]) -> None:
        outline = outline_of(work)
        row = self._database.execute("INSERT INTO candidate VALUES (?, ?)", (name, msgspec.msgpack.encode(outline)))
        clues = {*map(work_page, (*identities, *aliases(work))), *_description(work), *keys_of(outline)}
        clues.update(_first_author(outline))
        self._database.executemany("INSERT INTO clue VALUES (?, ?)", [(clue, row.lastrowid) for clue in clues])

    def successors(self, old: PublishedWork, is_new: Callable[[str], bool]) -> set[str]:
        """Those that fit best: by an identifier, the same description, the duplicate matcher, or their place.

        Failing those, a work that `is_new` to the publication and differs by a small fix.
        """
        for identities in ([old.identity], [*old.former, *aliases(old.work)]):
            if found := self._with(map(work_page, identities)):
                return {name for name, _ in found}
        outline = outline_of(old.work)
        if same := [found for found in self._with(_description(old.work)) if not conflict(outline, found[1])]:
            # Of a column's pieces, which have one description, it is the one with its date and address.
            return {name for name, other in same if not difference(outline, other)} or {name for name, _ in same}
        alike = self._with(keys_of(outline))
        grades = [(compare(outline, other).grade, name) for name, other in alike]
        best = max([Grade.LIKE, *(grade for grade, _ in grades)])
        matched = {name for grade, name in grades if grade == best}
        if matched := matched or {name for name, other in alike if _took_its_place(outline, other)}:
            return matched
        alike |= self._with(_first_author(outline))
        return {name for name, other in alike if _is_mended(outline, other) and is_new(name)}

    def _with(self, clues: Iterable[str]) -> set[tuple[str, Outline]]:
        query = "SELECT name, outline FROM clue JOIN candidate ON candidate.rowid = candidate WHERE clue = ? LIMIT ?"
        found: set[tuple[str, Outline]] = set()
        for clue in clues:
            if len(rows := self._database.execute(query, (clue, _CROWD)).fetchall()) < _CROWD:
                found.update((name, _decode(outline)) for name, outline in rows)
        return found


def _took_its_place(old: Outline, new: Outline) -> bool:
    """For titles such as "Index", which are too common for the duplicate matcher."""
    place = old.year, old.volume, old.first_page
    return (
        all(place)
        and place == (new.year, new.volume, new.first_page)
        and title_fit(old.title, new.title) in ("equal", "close")
        and (venue_fit(old.venue, new.venue) == "same" or OSA.distance(fold(old.venue), fold(new.venue)) <= 1)
        and not conflict(old, new)
    )


def _is_mended(old: Outline, new: Outline) -> bool:
    """Whether at most one fact was corrected. That is too little to merge two works, but here one goes as one comes."""
    has_rival_id = any(scheme in dict(old.ids) and (scheme, value) not in old.ids for scheme, value in new.ids)
    is_other_version = old.notice != new.notice or (old.form == "preprint") != (new.form == "preprint")
    if has_rival_id or is_other_version or old.is_heading or _differ(old.edition, new.edition):
        return False
    fit = title_fit(old.title, new.title)
    is_same_title = fit in ("equal", "close") or _is_respelt(old.title, new.title, "work")
    if not is_same_title and (fit != "part" or numbers(old.title.split()) != numbers(new.title.split())):
        return False
    by_same_authors = (shared_authors(old.authors, new.authors) or 0) >= 0.5
    venues = "same" if set(old.issns) & set(new.issns) else venue_fit(old.venue, new.venue)
    if not by_same_authors and (venues != "same" or (old.authors and new.authors)):
        return False
    years_apart = abs(old.year - new.year) if old.year and new.year else 0
    fixes = [
        not is_same_title,
        not by_same_authors,
        venues == "different",
        _differ(old.form, new.form),
        _differ(old.volume, new.volume),
        _differ(old.issue, new.issue),
        _differ(old.first_page, new.first_page),
        # A year often moves on by one when a work gets its issue. With another volume too, it is next year's work.
        years_apart > 1 or (years_apart and (_differ(old.volume, new.volume) or not by_same_authors)),
    ]
    return sum(map(bool, fixes)) <= 1


def _first_author(outline: Outline) -> list[str]:
    """A key that outlasts a typo in a title so short that the typo spoils both its ends."""
    return [f"by {author.family}" for author in outline.authors[:1]]


def _differ(one: str, other: str) -> bool:
    return bool(one and other) and one != other


def _description(work: Work) -> list[str]:
    """A key for each name of its venue, since a publication does not show which of them the record had."""
    if not work.title:
        return []
    venue = work.venue or work.series
    names = (*venue.titles, *venue.short_titles)[:_MOST_NAMES] if venue else ()
    named = [replace(work, venue=Venue("container", (name,))) for name in names]
    return [description_key(variant) for variant in named or [work]]


_ABOVE = ("container", "broader", "scheme", "parent", "resolves_to")
_SHORTEST_MISSPELT = 5  # "Physical Review A" is no slip for "Physical Review B"
_SHORTEST_SWAPPED = 4


class SharedNode(NamedTuple):
    """A shared node or an identified person, on whose page a work is listed."""

    page: str
    kind: str  # only one of the same kind can take its place
    names: tuple[str, ...]
    instead_of: tuple[str, ...] = ()  # the addresses that its mentions would have if they were not linked to it


def shared_nodes_of(published: PublishedWork, reader: PublicationReader) -> dict[str, SharedNode]:
    """By address."""
    nodes: dict[str, SharedNode] = {}
    waiting = [*published.things, *published.matched()]
    while waiting:
        address = reader.address(waiting.pop())
        if address not in nodes and (thing := reader.thing(address)).form:
            names = (*thing.every("name"), *thing.every("other_name"), *thing.every("number"))
            nodes[address] = SharedNode(thing.page, _kind(thing), names)
            waiting += [iri for field in _ABOVE for iri in thing.every(field)]
    for person in published.work.contributors:
        for address in map(reader.address, published.targets_of(person)):
            page = iris.shared_page_of(address) or ""
            node = nodes.get(address) or SharedNode(page, iris.kind_at(page), ())
            if person.orcid and reader.thing(address).every("staff_of"):
                node = node._replace(instead_of=(*node.instead_of, iris.ORCID + person.orcid))
            nodes[address] = node._replace(names=(*node.names, *filter(None, [person.name])))
    for funder in filter(None, (entry.funder for entry in published.work.funding)):
        for address in map(reader.address, published.targets_of(funder)):
            if funder.name and (linked := nodes.get(address)):
                by_name = iris.named_organization_page(funder.name) + "#id"
                nodes[address] = linked._replace(instead_of=(*linked.instead_of, by_name))
    return nodes


def _kind(thing: Thing) -> str:
    if thing.form == "term":
        return iris.scheme_page(iris.scheme_at(thing.page))
    return thing.form if thing.form in ("volume", "issue", "scheme") else iris.kind_at(thing.page)


def identifiers_of(thing: Thing) -> list[str]:
    unit_ids = [f"unit {id}" for id in thing.every("unit_id")]
    return [*thing.every("issn"), *thing.every("isbn"), *thing.every("same_as"), *unit_ids, thing.iri]


def replacements(address: str, had: dict[str, SharedNode], has: dict[str, SharedNode]) -> Iterator[str]:
    """Those that a work has now under the name of one that it lost, or to which the same mention is now linked.

    A work that changes its journal moves none. Nor does an ORCID that leaves a record, since it was someone else's.
    """
    lost = had[address]
    for other, node in has.items():
        if node.kind != lost.kind or iris.are_rival_ids(address, other):
            continue
        if address in node.instead_of:
            yield other
        elif not iris.orcid_at(address):
            pairs = [(fold(name), fold(new_name)) for name in lost.names for new_name in node.names]
            is_same = any(name and name == new_name for name, new_name in pairs)
            if is_same or (other not in had and any(_is_respelt(*pair, lost.kind) for pair in pairs)):
                yield other


def new_terms(lost: SharedNode, has: dict[str, SharedNode], old: PublicationReader) -> Iterator[str]:
    """For a term of the library's own fields, the terms of that field that a work has now and none had before."""
    if lost.kind in map(iris.scheme_page, old.tables.own_fields):
        yield from (other for other, node in has.items() if node.kind == lost.kind and not old.has(other))


def _is_respelt(name: str, other: str, kind: str) -> bool:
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
