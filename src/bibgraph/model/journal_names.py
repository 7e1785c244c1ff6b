"""Finding a journal by its name, in full or abbreviated as ISO 4 and the indexes do."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from bibgraph.model.venue_words import initials, name_key


class JournalNames:
    def __init__(self) -> None:
        self._journals: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
        self._by_initials: defaultdict[str, set[tuple[str, ...]]] = defaultdict(set)

    def add(self, journal: str, names: Iterable[str]) -> None:
        for words in map(name_key, names):
            self._journals[words].add(journal)
            self._by_initials[initials(words)].add(words)

    def find(self, name: str) -> list[str]:
        """The journals that have this name, else those that it abbreviates or writes out."""
        words = name_key(name)
        if words in self._journals:
            return sorted(self._journals[words])
        return self._fitting(
            words, lambda other: _surely_abbreviates(words, other) or _surely_abbreviates(other, words)
        )

    def in_full(self, name: str) -> list[str]:
        """The journals that this name abbreviates."""
        words = name_key(name)
        return self._fitting(words, lambda other: _surely_abbreviates(words, other))

    def _fitting(self, words: tuple[str, ...], fits: Callable[[tuple[str, ...]], bool]) -> list[str]:
        # A title of one word is never abbreviated.
        alike = self._by_initials.get(initials(words), ()) if len(words) > 1 else ()
        return sorted({journal for other in filter(fits, alike) for journal in self._journals[other]})


def _surely_abbreviates(short: tuple[str, ...], full: tuple[str, ...]) -> bool:
    pairs = list(zip(short, full, strict=True))
    # Cell Research is not short for Cellular Research: a real abbreviation leaves few long words whole.
    kept = sum(one == other and len(one) > 7 for one, other in pairs)
    return kept < sum(one != other for one, other in pairs) and all(_shortens(one, other) for one, other in pairs)


def _shortens(short: str, full: str) -> bool:
    if short == full:
        return True
    if len(full) - len(short) < 2 or not short.isalpha():
        return False
    if len(short) == 1:
        return full in ("journal", "jornal", "zeitschrift")
    return full.startswith(short) or (short, full) in (("natl", "national"), ("jpn", "japanese"), ("jpn", "japan"))
