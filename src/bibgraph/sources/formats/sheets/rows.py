"""A sheet's row: as plain cells, and with each cell under its heading."""

import msgspec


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
