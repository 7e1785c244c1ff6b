"""Every IRI and page path is made here. A page is a path below the base that ends in `/`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import quote, unquote

from bibgraph.errors import InputError
from bibgraph.model import identifiers
from bibgraph.model.identifiers import FUNDER_PREFIX
from bibgraph.model.identity import key_hash
from bibgraph.model.text import fold
from bibgraph.model.urls import web_iri
from bibgraph.model.work import BOOKLIKE, Organization, Term, Venue
from bibgraph.system.patterns import lazy

DEFAULT_BASE = "https://example.org/"
DOI = "https://doi.org/"
OPENALEX = "https://openalex.org/"
ORCID = "https://orcid.org/"
ROR = "https://ror.org/"
PUBMED = "https://pubmed.ncbi.nlm.nih.gov/"

_PLAIN_DOI = lazy(r"[a-z0-9._~/:;()@!$&'*,=-]+")
_DOT_SEGMENTS = lazy(r"(?:/\.\.?(?=/|$))+/?")
_UNSAFE_IN_SEGMENT = lazy(rb"[^a-z0-9._-]|\A\.|\.\Z")
_UNSAFE_IN_KEY = lazy(rb"[^a-z0-9._]|\A\.|\.\Z")
# Windows has devices of these names, with any extension, and a page's own files are named index.*
_RESERVED = lazy(r"(?:con|prn|aux|nul|com[0-9]|lpt[0-9])(?:\.|$)|index\.")
_LONGEST_SEGMENT = 120
_SAFE_SEGMENT = lazy(rf"(?!\.)[a-z0-9._-]{{1,{_LONGEST_SEGMENT}}}(?<!\.)")
_KEYED_WORK = lazy(r"work/key/([0-9a-f]+)/#id")
_PAGE = lazy(r"(?:work|venue|org|person|term)/(?:[a-z0-9_~-][a-z0-9._~-]{0,150}/){1,2}")


def checked_base(base: str) -> str:
    """The base with its closing slash."""
    base = base if base.endswith("/") else base + "/"
    if web_iri(base) != base or not base.startswith("http") or "#" in base or "?" in base:
        raise InputError(f"the base {base} is not a plain http or https address, such as https://data.example.edu/")
    return base


def doi_iri(doi: str) -> str:
    path = doi if _PLAIN_DOI.fullmatch(doi) else quote(doi, safe="/:;()@!$&'*,=")
    if "/." in path:
        # A browser would resolve `.` and `..` segments away.
        path = _DOT_SEGMENTS.sub(lambda match: match[0].replace("/", "%2F"), path)
    return DOI + path


def doi_terms(dois: Sequence[str | None]) -> list[str]:
    """The IRI of each DOI in angle brackets, and an empty string for None."""
    together = "".join(filter(None, dois))
    if "/." not in together and _PLAIN_DOI.fullmatch(together):
        return [f"<{DOI}{doi}>" if doi else "" for doi in dois]
    return [f"<{doi_iri(doi)}>" if doi else "" for doi in dois]


def segment(text: str) -> str:
    """A folder name that is safe everywhere, and that no web server decodes."""
    name = text if _SAFE_SEGMENT.fullmatch(text) else _encoded(text, _UNSAFE_IN_SEGMENT)
    return f"~{ord(name[0]):02x}{name[1:]}" if _RESERVED.match(name) else name


def _encoded(text: str, unsafe: re.Pattern[bytes]) -> str:
    name = unsafe.sub(lambda match: b"~%02x" % match[0][0], text.encode()).decode()
    return name if len(name) <= _LONGEST_SEGMENT else f"{name[:100]}~~{key_hash(text)}"


def work_page(identity: str) -> str:
    scheme, _, value = identity.partition(":")
    if scheme == "doi":
        prefix, _, suffix = value.partition("/")
        return f"work/{prefix}/{segment(suffix)}/"
    if scheme == "openalex":
        return f"work/openalex/{value.lower()}/"
    return f"work/key/{value if scheme == 'key' else key_hash(scheme, value)}/"


def work_iri(identity: str, base: str) -> str:
    scheme, _, value = identity.partition(":")
    if scheme == "doi":
        return doi_iri(value)
    return OPENALEX + value if scheme == "openalex" else f"{base}{work_page(identity)}#id"


def identity_at(iri: str, base: str) -> str | None:
    """The inverse of work_iri. An IRI made from a PMID or the like holds only a hash, so it gives `key:HASH`."""
    if doi := doi_at(iri):
        return "doi:" + doi
    if iri.startswith(OPENALEX + "W"):
        return "openalex:" + iri.removeprefix(OPENALEX)
    keyed = _KEYED_WORK.fullmatch(iri, len(base)) if iri.startswith(base) else None
    return "key:" + keyed[1] if keyed else None


def doi_at(iri: str) -> str | None:
    """The inverse of doi_iri. None for an IRI that it did not make."""
    doi = unquote(iri[len(DOI) :]) if iri.startswith(DOI + "10.") else None
    return doi if doi and doi_iri(doi) == iri else None


def orcid_at(iri: str) -> str | None:
    return iri.removeprefix(ORCID) if iri.startswith(ORCID) else None


def ror_at(iri: str) -> str | None:
    return iri.removeprefix(ROR) if iri.startswith(ROR) else None


def person_page(orcid: str) -> str:
    return f"person/orcid/{orcid.lower()}/"


def staff_page(name: str) -> str:
    return f"person/staff/{segment(name)}/"


def person_address(profile: str) -> str | None:
    """The node of the person who has this profile at OpenAlex, Scopus or Web of Science."""
    if profile.startswith(OPENALEX + "A"):
        return profile
    for folder, start in (("scopus", identifiers.SCOPUS), ("researcherid", identifiers.RESEARCHER_ID)):
        if profile.startswith(start):
            return f"person/{folder}/{segment(profile.removeprefix(start).lower())}/#id"
    return None


def profile_at(address: str) -> str | None:
    """The inverse of person_address."""
    for folder, start in (("scopus", identifiers.SCOPUS), ("researcherid", identifiers.RESEARCHER_ID)):
        if address.startswith(f"person/{folder}/"):
            return start + address.split("/")[2].upper()
    return address if address.startswith(OPENALEX + "A") else None


def local_page(folder: str, local_id: str) -> str:
    """The page of an organisation, venue or person that the library declares. Ids ignore case."""
    return f"{folder}/local/{segment(local_id.lower())}/"


def page_of(address: str, base: str = "") -> str | None:
    """The page of an organisation, venue or person, from its IRI, which may be relative to the base."""
    if address.startswith(ROR):
        return _ror_page(address.removeprefix(ROR))
    if address.startswith(DOI):
        return _funder_page(unquote(address.removeprefix(DOI)))
    if address.startswith(ORCID):
        return person_page(address.removeprefix(ORCID))
    if address.startswith(OPENALEX + "A"):
        return f"person/openalex/{address.removeprefix(OPENALEX).lower()}/"
    path = address.removeprefix(base)
    return path.removesuffix("#id") if path.startswith(("org/", "venue/", "person/")) else None


def shared_page_of(address: str) -> str | None:
    """As page_of, and also for a volume, an issue or a term. An address under the base must be relative to it."""
    return address.partition("#")[0] if address.startswith(("venue/", "term/")) else page_of(address)


def usual_page(address: str) -> str | None:
    """The page of a work or a shared node. A DOI is a work's, unless it has the funder registry's prefix."""
    identity = None if address.startswith(DOI + FUNDER_PREFIX) else identity_at(address, "")
    return work_page(identity) if identity else shared_page_of(address)


def is_page(path: str) -> bool:
    """Whether a work or a shared node could have this page."""
    return bool(_PAGE.fullmatch(path))


def kind_at(page: str) -> str:
    """One of work, venue, org, person and term."""
    return page.partition("/")[0]


def is_person_page(path: str) -> bool:
    return is_page(path) and kind_at(path) == "person" and path.count("/") == 3


def is_within_venue(address: str) -> bool:
    """Whether the address is that of a volume or an issue."""
    return address.startswith("venue/") and not address.endswith("#id")


def same_part_of(venue: str, part: str) -> str:
    """The address that a volume or an issue has in another venue."""
    return f"{venue.partition('#')[0]}#{part.partition('#')[2]}"


def are_rival_ids(one: str, other: str) -> bool:
    """Whether both come from one register that gives a person or an organisation a single id."""
    return any(one.startswith(start) and other.startswith(start) for start in (ORCID, ROR, DOI))


def _ror_page(ror: str) -> str:
    return f"org/ror/{ror}/"


def _funder_page(doi: str) -> str:
    return f"org/funder/{segment(doi.removeprefix(FUNDER_PREFIX))}/"


def identified_organization(organization: Organization) -> tuple[str, str] | None:
    """The IRI and page of an organisation that has a funder DOI or a ROR id."""
    if organization.doi:
        return doi_iri(organization.doi), _funder_page(organization.doi)
    return (ROR + organization.ror, _ror_page(organization.ror)) if organization.ror else None


@lru_cache(maxsize=4096)
def named_organization_page(name: str) -> str:
    return f"org/name/{key_hash(fold(name))}/"


def isbn_page(isbn: str) -> str:
    return f"venue/isbn/{isbn}/"


def issn_page(issn: str) -> str:
    return f"venue/issn/{issn.lower()}/"


@lru_cache(maxsize=1024)
def venue_page(venue: Venue, year: int | None) -> str:
    if venue.page:
        return venue.page
    if venue.isbns:
        return isbn_page(venue.isbns[0])
    if venue.issns:
        return issn_page(venue.issns[0])
    # Next year's proceedings often have the same name.
    dated = str(year or "") if venue.kind in BOOKLIKE else ""
    return f"venue/name/{key_hash(venue.kind, venue.member or '', dated, *sorted(map(fold, venue.titles)))}/"


@lru_cache(maxsize=1024)
def volume_fragment(volume: str) -> str:
    return "v" + _encoded(volume, _UNSAFE_IN_KEY)


@lru_cache(maxsize=1024)
def issue_fragment(volume: str | None, year: int | None, issue: str) -> str | None:
    """Issue numbers repeat, so an issue needs its volume or its year."""
    within = volume_fragment(volume) if volume else f"y{year}" if year else None
    return f"{within}-i{_encoded(issue, _UNSAFE_IN_KEY)}" if within else None


def year_at(issue: str) -> str:
    """The year in the IRI of an issue that has no volume."""
    return issue.partition("#y")[2].partition("-")[0]


@lru_cache(maxsize=1024)
def scheme_page(scheme: str) -> str:
    return f"term/{segment(scheme)}/"


def scheme_at(page: str) -> str:
    """The scheme of the term that has this page."""
    return unquote(page.split("/")[1].replace("~", "%")) if page else ""


@lru_cache(maxsize=1024)
def term_page(term: Term) -> str:
    return term.page or f"{scheme_page(term.scheme)}{segment(term.id) if term.id else key_hash(fold(term.label))}/"


@lru_cache(maxsize=64)
def source_fragment(source: str) -> str:
    return f"source-{segment(source)}"


def model_fragment(model: str) -> str:
    return f"model-{segment(model)}"


def graph_iri(base: str, name: str) -> str:
    return f"{base}#graph-{name}"
