"""MétaCan's works.csv and cohort CSV. Each row becomes a JSON record, with its cells as text."""

from collections.abc import Iterator, Sequence

import msgspec

from bibgraph.sources.formats.sheets.rows import Row
from bibgraph.sources.interface import Entry, cut_off_warning
from bibgraph.system.safe_csv import without_guard

_OWN_COLUMNS = frozenset({"route_ca_aff", "ca_institutions", "prediction_json"})


def is_header(cells: Sequence[str]) -> bool:
    names = set(_names(cells))
    return "id" in names and not names.isdisjoint(_OWN_COLUMNS)


def entries_of(header: Sequence[str], rows: Iterator[Row], counted: bool, sheet: int | None) -> Iterator[Entry]:
    names = _names(header)
    for row in rows:
        if row.cells and row.cells[0].startswith("# TRUNCATED"):
            yield Entry(row.line, sheet, b"", warning=cut_off_warning())
        elif "id" in row.cells and is_header(row.cells):  # exports that were joined have a header each
            names = _names(row.cells)
        else:
            record = {name: without_guard(cell) for name, cell in zip(names, row.cells, strict=False)}
            error = row.error or _fault(row, names, record, counted)
            yield Entry(row.line, sheet, msgspec.json.encode(record), error, format="metacan")


def _names(cells: Sequence[str]) -> list[str]:
    return [cell.strip().lower().replace(" ", "_") for cell in cells]


def _fault(row: Row, names: Sequence[str], record: dict[str, str], counted: bool) -> str | None:
    if counted and (len(row.cells) > len(names) or any(names[len(row.cells) :])):
        return (
            f"the row has {len(row.cells)} cells and the header {len(names)}; "
            "give it every column, and put quotes round a cell that holds the separator"
        )
    return None if record.get("id", "").strip() else "the row has no id; mend or remove it"
