"""What the linkers share: the facts that pass 2 gathered, the evidence from outside, and where their results go."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from bibgraph.corrections.row import Correction
from bibgraph.link.authorities import Authorities
from bibgraph.model.problem import Problem
from bibgraph.model.work import Organization, Work
from bibgraph.rdf.iris import page_of
from bibgraph.rdf.links import LinkWriter
from bibgraph.system.memos import Memos
from bibgraph.system.progress import Progress
from bibgraph.system.workers import Runner

if TYPE_CHECKING:
    from bibgraph.link.staff.addresses import StaffAddresses
    from bibgraph.link.staff.home import Home
    from bibgraph.link.staff.private_lists import PrivateLists

SCHEMA = """
CREATE TABLE statement (is_shared, page, rank, text, kind);
CREATE TABLE review (kind, text, target, note, works);
"""

Facts = Mapping[str, Sequence[Sequence[Any]]]
"""Rows, by the name of their table."""


class AcceptedWork(NamedTuple):
    work: Work
    page: str
    iri: str
    organizations: Mapping[tuple[str, Organization], str]
    """The Turtle term of each, by what it is to the work: affiliation, institution, funder or sponsor."""


class MentionLink(NamedTuple):
    """A mention in a work, and what it stands for. Addresses below the base are relative to it."""

    page: str
    node: str  # as w:author-2
    targets: Sequence[str]
    method: str


class ReferenceLink(NamedTuple):
    """A reference that was matched to a work."""

    page: str
    work: str  # the IRI of the work that has the reference
    position: int
    target: str
    method: str
    is_new: bool  # False if works.ttl says already that the work cites the target


class Review(NamedTuple):
    """A string that stayed unlinked."""

    kind: str
    text: str
    target: str  # the best guess, or empty
    note: str
    works: int


class VersionPair(NamedTuple):
    """Two works that are, or may be, versions of one. They are given by the names that corrections use."""

    earlier: str
    later: str
    is_tied: bool
    reason: str  # for the tie, or for doubting it; empty where a correction made it
    earlier_in_words: str
    later_in_words: str


class LinkedShare(NamedTuple):
    total: int
    linked: int


@dataclass
class Stage:
    database: sqlite3.Connection
    folder: Path  # where each linker has a file for its tables, which workers can read
    runner: Runner
    progress: Progress
    base: str
    writer: LinkWriter
    authorities: Authorities
    registry: Path | None  # its index
    memos: Memos = field(default_factory=Memos)
    shares: dict[str, LinkedShare] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    searches: dict[str, list[Future[Any]]] = field(default_factory=dict)  # by linker
    problems: list[Problem] = field(default_factory=list)
    home: "Home | None" = None  # the institution whose collection this is, with its staff and units
    staff_addresses: "StaffAddresses | None" = None
    claims: Mapping[str, Sequence[Correction]] = field(default_factory=dict)  # claim and reject rows, by page
    hidden_staff: Set[int] = frozenset()  # by their indexes in the list
    private_lists: "PrivateLists | None" = None
    declared_versions: Sequence[tuple[Correction, str, str]] = ()  # tie and untie rows, with their works' pages
    versions: list[list[tuple[str, str]]] = field(default_factory=list)  # pages and addresses; the first counts
    version_pairs: list[VersionPair] = field(default_factory=list)

    def path(self, linker: str) -> Path:
        return self.folder / f"links-{linker}"

    def resolve(self, matches: Iterable[MentionLink]) -> None:
        self._add((False, m.page, 0, self.writer.match(m.node, m.targets, m.method), None) for m in matches)

    def cite(self, citations: Iterable[ReferenceLink]) -> None:
        def statements() -> Iterator[tuple[bool, str, int, str, None]]:
            for found in citations:
                reference = self.writer.reference(found.position, found.target, found.method)
                yield False, found.page, found.position, reference, None
                if found.is_new:
                    yield False, found.page, -1, self.writer.citation(found.work, found.target), None

        self._add(statements())

    def redirect(self, address: str, target: str, method: str) -> None:
        """Lead from a second identifier to the node that stands for the thing."""
        self.describe(address, self.writer.match(f"<{address}>", [target], method))

    def declare(self, kind: str, address: str, name: str | None) -> None:
        """Add a node that works.ttl does not have. `kind` is its table in properties.toml."""
        self.declare_as_written(kind, address, self.writer.thing(kind, address, name))

    def declare_as_written(self, kind: str, address: str, turtle: str) -> None:
        self._add([(True, page_of(address), -1, turtle, kind)])

    def describe_mentions(self, nodes: Iterable[tuple[str, str]]) -> None:
        """Each is the page of a work, and the Turtle of one of its nodes."""
        self._add((False, page, 0, turtle, None) for page, turtle in nodes)

    def describe(self, address: str, turtle: str) -> None:
        self._add([(True, page_of(address), 0, turtle, None)])

    def review(self, rows: Iterable[Review]) -> None:
        self.database.executemany("INSERT INTO review VALUES (?, ?, ?, ?, ?)", rows)

    def _add(self, statements: Iterable[tuple[bool, str | None, int, str, str | None]]) -> None:
        self.database.executemany("INSERT INTO statement VALUES (?, ?, ?, ?, ?)", statements)


class Linker(NamedTuple):
    name: str
    schema: str
    """Its tables, in a file of its own that is attached to the stage's database."""
    facts: Callable[[Sequence[AcceptedWork]], Facts]
    """Runs in the workers of pass 2, on each batch."""
    link: Callable[[Stage], None]
    """Runs once every work has been written."""
    searches: Callable[[Stage], Iterable[Callable[[], Any]]] = lambda _: ()
    """Tasks that need only its facts. The workers do them while the linkers before it run."""


def reading(path: Path) -> closing[sqlite3.Connection]:
    """A linker's file for a worker, after a commit. Nothing may write to it meanwhile."""
    return closing(sqlite3.connect(path.as_uri() + "?immutable=1", uri=True))
