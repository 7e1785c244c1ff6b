"""The identifiers and addresses of a flat record."""

import re
from typing import NamedTuple

from bibgraph.errors import shortened
from bibgraph.model import identifiers
from bibgraph.model.urls import behind_proxy
from bibgraph.model.work import Identifier, Link
from bibgraph.sources.flat.record import FlatRecord, Value

_SCHEMES = ("pmid", "pmcid", "arxiv", "handle", "openalex")
# What shows the scheme of an id in a field that can hold any.
_SIGNS = {
    "doi": re.compile(r"^10\.|^doi|//(?:dx\.|www\.)?doi\.org/", re.I),
    "pmcid": re.compile(r"^pmc|ncbi\.nlm\.nih\.gov/(?:pmc/)?articles/pmc", re.I),
    "pmid": re.compile(r"^pmid|^pubmed|^medline:|//pubmed\.ncbi\.|nih\.gov/pubmed/", re.I),
    "arxiv": re.compile(r"^arxiv:|arxiv\.org/", re.I),
    "handle": re.compile(r"^hdl:|hdl\.handle\.net/", re.I),
    "openalex": re.compile(r"openalex\.org/", re.I),
}
# The numbers of the trial registries that Cochrane's CENTRAL gathers.
TRIAL = re.compile(
    r"((?:NCT|ISRCTN|ACTRN|ChiCTR|EUCTR|CTIS|DRKS|IRCT|CTRI|JPRN|UMIN|jRCT|KCT|NTR|NL|PACTR|TCTR|RBR|SLCTR|RPCEC|PER"
    r"|LBCTR|ITMCTR)[A-Za-z/-]{0,12}[0-9][A-Za-z0-9/-]{3,30})"
)
_VENDOR_IDS = {
    "trial": TRIAL,
    "wos": re.compile(r"(?:WOS|ISI):([0-9A-Z]{15})"),
    "scopus": re.compile(r"(2-s2\.0-[0-9]{1,15})"),
    "lens": re.compile(r"((?:[0-9]{3}-){4}[0-9]{2}[0-9X])"),
}
_LIBRARY_PROXY = re.compile(r"https?://(?:dx[.-])?doi[.-]org\.[\w.-]{1,200}(?::[0-9]+)?/", re.I)
_LINK_WITH_FRAGMENT = re.compile(r"(\S{0,20}doi\.org/[^#]+)(#[A-Za-z][\w.=:-]+)", re.I)
_NEXT_ID = re.compile(r"; |, ?(?=(?:PUBMED|EMBASE|CINAHL) )")
_NEXT_ADDRESS = re.compile(r"[;,]? (?=(?:https?|ftp)://|www\.)")
_LABELS = re.compile(r"\([^()]{0,40}\)|\b(?:[ep]-?)?IS[SB]N(?:-1[03]\b)?:?", re.I)
_SCHEME_LAST = re.compile(r"(\S+?) ?\[(pmid|pmcid|doi|arxiv)\]", re.I)
_ARXIV_DOI = "10.48550/arxiv."


class Identified(NamedTuple):
    doi: str | None
    others: tuple[Identifier, ...]
    url: str | None
    links: tuple[Link, ...]


def recognised(text: str) -> Identifier | None:
    """The identifier, if the text alone shows its scheme."""
    for scheme, sign in _SIGNS.items():
        if sign.search(text) and (found := identifiers.WORK_SCHEMES[scheme](text)):
            return Identifier(scheme, found)
    for scheme, pattern in _VENDOR_IDS.items():
        if match := pattern.fullmatch(text):
            return Identifier(scheme, match[1])
    return None


def scheme_first(text: str) -> str:
    """Dimensions writes `99000004 [PMID]` for `PMID:99000004`."""
    match = _SCHEME_LAST.fullmatch(text) if text.endswith("]") else None
    return f"{match[2]}:{match[1]}" if match else text


def arxiv_of(doi: str | None) -> tuple[Identifier, ...]:
    found = identifiers.arxiv(doi.removeprefix(_ARXIV_DOI)) if doi and doi.startswith(_ARXIV_DOI) else None
    return (Identifier("arxiv", found),) if found else ()


