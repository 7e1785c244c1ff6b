"""Reads an affiliation or a funder's name as words, parts and places, and finds the registry's names that fit it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from rapidfuzz.distance import OSA

from bibgraph.link.registry.index import LONGEST_NAME
from bibgraph.link.registry.lookup import COMMON, Locality, RegisteredName, Registry
from bibgraph.link.registry.words import BREAKS, Word, stem_key

_LONGEST_PLACE = 4
# A code of a state or a country, as in "Boston, MA 02115" and "Aalborg, DK".
_CODE = re.compile(
    r"(?<=[ ,(])([A-Z]{2}|NSW|QLD|VIC|TAS|ACT)"
    r"(?=\.?\s*(?:[,;)]|[0-9]{4}|$|[A-Z][0-9][A-Z]|USA|United States|Canada|Australia))"
)
_CODED_REGIONS = ("US", "CA", "AU", "BR")
# The postcodes whose form belongs to one country.
_POSTCODE = re.compile(
    r"\b(?:(?P<GB>[A-Z]{1,2})[0-9][0-9A-Z]? [0-9][A-Z]{2}|(?P<CA>[A-Z])[0-9][A-Z] ?[0-9][A-Z][0-9])\b"
)
_LONGEST_TOWN = 3


class NamedPlace(NamedTuple):
    start: int
    end: int
    stems: str
    place: Locality
    stated: bool
    """True if it ends a part, or a place or number follows. Otherwise it is more likely part of a name."""


@dataclass(frozen=True)
class ParsedAddress:
    words: list[Word]
    stems: tuple[str, ...]
    sums: list[int]
    """The key of the words from `start` to `end` is `sums[end] - sums[start]`."""
    parts: list[tuple[int, int]]
    """The runs of words between punctuation."""
    places: list[NamedPlace]
    towns: list[int]
    """Where a city starts, or a short part that may be a town which the registry does not know."""
    respelt: frozenset[int]
    is_hierarchy: bool
    """Some publishers write a funder as "HHS | NIH | National Cancer Institute"."""
    ending: str
    """What follows the last word: "comma" or "legal form"."""

    def written(self, start: int, end: int) -> str:
        return " ".join([word.written for word in self.words[start:end]])


def read_address(registry: Registry, text: str) -> ParsedAddress:
    # A last word is added to learn what follows the real one.
    *words, last = registry.stemmer.words(f"{text} , end")
    respelt = set()
    for at, word in enumerate(words):
        if stem := _respelt(registry, word):
            words[at] = word._replace(stem=stem)
            respelt.add(at)
    stems = tuple(word.stem for word in words)
    parts = list(pairwise([*(at for at, word in enumerate(words) if word.before in BREAKS), len(words)]))
    places = _places(registry, words, parts)
    codes = {code.start: code for code in _codes(registry, text, words, places)}
    places = [*(_before_code(named, codes.get(named.end)) for named in places), *codes.values()]
    towns = _towns(registry, words, parts, places)
    sums = [0, *accumulate(map(stem_key, stems))]
    return ParsedAddress(words, stems, sums, parts, places, towns, frozenset(respelt), "|" in text, last.before)


def _respelt(registry: Registry, word: Word) -> str | None:
    """Another stem for a word that the registry does not have."""
    if len(word.stem) < 4 or registry.uses(word.stem) or word.stem in registry.places or word.stem[0].isdigit():
        return None
    known = registry.respelt(word.written.lower())
    return registry.stemmer.stems(known)[0] if known else None


def _places(registry: Registry, words: list[Word], parts: list[tuple[int, int]]) -> list[NamedPlace]:
    """The longest name wins, so that New Mexico is not Mexico."""
    stems = [word.stem for word in words]
    found: list[NamedPlace] = []
    for start, part_end in parts:
        while start < part_end:
            for end in range(min(part_end, start + _LONGEST_PLACE), start, -1):
                name = " ".join(stems[start:end])
                if place := registry.places.get(name):
                    found.append(NamedPlace(start, end, name, place, stated=False))
                    start = end - 1
                    break
            start += 1
    ends = {end for _, end in parts} | {named.start for named in found}
    ends.update(at for at, word in enumerate(words) if word.stem.isdigit() or _is_like_a_code(word.written))
    return [named._replace(stated=named.end in ends) for named in found]


def _is_like_a_code(written: str) -> bool:
    return len(written) == 2 and written.isupper()


def _codes(registry: Registry, text: str, words: list[Word], places: list[NamedPlace]) -> list[NamedPlace]:
    """Codes and postcodes, as places. DE is Germany after Hamburg, and Delaware after Newark."""
    meanings = {
        code: registry.areas.intersection([code, *(f"{country}-{code}" for country in _CODED_REGIONS)])
        for code in _CODE.findall(text)
    }
    meanings |= {match[match.lastgroup or 0]: frozenset([match.lastgroup or ""]) for match in _POSTCODE.finditer(text)}
    nearby = {area for named in places for area in named.place.areas}
    found = []
    for at, word in enumerate(words if meanings else ()):
        areas = meanings.get(word.written, frozenset())
        confirmed = {area for area in areas if area[:2] in nearby}
        if likely := confirmed or {area for area in areas if not area.startswith("BR-")}:
            kind = "country" if confirmed == {word.written} and at == len(words) - 1 else "code"
            locality = Locality(kind, frozenset(likely | {area[:2] for area in likely}))
            found.append(NamedPlace(at, at + 1, word.stem, locality, stated=True))
    return found


def _before_code(named: NamedPlace, code: NamedPlace | None) -> NamedPlace:
    """A state's name before another state's code is a town, as in "Indiana, PA" and "Washington, DC"."""
    states = {area for area in code.place.areas if "-" in area} if code else set()
    if code and states and named.place.kind == "region" and states.isdisjoint(named.place.areas):
        return named._replace(place=Locality("city", code.place.areas))
    return named


def _towns(registry: Registry, words: list[Word], parts: list[tuple[int, int]], places: list[NamedPlace]) -> list[int]:
    towns = [named.start for named in places if named.stated and named.place.kind == "city"]
    in_places = {at for named in places for at in range(named.start, named.end)}
    stemmer = registry.stemmer
    for start, end in parts[1:]:
        rest = [words[at] for at in range(start, end) if at not in in_places and words[at].stem.isalpha()]
        if len(rest) > _LONGEST_TOWN or any(word.stem in stemmer.kinds or word.stem in stemmer.units for word in rest):
            continue
        is_acronym = len(rest) == 1 and rest[0].written[-1].isupper() and len(rest[0].written) < 7
        if not is_acronym and any(len(word.stem) > 2 and registry.uses(word.stem) <= COMMON for word in rest):
            towns.append(start)
    return towns


SAME = "same"
_MOST_BEFORE_PLACE = 6


class Candidate(NamedTuple):
    start: int
    end: int
    name: RegisteredName
    way: str
    """How the words differ from the name, if they do."""
    odd: str = ""
    """The stems that are missing or added."""

    def overlaps(self, other: "Candidate") -> bool:
        return self.start < other.end and other.start < self.end

    def covers(self, start: int, end: int) -> bool:
        return self.start <= start and end <= self.end


def find_candidates(registry: Registry, address: ParsedAddress) -> list[Candidate]:
    found = list(_whole_names(registry, address))
    found = [candidate for candidate in found if not _straddles(registry, address, candidate, found)]
    same = [candidate for candidate in found if candidate.way == SAME]
    found = [candidate for candidate in found if candidate.way == SAME or _may_reorder(address, candidate, same)]
    found += _with_place(registry, address, same)
    found += _schools(registry, address)
    runs = _runs(registry, address)
    # "Washington University Medical School" holds the words of the University of Washington, and is in St. Louis.
    for start, end in sorted({candidate[:2] for candidate in found if candidate.way == "reordered"}.difference(runs)):
        found += _completed(registry, address, start, end, places_only=True)
    for start, end in runs:
        covering = [candidate for candidate in same if candidate.covers(start, end)]
        if all(candidate.start == start and candidate.end == end for candidate in covering):
            found += _completed(registry, address, start, end, places_only=bool(covering))
        if not covering and address.stems[start] not in registry.stemmer.units:
            found += _with_odd_word(registry, address, start, end)
    # Of an organisation's names that fit the same words, the closest is enough.
    best: dict[tuple[int, int, str], Candidate] = {}
    for candidate in sorted(found, key=lambda each: _distance(address, each)):
        best.setdefault((candidate.start, candidate.end, candidate.name.ror), candidate)
    return list(best.values())


def _distance(address: ParsedAddress, candidate: Candidate) -> tuple[bool, int]:
    written = address.written(candidate.start, candidate.end)
    return candidate.way != SAME, OSA.distance(written.lower(), candidate.name.written.lower())


def _runs(registry: Registry, address: ParsedAddress) -> list[tuple[int, int]]:
    """Each part, also without the numbers, places and words for a grant at its ends."""
    runs = []
    place_starts = {place.end: place.start for place in address.places}
    countries = {place.start: place.end for place in address.places if place.place.kind == "country"}
    for start, end in address.parts:
        while start < end and (address.stems[start].isdigit() or len(address.stems[start]) == 1):
            start += 1
        runs += [(start, end), (countries.get(start, end), end)]
        while end > start:
            last = address.stems[end - 1]
            if not (last.isdigit() or end in place_starts or last in registry.stemmer.grants):
                break
            end = place_starts.get(end, end - 1)
            runs.append((start, end))
    places = {place[:2] for place in address.places}
    return [(start, end) for start, end in runs if 1 < end - start <= LONGEST_NAME and (start, end) not in places]


def _whole_names(registry: Registry, address: ParsedAddress) -> Iterator[Candidate]:
    keys, sums = registry.keys, address.sums
    for start, first in enumerate(sums):
        for end, last in enumerate(sums[start + 1 : start + 1 + LONGEST_NAME], start + 1):
            if last - first not in keys:
                continue
            stems = address.stems[start:end]
            written = address.written(start, end)
            for name in registry.names(last - first):
                if _may_be(name, written, is_whole_text=len(stems) == len(address.stems)):
                    yield Candidate(start, end, name, SAME if name.stems == stems else "reordered")


def _may_be(name: RegisteredName, written: str, is_whole_text: bool) -> bool:
    """An acronym must be written as one, and a single word as the registry writes it."""
    if name.kind != "acronym" and len(name.stems) > 1:
        return True
    if name.kind == "acronym" and not is_whole_text:
        return written in (name.written, name.written.upper()) and len(written) > 2
    return written.lower() == name.written.lower()


def _straddles(registry: Registry, address: ParsedAddress, candidate: Candidate, found: list[Candidate]) -> bool:
    """Whether it is the last words of one part, and then a part that names an organisation by itself."""
    if address.words[candidate.start].before != "of":
        return False
    return any(
        candidate.start < other.start < other.end == candidate.end
        and other[:2] in address.parts
        and registry.stemmer.kinds.intersection(other.name.stems)
        for other in found
    )


def _may_reorder(address: ParsedAddress, candidate: Candidate, same: list[Candidate]) -> bool:
    """Tokyo University of Science is not in "Faculty of Science, University of Tokyo"."""
    start, end = candidate[:2]
    parts = [(first, last) for first, last in address.parts if first < end and start < last]
    names = [other for other in same if len(other.name.stems) > 1 and other.overlaps(candidate)]
    if len(parts) > 1:
        spans = {other[:2] for other in names if other.name.ror != candidate.name.ror}
        return (parts[0][0], parts[-1][1]) == (start, end) and not spans.issuperset(parts)
    # A name that runs on into the town, as in "York University, York", is no rival to the words before the comma.
    rivals = [other for other in names if other.end <= parts[0][1] or (start, end) != parts[0]]
    return all(candidate.covers(other.start, other.end) for other in rivals)


def _with_place(registry: Registry, address: ParsedAddress, same: list[Candidate]) -> Iterator[Candidate]:
    """As in "University of California, Department of Physics, San Diego"."""
    sums, keys = address.sums, registry.keys
    names = [candidate for candidate in same if len(candidate.name.stems) > 1]
    runs = {(name.start, name.end) for name in names if _may_end(registry, address, name.end)}
    # In "Balgrist University Hospital, University of Zurich", Zurich is part of a name.
    institutions = [name for name in names if registry.stemmer.kinds.intersection(name.name.stems)]
    free = [
        place
        for place in address.places
        if place.stated and place.place.kind != "code" and not any(name.covers(*place[:2]) for name in institutions)
    ]
    for start, end in address.parts:
        if registry.stemmer.kinds.intersection(address.stems[start:end]):
            lasts = range(start + 2, min(end, start + _MOST_BEFORE_PLACE) + 1)
            runs.update((start, last) for last in lasts if _may_end(registry, address, last))
    for start, end in sorted(runs):
        run = " ".join(address.stems[start:end])
        for place in free:
            key = sums[end] - sums[start] + sums[place.end] - sums[place.start]
            if key in keys and (place.start > end or place.end < start):
                for name in registry.names(key):
                    if place.stems not in run and run in " ".join(name.stems):
                        yield Candidate(start, end, name, "place apart", place.stems)


def _may_end(registry: Registry, address: ParsedAddress, at: int) -> bool:
    """Whether a name may end before this word: at punctuation, a number, a place or the name of a unit."""
    if any(at == end for _, end in address.parts) or any(at == place.start for place in address.places):
        return True
    stemmer = registry.stemmer
    return any(stem.isdigit() or stem in stemmer.units or stem in stemmer.kinds for stem in address.stems[at : at + 2])


def _schools(registry: Registry, address: ParsedAddress) -> Iterator[Candidate]:
    """Yale School of Medicine is part of Yale University. Few other schools with a city's name are."""
    for start, part_end in address.parts:
        for end in range(start + 1, min(start + 3, part_end - 1)):
            rest = address.stems[end : min(end + 3, part_end)]
            if "school" not in rest or registry.stemmer.kinds.intersection(address.stems[start:end] + rest):
                continue
            if "med" in rest or " ".join(address.stems[start:end]) not in registry.places:
                for name in registry.names(address.sums[end] - address.sums[start] + stem_key("univ")):
                    last = part_end if part_end - end <= 4 else end + rest.index("school") + 1
                    yield Candidate(start, last, name, "school of")


