"""The organisations that works and links lead to: names, a country, types, parents and related ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from bibgraph.link.organizations.ids import OrganizationIds
from bibgraph.link.stage import Stage
from bibgraph.link.votes import commonest
from bibgraph.model.work import OrganizationProfile
from bibgraph.rdf import iris

if TYPE_CHECKING:
    from bibgraph.link.registry import Registry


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
            parents=_others(ids, address, standing.parents),
            related=sorted(related[address]),
        )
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
