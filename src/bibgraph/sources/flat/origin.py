"""Where a flat record comes from: the vendor that exported it, and the id and date that the record has of its own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

import msgspec
from msgspec.structs import replace

from bibgraph.config.tables import Tables
from bibgraph.errors import InputError
from bibgraph.model import dates
from bibgraph.model.dates import written_date
from bibgraph.model.identity import key_hash
from bibgraph.model.work import SourceRecord, Work
from bibgraph.sources.flat.record import label_key
from bibgraph.sources.reading import Reading


class Vendor(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A table of vendors.toml."""

    signs: tuple[tuple[str, ...], ...] = ()
    scheme: str | None = None
    id: tuple[str, ...] = ()
    date: tuple[str, ...] = ()


_label_key = lru_cache(maxsize=4096)(label_key)


class _Labelled:
    """A record's values by their labels."""

    def __init__(self, values: Iterable[tuple[str, str]]) -> None:
        self._values: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        for label, text in values:
            self._values[_label_key(label)].append((label, text))

    def find(self, patterns: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Labels with their values, for each `label` or `label = text`. A value is given without that text."""
        for pattern in patterns:
            wanted, _, start = pattern.partition(" = ")
            for label, text in self._values.get(_label_key(wanted), ()):
                if text[: len(start)].lower() == start.lower():
                    yield label, text[len(start) :].strip()

    def has(self, pattern: str) -> bool:
        return any(self.find([pattern]))


@lru_cache(maxsize=8)
def _vendors(tables: Tables) -> dict[str, Vendor]:
    vendors = tables.table("vendors", "vendors", dict[str, Vendor])
    for key in sorted(vendors.keys() - tables.sources.keys()):
        raise InputError(f"mapping vendors.toml: [vendors.{key}]: add {key} with its name to [sources] in sources.toml")
    return vendors


def own_record(work: Work, reading: Reading) -> tuple[SourceRecord, bool]:
    """The work's source record as the file names, keys and dates it, and whether its id is unique across files."""
    record = work.records[0]
    # In RIS, DA is the date of publication. In Web of Science's own formats it is the date of export.
    values = _Labelled(value for value in reading.labelled if (record.source, value[0]) != ("ris", "DA"))
    for source, vendor in _vendors(reading.tables).items():
        if any(all(map(values.has, sign)) for sign in vendor.signs):
            own_id = next((found.value for found in work.identifiers if found.scheme == vendor.scheme), None)
            own_id = own_id or _own_id(values, vendor, reading)
            return _keyed(replace(record, source=source), own_id, _date(values, vendor, reading)), bool(own_id)
    own = reading.tables.table("vendors", "own", Vendor)
    # Web of Science's ID is its keywords, and a BibTeX key or id is a label for citing.
    own_id = None if record.source in ("web-of-science", "bibtex") else _own_id(values, own, reading)
    return _keyed(record, own_id, _date(values, own, reading)), False


def _keyed(record: SourceRecord, own_id: str | None, date: str | None) -> SourceRecord:
    return replace(record, key=key_hash("id", own_id) if own_id else record.key, indexed=date)


def _own_id(values: _Labelled, vendor: Vendor, reading: Reading) -> str | None:
    for label, text in values.find(vendor.id):
        reading.unmapped.discard(label)
        # In an address, further parameters follow the id. Data frames write 12 as 12.0.
        return text.partition("&")[0].removesuffix(".0")
    return None


def _date(values: _Labelled, vendor: Vendor, reading: Reading) -> str | None:
    """The day, if it can be read in one way only. A time is left out, since such files do not give its zone."""
    for label, text in values.find(vendor.date):
        if len(text) == 8 and text.isdecimal():
            text = f"{text[:4]}-{text[4:6]}-{text[6:]}"  # MEDLINE
        written = written_date(text.partition(";")[0])
        if not written.doubt and len(written.parts) == 3:
            reading.unmapped.discard(label)
            return dates.from_parts(written.parts)
    return None
