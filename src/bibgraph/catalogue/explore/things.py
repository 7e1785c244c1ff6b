"""People, organisations, venues and topics: finding them by name or identifier, and their lists from A to Z."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from string import ascii_lowercase
from typing import NamedTuple

from bibgraph.catalogue import things
from bibgraph.catalogue.explore.words import acronyms_in, name_of, plain, plain_address
from bibgraph.model.work import Contributor

ROLES = {
    "venue": ("venue",),
    "funder": ("funded",),
    "institution": ("affiliated",),
    "person": ("author", "editor", "translator", "contributor"),
    "topic": ("topic",),
    "publisher": ("published", "hosted"),
}
"""The filters whose value is a page, each with the roles in the catalogue's lists that it stands for."""
OTHER = "other"
INITIALS = (*ascii_lowercase, OTHER)

_PARAMETERS = {role: parameter for parameter, roles in ROLES.items() for role in roles}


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


def findables(database: sqlite3.Connection) -> Iterator[tuple[Findable, list[str]]]:
    """Each with its identifiers. Explore lists no records of grants, so they are found here."""
    pages = """SELECT path, kind, name, type, identifier, works FROM page WHERE path = lead
        AND (kind NOT IN ('work', 'alias') OR path IN (SELECT page FROM work WHERE NOT is_publication)) ORDER BY path"""
    people = _peoples_names(database)
    for path, kind, name, type, identifier, works in database.execute(pages):
        roles = database.execute("SELECT DISTINCT role FROM listed WHERE page = ?", [path])
        parameters = sorted({_PARAMETERS[role] for (role,) in roles if role in _PARAMETERS})
        names, identifiers = [name], []
        for page, iri, encoded in database.execute(
            "SELECT path, page.iri, encoded FROM page LEFT JOIN thing USING (iri) WHERE lead = ? ORDER BY path", [path]
        ):
            identifiers += [page] if page != path else []
            identifiers += [iri] if page not in iri else []
            if encoded:
                thing = things.decode(encoded)
                names += [*thing.every("name"), *thing.every("other_name")]
                identifiers += thing.every("same_as")
                if not identifier and (scheme := thing.one("scheme")):
                    identifier = things.find(database, scheme).name or ""
                identifiers += [f"{field}:{number}" for field in ("issn", "isbn") for number in thing.every(field)]
        if kind == "person":
            spellings = people.get(path, {})
            names = [
                spellings.get(name) or "|".join(map(" ".join, name_of(Contributor("author", name)))),
                *spellings.values(),
            ]
        else:
            written, names = names, list(map(plain, names))
            names += [acronym for text in written if kind == "org" for acronym in acronyms_in(text, names[:1])]
        found = Findable(path, name, type, identifier, works, parameters, list(dict.fromkeys(names)))
        yield found, sorted(set(map(plain_address, identifiers)))


def _peoples_names(database: sqlite3.Connection) -> dict[str, dict[str, str]]:
    """By page and spelling."""
    found: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for page, shown, name in database.execute(
        """SELECT DISTINCT lead, shown, given || '|' || family FROM person_name CROSS JOIN node USING (iri)
        CROSS JOIN page ON path = node.page ORDER BY 1, 2, 3"""
    ):
        found[page][shown] = name
    return found


def add_alphabets(database: sqlite3.Connection, found: list[Findable]) -> None:
    """People stand under their family names."""
    lists: defaultdict[str, list[tuple[str, str, str]]] = defaultdict(list)
    for thing in found:
        if not thing.works or thing.page.startswith("work/"):
            continue
        given, _, name = thing.names[0].rpartition("|")
        initial = name[:1] if name[:1] in INITIALS else OTHER
        directories = [thing.page.partition("/")[0] + "/", *(["org/funder/"] if "funder" in thing.parameters else [])]
        for directory in directories:
            lists[letter_path(directory, initial)].append((name, given, thing.page))
    for path, members in lists.items():
        rows = ((path, position, page) for position, (_, _, page) in enumerate(sorted(members)))
        database.executemany("INSERT INTO entry VALUES (?, ?, ?)", rows)
