"""The works that were added, removed, changed or newly retracted, gathered on disk."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

import msgspec
from pyoxigraph import Quad, RdfFormat, parse

from bibgraph.changes.fields import Fields, fields_of, local_name
from bibgraph.changes.pairs import Pair, differing, require_as_built
from bibgraph.publication.folder import Publication
from bibgraph.rdf.iris import work_iri
from bibgraph.system.progress import Progress
from bibgraph.system.scratch import temporary_database

KINDS = ("added", "removed", "changed", "retracted", "renamed")

_SCHEMA = """
CREATE TABLE change (page, kind, work, title, fields, PRIMARY KEY (kind, page)) WITHOUT ROWID;
CREATE TABLE successor (old PRIMARY KEY, new) WITHOUT ROWID;
CREATE TABLE name (side, node, name, PRIMARY KEY (side, node)) WITHOUT ROWID;
"""
_LABELS = {"name": "{}", "volumeNumber": "volume {}", "issueNumber": "issue {}"}


class Difference(msgspec.Struct, frozen=True):
    field: str
    before: list[str]
    after: list[str]


class Change(msgspec.Struct, frozen=True, omit_defaults=True):
    work: str
    title: str | None
    fields: list[Difference] = []
    now: str | None = None  # for a removed work: the one that its records are now part of


class Changes:
    def __init__(self, database: sqlite3.Connection, old_works: int, new_works: int) -> None:
        self._database = database
        self.old_works, self.new_works = old_works, new_works
        self.counts = Counter(dict(database.execute("SELECT kind, count(*) FROM change GROUP BY kind")))

    def of_kind(self, kind: str) -> Iterator[Change]:
        query = (
            "SELECT work, title, fields, new FROM change LEFT JOIN successor "
            "ON old = work AND kind = 'removed' WHERE kind = ? ORDER BY page"
        )
        for work, title, fields, now in self._database.execute(query, (kind,)):
            yield Change(work, title, msgspec.json.decode(fields, type=list[Difference]), now)

    def vanished(self) -> int:
        """Removed works, but for those that live on under another IRI."""
        return sum(change.now is None for change in self.of_kind("removed"))


@contextmanager
def compared(old: Publication, new: Publication, progress: Progress) -> Iterator[Changes]:
    """provenance.ttl is left out: a new citation count or index date is no change to a work."""
    require_as_built(old, new)
    with temporary_database() as database:
        database.executescript(_SCHEMA)
        for side, publication in enumerate((old, new)):
            database.executemany(
                "INSERT OR IGNORE INTO name VALUES (?, ?, ?)", ((side, *name) for name in _names(publication))
            )
        for number, pair in enumerate(differing(old, new, "works"), 1):
            if pair.is_work:
                before = fields_of(pair.old, old.base, partial(_name, database, 0))
                after = fields_of(pair.new, new.base, partial(_name, database, 1))
                _add_work(database, pair, before, after, old.base, new.base)
            if number % 100 == 0:
                progress("Comparing", "pages", number, None)
        for pair in differing(old, new, "predictions"):
            if pair.is_work:
                _add_predictions(database, pair)
        renamed = (
            "SELECT node, a.name, b.name FROM name a JOIN name b USING (node) "
            "WHERE a.side < b.side AND a.name != b.name"
        )
        for node, was, name in database.execute(renamed):
            fields = msgspec.json.encode([Difference("name", [was], [name])])
            database.execute("INSERT INTO change VALUES (?, 'renamed', ?, ?, ?)", (node, node, name, fields))
        yield Changes(database, old.report["works"], new.report["works"])


def _names(publication: Publication) -> Iterator[tuple[str, str]]:
    """What to call each node that works share."""
    header = publication.header()
    for block in publication.blocks("works"):
        for quad in () if block.is_work else parse(header + block.text, RdfFormat.TURTLE):
            if label := _LABELS.get(local_name(quad.predicate.value)):
                yield str(quad.subject)[1:-1], label.format(getattr(quad.object, "value", ""))


def _name(database: sqlite3.Connection, side: int, node: str) -> str | None:
    found = database.execute("SELECT name FROM name WHERE side = ? AND node = ?", (side, node)).fetchone()
    return str(found[0]) if found else None


def _add_work(
    database: sqlite3.Connection, pair: Pair, before: Fields, after: Fields, old_base: str, new_base: str
) -> None:
    work, title = str((pair.new or pair.old)[0].subject)[1:-1], next(iter((after or before).get("title", ())), None)
    differences = [
        Difference(name, before.get(name, []), after.get(name, []))
        for name in after | before
        if before.get(name) != after.get(name)
    ]
    if not (pair.old and pair.new):
        kinds, differences = ["added" if pair.new else "removed"], []
    else:
        if not differences and old_base == new_base:
            differences = _triples_that_differ(pair)
        kinds = ["changed"] if differences else []
    if after.get("status") == ["Retracted"] != before.get("status"):
        kinds.append("retracted")
    for kind in kinds:
        fields = msgspec.json.encode(differences if kind == "changed" else [])
        database.execute("INSERT INTO change VALUES (?, ?, ?, ?, ?)", (pair.page, kind, work, title, fields))
    own = (q for q in pair.new if q.subject == pair.new[0].subject and local_name(q.predicate.value) == "sameAs")
    former = [str(quad.object)[1:-1] for quad in own]
    former += [
        work_iri(f"{scheme}:{value}", old_base)
        for scheme in ("pmid", "arxiv", "handle")
        for value in after.get(scheme, ())
    ]
    database.executemany("INSERT OR IGNORE INTO successor VALUES (?, ?)", ((iri, work) for iri in former))


def _triples_that_differ(pair: Pair) -> list[Difference]:
    """For a change that no field shows, such as the key of a reference."""
    before, after = (
        sorted(f"{local_name(q.predicate.value)} {q.object}" for q in set(a) - set(b))
        for a, b in ((pair.old, pair.new), (pair.new, pair.old))
    )
    return [Difference("details", before, after)] if before or after else []


def _add_predictions(database: sqlite3.Connection, pair: Pair) -> None:
    before, after = _predictions(pair.old), _predictions(pair.new)
    found = dict(
        database.execute(
            "SELECT kind, fields FROM change WHERE kind IN ('added', 'removed', 'changed') AND page = ?", (pair.page,)
        )
    )
    if before == after or found.keys() - {"changed"}:
        return
    fields = [*msgspec.json.decode(found.get("changed", b"[]")), Difference("predictions", before, after)]
    work = next(
        (str(q.object)[1:-1] for q in pair.new or pair.old if local_name(q.predicate.value) == "hasTarget"), pair.page
    )
    database.execute(
        "INSERT INTO change VALUES (?, 'changed', ?, NULL, ?) ON CONFLICT DO UPDATE SET fields = excluded.fields",
        (pair.page, work, msgspec.json.encode(fields)),
    )


def _predictions(quads: Iterable[Quad]) -> list[str]:
    said: dict[object, list[str]] = {}
    for quad in quads:
        if local_name(quad.predicate.value) in ("facet", "predictor", "label", "score", "scores", "validationStatus"):
            said.setdefault(quad.subject, []).append(getattr(quad.object, "value", ""))
    return sorted(" ".join(values) for values in said.values())
