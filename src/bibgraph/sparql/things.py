"""Institutions, funders, people, venues and topics: the nodes and the works of each."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bibgraph.rdf import iris
from bibgraph.sparql.collection import Collection, among_iris


@dataclass(frozen=True)
class ThingKind:
    name: str
    ids: str  # what to give in place of a name, for messages
    paths: tuple[str, ...]  # from a work to a mention
    nodes: str  # a pattern that finds, as ?node, whatever may have the name of such a thing
    shared: str | None  # a faster one without the mentions; None if it would miss things that have an id
    links: tuple[str, ...] = ("bg:resolvesTo",)  # from a mention to the thing
    parent: str | None = None  # from a part to the whole


def _shared(pattern: str) -> str:
    return f'{{ SELECT ?node WHERE {{ {pattern} FILTER(!REGEX(STR(?node), "#[a-z]+-[0-9]+$")) }} }}'


_ORGANIZATIONS = "?node a schema:Organization ."
_VENUES = "{ SELECT DISTINCT ?node WHERE { { ?work bg:venue ?node } UNION { ?work bg:venue/bg:resolvesTo ?node } } }"
_TOPICS = "?node a skos:Concept ."

INSTITUTION = ThingKind(
    "institution",
    "a ROR id",
    ("schema:author/schema:affiliation", "schema:sourceOrganization"),
    _ORGANIZATIONS,
    _shared(_ORGANIZATIONS),
    parent="schema:parentOrganization",
)
FUNDER = ThingKind("funder", "a funder DOI or ROR id", ("schema:funder",), _ORGANIZATIONS, _shared(_ORGANIZATIONS))
PERSON = ThingKind(
    "person",
    "an ORCID with a valid checksum",
    ("pro:isDocumentContextFor/pro:isHeldBy",),
    "{ SELECT ?node WHERE { ?role pro:isHeldBy ?node } } UNION { ?node a <http://xmlns.com/foaf/0.1/Person> }",
    None,
    links=("bg:resolvesTo", "schema:sameAs"),
)
VENUE = ThingKind("venue", "an ISSN or ISBN with a valid checksum", ("bg:venue",), _VENUES, _VENUES)
TOPIC = ThingKind("topic", "an IRI", ("schema:about",), _TOPICS, _TOPICS, links=(), parent="skos:broader")
KINDS = {kind.name: kind for kind in (INSTITUTION, FUNDER, PERSON, VENUE, TOPIC)}

LINKED_AND_ORCID = f"""OPTIONAL {{ ?node bg:resolvesTo ?linked }}
    OPTIONAL {{ ?node schema:sameAs ?orcid FILTER(STRSTARTS(STR(?orcid), "{iris.ORCID}")) }}"""
"""The pattern that gives `iri_in` its row."""

_MENTION = re.compile(r"#[a-z]+-[0-9]+$")


@dataclass(frozen=True)
class AskedThing:
    kind: ThingKind
    name: str
    iri: str | None  # None if it is known only by its name
    nodes: tuple[str, ...]  # it and its units; for one that has no IRI, its mentions

    def __str__(self) -> str:
        return f"{self.name} ({self.iri or 'no id'})" if self.name else str(self.iri)

    @property
    def pattern(self) -> str:
        """Finds each of its works as ?work. Every branch begins at the thing, so that an engine only has to look up."""
        nodes = among_iris("thing", self.nodes)
        steps = ["", *(f"/{link}" for link in self.kind.links if self.iri)]
        return " UNION ".join(f"{{ {nodes} ?work {path}{step} ?thing }}" for path in self.kind.paths for step in steps)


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
    elif kind.parent:
        nodes += collection.values("part", f"?part {kind.parent}+ <{iri}>")
    names: Sequence[str] = collection.values("name", f"<{nodes[0]}> schema:name ?name") or [*spellings, ""]
    return AskedThing(kind, names[0], nodes[0], tuple(nodes))


def _with_same_issn(collection: Collection, venue: str) -> list[str]:
    """Without links, one journal can have a node for each of its ISSNs. As in by-venue, the lowest stands for all."""
    if collection.has(f"?other bg:resolvesTo <{venue}>"):
        return [venue]
    twins = collection.values("twin", f"<{venue}> schema:issn ?issn . ?twin schema:issn ?issn")
    return sorted({venue, *(twin for twin in twins if "/venue/issn/" in twin)})
