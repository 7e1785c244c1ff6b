"""The index's files. Each is compressed JSON, and a list of works in it is their numbers, as differences.

| File | Holds |
| --- | --- |
| about | How many shards there are, and the filters |
| order-NAME | Every work, in that order |
| works-N | What a result shows of each work |
| words-N | A word, its sense, and its works. For the sense `=NAME`, the pages of all that have that whole name |
| keys-N | For `parameter=value`, a label and its works. For an identifier, the page that has it |
| facet-N | Every choice of a filter, with its label and its works |
| things-N | The people, organisations, venues and topics that have a word in their names |
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from hashlib import sha256
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

import msgspec

from bibgraph.catalogue.explore.facts import FACTS
from bibgraph.catalogue.explore.layout import FOLDER, WORKS_PER_FILE, packed, shard_of, slots_of
from bibgraph.catalogue.explore.names import whole_names
from bibgraph.catalogue.explore.rows import own_filters
from bibgraph.catalogue.explore.things import ROLES, Findable, add_alphabets, findables
from bibgraph.catalogue.explore.words import PREFIX, plain
from bibgraph.catalogue.standing import VOID
from bibgraph.config.tables import Tables
from bibgraph.model.text import PLAIN_LETTERS

File = tuple[str, object]

_LABELS = {
    "year": "Year",
    "type": "Type",
    "open": "Open access",
    "venue": "Venue",
    "funder": "Funder",
    "institution": "Institution",
    "person": "Person",
    "topic": "Topic",
    "publisher": "Publisher",
    "affiliation-country": "Country",
    "licence": "Licence",
    "notice": "Retractions and concerns",
}
_CHOICES = """
CREATE TABLE scratch.placed (seq INTEGER PRIMARY KEY, number INT);
INSERT INTO placed SELECT seq, number FROM rank JOIN slot ON work = id;
CREATE TABLE scratch.choice (parameter TEXT, value TEXT, label TEXT, works TEXT);
INSERT INTO choice SELECT parameter, value, '', group_concat(number) FROM fit JOIN placed USING (seq) GROUP BY 1, 2;
INSERT INTO choice SELECT 'year', coalesce(year, 'none'), '', group_concat(number)
    FROM work JOIN slot ON work = id GROUP BY year;
INSERT INTO choice SELECT 'type', type, '', group_concat(number) FROM work JOIN slot ON work = id GROUP BY type;
INSERT INTO choice SELECT 'notice', lower(standing), standing, group_concat(number)
    FROM work JOIN slot ON work = id WHERE standing != '' GROUP BY standing;
"""
_PAGE_CHOICES = """
INSERT INTO choice SELECT ?, page, (SELECT name FROM page WHERE path = listed.page), group_concat(DISTINCT number)
    FROM listed CROSS JOIN slot USING (work) WHERE role IN (SELECT value FROM json_each(?)) GROUP BY page
