"""The organisations that works and links lead to: a name, a country, types and parents."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from bibgraph.link.organizations.ids import OrganizationIds
from bibgraph.link.stage import Stage
from bibgraph.model.work import OrganizationProfile
from bibgraph.rdf import iris

if TYPE_CHECKING:
    from bibgraph.link.registry import Registry


class _Standing(NamedTuple):
    name: str | None = None
    country: str | None = None
    types: Sequence[str] = ()
    parents: Sequence[str] = ()  # ROR ids


def describe_organizations(
    stage: Stage, ids: OrganizationIds, registry: "Registry | None", called: Mapping[str, Counter[str]]
) -> None:
    """`called` has each organisation that is reached, with the strings that lead to it. Ancestors are added."""
    from_records = _from_records(stage)
    waiting, seen = list(called), set(called)
    while waiting:
        address = waiting.pop()
        standing = _standing(address.removeprefix(iris.ROR), registry, from_records)
        parents = sorted({ids.final(iris.ROR + ror) for ror in standing.parents} - {address})
        waiting += set(parents) - seen
        seen.update(parents)
        name = stage.authorities.names.get(address) or standing.name or _commonest(called.get(address, Counter()))
        if address not in ids.published:
            stage.declare("organization", address, name)
        lacks_name = address in ids.published and not ids.published[address]
        text = stage.writer.organization(address, name if lacks_name else None, *standing[1:3], parents)
        stage.describe(address, text)


def _standing(ror: str, registry: "Registry | None", from_records: Mapping[str, _Standing]) -> _Standing:
    known = from_records.get(ror, _Standing())
    if not (found := registry.organization(ror) if registry and "/" not in ror else None):
        return known
    return _Standing(
        found.name, found.country or known.country, sorted(found.types) or known.types, found.parents or known.parents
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
            _commonest(Counter(profile.name for profile in same if profile.name)),
            _commonest(Counter(profile.country for profile in same if profile.country)),
            sorted({profile.type for profile in same if profile.type}),
            _nearest(above[ror], above),
        )
        for ror, same in by_ror.items()
    }


def _nearest(ancestors: set[str], above: Mapping[str, Iterable[str]]) -> list[str]:
    """OpenAlex lists all ancestors, in no order. A parent is one that is above none of the others."""
    return sorted(ancestors.difference(*(above[ancestor] for ancestor in ancestors)))


def _commonest(votes: Counter[str]) -> str | None:
    return min(votes, key=lambda value: (-votes[value], value), default=None)
