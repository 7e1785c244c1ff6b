"""The declared fields of a flat record. They are read beside the rest, so they never change a work's IRI."""

from hashlib import sha256

import msgspec
from msgspec.structs import replace

from bibgraph.model.identity import aliases, key_hash
from bibgraph.model.work import FieldValue, Work
from bibgraph.sources.declared import declared_values
from bibgraph.sources.flat.record import FlatRecord, declared_labels, label_key


def is_declared(label: str, flat: FlatRecord) -> bool:
    known = declared_labels(flat.reading.tables)
    return bool(known) and label_key(label) in known


def with_declared(work: Work, flat: FlatRecord) -> Work:
    values: list[FieldValue] = []
    for name, given in sorted(flat.declared.items()):
        field, label = flat.reading.tables.fields[name], given[0].label
        values += declared_values(field, label, [v.text for v in given], flat.reading, flat.day_first.get(label))
    if not values:
        return work
    # Two rows that differ only in these values are two records.
    (record,) = work.records
    digest = sha256(msgspec.json.encode([record.sha256, values])).hexdigest()
    if record.key == key_hash("content", record.sha256):
        record = replace(record, key=key_hash("content", digest))
    # The IRI of a work with no title or identifier comes from its record's hash.
    if work.title or work.doi or aliases(work):
        record = replace(record, sha256=digest)
    return replace(work, records=(record,), values=tuple(values))
