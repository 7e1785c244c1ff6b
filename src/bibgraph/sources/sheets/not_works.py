"""Telling works from what else a sheet may hold: rows of totals, and lists of staff, which have a Title column too."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from bibgraph.errors import InputError
from bibgraph.model.text import fold
from bibgraph.sources.flat.record import DATES, PEOPLE
from bibgraph.sources.sheets.rows import IDENTIFYING, LabelledRow, known_cells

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
_TALLY = re.compile(rf"(?:[$€£] ?|n ?= ?)?({_FIGURE.pattern})(?:[%$€£]|works|records|publications|papers|items)?", re.I)


def has_only_figures(record: LabelledRow) -> bool:
    """Whether every cell under a known heading is a number, and one of them would name a work."""
    return all(_TALLY.fullmatch(text.strip()) for _, field, _, text in record.cells if field and text.strip()) and any(
        field in IDENTIFYING for field, _ in known_cells(record)
    )


def unlabelled_totals(records: Iterable[LabelledRow]) -> set[int]:
    """The lines of the rows that only count or add up the rows above: all of them, or those since the last total."""
    lines, whole, group = set(), _Sums(), _Sums()
    for record in records:
        if has_only_figures(record) and (whole.are_shown_by(record) or group.are_shown_by(record)):
            lines.add(record.line)
        if record.line in lines or total_label(record):
            group = _Sums()
        else:
            whole.add(record)
            group.add(record)
    return lines


class _Sums:
    """What a spreadsheet's COUNTA and SUM give for the columns that name a work."""

    def __init__(self) -> None:
        self._rows = 0
        self._has_words = False
        self._counts: Counter[str] = Counter()
        self._sums: Counter[str] = Counter()

    def add(self, record: LabelledRow) -> None:
        self._rows += 1
        self._has_words = self._has_words or not has_only_figures(record)
        for label, number in _naming_numbers(record):
            self._counts[label] += 1
            self._sums[label] += number or 0

    def are_shown_by(self, record: LabelledRow) -> bool:
        # In a bare list of numbers, a match is more easily chance.
        if self._rows < (2 if self._has_words else 3):
            return False
        return all(number in self._totals(label) for label, number in _naming_numbers(record))

    def _totals(self, label: str) -> set[int]:
        with_heading = {self._counts[label] + 1} if self._has_words else set()
        return {self._rows, self._counts[label], self._sums[label]} | with_heading


def _naming_numbers(record: LabelledRow) -> Iterator[tuple[str, int | None]]:
    """The heading of each filled cell that names a work, with its value if that is a whole number."""
    for label, field, _, text in record.cells:
        if field in IDENTIFYING and text.strip():
            tally = _TALLY.fullmatch(text.strip())
            digits = re.sub(r"[.,]0{1,2}$|[,.'’\s]", "", tally[1].strip()) if tally else ""
            yield label, int(digits) if digits.isdecimal() and len(digits) < 20 else None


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


# The patterns are for folded text, which has no capitals, accents or punctuation.
_POST = (
    r"prof(?:essor(?:in|a|e)?|esora?|esseure?)?|dra?|dott|mrs?|ms|miss|mx|mme|herr|frau|lecturer|reader|fellow|dean"
    r"|instructor|tutor|researcher|scientist|postdoc(?:toral)?|student|candidate|librarian|technician|administrator"
    r"|assistant|associate|officer|manager|director|coordinator|chair|head|provost|president|secretary|engineer"
    r"|emerit(?:us|a)|doctorante?|maitre(?:sse)? de conferences|chercheur|chercheuse|chargee? de recherche|directeur"
    r"|directrice|(?:privat)?dozent(?:in)?|mitarbeiter(?:in)?|doktorand(?:in)?|catedratic[oa]|investigadora?"
    r"|ricercatore|ricercatrice|hoogleraar|docente?|lektor|adiunkt|профессор|доцент|преподаватель|副?教授|准教授|讲师|講師|助教"
)
_GRADE = (
    r"senior|junior|principal|chief|deputy|vice|visiting|adjunct|honorary|clinical|research|teaching|full|phd|doctoral"
    r"|graduate|lab|laboratory|distinguished|acting|interim|university|department|wissenschaftlicher?|titular|ordinario"
    r"|associato|asociad[oa]|adjunt[oa]|agregee?|universitair|ing|med|habil|старший"
)
_JOB_TITLE = rf"(?:(?:{_GRADE}|{_POST}) )*(?:{_POST})(?: (?:{_GRADE}))?(?: (?:of|in|for|de|des|fur) .{{1,50}})?"
_PERSONNEL_HEADING = (
    r"salary|pay(?:roll)?(?: .*)?|date of birth|birth ?(?:date|day)|dob|hire date|date hired|fte|home address|contract"
    r"|(?:work |office |mobile )?(?:tele)?phone(?: number)?|office|room|gehalt|geburtsdatum|personalnummer|salaire"
    r"|date de naissance|matricule|salario|sueldo|fecha de nacimiento"
)
_OF_WORKS = frozenset({"doi", "pmid", "arxiv", "isbn", "issn", "journal", "container", "book-title", "publisher"})
_AUTHOR_PROFILE = re.compile(r"(?:https://openalex\.org/)?A[0-9]+")
_STAFF_ROWS_CHECKED = 200


class StaffListCheck:
    """It looks at a sheet's first rows."""

    def __init__(self) -> None:
        self._titles: list[str] = []
        self._fields: set[str] = set()
        self._headings: set[str] = set()
        self._has_profiles = False

    def add(self, record: LabelledRow) -> None:
        for label, field, _, text in record.cells if len(self._titles) < _STAFF_ROWS_CHECKED else ():
            self._fields.add(field)
            self._headings.add(label)
            if field == "title":
                self._titles.append(text)
            elif field == "openalex" and _AUTHOR_PROFILE.fullmatch(text.strip()):
                self._has_profiles = True

    def refuse_if_staff(self, sheet: int | None) -> None:
        if self._fields & _OF_WORKS:
            return
        what, advice = (f"sheet {sheet}", "hide or remove that sheet") if sheet else ("it", "move it elsewhere")
        if not self._titles:
            if self._has_profiles:
                raise InputError(f"{what} looks like a list of staff, with authors' ids and no titles; {advice}")
            return
        posts = sum(len(title) < 100 and bool(re.fullmatch(_JOB_TITLE, fold(title))) for title in self._titles)
        has_personnel_column = any(re.fullmatch(_PERSONNEL_HEADING, fold(heading)) for heading in self._headings)
        is_like_works = self._fields & {"authors", "year"}
        if posts * 2 > len(self._titles) if is_like_works else (posts * 3 >= len(self._titles) or has_personnel_column):
            raise InputError(
                f"{what} looks like a list of staff, whose Title column holds posts and not works; {advice}. "
                "If these are works, give them a Journal, Publisher or DOI column"
            )
