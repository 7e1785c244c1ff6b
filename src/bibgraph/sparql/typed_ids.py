"""From an id or an address, as a user types it, to the IRI of an institution, funder, person, venue or topic."""

import re

from bibgraph.model import identifiers, profiles
from bibgraph.rdf import iris
from bibgraph.sparql.binding import full_iri
from bibgraph.sparql.collection import Collection
from bibgraph.sparql.things import FUNDER, INSTITUTION, LINKED_AND_ORCID, PERSON, VENUE, ThingKind, iri_in

_LIKE_AN_ID = re.compile(r"(?i)https?:|(doi|orcid|ror|issn|isbn)(:|\.org/)|10\.[0-9]{3,}/|[0-9][0-9 -]{6,}[0-9x]$")
_FUNDER_NUMBER = re.compile("[1-9][0-9]{8,11}")
_PAGE_OF_AN_ID = re.compile(r"/(?:org/ror|person/orcid|person/openalex)/([^/]+)/?$")


def is_id(kind: ThingKind, value: str) -> bool:
    """Whether the value is meant as an id, valid or not, and so is no name."""
    is_page = value.startswith(("org/", "person/", "venue/", "term/")) or value.lower().startswith("local:")
    is_number = kind is PERSON and value.replace("-", "").isdecimal()
    is_profile = kind is PERSON and (profiles.profile(value) or value.lower().startswith(("scopus:", "researcherid:")))
    is_standard = _LIKE_AN_ID.match(value) or (kind is not VENUE and _standard_iri(value))
    return bool(is_page or is_number or is_profile or is_standard)


def iri_of(collection: Collection, kind: ThingKind, value: str) -> str | None:
    """The IRI that an id or a page's address means. None if it is neither."""
    if kind is VENUE:
        for scheme, number in (("issn", identifiers.issn(value)), ("isbn", identifiers.isbn(value))):
            if number:
                found = collection.values("node", f'?node schema:{scheme} "{number}" . ?work bg:venue ?node')
                return found[0] if found else f"urn:{scheme}:{number}"
    if kind is PERSON and (profile := profiles.profile(value)):
        return _owner(collection, profile)
    if kind in (FUNDER, INSTITUTION) and _FUNDER_NUMBER.fullmatch(value):
        return iris.doi_iri(identifiers.FUNDER_PREFIX + value)
    page = _PAGE_OF_AN_ID.search("/" + value)
    if standard := _standard_iri(page[1] if page else value):
        is_second_id = standard.startswith((iris.OPENALEX + "F", iris.OPENALEX + "I"))
        return _owner(collection, standard) if is_second_id else standard
    if value.lower().startswith("local:"):
        folder = {"person": "person", "venue": "venue"}.get(kind.name, "org")
        value = iris.local_page(folder, value.partition(":")[2].strip())
    if funder := re.search(r"(?:^|/)org/funder/([0-9]+)/?$", value):
        return iris.doi_iri(identifiers.FUNDER_PREFIX + funder[1])
    if page := re.search(r"(?:^|/)((?:org|person|venue|term)/[^/]+/[^/#]+)/?(?:#id)?$", value):
        value = f"{collection.base}{page[1]}/#id" if collection.base else value
    if re.match(r"(?i)https?://(?!((dx|www)\.)?(doi|orcid|ror)\.org/)", value):
        return full_iri(value)
    return None


def _owner(collection: Collection, address: str) -> str:
    """The thing that has this as a second id. If none or several have it, the id itself."""
    rows = collection.rows(
        f"""SELECT DISTINCT ?node ?linked ?orcid WHERE {{ ?node schema:sameAs <{address}> .
            {LINKED_AND_ORCID} }}"""
    )
    owners = {iri for row in rows if (iri := iri_in(row))}
    return owners.pop() if len(owners) == 1 else address


def _standard_iri(value: str) -> str | None:
    if doi := identifiers.doi(value):
        return iris.doi_iri(doi)
    if orcid := identifiers.orcid(value):
        return iris.ORCID + orcid
    if ror := identifiers.ror(value):
        return iris.ROR + ror
    # A short one, such as H2020 or F1000, is a name.
    openalex = identifiers.openalex(value)
    return iris.OPENALEX + openalex if openalex and (len(openalex) > 6 or "openalex" in value) else None
