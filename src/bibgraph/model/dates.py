"""Dates keep the precision that the source gave: `YYYY`, `YYYY-MM` or `YYYY-MM-DD`.

Of a date as people and spreadsheets write it, only what is certain is kept.
"""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from bibgraph.model.identifiers import visible
from bibgraph.model.text import fold

_ISO_DATE = re.compile(r"([0-9]{4})(?:-([0-9]{1,2})(?:-([0-9]{1,2}))?)?(?:[T ][0-9:.+Z-]{4,30})?")
_UTC_TIME = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}T(?:[01][0-9]|2[0-3]):[0-9]{2}:[0-9]{2}Z")


def from_parts(parts: Sequence[int]) -> str | None:
    """The longest possible date that year, month and day begin with."""
    if not parts or not 1 <= parts[0] <= 9999:
        return None
    if len(parts) < 2 or not 1 <= parts[1] <= 12:
        return f"{parts[0]:04}"
    if len(parts) > 2:
        try:
            return date(parts[0], parts[1], parts[2]).isoformat()
        except (ValueError, OverflowError):
            pass
    return f"{parts[0]:04}-{parts[1]:02}"


def iso_parts(text: str) -> list[int]:
    """Year, month and day of an ISO date or time, as far as they are given. Empty for any other text."""
    match = _ISO_DATE.fullmatch(text.strip())
    return [int(part) for part in match.groups() if part] if match else []


def unpadded(value: str) -> str:
    """A date from a source that fills an unknown month or day with 1."""
    return value.removesuffix("-01").removesuffix("-01") if len(value) == 10 else value


def timestamp(text: str) -> str | None:
    """A time in UTC, to the second, or a date if that is all there is. The sources' times without a zone are UTC."""
    try:
        moment = datetime.fromisoformat(text)
        if len(text) <= 10:
            return moment.date().isoformat()
        if _UTC_TIME.fullmatch(text):
            return text
        moment = moment.astimezone(UTC) if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return None
    return moment.replace(microsecond=0, tzinfo=None).isoformat() + "Z"


def earliest(*values: str | None) -> str | None:
    """The earlier of some dates. Of `2015` and `2015-04`, neither is earlier, and the more exact one is taken."""
    return min(filter(None, values), key=lambda value: value + "~", default=None)


# English, German, French, Spanish, Portuguese, Italian and Dutch, without accents.
_MONTH_NAMES = (
    "january januar janvier enero janeiro gennaio januari",
    "february februar fevrier febrero fevereiro febbraio februari",
    "march marz mars marzo marco maart mrz",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro dicembre",
)
_MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
    if name[:length] != "jui"
}
_FILLER = re.compile(
    "st|nd|rd|th|er|of|de|to|through|[a-f]|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
    "|spr(?:ing)?|sum(?:mer)?|fall?|autumn|win(?:ter)?"
)
_TIME = re.compile(r"(?:T|,? )[0-9]{1,2}:[0-9]{2}[0-9:.]{0,14}(?: ?[AP]M)?(?: ?(?:Z|UTC|GMT|[+-][0-9:]{2,5}))?$", re.I)
_YEAR = re.compile(r"([12])[,.'’\s]?([0-9]{3})(?:[.,]0+)?")
_YEAR_FIRST = re.compile(r"([0-9]{4})(?:[-/.] ?([0-9]{1,2})(?![0-9])(?:[-/.] ?([0-9]{1,2})(?![0-9]))?)?")
_COMPACT = re.compile(r"([12][0-9]{3})([01][0-9])([0-3][0-9])")
_YEAR_LAST = re.compile(r"([0-9]{1,2})([-/. ]) ?([0-9]{1,2})\2 ?([0-9]{4}|[0-9]{2})")
_MONTH_AND_YEAR = re.compile(r"([0-9]{1,2})[-/.]([0-9]{4})")
_SERIAL = re.compile(r"([1-7][0-9]{4})(?:[.,][0-9]+)?")
_TOKEN = re.compile(r"[0-9]+|[^\W\d_]+")
# Excel shows a date as 4-Mar-21 and a month as Mar-21. In "Mar 21" and "21-Mar" the number is a day.
_SHORT_YEAR = re.compile(
    r"((?:[0-9]{1,2}\.?[-/ ])?[^\W\d_]{3,10}\.?(?:[-/]| ?['’])|[0-9]{1,2}\.?[- ]?[^\W\d_]{3,10}\.?,? ?"
    r"|[^\W\d_]{3,10}\.? [0-9]{1,2}, |(?:0[1-9]|1[0-2])/)([0-9]{2})"
)
_EAST_ASIAN = re.compile(r"([0-9]{4}) ?[年년](?: ?([0-9]{1,2}) ?[月월](?: ?([0-9]{1,2}) ?[日일])?)?")
_DIGIT = re.compile(r"\d")
_TWO_DIGITS = "has a year of two digits; write it like 2021-03-04"
EITHER_ORDER = "could have the day or the month first; write it like 2021-03-04"
_NO_DATE = "is not a date like 2021-03-04"


