"""Pages that list things: a person, venue, organisation or topic with its works, and the directories of those."""

import re
from collections.abc import Iterator

from bibgraph.rdf import iris
from bibgraph.web.index.lookup import Entry, PageIndex
from bibgraph.web.pages.charts import timeline
from bibgraph.web.pages.edition import Edition
from bibgraph.web.pages.nodes import Node, Nodes, main_node, nodes_of
from bibgraph.web.pages.page import Link, Page, inside, last_page, web_link

DIRECTORIES = {
    "work/": ("Works", "Newest first."),
    "person/": ("People", "Everyone with an ORCID. Others are named on their works, and never joined by name."),
    "venue/": ("Venues", "Journals, books, proceedings and series."),
    "org/": ("Organisations", "Institutions with a ROR id, funders with an id, and publishers."),
    "org/funder/": ("Funders", "Those with a funder DOI or a ROR id. Others are named on their works."),
    "term/": ("Topics", "Each source has its own schemes of topics and keywords."),
}

_WORTH_A_CHART = 20
_ROLES = {
    "affiliated": "From this institution",
    "funded": "Funded",
    "published": "Published",
    "hosted": "Hosted",
    **{role: f"As {role}" for role in ("author", "editor", "translator", "contributor")},
}


def directory_page(path: str, number: int, index: PageIndex) -> Page:
    title, about = DIRECTORIES[path]
    if path == "work/":
        total, items = index.work_count(), {"works": index.works(None, number)}
        return Page(
            path, "list", title, {"about": about, "total": total, **items}, number=number, last=last_page(total)
        )
    total = index.list_length(path)
    values = {"about": about, "total": total, "entries": index.listed(path, number)}
    return Page(path, "list", title, values, number=number, last=last_page(total))


def list_page(entry: Entry, number: int, index: PageIndex, edition: Edition) -> Page:
    """For a work, this is a later page of the works that cite it."""
    values: dict[str, object] = {"type": entry.type, "heading": "Cited by" if entry.kind == "work" else "Works"}
    if entry.kind == "scheme":
        total = index.list_length(entry.path)
        values |= {"heading": "Topics", "entries": index.listed(entry.path, number)}
    else:
        total = entry.works
        values["works"] = index.works(entry.lead, number)
    values["total"] = total
    if number > 1:
        return Page(entry.path, "list", entry.name, values, number=number, last=last_page(total))
    description = edition.described(index.blocks(entry.path), index.gathered(entry.path))
    nodes = nodes_of(description.triples)
    node = Node("") if entry.kind == "person" else main_node(nodes)
    facts = _person_facts(entry, index) if entry.kind == "person" else _facts(entry, node, index, edition)
    roles = [(_ROLES[role], count) for role, count in index.roles(entry.lead).items() if role in _ROLES]
    values |= {
        "about": node.one("schema:description"),
        "facts": [fact for fact in facts if fact[1]]
        + [(role, [Link(f"{count:,} work{'s' * (count != 1)}")]) for role, count in roles],
        "volumes": _volumes(nodes) if entry.kind == "venue" else [],
    }
    if entry.kind != "scheme":
        values["chart"] = timeline(index.years(entry.lead)) if total >= _WORTH_A_CHART else None
    if entry.kind in ("venue", "term"):
        values |= {"within": index.listed(entry.lead, 1), "within_total": index.list_length(entry.lead)}
    return Page(entry.path, "list", entry.name, values, description, last=last_page(total))


def _person_facts(entry: Entry, index: PageIndex) -> Iterator[tuple[str, list[Link]]]:
    orcid = entry.path.split("/")[2].upper()
    yield "ORCID", [Link(orcid, iris.ORCID + orcid)]
    yield "Other spellings", [Link(name) for name in index.spellings(entry.path) if name != entry.name]


def _facts(entry: Entry, node: Node, index: PageIndex, edition: Edition) -> Iterator[tuple[str, list[Link]]]:
    twins = {path: main_node(nodes_of(edition.described(index.blocks(path)).triples)) for path in index.twins(entry)}
    same = [node, *twins.values()]
    names = (name for one in same for name in one.every("schema:name", "schema:alternateName"))
    yield "Other names in the records", [Link(name) for name in dict.fromkeys(names) if name != entry.name]
    yield "ISSN", [Link(issn) for issn in sorted({issn for one in same for issn in one.every("schema:issn")})]
    yield "ISBN", list(map(Link, node.every("schema:isbn")))
    yield "Identifier", [web_link(iri) for iri in (node.iri, *node.every("schema:sameAs")) if not iri.endswith("/#id")]
    above = {
        "Part of": ("schema:isPartOf", "frbr:partOf"),
        "Broader topic": ("skos:broader",),
        "Scheme": ("skos:inScheme", "schema:inDefinedTermSet"),
    }
    for label, properties in above.items():
        if found := node.every(*properties):
            yield label, [Link(known.label, inside(known.page)) for known in index.known(found).values()]
    yield "Same journal", [Link(f"ISSN {path.split('/')[2].upper()}", inside(path)) for path in twins]


def _volumes(nodes: Nodes) -> list[tuple[Link, list[Link]]]:
    """Each volume with its issues. An issue that has no volume stands under its year."""
    volumes = {
        node.fragment: Link(f"Vol. {node.one('schema:volumeNumber')}", id=node.fragment)
        for node in nodes.having("schema:volumeNumber")
    }
    issues: dict[str, list[Link]] = {}
    for node in nodes.having("schema:issueNumber"):
        within = node.fragment.partition("-i")[0]
        volumes.setdefault(within, Link(within[1:]))
        issues.setdefault(within, []).append(Link(node.one("schema:issueNumber"), id=node.fragment))
    ordered = sorted(volumes, key=lambda key: _natural(volumes[key]), reverse=True)
    return [(volumes[key], sorted(issues.get(key, ()), key=_natural)) for key in ordered]


def _natural(link: Link) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(12), link.text)
