"""An affiliation or a funder's name, read as words, parts and places."""

import re
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import NamedTuple

from bibgraph.link.registry.lookup import Locality, Registry
from bibgraph.link.registry.words import BREAKS, Word, stem_key

_LONGEST_PLACE = 4
# A code of a state or a country, as in "Boston, MA 02115" and "Aalborg, DK".
_CODE = re.compile(r"(?<=[ ,(])([A-Z]{2}|NSW|QLD|VIC)(?=\.?\s*(?:[,;)0-9]|$|USA|United States|Canada|Australia))")
_CODED_REGIONS = ("US", "CA", "AU", "BR")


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
    coded_areas: frozenset[str]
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
    codes = _CODE.findall(text)
    coded = frozenset(codes + [f"{country}-{code}" for code in codes for country in _CODED_REGIONS])
    sums = [0, *accumulate(map(stem_key, stems))]
    return ParsedAddress(
        words, stems, sums, parts, _places(registry, stems, parts), coded, frozenset(respelt), "|" in text, last.before
    )


def _respelt(registry: Registry, word: Word) -> str | None:
    """Another stem for a word that the registry does not have."""
    if len(word.stem) < 4 or registry.uses(word.stem) or word.stem in registry.places or word.stem[0].isdigit():
        return None
    known = registry.respelt(word.written.lower())
    return registry.stemmer.stems(known)[0] if known else None


def _places(registry: Registry, stems: tuple[str, ...], parts: list[tuple[int, int]]) -> list[NamedPlace]:
    """The longest name wins, so that New Mexico is not Mexico."""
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
    return [named._replace(stated=named.end in ends or stems[named.end].isdigit()) for named in found]