"""


def add_index(database: sqlite3.Connection, tables: Tables, shards: int) -> None:
    works = dict(database.execute("SELECT page, id FROM work WHERE is_publication"))
    database.executemany("INSERT INTO slot VALUES (?, ?)", ((n, works[page]) for page, n in slots_of(works).items()))
    database.executescript(_CHOICES)
    for parameter, roles in ROLES.items():
        database.execute(_PAGE_CHOICES, (parameter, msgspec.json.encode(roles).decode()))
    found = _add_findables(database)
    add_alphabets(database, found)
    labels = _LABELS | {field.name: field.label for field in own_filters(tables)} | {"has": "Has"}
    sizes, stamp = {}, sha256()
    for files in (
        _orders(database),
        _works(database),
        _words(database, found, shards),
        _keys(database, shards),
        _facets(database, labels, found),
        _things(found, shards),
    ):
        for name, content in files:
            sizes[name] = len(data := packed(content))
            stamp.update(data)
            database.execute("INSERT INTO file VALUES (?, ?)", (f"{FOLDER}{name}.bin", data))
    yes_or_no = [field.name for field in own_filters(tables) if field.kind == "boolean"]
    about = {
        "stamp": stamp.hexdigest()[:12],
        "shards": shards,
        "perFile": WORKS_PER_FILE,
        "letters": PLAIN_LETTERS,
        "facts": list(FACTS),
        "void": VOID,
        "facets": [
            {
                "name": name,
                "label": label,
                "file": f"facet-{n}",
                "isEmpty": sizes[f"facet-{n}"] == len(packed([])),
                "yesOrNo": name in yes_or_no,
            }
            for n, (name, label) in enumerate(labels.items())
        ],
        "thingSizes": [sizes[f"things-{shard}"] for shard in range(shards)],
    }
    database.execute("INSERT INTO file VALUES (?, ?)", (f"{FOLDER}about.bin", packed(about)))


def _add_findables(database: sqlite3.Connection) -> list[Findable]:
    database.execute("CREATE TABLE scratch.pointer (key TEXT, json BLOB)")
    found = []
    for thing, identifiers in findables(database):
        found.append(thing)
        rows = [(f"page={thing.page}", thing), *((f"at={identifier}", thing.page) for identifier in identifiers)]
        database.executemany("INSERT INTO pointer VALUES (?, ?)", ((key, msgspec.json.encode(to)) for key, to in rows))
    return found


def _steps(numbers: str) -> list[int]:
    return [b - a for a, b in pairwise([0, *sorted(map(int, numbers.split(",")))])]


def _by_shard(rows: Iterable[Any], shards: int) -> Iterator[tuple[int, Iterable[Any]]]:
    """`rows` begin with their shard, and are in its order. A shard with no rows is given too."""
    empty = set(range(shards))
    for shard, group in groupby(rows, itemgetter(0)):
        empty.remove(shard)
        yield shard, group
    yield from ((shard, ()) for shard in sorted(empty))


def _orders(database: sqlite3.Connection) -> Iterator[File]:
    rows = database.execute(
        "SELECT number, title, works, year FROM work JOIN slot ON work = id JOIN page ON path = work.page ORDER BY id"
    ).fetchall()
    orders = {
        "newest": rows,
        "oldest": [*(row for row in reversed(rows) if row[3]), *(row for row in rows if not row[3])],
        "title": sorted(rows, key=lambda row: plain(row[1])),
        "cited": sorted(rows, key=lambda row: -row[2]),
    }
    yield from ((f"order-{name}", [row[0] for row in ordered]) for name, ordered in orders.items())


def _works(database: sqlite3.Connection) -> Iterator[File]:
    rows = database.execute(
        """SELECT number, work.page, title, people, year, work.type, venue, standing, works
        FROM slot CROSS JOIN work ON work = id CROSS JOIN page ON path = work.page ORDER BY number"""
    )
    for shard, group in groupby(rows, lambda row: row[0] // WORKS_PER_FILE):
        yield f"works-{shard}", {row[0]: row[1:] for row in group}


def _words(database: sqlite3.Connection, found: Iterable[Findable], shards: int) -> Iterator[File]:
    names: defaultdict[int, list[object]] = defaultdict(list)
    for word, name, pages in whole_names(database, found):
        names[shard_of(word[:PREFIX], shards)].append((word, f"={name}", pages))
    rows = database.execute(
        """SELECT shard, word, sense, group_concat(number) FROM word JOIN placed USING (seq)
        GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"""
    )
    for shard, group in _by_shard(rows, shards):
        yield f"words-{shard}", [*((word, sense, _steps(works)) for _, word, sense, works in group), *names[shard]]


def _keys(database: sqlite3.Connection, shards: int) -> Iterator[File]:
    database.create_function("shard_of", 1, partial(shard_of, shards=shards), deterministic=True)
    rows = database.execute(
        """SELECT shard_of(key), key, label, works FROM (
            SELECT parameter || '=' || value AS key, label, works FROM choice
            UNION ALL SELECT key, json, NULL FROM pointer) ORDER BY 1, 2, 3"""
    )
    for shard, group in _by_shard(rows, shards):
        yield f"keys-{shard}", {key: (to, _steps(works)) if works else msgspec.Raw(to) for _, key, to, works in group}


def _facets(database: sqlite3.Connection, parameters: Iterable[str], found: Iterable[Findable]) -> Iterator[File]:
    """A scheme has the works of all its topics, and is no topic itself. Namesakes get their identifiers."""
    choices = """SELECT value, label, works FROM choice WHERE parameter = ?1
        AND NOT (?1 = 'topic' AND value IN (SELECT path FROM page WHERE kind = 'scheme')) ORDER BY label, value"""
    notes = {thing.page: thing.identifier for thing in found}
    for number, parameter in enumerate(parameters):
        rows = []
        for label, group in groupby(database.execute(choices, [parameter]), itemgetter(1)):
            namesakes = list(group)
            for value, _, works in namesakes:
                note = notes.get(value) if label and len(namesakes) > 1 else None
                rows.append((value, f"{label} ({note})" if note else label, _steps(works)))
        yield f"facet-{number}", rows


def _things(found: Iterable[Findable], shards: int) -> Iterator[File]:
    by_shard: defaultdict[int, list[Findable]] = defaultdict(list)
    for thing in found:
        words = " ".join(thing.names).replace("|", " ").split()
        # An initial alone finds nobody.
        for shard in {shard_of(word[:PREFIX], shards) for word in words if len(word) > 1 or not word.isascii()}:
            by_shard[shard].append(thing)
    yield from ((f"things-{shard}", by_shard[shard]) for shard in range(shards))
