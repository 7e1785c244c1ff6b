"""Finding a sheet's header, and the field that each column holds."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from bibgraph import limits
from bibgraph.config.tables import Tables
from bibgraph.errors import InputError, shortened
from bibgraph.sources.flat.record import PEOPLE, FieldTarget, label_key, tags, targets
from bibgraph.sources.formats.sheets.rows import Row

IDENTIFYING = frozenset({"title", "doi", "pmid", "arxiv", "openalex"})
LISTS = (*PEOPLE, "keywords", "index-terms")
NUMBERED = re.compile(r"(.*[a-z])([0-9]{1,3})")
UNREAD = FieldTarget("", 0)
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
