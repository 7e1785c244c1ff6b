"""Records with an id that is unique across files: a later copy replaces an earlier one, and a deletion removes it."""

from msgspec.structs import replace

from bibgraph.model.identity import key_hash
from bibgraph.model.work import Work
from bibgraph.sources.reading import Deletion, Reading


def keyed(work: Work, reading: Reading, own_id: tuple[str, ...], stamp: str | None) -> Work:
    """`own_id` begins with its scheme, and `stamp` says when the record was last changed."""
    reading.unique_key = key_hash(*own_id)
    return replace(work, records=(replace(work.records[0], key=reading.unique_key, indexed=stamp),))


def delete(reading: Reading, own_id: tuple[str, ...], stamp: str | None) -> None:
    reading.unmapped.add("deleted records")
    reading.deletions.append(Deletion(key_hash(*own_id), stamp))
