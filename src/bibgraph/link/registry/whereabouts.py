"""Whether the rest of an address puts a candidate where the registry does."""

from typing import NamedTuple

from bibgraph.link.registry.address import ParsedAddress
from bibgraph.link.registry.candidates import Candidate
from bibgraph.link.registry.lookup import Profile

RANKS = {"other country": 0, "other place": 1, "no place": 2, "its country": 3, "its region": 4, "its city": 5}
# Addresses in these countries name the state, so another state is a sign of another organisation.
_STATES = ("US-", "CA-", "AU-")


class Whereabouts(NamedTuple):
    fit: str
    other_city: bool = False
    """The address names a city, and the registry another. False if the registry names none."""


def whereabouts(address: ParsedAddress, candidate: Candidate, profile: Profile) -> Whereabouts:
    outside = [named for named in address.places if named.end <= candidate.start or named.start >= candidate.end]
    stated = [named for named in outside if named.stated]
    wide = address.coded_areas.union(*(named.place.areas for named in outside if named.place.kind != "city"))
    if not profile.areas & wide and any(named.place.kind == "country" for named in stated):
        return Whereabouts("other country")
    if any(named.stems in profile.cities for named in outside):
        return Whereabouts("its city")
    shared = profile.areas & wide.union(*(named.place.areas for named in stated))
    if not shared:
        return Whereabouts("other place" if stated else "no place")
    other_city = (
        bool(profile.cities)
        and any(named.place.kind == "city" for named in stated)
        and not any(named.stems in profile.cities for named in address.places)
    )
    return Whereabouts("its region" if any(area.startswith(_STATES) for area in shared) else "its country", other_city)
