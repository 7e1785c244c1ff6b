"""Linking venues: by authorities.csv, then by the rules, and listing what is left for review."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from bibgraph.link.authorities import VENUE, as_typed
from bibgraph.link.chains import Step, end_of
from bibgraph.link.stage import LinkedShare, Linker, Review, Stage
from bibgraph.link.venues.facts import SCHEMA, VenueNode, facts, venue_nodes
from bibgraph.link.venues.rules import by_edition, by_issn, by_name
from bibgraph.model.text import fold
from bibgraph.model.work import BOOKLIKE
from bibgraph.rdf import iris


def _link(stage: Stage) -> None:
    nodes = venue_nodes(stage)
    ruled = _by_authority(stage, nodes)
    free = {address: node for address, node in nodes.items() if address not in ruled}
    links = by_issn(free) | by_edition(free)
    guesses = by_name(nodes, free, links | {address: link for address, link in ruled.items() if link}, links)
    # A row can name a journal by any of its ISSNs.
    homes = {_issn_address(issn): address for address, node in sorted(free.items()) for issn in node.issns}
    homes |= {iris.isbn_page(isbn) + "#id": address for address, node in sorted(free.items()) for isbn in node.isbns}
    for address, link in ruled.items():
        if link:
            links[address] = link if link.target in nodes else link._replace(target=homes.get(link.target, link.target))
    ends = {address: end_of(address, links.get) for address in nodes}
    declared: dict[str, VenueNode] = {}
    for address, end in ends.items():
        if end != address:
            stage.redirect(address, end, links[address].method)
            if end not in nodes:
                declared.setdefault(end, nodes[address])
    _declare(stage, nodes, ends, declared)
    unlinked = [address for address, end in ends.items() if end.startswith("venue/name/")]
    stage.review(_reviews({address: free[address] for address in unlinked if address in free}, guesses))
    total = sum(node.works for node in nodes.values())
    stage.shares["venues"] = LinkedShare(total, total - sum(nodes[address].works for address in unlinked))


def _by_authority(stage: Stage, nodes: Mapping[str, VenueNode]) -> dict[str, Step | None]:
    """The venues that a row is about. A row about a name leaves alone a venue that has an id of its own."""
    ruled: dict[str, Step | None] = {}
    for address, node in nodes.items() if stage.authorities.rows else ():
        keys = [
            address,
            *map(_issn_address, sorted(node.issns)),
            *(iris.isbn_page(n) + "#id" for n in sorted(node.isbns)),
        ]
        if address.startswith("venue/name/"):
            keys = [fold(name) for name in (node.name, *sorted(node.short_names))]
        for targets in (stage.authorities.targets(VENUE, key) for key in keys):
            if targets is not None:
                target = stage.authorities.final(VENUE, targets[0]) if targets else None
                if target != address:
                    ruled[address] = Step(target, "authority") if target else None
                break
    return ruled


def _issn_address(issn: str) -> str:
    return iris.issn_page(issn) + "#id"


def _declare(
    stage: Stage, nodes: Mapping[str, VenueNode], ends: Mapping[str, str], declared: Mapping[str, VenueNode]
) -> None:
    """Describe the venues that only authorities.csv knows, and name those that no record names."""
    names = stage.authorities.names
    for address, node in declared.items():
        kind = "journal" if "/issn/" in address else "book" if "/isbn/" in address else min(node.kinds)
        stage.declare(kind, address, names.get(address) or node.name or None)
    unnamed: dict[str, str] = {}
    for address, end in ends.items():
        if end in nodes and not nodes[end].name and (name := names.get(end) or nodes[address].name):
            unnamed.setdefault(end, name)
    for address, name in unnamed.items():
        stage.describe(address, stage.writer.name("journal", address, name))


def _reviews(nodes: Mapping[str, VenueNode], guesses: Mapping[str, str]) -> Iterator[Review]:
    namesakes: defaultdict[str, list[str]] = defaultdict(list)
    for address, node in nodes.items():
        if node.name and node.works and node.kinds.isdisjoint(BOOKLIKE):
            namesakes[fold(node.name)].append(address)
    for same in namesakes.values():
        name, works = nodes[same[0]].name, sum(nodes[address].works for address in same)
        if guess := next((guesses[address] for address in same if address in guesses), None):
            yield Review(VENUE, name, as_typed(guess), "may be this journal, or another of that name", works)
        else:
            yield Review(VENUE, name, "", "no record gives its ISSN", works)


LINKER = Linker("venues", SCHEMA, facts, _link)
