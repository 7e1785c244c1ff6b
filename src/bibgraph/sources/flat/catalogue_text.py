"""How cataloguers write: punctuation between the parts of a description, dates in brackets, and numbering."""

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

_VOLUME = (
    r"vol(?:ume?[ns]?|úmen|ym)?|v|b(?:an)?d|bind|j(?:ahr)?g(?:ang)?|jaargang|jrg|t(?:ome?|omo)?|årg(?:ang|ång)?|évf"
    r"|roč(?:ník)?|svazek|cilt|letn(?:ik)?|god|vsk|köide|tập|jilid|т(?:ом)?|τόμ(?:ος)?|(?:ال)?مجلد|دوره|כרך"
)
_ISSUE = (
    r"n(?:o|r|ro|um|úm|umber|ummer|[uú]m[eé]ro|umer|omor)?|n\.? ?[°º]|№|iss(?:ue)?|h(?:eft)?|fasc|z(?:eszyt)?|sayı"
    r"|sz(?:ám)?|č(?:íslo)?|št|br(?:oj)?|số|бр(?:ој)?|номер|в[ыи]п(?:уск)?|αρ|τεύχος|(?:ال)?عدد|شماره|גיליון"
)
_PAGES = r"pp?|pages?|p[aá]g(?:s|inas?|ine)?|ss?|seiten?|str|sid(?:a|or|er?)?|blz|old|стр|с|σελ|σ|ص"
_NUMBER = r"(?:[0-9]\w{0,8}|[a-z][0-9]{1,4}|(?-i:[IVXLC]{1,8})\b)(?:[-–/][0-9]{1,4})?"
_PAGE = r"(?:[a-z]{0,4}[0-9]{1,9}[a-z]?|[ivxlc]{1,8}\b)"
PAGE_RANGE = rf"{_PAGE}(?: ?[-–—‐]{{1,2}} ?{_PAGE})?"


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


def _after(words: str, value: str) -> str:
    return rf"(?<![^\W\d_])(?:{words})(?:[.:] ?| |(?=[0-9]))({value})"


# The forms of each part, the surest first. They are compiled on first use, since most builds need none.
_FORMS = {
    "volume": (
        r"([0-9]+)(?:\. (?:évf|jg|jahrg)|\s?[卷巻권](?! ?[0-9]+ [期号號호]))",
        _after(f"{_VOLUME}|[卷巻]", _NUMBER),
        r"^([0-9]{1,4}) ?(?:\(|\.[0-9]{4}\b)",
    ),
    "issue": (
        r"([0-9]+)(?:\. sz|[期号號호])",
        _after(f"{_ISSUE}|[期号號]", _NUMBER),
        r"^[0-9]{1,4} ?\(([0-9]{1,3}(?:[-/][0-9]{1,3})?)\)",  # 12(3)
        r"^[0-9]{1,4} ?(?:\([0-9]{4}\)|\.[0-9]{4}),? ?([0-9]{1,3}(?:[-/][0-9]{1,3})?)(?:,|$)",  # 12 (2019), 3
    ),
    "pages": (
        _after(_PAGES, rf"(?=[a-z]?[0-9]|[ivxlc]+[-–]){PAGE_RANGE}"),
        r"\) ?[:,] ?([0-9]+ ?[-–] ?[0-9]+)\.?$",
    ),
}
_BEGINS = re.compile(
    _after(f"{_VOLUME}|{_ISSUE}|[卷巻期]", _NUMBER)
    + r"|第? ?[0-9]+(?:\. évf| ?[卷巻권期号]| ?(?:\([0-9]{1,3}\) ?)?\([12][0-9]{3}\))",
    re.I,
)
# Open Journal Systems' form, in a language whose words are not listed.
_TWO_NUMBERS = re.compile(r"[^\s0-9]{1,15} ([0-9]{1,4}),? [^\s0-9]{1,15} ([0-9][0-9/-]{0,6}) \([0-9]{4}\)")


def numbering(text: str) -> dict[str, str]:
    """Whichever of `volume`, `issue` and `pages` the text gives."""
    found = {}
    for name, forms in _FORMS.items():
        if match := next(filter(None, (re.search(form, text[:300], re.I) for form in forms)), None):
            found[name] = match[1]
    if match := _TWO_NUMBERS.fullmatch(text):
        return {"volume": match[1], "issue": match[2]} | found
    return found


def begins_with_numbering(text: str) -> bool:
    return bool(_BEGINS.match(text) or _TWO_NUMBERS.match(text))
