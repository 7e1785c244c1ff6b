"""The addresses of the people whom corrections hide. moved.ttl must not name them."""

from collections.abc import Sequence

from bibgraph.corrections.hidden_people import HiddenPerson, is_surely, may_be
from bibgraph.corrections.row import Correction
from bibgraph.rdf import iris
from bibgraph.rdf.reader.works import PublishedWork


class HiddenAddresses:
    def __init__(self, rows: Sequence[Correction]) -> None:
        self.people: list[HiddenPerson] = [row.values["person"] for row in rows if row.action == "hide"]
        self._addresses = {iris.ORCID + person.orcid for person in self.people if person.orcid}
        for person in self.people:
            self._addresses.update(filter(None, map(iris.person_address, person.profiles)))

    def learn(self, published: PublishedWork, base: str) -> None:
        """A row may give only a name, and the last publication the ids that went with it."""
        for person in published.work.contributors:
            if any(is_surely(hidden, person) or may_be(hidden, person) for hidden in self.people):
                ids = [person.orcid and iris.ORCID + person.orcid, *map(iris.person_address, person.same_as)]
                self._addresses.update(iri.removeprefix(base) for iri in (*ids, *published.targets_of(person)) if iri)

    def __contains__(self, address: str) -> bool:
        return address in self._addresses
