"""The index behind Explore: small files that a browser fetches as it needs them. static/index.js reads them.

Each is compressed JSON, and a list of works in it is their numbers, as differences. Places come from hashes, and not
from positions in a list, so a changed work leaves most files as they were.

| File | Holds |
| --- | --- |
| about | How many shards there are, and the filters |
| order-NAME | Every work, in that order |
| works-N | What a result shows of each work |
| words-N | A word, its sense, and its works. For the sense `=NAME`, the pages of all that have that whole name |
| spellings-N | Words alone, under their first two letters and under their last two, to mend a typo |
| keys-N | For `parameter=value`, a label and its works. For an identifier, the page that has it |
| facet-N | Every choice of a filter, with its label and its works |
| names | Likewise the names of authors who have no page |
| things-N | The people, organisations, venues and topics that have a word in their names |
"""

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from hashlib import sha256
from itertools import groupby
from operator import itemgetter, sub
from typing import Any, NamedTuple

import msgspec

from bibgraph.catalogue.findables import PAGE_FILTERS, Findable, all_findables, whole_names
from bibgraph.catalogue.lookup import TYPE_PART, VOID
from bibgraph.catalogue.words import PREFIX, SMALL_WORDS, SPELT_OUT, plain
from bibgraph.config.tables import decoded_tables
from bibgraph.model.facets import FACTS, facets_of
from bibgraph.model.text import PLAIN_LETTERS

FOLDER = "explore/data/"
WORKS_PER_FILE = 64

File = tuple[str, object]

_MOST_SHARDS = 1024
_SHORTEST_MENDED = 3  # a word of fewer letters is one slip away from too many others
_FIRST_FILTERS = ("year", "type", "unit", "staff", "ours")  # a visitor most often looks for a department
_OTHER_FILTERS = {
    "keyword": ("Keyword", "node"),
    "publisher": ("Publisher", "node"),
    "notice": ("Retractions and concerns", "text"),
    "versions": ("Versions", "text"),
}
"""Those that are no facets, each with its label and kind."""
_RESERVED = (*_OTHER_FILTERS, "q", "sort", "id", "at", "page", "has", "author-name", "affiliation-name", "funder-name")
_CHOICES = """
CREATE TABLE scratch.choice (parameter TEXT, value TEXT, label TEXT, works TEXT);
CREATE INDEX scratch.choice_value ON choice (value) WHERE label != '';
INSERT INTO choice SELECT parameter, value, '', group_concat(number)
    FROM term CROSS JOIN slot USING (work) GROUP BY 1, 2;
INSERT INTO choice SELECT 'year', 'none', '', group_concat(number)
    FROM work JOIN slot ON work = id WHERE year IS NULL GROUP BY year;
INSERT INTO choice SELECT 'notice', lower(standing), standing, group_concat(number)
    FROM work JOIN slot ON work = id WHERE standing != '' GROUP BY standing;
INSERT INTO choice SELECT 'versions', 'all', 'Every version', group_concat(number) FROM slot GROUP BY 'all';
INSERT INTO choice SELECT 'versions', 'once', 'Each work once', group_concat(number)
    FROM slot WHERE work NOT IN (SELECT work FROM facet WHERE facet = 'version of') GROUP BY 'once';
"""
_VALUE_CHOICES = """
INSERT INTO choice SELECT facet, value, '', group_concat(number) FROM facet CROSS JOIN slot USING (work)
    WHERE facet = ? GROUP BY value
"""
_PAGE_CHOICES = """
INSERT INTO choice SELECT ?, page, (SELECT name FROM page WHERE path = listed.page), group_concat(DISTINCT number)
    FROM listed CROSS JOIN slot USING (work) WHERE role IN (SELECT value FROM json_each(?)) GROUP BY page
"""
_NOTE = "UPDATE choice SET label = label || ' (' || ? || ')' WHERE value = ? AND label != ''"
_decode_numbers = msgspec.json.Decoder(list[int]).decode


class _Vocabulary(NamedTuple):
    """What the files of words and things have, noted as they are made, for the files that are made after them."""

    words: set[str]
    senses: set[str]


def shard_of(text: str, shards: int) -> int:
    return zlib.crc32(text.encode()) % shards


def slots_of(pages: Iterable[str]) -> dict[str, int]:
    """A number for each work: the hash of its page, or the next that is free."""
    ordered = sorted(pages)
    count, taken = _slot_count(len(ordered)), dict[int, str]()
    for page in ordered:
        slot = shard_of(page, count)
        while slot in taken:
            slot = (slot + 1) % count
        taken[slot] = page
    return {page: slot for slot, page in taken.items()}


