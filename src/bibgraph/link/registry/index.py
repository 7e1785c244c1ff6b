"""Reads ROR's data dump, and writes its index to the cache: one SQLite file with organisations, names and places."""

import gettext
import hashlib
import os
import re
import sqlite3
import time
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path, PurePosixPath

import msgspec

from bibgraph.config.tables import Tables, load_tables
from bibgraph.errors import InputError, OutputError
from bibgraph.link.registry.words import Stemmer, Wording, has_glued_words, name_key, wording_of
from bibgraph.model import identifiers
from bibgraph.publication.cache import cache_folder
from bibgraph.sources.files import json_entries
from bibgraph.system.progress import Progress, no_progress
from bibgraph.system.scratch import scratch_database
from bibgraph.system.streams import as_utf8, chunks_of, decompressed, with_head
from bibgraph.system.switch import locked

_ADVICE = "give the zip of ROR's data dump (https://doi.org/10.5281/zenodo.6347574), or the JSON file in it"


class RegisteredOrganization(msgspec.Struct, frozen=True, array_like=True):
    """ROR ids are bare, as `05gq02987`. Only a withdrawn record has a successor here."""

    ror: str
    name: str
    country: str | None
    types: tuple[str, ...]
    parents: tuple[str, ...]
    funder_dois: tuple[str, ...]
    successor: str | None
    status: str
    own_funder_doi: str | None
    """The preferred or only one. The others are often those of its programmes, or of other funders."""
    acronyms: tuple[str, ...]
    related: tuple[str, ...]


class RorName(msgspec.Struct):
    value: str
    types: list[str]


class Geonames(msgspec.Struct):
    name: str | None = None
    country_code: str | None = None
    country_subdivision_code: str | None = None


class _Location(msgspec.Struct):
    geonames_details: Geonames


class _Relationship(msgspec.Struct):
    id: str
    type: str


class _ExternalId(msgspec.Struct):
    type: str
    all: list[str]
    preferred: str | None = None


class RorRecord(msgspec.Struct):
    """What is used of a record in schema 2."""

    id: str
    names: list[RorName]
    status: str = "active"
    types: list[str] = []
    locations: list[_Location] = []
    relationships: list[_Relationship] = []
    external_ids: list[_ExternalId] = []

    def related(self, relation: str) -> tuple[str, ...]:
        found = (identifiers.ror(other.id) for other in self.relationships if other.type.lower() == relation)
        return tuple(sorted({ror for ror in found if ror}))

    def organization(self) -> RegisteredOrganization:
        successors = self.related("successor") if self.status == "withdrawn" else ()
        fundref = [ids for ids in self.external_ids if ids.type.lower() == "fundref"]
        numbers = dict.fromkeys(number for ids in fundref for number in (ids.preferred, *ids.all) if number)
        dois = tuple(identifiers.FUNDER_PREFIX + number for number in numbers)
        return RegisteredOrganization(
            ror=identifiers.ror(self.id) or self.id,
            name=next((name for name in self.names if "ror_display" in name.types), self.names[0]).value,
            country=self.locations[0].geonames_details.country_code if self.locations else None,
            types=tuple(sorted(kind.lower() for kind in self.types)),
            parents=self.related("parent"),
            funder_dois=dois,
            successor=successors[0] if len(successors) == 1 else None,
            status=self.status,
            own_funder_doi=dois[0] if len(dois) == 1 or (dois and fundref[0].preferred) else None,
            acronyms=tuple(sorted({name.value for name in self.names if "acronym" in name.types})),
            related=self.related("related"),
        )


_DECODER = msgspec.json.Decoder(RorRecord)


def read_dump(path: Path, progress: Progress) -> Iterator[RorRecord]:
    count = 0
    try:
        head, chunks = with_head(as_utf8(decompressed(_json_chunks(path, progress))))
        if not json_entries.begins(head):
            raise InputError("it is neither a zip nor JSON records")
        for count, entry in enumerate(json_entries.split(chunks), 1):
            yield _record(entry.content, count)
        if not count:
            raise InputError("it has no records")
    except (InputError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path}: cannot be used as the registry: {error}; {_ADVICE}") from None


def _record(data: bytes, number: int) -> RorRecord:
    try:
        record = _DECODER.decode(data)
    except (msgspec.DecodeError, UnicodeError) as error:
        if b"ror.org/" in data and b'"aliases"' in data:
            raise InputError("it is in ROR's schema 1, and schema 2 is needed (release 1.45 or later)") from None
        raise InputError(f"record {number} is not a ROR record ({error})") from None
    if not identifiers.ror(record.id) or not record.names:
        raise InputError(f"record {number} has no ROR id or no name")
    return record


