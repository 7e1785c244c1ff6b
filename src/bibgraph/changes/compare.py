"""The works that were added, removed, changed or newly retracted, gathered on disk."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import msgspec

from bibgraph.addresses.published import published_moves
from bibgraph.addresses.works import Candidates
from bibgraph.changes.fields import fields_of
from bibgraph.changes.side import ComparedSide
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import MOVED
from bibgraph.publication.pairs import Pair, paired, require_as_built
from bibgraph.rdf.moves import HIDDEN_PEOPLE
from bibgraph.rdf.reader.things import resolved
from bibgraph.rdf.reader.works import PublishedWork
from bibgraph.system.progress import Progress
from bibgraph.system.scratch import temporary_database

KINDS = ("added", "removed", "changed", "retracted", "renamed", "moved")

_SCHEMA = """
CREATE TABLE change (page, kind, work, title, fields, PRIMARY KEY (kind, page)) WITHOUT ROWID;
CREATE TABLE successor (old PRIMARY KEY, new) WITHOUT ROWID;
CREATE TABLE unpaired (page PRIMARY KEY, work UNIQUE, old, new);
CREATE TABLE pair (encoded);
CREATE TABLE move (old PRIMARY KEY, new, is_recent) WITHOUT ROWID;
"""
_OF_THINGS = {"name": "name", "resolves_to": "resolves to", "parent": "parent", "country": "country"}

_encode, _decode = msgspec.msgpack.encode, msgspec.msgpack.Decoder(dict[str, bytes]).decode
_decode_pair = msgspec.msgpack.Decoder(Pair).decode


class Difference(msgspec.Struct, frozen=True):
    field: str
    before: list[str]
    after: list[str]


class Change(msgspec.Struct, frozen=True, omit_defaults=True):
    work: str
    title: str | None
    fields: list[Difference] = []
    now: str | None = None  # a moved work's new IRI, or the work that a removed one is now part of


class Changes:
    def __init__(self, database: sqlite3.Connection, old_works: int, new_works: int) -> None:
        self._database = database
        self.old_works, self.new_works = old_works, new_works
        self.counts = Counter(dict(database.execute("SELECT kind, count(*) FROM change GROUP BY kind")))

    def of_kind(self, kind: str) -> Iterator[Change]:
        query = (
            "SELECT work, title, fields, new FROM change LEFT JOIN successor "
            "ON old = work AND kind IN ('removed', 'moved') WHERE kind = ? ORDER BY page"
        )
        for work, title, fields, now in self._database.execute(query, (kind,)):
            yield Change(work, title, msgspec.json.decode(fields, type=list[Difference]), now)

    def former_addresses(self) -> tuple[int, int]:
        """How many addresses have become former ones: those with a successor, and those withdrawn."""
        moved, total = self._database.execute("SELECT count(new), count(*) FROM move WHERE is_recent").fetchone()
        return moved, total - moved

    def vanished(self) -> int:
        """Removed works, but for those that live on under another IRI."""
        return sum(change.now is None for change in self.of_kind("removed"))


@contextmanager
def compared(old: Publication, new: Publication, progress: Progress) -> Iterator[Changes]:
    """provenance.ttl is left out: a new citation count or index date is no change to a work.

    So are the links, unless both publications have them.
    """
    require_as_built(old, new)
    files = [data for data in old.data_files() if data != "provenance" and data in new.data_files()]
    with temporary_database() as database, _side(old) as before, _side(new) as after:
        database.executescript(_SCHEMA)
        candidates = Candidates(database)
        for number, pair in enumerate(_differing(database, before, after, files), 1):
            if pair.is_work:
                _take_work(database, pair, before, after, candidates)
            elif pair.old and pair.new:
                _add_things(database, pair, before, after)
            if number % 100 == 0:
                progress("Comparing", "pages", number, None)
        _add_moves(database, old, new)
        _add_unpaired(database, before, after, candidates)
        yield Changes(database, old.report["works"], new.report["works"])


@contextmanager
def _side(publication: Publication) -> Iterator[ComparedSide]:
    with temporary_database() as database:
        yield ComparedSide(publication, database)


def _differing(
    database: sqlite3.Connection, old: ComparedSide, new: ComparedSide, files: Sequence[str]
) -> Iterator[Pair]:
    """Reading a work needs the shared blocks, which come last, so the pairs wait on disk until then."""
    if old.publication.report["files"] == new.publication.report["files"]:
        return
    for pair in paired((number, data, side.blocks(data)) for number, side in enumerate((old, new)) for data in files):
        if pair.old != pair.new or old.header != new.header:
            database.execute("INSERT INTO pair VALUES (?)", (_encode(pair),))
    for (encoded,) in database.execute("SELECT encoded FROM pair ORDER BY rowid"):
        yield _decode_pair(encoded)


def _take_work(
    database: sqlite3.Connection, pair: Pair, old: ComparedSide, new: ComparedSide, candidates: Candidates
) -> None:
    """A work that only one side has may have moved, so it waits until all are known."""
    had = old.reader.read(pair.page, pair.old) if pair.old else None
    has = new.reader.read(pair.page, pair.new) if pair.new else None
    if has:
        candidates.add(has.iri, has.work, [has.identity, *has.former])
    if had and has:
        differences = _differences(had, has, old, new)
        if not differences and old.header == new.header:
            differences = _lines_that_differ(pair)
        if differences:
            _add_work(database, "changed", has, differences)
        _add_retraction(database, had, has)
    elif found := had or has:
        row = pair.page, found.iri, *(_encode(blocks) if blocks else None for blocks in (pair.old, pair.new))
        database.execute("INSERT INTO unpaired VALUES (?, ?, ?, ?)", row)


def _add_moves(database: sqlite3.Connection, old: Publication, new: Publication) -> None:
    """What the new moved.ttl says. It also knows the moves that a correction followed."""
    if old.report["files"].get(MOVED) == new.report["files"].get(MOVED):
        return
    rows = (
        (resolved(f"<{move.address}>", old.base), move.successor and resolved(f"<{move.successor}>", new.base))
        for move in published_moves(new)
        if move != HIDDEN_PEOPLE
    )
    database.executemany("REPLACE INTO move VALUES (?, ?, 1)", rows)
    known = ((resolved(f"<{move.address}>", old.base),) for move in published_moves(old))
    database.executemany("UPDATE move SET is_recent = 0 WHERE old = ?", known)


def _add_unpaired(database: sqlite3.Connection, old: ComparedSide, new: ComparedSide, candidates: Candidates) -> None:
    """A work has moved if its successor is new. Else it was removed, perhaps by a merge."""
    run = database.execute
    for page, blocks in run("SELECT page, old FROM unpaired WHERE old NOTNULL ORDER BY page"):
        had = old.reader.read(page, _decode(blocks))
        listed = {row[0] for row in run("SELECT new FROM move WHERE old = ? AND new NOTNULL", (had.iri,))}
        now = found.pop() if len(found := listed or candidates.successors(had)) == 1 else None
        run("INSERT INTO successor VALUES (?, ?)", (had.iri, now))
        if added := run("SELECT page, new FROM unpaired WHERE work = ? AND new NOTNULL", (now,)).fetchone():
            run("UPDATE unpaired SET new = NULL WHERE work = ?", (now,))
            has = new.reader.read(added[0], _decode(added[1]))
            _add_work(database, "moved", had, _differences(had, has, old, new))
            _add_retraction(database, had, has)
        else:
            _add_work(database, "removed", had)
    for page, blocks in run("SELECT page, new FROM unpaired WHERE new NOTNULL"):
        has = new.reader.read(page, _decode(blocks))
        _add_work(database, "added", has)
        _add_retraction(database, None, has)


def _differences(had: PublishedWork, has: PublishedWork, old: ComparedSide, new: ComparedSide) -> list[Difference]:
    before, after = fields_of(had, old.base, old.tables), fields_of(has, new.base, new.tables)
    return [
        Difference(name, before.get(name, []), after.get(name, []))
        for name in after | before
        if before.get(name) != after.get(name)
    ]


def _add_retraction(database: sqlite3.Connection, had: PublishedWork | None, has: PublishedWork) -> None:
    if has.work.retracted and not (had and had.work.retracted):
        _add_work(database, "retracted", has)


def _add_work(database: sqlite3.Connection, kind: str, found: PublishedWork, fields: Sequence[Difference] = ()) -> None:
    row = found.page, kind, found.iri, found.work.title, msgspec.json.encode(fields)
    database.execute("INSERT INTO change VALUES (?, ?, ?, ?, ?)", row)


def _lines_that_differ(pair: Pair) -> list[Difference]:
    """For a change that no field shows, such as the key of a reference."""
    had, has = (
        {line.strip(" ;,.") for text in blocks.values() for line in text.decode().split("\n")}
        for blocks in (pair.old, pair.new)
    )
    return [Difference("details", sorted(had - has), sorted(has - had))] if had != has else []


def _add_things(database: sqlite3.Connection, pair: Pair, old: ComparedSide, new: ComparedSide) -> None:
    had = old.things(pair.page, pair.old)
    for iri, thing in new.things(pair.page, pair.new).items():
        differences = [
            Difference(label, list(had[iri].every(field)), list(thing.every(field)))
            for field, label in _OF_THINGS.items()
            if iri in had and had[iri].every(field) != thing.every(field)
        ]
        if differences:
            row = iri, iri, thing.name, msgspec.json.encode(differences)
            database.execute("INSERT INTO change VALUES (?, 'renamed', ?, ?, ?)", row)
