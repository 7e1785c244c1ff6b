"""What an affiliation string says of the institution and its units, with no registry."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from bibgraph.config.tables import Tables
from bibgraph.link.registry.words import BREAKS, Stemmer, Word, wording_of
from bibgraph.link.staff.roster import Roster
from bibgraph.model.text import fold
from bibgraph.rdf import iris

_ADDRESS_END = re.compile(r";|,\s+and\s")
_LONG_NAME = 4  # words; so long a name is no part of another institution's
# With the stemmer's words for units, these begin the name of a part of an institution, or of a place in it.
_PARTS = frozenset(("inst", "ctr", "coll", "clin", "building", "bldg", "room", "box", "po"))
# After one of these, "University of Munich" is the end of another university's name.
_QUALIFIERS = frozenset(("tech", "state", "med", "natl", "fed", "catholic", "autonomous", "free", "open", "city"))
# The levels of an institution. At each, a person is seldom in more than one.
_LEVELS = frozenset(("dept", "inst", "school", "fac", "coll"))


class Division(NamedTuple):
    """A department, faculty or the like by its name alone, so it need not be one of the listed units."""

    level: str
    subject: frozenset[str]  # how its other words begin

    def may_be(self, other: "Division") -> bool:
        """Dept Petr may be the Department of Petroleum Engineering."""
        return self.subject <= other.subject or other.subject <= self.subject


class Reading(NamedTuple):
    is_home: bool
    units: frozenset[str]  # addresses; in a string that is not at home, those that stand with no institution
    has_others: bool  # whether it names another institution
    divisions: frozenset[Division] = frozenset()  # those that stand where the units do


class _Name(NamedTuple):
    unit: str
    words: Sequence[Word]
    is_home: bool  # whether it is ours wherever it stands, as "Department of Physics" is not


class _Span(NamedTuple):
    start: int
    end: int
    unit: str


class Home:
    def __init__(self, roster: Roster, tables: Tables) -> None:
        self.roster, self._stemmer = roster, Stemmer(wording_of(tables))
        self._parts = self._stemmer.units | _PARTS
        self._names: defaultdict[tuple[str, ...], list[_Name]] = defaultdict(list)  # by how their first words begin
        self._clues: set[str] = set()
        self.ours = {address: address for address in roster.units}
        """The unit that each organisation is, or is part of. Linking adds other ids, and the registry's children."""
        self.names = {address: unit.name for address, unit in roster.units.items()}
        self.read = lru_cache(maxsize=20_000)(self._read)
        self.divisions: defaultdict[str, set[Division]] = defaultdict(set)
        """What the names of each unit say that it is. The level is empty for a name such as "Physics"."""
        for unit in roster.units.values():
            self.add_names(unit.address, (unit.name, *unit.other_names))

    def add_names(self, unit: str, names: Iterable[str]) -> None:
        for words in filter(None, map(self._stemmer.words, names)):
            is_part = words[0].stem in self._parts
            is_home = unit == self.roster.institution.address or (unit.startswith(iris.ROR) and not is_part)
            orders = [words, [*words[1:], words[0]]] if is_part and not is_home else [words]  # Physics Department
            for order in orders:
                self._names[_beginning(order[:2])].append(_Name(unit, order, is_home))
            if not is_home:
                self.divisions[unit].add(_division(words))
            else:
                # A word that is its own stem has no translation, so a string that has the name has these letters.
                plain = [word.stem for word in words if word.stem == word.written.lower() and word.stem.isascii()]
                self._clues.add(max(plain, key=len, default="")[:3])

    def add_organizations(self, above: Mapping[str, Sequence[str]]) -> None:
        """`above` has the parents of each organisation, and for a second id the node that it leads to."""
        while found := {
            address: self.ours[parent]
            for address in above.keys() - self.ours.keys()
            for parent in above[address]
            if parent in self.ours
        }:
            self.ours.update(found)

    def may_be_named_in(self, text: str) -> bool:
        """A quick test, which spares most strings the reading."""
        letters = fold(text).replace(" ", "")
        return not letters.isascii() or any(clue in letters for clue in self._clues)

    def _read(self, text: str) -> Reading:
        addresses = [self._stemmer.words(part) for part in _ADDRESS_END.split(text[:2000])]
        readings = [self._read_words(words) for words in addresses]
        if len(readings) == 1:
            return readings[0]
        # Some publishers put semicolons where others put commas, so what is not plainly elsewhere is read as one.
        pairs = zip(addresses, readings, strict=True)
        rest = self._read_words([word for words, one in pairs if one.is_home or not one.has_others for word in words])
        has_others = any(reading.has_others for reading in readings)
        if has_others and not rest.is_home:
            return Reading(False, frozenset(), True)
        return rest._replace(has_others=has_others)

    def _read_words(self, words: Sequence[Word]) -> Reading:
        found = list(self._occurrences(words))
        ends = {span.end for span, _ in found}
        homes = [span for span, is_home in found if is_home and self._is_whole_institution(words, span, ends)]
        edges = {edge for span in homes for edge in span[:2]}
        units = [span for span, is_home in found if not is_home and self._is_whole_unit(words, span, edges, ends)]
        phrases = {0, len(words), *edges, *(at for at, word in enumerate(words) if word.before in BREAKS)}
        starts = sorted(phrases.union(*(span[:2] for span in units)))
        kinds = [self._kind(words, *piece, homes, units) for piece in pairwise(starts)]
        named = [span for span in units if _stands_with_home(kinds, starts.index(span.start), words[span.start])]
        divisions = frozenset(
            division
            for start, end in pairwise(sorted(phrases))
            if kinds[at := starts.index(start)] == "part"
            and (division := _division(words[start:end])).level
            and _stands_with_home(kinds, at, words[start])
        )
        return Reading(bool(homes), self._narrowest([*homes, *named]), "other" in kinds, divisions)

    def _occurrences(self, words: Sequence[Word]) -> Iterator[tuple[_Span, bool]]:
        beginnings = _beginning(words)
        for start in range(len(words)):
            for key in {beginnings[start : start + 1], beginnings[start : start + 2]}:
                for name in self._names.get(key, ()):
                    if _spells(words[start : start + len(name.words)], name):
                        yield _Span(start, start + len(name.words), name.unit), name.is_home

    def _is_whole_institution(self, words: Sequence[Word], span: _Span, ends_of_names: set[int]) -> bool:
        """Washington University is not named in "George Washington University", nor in "Washington Univ Press"."""
        first, kinds = words[span.start], self._stemmer.kinds
        is_acronym = span.end - span.start == 1 and first.written.isupper()
        if span.end - span.start >= _LONG_NAME or (is_acronym and len(first.stem) > 3):
            return True
        breaks = [at for at, word in enumerate(words) if word.before in BREAKS]
        before = [word.stem for word in words[max(at for at in (0, *breaks) if at <= span.start) : span.start]]
        after = words[span.end : min(at for at in (*breaks, len(words)) if at >= span.end)]
        if not before or span.start in ends_of_names:
            begins = True
        elif first.before == "space":
            begins = before[0].isdigit() or (first.stem in kinds and before[0] in self._parts)
            begins = begins and before[-1] not in _QUALIFIERS
        else:
            begins = before[-1] != "univ" if first.before == "of" else not kinds.isdisjoint(before)
        if not after or after[0].stem in self._stemmer.units or after[0].stem.isdigit():
            return begins
        if after[0].before == "and":
            return begins and any(word.stem in kinds or word.stem in self._parts for word in after)
        # In an address with no commas, the town follows at once.
        is_town = len(breaks) == 1 and bool(before) and after[0].before == "space" and after[0].stem not in kinds
        return begins and is_town

    def _is_whole_unit(self, words: Sequence[Word], span: _Span, home_edges: set[int], ends: set[int]) -> bool:
        """The Department of Physics is not named in "Department of Physics and Astronomy"."""
        first = words[span.start]
        begins = first.before != "space" or first.stem in self._parts or span.start in ends or first.written.isupper()
        if span.end == len(words) or span.end in home_edges:
            return begins
        return begins and (words[span.end].before in BREAKS or words[span.end].stem in self._parts)

    def _kind(self, words: Sequence[Word], start: int, end: int, homes: list[_Span], units: list[_Span]) -> str:
        """What a piece of an address is: home, a part of something, another institution, or unknown, as a town is."""
        stems = [word.stem for word in words[start:end]]
        if any(span.start <= start < span.end for span in homes):
            return "home"
        if any(span.start <= start < span.end for span in units):
            return "part"
        if "univ" in stems:
            return "other"
        if stems[0] in self._parts or stems[-1] in self._stemmer.units or stems[-1] in ("ctr", "building"):
            return "part"
        if words[start].before in BREAKS and len(stems) == 1 and (stems[0].isdigit() or len(stems[0]) == 1):
            return "part"  # a footnote's mark
        return "unknown" if self._stemmer.kinds.isdisjoint(stems) else "other"

    def _narrowest(self, spans: Sequence[_Span]) -> frozenset[str]:
        """Of units with one name, only one whose faculty is named too counts."""
        named = {span.unit for span in spans} - {self.roster.institution.address}
        sure = {
            span.unit
            for span in spans
            if len({other.unit for other in spans if other[:2] == span[:2]}) == 1
            or not named.isdisjoint(self.roster.above(span.unit))
        }
        return frozenset((sure & named).difference(*map(self.roster.above, sure)))


