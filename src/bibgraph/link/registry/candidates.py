"""Finds the registry's names that some run of an address's words could be."""

from collections.abc import Iterator
from typing import NamedTuple

from bibgraph.link.registry.address import Address
from bibgraph.link.registry.index import LONGEST_NAME
from bibgraph.link.registry.lookup import RegisteredName, Registry


class Candidate(NamedTuple):
    start: int
    end: int
    name: RegisteredName
    way: str
    """How the words differ from the name: "same", "reordered", "place apart", "word missing" or "word added"."""
    namesakes: int
    odd_stem: str = ""
    """The word that is missing or added."""


def find_candidates(registry: Registry, address: Address) -> list[Candidate]:
    found = list(_whole_names(registry, address))
    same = {(candidate.start, candidate.end) for candidate in found if candidate.way == "same"}
    runs = [run for run in _runs(address) if 1 < run[1] - run[0] <= LONGEST_NAME]
    for start, end in sorted({*runs, *same}):
        found += _with_place(registry, address, start, end)
    for start, end in runs:
        if not any(first <= start and end <= last for first, last in same):
            found += _one_word_off(registry, address, start, end)
    return found


def _runs(address: Address) -> list[tuple[int, int]]:
    """Each part, also without the numbers and places that end it."""
    runs = []
    place_starts = {place.end: place.start for place in address.places}
    for start, end in address.parts:
        while start < end and address.stems[start].isdigit():
            start += 1
        runs.append((start, end))
        while end > start and address.words[end - 1].before == "space":
            if not address.stems[end - 1].isdigit() and end not in place_starts:
                break
            end = place_starts.get(end, end - 1)
            runs.append((start, end))
    return runs


def _whole_names(registry: Registry, address: Address) -> Iterator[Candidate]:
    keys, sums = registry.keys, address.sums
    for start, first in enumerate(sums):
        for end, last in enumerate(sums[start + 1 : start + 1 + LONGEST_NAME], start + 1):
            if last - first not in keys:
                continue
            stems = address.stems[start:end]
            names = [name for name in registry.names(last - first) if _may_be(name, address, start, end)]
            count = _count([name for name in names if name.stems == stems]) or _count(names)
            for name in names:
                yield Candidate(start, end, name, "same" if name.stems == stems else "reordered", count)


def _may_be(name: RegisteredName, address: Address, start: int, end: int) -> bool:
    """An acronym must be written as one, and a single word as the registry writes it."""
    if name.kind != "acronym" and len(name.stems) > 1:
        return True
    written = " ".join(word.written for word in address.words[start:end])
    if name.kind == "acronym" and len(address.words) > end - start:
        return written in (name.written, name.written.upper()) and len(written) > 2
    return written.lower() == name.written.lower()


def _with_place(registry: Registry, address: Address, start: int, end: int) -> Iterator[Candidate]:
    """As in "University of California, Department of Physics, San Diego"."""
    sums = address.sums
    for place in address.places:
        key = sums[end] - sums[start] + sums[place.end] - sums[place.start]
        if key in registry.keys and end - start > 1 and (place.start > end or place.end < start):
            names = registry.names(key)
            for name in names:
                yield Candidate(start, end, name, "place apart", _count(names))


def _one_word_off(registry: Registry, address: Address, start: int, end: int) -> Iterator[Candidate]:
    sums, stems = address.sums, address.stems[start:end]
    key = sums[end] - sums[start]
    names = registry.longer_names(key)
    for name in names:
        missing = next((stem for stem in name.stems if name.stems.count(stem) > stems.count(stem)), "")
        yield Candidate(start, end, name, "word missing", _count(names), missing)
    for at in range(start + 1, end - 1):
        rest = key - (sums[at + 1] - sums[at])
        if rest in registry.keys:
            names = registry.names(rest)
            for name in names:
                yield Candidate(start, end, name, "word added", _count(names), address.stems[at])


def _count(names: list[RegisteredName]) -> int:
    return len({name.ror for name in names})
