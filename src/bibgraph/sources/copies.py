"""Records with an id that is unique across files: a later copy replaces an earlier one, and a deletion removes it."""

from msgspec.structs import replace

from bibgraph.model.identity import key_hash
from bibgraph.model.work import Work
from bibgraph.sources.reading import Deletion, Reading


def keyed(work: Work, reading: Reading, own_id: tuple[str, ...], stamp: str | None, within: str = "") -> Work:
    """`own_id` begins with its scheme, and `stamp` says when the record was last changed.

    `within` names the repository or version, where the id alone does not tell records apart. It is no part of an IRI.
    """
    reading.unique_key = unique_key(own_id, within)
    return replace(work, records=(replace(work.records[0], key=key_hash(*own_id), indexed=stamp),))


def delete(reading: Reading, own_id: tuple[str, ...], stamp: str | None, within: str = "") -> None:
    reading.unmapped.add("deleted records")
    reading.deletions.append(Deletion(unique_key(own_id, within), stamp))


def unique_key(own_id: tuple[str, ...], within: str) -> str:
    return key_hash(*own_id, within)
