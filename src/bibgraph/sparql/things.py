"""Institutions, funders, people, venues and topics: what stands for each in the graph, and which works are its."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bibgraph.model import identifiers, profiles
from bibgraph.rdf import iris
from bibgraph.sparql.binding import full_iri
from bibgraph.sparql.collection import Collection, among_iris


@dataclass(frozen=True)
class Kind:
    name: str
    ids: str  # what to give in place of a name, for messages
    paths: tuple[str, ...]  # from a work to a mention
    nodes: str  # a pattern for each ?node whose name may be that of one of this kind
    shared: str | None  # the same, for those that are no mention, if that is enough to find all that have an id
    links: tuple[str, ...] = ("bg:resolvesTo",)  # from a mention to the thing
    parent: str | None = None  # from a part to the whole


def _shared(pattern: str) -> str:
    return f'{{ SELECT ?node WHERE {{ {pattern} FILTER(!REGEX(STR(?node), "#[a-z]+-[0-9]+$")) }} }}'


_ORGANIZATIONS = "?node a schema:Organization ."
_VENUES = "{ SELECT DISTINCT ?node WHERE { { ?work bg:venue ?node } UNION { ?work bg:venue/bg:resolvesTo ?node } } }"
_TOPICS = "?node a skos:Concept ."

INSTITUTION = Kind(
    "institution",
    "a ROR id",
    ("schema:author/schema:affiliation", "schema:sourceOrganization"),
    _ORGANIZATIONS,
    _shared(_ORGANIZATIONS),
    parent="schema:parentOrganization",
)
FUNDER = Kind("funder", "a funder DOI or ROR id", ("schema:funder",), _ORGANIZATIONS, _shared(_ORGANIZATIONS))
PERSON = Kind(
    "person",
    "an ORCID with a valid checksum",
    ("pro:isDocumentContextFor/pro:isHeldBy",),
    "{ SELECT ?node WHERE { ?role pro:isHeldBy ?node } } UNION { ?node a <http://xmlns.com/foaf/0.1/Person> }",
    None,
    links=("bg:resolvesTo", "schema:sameAs"),
)
VENUE = Kind("venue", "an ISSN or ISBN with a valid checksum", ("bg:venue",), _VENUES, _VENUES)
TOPIC = Kind("topic", "an IRI", ("schema:about",), _TOPICS, _TOPICS, links=(), parent="skos:broader")
KINDS = {kind.name: kind for kind in (INSTITUTION, FUNDER, PERSON, VENUE, TOPIC)}

LINKED_AND_ORCID = f"""OPTIONAL {{ ?node bg:resolvesTo ?linked }}
    OPTIONAL {{ ?node schema:sameAs ?orcid FILTER(STRSTARTS(STR(?orcid), "{iris.ORCID}")) }}"""
"""The pattern that gives `iri_in` its row."""

_MENTION = re.compile(r"#[a-z]+-[0-9]+$")
_LIKE_AN_ID = re.compile(r"(?i)https?:|(doi|orcid|ror|issn|isbn)(:|\.org/)|10\.[0-9]{3,}/|[0-9][0-9 -]{6,}[0-9x]$")
_FUNDER_NUMBER = re.compile("[1-9][0-9]{8,11}")
_PAGE_OF_AN_ID = re.compile(r"/(?:org/ror|person/orcid|person/openalex)/([^/]+)/?$")


@dataclass(frozen=True)
class Thing:
    kind: Kind
    name: str
    iri: str | None  # None if it is known only by its name
    nodes: tuple[str, ...]  # it and its units; for one that has no IRI, its mentions

    def __str__(self) -> str:
        return f"{self.name} ({self.iri or 'no id'})" if self.name else str(self.iri)

    @property
    def pattern(self) -> str:
        """Each ?work of its. Every branch begins at the thing, so that an engine only has to look up."""
        nodes = among_iris("thing", self.nodes)
        steps = ["", *(f"/{link}" for link in self.kind.links if self.iri)]
        return " UNION ".join(f"{{ {nodes} ?work {path}{step} ?thing }}" for path in self.kind.paths for step in steps)


def is_mention(node: str) -> bool:
    """Whether the node belongs to one work, as #author-1 does."""
    return bool(_MENTION.search(node))


