"""Which bylines are whose: by the library's own rows, by the list's ids, or by a fitting name at home.

Most other bylines are left to link/people/namesakes.py, which takes these matches as its evidence.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from bibgraph.corrections.people import Listed, name_key, one_person
from bibgraph.corrections.row import Correction, Unmatched
from bibgraph.link.authorities import STAFF
from bibgraph.link.people.names import COMMON_FAMILIES
from bibgraph.link.staff.bylines import AffiliationReader, Byline, bylines
from bibgraph.link.staff.home import Division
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
_OTHER_ORCID = "other bylines of this name have another ORCID"


class Match(NamedTuple):
    byline: Byline
    member: int  # the index in Roster.members
    method: str
    fit: Fit | None = None


class Doubt(NamedTuple):
    byline: Byline
    reasons: Mapping[int, str]  # by candidate


class Matcher:
    def __init__(self, stage: Stage, affiliations: AffiliationReader) -> None:
        assert stage.home
        self._stage, self._home, self._roster, self._affiliations = stage, stage.home, stage.home.roster, affiliations
        self.matches: dict[Key, Match] = {}
        self.doubts: dict[Key, Doubt] = {}
        self._rejected: defaultdict[Key, set[int]] = defaultdict(set)
        self.owners: dict[str, int] = {}
        """The member whom each id stands for: those of the list, and those that the records add."""
        self._orcids: defaultdict[int, set[str]] = defaultdict(set)
        self._mixed: set[str] = set()  # ids that the library has shown to be more than one person's
        self._at_home: defaultdict[tuple[str, str], dict[Name, Iterable[str]]] = defaultdict(dict)
        """By family name and initial, the names that are used at home, each with the affiliations of its bylines."""
        self._with_level: defaultdict[Division, set[Division]] = defaultdict(set)
        """The list's "Physics" is a department if a byline at home speaks of the Department of Physics."""
        self._claimed: set[tuple[str, str, int]] = set()  # pages, roles and members
        self.answered: set[tuple[str, int]] = set()
        """The spellings that a claim or reject row has, each with the row's member."""
        self._index = NameIndex()
        self._fits_of = lru_cache(maxsize=100_000)(self._index.fits)
        for member, listed in enumerate(self._roster.members):
            for person in listed.names:
                self._index.add(member, name_of(person))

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
                by_name += self._by_colleagues([byline for byline in unsettled if not byline.affiliations], on_work)
        theirs: defaultdict[int, list[Match]] = defaultdict(list)
        for match in (*self.matches.values(), *by_name):
            theirs[match.member].append(match)
        for member, matches in theirs.items():
            self._keep_consistent(list(self._in_own_divisions(member, matches)))
        self._follow_ids()
        self.matches = {key: one for key, one in self.matches.items() if one.member not in self._stage.hidden_staff}
        self._once_on_each_work()

    def _fits(self, byline: Byline) -> dict[int, Fit]:
        return self._fits_of(_name(byline))

    def _learn_spellings(self) -> None:
        at_home: defaultdict[Name, Counter[str]] = defaultdict(Counter)
        for byline in bylines(self._stage, "affiliations != ''"):
            if self._affiliations.is_home(byline.affiliations):
                at_home[_name(byline)][byline.affiliations] += 1
        if any(not division.level for divisions in self._home.divisions.values() for division in divisions):
            for affiliations in set().union(*at_home.values()):
                for division in self._affiliations.divisions(affiliations):
                    self._with_level[division._replace(level="")].add(division)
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
        for member, listed in enumerate(self._roster.members):
            self.owners.update(dict.fromkeys((f"{STAFF}{member}", *listed.ids), member))
            self._orcids[member].update(filter(iris.orcid_at, listed.ids))
        steps = self._stage.database.execute("SELECT address, target FROM person_step").fetchall()
        for address, end in [step for step in steps if step[0] in self.owners and step[1] not in self.owners]:
            member = self.owners[address]
            if not (iris.orcid_at(end) and self._roster.members[member].orcid):
                self.owners.setdefault(end, member)
                self._orcids[member].update(filter(iris.orcid_at, [end]))

    def _apply_rows(self, rows: Iterable[Correction], on_work: Sequence[Byline]) -> None:
        """The claim and reject rows of one work."""
        for row in sorted(rows, key=lambda row: row.action == "claim"):
            try:
                self._apply_row(row, on_work)
            except Unmatched as cause:
                self._stage.problems.append(row.problem("unmatched-correction", f"{cause}; the row does nothing"))

    def _apply_row(self, row: Correction, on_work: Sequence[Byline]) -> None:
        if (member := row.values["member"]) is None:
            raise Unmatched("the staff list does not have the person in the value column")
        listed = [Listed(byline.name, byline.role, byline.position) for byline in on_work]
        for byline in (on_work[at] for at in one_person(listed, row.author)):
            if row.action == "reject":
                self._rejected[byline.key].add(member)
                self._mixed.update(byline.ids.split(), filter(None, [byline.person]))
            elif byline.key in self.matches or member in self._rejected[byline.key]:
                raise Unmatched("another row claims or rejects this author too")
            elif self._is_ruled_out(byline, member):
                raise Unmatched("another row claims another author of the work for this person")
            else:
                self.matches[byline.key] = Match(byline, member, "claim", self._fits(byline).get(member))
                self._claimed.add((byline.page, byline.role, member))
            self.answered.add((name_key(byline.name), member))

    def _is_ruled_out(self, byline: Byline, member: int) -> bool:
        """By a reject row, or by a claim on another author of the work."""
        is_taken = (byline.page, byline.role, member) in self._claimed and byline.key not in self.matches
        return is_taken or member in self._rejected.get(byline.key, ())

    def may_be(self, byline: Byline, member: int) -> bool:
        orcid = byline.orcid or (byline.person if iris.orcid_at(byline.person or "") else None)
        has_other_orcid = orcid and self._orcids[member] and orcid not in self._orcids[member]
        return not has_other_orcid and not self._is_ruled_out(byline, member)

    def _by_id(self, byline: Byline) -> bool:
        """Whether that settles it."""
        is_told = byline.method == "authority"
        for address in [byline.person] if is_told else [*byline.ids.split(), byline.person]:
            if (member := self.owners.get(address or "")) is None or self._is_ruled_out(byline, member):
                continue
            if is_told or self.may_be(byline._replace(person=None), member):
                method = "authority" if is_told else "identifier"
                self.matches[byline.key] = Match(byline, member, method, self._fits(byline).get(member))
                return True
        return is_told

    def _by_name(self, byline: Byline) -> Match | None:
        is_home = self._affiliations.is_home(byline.affiliations)
        if byline.affiliations and not is_home:
            return None
        fits = {member: fit for member, fit in self._fits(byline).items() if self.may_be(byline, member)}
        if not fits:
            if is_home and (reasons := self._with_other_orcid(byline)):
                self._doubt(byline, reasons)
            return None
        top = max(fit.points for fit in fits.values())
        # A middle name that the byline and one member both have tells that member from a namesake without it.
        lead = 1 if any(fit.points == EXACT and len(fit.given) > 1 for fit in fits.values()) else _LEAD
        best = sorted(member for member, fit in fits.items() if fit.points > top - lead)
        if is_home and top >= ENOUGH:
            if len(best := self._told_apart(byline, best)) == 1:
                return Match(byline, best[0], "staff list", fits[best[0]])
            self._doubt(byline, {member: f"{fits[member].reason}; others fit as well" for member in best})
        elif is_home or top >= ENOUGH:
            self._doubt(byline, {member: fits[member].reason + "; no affiliation" * (not is_home) for member in best})
        return None

    def _with_other_orcid(self, byline: Byline) -> dict[int, str]:
        """OpenAlex can give one person two profiles with two ORCIDs, so only a listed ORCID rules a whole name out."""
        return {
            member: _OTHER_ORCID
            for member, fit in self._fits(byline).items()
            if fit.points >= EXACT - 1
            and not self._roster.members[member].orcid
            and not self._is_ruled_out(byline, member)
        }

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
        fits = [(member, fit) for member, fit in self._fits(byline).items() if fit.points >= ENOUGH]
        if len(fits) != 1 or (byline.affiliations and not self._affiliations.is_home(byline.affiliations)):
            return None
        ((member, fit),) = fits
        is_telling = fit.points >= EXACT - 1 and _name(byline).family[-1] not in COMMON_FAMILIES
        return Match(byline, member, "co-authors", fit) if is_telling and self.may_be(byline, member) else None

    def _units_of(self, member: int) -> set[str | None]:
        return {appointment.unit for appointment in self._roster.members[member].appointments}

    def _told_apart(self, byline: Byline, members: list[int]) -> list[int]:
        """Of namesakes, those who were appointed at the time, and then those of a unit that the byline names."""
        if len(members) > 1:
            members = [one for one in members if self._roster.members[one].is_appointed(byline.issued)] or members
            members = [one for one in members if self._is_in_unit(byline.affiliations, one)] or members
        return members

    def _is_in_unit(self, affiliations: str, member: int) -> bool:
        return not self._units_and_parents(member).isdisjoint(self._affiliations.units(affiliations))

    def _units_and_parents(self, member: int) -> set[str]:
        own = list(filter(None, self._units_of(member)))
        return {*own, *(above for unit in own for above in self._roster.above(unit))}

    def _in_own_divisions(self, member: int, matches: Sequence[Match]) -> Iterator[Match]:
        own = self._divisions_of(member, matches)
        for match in matches:
            if match.method in _BY_NAME and self._is_in_other_division(match, own):
                self._doubt(match.byline, {member: "the byline names another department or faculty"})
            else:
                yield match

    def _divisions_of(self, member: int, matches: Iterable[Match]) -> set[Division]:
        """Those of the member's units, and those on the bylines that are theirs by more than the name."""
        listed = {division for unit in self._units_and_parents(member) for division in self._home.divisions[unit]}
        found = listed.union(*(self._with_level.get(division, ()) for division in listed))
        levels = {division.level for division in found}
        sure = (match.byline.affiliations for match in matches if match.method not in _BY_NAME)
        for affiliations in filter(self._affiliations.is_home, set(sure)):
            found.update(one for one in self._affiliations.divisions(affiliations) if one.level in levels)
        return found

    def _is_in_other_division(self, match: Match, own: set[Division]) -> bool:
        """Whether the byline names a department or faculty where the member has another, and none of their units."""
        affiliations = match.byline.affiliations
        if not affiliations or not self._units_of(match.member).isdisjoint(self._affiliations.units(affiliations)):
            return False
        named = self._affiliations.divisions(affiliations)
        return any(
            not any(one.may_be(other) for one in named if one.level == level for other in own)
            for level in {one.level for one in named} & {other.level for other in own}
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
        namesakes = {name: self._affiliations_of_namesakes(name, own) for name in own}
        for match in matches:
            if match.method not in _BY_NAME or not match.fit:
                continue
            byline, cause = match.byline, ""
            if byline.orcid and orcids[byline.orcid] < _MAJORITY * (orcids.total() - orcids[byline.orcid]):
                cause = _OTHER_ORCID
            elif match.fit.given in contested:
                cause = "other bylines of this name have another middle name"
            elif (theirs := namesakes[_name(byline)]) and not self._unit_tells_apart(match, theirs):
                cause = "someone else at home has these initials"
            if cause:
                self._doubt(byline, {match.member: cause})
            else:
                self.matches[byline.key] = match

    def _unit_tells_apart(self, match: Match, affiliations_of_namesakes: Iterable[str]) -> bool:
        """Whether the byline names the member's unit, and no namesake is seen in the units that it names."""
        named = set(self._affiliations.units(match.byline.affiliations))
        return self._is_in_unit(match.byline.affiliations, match.member) and all(
            named.isdisjoint(self._affiliations.units(theirs)) for theirs in affiliations_of_namesakes
        )

    def _affiliations_of_namesakes(self, name: Name, own: set[Name]) -> set[str]:
        """For a name that has only initials, where the others at home are whom it also fits."""
        if not name.given or not name.family or len(name.given[0]) > 1:
            return set()
        return {
            affiliations
            for other, theirs in self._at_home.get((name.family[-1], name.given[0]), {}).items()
            if other not in own and len(other.given) >= len(name.given) and given_names_agree(name.given, other.given)
            for affiliations in theirs
        }

    def _follow_ids(self) -> None:
        """An id on a member's bylines is theirs, with its other works, unless most of those have another name."""
        seen: defaultdict[str, set[int]] = defaultdict(set)
        for match in self.matches.values():
            if (person := match.byline.orcid or match.byline.person) and person not in self.owners:
                seen[person].add(match.member)
        found = {person: min(members) for person, members in seen.items() if len(members) == 1}
        theirs: defaultdict[str, list[Byline]] = defaultdict(list)
        for byline in bylines(self._stage, "ids != '' OR target NOTNULL") if found else ():
            if (person := byline.person or byline.orcid or "") in found and person not in self._mixed:
                theirs[person].append(byline)
        for person, all_bylines in theirs.items():
            member = found[person]
            fits = [self._fits(byline).get(member) for byline in all_bylines]
            fitting = sum(bool(fit and fit.points >= ENOUGH) for fit in fits)
            matches = (self.matches.get(byline.key) for byline in all_bylines)
            are_all_claimed = all(match and match.member == member and match.method == "claim" for match in matches)
            # One claimed work says nothing of a profile's other works, unless their names fit.
            is_theirs = are_all_claimed or 2 * fitting >= len(fits)
            if not is_theirs or not all(self.may_be(byline, member) for byline in all_bylines):
                continue
            self.owners[person] = member
            for byline, fit in zip(all_bylines, fits, strict=True):
                self.doubts.pop(byline.key, None)
                self.matches.setdefault(byline.key, Match(byline, member, "identifier", fit))

    def _once_on_each_work(self) -> None:
        same: defaultdict[tuple[str, str, int], list[Match]] = defaultdict(list)
        for match in self.matches.values():
            same[match.byline.page, match.byline.role, match.member].append(match)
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
