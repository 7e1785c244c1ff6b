"""What the output folder knows of earlier builds, and how that leads a correction from a former IRI to its work."""

import hashlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from pathlib import Path

from bibgraph.addresses.published import PublicationReader
from bibgraph.addresses.successors import Candidates
from bibgraph.config.tables import Tables
from bibgraph.corrections.assigning import GroupedRecords
from bibgraph.errors import InputError
from bibgraph.model.identity import content_key, detailed_key, identity_of, short_name
from bibgraph.publication.folder import BrokenPublication, Publication, read_report
from bibgraph.publication.layout import MOVED
from bibgraph.rdf import iris
from bibgraph.rdf.moves import RESTORE, Move, moved_file, read_moves
from bibgraph.system.scratch import scratch_database
from bibgraph.system.streams import chunks_of

_SCHEMA = "CREATE TABLE move (address PRIMARY KEY, page, successor, last_known, page_count, is_first) WITHOUT ROWID"


class Past:
    def __init__(self, folder: Path, database: sqlite3.Connection, base: str, tables: Tables) -> None:
        self.folder, self.notices = folder, list[str]()
        self.publication: Publication | None = None
        self.opened = ExitStack()
        self.is_edited = False
        """Whether moved.ttl is not the one that the last publication was built with."""
        self.followed: dict[str, str] = {}
        """The moves that corrections followed. moved.ttl must have them, or the next build would lose the way.

        Also where members of staff have gone, with an empty address for one who has none now.
        """
        self.database, self._tables = database, tables
        database.execute(_SCHEMA)
        report = read_report(folder)
        old_base = report["base"] if report else base
        self._load(report["files"].get(MOVED) if report else None, old_base)
        if old_base != base:
            self.notices.append(
                f"the base was {old_base} and is now {base}, so every IRI under it has changed. Paths stay the same, "
                f"also in {MOVED}: if the old base was in use, have its server redirect each path to the new"
            )
        if not report and self.is_edited:
            self.notices.append(
                f"{folder} has a {MOVED} but not the last publication, so addresses that have gone since that one "
                "cannot be added; keep the whole folder between builds"
            )
        elif self.is_edited:
            count = database.execute("SELECT count(*) FROM move").fetchone()[0]
            self.notices.append(
                f"{folder / MOVED} was edited after the last build, and is taken as it stands, with {count:,} former "
                "addresses; if some are missing, restore the file and build again"
            )
        try:
            self.publication = self.opened.enter_context(Publication(folder)) if report else None
        except BrokenPublication as error:
            self.notices.append(f"{error.cause}, so addresses that have gone since the last build are not in {MOVED}")

    def _load(self, checksum: str | None, base: str) -> None:
        path = self.folder / MOVED
        if not path.is_file():
            if checksum not in (None, hashlib.sha256(b"".join(moved_file((), base))).hexdigest()):
                raise InputError(f"{path} is missing, and no build can make it again; {RESTORE}")
            return
        with path.open("rb") as stream:
            self.is_edited = hashlib.file_digest(stream, "sha256").hexdigest() != checksum
            stream.seek(0)
            for move in read_moves(chunks_of(stream), path, base):
                if self.find(move.address):
                    raise InputError(f"{path}: damaged: <{move.address}> has two entries; {RESTORE}")
                self.add([move])

    @cached_property
    def is_intact(self) -> bool:
        return bool(self.publication and self.publication.is_as_built())

    @cached_property
    def reader(self) -> PublicationReader | None:
        if not self.publication:
            return None
        try:
            reader = PublicationReader(self.publication, is_intact=self.is_intact)
        except InputError:
            # Today's mapping is the best guess at one that was damaged.
            reader = PublicationReader(self.publication, tables=self._tables, is_intact=False)
        return self.opened.enter_context(closing(reader))

    def find(self, address: str) -> Move | None:
        return next(map(Move._make, self.database.execute("SELECT * FROM move WHERE address = ?", (address,))), None)

    def earlier_successors(self, address: str) -> list[str]:
        """The addresses that followed this one and have gone too, in order. Any of them may come back."""
        way = [address]
        while (move := self.find(way[-1])) and (after := move.last_known or move.successor) and after not in way:
            way.append(after)
        return [after for after in way[1:] if self.find(after)]

    def moves(self) -> Iterator[Move]:
        """In the order of their addresses."""
        return map(Move._make, self.database.execute("SELECT * FROM move ORDER BY address"))

    def add(self, moves: Iterable[Move]) -> None:
        self.database.executemany("REPLACE INTO move VALUES (?, ?, ?, ?, ?, ?)", moves)


@contextmanager
def past_of(folder: Path, scratch: Path, base: str, tables: Tables) -> Iterator[Past]:
    with closing(scratch_database(scratch / "moves")) as database:
        past = Past(folder, database, base, tables)
        with past.opened:
            yield past


class Follower:
    """Finds the work that a correction names by a former IRI.

    It runs before anything is written, so it also finds a move that this very build makes.
    """

    def __init__(self, past: Past, collection: GroupedRecords) -> None:
        self._past, self._collection = past, collection

    def find(self, identity: str) -> str | None:
        """As GroupedRecords.find, and also by an identity that a work no longer has."""
        if found := self._collection.find(identity):
            return found
        if identity.startswith("key:") and identity in self._by_content:
            return self._collection.find(self._by_content[identity])
        last = self._last_known(identity)
        if found := self._collection.find(last) or self._by_likeness(last):
            if (address := iris.work_iri(last, "")) != iris.work_iri(found, ""):
                self._past.followed[address] = iris.work_iri(found, "")
            notice = f"a correction names {short_name(identity)}, and follows that work to {short_name(found)}"
            self._past.notices += [notice] if notice not in self._past.notices else []
        return found

    def _last_known(self, identity: str) -> str:
        """The first of its successors that is in the collection, else the last."""
        move = self._past.find(address := iris.work_iri(identity, ""))
        later = [*self._past.earlier_successors(address), move.successor or move.last_known] if move else []
        identities = [found for after in later if after and (found := iris.identity_at(after, ""))]
        return next(filter(self._collection.find, identities), identities[-1] if identities else identity)

    def _by_likeness(self, identity: str) -> str | None:
        if not (old := self._past.reader) or not (had := old.work(iris.work_page(identity))):
            return None
        successors = self._candidates.successors(had, lambda name: not old.has(iris.work_iri(name, "")))
        found = set(map(self._collection.find, successors))
        return found.pop() if len(found) == 1 else None

    @cached_property
    def _by_content(self) -> dict[str, str]:
        """One of a year's editorials is keyed by its content, and takes the common key once the others have left."""
        return {content_key(record): identity_of(record) for record in self._collection.records() if not record.doi}

    @cached_property
    def _candidates(self) -> Candidates:
        candidates = Candidates(self._past.database)
        for record in self._collection.records():
            name = identity_of(record)
            if name.startswith("key:") and not self._collection.find(name):
                name = detailed_key(record)
            candidates.add(name, record, [name])
        return candidates