class WrittenDate(NamedTuple):
    parts: tuple[int, ...] = ()  # year, month and day, as far as they are certain
    doubt: str | None = None  # why something was left out


def day_comes_first(text: str) -> bool | None:
    """What a date such as 25/03/2021 shows about the order in its column. None if it shows nothing."""
    match = _YEAR_LAST.fullmatch(_TIME.sub("", text.strip())) if len(text) < 50 else None
    if not match or (int(match[1]) > 12) == (int(match[3]) > 12):
        return None
    return int(match[1]) > 12


def written_date(text: str, year: int | None = None, day_first: bool | None = None) -> WrittenDate:
    """`year` is the record's, for a date that has none, as `OCT 9`. A range gives the part that both ends share."""
    if len(text) > 100:
        return WrittenDate((), _NO_DATE)
    text = _TIME.sub("", in_plain_digits(text).strip())
    if match := _EAST_ASIAN.fullmatch(text):
        return WrittenDate(tuple(int(part) for part in match.groups() if part))
    if match := _SHORT_YEAR.fullmatch(text):
        if year is None or year % 100 != int(match[2]):
            return WrittenDate((), _TWO_DIGITS)
        text = f"{match[1]}{year}"
    if match := _YEAR.fullmatch(text):
        return WrittenDate((int(match[1] + match[2]),))
    if match := _SERIAL.fullmatch(text):
        day = date(1899, 12, 30) + timedelta(int(match[1]))
        return WrittenDate((day.year, day.month, day.day))
    if match := _YEAR_LAST.fullmatch(text):
        return _year_last(match, year, day_first)
    if match := _MONTH_AND_YEAR.fullmatch(text):
        return WrittenDate((int(match[2]), int(match[1])))
    match = _COMPACT.fullmatch(text) or _YEAR_FIRST.match(text)
    # RIS pads a date with slashes, and free text may follow the third. BibLaTeX puts the end of a range after one.
    if match and (match.end() == len(text) or (text[match.end()] == "/" and not _has_month(text, match))):
        numbers = [int(part or 0) for part in match.groups()]
        return WrittenDate(tuple(numbers[: (*numbers, 0).index(0, 1)]))
    return _in_words(text, year)


def has_short_year(text: str) -> bool:
    match = _SHORT_YEAR.fullmatch(text) or _YEAR_LAST.fullmatch(text)
    return bool(match) and not text[-3:].isdigit()


def in_plain_digits(text: str) -> str:
    """Arabic, Persian and full-width digits as 0 to 9."""
    return text if text.isascii() else _DIGIT.sub(lambda digit: str(int(digit[0])), visible(text))


def _has_month(text: str, match: re.Match[str]) -> bool:
    return not match[2] and any(word in _MONTHS for word in fold(text).split())


def _year_last(match: re.Match[str], known_year: int | None, day_first: bool | None) -> WrittenDate:
    one, other, year = int(match[1]), int(match[3]), int(match[4])
    if len(match[4]) == 2:
        if known_year is None or known_year % 100 != year:
            return WrittenDate((), _TWO_DIGITS)
        year = known_year
    if one > 12 or other > 12 or one == other:
        day_first = one > 12
    elif day_first is None and match[2] == ".":
        day_first = True  # no country puts the month first with dots
    if day_first is None:
        return WrittenDate((year,), EITHER_ORDER)
    return WrittenDate((year, other, one) if day_first else (year, one, other))


def _in_words(text: str, year: int | None) -> WrittenDate:
    tokens = _TOKEN.findall(fold(text))
    numbers = [token for token in tokens if token.isascii() and token.isdigit()]
    years = [int(number) for number in numbers if len(number) == 4]
    days = [int(number) for number in numbers if len(number) <= 2]
    months = [_MONTHS[token] for token in tokens if token in _MONTHS]
    if text.startswith("-") or "bc" in tokens or "bce" in tokens or not (years or year):
        return WrittenDate((), "has no year of four digits in the common era")
    found = years[0] if years else year or 0
    if len(set(years)) > 1:
        return WrittenDate((found,), "spans several years")
    unread = [t for t in tokens if not (t in _MONTHS or _FILLER.fullmatch(t) or (t in numbers and len(t) in (1, 2, 4)))]
    if unread or (days and not months) or not tokens:
        return WrittenDate((found,) if years else (), _NO_DATE)
    if len(set(months)) != 1:
        return WrittenDate((found,))
    return WrittenDate((found, months[0], days[0]) if len(set(days)) == 1 else (found, months[0]))
