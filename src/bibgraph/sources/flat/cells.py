"""Errors and number formats that a spreadsheet leaves in values, even after conversion to another format."""

import re

from bibgraph.model.written_dates import in_plain_digits

# What Excel, LibreOffice and Google Sheets show for a failed formula, in English and the larger European languages.
CELL_ERROR = re.compile(
    r"#[¡¿]?(?:NAME|REF|VALUE|DIV/0|NUM|NULL|SPILL|CALC|FIELD|BLOCKED|CONNECT|BUSY|UNKNOWN|ERROR|BEZUG|WERT|ZAHL|NOM"
    r"|VALEUR|NOMBRE|NUL|NULO|VALOR|NOME|NÚM|RIF|VALORE|NAAM|VERW|WAARDE|GETAL|DEEL/0|ИМЯ|ССЫЛКА|ЗНАЧ|ДЕЛ/0|ЧИСЛО)[!?]"
    r"|#(?:N/A|NV|N/D|N/B|Н/Д|GETTING_DATA)|#{5,}|Err:5[0-9]{2}"
)
NUMBERS = ("pmid", "volume", "issue", "pages", "first-page", "last-page", "article-number", "awards")
"""The fields that often hold a whole number which is no quantity."""

_EXPONENT = re.compile(r"([1-9])(?:[.,]([0-9]{1,15}))?E\+([0-9]{2})")
# Thousands separators, by field. In a page list a comma is none, and in a grant number a dot is none.
_GROUPED = {
    "pmid": re.compile(r"[1-9][0-9]{0,2}(?:[,.'’\s][0-9]{3})+"),
    "awards": re.compile(r"[1-9][0-9]{0,2}(?:[,\xa0\u202f][0-9]{3})+"),
}


def unformatted(field: str, text: str) -> str | None:
    """A number without its display format. None if that format dropped digits, as 1.23457E+11 does."""
    text = in_plain_digits(text)
    if match := _EXPONENT.fullmatch(text):
        digits = match[1] + (match[2] or "")
        length = int(match[3]) + 1
        return digits[:length] if len(digits) >= length and not digits[length:].strip("0") else None
    if field in _GROUPED and _GROUPED[field].fullmatch(text):
        return re.sub("[^0-9]", "", text)
    return text
