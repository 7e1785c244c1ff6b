"""Which bylines are whose: by the library's word, by the list's ids, or by a fitting name at home.

Most other bylines are left to link/people/namesakes.py, which takes these matches as its evidence.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from bibgraph.corrections.people import name_and_position, name_key
from bibgraph.corrections.row import Correction
from bibgraph.link.authorities import STAFF
from bibgraph.link.people.names import COMMON_FAMILIES
from bibgraph.link.staff.bylines import Byline, Whereabouts, bylines
from bibgraph.link.staff.names import ENOUGH, EXACT, Fit, Name, NameIndex, given_names_agree, name_of
from bibgraph.link.staff.spellings import other_family_names, swapped_names
from bibgraph.link.stage import Stage
from bibgraph.model.work import Contributor
from bibgraph.rdf import iris

Key = tuple[str, str]  # a page and a node

_LEAD = 2  # points over the next person
_MAJORITY = 3  # how many times as many works a spelling or an ORCID needs as one that contradicts it
_MOST_CO_AUTHORS = 30  # among more, two listed names can meet by chance
_BY_NAME = ("staff list", "co-authors")
_METHODS = ("claim", "authority", "identifier", *_BY_NAME)  # the strongest first


class Match(NamedTuple):
    byline: Byline
    member: int  # the place in Roster.members
    method: str
    fit: Fit | None = None


class Doubt(NamedTuple):
    byline: Byline
    reasons: Mapping[int, str]  # by candidate


class Matcher:
    def __init__(self, stage: Stage, whereabouts: Whereabouts) -> None:
        assert stage.home
        self._stage, self._roster, self._where = stage, stage.home.roster, whereabouts
        self.matches: dict[Key, Match] = {}
        self.doubts: dict[Key, Doubt] = {}
        self.rejected: defaultdict[Key, set[int]] = defaultdict(set)
        self.owners: dict[str, int] = {}
        """The member whom each id stands for: those of the list, and those that the records add."""
        self._orcids: defaultdict[int, set[str]] = defaultdict(set)
        self._mixed: set[str] = set()  # ids that the library has shown to be more than one person's
        self._at_home: defaultdict[tuple[str, str], dict[Name, Iterable[str]]] = defaultdict(dict)
        """By family name and initial, the names that are used at home, each with the places of its bylines."""
        self._index = NameIndex()
        self._fits_of = lru_cache(maxsize=100_000)(self._index.fits)
        for place, member in enumerate(self._roster.members):
            for person in member.names:
                self._index.add(place, name_of(person))

    def run(self) -> None:
        self._own_ids()
        self._learn_spellings()
        by_name: list[Match] = []
        for page, same in groupby(bylines(self._stage), key=lambda byline: byline.page):
            on_work = list(same)
            self._apply_rows(self._stage.claims.get(page, ()), on_work)
            unsettled = [byline for byline in on_work if byline.key not in self.matches and not self._by_id(byline)]
            by_name += filter(None, map(self._by_name, unsettled))
            if len(on_work) <= _MOST_CO_AUTHORS:
                by_name += self._by_colleagues([byline for byline in unsettled if not byline.places], on_work)
        theirs: defaultdict[int, list[Match]] = defaultdict(list)
        for match in (*self.matches.values(), *by_name):
            theirs[match.member].append(match)
        for matches in theirs.values():
            self._keep_consistent(matches)
        self._follow_ids()
        self.matches = {key: one for key, one in self.matches.items() if one.member not in self._stage.hidden_staff}
        self._once_on_each_work()

    def _fits(self, byline: Byline) -> dict[int, Fit]:
        return self._fits_of(_name(byline))

    def _learn_spellings(self) -> None:
        at_home: defaultdict[Name, Counter[str]] = defaultdict(Counter)
        for byline in bylines(self._stage, "places != ''"):
            if self._where.is_home(byline.places):
                at_home[_name(byline)][byline.places] += 1
        for name in at_home:
            if name.given and name.family and len(name.given[0]) > 1:
                self._at_home[name.family[-1], name.given[0][0]][name] = at_home[name]
        listed = [name_of(member.names[0]) for member in self._roster.members]
        everywhere = self._stage.database.execute("SELECT given, family, count(*) FROM person GROUP BY 1, 2").fetchall()
        learnt = [
            *swapped_names(at_home, self._fits_of),
            *other_family_names(listed, at_home, everywhere, self._fits_of, self._is_in_unit),
        ]
        for spelling in learnt:
            self._index.add(*spelling)
        if learnt:
            self._fits_of.cache_clear()

    def _own_ids(self) -> None:
        """A listed profile also brings the id that the records pair it with."""
        for place, member in enumerate(self._roster.members):
            self.owners.update(dict.fromkeys((f"{STAFF}{place}", *member.ids), place))
            self._orcids[place].update(filter(iris.orcid_at, member.ids))
        steps = self._stage.database.execute("SELECT address, target FROM person_step").fetchall()
        for address, end in [step for step in steps if step[0] in self.owners and step[1] not in self.owners]:
            place = self.owners[address]
            if not (iris.orcid_at(end) and self._roster.members[place].orcid):
                self.owners.setdefault(end, place)
                self._orcids[place].update(filter(iris.orcid_at, [end]))

    def _apply_rows(self, rows: Iterable[Correction], on_work: Sequence[Byline]) -> None:
        """The claim and reject rows of one work."""
        for row in sorted(rows, key=lambda row: row.action == "claim"):
            name, position = name_and_position(row.author)
            named = [
                byline
                for byline in on_work
                if name_key(byline.name) == name_key(name) and position in (None, int(byline.node.rpartition("-")[2]))
            ]
            place, cause = row.values["member"], ""
            if place is None:
                cause = "the staff list does not have the person in the value column"
            elif not named:
                cause = "no contributor has this name; the first are: " + "; ".join(one.name for one in on_work[:8])
            elif len({byline.node.rpartition("-")[0] for byline in named}) < len(named):
                cause = f"{len(named)} contributors have this name; add the position, as in Ada Tester #2"
            elif row.action == "claim" and (named[0].key in self.matches or place in self.rejected[named[0].key]):
                cause = "another row claims or rejects this author too"
            if cause:
                self._stage.problems.append(row.problem("unmatched-correction", f"{cause}; the row does nothing"))
            for byline in () if cause else named:
                if row.action == "claim":
                    self.matches[byline.key] = Match(byline, place, "claim", self._fits(byline).get(place))
                else:
                    self.rejected[byline.key].add(place)
                    self._mixed.update(byline.ids.split(), filter(None, [byline.person]))

    def may_be(self, byline: Byline, place: int) -> bool:
        orcid = byline.orcid or (byline.person if iris.orcid_at(byline.person or "") else None)
        has_other_orcid = orcid and self._orcids[place] and orcid not in self._orcids[place]
        return not has_other_orcid and place not in self.rejected.get(byline.key, ())

    def _by_id(self, byline: Byline) -> bool:
        """Whether that settles it."""
        is_told = byline.method == "authority"
        for address in [byline.person] if is_told else [*byline.ids.split(), byline.person]:
            if (place := self.owners.get(address or "")) is None or place in self.rejected.get(byline.key, ()):
                continue
            if is_told or self.may_be(byline._replace(person=None), place):
                method = "authority" if is_told else "identifier"
                self.matches[byline.key] = Match(byline, place, method, self._fits(byline).get(place))
                return True
        return is_told

    def _by_name(self, byline: Byline) -> Match | None:
        is_home = self._where.is_home(byline.places)
        if byline.places and not is_home:
            return None
        fits = {place: fit for place, fit in self._fits(byline).items() if self.may_be(byline, place)}
        if not fits:
            return None
        top = max(fit.points for fit in fits.values())
        # A middle name that the byline and one member both have tells that member from a namesake without it.
        lead = 1 if any(fit.points == EXACT and len(fit.given) > 1 for fit in fits.values()) else _LEAD
        best = sorted(place for place, fit in fits.items() if fit.points > top - lead)
        if is_home and top >= ENOUGH:
            if len(best := self._told_apart(byline, best)) == 1:
                return Match(byline, best[0], "staff list", fits[best[0]])
            self._doubt(byline, {place: f"{fits[place].reason}; others fit as well" for place in best})
        elif is_home or top >= ENOUGH:
            self._doubt(byline, {place: fits[place].reason + "; no affiliation" * (not is_home) for place in best})
        return None

    def _by_colleagues(self, unplaced: Sequence[Byline], on_work: Sequence[Byline]) -> Iterator[Match]:
        """Many publishers deposit no affiliations. Two uncommon names of one unit on a work are no coincidence."""
        if not any(byline.key in self.doubts for byline in unplaced):
            return
        named = [match for byline in on_work if (match := self.matches.get(byline.key) or self._by_whole_name(byline))]
        for match in (match for match in named if match.byline in unplaced):
            others = {other.member for other in named} - {match.member}
            if any(self._units_of(match.member) & self._units_of(other) for other in others):
                yield match

    def _by_whole_name(self, byline: Byline) -> Match | None:
        fits = [(place, fit) for place, fit in self._fits(byline).items() if fit.points >= ENOUGH]
        if len(fits) != 1 or (byline.places and not self._where.is_home(byline.places)):
            return None
        ((place, fit),) = fits
        is_telling = fit.points >= EXACT - 1 and _name(byline).family[-1] not in COMMON_FAMILIES
        return Match(byline, place, "co-authors", fit) if is_telling and self.may_be(byline, place) else None

    def _units_of(self, place: int) -> set[str | None]:
        return {appointment.unit for appointment in self._roster.members[place].appointments}

    def _told_apart(self, byline: Byline, places: list[int]) -> list[int]:
        """Of namesakes, those who were appointed at the time, and then those of a unit that the byline names."""
        if len(places) > 1:
            places = [place for place in places if self._roster.members[place].is_appointed(byline.issued)] or places
            places = [place for place in places if self._is_in_unit(byline.places, place)] or places
        return places

    def _is_in_unit(self, places: str, place: int) -> bool:
        own = list(filter(None, self._units_of(place)))
        return not {*own, *(above for unit in own for above in self._roster.above(unit))}.isdisjoint(
            self._where.units(places)
        )

    def _doubt(self, byline: Byline, reasons: Mapping[int, str]) -> None:
        self.matches.pop(byline.key, None)
        self.doubts[byline.key] = Doubt(byline, reasons)

    def _keep_consistent(self, matches: Sequence[Match]) -> None:
        """Of the bylines that fit one member by name, keep those that can all be one person's."""
        spellings, orcids = Counter[tuple[str, ...]](), Counter[str]()
        for match in matches:
            weight = 1 if match.method in _BY_NAME else _MAJORITY
            spellings[match.fit.given if match.fit else ()] += weight
            orcids[match.byline.orcid or ""] += weight
        del spellings[()], orcids[""]
        contested = {given for given in spellings if _is_contested(given, spellings)}
        own = {_name(match.byline) for match in matches}
        namesakes = {name: self._places_of_namesakes(name, own) for name in own}
        for match in matches:
            if match.method not in _BY_NAME or not match.fit:
                continue
            byline, cause = match.byline, ""
            if byline.orcid and orcids[byline.orcid] < _MAJORITY * (orcids.total() - orcids[byline.orcid]):
                cause = "other bylines of this name have another ORCID"
            elif match.fit.given in contested:
                cause = "other bylines of this name have another middle name"
            elif (theirs := namesakes[_name(byline)]) and not self._unit_tells_apart(match, theirs):
                cause = "someone else at home has these initials"
            if cause:
                self._doubt(byline, {match.member: cause})
            else:
                self.matches[byline.key] = match

    def _unit_tells_apart(self, match: Match, places_of_namesakes: Iterable[str]) -> bool:
        """Whether the byline names the member's unit, and no namesake is seen in the units that it names."""
        named = set(self._where.units(match.byline.places))
        return self._is_in_unit(match.byline.places, match.member) and all(
            named.isdisjoint(self._where.units(places)) for places in places_of_namesakes
        )

    def _places_of_namesakes(self, name: Name, own: set[Name]) -> set[str]:
        """For a name that has only initials, where the others at home are whom it also fits."""
        if not name.given or not name.family or len(name.given[0]) > 1:
            return set()
        return {
            places
            for other, all_places in self._at_home.get((name.family[-1], name.given[0]), {}).items()
            if other not in own and len(other.given) >= len(name.given) and given_names_agree(name.given, other.given)
            for places in all_places
        }

    def _follow_ids(self) -> None:
        """An id on a member's bylines is theirs, with its other works, unless most of those have another name."""
        seen: defaultdict[str, set[int]] = defaultdict(set)
        for match in self.matches.values():
            if (person := match.byline.orcid or match.byline.person) and person not in self.owners:
                seen[person].add(match.member)
        found = {person: min(places) for person, places in seen.items() if len(places) == 1}
        theirs: defaultdict[str, list[Byline]] = defaultdict(list)
        for byline in bylines(self._stage, "ids != '' OR target NOTNULL") if found else ():
            if (person := byline.person or byline.orcid or "") in found and person not in self._mixed:
                theirs[person].append(byline)
        for person, all_bylines in theirs.items():
            place = found[person]
            fits = [self._fits(byline).get(place) for byline in all_bylines]
            fitting = sum(bool(fit and fit.points >= ENOUGH) for fit in fits)
            matches = (self.matches.get(byline.key) for byline in all_bylines)
            are_all_claimed = all(match and match.member == place and match.method == "claim" for match in matches)
            # One claimed work says nothing of a profile's other works, unless their names fit.
            is_theirs = are_all_claimed or 2 * fitting >= len(fits)
            if not is_theirs or not all(self.may_be(byline, place) for byline in all_bylines):
                continue
            self.owners[person] = place
            for byline, fit in zip(all_bylines, fits, strict=True):
                self.doubts.pop(byline.key, None)
                self.matches.setdefault(byline.key, Match(byline, place, "identifier", fit))

    def _once_on_each_work(self) -> None:
        same: defaultdict[tuple[str, str, int], list[Match]] = defaultdict(list)
        for (page, node), match in self.matches.items():
            same[page, node.rpartition("-")[0], match.member].append(match)
        for rivals in (found for found in same.values() if len(found) > 1):
            best, second, *_ = ranked = sorted(rivals, key=_weakness)
            is_clear = _weakness(best) < _weakness(second) or best.method not in _BY_NAME
            for match in ranked[is_clear:]:
                self._doubt(match.byline, {match.member: "another author of the work fits this person too"})


def _name(byline: Byline) -> Name:
    return _name_of(byline.name, byline.given, byline.family, byline.suffix)


@lru_cache(maxsize=100_000)
def _name_of(name: str, given: str | None, family: str | None, suffix: str | None) -> Name:
    return name_of(Contributor("author", name, given, family, suffix))


def _weakness(match: Match) -> tuple[int, int]:
    return _METHODS.index(match.method), -match.fit.points if match.fit else 0


def _is_contested(given: tuple[str, ...], spellings: Counter[tuple[str, ...]]) -> bool:
    """Ann B. and Ann C. both fit a listed Ann, and are two people."""
    fuller = [other for other in spellings if len(other) > 1] if len(given) > 1 else []
    against = sum(spellings[other] for other in fuller if not given_names_agree(given, other))
    return sum(map(spellings.__getitem__, fuller)) - against < _MAJORITY * against
