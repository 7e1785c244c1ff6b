"""Which identifiers are one organisation's, and what links.ttl says of it: names, country, types and parents."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from bibgraph.link.authorities import ORGANISATION
from bibgraph.link.choices import Step, commonest, end_of
from bibgraph.link.stage import Stage
from bibgraph.model import identifiers
from bibgraph.model.work import OrganizationProfile
from bibgraph.rdf import iris

if TYPE_CHECKING:
    from bibgraph.link.registry.index import RegisteredOrganization
    from bibgraph.link.registry.lookup import Registry


class OrganizationIds:
    def __init__(self, stage: Stage, registry: "Registry | None") -> None:
        self._authorities, self._registry = stage.authorities, registry
        self._units = stage.home.roster.units if stage.home else {}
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
        if address in self._units:
            return None  # units.csv has chosen its node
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


class _Standing(NamedTuple):
    name: str | None = None
    country: str | None = None
    types: Sequence[str] = ()
    parents: Sequence[str] = ()  # ROR ids
    related: Sequence[str] = ()  # ROR ids
    registered_names: Sequence[str] = ()  # the registry's display name and acronyms


def describe_organizations(
    stage: Stage, ids: OrganizationIds, registry: "Registry | None", called: Mapping[str, Counter[str]]
) -> None:
    """`called` has each organisation that is reached, with the strings that lead to it. Ancestors are added."""
    from_records = _from_records(stage)
    standings: dict[str, _Standing] = {}
    waiting = list(called)
    while waiting:
        if (address := waiting.pop()) not in standings:
            standings[address] = _standing(address.removeprefix(iris.ROR), registry, from_records)
            waiting += _others(ids, address, standings[address].parents)
    parents = {address: _others(ids, address, standing.parents) for address, standing in standings.items()}
    units = stage.home.roster.units if stage.home else {}
    if stage.home:
        # The registry may put a unit elsewhere, but a work counts for our units only as units.csv has them.
        for address, unit in units.items():
            parents[address] = [unit.parent] if unit.parent else [p for p in parents[address] if p not in units]
        stage.home.add_organizations({address: [ids.final(address)] for address in ids.published} | parents)
    related = defaultdict(set)
    for address, standing in standings.items():
        for other in filter(standings.__contains__, _others(ids, address, standing.related)):
            related[address].add(other)
            related[other].add(address)
    openalex_ids = ids.openalex_ids()
    for address, standing in standings.items():
        name = stage.authorities.names.get(address) or standing.name or commonest(called.get(address, Counter()))
        if address not in ids.published:
            stage.declare("organization", address, name)
        lacks_name = address in ids.published and not ids.published[address]
        text = stage.writer.organization(
            address,
            name=name if lacks_name else None,
            other_names=sorted(set(standing.registered_names).difference(ids.published.get(address) or [name])),
            same_as=openalex_ids.get(address, ()),
            country=standing.country,
            types=standing.types,
            parents=parents[address],
            related=sorted(related[address]),
        )
        if stage.home and address in units:
            text += stage.writer.unit(address, units[address].id, stage.home.names[address], units[address].parent)
        stage.describe(address, text)


def _others(ids: OrganizationIds, address: str, rors: Iterable[str]) -> list[str]:
    return sorted({ids.final(iris.ROR + ror) for ror in rors} - {address})


def _standing(ror: str, registry: "Registry | None", from_records: Mapping[str, _Standing]) -> _Standing:
    known = from_records.get(ror, _Standing())
    if not (found := registry.organization(ror) if registry and "/" not in ror else None):
        return known
    return _Standing(
        found.name,
        found.country or known.country,
        sorted(found.types) or known.types,
        found.parents or known.parents,
        found.related,
        (found.name, *found.acronyms),
    )


def _from_records(stage: Stage) -> dict[str, _Standing]:
    decode = msgspec.msgpack.Decoder(OrganizationProfile).decode
    profiles = [decode(row[0]) for row in stage.database.execute("SELECT DISTINCT profile FROM organization_profile")]
    rors = {profile.openalex: profile.ror for profile in sorted(profiles, key=lambda profile: profile.ror)}
    by_ror, above = defaultdict(list), defaultdict[str, set[str]](set)
    for profile in profiles:
        by_ror[profile.ror].append(profile)
        above[profile.ror] |= {rors[found] for found in profile.lineage if found in rors} - {profile.ror}
    return {
        ror: _Standing(
            commonest(Counter(profile.name for profile in same if profile.name)),
            commonest(Counter(profile.country for profile in same if profile.country)),
            sorted({profile.type for profile in same if profile.type}),
            _nearest(above[ror], above),
        )
        for ror, same in by_ror.items()
    }


def _nearest(ancestors: set[str], above: Mapping[str, Iterable[str]]) -> list[str]:
    """OpenAlex lists all ancestors, in no order. A parent is one that is above none of the others."""
    return sorted(ancestors.difference(*(above[ancestor] for ancestor in ancestors)))
