"""Reads ROR's data dump, a record at a time."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import msgspec

from bibgraph.errors import InputError
from bibgraph.model import identifiers
from bibgraph.sources.files import json_entries
from bibgraph.system.progress import Progress
from bibgraph.system.streams import as_utf8, chunks_of, decompressed, with_head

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
