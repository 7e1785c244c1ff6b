"""Whether the rest of an address puts a candidate where the registry does."""

from typing import NamedTuple

from bibgraph.link.registry.address import NamedPlace, ParsedAddress
from bibgraph.link.registry.candidates import SAME, Candidate
from bibgraph.link.registry.lookup import Profile

OTHER_COUNTRY, OTHER_STATE, OTHER_PLACE, NO_PLACE = "other country", "other state", "other place", "no place"
ITS_COUNTRY, ITS_REGION, ITS_CITY = "its country", "its region", "its city"
RANKS = {OTHER_COUNTRY: 0, OTHER_STATE: 1, OTHER_PLACE: 1, NO_PLACE: 2, ITS_COUNTRY: 3, ITS_REGION: 4, ITS_CITY: 5}
# Addresses in these countries name the state, so another state is a sign of another organisation.
_STATES = ("US-", "CA-", "AU-")
# These have two-letter codes of their own for provinces: the MI of "Segrate, MI" is Milan, not Michigan.
_WITH_OWN_CODES = frozenset({"AR", "BR", "CH", "ES", "IN", "IT", "MX", "NL"})


class Whereabouts(NamedTuple):
    fit: str
    other_city: bool = False
    """The address names a city, and the registry another. False if the registry names none."""
    has_town: bool = False
    """Something that looks like a town follows the name, whether or not the registry knows it."""


def whereabouts(address: ParsedAddress, candidate: Candidate, profile: Profile, found: list[Candidate]) -> Whereabouts:
    outside = [named for named in address.places if named.end <= candidate.start or named.start >= candidate.end]
    stated = [named for named in outside if named.stated]
    wide = frozenset[str]().union(*(named.place.areas for named in outside if named.place.kind != "city"))
    if not profile.areas & wide and any(named.place.kind == "country" for named in stated):
        return Whereabouts(OTHER_COUNTRY)
    own_words = range(candidate.end, _next_institution(address, candidate, found))
    if objection := _objection([named for named in stated if named.start in own_words], wide, profile):
        return Whereabouts(objection)
    has_town = any(at in own_words and address.stems[at] not in candidate.name.stems for at in address.towns)
    # The first Newcastle is no address in "Newcastle Fibrosis Group, Newcastle University".
    cities = (
        named.stems
        for named in outside
        if named.stated or named.start >= candidate.end or named.stems not in candidate.name.stems
    )
    if not profile.cities.isdisjoint(cities):
        return Whereabouts(ITS_CITY)
    shared = profile.areas & wide.union(*(named.place.areas for named in stated))
    if not shared:
        is_elsewhere = any(named.place.kind != "code" for named in stated)
        return Whereabouts(OTHER_PLACE if is_elsewhere else NO_PLACE, has_town=has_town)
    other_city = (
        bool(profile.cities)
        and any(named.place.kind == "city" for named in stated)
        and not any(named.stems in profile.cities for named in address.places)
    )
    return Whereabouts(ITS_REGION if _states(shared) else ITS_COUNTRY, other_city, has_town)


def _next_institution(address: ParsedAddress, candidate: Candidate, found: list[Candidate]) -> int:
    """Where a candidate's own address ends. Harvard is not in CA in "Harvard Univ and Stanford Univ, Stanford, CA"."""
    starts = (other.start for other in found if other.way == SAME and other.end - other.start > 1)
    places = {named.start for named in address.places if named.stated}
    return min((at for at in starts if at >= candidate.end and at not in places), default=len(address.words))


def _objection(own_places: list[NamedPlace], named_areas: frozenset[str], profile: Profile) -> str | None:
    """A state or a code rules a candidate out even if the town has the right name, as Cambridge, MA does."""
    for named in own_places:
        is_code = named.place.kind == "code"
        if is_code or (named.place.kind == "region" and _states(named.place.areas)):
            if not profile.areas & named_areas:
                if not is_code or profile.areas.isdisjoint(_WITH_OWN_CODES):
                    return OTHER_COUNTRY
            elif _states(named.place.areas) and _states(profile.areas) and not _states(profile.areas & named_areas):
                # CA may be Canada itself, and so says nothing against a province.
                countries = {state[:2] for state in _states(named.place.areas)}
                if countries & profile.areas:
                    return OTHER_STATE
    return None


def _states(areas: frozenset[str]) -> list[str]:
    return [area for area in areas if area.startswith(_STATES)]
