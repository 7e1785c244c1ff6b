"""What the works say about their venues, and what all the mentions of one venue come to."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from bibgraph.link.stage import AcceptedWork, Facts, Stage
from bibgraph.link.votes import commonest
from bibgraph.model.text import fold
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
