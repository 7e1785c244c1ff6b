"""The next moved.ttl: what the last one had, with this build's moves, and every chain followed to its end."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path

from bibgraph.addresses.comparison import Comparison
from bibgraph.addresses.past import Past
from bibgraph.addresses.published import WITH_ADDRESSES, PublicationReader
from bibgraph.corrections.hidden_people import HiddenPeople
from bibgraph.corrections.row import Correction
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import MOVED
from bibgraph.rdf import iris
from bibgraph.rdf.moves import HIDDEN_PEOPLE, Move, moved_file
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.system.progress import Progress
from bibgraph.system.scratch import scratch_database


class HiddenAddresses:
    """The addresses of the people whom corrections hide. moved.ttl must not name them."""

    def __init__(self, rows: Sequence[Correction]) -> None:
        self._hidden = HiddenPeople(rows)
        people = self._hidden.people
        self._has_row_without_orcid = not all(person.orcid for person in people)
        self._addresses = {iris.ORCID + person.orcid for person in people if person.orcid}
        self._addresses.update(filter(None, (iris.person_address(id) for person in people for id in person.profiles)))

    def learn(self, published: PublishedWork, base: str) -> None:
        """A row may give only a name, and the last publication the ids that went with it."""
        for person in published.work.contributors:
            if self._hidden and person in self._hidden:
                ids = [person.orcid and iris.ORCID + person.orcid, *map(iris.person_address, person.same_as)]
                self._addresses.update(iri.removeprefix(base) for iri in (*ids, *published.targets_of(person)) if iri)

    def may_reveal(self, move: Move) -> bool:
        """A row without an ORCID may mean any person who has left, since moved.ttl has no names."""
        if self._has_row_without_orcid and not move.successor and iris.kind_at(move.page) == "person":
            return True
        return not self._addresses.isdisjoint((move.address, move.last_known))


def next_moved_file(
    past: Past, staged: Path, hiding: Sequence[Correction], scratch: Path, progress: Progress
) -> Iterator[bytes]:
    """`staged` must be a publication already, with its report."""
    with closing(scratch_database(scratch / "comparison")) as database, Publication(staged) as new:
        new.trust_report()
        yield from moved_file(_next_moves(past, new, HiddenAddresses(hiding), database, progress), new.base)


def _next_moves(
    past: Past, new: Publication, hidden: HiddenAddresses, database: sqlite3.Connection, progress: Progress
) -> Iterator[Move]:
    """What a person should know is added to the notices of `past`."""
    is_same = past.publication is not None and _checksums(past.publication) == _checksums(new)
    if not past.is_edited and (is_same or not past.publication) and not any(past.moves()):
        return
    if is_same and not past.is_edited:
        yield from _without_hidden(past.moves(), hidden)
        return
    # Where the data is the same, any damage to the old files is of no account.
    old = None if is_same else past.reader
    with closing(PublicationReader(new)) as reader:
        comparison = Comparison(database, old, reader, progress)
        first_of = {move.address: move.successor for move in past.moves() if move.is_first}
        past.add(comparison.moves(past.followed, lambda work: hidden.learn(work, old.base if old else "")))
        if old and not past.is_intact:
            readable = sum(block.is_work for block in old.all_blocks("works")) - len(old.unreadable)
            past.notices.append(
                f"the publication in {past.folder} was edited or damaged after it was built; {readable:,} of its "
                f"{old.publication.report.get('works', 0):,} works could still be read, and {MOVED} lacks any "
                "address that went with the rest"
            )
        settled = _settled(past, comparison)
        yield from _without_hidden(_with_first_addresses(settled, first_of, old) if old else settled, hidden)


def _checksums(publication: Publication) -> list[str | None]:
    return [publication.report["files"].get(publication.file_name(data)) for data in WITH_ADDRESSES]


def _settled(past: Past, comparison: Comparison) -> Iterator[Move]:
    def step(address: str) -> str | None:
        if found := comparison.owner(address) or past.followed.get(address):
            return found
        move = past.find(address)
        return move.successor or move.last_known if move else None

    for move in past.moves():
        if comparison.has(move.address):
            continue
        earlier = past.earlier_successors(move.address)
        chain = [move.address, *islice(filter(comparison.has, earlier), 1)]
        while not comparison.has(chain[-1]) and (address := step(chain[-1])) and address not in chain:
            chain.append(address)
        successor = chain[-1] if comparison.has(chain[-1]) else None
        if not successor and past.is_edited and move.successor and not past.find(move.successor):
            past.notices.append(f"{MOVED} leads from {move.address} to {move.successor}, which is not published")
        gone = [address for address in (*earlier[:1], *chain[1:]) if not comparison.has(address)]
        if iris.kind_at(move.page) == "work":
            # A merge can be undone, and then the work's first successor is the right one again.
            last_known = gone[0] if gone and successor not in earlier[:1] else None
        else:
            last_known = gone[-1] if gone and not successor else None
        yield move._replace(successor=successor, last_known=last_known)


def _with_first_addresses(
    moves: Iterator[Move], first_of: Mapping[str, str | None], old: PublicationReader
) -> Iterator[Move]:
    """Mark the IRI that a work had first. `first_of` has the marks of the last build, each with the work's IRI then.

    A work that is merged into one which was already published takes that one's first IRI, so its own mark goes.
    """
    moved_before = set(first_of.values())
    for move in moves:
        if move.address in first_of:
            is_first = move.successor in (None, first_of[move.address]) or not old.has(move.successor or "")
        elif move.successor and move.page.startswith("work/") and move.address not in moved_before:
            is_first = old.has(move.address) and not old.has(move.successor)
        else:
            is_first = False
        yield move._replace(is_first=is_first)


def _without_hidden(moves: Iterator[Move], hidden: HiddenAddresses) -> Iterator[Move]:
    hides = False
    for move in moves:
        if move == HIDDEN_PEOPLE or hidden.may_reveal(move):
            hides = True
        else:
            yield move
    if hides:
        yield HIDDEN_PEOPLE
