"""The addresses of the people whom corrections hide. moved.ttl must not name them."""

from collections.abc import Sequence

from bibgraph.corrections.hidden_people import HiddenPeople
from bibgraph.corrections.row import Correction
from bibgraph.rdf import iris
from bibgraph.rdf.moves import Move
from bibgraph.rdf.reader.works import PublishedWork


class HiddenAddresses:
    def __init__(self, rows: Sequence[Correction]) -> None:
        self._hidden = HiddenPeople(rows)
        self.people = self._hidden.people
        self._addresses = {iris.ORCID + person.orcid for person in self.people if person.orcid}
        self._has_row_without_orcid = not all(person.orcid for person in self.people)
        for person in self.people:
            self._addresses.update(filter(None, map(iris.person_address, person.profiles)))

    def learn(self, published: PublishedWork, base: str) -> None:
        """A row may give only a name, and the last publication the ids that went with it."""
        for person in published.work.contributors:
            if self._hidden and person in self._hidden:
                ids = [person.orcid and iris.ORCID + person.orcid, *map(iris.person_address, person.same_as)]
                self._addresses.update(iri.removeprefix(base) for iri in (*ids, *published.targets_of(person)) if iri)

    def may_reveal(self, move: Move) -> bool:
        """A row without an ORCID may mean any person who has left, since moved.ttl has no names."""
        if self._has_row_without_orcid and not move.successor and iris.kind_at(move.page) == "person":
            return True
        return not self._addresses.isdisjoint((move.address, move.last_known))
