"""A small table that people keep by hand, such as corrections.csv, however a spreadsheet has saved it."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from bibgraph.errors import InputError, naming_errors
from bibgraph.model.problem import Place
from bibgraph.model.text import fold, plain_text
from bibgraph.sources.files.archives import is_office_file
from bibgraph.sources.files.lines import lines_of
from bibgraph.sources.sheets.rows import Row
from bibgraph.system.decoding import guess_warning
from bibgraph.system.spreadsheets import without_guard
from bibgraph.system.streams import Decoded, text_of


def headed_rows(
    path: Path,
    columns: Sequence[str],
    *required: Sequence[str],
    encoding: str | None = None,
    other_headings: Mapping[str, Sequence[str]] | None = None,
    unused: list[str] | None = None,
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row below the headings: its line, and a cell for each of the columns.

    The row of headings has all the columns of one of the `required` lists. `unused` gains the headings of no column.
    """
    spellings = {name: [*map(heading_key, (name, *(other_headings or {}).get(name, ())))] for name in columns}
    for rows in _readings(path, encoding):
        headings: list[str] = []
        for row in rows:
            cells, place = [plain_text(cell) or "" for cell in row.cells], Place(path.name, row.line)
            if headings and row.error:
                raise InputError(f"{place}: {row.error}")
            if not headings:
                found = _places(spellings, cells)
                if any(found.keys() >= set(names) for names in required):
                    headings = cells
                    _refuse_twice(found, cells, place)
                    if unused is not None:
                        unused += [cell for at, cell in enumerate(cells) if cell and at not in found.values()]
            elif any(cells) and cells != headings:  # a printed list repeats them on each page
                yield row.line, dict.fromkeys(columns, "") | _by_column(found, cells, len(headings), place)
        if headings:
            return
    raise InputError(f"{path}: there is no row of headings; they are {', '.join(columns)}")


def _readings(path: Path, encoding: str | None) -> Iterator[Iterable[Row]]:
    """The rows of each sheet of a workbook, or of text as each separator would part it."""
    # These bring the readers of records with them, which are slow to load.
    from bibgraph.sources.sheets import delimited, workbook

    if _is_workbook(path):
        with naming_errors(path), path.open("rb") as file:
            sheets = workbook.whole_sheets(file)
        yield from sheets
        return
    lines = list(lines_of(io.BytesIO(_text(path, encoding).text.encode())))
    for separator in delimited.SEPARATORS:
        yield delimited.rows_of(iter(lines), separator)


def _is_workbook(path: Path) -> bool:
    if not path.is_file():  # a pipe can be read only once
        return False
    with naming_errors(path), path.open("rb") as file:
        return is_office_file(file.read(8))


def heading_key(cell: str) -> str:
    """A line that the wrong separator has left whole is no heading, though its words may spell one."""
    return cell if re.search("[,;\t]", cell) else fold(cell.replace("(s)", "s")).replace(" ", "")


def _places(spellings: Mapping[str, Sequence[str]], cells: Sequence[str]) -> dict[str, int]:
    """Where each column stands, if these cells are headings."""
    headings = list(map(heading_key, cells))
    places = {name: [headings.index(one) for one in known if one in headings] for name, known in spellings.items()}
    return {name: found[0] for name, found in places.items() if found}


def _refuse_twice(places: Mapping[str, int], cells: Sequence[str], place: Place) -> None:
    headings = list(map(heading_key, cells))
    for at in places.values():
        if headings.count(headings[at]) > 1:
            raise InputError(f"{place}: two columns have the heading {cells[at]}; keep one, or rename the other")


def guess_notices(paths: Iterable[Path], encoding: str | None) -> Iterator[str]:
    """A notice for each table whose code page is guessed."""
    for path in paths:
        if not _is_workbook(path) and (guess := _text(path, encoding).guess):
            yield f"{path.name}: {guess_warning(guess)}"


def _text(path: Path, encoding: str | None) -> Decoded:
    with naming_errors(path):
        return text_of(path.read_bytes(), encoding)


def _by_column(places: Mapping[str, int], cells: Sequence[str], width: int, place: Place) -> dict[str, str]:
    if any(cells[width:]):
        raise InputError(
            f"{place}: the row has more cells than there are headings; put quotes round a value that has a comma"
        )
    return {name: without_guard(cells[at]) for name, at in places.items() if at < len(cells)}
