"""The addresses that one publication has and the next has not, each with its successor.

Only the pages of the delta are looked at, and only the works whose IRIs differ are read.
"""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from math import ceil

from bibgraph.addresses.published import WITH_ADDRESSES, PublicationReader
from bibgraph.addresses.successors import Candidates, identifiers_of, new_terms, replacements, shared_nodes_of
from bibgraph.catalogue.lookup import PER_PAGE
from bibgraph.publication import delta
from bibgraph.publication.delta import Pair, paired
from bibgraph.rdf import iris
from bibgraph.rdf.moves import Move, is_address
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.rdf.turtle import WRITTEN_IRI
from bibgraph.system.progress import Progress

_SCHEMA = """
CREATE TABLE alias (address PRIMARY KEY, work) WITHOUT ROWID;
CREATE TABLE identifier (id, address, PRIMARY KEY (id, address)) WITHOUT ROWID;
CREATE TABLE gone (address PRIMARY KEY, page, successor, works) WITHOUT ROWID;
CREATE TABLE vote (address, replacement, works, PRIMARY KEY (address, replacement)) WITHOUT ROWID;
CREATE TABLE new_term (address, term, works, PRIMARY KEY (address, term)) WITHOUT ROWID;
"""


class Comparison:
    def __init__(
        self, database: sqlite3.Connection, old: PublicationReader | None, new: PublicationReader, progress: Progress
    ) -> None:
        """Without `old`, it can still say where a former address is now."""
        self._database, self._old, self._new, self._progress = database, old, new, progress
        self._run = database.execute
        database.executescript(_SCHEMA)
        self._candidates, self._has_read_new = Candidates(database), False
        self._old_works, self._new_works, self._shared_pages = list[str](), list[str](), list[str]()
        for pair in _changed_pages(old, new):
            if not pair.is_work:
                self._shared_pages += [pair.page] if pair.page else []
            else:
                had, has = _iris_in(pair.old), _iris_in(pair.new)
                self._old_works += [pair.page] if had - has else []
                self._new_works += [pair.page] if has and has != had else []

    def has(self, address: str) -> bool:
        """Whether the address is live."""
        return self._new.has(address)

    def owner(self, address: str) -> str | None:
        """The changed work that now names this address as one of its former ids."""
        if not iris.identity_at(address, ""):
            return None
        self._read_new()
        return next((work for (work,) in self._run("SELECT work FROM alias WHERE address = ?", (address,))), None)

    def successor_of(self, had: PublishedWork) -> str | None:
        """The address of the one work that a work has become, if it has lost its own."""
        self._read_new()
        found = self._candidates.successors(had, lambda address: not (self._old and self._old.has(address)))
        return found.pop() if len(found) == 1 else None

    def moves(self, followed: dict[str, str], seen: Callable[[PublishedWork], None]) -> Iterator[Move]:
        """`followed` has successors that are known already. `seen` gets each old work that is read."""
        if not (old := self._old):
            return
        for page in self._shared_pages:
            for address in old.things_on(page).keys() - self._new.things_on(page).keys():
                if not self.has(address):
                    self._add_gone(address, page)
        for had in self._works(old, self._old_works):
            seen(had)
            self._follow_work(old, had, followed)
        self._follow_things(old, followed)
        for address, page, successor, works in self._run("SELECT * FROM gone"):
            if is_address(address) and iris.is_page(page):
                yield Move(address, page, successor, page_count=max(1, ceil(works / PER_PAGE)))

    def _works(self, reader: PublicationReader, pages: Sequence[str]) -> Iterator[PublishedWork]:
        for number, page in enumerate(pages, 1):
            if number % 100 == 0:
                self._progress("Following addresses", "works", number, len(pages))
            if work := reader.work(page):
                yield work

    def _read_new(self) -> None:
        if self._has_read_new:
            return
        self._has_read_new = True
        for has in self._works(self._new, self._new_works):
            address = self._new.address(has.iri)
            self._candidates.add(address, has.work, [has.identity, *has.former])
            rows = [(iris.work_iri(identity, ""), address) for identity in has.former]
            self._database.executemany("INSERT OR IGNORE INTO alias VALUES (?, ?)", rows)

    def _add_gone(self, address: str, page: str, successor: str | None = None) -> None:
        self._run("INSERT OR IGNORE INTO gone VALUES (?, ?, ?, 0)", (address, page, successor))

    def _follow_work(self, old: PublicationReader, had: PublishedWork, followed: dict[str, str]) -> None:
        address = old.address(had.iri)
        successor: str | None = address
        if not self.has(address):
            successor = followed.get(address) or self.successor_of(had)
            self._add_gone(address, had.page, successor)
        for identity in had.former:
            if not self.has(former := iris.work_iri(identity, "")) and not self.owner(former):
                self._add_gone(former, iris.work_page(identity), successor or address)
        nodes = shared_nodes_of(had, old)
        if not (lost := [address for address in nodes if not self.has(address)]):
            return
        page = iris.work_page(now) if successor and (now := iris.identity_at(successor, "")) else None
        has = self._new.work(page) if page else None
        new_nodes = shared_nodes_of(has, self._new) if has else {}
        for address in lost:
            self._add_gone(address, nodes[address].page)
            self._run("UPDATE gone SET works = works + 1 WHERE address = ?", (address,))
            votes = [(address, replacement) for replacement in replacements(address, nodes, new_nodes)]
            self._database.executemany(
                "INSERT INTO vote VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET works = works + 1", votes
            )
            terms = [(address, term) for term in new_terms(nodes[address], new_nodes, old)]
            self._database.executemany(
                "INSERT INTO new_term VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET works = works + 1", terms
            )

    def _follow_things(self, old: PublicationReader, followed: Mapping[str, str]) -> None:
        """In the order of their addresses, so a venue comes before its volumes and issues."""
        query = "SELECT address FROM gone WHERE page NOT LIKE 'work/%' ORDER BY address"
        for number, (address,) in enumerate(self._run(query)):
            if number == 0:
                self._index_identifiers()
            if iris.is_within_venue(address):
                successor = self._part_successor(address)
            elif iris.kind_at(address) == "venue" and not old.thing(address).every("issn"):
                # A name can be that of two journals, so its works know better than its old link.
                successor = _majority(self._votes(address)) or self._by_identifier(old, address)
            else:
                successor = (
                    self._by_identifier(old, address) or _majority(self._votes(address)) or self._renamed(address)
                )
            if successor and old.thing(address).every("staff_of") and self._new.thing(successor).every("staff_of"):
                # Works can pass from one member of staff to another, but an address must not.
                successor = None if address in followed or old.thing(successor).every("staff_of") else successor
            successor = followed.get(address) or successor
            self._run("UPDATE gone SET successor = ? WHERE address = ?", (successor, address))

    def _index_identifiers(self) -> None:
        for page in self._shared_pages:
            things = self._new.things_on(page).items()
            rows = [(found, address) for address, thing in things for found in identifiers_of(thing)]
            self._database.executemany("INSERT OR IGNORE INTO identifier VALUES (?, ?)", rows)

    def _by_identifier(self, old: PublicationReader, address: str) -> str | None:
        thing = old.thing(address)
        for other in map(old.address, (*thing.every("resolves_to"), *thing.every("same_as"))):
            if self.has(other):
                return self._resolved(other)
        query = "SELECT address FROM identifier WHERE id = ?"
        holders = {self._resolved(row[0]) for found in identifiers_of(thing) for row in self._run(query, (found,))}
        return holders.pop() if len(holders) == 1 else None

    def _resolved(self, address: str) -> str:
        return self._new.address(self._new.thing(address).one("resolves_to") or address)

    def _votes(self, address: str) -> Counter[str]:
        votes: Counter[str] = Counter()
        for replacement, works in self._run("SELECT replacement, works FROM vote WHERE address = ?", (address,)):
            votes[self._resolved(replacement)] = max(works, votes[self._resolved(replacement)])
        return votes

    def _renamed(self, address: str) -> str | None:
        """The one new term that every work of a vanished term now has."""
        query = "SELECT term FROM new_term JOIN gone USING (address, works) WHERE address = ?"
        terms = [term for (term,) in self._run(query, (address,))]
        return terms[0] if len(terms) == 1 else None

    def _part_successor(self, address: str) -> str | None:
        """A volume or an issue stays with its venue, or goes where that went."""
        venue = iris.same_part_of(address, "#id")
        row = self._run("SELECT successor FROM gone WHERE address = ?", (venue,)).fetchone()
        if not (now := row[0] if row else venue):
            return None
        if self.has(same := iris.same_part_of(now, address)):
            return same
        votes, resolved = self._votes(address), self._resolved(now)
        within = (part for part in votes if self._resolved(iris.same_part_of(part, "#id")) == resolved)
        return _majority(Counter({part: votes[part] for part in within}))


def _changed_pages(old: PublicationReader | None, new: PublicationReader) -> Iterator[Pair]:
    if old and old.is_intact:
        return delta.between(old.publication, new.publication).pairs(WITH_ADDRESSES)
    readers = [(number, reader) for number, reader in enumerate((old, new)) if reader]
    pages = paired((number, data, reader.all_blocks(data)) for number, reader in readers for data in WITH_ADDRESSES)
    return (pair for pair in pages if pair.old != pair.new)


def _iris_in(blocks: Mapping[str, bytes]) -> set[tuple[str, bytes]]:
    """By data file. The work's own page is among them, since each block begins with it as a prefix."""
    return {(data, iri) for data, block in blocks.items() for iri in WRITTEN_IRI.findall(block)}


def _majority(votes: Counter[str]) -> str | None:
    return next((replacement for replacement, works in votes.items() if 2 * works > votes.total()), None)
