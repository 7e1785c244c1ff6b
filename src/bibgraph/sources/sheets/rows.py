"""A sheet's rows, its header, and which heading each cell stands under."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec

from bibgraph import limits
from bibgraph.config.tables import Tables
from bibgraph.errors import InputError, shortened
from bibgraph.model import identifiers
from bibgraph.sources.flat.ids import recognised
from bibgraph.sources.flat.record import PEOPLE, UNREAD, FieldTarget, label_key, tags, targets


class Row(msgspec.Struct, array_like=True):
    line: int
    cells: list[str]
    error: str | None = None


class LabelledRow(msgspec.Struct, array_like=True):
    line: int
    cells: list[tuple[str, str, int, str]]  # label, field, rank and text
    error: str | None = None
    doubted: str | None = None  # for a row of the wrong length: which cells were left out, in words
    day_first: dict[str, bool] = {}
    with_semicolons: list[str] = []
    has_fuller_rows: bool = False  # whether any row of the sheet fills more than one known column


def is_filled(row: Row) -> bool:
    return bool(row.error) or any(cell and not cell.isspace() for cell in row.cells)


def known_cells(record: LabelledRow) -> list[tuple[str, str]]:
    """The field and text of each cell under a known heading."""
    return [(field, text.strip()) for _, field, _, text in record.cells if field and text.strip()]


IDENTIFYING = frozenset({"title", "doi", "pmid", "arxiv", "openalex"})
LISTS = (*PEOPLE, "keywords", "index-terms")
NUMBERED = re.compile(r"(.*[a-z])([0-9]{1,3})")
RANKS = 1000  # room for numbered columns between two aliases


class Column(NamedTuple):
    label: str
    target: FieldTarget


@lru_cache(maxsize=8)
def column_aliases(tables: Tables) -> tuple[dict[str, FieldTarget], dict[str, dict[str, FieldTarget]]]:
    def keyed(table: dict[str, str], name: str) -> dict[str, FieldTarget]:
        return {label_key(label): target for label, target in targets(table, f"columns.toml: [{name}]", tables).items()}

    beside = tables.table("columns", "beside", dict[str, dict[str, str]])
    return (
        keyed(tables.table("columns", "columns", dict[str, str]), "columns"),
        {label_key(label): keyed(table, f'beside."{label}"') for label, table in beside.items()},
    )


def columns_of(cells: Sequence[str], tables: Tables) -> list[Column]:
    keys = [label_key(cell) for cell in cells]
    aliases, beside = column_aliases(tables)
    if {"pt", "au", "ti"} <= set(keys):
        aliases = aliases | tags(tables, "web-of-science")
    for key in sorted(beside.keys() & keys):
        aliases = aliases | beside[key]
    fields = {aliases.get(key, UNREAD).field for key in keys}
    # A reading list may call the title Name. Beside a title or an identifier, Name is more likely a person's.
    if {"authors", "year"} <= fields and IDENTIFYING.isdisjoint(fields):
        aliases = {"name": FieldTarget("title", 0)} | aliases
    columns = []
    for place, (cell, key) in enumerate(zip(cells, keys, strict=True), 1):
        field, rank = aliases.get(key, UNREAD)
        number = 0
        if key not in aliases and (match := NUMBERED.fullmatch(key)) and aliases.get(match[1], UNREAD).field in LISTS:
            (field, rank), number = aliases[match[1]], int(match[2])  # Author 1, Author 2
        columns.append(
            Column(
                shortened(" ".join(cell.split()), 99) or f"column {place}", FieldTarget(field, rank * RANKS + number)
            )
        )
    return columns


def header_score(cells: Sequence[str], tables: Tables, is_first: bool) -> int:
    """How many known headings a row has, or 0 if it is no header. Only a first row can be one with a single heading."""
    if len(cells) > limits.SHEET_COLUMNS:
        return 0
    fields = [column.target.field for column in columns_of(cells, tables) if column.target.field]
    return len(fields) if not IDENTIFYING.isdisjoint(fields) and (len(fields) > 1 or is_first) else 0


def header_among(rows: Sequence[Row], tables: Tables) -> tuple[int, int]:
    """The score and the index of the best header in the first rows that hold anything."""
    scores = [header_score(row.cells, tables, not place) for place, row in enumerate(rows)]
    best = max(scores, default=0)
    # A later, wider header begins a second export, and must not hide the first.
    return (best, next(place for place, score in enumerate(scores) if score >= min(best, 3))) if best else (0, 0)


def no_header(rows: Sequence[Row]) -> InputError:
    if broken := next((row for row in rows if row.error), None):
        return InputError(f"it has no header with a Title or DOI column, unless in line {broken.line}: {broken.error}")
    first = shortened(", ".join(cell.strip() for cell in rows[0].cells if cell.strip()), 80) if rows else ""
    return InputError(
        f"it has no header with a Title or DOI column, with at most {limits.ROWS_ABOVE_HEADER} rows above it "
        f"(the first row is: {first}); "
        "rename the columns, add their names to columns.toml in a --mapping folder, or remove the file"
    )


_FROM_THE_LEFT: dict[str, Callable[[str], object]] = {
    "doi": identifiers.doi,
    "year": re.compile(r"[12][0-9]{3}(?:\.0)?").fullmatch,
}
_FROM_THE_RIGHT: dict[str, Callable[[str], object]] = {
    **_FROM_THE_LEFT,
    "issn": identifiers.issn,
    "identifiers": recognised,
}


def surely_in_place(columns: Sequence[Column], cells: Sequence[str]) -> tuple[list[str], str | None]:
    """The row with every cell blanked that could be under the wrong heading, and words that say which those are.

    A cell that has the form of its field, such as a DOI, shows that the cells from there to the row's end, or from
    its start, are in place.
    """

    def proves(place: int, shift: int, proofs: Mapping[str, Callable[[str], object]]) -> bool:
        proof = proofs.get(columns[place].target.field)
        return bool(proof and 0 <= place + shift < len(cells) and proof(cells[place + shift].strip()))

    width, shift = len(columns), len(cells) - len(columns)
    left = max((place + 1 for place in range(width) if proves(place, 0, _FROM_THE_LEFT)), default=0)
    after = range(max(left, left - shift), width)
    right = min((place for place in after if proves(place, shift, _FROM_THE_RIGHT)), default=width)
    # Scopus numbers a column that repeats, as Funding Text 1, and gives it more cells than headings.
    numbered = [place + 1 for place in range(left, right) if NUMBERED.fullmatch(label_key(columns[place].label))]
    if shift > 0 and right < width and numbered:
        end = numbered[-1]
        return [*cells[: end - 1], " ".join(cells[end - 1 : end + shift]).strip(), *cells[end + shift :]], None
    doubted = f"after {columns[left - 1].label}" if left else "at its start"
    doubted += f" and before {columns[right].label}" if right < width else ""
    return [*cells[:left], *[""] * (right - left), *cells[right + shift :]][:width], doubted
