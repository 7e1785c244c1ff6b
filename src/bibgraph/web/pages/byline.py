"""What both a work's page and the page index read from a work: its title and its people."""

from typing import NamedTuple

from bibgraph.model import identifiers
from bibgraph.rdf import iris
from bibgraph.web.pages.nodes import Node, Nodes, prefixed

_PROPERTIES = {
    "author": ("schema:author", "dcterms:creator"),
    "editor": ("schema:editor",),
    "translator": ("schema:translator",),
    "contributor": ("schema:contributor", "dcterms:contributor"),
}
HOLDER_PROPERTIES = tuple(name for names in _PROPERTIES.values() for name in names)


class Holder(NamedTuple):
    role: str
    node: Node
    name: str
    orcid: str


def holders(nodes: Nodes, work: Node) -> list[Holder]:
    """By role, and in each role's own order."""
    placed = {
        iri: (role, position)
        for role, properties in _PROPERTIES.items()
        for position, iri in enumerate(work.every(*properties), 1)
    }
    for held in nodes.linked(work, "pro:isDocumentContextFor"):
        role = prefixed(held.one("pro:withRole")).removeprefix("pro:")
        if role in _PROPERTIES and "pro:isHeldBy" in held and position_of(held):
            placed[held.one("pro:isHeldBy")] = role, position_of(held)
    roles = list(_PROPERTIES)
    ordered = sorted(placed, key=lambda iri: (roles.index(placed[iri][0]), placed[iri][1]))
    return [_holder(placed[iri][0], nodes[iri]) for iri in ordered]


def _holder(role: str, node: Node) -> Holder:
    links = (iri for iri in node.get("schema:sameAs", ()) if iri.startswith(iris.ORCID))
    orcid = identifiers.orcid(next(links, "")) or ""
    name = node.name or " ".join(node.every("schema:givenName", "schema:familyName")) or orcid or "Unnamed"
    return Holder(role, node, name, orcid)


def position_of(node: Node) -> int:
    position = node.one("schema:position")
    return int(position) if position.isdecimal() else 0


def full_title(work: Node) -> str:
    title, subtitle = work.name, work.one("fabio:hasSubtitle", "schema:alternativeHeadline")
    if not title or not subtitle or title.casefold().endswith(subtitle.casefold()):
        return title or subtitle
    return f"{title} {subtitle}" if title.endswith((":", "?", "!", ".")) else f"{title}: {subtitle}"


def doi_of(work: Node) -> str:
    """A grant record has its DOI only as an identifier."""
    others = (value[4:] for value in work.get("schema:identifier", ()) if value.startswith("doi:"))
    return work.one("prism:doi") or next(others, "")


def issued(work: Node) -> str:
    return work.one("schema:datePublished", "prism:publicationDate", "dcterms:date", "bg:year")


def is_retracted(work: Node) -> bool:
    return "Retracted" in work.get("schema:creativeWorkStatus", ())
