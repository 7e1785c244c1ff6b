"""Cataloguers put punctuation between the parts of a description, and brackets round what they supply."""

import re
from collections.abc import Iterable

from bibgraph.errors import shortened
from bibgraph.sources.reading import Reading

# An initial, or one of the short forms that end names and editions.
_ENDS_IN_ABBREVIATION = re.compile(
    r"(?:(?<![^\W\d_])(?:[^\W\d_]|Jr|Sr|Inc|Co|Ltd|Bros|etc|ed|Aufl|Dept|Univ|Off)|\.)\.$"
)
# In MARC, Aleph's marks for sorting stand round any words, and not only articles. clean_text removes the other marks.
_NON_FILING = re.compile("<<([^<>]{1,40})>>")
_YEAR = re.compile(r"(?<![0-9])(?:1[0-9]|20)[0-9]{2}(?![0-9])")
_CATALOGUED = re.compile(r"[\[\]?©℗<]|^[cp] ?[0-9]|[0-9]{4}-(?:[0-9]{4})?$|, c?[0-9]{4}$")
_SPAN = re.compile(r"\b(?:between|zwischen|entre|not before|not after)\b|[0-9] (?:or|oder|ou) [0-9]", re.I)
_DECADE_OR_CENTURY = re.compile(r"(?<![0-9])[12][0-9](?:[0-9][-?u]|[-?u]{2})(?![0-9])")


def trimmed(text: str, *, keep_stop: bool = False) -> str:
    text = _NON_FILING.sub(r"\1", text)
    text = " ".join(text.split()).strip("\u200e\u200f\u202a\u202b\u202c").rstrip(" /:;,=،؛")
    if not (keep_stop or _ENDS_IN_ABBREVIATION.search(text[-8:])):
        text = text.removesuffix(".").rstrip()
    # A pair of brackets can span several subfields.
    if text.count("[") != text.count("]") or (text[:1] + text[-1:] == "[]" and text.count("[") == 1):
        text = text.removeprefix("[").removesuffix("]")
    return text


def with_parts(title: str, parts: Iterable[str]) -> str:
    """A title with the numbers and names of its parts, as `Marsh birds. Volume 1, Europe`."""
    for part in parts:
        title = title.strip().rstrip(" /:;=")
        title += f" {part.strip()}" if title.endswith((".", ",", "?", "!")) or not title else f". {part.strip()}"
    return title


def warn_of_span(reading: Reading, label: str, text: str) -> None:
    fault = f"{shortened(text)} is a span of possible years, not a date"
    reading.warn("bad-date", label, text, fault, "published without it")


def date_in(reading: Reading, label: str, text: str) -> str:
    """The year in `[2007?]`, `c1999.` or `1385 [i.e. 2006]`. Any other date is left as it is."""
    text = text.strip().rstrip(".,; ")
    if _SPAN.search(text) or (_DECADE_OR_CENTURY.search(text) and not _YEAR.search(text)):
        warn_of_span(reading, label, text)
        return ""
    if re.fullmatch(r"[^\W\d_]{3,10}\.? [0-9]{1,2}, [0-9]{4}", text) or not _CATALOGUED.search(text):
        return text
    supplied = text.partition("[")[2]
    years = _YEAR.findall(supplied) or _YEAR.findall(text)
    return str(years[0]) if years else ""
