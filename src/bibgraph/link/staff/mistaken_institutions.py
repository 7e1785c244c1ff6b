"""Institutions abroad that a source has read into the name of one of our own units.

OpenAlex takes a "College of Petroleum Engineering" for Indonesia's "University of Petroleum". Left there, that would
make the work international, give us a partner that we never had, and halve the author's share.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

from msgspec.structs import replace

from bibgraph.config.tables import Tables
from bibgraph.link.staff.home import Home
from bibgraph.link.staff.roster import Roster, Unit
from bibgraph.model.text import fold
from bibgraph.model.work import Contributor, OrganizationProfile, Work
from bibgraph.rdf import iris

_IN_ANY_NAME = frozenset(("the", "of", "and", "for", "university", "institute", "college", "school", "center"))


class MistakenInstitutions:
    def __init__(self, units: Sequence[Unit], tables: Tables) -> None:
        """The institution is the first of the units."""
        self._units, self._tables, self._ror = units, tables, iris.ror_at(units[0].address)
        names = (name for unit in units for name in (unit.name, *unit.other_names))
        self._words = _IN_ANY_NAME.union(*(fold(name).split() for name in names))

    @cached_property
    def _home(self) -> Home:
        return Home(Roster({unit.address: unit for unit in self._units}, ()), self._tables)

    def removed_from(self, work: Work) -> tuple[Work, list[OrganizationProfile]]:
        """The work without them, and those that some author lost."""
        own = [profile for profile in work.profiles if profile.ror == self._ror and not profile.is_funder]
        removed = []
        for suspect in self._suspects(work, own[0]) if own else ():
            people = tuple(self._without(person, suspect, own[0]) for person in work.contributors)
            if people != work.contributors:
                removed.append(suspect)
                is_left = any(place.ror == suspect.ror for person in people for place in person.affiliations)
                # Linking learns from these texts, and would give the institution to other records that have them.
                texts = tuple(text for text in suspect.texts if not self._is_only_ours(text, own[0]))
                rest = [profile for profile in work.profiles if profile != suspect]
                rest += [replace(suspect, texts=texts)] if is_left else []
                work = replace(work, contributors=people, profiles=tuple(rest))
        return work, removed

    def _suspects(self, work: Work, own: OrganizationProfile) -> Iterator[OrganizationProfile]:
        """Those in another country whose names have only words that ours have."""
        for profile in work.profiles:
            is_abroad = own.country and profile.country not in (None, own.country)
            if is_abroad and profile.texts and profile.name and self._words.issuperset(fold(profile.name).split()):
                yield profile

    def _without(self, person: Contributor, suspect: OrganizationProfile, own: OrganizationProfile) -> Contributor:
        texts = [text for text in person.affiliation_texts if text in suspect.texts]
        is_at_home = any(place.ror == own.ror for place in person.affiliations)
        if not (texts and is_at_home and all(self._is_only_ours(text, own) for text in texts)):
            return person
        return replace(person, affiliations=tuple(place for place in person.affiliations if place.ror != suspect.ror))

    def _is_only_ours(self, text: str, own: OrganizationProfile) -> bool:
        """A text that has our name, but that the source did not give to us, may be about a namesake."""
        reading = self._home.read(text)
        return not reading.has_others and (text in own.texts if reading.is_home else bool(reading.units))


mistaken_institutions = lru_cache(maxsize=2)(MistakenInstitutions)
