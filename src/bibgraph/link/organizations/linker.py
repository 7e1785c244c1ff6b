"""Links affiliations and funders to organisations: by authorities.csv, else by the collection, else by the registry."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from bibgraph.link.authorities import ORGANISATION, Authorities
from bibgraph.link.choices import commonest
from bibgraph.link.organizations.facts import AFFILIATION, FUNDER, SCHEMA, SPONSOR, facts
from bibgraph.link.organizations.ids import OrganizationIds, describe_organizations
from bibgraph.link.stage import LinkedShare, Linker, MentionLink, Review, Stage
from bibgraph.model.iso_codes import country_name
from bibgraph.model.text import abbreviates, fold
from bibgraph.rdf import iris
from bibgraph.system.memos import Memos, Recall
from bibgraph.system.workers import batched

if TYPE_CHECKING:
    from bibgraph.link.registry.lookup import Registry
    from bibgraph.link.staff.home import Home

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
# Merck KGaA and Merck & Co. are two firms, so those two forms stay in a name.
_LEGAL_FORM = re.compile(
    r"(?: (?:ab|ag|b ?v|gmbh|inc|incorporated|limited|llc|llp|ltd|ltda|n ?v|plc|pte|pty|pvt|s ?a))+$"
)
_ACRONYM_AFTER = re.compile(r"(.+?) *\(([A-Z][A-Za-z]{0,7}[A-Z])\)")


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
        CREATE TABLE organization_string AS SELECT key, role, text, works, key IN (SELECT key FROM organization_text)
        FROM (
            SELECT key, role, text, sum(count(DISTINCT page)) OVER same AS works,
                row_number() OVER (same ORDER BY count(DISTINCT page) DESC, text) AS place
            FROM named_organization GROUP BY key, role, text WINDOW same AS (PARTITION BY key, role)
        ) WHERE place = 1"""
    )
    strings = database.execute("SELECT * FROM organization_string")
    found = (_from_here(stage, ids, Verdict(*row), has_id_elsewhere) for *row, has_id_elsewhere in strings)
    if not registry:
        yield from found
        return
    done, (total,) = 0, database.execute("SELECT count(*) FROM organization_string").fetchone()
    for batch in stage.runner.map(partial(_from_registry, registry, stage.memos), batched(found, lambda _: 1, _BATCH)):
        yield from batch
        done += len(batch)
        stage.progress("Matching organisations", "names", done, total)


def _from_here(stage: Stage, ids: OrganizationIds, verdict: Verdict, has_id_elsewhere: bool) -> Verdict:
    if (targets := stage.authorities.targets(ORGANISATION, verdict.key)) is not None:
        return verdict._replace(targets=targets, method="authority")
    if not has_id_elsewhere:
        return verdict
    votes: Counter[tuple[str, ...]] = Counter()
    query = "SELECT addresses, works FROM organization_text WHERE key = ?"
    for addresses, works in stage.database.execute(query, (verdict.key,)):
        votes[tuple(sorted({ids.final(address) for address in addresses.split()}))] += works
    if (best := commonest(votes)) is None:
        return verdict
    if votes[best] < _AGREEMENT * votes.total():
        doubt = "other records give this name different ids, and most give this one"
        return verdict._replace(guess="; ".join(best), doubt=f"{doubt}: {_names(ids, best)}", is_split=True)
    if _is_generic(verdict):
        doubt = "another record gives this id, but many share the name"
        return verdict._replace(guess="; ".join(best), doubt=f"{doubt}: {_names(ids, best)}")
    return verdict._replace(targets=best, method="collection")


def _names(ids: OrganizationIds, addresses: Iterable[str]) -> str:
    return " and ".join(commonest(ids.published.get(address, Counter())) or address for address in addresses)


def _is_generic(verdict: Verdict) -> bool:
    names_its_owner = "," in verdict.text or "univ" in verdict.key
    return bool(_GENERIC.fullmatch(verdict.key) or (_UNIT.fullmatch(verdict.key) and not names_its_owner))


def _from_registry(registry: "Registry", memos: Memos, batch: Sequence[Verdict]) -> list[Verdict]:
    with memos.opened("registry", registry.name) as recall:
        return [verdict if verdict.method else _matched(registry, recall, verdict) for verdict in batch]


def _matched(registry: "Registry", recall: Recall, verdict: Verdict) -> Verdict:
    from bibgraph.link.registry.match import RegistryMatch, match_affiliation, match_funder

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


_NamesLeadingTo = defaultdict[str, Counter[str]]  # for each organisation that is reached, the names that lead to it

_SPELLINGS_KEPT = 20


