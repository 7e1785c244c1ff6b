"""A small table that people keep by hand, such as corrections.csv, however a spreadsheet has saved it."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bibgraph.errors import InputError, naming_errors
from bibgraph.model.problem import Place
from bibgraph.model.text import plain_text
from bibgraph.sources.files.delimited import SEPARATORS, rows_of
from bibgraph.sources.files.lines import lines_of
from bibgraph.system.decoding import guess_warning
from bibgraph.system.streams import Decoded, text_of


def headed_rows(
    path: Path, columns: Sequence[str], required: Sequence[str], encoding: str | None = None
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row below the one that has the required headings: its line, and a cell for each of the columns."""
    lines = list(lines_of(io.BytesIO(_text(path, encoding).text.encode())))
    for separator in SEPARATORS:
        headings: list[str] = []
        for row in rows_of(iter(lines), separator):
            cells, place = [plain_text(cell) or "" for cell in row.cells], Place(path.name, row.line)
            if headings and row.error:
                raise InputError(f"{place}: {row.error}")
            if headings and any(cells):
                found = _by_heading(headings, cells, place)
                yield row.line, {name: found.get(name, "") for name in columns}
            elif set(required) <= {cell.lower() for cell in cells}:
                headings = [cell.lower() for cell in cells]
        if headings:
            return
    raise InputError(f"{path}: there is no row of headings; they are {', '.join(columns)}")


def guess_notices(paths: Iterable[Path], encoding: str | None) -> Iterator[str]:
    """A notice for each table whose code page is guessed."""
    for path in paths:
        if guess := _text(path, encoding).guess:
            yield f"{path.name}: {guess_warning(guess)}"


def _text(path: Path, encoding: str | None) -> Decoded:
    with naming_errors(path):
        return text_of(path.read_bytes(), encoding)


def _by_heading(headings: list[str], cells: list[str], place: Place) -> dict[str, str]:
    if any(cells[len(headings) :]):
        raise InputError(
            f"{place}: the row has more cells than there are headings; put quotes round a value that has a comma"
        )
    # A spreadsheet's mark for text, as in '=value, is not part of the value.
    return dict(zip(headings, (re.sub("^'(?=[-=+@])", "", cell) for cell in cells), strict=False))
