"""An affiliation or a funder's name, read as words, parts and places."""

import re
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from bibgraph.link.registry.lookup import COMMON, Locality, Registry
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
