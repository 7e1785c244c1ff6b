"""People, organisations, venues and topics: finding them by name or identifier, and their lists from A to Z."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from string import ascii_lowercase
from typing import NamedTuple

import msgspec

from bibgraph.catalogue.lookup import decode_thing
from bibgraph.catalogue.words import PREFIX, acronyms_in, name_of, plain, plain_address
from bibgraph.model.facets import FACETS
from bibgraph.model.work import Contributor

PAGE_FILTERS = {
    **{facet.parameter: facet.parameter for facet in FACETS if facet.kind == "node"},
    "published": "publisher",
    "hosted": "publisher",
    "keyword": "keyword",
}
"""Explore's filters whose value is a page, by the role in the catalogue's lists."""
OTHER = "other"
INITIALS = (*ascii_lowercase, OTHER)

_MOST_WORDS = 16  # of a name that a work gives; a longer one is a sentence of thanks


class Findable(NamedTuple):
    """A row of the files things-N."""

    page: str
    name: str
    type: str
    identifier: str  # for a topic, the name of its scheme
    works: int
    parameters: list[str]  # the filters that it can be the value of
    names: list[str]  # as plain words, its own first. A person's are `given|family`


def letter_path(directory: str, initial: str) -> str:
    return f"explore/{directory}{initial}/"


def update_findables(database: sqlite3.Connection) -> None:
    """For the pages that have no version yet. Explore lists no records of grants, so they are found here."""
    database.execute("DELETE FROM findable WHERE page NOT IN (SELECT path FROM page WHERE version != '')")
    pages = """SELECT path, kind, name, type, identifier, works FROM page WHERE path = canonical AND version = ''
        AND (kind NOT IN ('work', 'alias') OR path IN (SELECT page FROM work WHERE NOT is_publication))"""
    for path, kind, name, type, identifier, works in database.execute(pages):
        roles = database.execute("SELECT DISTINCT role FROM listed WHERE page = ?", [path])
        parameters = sorted({PAGE_FILTERS[role] for (role,) in roles if role in PAGE_FILTERS})
        names, identifiers = [name], []
        same = "SELECT path, page.iri, encoded FROM page LEFT JOIN thing USING (iri) WHERE canonical = ? ORDER BY path"
        for page, iri, encoded in database.execute(same, [path]):
            identifiers += [page] if page != path else []
            identifiers += [iri] if page not in iri else []
            if encoded:
                thing = decode_thing(encoded)
                names += [*thing.every("name"), *thing.every("other_name")]
                identifiers += thing.every("same_as")
                if not identifier and (scheme := thing.one("scheme")):
                    identifier = next(database.execute("SELECT name FROM thing WHERE iri = ?", [scheme]), [""])[0]
                identifiers += [f"{field}:{number}" for field in ("issn", "isbn") for number in thing.every(field)]
        if kind == "person":
            names = _names_of_person(database, path, name)
        else:
            written, names = names, list(map(plain, names))
            names += [acronym for text in written if kind == "org" for acronym in acronyms_in(text, names[:1])]
        found = Findable(path, name, type, identifier, works, parameters, list(dict.fromkeys(names)))
        addresses = msgspec.json.encode(sorted(set(map(plain_address, identifiers)))).decode()
        database.execute("INSERT INTO findable VALUES (?, ?, ?)", (path, msgspec.json.encode(found), addresses))


def _names_of_person(database: sqlite3.Connection, path: str, name: str) -> list[str]:
    sql = """SELECT DISTINCT credit.name, name_words FROM page CROSS JOIN credit ON credit.page = path
        WHERE canonical = ? ORDER BY 1, 2"""
    spellings = dict(database.execute(sql, [path]))
    return [spellings.get(name) or "|".join(map(" ".join, name_of(Contributor("author", name)))), *spellings.values()]


def add_alphabets(database: sqlite3.Connection, found: list[Findable]) -> None:
    """People stand under their family names."""
    lists: defaultdict[str, list[tuple[str, str, str, int]]] = defaultdict(list)
    funded = dict(database.execute("SELECT page, works FROM entry WHERE list = 'org/funder/'"))
    for thing in found:
        if not thing.works or thing.page.startswith("work/"):
            continue
        given, _, name = thing.names[0].rpartition("|")
        initial = name[:1] if name[:1] in INITIALS else OTHER
        lists[letter_path(thing.page.partition("/")[0] + "/", initial)].append((name, given, thing.page, thing.works))
        if thing.page in funded:
            lists[letter_path("org/funder/", initial)].append((name, given, thing.page, funded[thing.page]))
    for path, members in lists.items():
        rows = ((path, position, page, works) for position, (_, _, page, works) in enumerate(sorted(members)))
        database.executemany("INSERT INTO entry VALUES (?, ?, ?, ?)", rows)


def whole_names(database: sqlite3.Connection, found: Iterable[Findable]) -> Iterator[tuple[str, str, list[str]]]:
    """Each name as plain words, after the word under which it is filed, and with the pages of all that have it."""
    things = {thing.page: thing for thing in found if thing.parameters and "person" not in thing.parameters}
    pages: defaultdict[str, set[str]] = defaultdict(set)
    for thing in things.values():
        for name in thing.names:
            pages[name].add(thing.page)
    for page, written in database.execute(
        "SELECT page, given.name FROM (SELECT DISTINCT iri, name FROM spelling) given CROSS JOIN target USING (iri)"
    ):
        if page in things and (name := plain(written)).count(" ") < _MOST_WORDS:
            for spelling in (name, *acronyms_in(written, things[page].names)):
                pages[spelling].add(page)
    # Under its rarest word, or one file would hold every university.
    counts = Counter(word[:PREFIX] for name in pages for word in name.split())
    for name in sorted(filter(None, pages)):
        yield min(name.split(), key=lambda word: counts[word[:PREFIX]]), name, sorted(pages[name])
