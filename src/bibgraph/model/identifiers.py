"""Identifiers. Each function takes any usual spelling and gives the one normal spelling, or None."""

import re
from functools import lru_cache
from urllib.parse import unquote

from bibgraph.limits import DOI_CHARACTERS
from bibgraph.system.patterns import lazy

FUNDER_PREFIX = "10.13039/"
"""Of the DOIs in the Open Funder Registry."""

_DOI = lazy(r"10\.[0-9]{3,9}(?:\.[0-9]{1,9}){0,8}/" + rf"\S{{1,{DOI_CHARACTERS}}}")
USUAL_DOI = lazy(rf"10\.[0-9]{{3,9}}/[!-$'-~]{{1,{DOI_CHARACTERS}}}")
"""One that needs only lower case: ASCII, without the % or & of an escape."""
_DOI_START = lazy(
    r"(?:(?:urn:|info:)?doi(?!\.org/) ?[:/]? *)?((?:https?://)?(?:dx\.|www\.)?doi\.org/)?(?:doi: *)?", re.I
)
_DOI_BRACKET = lazy("&lt;|%3c|(&gt;|%3e)", re.I)
_DOI_SPELLING = {**{code: code + 32 for code in range(65, 91)}, **dict.fromkeys(range(0x2010, 0x2016), 45)}
# A link's parameters. A DOI itself can hold a question mark, but hardly in this form.
_PARAMETERS = lazy(r"\?[A-Za-z][\w.-]{0,40}=.*")
_NEXT_DOI = lazy(r"[;,|；，\s]{1,8}(?=(?:doi: ?|(?:https?://)?(?:dx\.)?doi\.org/)?10\.[0-9]{4,9}/)", re.I)
_NO_GAP = lazy(r"\bdoi ?[:：]?\s+|\bdoi：", re.I)
_CLOSERS = {")": "(", "]": "[", "}": "{", ">": "<"}
# Direction marks, zero-width characters and the soft hyphen, which come along with copied text.
_INVISIBLE = lazy("[\xad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
_HYPHENS = str.maketrans("", "", "- \u2010\u2011\u2012\u2013\u2014\u2015\u2212")
_ORCID = lazy(r"(?:orcid:? *)?(?:(?:https?://)?(?:www\.)?orcid\.org/)?([^/]{16,19})/?", re.I)
_ROR = lazy(r"(?:ror: *)?(?:(?:https?://)?(?:www\.)?ror\.org/)?(0[0-9a-hjkmnp-tv-z]{6}[0-9]{2})/?", re.I)
_OPENALEX = lazy(r"(?:openalex:|(?:https?://)?(?:api\.)?openalex\.org/(?:[a-z]+/)?)?([a-z][0-9]{1,20})", re.I)
_NCBI = r"(?:https?://)?(?:www\.|pubmed\.|pmc\.)?ncbi\.nlm\.nih\.gov/(?:pubmed/|pmc/)?(?:articles/)?"
_PMID = lazy(rf"(?:(?:pmid|pubmed|medline):? *|{_NCBI})?0*([1-9][0-9]{{0,9}})(?:\.0|/)?", re.I)
_PMCID = lazy(rf"(?:pmcid:? *|{_NCBI})?(?:pmc)?([0-9]{{1,10}})/?", re.I)
_ARXIV = lazy(
    r"(?:arxiv: *|(?:https?://)?(?:www\.)?arxiv\.org/(?:abs|pdf)/)?"
    r"(?:([0-9]{4}\.[0-9]{4,5})|([a-z-]{2,20})(?:\.[a-z]{2})?(/[0-9]{7}))"
    r"(?:v[0-9]{1,3})?(?:\.pdf)?(?: ?\[[\w.-]{1,30}\])?",
    re.I,
)
_HANDLE = lazy(r"(?:hdl: *|(?:https?://)?hdl\.handle\.net/)?([0-9][0-9.]{0,30}/\S{1,500})", re.I)


def visible(value: str) -> str:
    return value if value.isascii() else _INVISIBLE.sub("", value)


def doi(value: str) -> str | None:
    if USUAL_DOI.fullmatch(value):
        return value.lower()
    if not value.startswith("10.") or value[-1] <= " " or not value.isascii():
        value = visible(value).strip()
        start = _DOI_START.match(value)
        assert start  # every part of the pattern is optional
        value = value[start.end() :]
        value = unquote(value.partition("?utm_")[0]) if start[1] else value
    if "%" in value or "&" in value:
        value = value if "/" in value else unquote(value)
        value = _DOI_BRACKET.sub(lambda match: ">" if match[1] else "<", value)
    value = value.lower() if value.isascii() else value.translate(_DOI_SPELLING)
    return value if _DOI.fullmatch(value) and value.isprintable() else None


def typed_dois(text: str) -> list[str]:
    """Each DOI of a text that a person typed or pasted, without what stood round it. They are not yet checked.

    This is not for a registry's own record, where a DOI is right whatever it ends in.
    """
    return [_without_debris(piece) for piece in _NEXT_DOI.split(_NO_GAP.sub("doi:", visible(text))) if piece]


def _without_debris(text: str) -> str:
    text = _PARAMETERS.sub("", text.strip().lstrip("([{<\"'“‘ "))
    for _ in range(8):
        text = text.rstrip(",;，；。\"'”’ ")
        end = text.removesuffix(".")[-1:]
        if end not in _CLOSERS or text.count(end) <= text.count(_CLOSERS[end]):
            break
        text = text.removesuffix(".")[:-1]
    return text


def doi_is_escaped(value: str) -> bool:
    """Whether doi() has to decode angle brackets that are not simply part of a URL."""
    return ("%" in value or "&" in value) and bool(
        _DOI_BRACKET.search(unquote(value) if "doi.org/" in value.lower() else value)
    )


def orcid(value: str) -> str | None:
    match = _ORCID.fullmatch(value.strip())
    digits = match[1].translate(_HYPHENS).upper() if match else ""
    if not re.fullmatch("[0-9]{15}[0-9X]", digits):
        return None
    total = 0
    for digit in digits[:15]:
        total = (total + int(digit)) * 2
    if digits[15] != "0123456789X"[(12 - total % 11) % 11]:
        return None
    return f"{digits[:4]}-{digits[4:8]}-{digits[8:12]}-{digits[12:]}"


def ror(value: str) -> str | None:
    match = _ROR.fullmatch(value.strip())
    return match[1].lower() if match and match[0].isascii() else None


def typed_ror(value: str) -> str | None:
    """For an id that a person typed, where a wrong letter would silently name nobody."""
    found = ror(value)
    return found if found and ror_checksum_holds(found) else None


def ror_checksum_holds(bare_id: str) -> bool:
    """The last two digits of a ROR id are the ISO 7064 checksum of the rest, read in Crockford's base 32."""
    number = 0
    for character in bare_id[:7]:
        number = number * 32 + "0123456789abcdefghjkmnpqrstvwxyz".index(character)
    return int(bare_id[7:]) == 98 - number * 100 % 97


@lru_cache(maxsize=4096)
def issn(value: str) -> str | None:
    digits = value.strip().upper().removeprefix("ISSN").lstrip(": ").translate(_HYPHENS)
    if not re.fullmatch("[0-9]{7}[0-9X]", digits) or digits == "00000000" or _modulo_11(digits):
        return None
    return f"{digits[:4]}-{digits[4:]}"


def isbn(value: str) -> str | None:
    """The ISBN-13, also of an ISBN-10."""
    digits = value.strip().rpartition("/")[2].upper().removeprefix("ISBN").lstrip(": ").translate(_HYPHENS)
    if re.fullmatch("[0-9]{9}[0-9X]", digits) and digits != "0" * 10 and not _modulo_11(digits):
        return "978" + digits[:9] + _ean_check("978" + digits[:9])
    return digits if re.fullmatch("97[89][0-9]{10}", digits) and _ean_check(digits[:12]) == digits[12] else None


def _modulo_11(digits: str) -> int:
    return sum(weight * "0123456789X".index(digit) for weight, digit in enumerate(reversed(digits), 1)) % 11


def _ean_check(digits: str) -> str:
    return str(-sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(digits)) % 10)


