"""What each distinct string stands for: by authorities.csv, else by the collection, else by the registry."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from bibgraph.link.authorities import ORGANISATION
from bibgraph.link.organizations.facts import AFFILIATION
from bibgraph.link.organizations.ids import OrganizationIds
from bibgraph.link.stage import Stage
from bibgraph.model.iso_codes import country_name
from bibgraph.rdf import iris
from bibgraph.system.memos import Memos, Recall
from bibgraph.system.workers import batched

if TYPE_CHECKING:
    from bibgraph.link.registry import Registry

_BATCH = 250
# One slip among many records is not split evidence.
_AGREEMENT = 0.9
# Every university has a Department of Physics, and every country a Ministry of Health.
_UNIT = re.compile(
    r"(?:the |graduate |(?:state )?key )?(?:departments?|dept|departamento|dipartimento|division|faculty|school|"
    r"college|ministry|ministerio|institute|laboratory|cent(?:er|re)|section|office)(?: \w+){0,6}"
)
_GENERIC = re.compile(
    r"(?:(?:and|center|centre|city|college|council|foundation|fund|general|hospital|independent|institute|medical|"
    r"national|none|of|private|research|researcher|scholar|school|state|the|university)(?: |$))+"
)


class Verdict(NamedTuple):
    key: str
    role: str
    text: str  # its commonest spelling
    works: int
    targets: tuple[str, ...] = ()
    method: str | None = None  # `authority` without targets means that it must not be linked
    guess: str | None = None
    doubt: str | None = None
    is_split: bool = False


def verdicts(stage: Stage, ids: OrganizationIds, registry: "Registry | None") -> Iterator[Verdict]:
    database = stage.database
    database.executescript(
        """CREATE INDEX organizations.by_text ON organization_text (key);
        CREATE TABLE organization_string AS SELECT key, role, text, works FROM (
            SELECT key, role, text, sum(count(DISTINCT page)) OVER same AS works,
                row_number() OVER (same ORDER BY count(DISTINCT page) DESC, text) AS place
            FROM named_organization GROUP BY key, role, text WINDOW same AS (PARTITION BY key, role)
        ) WHERE place = 1"""
    )
    found = (_from_here(stage, ids, Verdict(*row)) for row in database.execute("SELECT * FROM organization_string"))
    if not registry:
        yield from found
        return
    done, (total,) = 0, database.execute("SELECT count(*) FROM organization_string").fetchone()
    for batch in stage.runner.map(partial(_from_registry, registry, stage.memos), batched(found, lambda _: 1, _BATCH)):
        yield from batch
        done += len(batch)
        stage.progress("Matching organisations", "names", done, total)


def _from_here(stage: Stage, ids: OrganizationIds, verdict: Verdict) -> Verdict:
    if (targets := stage.authorities.targets(ORGANISATION, verdict.key)) is not None:
        return verdict._replace(targets=targets, method="authority")
    votes: Counter[tuple[str, ...]] = Counter()
    query = "SELECT addresses, works FROM organization_text WHERE key = ?"
    for addresses, works in stage.database.execute(query, (verdict.key,)):
        votes[tuple(sorted({ids.final(address) for address in addresses.split()}))] += works
    if not votes:
        return verdict
    best = min(votes, key=lambda targets: (-votes[targets], targets))
    if votes[best] < _AGREEMENT * votes.total():
        doubt = "other records give this name different ids"
        return verdict._replace(guess="; ".join(best), doubt=doubt, is_split=True)
    if _is_generic(verdict):
        return verdict._replace(guess="; ".join(best), doubt="another record gives this id, but many share the name")
    return verdict._replace(targets=best, method="collection")


def _is_generic(verdict: Verdict) -> bool:
    names_its_owner = "," in verdict.text or "univ" in verdict.key
    return bool(_GENERIC.fullmatch(verdict.key) or (_UNIT.fullmatch(verdict.key) and not names_its_owner))


def _from_registry(registry: "Registry", memos: Memos, batch: Sequence[Verdict]) -> list[Verdict]:
    with memos.opened("registry", registry.name) as recall:
        return [verdict if verdict.method else _matched(registry, recall, verdict) for verdict in batch]


def _matched(registry: "Registry", recall: Recall, verdict: Verdict) -> Verdict:
    from bibgraph.link.registry import RegistryMatch, match_affiliation, match_funder

    if memo := recall.get(key := recall.key(verdict.role, verdict.text)):
        match = msgspec.msgpack.decode(memo, type=RegistryMatch)
    else:
        match = (match_affiliation if verdict.role == AFFILIATION else match_funder)(registry, verdict.text)
        recall.put(key, match)
    if match.rors and not verdict.is_split:
        return verdict._replace(targets=tuple(iris.ROR + ror for ror in match.rors), method="registry")
    if match.guess and not verdict.guess:
        nearest = registry.profile(match.guess).organization
        country = f" ({country_name(nearest.country)})" if nearest.country else ""
        doubt = f"the nearest in the registry, but not certain: {nearest.name}{country}"
        return verdict._replace(guess=iris.ROR + match.guess, doubt=doubt)
    return verdict
