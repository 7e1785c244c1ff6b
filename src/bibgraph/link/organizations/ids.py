"""Which identifiers are one organisation's."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

from bibgraph.link.authorities import ORGANISATION
from bibgraph.link.chains import Step, end_of
from bibgraph.link.stage import Stage
from bibgraph.model import identifiers
from bibgraph.rdf import iris

if TYPE_CHECKING:
    from bibgraph.link.registry import Registry


class OrganizationIds:
    def __init__(self, stage: Stage, registry: "Registry | None") -> None:
        self._authorities, self._registry = stage.authorities, registry
        self._paired: defaultdict[str, set[str]] = defaultdict(set)
        for address, ror in stage.database.execute("SELECT DISTINCT address, ror FROM organization_pair"):
            self._paired[address].add(iris.ROR + ror)
        self.published: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """The identified organisations of works.ttl, with the names that they have there."""
        query = "SELECT address, name, sum(works) FROM identified_organization GROUP BY address, name"
        for address, name, works in stage.database.execute(query):
            self.published[address].update({name: works} if name else {})
        self._steps: dict[str, Step | None] = {}

    def step(self, address: str) -> Step | None:
        """The better identifier that this one leads to, and how that is known."""
        if address not in self._steps:
            self._steps[address] = self._step(address)
        return self._steps[address]

    def final(self, address: str) -> str:
        """The node that stands for the organisation."""
        return end_of(address, self.step)

    def _step(self, address: str) -> Step | None:
        if (targets := self._authorities.targets(ORGANISATION, address)) is not None:
            return Step(targets[0], "authority") if targets else None
        if len(paired := self._paired.get(address, ())) == 1:
            return Step(min(paired), "identifier")
        doi = identifiers.doi(address) if self._registry else None
        found = self._registry.by_funder_doi(doi) if self._registry and doi else None
        return Step(iris.ROR + found.ror, "identifier") if found else None