def _beginning(words: Sequence[Word]) -> tuple[str, ...]:
    return tuple([word.stem[:3] for word in words])


def _division(words: Sequence[Word]) -> Division:
    level = next((word.stem for word in (words[0], words[-1]) if word.stem in _LEVELS), "")
    return Division(level, frozenset(_beginning([word for word in words if word.stem != level])))


def _spells(words: Sequence[Word], name: _Name) -> bool:
    if len(words) != len(name.words):
        return False
    if len(words) == 1 and name.words[0].written.isupper():
        return words[0].written == name.words[0].written
    # In the name of an institution that has two words, a shorter word is another place: Univ Bern, Univ Bernardo.
    may_be_cut = len(words) > 2 or not name.is_home
    return all(
        word.stem == own.stem
        or (may_be_cut and len(word.written) > 2 and own.written.lower().startswith(word.written.lower()))
        for word, own in zip(words, name.words, strict=True)
    )


def _stands_with_home(kinds: Sequence[str], at: int, first_word: Word) -> bool:
    """Whether the unit that is this piece of an address belongs to our institution, or the address names none."""
    if "home" not in kinds:
        return "other" not in kinds
    before = next((kind for kind in reversed(kinds[:at]) if kind != "part"), None)
    after = next((kind for kind in kinds[at:] if kind != "part"), None)
    if {before, after} == {"home", "other"}:
        # Most addresses go from the part to the whole. Those of Web of Science begin with the institution.
        goes_upward = kinds[0] == "part" or first_word.before == "and"
        return (after if goes_upward else before) == "home"
    return after == "home" or (before == "home" and (kinds[0] != "part" or after is None or "other" not in kinds))
