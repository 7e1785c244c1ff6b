"""Institutions, funders, people, venues and topics: their ids as users type them, their nodes and their works."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from bibgraph.model import identifiers
from bibgraph.model.facets import FACETS
from bibgraph.rdf import iris
from bibgraph.sparql.binding import full_iri
from bibgraph.sparql.collection import Collection, among_iris, among_texts
from bibgraph.system.patterns import lazy


@dataclass(frozen=True)
class ThingKind:
    name: str
    ids: str  # what to give in place of a name, for messages
    by_name: str  # the path from a work to one that has no id: to its name, or for a person to the mention
    nodes: str  # a pattern that finds, as ?node, whatever may have the name of such a thing
    shared: str | None  # a faster one without the mentions; None if it would miss things that have an id


def _shared(pattern: str) -> str:
    return f'{{ SELECT ?node WHERE {{ {pattern} FILTER(!REGEX(STR(?node), "#[a-z]+-[0-9]+$")) }} }}'


_ORGANIZATIONS = "?node a schema:Organization ."
_VENUES = "{ SELECT DISTINCT ?node WHERE { ?work bg:venue|bg:publishedIn ?node } }"
_TOPICS = "?node a skos:Concept ."

INSTITUTION = ThingKind("institution", "a ROR id", "bg:institutionName", _ORGANIZATIONS, _shared(_ORGANIZATIONS))
FUNDER = ThingKind("funder", "a funder DOI or ROR id", "bg:funderName", _ORGANIZATIONS, _shared(_ORGANIZATIONS))
PERSON = ThingKind(
    "person",
    "an ORCID with a valid checksum",
    "pro:isDocumentContextFor/pro:isHeldBy",
    "{ SELECT ?node WHERE { ?role pro:isHeldBy ?node } } UNION { ?node a <http://xmlns.com/foaf/0.1/Person> }",
    None,
)
VENUE = ThingKind("venue", "an ISSN or ISBN with a valid checksum", "bg:venueName", _VENUES, _VENUES)
TOPIC = ThingKind("topic", "an IRI", "schema:about/schema:name", _TOPICS, _TOPICS)
UNIT = ThingKind("unit", "a unit's id", "", "?node bg:unitId ?id .", None)
STAFF = replace(PERSON, name="staff")
KINDS = {
    facet.parameter: ThingKind(facet.parameter, "an IRI", "", f"?work <{facet.property}> ?node .", None)
    for facet in FACETS
    if facet.kind == "node"
} | {kind.name: kind for kind in (INSTITUTION, FUNDER, PERSON, VENUE, TOPIC, UNIT, STAFF)}
"""By facet. One that has no rules of its own is found by its IRI or its name."""

LINKED_AND_ORCID = f"""OPTIONAL {{ ?node bg:resolvesTo ?linked }}
    OPTIONAL {{ ?node schema:sameAs ?orcid FILTER(STRSTARTS(STR(?orcid), "{iris.ORCID}")) }}"""
"""The pattern that gives `iri_in` its row."""

_PROPERTIES = {facet.parameter: facet.property for facet in FACETS}
_MENTION = lazy(r"#[a-z]+-[0-9]+$")


@dataclass(frozen=True)
class AskedThing:
    kind: ThingKind
    name: str
    iri: str | None  # None if it is known only by its name
    nodes: tuple[str, ...]  # its node, or several of one name; for one that has no IRI, its mentions
    spellings: tuple[str, ...] = ()  # of one that has no IRI

    def __str__(self) -> str:
        return f"{self.name} ({self.iri or 'no id'})" if self.name else str(self.iri)

    @property
    def pattern(self) -> str:
        """Finds each of its works as ?work."""
        if self.iri:
            return f"{among_iris('thing', self.nodes)} ?work <{_PROPERTIES[self.kind.name]}> ?thing"
        values = among_iris("thing", self.nodes) if self.kind is PERSON else among_texts("thing", self.spellings)
        return f"{values} ?work {self.kind.by_name} ?thing"


def is_mention(node: str) -> bool:
    """Whether the node belongs to one work, as #author-1 does."""
    return bool(_MENTION.search(node))


def iri_in(row: dict[str, str]) -> str | None:
    """What a ?node stands for, given where it is ?linked to and its ?orcid."""
    return row.get("linked") or row.get("orcid") or (None if is_mention(row["node"]) else row["node"])


def thing_of(collection: Collection, kind: ThingKind, iri: str, spellings: Iterable[str] = ()) -> AskedThing:
    """What the IRI stands for. `spellings` name it if the graph has no name on the IRI itself."""
    iri = next(iter(collection.values("thing", f"<{iri}> bg:resolvesTo ?thing")), iri)
    nodes = [iri]
    if kind is VENUE:
        nodes = _with_same_issn(collection, iri)
    names: Sequence[str] = collection.values("name", f"<{nodes[0]}> schema:name ?name") or [*spellings, ""]
    return AskedThing(kind, names[0], nodes[0], tuple(nodes))


def _with_same_issn(collection: Collection, venue: str) -> list[str]:
    """Without links, one journal can have a node for each of its ISSNs. Summaries have one of them."""
    if collection.has(f"?other bg:resolvesTo <{venue}>"):
        return [venue]
    twins = collection.values("twin", f"<{venue}> schema:issn ?issn . ?twin schema:issn ?issn")
    return sorted({venue, *(twin for twin in twins if "/venue/issn/" in twin)})


_LIKE_AN_ID = lazy(r"(?i)https?:|(doi|orcid|ror|issn|isbn)(:|\.org/)|10\.[0-9]{3,}/|[0-9][0-9 -]{6,}[0-9x]$")
_FUNDER_NUMBER = lazy("[1-9][0-9]{8,11}")
_PAGE_OF_AN_ID = lazy(r"/(?:org/ror|person/orcid|person/openalex)/([^/]+)/?$")


def is_id(kind: ThingKind, value: str) -> bool:
    """Whether the value is meant as an id, valid or not, and so is no name."""
    is_page = value.startswith(("org/", "person/", "venue/", "term/")) or value.lower().startswith("local:")
    is_number = kind is PERSON and value.replace("-", "").isdecimal()
    is_profile = kind is PERSON and (
        identifiers.profile(value) or value.lower().startswith(("scopus:", "researcherid:"))
    )
    is_standard = _LIKE_AN_ID.match(value) or (kind is not VENUE and _standard_iri(value))
    return bool(is_page or is_number or is_profile or is_standard)


def iri_of(collection: Collection, kind: ThingKind, value: str) -> str | None:
    """The IRI that an id or a page's address means. None if it is neither."""
    if kind is VENUE:
        for scheme, number in (("issn", identifiers.issn(value)), ("isbn", identifiers.isbn(value))):
            if number:
                found = collection.values("node", f'?node schema:{scheme} "{number}" . ?work bg:venue ?node')
                return found[0] if found else f"urn:{scheme}:{number}"
    if kind is PERSON and (profile := identifiers.profile(value)):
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
