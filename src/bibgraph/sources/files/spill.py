"""Records kept on disk, for formats in which a later record can change how an earlier one reads."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Generic, TypeVar

import msgspec

from bibgraph import limits

T = TypeVar("T")


class Spilled(Generic[T]):
    """Records in a temporary file. They can be iterated many times, but not twice at once."""

    def __init__(self, file: IO[bytes], shape: type[T]) -> None:
        self._file = file
        self._decoder = msgspec.msgpack.Decoder(shape)

    def __iter__(self) -> Iterator[T]:
        self._file.seek(0)
        while size := self._file.read(8):
            yield self._decoder.decode(self._file.read(int.from_bytes(size)))


@contextmanager
def spilled(records: Iterable[T], shape: type[T]) -> Iterator[Spilled[T]]:
    with tempfile.SpooledTemporaryFile(4 * limits.MEGABYTE) as file:
        for record in records:
            encoded = msgspec.msgpack.encode(record)
            file.write(len(encoded).to_bytes(8) + encoded)
        yield Spilled(file, shape)
