"""Which source a record is attributed to, how it ranks, and which records are copies of it."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from bibgraph.config.project import NamedInput
from bibgraph.model.problem import Place
from bibgraph.model.work import Work
from bibgraph.pipeline.spool import Spooled
from bibgraph.sources.flat.origin import own_record
from bibgraph.sources.reading import Reading

_REGISTRIES = ("crossref", "datacite", "openalex", "metacan")
_REPOSITORIES = ("dublin-core", "mods", "marc", "datacite-xml")


def source_of(path: Path | None, named: Sequence[NamedInput]) -> str | None:
    """The key of the name that the project gives to a file, or to the nearest folder above it."""
    if not path or not named:
        return None
    keys = {Path(given.path).resolve(): given.key for given in named}
    return next((keys[found] for above in (path, *path.parents) if (found := above.resolve()) in keys), None)


def attributed(work: Work, place: Place, reading: Reading, named: str | None) -> Spooled:
    """`named` is the key of the source that the project gives to the record's file."""
    record, tables = work.records[0], reading.tables
    format = record.source
    copy = record.name
    if reading.unique_key:
        copy = f"{reading.repository} unique {reading.unique_key}".lstrip()
    elif reading.labelled:
        record, is_unique = own_record(work, reading)
        # A record replaces another only if it is surely a later export of it, with the same fields.
        copy = f"{format} {record.name} {'' if is_unique and record.indexed else record.sha256}"
    ranks = (tables.sources[source].rank for source in (named, record.source) if source)
    rank = next((rank for rank in ranks if rank is not None), tables.ranks[format])
    if named:
        record, copy = replace(record, source=named), f"{named} {copy}"
    notes = tuple(dict.fromkeys(reading.notes))
    work = replace(work, records=(record,))
    return Spooled(work, place, notes, format not in _REGISTRIES, rank, copy, format in _REPOSITORIES, reading.claim)
