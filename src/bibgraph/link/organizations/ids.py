"""Which identifiers are one organisation's."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from bibgraph.link.authorities import ORGANISATION
from bibgraph.link.chains import Step, end_of
from bibgraph.link.stage import Stage
from bibgraph.link.votes import commonest
from bibgraph.model import identifiers
from bibgraph.rdf import iris

if TYPE_CHECKING:
    from bibgraph.link.registry import Registry
    from bibgraph.link.registry.dump import RegisteredOrganization


class OrganizationIds:
    def __init__(self, stage: Stage, registry: "Registry | None") -> None:
        self._authorities, self._registry = stage.authorities, registry
        self._paired: defaultdict[str, set[str]] = defaultdict(set)
        for address, ror in stage.database.execute("SELECT DISTINCT address, ror FROM organization_pair"):
            self._paired[address].add(iris.ROR + ror)
        self.published: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """The identified organisations of works.ttl, with the names that they have there."""
        self.works: Counter[str] = Counter()
        query = "SELECT address, name, sum(works) FROM identified_organization GROUP BY address, name"
        for address, name, works in stage.database.execute(query):
            self.published[address].update({name: works} if name else {})
            self.works[address] += works
        self.doubted: dict[str, RegisteredOrganization] = {}
        """Funder DOIs that the registry lists under an organisation which they may not be."""
        self._steps: dict[str, Step | None] = {}

    def step(self, address: str) -> Step | None:
        """The better identifier that this one leads to, and how that is known."""
        if address not in self._steps:
            self._steps[address] = self._step(address)
        return self._steps[address]

    def final(self, address: str) -> str:
        """The node that stands for the organisation."""
        return end_of(address, self.step)

    def openalex_ids(self) -> dict[str, list[str]]:
        """The OpenAlex ids that lead to each organisation. works.ttl has none beside a ROR id."""
        found = defaultdict(list)
        for address in sorted(self._paired):
            if address.startswith(iris.OPENALEX) and (end := self.final(address)) != address:
                found[end].append(address)
        return found

    def _step(self, address: str) -> Step | None:
        if (targets := self._authorities.targets(ORGANISATION, address)) is not None:
            return Step(targets[0], "authority") if targets else None
        if self._registry and address.startswith(iris.ROR):
            record = self._registry.organization(address)
            return Step(iris.ROR + record.successor, "identifier") if record and record.successor else None
        paired = self._paired.get(address, ())
        target = min(paired) if len(paired) == 1 else None
        doi = identifiers.doi(address) if self._registry else None
        if self._registry and doi and (found := self._registry.by_funder_doi(doi)):
            listing = iris.ROR + found.ror
            name = commonest(self.published.get(address, Counter()))
            if self._registry.is_same_funder(doi, name):
                target = target or listing
            elif target in (None, listing):  # OpenAlex takes its pairs from the same list
                self.doubted[address] = found
                return None
        return Step(target, "identifier") if target else None
