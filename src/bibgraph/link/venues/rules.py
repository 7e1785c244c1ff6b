"""Which venues are one: by a shared ISSN, by a book's edition, or by name."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from bibgraph.link.chains import Step, end_of
from bibgraph.link.venues.facts import VenueNode
from bibgraph.model.journal_names import JournalNames
from bibgraph.model.venue_words import name_key
from bibgraph.model.work import BOOKLIKE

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
