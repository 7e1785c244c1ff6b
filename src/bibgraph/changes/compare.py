"""The works that were added, removed, changed or newly retracted, gathered on disk."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

import msgspec

from bibgraph.addresses.published import PublicationReader, published_moves
from bibgraph.addresses.successors import Candidates
from bibgraph.changes.fields import fields_of
from bibgraph.publication import delta
from bibgraph.publication.delta import Pair, require_as_built
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import LINKS, MAPPING, MOVED
from bibgraph.rdf import iris
from bibgraph.rdf.moves import HIDDEN_PEOPLE
from bibgraph.rdf.read_nodes import resolved
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.system.progress import Progress
from bibgraph.system.scratch import temporary_database

KINDS = ("added", "removed", "changed", "retracted", "renamed", "moved")

_SCHEMA = """
CREATE TABLE change (page, kind, work, title, fields, PRIMARY KEY (kind, page)) WITHOUT ROWID;
CREATE TABLE successor (old PRIMARY KEY, new) WITHOUT ROWID;
CREATE TABLE move (old PRIMARY KEY, new, is_recent) WITHOUT ROWID;
"""
_OF_THINGS = {"name": "name", "resolves_to": "resolves to", "parent": "parent", "country": "country"}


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


@contextmanager
def compared(old: Publication, new: Publication, progress: Progress) -> Iterator[Changes]:
    """provenance.ttl is left out: a new citation count or index date is no change to a work.

    So are the links, unless both publications were built with linking. A summary only repeats what is said elsewhere.
    """
    require_as_built(old, new)
    files = ["works", "predictions", *([LINKS] if old.report.get("links") and new.report.get("links") else [])]
    is_written_alike = old.header() == new.header() and old.report["files"].get(MAPPING) == new.report["files"].get(
        MAPPING
    )
    with (
        temporary_database() as database,
        closing(PublicationReader(old, files)) as before,
        closing(PublicationReader(new, files)) as after,
    ):
        database.executescript(_SCHEMA)
        candidates, removed, added = Candidates(database), list[str](), dict[str, str]()
        for number, pair in enumerate(delta.between(old, new).pairs(files), 1):
            if number % 100 == 0:
                progress("Comparing", "pages", number, None)
            if not pair.is_work:
                _add_things(database, pair.page, before, after)
            elif not pair.new:
                removed.append(pair.page)
            elif _without_summary(pair.old) != _without_summary(pair.new) and (has := after.work(pair.page, pair.new)):
                candidates.add(has.iri, has.work, [has.identity, *has.former])
                if had := before.work(pair.page, pair.old):
                    differences = _differences(had, has, before, after)
                    differences = differences or (_lines_that_differ(pair) if is_written_alike else [])
                    if differences := [one for one in differences if not _cites_the_same(one, before, after)]:
                        _add_work(database, "changed", has, differences)
                    _add_retraction(database, had, has)
                else:
                    added[has.iri] = pair.page
        _add_moves(database, old, new)
        _add_removed(database, removed, added, before, after, candidates)
        for has in filter(None, map(after.work, added.values())):
            _add_work(database, "added", has)
            _add_retraction(database, None, has)
        yield Changes(database, old.report["works"], new.report["works"])


def _without_summary(blocks: Mapping[str, bytes]) -> dict[str, bytes]:
    """In links.ttl, the summary is the last node, and the only one whose subject is not a part of the work."""
    nodes = blocks.get(LINKS, b"").split(b" .\n")[1:]
    return {
        **blocks,
        LINKS: b" .\n".join(node for node in nodes if node.startswith(b"w:") and not node.startswith(b"w:id\n")),
    }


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


def _add_removed(
    database: sqlite3.Connection,
    removed: Sequence[str],
    added: dict[str, str],
    old: PublicationReader,
    new: PublicationReader,
    candidates: Candidates,
) -> None:
    """A work has moved if its successor is new, and that is then taken out of `added`, which has pages by IRI."""
    new_works = frozenset(added)
    for had in filter(None, map(old.work, removed)):
        listed = {row[0] for row in database.execute("SELECT new FROM move WHERE old = ? AND new NOTNULL", (had.iri,))}
        found = listed or candidates.successors(had, new_works.__contains__)
        now = found.pop() if len(found) == 1 else None
        database.execute("INSERT INTO successor VALUES (?, ?)", (had.iri, now))
        if now in added and (has := new.work(added.pop(now))):
            _add_work(database, "moved", had, _differences(had, has, old, new))
            _add_retraction(database, had, has)
        else:
            _add_work(database, "removed", had)


def _differences(
    had: PublishedWork, has: PublishedWork, old: PublicationReader, new: PublicationReader
) -> list[Difference]:
    # Formats 1 and 2 do not say who corresponds, and that alone must not make every work a changed one.
    is_known = all(vocabulary_of(r.tables).forms["person"].properties.get("corresponding") for r in (old, new))
    before, after = fields_of(had, old.base, old.tables, is_known), fields_of(has, new.base, new.tables, is_known)
    return [
        Difference(name, before.get(name, []), after.get(name, []))
        for name in after | before
        if before.get(name) != after.get(name)
    ]


def _cites_the_same(difference: Difference, old: PublicationReader, new: PublicationReader) -> bool:
    """OpenAlex cites by its own ids. A cited work is named by its DOI only while it is in the collection."""
    if difference.field != "cites":
        return False
    had, has = set(difference.before), set(difference.after)
    gone, come = [_names_of(iri, old) for iri in had - has], [_names_of(iri, new) for iri in has - had]
    all_gone, all_come = set[str]().union(*gone), set[str]().union(*come)
    return all(names & all_come for names in gone) and all(names & all_gone for names in come)


def _names_of(iri: str, reader: PublicationReader) -> set[str]:
    """A cited work's IRI, and its IRIs at OpenAlex if the publication has it."""
    identity = iris.identity_at(iri, "")
    cited = reader.work(iris.work_page(identity)) if identity else None
    ids = (found.value for found in cited.work.identifiers if found.scheme == "openalex") if cited else ()
    return {iri, *(iris.work_iri(f"openalex:{id}", "") for id in ids)}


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
        for blocks in map(_without_summary, (pair.old, pair.new))
    )
    return [Difference("details", sorted(had - has), sorted(has - had))] if had != has else []


def _add_things(database: sqlite3.Connection, page: str, old: PublicationReader, new: PublicationReader) -> None:
    had = old.things_on(page)
    for address, thing in new.things_on(page).items() if had else ():
        differences = [
            Difference(label, list(had[address].every(field)), list(thing.every(field)))
            for field, label in _OF_THINGS.items()
            if address in had and had[address].every(field) != thing.every(field)
        ]
        if differences:
            row = thing.iri, thing.iri, thing.name, msgspec.json.encode(differences)
            database.execute("INSERT INTO change VALUES (?, 'renamed', ?, ?, ?)", row)
