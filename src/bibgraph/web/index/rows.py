"""What the page index takes from each block. This runs in workers."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from bibgraph.model import identifiers
from bibgraph.publication.layout import Block
from bibgraph.rdf import iris
from bibgraph.rdf.turtle import literal
from bibgraph.web.index import search
from bibgraph.web.pages import byline
from bibgraph.web.pages.nodes import Node, Nodes, main_node, nodes_of, triples_of

Rows = defaultdict[str, list[tuple[Any, ...]]]

_LINKS = {
    "cites": ("cito:cites", "schema:citation"),
    "venue": ("bg:venue",),
    "funded": ("schema:funder",),
    "published": ("schema:publisher", "dcterms:publisher"),
    "hosted": ("schema:provider",),
    "topic": ("schema:about", "schema:keywords", "dcterms:subject"),
    "affiliated": ("schema:sourceOrganization",),
}
_PARENTS = ("schema:isPartOf", "frbr:partOf", "skos:broader", "skos:inScheme", "schema:inDefinedTermSet")
_KEYED_WORK = re.compile(r"(work/key/[0-9a-f]+/)#id")


def index_rows(base: str, header: bytes, shards: int, blocks: Sequence[tuple[int, Block]]) -> Rows:
    rows: Rows = defaultdict(list)
    for number, block in blocks:
        rows["block"].append(block_row(block))
        nodes = nodes_of(triples_of(header + block.text))
        if block.is_work:
            _work(rows, number, block.page, nodes, base, shards)
        else:
            _shared(rows, block.page, nodes)
    return rows


def block_row(block: Block) -> tuple[str, bytes]:
    return block.page, zlib.compress(block.text, 1)


def _work(rows: Rows, number: int, page: str, nodes: Nodes, base: str, shards: int) -> None:
    work = nodes.first
    people, doi, date = byline.holders(nodes, work), byline.doi_of(work), byline.issued(work)
    title = byline.full_title(work) or f"Untitled ({doi or page.split('/')[-2]})"
    names = [holder.name for holder in people if holder.role == people[0].role]
    shown = ", ".join(names) if len(names) <= 4 else ", ".join(names[:3]) + " et al."
    year = int(date[:4]) if date[:4].isdecimal() else None
    rows["read_work"].append(
        (number, page, work.iri, title, shown, year, date, work.type, work.one("bg:venue"), byline.is_retracted(work))
    )
    rows["node"].append((work.iri, page, title, "", "", byline.is_retracted(work)))
    links = [(iri, role) for role, properties in _LINKS.items() for iri in work.every(*properties)]
    within = work.every("schema:isPartOf", "frbr:partOf", "schema:sameAs")
    links += [(iri, "venue") for iri in within if iri.startswith(base + "venue/")]
    links += [(iri, "affiliated") for holder in people for iri in holder.node.get("schema:affiliation", ())]
    rows["link"] += [(iri, number, role) for iri, role in dict.fromkeys(links) if iri not in nodes]
    rows["funding"] += [(number, funder.iri, funder.name) for funder in nodes.linked(work, "schema:funder")]
    rows["holder"] += [
        (iris.person_page(holder.orcid), number, holder.role, holder.name, _person_turtle(work, holder))
        for holder in people
        if holder.orcid
    ]
    rows["alias"] += [(other, iri, number) for iri, other in _former_pages(work, base) if other != page]
    rows["notice"] += [
        (update.one("bg:target"), update.one("bg:updateType"), update.one("bg:notice"), update.one("dcterms:date"))
        for update in nodes.linked(work, "bg:update")
        if update.one("bg:target") != work.iri
    ]
    texts = (byline.full_title(work), *work.every("schema:alternateName"), doi[3:], *(p.name for p in people))
    rows["word"] += [(search.shard_of(word, shards), word, number) for word in search.words_of(" ".join(texts))]


def _person_turtle(work: Node, holder: byline.Holder) -> str:
    """The publication's own triples that tie a work to an ORCID."""
    person = f"<{holder.node.iri}>"
    lines = [f"<{work.iri}> {p} {person} .\n" for p in byline.HOLDER_PROPERTIES if holder.node.iri in work.get(p, ())]
    lines += [f"{person} schema:name {literal(name)} .\n" for name in holder.node.every("schema:name")]
    return "".join(lines) + f"{person} schema:sameAs <{iris.ORCID}{holder.orcid}> .\n"


def _former_pages(work: Node, base: str) -> Iterator[tuple[str, str]]:
    """The IRIs that the work's records would have had alone, each with its page."""
    for iri in work.every("schema:sameAs"):
        if iri.startswith(base) and (keyed := _KEYED_WORK.fullmatch(iri, len(base))):
            yield iri, keyed[1]
        elif iri.startswith(iris.OPENALEX + "W") and (found := identifiers.openalex(iri)):
            yield iri, iris.work_page(f"openalex:{found}")
        elif iri.startswith(iris.DOI) and (found := identifiers.doi(iri)):
            yield iri, iris.work_page(f"doi:{found}")


def _shared(rows: Rows, page: str, nodes: Nodes) -> None:
    main = main_node(nodes)
    kind = "scheme" if page.startswith("term/") and page.count("/") == 2 else page.partition("/")[0]
    name = main.name or " ".join(page.split("/")[1:-1]).upper()
    type = "Venue" if main.type == "Other" and kind == "venue" else main.type
    rows["page"].append((page, kind, name, type, page, 0))
    for node in nodes.values():
        number = node.one("schema:volumeNumber", "schema:issueNumber")
        rows["node"].append((node.iri, page, node.one("schema:name"), number, node.one(*_PARENTS[:2]), False))
    rows["parent"] += [(page, iri) for iri in main.every(*_PARENTS)]
    rows["issn"] += [(page, issn) for issn in main.every("schema:issn") if page.startswith("venue/issn/")]