def is_id(kind: Kind, value: str) -> bool:
    """Whether the value is meant as an id, valid or not, and so is no name."""
    is_page = value.startswith(("org/", "person/", "venue/", "term/", "local:"))
    is_number = kind is PERSON and value.replace("-", "").isdecimal()
    is_profile = kind is PERSON and (profiles.profile(value) or value.lower().startswith(("scopus:", "researcherid:")))
    is_standard = _LIKE_AN_ID.match(value) or (kind is not VENUE and _standard_iri(value))
    return bool(is_page or is_number or is_profile or is_standard)


def iri_of(collection: Collection, kind: Kind, value: str) -> str | None:
    """The IRI that an id or a page's address means. None if it is neither."""
    if kind is VENUE:
        for scheme, number in (("issn", identifiers.issn(value)), ("isbn", identifiers.isbn(value))):
            if number:
                found = collection.values("node", f'?node schema:{scheme} "{number}" . ?work bg:venue ?node')
                return found[0] if found else f"urn:{scheme}:{number}"
    if kind is PERSON and (profile := profiles.profile(value)):
        return _bearer(collection, profile)
    if kind in (FUNDER, INSTITUTION) and _FUNDER_NUMBER.fullmatch(value):
        return iris.doi_iri(identifiers.FUNDER_PREFIX + value)
    page = _PAGE_OF_AN_ID.search("/" + value)
    if standard := _standard_iri(page[1] if page else value):
        is_second_id = standard.startswith((iris.OPENALEX + "F", iris.OPENALEX + "I"))
        return _bearer(collection, standard) if is_second_id else standard
    if value.startswith("local:"):
        folder = {"person": "person", "venue": "venue"}.get(kind.name, "org")
        value = f"{folder}/local/{iris.segment(value.removeprefix('local:').strip())}/"
    if funder := re.search(r"(?:^|/)org/funder/([0-9]+)/?$", value):
        return iris.doi_iri(identifiers.FUNDER_PREFIX + funder[1])
    if page := re.search(r"(?:^|/)((?:org|person|venue|term)/[^/]+/[^/#]+)/?(?:#id)?$", value):
        value = f"{collection.base}{page[1]}/#id" if collection.base else value
    if re.match(r"(?i)https?://(?!((dx|www)\.)?(doi|orcid|ror)\.org/)", value):
        return full_iri(value)
    return None


def _bearer(collection: Collection, address: str) -> str:
    """The one thing that the records give this id beside its own. Else the id itself."""
    rows = collection.rows(
        f"""SELECT DISTINCT ?node ?linked ?orcid WHERE {{ ?node schema:sameAs <{address}> .
            {LINKED_AND_ORCID} }}"""
    )
    bearers = {iri for row in rows if (iri := iri_in(row))}
    return bearers.pop() if len(bearers) == 1 else address


def iri_in(row: dict[str, str]) -> str | None:
    """What a ?node stands for, given where it is ?linked to and its ?orcid."""
    return row.get("linked") or row.get("orcid") or (None if is_mention(row["node"]) else row["node"])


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


def thing_of(collection: Collection, kind: Kind, iri: str, spellings: Iterable[str] = ()) -> Thing:
    """What the IRI stands for. `spellings` name it if the graph has no name on the IRI itself."""
    iri = next(iter(collection.values("thing", f"<{iri}> bg:resolvesTo ?thing")), iri)
    nodes = [iri]
    if kind is VENUE:
        nodes = _with_same_issn(collection, iri)
    elif kind.parent:
        nodes += collection.values("part", f"?part {kind.parent}+ <{iri}>")
    names: Sequence[str] = collection.values("name", f"<{nodes[0]}> schema:name ?name") or [*spellings, ""]
    return Thing(kind, names[0], nodes[0], tuple(nodes))


def _with_same_issn(collection: Collection, venue: str) -> list[str]:
    """Without links, one journal can have a node for each of its ISSNs. As in by-venue, the lowest stands for all."""
    if collection.has(f"?other bg:resolvesTo <{venue}>"):
        return [venue]
    twins = collection.values("twin", f"<{venue}> schema:issn ?issn . ?twin schema:issn ?issn")
    return sorted({venue, *(twin for twin in twins if "/venue/issn/" in twin)})