def openalex(value: str) -> str | None:
    """The id of any OpenAlex entity, as W123 or A456."""
    match = _OPENALEX.fullmatch(value.strip())
    return match[1].upper() if match and match[0].isascii() else None


def openalex_work(value: str) -> str | None:
    found = openalex(value)
    return found if found and found[0] == "W" else None


def pmid(value: str) -> str | None:
    match = _PMID.fullmatch(value.strip())
    return match[1] if match else None


def pmcid(value: str) -> str | None:
    match = _PMCID.fullmatch(value.strip())
    return "PMC" + match[1] if match else None


def arxiv(value: str) -> str | None:
    """The id without its version: all versions are one work."""
    match = _ARXIV.fullmatch(value.strip())
    return (match[1] or match[2].lower() + match[3]) if match and match[0].isascii() else None


def handle(value: str) -> str | None:
    match = _HANDLE.fullmatch(value.strip())
    return match[1] if match and match[1].isprintable() else None


WORK_SCHEMES = {"doi": doi, "openalex": openalex_work, "pmid": pmid, "pmcid": pmcid, "arxiv": arxiv, "handle": handle}


SCOPUS = "https://www.scopus.com/authid/detail.uri?authorId="
RESEARCHER_ID = "https://www.webofscience.com/wos/author/record/"

_SCOPUS = lazy(
    r"(?:scopus: ?|(?:https?://)?(?:www\.)?scopus\.com/authid/detail\.ur[il]\?authorId=)([1-9][0-9]{5,12})", re.I
)
_RESEARCHER_ID = lazy(
    r"(?:researcherid: ?|(?:https?://)?(?:www\.)?(?:webofscience\.com/wos/author/(?:record|rid)|researcherid\.com/rid)/)?"
    r"([A-Z]{1,3}-[0-9]{4}-(?:19|20)[0-9]{2})",
    re.I,
)


def profile(value: str) -> str | None:
    """The address of an author at Scopus or Web of Science: from any spelling of it, a ResearcherID or `scopus:ID`."""
    if found := _SCOPUS.fullmatch(value.strip()):
        return SCOPUS + found[1]
    return RESEARCHER_ID + found[1].upper() if (found := _RESEARCHER_ID.fullmatch(value.strip())) else None
