"""What the kinds of workbook have in common."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, NamedTuple

from bibgraph import limits
from bibgraph.errors import InputError
from bibgraph.sources.files.archives import check_zip_expansion

Cells = tuple[int, list[str]]
"""A row's number, and the text of its cells."""

# In a number format: quoted text, [colours and locales], and escaped characters.
_NOT_A_CODE = re.compile(r'"[^"]*+"|\[[^\[\]]*+\]|\\.')


@dataclass
class Hidden:
    """What a sheet does not show. Rows and columns count from 1."""

    rows: set[int] = field(default_factory=set)
    columns: set[int] = field(default_factory=set)
    filter: str | None = None  # how to name a filter that hides some of those rows


class InputSheet(NamedTuple):
    name: str
    is_visible: bool
    rows: Callable[[], Iterable[Cells]]  # from the top, at each call
    hidden: Hidden


@contextmanager
def damage_reported() -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            yield
    except InputError:
        raise
    except Exception as error:  # the libraries have no one exception for a damaged file
        raise InputError(f"the workbook is damaged ({type(error).__name__}); save it again as .xlsx or CSV") from None


def opened_zip(file: IO[bytes]) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(file)
    check_zip_expansion(archive, file, "save it as CSV")
    return archive


def check_fits_memory(size: int) -> None:
    if size > limits.WORKBOOK_PART_BYTES:
        most = limits.WORKBOOK_PART_BYTES // limits.MEGABYTE
        raise InputError(f"a part of the workbook is larger than the limit of {most} MB; save it as CSV")


def check_sheet(rows: int, columns: int, cells: int) -> None:
    if rows > limits.SHEET_ROWS or columns > limits.SHEET_COLUMNS or cells > limits.SHEET_CELLS:
        raise InputError(
            f"a sheet is past the limit of {limits.SHEET_ROWS:,} rows, {limits.SHEET_COLUMNS:,} columns or "
            f"{limits.SHEET_CELLS:,} cells; delete its empty rows and columns, or save it as CSV"
        )


def cell_text(value: object, number_format: str | None = None) -> str:
    if isinstance(value, datetime.date):
        # Excel stores "Mar 2021" as its first day, and remembers only in the format that no day was typed.
        shown = _NOT_A_CODE.sub("", number_format or "d").lower()
        return value.isoformat()[: 10 if "d" in shown or "y" not in shown else 7 if "m" in shown else 4]
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).replace("\r\n", "\n").replace("\r", "\n")
