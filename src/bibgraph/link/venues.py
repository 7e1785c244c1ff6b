"""One journal is one venue, across its ISSNs, its abbreviations and the records that give only its name.

Venues are linked by authorities.csv, then by ISSN, edition and name. What is left goes to review.csv.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from bibgraph.link.authorities import VENUE, as_typed
from bibgraph.link.choices import Step, commonest, end_of
from bibgraph.link.stage import AcceptedWork, Facts, LinkedShare, Linker, Review, Stage
from bibgraph.model.text import fold
from bibgraph.model.venue_names import JournalNames, name_key
from bibgraph.model.work import BOOKLIKE, Venue
from bibgraph.rdf import iris

SCHEMA = "CREATE TABLE venue (mention, works);"


class _VenueMention(NamedTuple):
    page: str
    venue: Venue
    year: int | None  # of a book or proceedings
    volume: str | None  # of a book or proceedings
    has_linking_issn: bool  # whether its first ISSN is the ISSN-L
    holds_work: bool  # False for a series, and for a work that is itself the venue


class _Edition(NamedTuple):
    titles: str  # folded
    year: int | None
    volume: str | None


@dataclass
class VenueNode:
    """What all the mentions of one page say."""

    kinds: set[str] = field(default_factory=set)
    names: Counter[str] = field(default_factory=Counter)
    short_names: set[str] = field(default_factory=set)
    issns: set[str] = field(default_factory=set)
    isbns: set[str] = field(default_factory=set)
    members: set[str] = field(default_factory=set)
    editions: set[_Edition] = field(default_factory=set)
    has_linking_issn: bool = False
    first_of_several: int = 0  # how often its ISSN stood before another, as the print ISSN does
    works: int = 0

    @property
    def name(self) -> str:
        return commonest(self.names) or ""


def facts(works: Sequence[AcceptedWork]) -> Facts:
    found: Counter[_VenueMention] = Counter()
    for work in (accepted.work for accepted in works):
        is_openalex = work.records[0].source == "openalex"
        for venue, year in ((work.venue, work.year), (work.series, None), (work.as_venue, work.year)):
            if venue:
                edition = (year, work.volume) if venue.kind in BOOKLIKE else (None, None)
                found[
                    _VenueMention(iris.venue_page(venue, year), venue, *edition, is_openalex, venue is work.venue)
                ] += 1
    return {"venue": [(msgspec.msgpack.encode(mention), count) for mention, count in found.items()]}


def venue_nodes(stage: Stage) -> dict[str, VenueNode]:
    nodes: defaultdict[str, VenueNode] = defaultdict(VenueNode)
    decode = msgspec.msgpack.Decoder(_VenueMention).decode
    for encoded, count in stage.database.execute("SELECT mention, sum(works) FROM venue GROUP BY mention"):
        mention = decode(encoded)
        node, venue = nodes[mention.page + "#id"], mention.venue
        node.kinds.add(venue.kind)
        for title in venue.titles[:1]:
            node.names[title] += count
        node.short_names.update(venue.titles[1:], venue.short_titles)
        node.isbns.update(venue.isbns)
        if venue.member:
            node.members.add(venue.member)
        if venue.kind in BOOKLIKE and venue.titles:
            node.editions.add(_Edition(fold(" ".join(sorted(venue.titles))), mention.year, mention.volume))
        if not venue.isbns:
            node.issns.update(venue.issns)
            node.has_linking_issn |= mention.has_linking_issn
            node.first_of_several += count if len(venue.issns) > 1 else 0
        node.works += count if mention.holds_work else 0
    return dict(sorted(nodes.items()))


Links = dict[str, Step]


def by_issn(nodes: Mapping[str, VenueNode]) -> Links:
    """Venues that share an ISSN, directly or through a third, lead to the one of the ISSN-L or the print ISSN."""
    having = defaultdict(list)
    for address, node in nodes.items():
        for issn in node.issns:
            having[issn].append(address)
    links: Links = {}
    for start in nodes:
        group, seen = [start], {start}
        for address in group:
            joined = {other for issn in nodes[address].issns for other in having.pop(issn, ())} - seen
            group += joined
            seen |= joined
        best = min(group, key=lambda a: (not nodes[a].has_linking_issn, -nodes[a].first_of_several, a))
        links.update({address: Step(best, "identifier") for address in group if address != best})
    return links


def by_edition(nodes: Mapping[str, VenueNode]) -> Links:
    """A set's volumes can share a title or an ISBN, so title, year and volume must agree, and point to one book."""
    with_edition, by_isbn = defaultdict(set), defaultdict(list)
    for address, node in nodes.items():
        for isbn in node.isbns:
            by_isbn[isbn].append(address)
    links: Links = {}
    for pair in (addresses for addresses in by_isbn.values() if len(addresses) == 2):
        fuller, other = sorted(pair, key=lambda address: (-len(nodes[address].isbns), address))
        if nodes[other].isbns <= nodes[fuller].isbns and nodes[other].editions & nodes[fuller].editions:
            links[other] = Step(fuller, "identifier")
    for address, node in nodes.items():
        for edition in node.editions if node.isbns else ():
            with_edition[edition].add(end_of(address, links.get))
    for address, node in nodes.items():
        if address.startswith("venue/name/") and len(node.editions) == 1:
            (edition,) = node.editions
            if edition.year and len(with_edition[edition]) == 1:
                links[address] = Step(min(with_edition[edition]), "name")
    return links


