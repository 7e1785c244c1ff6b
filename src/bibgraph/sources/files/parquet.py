"""Parquet files, read a few rows at a time. Each row becomes the JSON record that it stands for."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

import msgspec

from bibgraph import limits
from bibgraph.errors import InputError, shortened
from bibgraph.sources.interface import Entry
from bibgraph.system.streams import check_expansion

_MAGIC = b"PAR1"

_ROWS_AT_ONCE = 128


def is_parquet(head: bytes) -> bool:
    # A page or, in a file with no rows, the footer follows. Both begin with this byte, which text does not have.
    return head.startswith(_MAGIC + b"\x15")


class ParquetFile:
    def __init__(self, file: IO[bytes]) -> None:
        try:
            from pyarrow import parquet
        except ImportError:
            raise InputError("reading Parquet needs an extra; run: pip install 'bibgraph[parquet]'") from None
        self.size = file.seek(0, 2)
        with _damage_reported():
            # Without these settings, a whole group of rows is held in memory.
            self._file = parquet.ParquetFile(
                file, buffer_size=limits.MEGABYTE // 4, pre_buffer=False, coerce_int96_timestamp_unit="us"
            )
            self.columns: list[str] = self._file.schema_arrow.names
            about = self._file.metadata
            self.row_count: int = about.num_rows
            self._check_expansion(sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups)))

    def rows(self, at_once: int = _ROWS_AT_ONCE) -> Iterator[tuple[Any, ...]]:
        unpacked = 0
        with _damage_reported():
            for batch in self._file.iter_batches(at_once, use_threads=False):
                unpacked += batch.nbytes
                self._check_expansion(unpacked)
                yield from zip(*map(_values, batch.columns), strict=True)

    def entries(self, counted: Callable[[int], None]) -> Iterator[Entry]:
        """`counted` is told each row's share of the file's bytes."""
        for number, row in enumerate(self.rows(), 1):
            counted(self.size * number // self.row_count - self.size * (number - 1) // self.row_count)
            record = dict(zip(self.columns, map(_without_nulls, row), strict=True))
            yield Entry(None, number, msgspec.json.encode(record))

    def _check_expansion(self, unpacked: int) -> None:
        check_expansion(unpacked, self.size, "save it as JSON Lines", limits.PARQUET_RATIO)


def _values(column: Any) -> list[Any]:
    from pyarrow import types

    if types.is_float32(column.type):
        # By way of text, or 0.1 would become 0.10000000149011612.
        column = column.cast("string").cast("float64")
    elif types.is_binary(column.type):
        column = column.cast("string")
    values: list[Any] = column.to_pylist(maps_as_pydicts="strict" if types.is_nested(column.type) else None)
    return values


def _without_nulls(value: Any) -> Any:
    """Parquet gives a struct all its members in every row. Null ones are dropped, and so is a struct left empty."""
    if type(value) is dict:
        members = ((name, _without_nulls(member)) for name, member in value.items() if member is not None)
        return {name: member for name, member in members if member is not None} or None
    return [_without_nulls(item) for item in value] if type(value) is list else value


@contextmanager
def _damage_reported() -> Iterator[None]:
    from pyarrow import ArrowException

    try:
        yield
    except (ArrowException, OSError, ValueError, KeyError, OverflowError) as error:
        cause = shortened(" ".join(str(error).split()), 100)
        raise InputError(f"the Parquet file is truncated or damaged ({cause}); download or copy it again") from None
