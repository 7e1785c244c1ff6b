"""CSV that a spreadsheet opens without running any of it."""

import csv
import io
from collections.abc import Iterable

Cell = str | int | float | None

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text(text: str) -> str:
    """Spreadsheets take a leading apostrophe to mean that the rest is text, not a formula."""
    return "'" + text if text.lstrip(" ").startswith(FORMULA_STARTS) else text


def without_guard(text: str) -> str:
    """The text without the apostrophe that `as_text`, or another program's export, put before it."""
    return text[1:] if text.startswith("'") and text[1:].lstrip().startswith(FORMULA_STARTS) else text


def csv_lines(rows: Iterable[Iterable[Cell]]) -> str:
    out = io.StringIO()
    csv.writer(out).writerows([as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    return out.getvalue()
