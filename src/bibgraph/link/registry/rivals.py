"""Whether the address puts a candidate where the registry does, and what the other candidates say about it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from bibgraph.link.registry.candidates import SAME, Candidate, NamedPlace, ParsedAddress
from bibgraph.link.registry.lookup import Profile
from bibgraph.link.registry.words import BREAKS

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


_MOST_NAMESAKES = 5
_VERY_LARGE = 16  # children and funder DOIs
BEST_KNOWN = "very large, and no namesake comes near"
OUT_OF_ORDER = "reordered, and a longer name has this order"
NAMESAKE_IS_THERE = "a namesake is in the town or state, and it is not"
TOWN_UNEXPLAINED = "the town could be a namesake's"
TOWN_IN_TWO_COUNTRIES = "a namesake is in a town of that name in another country"
ANOTHERS_MAIN_NAME = "no place, and its alias is the main name of another"
MANY_BEARERS = "no place, and several have this main name"


class Contender(NamedTuple):
    candidate: Candidate
    profile: Profile
    where: Whereabouts
    same_spelling: bool

    def is_parent_of(self, other: "Contender") -> bool:
        return self.candidate.name.ror in other.profile.organization.parents

    def is_related_to(self, other: "Contender") -> bool:
        is_related = self.candidate.name.ror in other.profile.organization.related
        return is_related or self.is_parent_of(other) or other.is_parent_of(self)

    @property
    def is_main_name(self) -> bool:
        return self.same_spelling and self.candidate.name.kind == "ror_display"


def shortlist(all_found: list[Contender]) -> list[Contender]:
    """For each run of words the few that fit the address best, since every pair that is left is compared."""
    by_words = defaultdict(list)
    for one in all_found:
        by_words[one.candidate[:2]].append(one)
    return [one for namesakes in by_words.values() for one in sorted(namesakes, key=_best_fit_first)[:_MOST_NAMESAKES]]


def _best_fit_first(one: Contender) -> tuple[int, bool, int]:
    return -RANKS[one.where.fit], one.candidate.way != SAME, -one.profile.size


def runs_into_address(address: ParsedAddress, one: Contender, all_found: list[Contender]) -> bool:
    """New York University is not in "Columbia University, New York", with the comma or without.

    It begins inside another name, and goes on past punctuation or with nothing but the place where that one is.
    """
    mine = one.candidate
    for other in all_found:
        theirs = other.candidate
        if theirs.way == SAME and theirs.start < mine.start < theirs.end < mine.end:
            gap = address.words[theirs.end].before
            if gap in BREAKS or (gap != "of" and other.same_spelling and _is_its_place(address, other, mine.end)):
                return True
    return False


def _is_its_place(address: ParsedAddress, one: Contender, end: int) -> bool:
    """Whether the words from the end of a name to `end` are its own city, region or country."""
    return any(
        named.stems in one.profile.cities or (named.place.kind != "city" and named.place.areas & one.profile.areas)
        for named in address.places
        if named[:2] == (one.candidate.end, end)
    )


def takes_from_longer_name(one: Contender, all_found: list[Contender]) -> bool:
    """The University of Taipei is not in "National Taiwan University Taipei", nor is National Taipei University."""
    mine = one.candidate
    for other in all_found:
        theirs = other.candidate
        if theirs.way != SAME or other.where.fit == OTHER_COUNTRY or theirs.name.ror == mine.name.ror:
            continue
        if theirs.overlaps(mine) and not theirs.covers(mine.start, mine.end):
            cuts_into = not mine.covers(theirs.start, theirs.end) and len(theirs.name.stems) > mine.end - mine.start
            drops_a_word = mine.way == "word added" and mine.odd in theirs.name.stems and len(theirs.name.stems) > 2
            if cuts_into or drops_a_word:
                return True
    return False


def against_namesakes(one: Contender, all_found: list[Contender], stems: tuple[str, ...]) -> Iterator[str]:
    """How it compares with the other organisations that fit the same words, whose stems are given."""
    namesakes = [other for other in all_found if other.candidate[:2] == one.candidate[:2] and other is not one]
    outcomes = {_compare(one, other) for other in namesakes}
    lost = [outcome for outcome in outcomes if not outcome[1].startswith("beats")]
    if outcomes:
        yield min(lost)[1] if lost else max(outcomes)[1]
    else:
        yield "no namesake"
    sizes = [other.profile.size for other in namesakes if other.candidate.way == SAME]
    if sizes and one.profile.size > 4 * max(sizes) + 4:
        yield "far larger than its namesakes"
    unrivalled = not any(map(_is_as_likely, namesakes))
    if one.same_spelling and unrivalled and one.profile.size > 4 * max(sizes, default=0) + _VERY_LARGE:
        yield BEST_KNOWN
    # Washington University is the one in St. Louis, and not the University of Washington.
    longer = (other for other in namesakes if other.candidate.name.stems[: len(stems)] == stems)
    if one.candidate.way == "reordered" and any(RANKS[other.where.fit] >= RANKS[one.where.fit] for other in longer):
        yield OUT_OF_ORDER
    if len(namesakes) + 1 == _MOST_NAMESAKES:
        yield "many namesakes"
    if "company" not in one.profile.organization.types:
        if (
            one.where.fit == NO_PLACE
            and one.candidate.name.kind == "alias"
            and any(_has_better_claim(other, one) for other in namesakes)
        ):
            yield ANOTHERS_MAIN_NAME
        yield from _doubts_of_place(one, [other for other in namesakes if _is_another_bearer(one, other)])


def _has_better_claim(other: Contender, one: Contender) -> bool:
    """King's College was once Columbia University's name, and is still the main name of others."""
    if other.candidate.name.kind != "ror_display" or other.profile.organization.status != "active":
        return False
    if other.same_spelling:
        return one.profile.size <= 4 * other.profile.size + 2 * _VERY_LARGE
    return other.candidate.way == "reordered" and other.profile.size > one.profile.size


def _is_another_bearer(one: Contender, other: Contender) -> bool:
    """Whether a writer could well mean the other organisation by these words."""
    organization = other.profile.organization
    if organization.status != "active" or "company" in organization.types or one.is_related_to(other):
        return False
    return other.candidate.way in (SAME, "reordered", "place missing")


def _doubts_of_place(one: Contender, bearers: list[Contender]) -> Iterator[str]:
    """Among namesakes the place decides, and neither spelling nor size can make up for it."""
    fit = one.where.fit
    there = [other for other in bearers if RANKS[other.where.fit] >= RANKS[ITS_REGION] > RANKS[fit]]
    if any(one.profile.cities or other.candidate.way != "reordered" for other in there):
        yield NAMESAKE_IS_THERE
    as_near = [other for other in bearers if RANKS[other.where.fit] >= RANKS[fit]]
    if fit == ITS_CITY:
        abroad = [other for other in as_near if other.profile.organization.country != one.profile.organization.country]
        if any(other.candidate.way == SAME or other.profile.size >= one.profile.size for other in abroad):
            yield TOWN_IN_TWO_COUNTRIES
    elif one.where.has_town and fit != ITS_REGION:
        peers = [other for other in as_near if one.profile.size <= 4 * other.profile.size + 2 * _VERY_LARGE]
        is_unsure = RANKS[fit] <= RANKS[NO_PLACE] or (one.candidate.name.kind == "alias" and len(peers) > 1)
        if any(is_unsure or other.candidate.way == SAME for other in peers):
            yield TOWN_UNEXPLAINED
    elif fit == NO_PLACE and sum(other.is_main_name for other in as_near) > 1:
        yield MANY_BEARERS


def _is_as_likely(other: Contender) -> bool:
    """A namesake that is very large too, or has these words as its main name."""
    return other.is_main_name or other.profile.size >= _VERY_LARGE


def _compare(one: Contender, other: Contender) -> tuple[int, str]:
    """The first thing that tells the two apart."""
    mine, theirs = _merits(one, other), _merits(other, one)
    for step, merit in enumerate(mine):
        if mine[merit] != theirs[merit]:
            return step, f"{'beats' if mine[merit] > theirs[merit] else 'loses to'} a namesake by {merit}"
    return len(mine), "ties with a namesake"


def _merits(one: Contender, other: Contender) -> dict[str, int]:
    candidate = one.candidate
    return {
        "country": min(RANKS[one.where.fit], RANKS[ITS_COUNTRY]),
        "a place in its name": candidate.way == "place apart"
        and one.where.fit == ITS_CITY
        and other.candidate.way == SAME,
        "wording": candidate.way == SAME,
        "its main name, which a member has as an alias": one.is_main_name
        and other.candidate.name.kind == "alias"
        and one.is_related_to(other),
        "city": RANKS[one.where.fit],
        "being active": one.profile.organization.status == "active",
        "being the head office": "company" in one.profile.organization.types and one.is_parent_of(other),
        "being far larger": one.profile.size > 4 * other.profile.size + 8,
        "spelling": one.same_spelling,
        "its main name": candidate.name.kind == "ror_display",
        "being the parent": one.is_parent_of(other),
        "size": one.profile.size > (4 * other.profile.size + 4 if other.is_main_name else 2 * other.profile.size + 1),
    }


def among_others(one: Contender, all_found: list[Contender]) -> set[str]:
    """What the candidates for other words say."""
    found = set()
    mine = one.candidate
    for other in all_found:
        theirs = other.candidate
        if theirs[:2] == mine[:2] or other.where.fit == OTHER_COUNTRY:
            continue
        if theirs.name.ror == mine.name.ror:
            if not theirs.overlaps(mine) and theirs.name.stems != mine.name.stems:
                found.add("also named another way")
        elif not theirs.overlaps(mine):
            if theirs.way == SAME and other.is_parent_of(one):
                found.add("its parent is named")
            elif theirs.way == SAME and one.is_parent_of(other):
                found.add("its child is named")
            elif theirs.way == SAME and "univ" in theirs.name.stems and len(theirs.name.stems) > 1:
                found.add("a university is named")
        elif theirs.covers(mine.start, mine.end):
            whose = "its child's" if one.is_parent_of(other) else "another"
            found.add(f"inside {whose} name" if theirs.way == SAME else f"inside a near name: {theirs.way}")
        elif theirs.way == SAME and len(theirs.name.stems) > 1:
            holds = "holds a name" if mine.way == SAME else "is a near name, and holds an exact one"
            found.add(holds if mine.covers(theirs.start, theirs.end) else "overlaps a name")
    return found
