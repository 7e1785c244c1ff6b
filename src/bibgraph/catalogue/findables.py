"""People, organisations, venues and topics: finding them by name or identifier, and their lists from A to Z."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from string import ascii_lowercase
from typing import NamedTuple

import msgspec

from bibgraph.catalogue.lookup import decode_thing
from bibgraph.catalogue.words import (
    PREFIX,
    acronyms_in,
    initials_of,
    name_spellings,
    plain,
    plain_address,
    spellings_of,
)
from bibgraph.model.facets import FACETS
from bibgraph.model.iso_codes import country_name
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

_MOST_BY_INITIALS = 3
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
    filter: str  # the one whose list is these very works; empty if only its page has that list


_decode_findable = msgspec.json.Decoder(Findable).decode


def letter_path(directory: str, initial: str) -> str:
    return f"explore/{directory}{initial}/"


def add_findables(database: sqlite3.Connection) -> None:
    _update_findables(database)
    found = all_findables(database)
    _add_alphabets(database, found)
    database.executemany("INSERT INTO namesake VALUES (?, ?)", _told_apart(database, found).items())


def all_findables(database: sqlite3.Connection) -> list[Findable]:
    return [_decode_findable(json) for (json,) in database.execute("SELECT json FROM findable ORDER BY page")]


def _update_findables(database: sqlite3.Connection) -> None:
    """For the pages that have no version yet. Explore lists no records of grants, so they are found here."""
    database.execute("DELETE FROM findable WHERE page NOT IN (SELECT path FROM page WHERE version != '')")
    pages = """SELECT path, kind, name, type, identifier, works FROM page WHERE path = canonical AND version = ''
        AND (kind NOT IN ('work', 'alias') OR path IN (SELECT page FROM work WHERE NOT is_publication))"""
    for path, kind, name, type, identifier, works in database.execute(pages):
        roles = dict(database.execute("SELECT role, count(*) FROM listed WHERE page = ? GROUP BY 1", [path]))
        parameters = sorted({PAGE_FILTERS[role] for role in roles if role in PAGE_FILTERS})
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
            written, names = names, [plain(spelling) for text in names for spelling in spellings_of(text)]
            names += [acronym for text in written if kind == "org" for acronym in acronyms_in(text, names[:1])]
        filter = _whole_filter(roles, works)
        found = Findable(path, name, type, identifier, works, parameters, list(dict.fromkeys(names)), filter)
        addresses = msgspec.json.encode(sorted(set(map(plain_address, identifiers)))).decode()
        database.execute("INSERT INTO findable VALUES (?, ?, ?)", (path, msgspec.json.encode(found), addresses))


def _whole_filter(roles: dict[str, int], works: int) -> str:
    lists = [(PAGE_FILTERS[role], count) for role, count in roles.items() if role in PAGE_FILTERS]
    return lists[0][0] if len(lists) == 1 and lists[0][1] == works and "version" not in roles else ""


def _names_of_person(database: sqlite3.Connection, path: str, name: str) -> list[str]:
    sql = """SELECT DISTINCT credit.name, name_words FROM page CROSS JOIN credit ON credit.page = path
        WHERE canonical = ? ORDER BY 1, 2"""
    spellings = dict(database.execute(sql, [path]))
    names = [spellings[name]] if name in spellings else []
    if not names or not name.isascii():
        names += ["|".join(map(" ".join, parts)) for parts in name_spellings(Contributor("author", name))]
    return [*names, *spellings.values()]


def _told_apart(database: sqlite3.Connection, found: Iterable[Findable]) -> dict[str, str]:
    """By page, a note that tells a thing from the others of its name in its directory."""
    by_name: defaultdict[tuple[str, str], list[Findable]] = defaultdict(list)
    for thing in found:
        by_name[thing.page.partition("/")[0], thing.names[0]].append(thing)
    notes = {}
    for namesakes in (things for things in by_name.values() if len(things) > 1):
        told = [", ".join(filter(None, (_place_of(database, thing), thing.identifier))) for thing in namesakes]
        counts = Counter(told)
        for thing, note in zip(namesakes, told, strict=True):
            is_telling = note and counts[note] == 1
            notes[thing.page] = note if is_telling else ", ".join(filter(None, (note, _own_id(thing.page))))
    return notes


def _place_of(database: sqlite3.Connection, thing: Findable) -> str:
    """A person's main institution, or an organisation's country."""
    if thing.page.startswith("person/"):
        sql = "SELECT name FROM workplace WHERE page = ? AND place != '' ORDER BY works DESC, name"
        return next((name for (name,) in database.execute(sql, [thing.page])), "")
    if thing.page.startswith("org/"):
        for (encoded,) in database.execute("SELECT encoded FROM thing WHERE page = ? ORDER BY iri", [thing.page]):
            if country := decode_thing(encoded).one("country"):
                return country_name(country)
    return ""


def _own_id(page: str) -> str:
    """The end of its path, as `openalex a5023888391`."""
    scheme, _, value = page.rstrip("/").partition("/")[2].rpartition("/")
    return f"known only by name, no. {value[:6]}" if scheme == "name" else f"{scheme} {value}".strip()


def _add_alphabets(database: sqlite3.Connection, found: list[Findable]) -> None:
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
    """Each name as `=plain words`, after the word under which it is filed, and with the pages of all that have it.

    The initials of organisations and venues follow, under the sense `^`, with the few pages that have most works.
    """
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
        yield min(name.split(), key=lambda word: counts[word[:PREFIX]]), f"={name}", sorted(pages[name])
    by_initials: defaultdict[str, list[str]] = defaultdict(list)
    for thing in sorted(things.values(), key=lambda thing: -thing.works):
        initials = initials_of(thing.names[0]) if thing.page.startswith(("org/", "venue/")) else ""
        if initials and initials not in thing.names:
            by_initials[initials].append(thing.page)
    yield from ((initials, "^", having[:_MOST_BY_INITIALS]) for initials, having in sorted(by_initials.items()))
