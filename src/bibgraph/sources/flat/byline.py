"""The authors of a flat record, while values from other fields are tied to them."""

from collections import defaultdict
from collections.abc import Iterator

from bibgraph.model import names
from bibgraph.model.name_matching import name_words
from bibgraph.model.text import clean_name, fold
from bibgraph.model.work import Contributor
from bibgraph.sources.flat.record import FlatRecord


class FlatByline:
    """The authors, and what has been tied to each."""

    def __init__(self, flat: FlatRecord) -> None:
        self.flat = flat
        self.authors = [person for person in flat.people if person.role == "author"]
        self.places: defaultdict[int, list[str]] = defaultdict(list)
        self._by_family: defaultdict[str, list[int]] = defaultdict(list)

    def place_of(self, text: str) -> int | None:
        """The position of the only author whom this name fits, in either order, with given names or initials."""
        if not self._by_family:
            for place, author in enumerate(self.authors):
                self._by_family[name_key(author)[0]].append(place)
        person = names.named("author", clean_name(text) or "", self.flat.words)
        if not person:
            return None
        for family, given in _readings(person):
            if namesakes := self._by_family.get(family):
                return self._only_fitting(namesakes, given)
        return None

    def _only_fitting(self, namesakes: list[int], given: list[str]) -> int | None:
        """By the first initial. If several authors share that, by the given names, and then by all initials."""
        known = {place: _given_words(self.authors[place]) for place in namesakes}
        fitting = [place for place in namesakes if not given or _initials(known[place])[:1] == given[0][0]]
        if len(fitting) > 1:
            # "Li, YH" is Yong-Hua Li, but "Li, Y" may be Yong-Hua Li or Yan Li.
            letters = "".join(given)
            same = [place for place in fitting if "".join(known[place]) == letters]
            fitting = same or [place for place in fitting if _initials(known[place]).startswith(letters)]
        return fitting[0] if len(fitting) == 1 else None


def _readings(person: Contributor) -> Iterator[tuple[str, list[str]]]:
    """A family name and given names: as they were read, then as `Ada García López` or `Li Bo` may also be meant."""
    family, given = name_key(person)[0], _given_words(person)
    yield family, given
    words = [*given, *family.split()]
    for cut in range(min(len(words), 6)):
        yield " ".join(words[cut:]), words[:cut]
    for cut in range(1, min(len(words), 6)):
        yield " ".join(words[:cut]), words[cut:]


def _given_words(person: Contributor) -> list[str]:
    return name_words(person.given or "").split()


def _initials(words: list[str]) -> str:
    return "".join(word[0] for word in words)


def name_key(person: Contributor) -> tuple[str, str]:
    """The family name and first initial."""
    return fold(person.family or person.name or ""), fold(person.given or "")[:1]
