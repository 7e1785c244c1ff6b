"""Records between the passes: one file of MessagePack, appended to once and then read by offset."""

import os
from collections.abc import Iterable
from pathlib import Path

import msgspec

from bibgraph.errors import InputError
from bibgraph.model.problem import Place
from bibgraph.model.work import Part, Work
from bibgraph.sources.reading import Claim, Note

Span = tuple[int, int]  # offset and length


class Spooled(Part, frozen=True):
    work: Work
    place: Place
    notes: tuple[Note, ...]
    is_export: bool  # from a file that people keep or edit, and not from a registry
    rank: int
    copy: str  # equal for copies of one record of one source
    is_deposit: bool = False  # in a format of repositories, whose date can be the day of deposit
    claim: Claim | None = None


encode = msgspec.msgpack.Encoder().encode
_decode = msgspec.msgpack.Decoder(tuple[Spooled, Place]).decode


def placed(encoded: bytes, place: Place) -> bytes:
    """An encoded record as the spool holds it. Its place follows it, so that giving it another costs no decoding."""
    return encode((msgspec.Raw(encoded), place))


def _record(spooled: bytes) -> Spooled:
    record, place = _decode(spooled)
    return msgspec.structs.replace(record, place=place)


def spool_path(scratch: Path) -> Path:
    return scratch / "records"


def load(scratch: Path, groups: Iterable[Iterable[Span]]) -> list[list[Spooled]]:
    try:
        descriptor = os.open(spool_path(scratch), os.O_RDONLY)
    except FileNotFoundError:
        raise InputError(
            "a worker cannot see the output folder; on a cluster it must be on a shared file system"
        ) from None
    try:
        return [[_record(os.pread(descriptor, length, offset)) for offset, length in spans] for spans in groups]
    finally:
        os.close(descriptor)