def _json_chunks(path: Path, progress: Progress) -> Iterator[bytes]:
    with path.open("rb") as file:
        is_zip = file.read(2) == b"PK"
        file.seek(0)
        if not is_zip:
            yield from _reported(chunks_of(file), path.stat().st_size, progress)
            return
        if not zipfile.is_zipfile(file):
            raise InputError("the zip is cut short or damaged")
        with zipfile.ZipFile(file) as archive:
            member = _json_member(archive)
            with archive.open(member) as content:
                yield from _reported(chunks_of(content), member.file_size, progress)


def _json_member(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    """Releases 1.45 to 1.74 hold both schemas. macOS adds files whose names begin with a dot."""
    names = [name for name in archive.namelist() if name.endswith(".json") and PurePosixPath(name).name[0] != "."]
    names = [name for name in names if name.endswith("_schema_v2.json")] or names
    if len(names) != 1:
        raise InputError(f"the zip has {len(names) or 'no'} JSON files")
    return archive.getinfo(names[0])


def _reported(chunks: Iterator[bytes], total: int, progress: Progress) -> Iterator[bytes]:
    done = 0
    for chunk in chunks:
        done += len(chunk)
        progress("Indexing the registry", "bytes", done, total)
        yield chunk


_LANGUAGES = ("de", "es", "fr", "it", "nl", "pl", "pt", "ru", "tr")
# Addresses in these countries often end with the state or province.
_FEDERAL = ("US", "CA", "AU", "BR", "IN", "CN", "JP")


def _countries(wording: Wording) -> Iterator[tuple[str, str]]:
    """Each name of a country, with its ISO 3166 code."""
    import pycountry  # slow to import, and needed only for indexing

    translations = [gettext.translation("iso3166-1", pycountry.LOCALES_DIR, [code]) for code in _LANGUAGES]
    for country in pycountry.countries:
        short = getattr(country, "common_name", country.name)
        names = {country.name, short, getattr(country, "official_name", short)}
        for name in sorted(names | {translation.gettext(short) for translation in translations}):
            yield name, country.alpha_2
    for code, aliases in wording.countries.items():
        for name in aliases:
            yield name, code


def _regions() -> Iterator[tuple[str, str]]:
    """Each state or province, with a code such as US-CA."""
    import pycountry

    for region in pycountry.subdivisions:
        if region.country_code in _FEDERAL:
            yield (region.name.split()[0] if region.country_code == "CN" else region.name), region.code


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
        for name, code in _countries(wording):
            writer.add_place(name, "country", code)
        for name, code in _regions():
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


# A new index deletes those that are older than this. A newer one may be in use by another project's build.
_KEPT_SECONDS = 30 * 24 * 3600


def index_registry(path: Path, progress: Progress = no_progress, tables: Tables | None = None) -> Path:
    """The index of ROR's data dump. It is made once for each content, whatever the file is called."""
    wording = wording_of(tables or load_tables())
    folder = cache_folder().with_name("registries")
    index = folder / f"{_fingerprint(path, wording)}.sqlite"
    if _is_whole(index):
        return index
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder, patience=float("inf")):
            if not _is_whole(index):
                _make(path, wording, index, progress)
    except (OSError, sqlite3.Error) as error:
        raise OutputError(
            f"{folder}: cannot write to the cache: {error}; BIBGRAPH_CACHE names another folder for it"
        ) from None
    return index


def _fingerprint(path: Path, wording: Wording) -> str:
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; give the zip of ROR's data dump, or the JSON file in it")
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
    except OSError as error:
        raise InputError(f"{path}: the registry cannot be read: {error.strerror}") from None
    digest.update(msgspec.json.encode([FORMAT, wording]))
    return digest.hexdigest()[:32]


def _make(path: Path, wording: Wording, index: Path, progress: Progress) -> None:
    # Every indexing uses this name, so it clears away what a killed one left.
    partial = index.with_name("partial")
    try:
        write_index(read_dump(path, progress), wording, partial)
        with partial.open("rb") as file:
            os.fsync(file.fileno())
        partial.replace(index)
        for older in index.parent.glob("*.sqlite"):
            if older.stat().st_mtime < time.time() - _KEPT_SECONDS:
                older.unlink()
    finally:
        partial.unlink(missing_ok=True)


def _is_whole(index: Path) -> bool:
    """SQLite refuses a file that is shorter than its header says."""
    try:
        with closing(sqlite3.connect(f"{index.as_uri()}?mode=ro", uri=True)) as database:
            return database.execute("SELECT 1 FROM keys").fetchone() is not None
    except sqlite3.Error:
        return False