def _slot_count(works: int) -> int:
    """A power of two, so that it seldom changes, with a fifth or more to spare."""
    return max(WORKS_PER_FILE, 1 << (works * 5 // 4).bit_length())


def packed(content: object) -> bytes:
    """Compressed here, because many static hosts would not."""
    return zlib.compress(msgspec.json.encode(content))


def add_slots(database: sqlite3.Connection) -> None:
    works = dict(database.execute("SELECT page, id FROM work WHERE is_publication"))
    database.executemany("INSERT INTO slot VALUES (?, ?)", ((n, works[page]) for page, n in slots_of(works).items()))


def index_files(database: sqlite3.Connection, last: Callable[[str], bytes]) -> Iterator[tuple[str, bytes]]:
    """By path. `database` has a catalogue's tables, and `last` gives the file of an earlier index."""
    works, mapping = database.execute("SELECT (SELECT count(*) FROM slot), mapping FROM about").fetchone()
    shards = min(_slot_count(works) // WORKS_PER_FILE, _MOST_SHARDS)
    database.create_function("crc32", 1, zlib.crc32, deterministic=True)
    facets = facets_of(decoded_tables(mapping).own_fields.values())
    filters: dict[str, tuple[str, str]]
    names = (name for name in (*_FIRST_FILTERS, *facets) if name not in _RESERVED)
    filters = {name: (facets[name].label, facets[name].kind) for name in names}
    filters |= _OTHER_FILTERS
    database.executescript(_CHOICES)
    database.execute(_VALUE_CHOICES, [TYPE_PART])
    for name in filters:
        if roles := [role for role, parameter in PAGE_FILTERS.items() if parameter == name]:
            database.execute(_PAGE_CHOICES, (name, msgspec.json.encode(roles).decode()))
        elif name not in _RESERVED:
            database.execute(_VALUE_CHOICES, [name])
    found, notes = all_findables(database), dict(database.execute("SELECT page, note FROM namesake"))
    database.executemany(_NOTE, ((note, page) for page, note in notes.items()))
    found = [thing._replace(identifier=notes[thing.page]) if thing.page in notes else thing for thing in found]
    sizes, stamp, vocabulary = {}, sha256(), _Vocabulary(set(), set())
    for files in (
        _orders(database),
        _works(database),
        _words(database, found, shards, vocabulary),
        _things(found, shards, vocabulary),
        _spellings(vocabulary.words, shards),
        _keys(database, found, shards),
        _facets(database, filters),
        _names(database, vocabulary.senses),
    ):
        for name, content in files:
            path = f"{FOLDER}{name}.bin"
            yield path, (data := _repacked(content, last(path)))
            sizes[name] = len(data)
            stamp.update(data)
    about = {
        "stamp": stamp.hexdigest()[:12],
        "shards": shards,
        "perFile": WORKS_PER_FILE,
        "letters": PLAIN_LETTERS,
        "speltOut": SPELT_OUT,
        "smallWords": sorted(SMALL_WORDS),
        "facts": FACTS,
        "void": VOID,
        "facets": [
            {
                "name": name,
                "label": label,
                "file": f"facet-{n}",
                "isEmpty": max(sizes[f"facet-{n}"], sizes["names"] if name == "person" else 0) == len(packed([])),
                "kind": kind,
            }
            for n, (name, (label, kind)) in enumerate(filters.items())
        ],
        "wordSizes": [sizes[f"words-{shard}"] for shard in range(shards)],
        "thingSizes": [sizes[f"things-{shard}"] for shard in range(shards)],
    }
    yield f"{FOLDER}about.bin", _repacked(about, b"")


def _repacked(content: object, last: bytes) -> bytes:
    """The last file stays if it says the same, since unpacking is much quicker than packing."""
    text = msgspec.json.encode(content)
    with suppress(zlib.error):
        if zlib.decompress(last) == text:
            return last
    return zlib.compress(text, level=5)  # a fifth quicker than the default, for under 1% more bytes


def _steps(numbers: str) -> list[int]:
    if "," not in numbers:  # as for most words and names
        return [int(numbers)]
    ordered = sorted(_decode_numbers(f"[{numbers}]"))
    return list(map(sub, ordered, [0, *ordered]))


def _by_shard(rows: Iterable[Any], shards: int) -> Iterator[tuple[int, Iterable[Any]]]:
    """`rows` begin with their shard, and are in its order. A shard with no rows is given too."""
    empty = set(range(shards))
    for shard, group in groupby(rows, itemgetter(0)):
        empty.remove(shard)
        yield shard, group
    yield from ((shard, ()) for shard in sorted(empty))


def _orders(database: sqlite3.Connection) -> Iterator[File]:
    rows = database.execute(
        """SELECT number, title, works, year FROM work JOIN slot ON work = id JOIN page ON path = work.page
        ORDER BY position"""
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


def _words(database: sqlite3.Connection, found: Iterable[Findable], shards: int, seen: _Vocabulary) -> Iterator[File]:
    names: defaultdict[int, list[object]] = defaultdict(list)
    for word, sense, pages in whole_names(database, found):
        names[shard_of(word[:PREFIX], shards)].append((word, sense, pages))
    rows = database.execute(
        f"""SELECT crc32(CAST(substr(word, 1, {PREFIX}) AS BLOB)) % {shards}, word, sense, group_concat(number)
        FROM word CROSS JOIN slot USING (work) GROUP BY 2, 3 ORDER BY 1, 2, 3"""
    )
    for shard, group in _by_shard(rows, shards):
        own = [(word, sense, _steps(works)) for _, word, sense, works in group]
        seen.words.update(map(itemgetter(0), own))
        seen.senses.update(map(itemgetter(1), own))
        yield f"words-{shard}", [*own, *names[shard]]


def _spellings(words: Iterable[str], shards: int) -> Iterator[File]:
    """A slip of one letter leaves the start or the end of a word as it was."""
    by_pair: defaultdict[str, list[str]] = defaultdict(list)
    for word in words:
        if len(word) >= _SHORTEST_MENDED and word.isalpha():
            by_pair[word[:2]].append(word)
            by_pair["-" + word[-2:]].append(word)
    by_shard: list[set[str]] = [set() for _ in range(shards)]
    for pair, having in by_pair.items():
        by_shard[shard_of(pair, shards)].update(having)
    yield from ((f"spellings-{shard}", " ".join(sorted(having))) for shard, having in enumerate(by_shard))


def _names(database: sqlite3.Connection, senses: Iterable[str]) -> Iterator[File]:
    # Of several spellings, the last in this order has small letters and accents.
    shown = {plain(name): name for name in sorted(name for sense in senses for name in sense.split("|", 2)[2:])}
    rows = database.execute("SELECT value, works FROM choice WHERE parameter = 'author-name' ORDER BY 1")
    yield "names", [(shown[value], "", _steps(works)) for value, works in rows if value in shown]


def _keys(database: sqlite3.Connection, found: Iterable[Findable], shards: int) -> Iterator[File]:
    things: defaultdict[int, dict[str, object]] = defaultdict(dict)
    for thing in found:
        things[shard_of(key := f"page={thing.page}", shards)][key] = thing
    rows = database.execute(
        f"""SELECT crc32(CAST(key AS BLOB)) % {shards}, key, label, works FROM (
            SELECT parameter || '=' || value AS key, label, works FROM choice
            UNION ALL SELECT 'at=' || value, json_quote(page), NULL FROM findable, json_each(identifiers)
        ) ORDER BY 1, 2, 3"""
    )
    for shard, group in _by_shard(rows, shards):
        keys = {key: (to, _steps(works)) if works else msgspec.Raw(to) for _, key, to, works in group}
        yield f"keys-{shard}", keys | things[shard]


def _facets(database: sqlite3.Connection, parameters: Iterable[str]) -> Iterator[File]:
    """A scheme has the works of all its topics, and is no keyword itself."""
    choices = """SELECT value, label, works FROM choice WHERE parameter = ?1
        AND NOT (?1 = 'keyword' AND value IN (SELECT path FROM page WHERE kind = 'scheme')) ORDER BY label, value"""
    for number, parameter in enumerate(parameters):
        rows = database.execute(choices, [parameter])
        yield f"facet-{number}", [(value, label, _steps(works)) for value, label, works in rows]


def _things(found: Iterable[Findable], shards: int, seen: _Vocabulary) -> Iterator[File]:
    by_shard: defaultdict[int, list[msgspec.Raw]] = defaultdict(list)
    shard_of_start = cache(partial(shard_of, shards=shards))
    for thing in found:
        words = " ".join(thing.names).replace("|", " ").split()
        seen.words.update(words)
        # An initial alone finds nobody.
        starts = [word[:PREFIX] for word in words if (len(word) > 1 or not word.isascii()) and word not in SMALL_WORDS]
        encoded = msgspec.Raw(msgspec.json.encode(thing))
        for shard in set(map(shard_of_start, starts or [word[:PREFIX] for word in words])):
            by_shard[shard].append(encoded)
    yield from ((f"things-{shard}", by_shard[shard]) for shard in range(shards))