def by_name(
    nodes: Mapping[str, VenueNode], free: Mapping[str, VenueNode], known: Links, links: Links
) -> dict[str, str]:
    """Link the journals and series that have only a name. Gives the best guess for those that could be several."""
    identified, members = JournalNames(), defaultdict[str, set[str]](set)
    for address, node in nodes.items():
        if not (end := end_of(address, known.get)).startswith("venue/name/") and not node.isbns:
            identified.add(end, [*node.names, *node.short_names])
            members[end] |= node.members
    guesses, namesakes = {}, defaultdict(list)
    for address, node in free.items():
        if address.startswith("venue/name/") and node.name and node.kinds.isdisjoint(BOOKLIKE):
            found = identified.find(node.name)
            if len(found) == 1 and not _are_rivals(node.members, members[found[0]]):
                links[address] = Step(found[0], "name")
            elif found:
                guesses[address] = found[0]
            else:
                namesakes[name_key(node.name)].append(address)
    links.update(_among_unidentified(nodes, namesakes.values()))
    return guesses


def _among_unidentified(nodes: Mapping[str, VenueNode], groups: Iterable[list[str]]) -> Links:
    """Links each group of namesakes that have no ISSN, and then each abbreviation to the name in full."""
    links: Links = {}
    names, leading = JournalNames(), []
    for group in groups:
        if len({member for address in group for member in nodes[address].members}) <= 1:
            best = min(group, key=lambda a: (not nodes[a].members, "journal" not in nodes[a].kinds, a))
            links.update({address: Step(best, "name") for address in group if address != best})
        leading += [address for address in group if address not in links]
    for address in leading:
        names.add(address, [nodes[address].name])
    for address in leading:
        found = names.in_full(nodes[address].name)
        if len(found) == 1 and not _are_rivals(nodes[address].members, nodes[found[0]].members):
            links[address] = Step(found[0], "name")
    return links


def _are_rivals(members: set[str], others: set[str]) -> bool:
    """Two publishers' journals of one name are two journals."""
    return bool(members and others) and members.isdisjoint(others)


def _link(stage: Stage) -> None:
    nodes = venue_nodes(stage)
    ruled = _by_authority(stage, nodes)
    free = {address: node for address, node in nodes.items() if address not in ruled}
    links = by_issn(free) | by_edition(free)
    guesses = by_name(nodes, free, links | {address: link for address, link in ruled.items() if link}, links)
    for address in _turned_down(stage, nodes, links):
        del links[address]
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
    stage.review(_reviews({address: free[address] for address in unlinked if address in free}, guesses, nodes))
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


def _turned_down(stage: Stage, nodes: Mapping[str, VenueNode], links: Links) -> list[str]:
    """The venues whose name has led to a journal that a `not` row names, by any of its ISSNs."""

    def is_refused(name: str, end: str) -> bool:
        addresses = [end, *map(_issn_address, nodes[end].issns if end in nodes else ())]
        return any(stage.authorities.refuses(VENUE, fold(name), address) for address in addresses)

    named = [address for address, link in links.items() if link.method == "name"] if stage.authorities.refused else []
    return [address for address in named if is_refused(nodes[address].name, end_of(address, links.get))]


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


def _reviews(
    nodes: Mapping[str, VenueNode], guesses: Mapping[str, str], all_nodes: Mapping[str, VenueNode]
) -> Iterator[Review]:
    namesakes: defaultdict[str, list[str]] = defaultdict(list)
    for address, node in nodes.items():
        if node.name and node.works and node.kinds.isdisjoint(BOOKLIKE):
            namesakes[fold(node.name)].append(address)
    for same in namesakes.values():
        name, works = nodes[same[0]].name, sum(nodes[address].works for address in same)
        if guess := next((guesses[address] for address in same if address in guesses), None):
            called = all_nodes[guess].name if guess in all_nodes else ""
            doubt = f"may be this journal, or another of that name: {called or name}"
            yield Review(VENUE, name, as_typed(guess), doubt, works)
        else:
            yield Review(VENUE, name, "", "no record gives its ISSN", works)


LINKER = Linker("venues", SCHEMA, facts, _link)
