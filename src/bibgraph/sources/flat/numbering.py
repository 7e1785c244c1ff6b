"""Volume, issue and pages as one text in any language: `Vol. 12, no. 3 (2019), p. 45-67` or `Том 12 № 3`."""

import re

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


def _after(words: str, value: str) -> str:
    return rf"(?<![^\W\d_])(?:{words})(?:[.:] ?| |(?=[0-9]))({value})"


# The forms of each part, the surest first.
_FORMS = {
    name: [re.compile(form, re.I) for form in forms]
    for name, forms in {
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
    }.items()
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
        if match := next(filter(None, (form.search(text[:300]) for form in forms)), None):
            found[name] = match[1]
    if match := _TWO_NUMBERS.fullmatch(text):
        return {"volume": match[1], "issue": match[2]} | found
    return found


def begins_with_numbering(text: str) -> bool:
    return bool(_BEGINS.match(text) or _TWO_NUMBERS.match(text))
