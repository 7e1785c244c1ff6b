"""Telling a row of totals from a work."""

import re

from bibgraph.sources.flat.record import DATES, PEOPLE
from bibgraph.sources.formats.sheets.header import IDENTIFYING
from bibgraph.sources.formats.sheets.rows import LabelledRow, known_cells

_TOTAL = (
    r"(?:(?:grand |sub-?|sous-)?totals?|total (?:général|general|geral)|(?:sub)?(?:totale|totaal)|totalt|sum|suma|summa"
    r"|(?:zwischen|gesamt)?summe|somme|gesamt|(?:gesamt|teil)?ergebnis|insgesamt|razem|ogółem|celkem|spolu|összesen"
    r"|i alt|yhteensä|toplam|ukupno|average|count|итого?|всего|разом|усього|合计|总计|小计|合計|小計|합계|소계)"
)
_NO_WORK = re.compile(
    _TOTAL + r" ?:? ?(?:\(?[0-9]+(?: (?:works|records|publications|papers|items))?\)?)?|[-=_`*#]{3,}", re.I
)
_GROUP_TOTAL = re.compile(rf"{_TOTAL}:? (?!\S+ of ).{{1,60}}|.{{1,60}} {_TOTAL}:?", re.I)
_FIGURE = re.compile(r"[0-9][0-9.,'’\s]*(?:E\+[0-9]+)?")


def total_label(record: LabelledRow) -> str | None:
    """The words that mark a row of totals, if it has any."""
    return _plain_total_label(record) or _group_total_label(record)


def _group_total_label(record: LabelledRow) -> str | None:
    """`Subtotal Chemistry` or `Chemistry Total`, with only sums beside it. A year or an id shows a real title."""
    cells = known_cells(record)
    worded = [text for _, text in cells if not _FIGURE.fullmatch(text)]
    if len(worded) != 1 or not _GROUP_TOTAL.fullmatch(worded[0]):
        return None
    figures = [(field, text.strip()) for _, field, _, text in record.cells if _FIGURE.fullmatch(text.strip())]
    is_work = any(field in IDENTIFYING or (field in DATES and len(text) >= 4) for field, text in figures)
    return worded[0] if figures and record.has_fuller_rows and not is_work else None


def _plain_total_label(record: LabelledRow) -> str | None:
    """The word that marks a row of totals. Its other cells are sums, even under PMID."""
    cells = [(field, text.strip()) for _, field, _, text in record.cells if text.strip()]
    worded = [(field, text) for field, text in cells if not _FIGURE.fullmatch(text)]
    naming = [text for field, text in worded if field in (*IDENTIFYING, *PEOPLE)]
    if naming:
        return naming[0] if len(naming) == 1 and _NO_WORK.fullmatch(naming[0]) else None
    # The word can stand in a column of any kind.
    return cells[0][1] if cells and cells[0] in worded and _NO_WORK.fullmatch(cells[0][1]) else None