def _completed(
    registry: Registry, address: ParsedAddress, start: int, end: int, places_only: bool
) -> Iterator[Candidate]:
    """The names that have one more word, or a place."""
    for name, left_out in registry.longer_names(address.sums[end] - address.sums[start]):
        if place := registry.places.get(left_out):
            yield Candidate(
                start, end, name, "country missing" if place.kind == "country" else "place missing", left_out
            )
        elif not places_only:
            yield Candidate(start, end, name, "word missing", left_out)


def _with_odd_word(registry: Registry, address: ParsedAddress, start: int, end: int) -> Iterator[Candidate]:
    sums = address.sums
    for at in range(start, end):
        rest = sums[end] - sums[start] - (sums[at + 1] - sums[at])
        if start < at < end - 1 and rest in registry.keys:
            for name in registry.names(rest):
                yield Candidate(start, end, name, "word added", address.stems[at])
        if end - start > 2:
            for name, left_out in registry.longer_names(rest):
                if _alike(address.words[at].written.lower(), left_out, name):
                    yield Candidate(start, end, name, "word changed", left_out)


def _alike(word: str, stem: str, name: RegisteredName) -> bool:
    """Whether a word is a misspelling or an abbreviation of the name's word with this stem."""
    if stem not in name.stems:
        return False
    other = name.written.lower().split()[name.stems.index(stem)]
    shorter = min(len(word), len(other))
    return word[:shorter] == other[:shorter] or (word[0] == other[0] and OSA.distance(word, other) <= shorter // 5)
