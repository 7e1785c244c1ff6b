"""Writes the index: one SQLite file with the organisations, their names by key, places, and how common each word is."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import msgspec

from bibgraph.link.registry import places
from bibgraph.link.registry.dump import RorRecord
from bibgraph.link.registry.words import Stemmer, Wording, has_glued_words, name_key
from bibgraph.system.scratch import scratch_database

FORMAT = 6
"""Raise it when the tables or the cutting of words change."""
LONGEST_NAME = 16

_TABLES = """
CREATE TABLE wording (json BLOB);
CREATE TABLE organizations (ror TEXT PRIMARY KEY, json BLOB, cities TEXT, areas TEXT, children INT) WITHOUT ROWID;
CREATE TABLE funders (doi TEXT, rank INT, ror TEXT, PRIMARY KEY (doi, rank, ror)) WITHOUT ROWID;
CREATE TABLE names (key INT, ror TEXT, kind TEXT, stems TEXT, written TEXT);
CREATE TABLE shortened (key INT, name INT, left_out TEXT);
CREATE TABLE places (stems TEXT, kind TEXT, area TEXT, PRIMARY KEY (stems, kind, area)) WITHOUT ROWID;
CREATE TABLE stems (stem TEXT PRIMARY KEY, uses INT) WITHOUT ROWID;
CREATE TABLE spellings (word TEXT PRIMARY KEY, uses INT) WITHOUT ROWID;
CREATE TABLE keys (json BLOB);
"""
_FINISH = """
CREATE INDEX names_by_key ON names (key);
CREATE INDEX shortened_by_key ON shortened (key);
INSERT INTO keys SELECT json_group_array(key) FROM (SELECT DISTINCT key FROM names);
"""
# ROR tells namesakes apart as in "Biogen (United States)".
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")


def write_index(records: Iterable[RorRecord], wording: Wording, path: Path) -> None:
    with closing(scratch_database(path)) as database:
        database.executescript(_TABLES)
        database.execute("INSERT INTO wording VALUES (?)", [msgspec.json.encode(wording)])
        writer = _Writer(database, Stemmer(wording))
        for record in records:
            writer.add_organization(record)
            writer.add_names(record)
        for name, code in places.countries(wording):
            writer.add_place(name, "country", code)
        for name, code in places.regions():
            writer.add_place(name, "region", code)
        database.executemany("INSERT INTO stems VALUES (?, ?)", sorted(writer.stems.items()))
        database.executemany("INSERT INTO spellings VALUES (?, ?)", sorted(writer.spellings.items()))
        database.executemany("INSERT INTO shortened VALUES (?, ?, ?)", _shortened(database))
        database.executescript(_FINISH)


def _shortened(database: sqlite3.Connection) -> Iterator[tuple[int, int, str]]:
    """The key of each name without one of its words, or without a place at either end."""
    known_places = {stems for (stems,) in database.execute("SELECT stems FROM places")}
    for number, key, name in database.execute("SELECT rowid, key, stems FROM names WHERE kind != 'acronym'"):
        stems = name.split()
        if len(stems) > 2:
            ends = (" ".join(end) for size in range(2, min(5, len(stems) - 1)) for end in (stems[:size], stems[-size:]))
            for left_out in dict.fromkeys([*stems, *(end for end in ends if end in known_places)]):
                yield key - name_key(left_out.split()), number, left_out


class _Writer:
    def __init__(self, database: sqlite3.Connection, stemmer: Stemmer) -> None:
        self._database = database
        self._stemmer = stemmer
        self._counted: set[int] = set()
        self.stems: Counter[str] = Counter()
        self.spellings: Counter[str] = Counter()

    def add_organization(self, record: RorRecord) -> None:
        organization = record.organization()
        cities, areas = [], []
        for place in (location.geonames_details for location in record.locations):
            country, region = place.country_code or "", place.country_subdivision_code
            areas += [country, f"{country}-{region}"] if region else [country]
            if place.name:
                cities.append(self.add_place(place.name, "city", country))
        row = msgspec.json.encode(organization), "|".join(cities), " ".join(areas), len(record.related("child"))
        self._database.execute("INSERT OR REPLACE INTO organizations VALUES (?, ?, ?, ?, ?)", (organization.ror, *row))
        # Where records share a funder DOI, an active one has it, and then one that gives it first.
        for position, doi in enumerate(organization.funder_dois):
            rank = {"active": 0, "inactive": 2}.get(record.status, 4) + (position > 0)
            self._database.execute("INSERT OR IGNORE INTO funders VALUES (?, ?, ?)", (doi, rank, organization.ror))

    def add_place(self, name: str, kind: str, area: str) -> str:
        stems = " ".join(word.stem for word in self._stemmer.words(name))
        if stems:
            self._database.execute("INSERT OR IGNORE INTO places VALUES (?, ?, ?)", (stems, kind, area))
        return stems

    def add_names(self, record: RorRecord) -> None:
        if record.status == "withdrawn":
            return
        ror = record.id.rstrip("/")[-9:].lower()
        used: set[str] = set()
        spellings: set[str] = set()
        for kind, name in _names(record):
            words = self._stemmer.words(name)
            if not 0 < len(words) <= LONGEST_NAME:
                continue
            stems = [word.stem for word in words]
            key = name_key(stems)
            written = " ".join(word.written for word in words)
            row = key, ror, kind, " ".join(stems), written
            self._database.execute("INSERT INTO names VALUES (?, ?, ?, ?, ?)", row)
            used.update(stems)
            spellings.update(written.lower().split())
        # The branches of a company have one name, and do not make it a common word.
        if (names_key := name_key(used)) not in self._counted:
            self._counted.add(names_key)
            self.stems.update(used)
        self.spellings.update(spellings)


def _names(record: RorRecord) -> Iterator[tuple[str, str]]:
    for name in record.names:
        kind = next((kind for kind in ("ror_display", "label", "acronym") if kind in name.types), "alias")
        text = _QUALIFIER.sub("", name.value) or name.value
        yield kind, text
        if kind != "acronym" and has_glued_words(text):  # HafenCity is also written Hafencity
            yield kind, text.title()