def identifiers_of(flat: FlatRecord) -> Identified:
    reading = flat.reading
    found: list[tuple[str, Identifier]] = []
    for value in flat.all("doi"):
        own = _doi(flat, value.label, value.text)
        if own.scheme == "doi" or "@" not in value.text:
            found.append((value.label, own))
    for scheme in _SCHEMES:
        for value in flat.all(scheme):
            found += [(value.label, one) for one in reading.identifier(scheme, value.label, value.text)]
    for value in flat.all("identifiers"):
        # MEDLINE writes "10.5555/x [doi]". ProQuest and Cochrane put several ids in one line.
        line = scheme_first(value.text.removesuffix(" [doi]"))
        for text in [line] if _typed_dois(line) else _NEXT_ID.split(line):
            if one := (_doi(flat, value.label, text) if _typed_dois(text) else recognised(text)):
                found.append((value.label, one))
            else:
                flat.unused(value.label)
    pages, files = _addresses(flat, "url"), _addresses(flat, "full-text")
    # Only the first address is surely the work's own. Later ones can lead to its data or its reviews.
    for label, url in pages[:1]:
        is_only_doi = _typed_dois(url) and not any(one.scheme == "doi" for _, one in found)
        if one := (_doi(flat, label, url) if is_only_doi else recognised(url)):
            found.append((label, one))
    by_scheme: dict[str, Identifier] = {}
    for label, one in found:
        if by_scheme.setdefault(one.scheme, one) != one:
            flat.unused(label)
    doi = by_scheme.pop("doi").value if "doi" in by_scheme else None
    pages, files = ([(label, url) for label, url in urls if not _resolves(url, doi)] for urls in (pages, files))
    for label, url in pages[1:]:
        if url != pages[0][1]:
            flat.unused(label)
    others = tuple(sorted({*by_scheme.values(), *arxiv_of(doi)}))
    return Identified(doi, others, pages[0][1] if pages else None, tuple(dict.fromkeys(Link(url) for _, url in files)))


def _typed_dois(text: str) -> list[str]:
    """The DOIs as they are written, or nothing if the text holds anything else."""
    address = _LIBRARY_PROXY.sub("https://doi.org/", text)
    written = identifiers.typed_dois(behind_proxy(address) or address)
    return written if all(map(identifiers.doi, written)) else []


def _doi(flat: FlatRecord, label: str, text: str) -> Identifier:
    """The DOI, or else the text."""
    reading, written = flat.reading, _typed_dois(text) or [text]
    doi = None
    if len(set(map(identifiers.doi, written))) > 1:
        message = "holds several DOIs; kept as text, with no link; keep only the work's own"
        reading.warn("bad-doi", label, text, f"{shortened(text)} {message}")
    elif link := _LINK_WITH_FRAGMENT.fullmatch(written[0]):
        doi = reading.doi(label, link[1])
        message = "was taken for a place in the page, and left out; if it is part of the DOI, give the bare DOI"
        reading.warn("doubtful-doi", label, text, f"{shortened(link[2])} {message}")
    elif (doi := reading.doi(label, written[0])) and doi.endswith("."):
        outcome = "published with it; remove the dot if it only ends a sentence"
        reading.warn("doubtful-doi", label, text, f"{shortened(doi)} ends in a dot, which few DOIs do", outcome)
    return Identifier("doi", doi) if doi else Identifier("text", " ".join(text.split()))


def _resolves(url: str, doi: str | None) -> bool:
    return bool(doi) and doi in map(identifiers.doi, (url, *_typed_dois(url)))


def _addresses(flat: FlatRecord, field: str) -> list[tuple[str, str]]:
    found = []
    for value in flat.all(field):
        for text in _NEXT_ADDRESS.split(" ".join(value.text.split())):
            if text.lower().startswith(("10.", "doi")) and (doi := identifiers.doi(text)):
                text = "https://doi.org/" + doi.replace("%", "%25")
            if url := flat.reading.url(value.label, text):
                found.append((value.label, url))
    return found


def serial_numbers(flat: FlatRecord) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """ISSNs, the print one first, and ISBNs. Exporters mix up the two fields, so a number's form decides."""
    issns: list[tuple[bool, str]] = []
    isbns: list[str] = []
    for value in (*flat.all("issn"), *flat.all("eissn"), *flat.all("isbn")):
        for part in re.split(r"[;,|\n]", value.text):
            electronic = value.field == "eissn" or "electronic" in part.lower()
            for text in _numbers(_LABELS.sub(" ", part).strip(), value, flat.source == "spreadsheet"):
                if issn := identifiers.issn(text):
                    issns.append((electronic, issn))
                elif value.field == "isbn" or len(text.replace("-", "")) > 9:
                    isbns += flat.reading.isbns(value.label, [text])
                else:
                    flat.reading.issns(value.label, [text])
    issns.sort(key=lambda found: found[0])
    return tuple(dict.fromkeys(issn for _, issn in issns)), tuple(sorted(set(isbns)))


def _numbers(text: str, value: Value, from_sheet: bool) -> list[str]:
    text = text.removesuffix(".0")
    if from_sheet and value.field != "isbn" and re.fullmatch("[0-9]{5,7}", text) and identifiers.issn(text.zfill(8)):
        return [text.zfill(8)]  # a spreadsheet took it for a number, and dropped its zeros
    words = text.split()
    return words if all(len(word) >= 8 for word in words) else [text]
