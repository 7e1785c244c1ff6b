"""The authors of a flat record, while values from other fields are tied to them."""

from collections import defaultdict

from bibgraph.model import names
from bibgraph.model.text import clean_name, fold
from bibgraph.model.work import Contributor
from bibgraph.sources.flat.record import FlatRecord


class FlatByline:
    """The authors, and what has been tied to each."""

    def __init__(self, flat: FlatRecord) -> None:
        self.flat = flat
        self.authors = [person for person in flat.people if person.role == "author"]
        self.places: defaultdict[int, list[str]] = defaultdict(list)
        self._by_name: dict[tuple[str, str], int | None] = {}

    def place_of(self, text: str) -> int | None:
        """The position of the only author with this family name and first initial."""
        if not self._by_name:
            for place, author in enumerate(self.authors):
                self._by_name[name_key(author)] = None if name_key(author) in self._by_name else place
        person = names.named("author", clean_name(text) or "", self.flat.words)
        return self._by_name.get(name_key(person)) if person else None


def name_key(person: Contributor) -> tuple[str, str]:
    """The family name and first initial."""
    return fold(person.family or person.name or ""), fold(person.given or "")[:1]