def _link(stage: Stage) -> None:
    registry = _opened(stage.registry) if stage.registry else None
    ids, called = OrganizationIds(stage, registry), _NamesLeadingTo(Counter)
    for address, names in ids.published.items():
        called[end := ids.final(address)].update(names)
        if end != address and (step := ids.step(address)):
            stage.redirect(address, end, step.method)
    if stage.home:
        _name_units(stage.home, registry, called)
    stage.database.execute(
        "CREATE TABLE verdict (key, role, text, targets, method, guess, doubt, PRIMARY KEY (key, role)) WITHOUT ROWID"
    )
    rows = _settled(verdicts(stage, ids, registry), ids, called, stage.home, stage.authorities)
    stage.database.executemany("INSERT INTO verdict VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    stage.database.execute("CREATE TABLE unlinked (key, role, page, is_counted)")
    plainest = _plainest_spellings(stage)
    stage.resolve(_matches(stage, ids, called, plainest))
    _link_publishers(stage, ids, called, plainest)
    _declare_funder_names(stage)
    describe_organizations(stage, ids, registry, called)
    _review(stage, registry)
    _count(stage, registry)
    stage.review(_likely_pairs(stage, ids))


def _opened(index: Path) -> "Registry":
    # Most builds have no registry, and every worker would pay for loading its matcher.
    from bibgraph.link.registry.lookup import Registry

    return Registry(index)


def _name_units(home: "Home", registry: "Registry | None", called: _NamesLeadingTo) -> None:
    """Bylines also name a unit as the registry does, or else as most records that have its ROR id do."""
    for address, unit in home.roster.units.items():
        registered = registry.organization(address) if registry and iris.ror_at(address) else None
        name = registered.name if registered else commonest(called[address])
        home.add_names(address, [name] if name and name != unit.name else [])
        home.names[address] = unit.name or name or unit.id
        if not called[address]:
            called[address][home.names[address]] += 1


def _with_home(verdict: Verdict, targets: list[str], home: "Home") -> tuple[Verdict, list[str]]:
    """A string that names our institution leads there, unless it is known to name only a namesake of it."""
    if verdict.role != AFFILIATION or verdict.method == "authority" or not home.may_be_named_in(verdict.text):
        return verdict, targets
    if any(target in home.ours for target in targets) or not (reading := home.read(verdict.text)).is_home:
        return verdict, targets
    if targets and not reading.has_others:
        return verdict, targets
    ours = [unit for unit in reading.units if iris.ror_at(unit)] or [home.roster.institution.address]
    return verdict._replace(method=verdict.method or "units"), sorted([*targets, *ours])


def _settled(
    found: Iterable[Verdict],
    ids: OrganizationIds,
    called: _NamesLeadingTo,
    home: "Home | None",
    authorities: Authorities,
) -> Iterator[tuple[str | None, ...]]:
    for verdict in found:
        targets = sorted(set(map(ids.final, verdict.targets)))
        if verdict.method != "authority" and (refused := authorities.refused.get((ORGANISATION, verdict.key))):
            targets = [target for target in targets if target not in set(map(ids.final, refused))]
            verdict = verdict._replace(method=verdict.method if targets else None)
        if home:
            verdict, targets = _with_home(verdict, targets, home)
        for target in targets:
            if len(called[target]) < _SPELLINGS_KEPT and not (home and target in home.ours):
                # A string that names several organisations is the last choice for the name of one.
                called[target][verdict.text] += verdict.works if len(targets) == 1 else 0
        yield verdict.key, verdict.role, verdict.text, " ".join(targets), verdict.method, verdict.guess, verdict.doubt


def _matches(
    stage: Stage, ids: OrganizationIds, called: _NamesLeadingTo, plainest: Mapping[str, str]
) -> Iterator[MentionLink]:
    rows = stage.database.execute(
        """SELECT key, role, mention.text, page, node, openalex, is_counted, targets, method
        FROM named_organization mention JOIN verdict USING (key, role)"""
    )
    for key, role, text, page, node, openalex, is_counted, targets, method in rows:
        step = ids.step(openalex) if openalex and method != "authority" else None
        if step:
            called[end := ids.final(openalex)][text] += 1
            yield MentionLink(page, node, [end], step.method)
        elif targets:
            yield MentionLink(page, node, targets.split(), method)
        else:
            stage.database.execute("INSERT INTO unlinked VALUES (?, ?, ?, ?)", (key, role, page, is_counted))
            if role == FUNDER and not method:
                yield MentionLink(page, node, [iris.named_organization_page(plainest.get(key, text)) + "#id"], "name")


def _bare_publisher(name: str) -> str:
    """Its words, without a leading "The", a legal form, or its own acronym in brackets."""
    if found := _ACRONYM_AFTER.fullmatch(name):
        words, acronym = fold(found[1]).removeprefix("the "), found[2].lower()
        name = found[1] if abbreviates(acronym, words) else name
    return _LEGAL_FORM.sub("", fold(name).removeprefix("the "))


def _publishers(stage: Stage) -> list[tuple[str, str]]:
    return stage.database.execute("SELECT key, min(name) FROM publisher GROUP BY key").fetchall()


def _plainest_spellings(stage: Stage) -> dict[str, str]:
    """For the key of `Elsevier BV`, the name `Elsevier`, if a record has that and no authority has either."""
    spellings = defaultdict(list)
    for key, name in _publishers(stage):
        if stage.authorities.targets(ORGANISATION, key) is None:
            spellings[_bare_publisher(name)].append((len(key), key, name))
    return {key: min(same)[2] for same in spellings.values() for _, key, _ in sorted(same)[1:]}


def _link_publishers(stage: Stage, ids: OrganizationIds, called: _NamesLeadingTo, plainest: Mapping[str, str]) -> None:
    """Only authorities.csv gives a publisher an id: an imprint is seldom the organisation of that name."""
    for key, name in _publishers(stage):
        address = iris.named_organization_page(name) + "#id"
        if key in plainest:
            stage.redirect(address, iris.named_organization_page(plainest[key]) + "#id", "name")
        elif len(targets := stage.authorities.targets(ORGANISATION, key) or ()) == 1:
            called[end := ids.final(targets[0])][name] += 1
            stage.redirect(address, end, "authority")


def _declare_funder_names(stage: Stage) -> None:
    """A node for each funder that has only a name, unless a publisher of that name has one already."""
    rows = stage.database.execute(
        """SELECT text FROM verdict WHERE role = ?1 AND method IS NULL
        AND key IN (SELECT key FROM unlinked WHERE role = ?1) AND key NOT IN (SELECT key FROM publisher)""",
        (FUNDER,),
    )
    for (name,) in rows:
        stage.declare("organization", iris.named_organization_page(name) + "#id", name)


def _review(stage: Stage, registry: "Registry | None") -> None:
    stage.database.execute(
        """INSERT INTO review
        SELECT ?, text, coalesce(guess, ''), role || '; ' ||
            coalesce((SELECT min(doubt) FROM verdict WHERE key = string.key AND guess = string.guess), ?), works
        FROM (
            SELECT key, min(text) AS text, min(role) AS role, min(guess) AS guess, count(DISTINCT page) AS works
            FROM unlinked JOIN verdict USING (key, role) WHERE method IS NULL AND role != ? GROUP BY key
        ) AS string""",
        (ORGANISATION, "not found in the registry" if registry else "no record gives it an id", SPONSOR),
    )


def _likely_pairs(stage: Stage, ids: OrganizationIds) -> Iterator[Review]:
    """A funder DOI and a ROR id of one name. Sri Lanka also has a National Science Foundation, so a person decides."""
    rors = defaultdict(set)
    for address, names in ids.published.items():
        for name in names if address.startswith(iris.ROR) else ():
            rors[name.casefold()].add(address)
    for address, names in ids.published.items():
        is_open = address.startswith(iris.DOI) and stage.authorities.targets(ORGANISATION, address) is None
        same = {ror for name in names for ror in rors.get(name.casefold(), ())}
        if listing := ids.doubted.get(address):
            doubt = (
                f"funder; ROR lists {commonest(names) or 'it'} under this, but it may be another funder: {listing.name}"
            )
            yield Review(ORGANISATION, address, iris.ROR + listing.ror, doubt, ids.works[address])
        elif is_open and len(same) == 1 and ids.final(address) == address:
            name = min(name for name in names if name.casefold() in rors)
            yield Review(ORGANISATION, address, same.pop(), f"funder; both have one name: {name}", names.total())


def _count(stage: Stage, registry: "Registry | None") -> None:
    def number(query: str, *values: str) -> int:
        return int(stage.database.execute(query, values).fetchone()[0] or 0)

    for role in (AFFILIATION, FUNDER):
        linked = number("SELECT sum(identified) FROM organization_count WHERE role = ?", role)
        linked += number("SELECT sum(is_counted) FROM named_organization WHERE role = ?", role)
        linked -= number("SELECT sum(is_counted) FROM unlinked WHERE role = ?", role)
        stage.shares[role + "s"] = LinkedShare(
            number("SELECT sum(total) FROM organization_count WHERE role = ?", role), linked
        )
    names = number("SELECT count(*) FROM review WHERE kind = ?", ORGANISATION)
    if names and not registry:
        stage.notices.append(
            f"{names:,} {'name' if names == 1 else 'names'} of institutions and funders had no id. With ROR's "
            "data dump as --registry, most such names are linked, and organisations get their countries and parents"
        )


LINKER = Linker("organizations", SCHEMA, facts, _link)
