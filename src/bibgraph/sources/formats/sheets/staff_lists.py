"""Telling a list of people from a list of works. Both have a column called Title."""

import re

from bibgraph.errors import InputError
from bibgraph.model.text import fold
from bibgraph.sources.formats.sheets.rows import LabelledRow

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
_ROWS = 200


class StaffListCheck:
    """It looks at a sheet's first rows."""

    def __init__(self) -> None:
        self._titles: list[str] = []
        self._fields: set[str] = set()
        self._headings: set[str] = set()

    def add(self, record: LabelledRow) -> None:
        for label, field, _, text in record.cells if len(self._titles) < _ROWS else ():
            self._fields.add(field)
            self._headings.add(label)
            if field == "title":
                self._titles.append(text)

    def refuse_if_staff(self, sheet: int | None) -> None:
        if not self._titles or self._fields & _OF_WORKS:
            return
        posts = sum(len(title) < 100 and bool(re.fullmatch(_JOB_TITLE, fold(title))) for title in self._titles)
        has_personnel_column = any(re.fullmatch(_PERSONNEL_HEADING, fold(heading)) for heading in self._headings)
        is_like_works = self._fields & {"authors", "year"}
        if posts * 2 > len(self._titles) if is_like_works else (posts * 3 >= len(self._titles) or has_personnel_column):
            what, advice = (f"sheet {sheet}", "hide or remove that sheet") if sheet else ("it", "move it elsewhere")
            raise InputError(
                f"{what} looks like a list of staff, whose Title column holds posts and not works; {advice}. "
                "If these are works, give them a Journal, Publisher or DOI column"
            )
