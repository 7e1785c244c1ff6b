"""Identifiers that a record gives, and that may not be its own.

Each chapter in a sheet can have the book's DOI. A repository gives a DOI as a relation, which for EPrints is the work's
own and for others that of its book or its data. And a publisher can put one ORCID on two authors.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bibgraph.link.duplicates.shared_ids import plainly_differ, surely_alike
from bibgraph.model.merge_people import ids_of, without_ids
from bibgraph.model.name_matching import can_be_one_person, script_of
from bibgraph.model.work import Contributor, Identifier, Relation, Work
from bibgraph.pipeline import spool
from bibgraph.pipeline.index import Index, indexed
from bibgraph.pipeline.settings import Job
from bibgraph.sources.flat.ids import arxiv_of
from bibgraph.sources.reading import Note

# An id that was filled down a column must not cost the square of the rows.
_MOST_COMPARED = 20


class _Holder(NamedTuple):
    offset: int
    record: spool.Spooled


def withdraw_contested(job: Job, index: Index) -> None:
    """Take each such identifier from the exported records that cannot claim it, so that they stay apart."""
    changed: dict[int, spool.Spooled] = {}
    for identifier, spans in index.shared_by_other_titles():
        (records,) = spool.load(job.scratch, [spans])
        claims = [_Holder(offset, record) for (offset, _), record in zip(spans, records, strict=True)]
        for (offset, record), rival in _refuted(claims):
            changed[offset] = _without(changed.get(offset, record), identifier, rival)
    replace_records(job, index, changed)
    replace_records(job, index, with_person_ids_settled(job, index))


def replace_records(job: Job, index: Index, changed: dict[int, spool.Spooled]) -> None:
    """Put each record in the place of the one at its offset."""
    with spool.spool_path(job.scratch).open("ab") as out:
        for offset, record in sorted(changed.items()):
            encoded = spool.placed(spool.encode(record), record.place)
            out.write(encoded)
            index.replace(offset, indexed(record, len(encoded), job.tables))


def _refuted(claims: Sequence[_Holder]) -> Iterator[tuple[_Holder, spool.Spooled]]:
    """The claims that fail, each with a record of another work that has the identifier."""
    works = _by_work(claims)
    if len(works) < 2:
        return
    # A registry knows its own identifiers. Among exports, the work that more sources agree on keeps it.
    support = [len({claim.record.work.records[0].source for claim in same}) for same in works]
    keeper = support.index(max(support)) if support.count(max(support)) == 1 else None
    has_registry = not works[0][0].record.is_export
    for number, same in enumerate(works):
        if same[0].record.is_export and (has_registry or number != keeper):
            yield from ((claim, works[0 if number else 1][0].record) for claim in same)


def _by_work(claims: Sequence[_Holder]) -> list[list[_Holder]]:
    """The records that describe a work, grouped by the work. Registries' records come first."""
    comparable = [claim for claim in claims if claim.record.work.title]
    comparable.sort(key=lambda claim: (claim.record.is_export, claim.record.work.records[0].sha256))
    works: defaultdict[int, list[_Holder]] = defaultdict(list)
    for claim in comparable:
        known = range(min(len(works), _MOST_COMPARED))
        alike = (number for number in known if not plainly_differ(works[number][0].record.work, claim.record.work))
        works[next(alike, len(works))].append(claim)
    return list(works.values())


def _without(record: spool.Spooled, identifier: str, rival: spool.Spooled) -> spool.Spooled:
    scheme, _, value = identifier.partition(":")
    message = (
        f"the record at {rival.place} has {value} too, but describes another work; "
        "published as a work of its own, without this identifier. Mend or remove the wrong one"
    )
    note = Note("contested-identifier", scheme, value, message)
    return replace(record, work=_work_without(record.work, scheme, value), notes=(*record.notes, note))


def _work_without(work: Work, scheme: str, value: str) -> Work:
    if scheme == "doi":
        return replace(work, doi=None)
    others = tuple(found for found in work.identifiers if (found.scheme, found.value) != (scheme, value))
    return replace(work, identifiers=others)


def withdraw_claims(job: Job, index: Index) -> None:
    """Make a relation of each such DOI that something speaks against."""
    changed: dict[int, spool.Spooled] = {}
    for spans in index.claimed_dois():
        (records,) = spool.load(job.scratch, [spans])
        ordered = sorted(records, key=lambda record: (record.rank, record.work.records[0].sha256))
        owners = [record for record in ordered if not record.claim and record.work.title][:_MOST_COMPARED]
        rivals = owners or [record for record in ordered if record.claim][:_MOST_COMPARED]
        for (offset, _), record in zip(spans, records, strict=True):
            if record.claim and (cause := _objection(record, record.claim.doubt, rivals)):
                changed[offset] = _as_relation(record, record.claim.field, cause)
    replace_records(job, index, changed)


def _objection(record: spool.Spooled, doubt: str, rivals: Sequence[spool.Spooled]) -> str:
    """`rivals` are the records that give the DOI as their own or, if there are none, all that claim it."""
    others = [rival for rival in rivals if rival is not record and not surely_alike(record.work, rival.work)]
    if not rivals[0].claim and len(others) < len(rivals):
        return ""
    return f"the record at {others[0].place} has it too, with another title or kind" if others else doubt


def _as_relation(record: spool.Spooled, field: str, cause: str) -> spool.Spooled:
    work, doi = record.work, record.work.doi or ""
    work = replace(
        work,
        doi=None,
        identifiers=tuple(found for found in work.identifiers if found not in arxiv_of(doi)),
        relations=(*work.relations, Relation("unspecified", Identifier("doi", doi))),
    )
    outcome = "published as a related work. If it is this work's own DOI, give it as an identifier"
    note = Note("related-doi", field, doi, f"{doi} is given only as a relation, and {cause}", outcome)
    return replace(record, work=work, notes=(*record.notes, note), claim=None)


_MOST_NAMES = 20  # an id that was given to a whole collaboration must not cost the square of its size
_BATCH = 500


def with_person_ids_settled(job: Job, index: Index) -> dict[int, spool.Spooled]:
    """Each such record by its offset, with the id left only to the person whom other records give it to."""
    contested = {
        offset: record for offset, record in _loaded(job, index.repeating_person_ids()) if _shared(record.work)
    }
    wanted = {found for record in contested.values() for found in _shared(record.work)}
    known_as: defaultdict[str, Counter[Contributor]] = defaultdict(Counter)
    for offset, record in _loaded(job, index.with_person_ids(wanted) if wanted else []):
        undisputed = wanted.difference(_shared(record.work)) if offset in contested else wanted
        for person in record.work.contributors:
            for found in undisputed.intersection(ids_of(person)):
                known_as[found][Contributor("author", person.name, person.given, person.family, person.suffix)] += 1
    return {offset: _settled(record, known_as) for offset, record in contested.items()}


def _loaded(job: Job, spans: Sequence[spool.Span]) -> Iterator[tuple[int, spool.Spooled]]:
    for start in range(0, len(spans), _BATCH):
        some = spans[start : start + _BATCH]
        yield from zip((offset for offset, _ in some), spool.load(job.scratch, [some])[0], strict=True)


def _shared(work: Work) -> dict[str, list[Contributor]]:
    """The ids that several people have. One person can be listed twice, as author and editor or in two scripts."""
    holders = defaultdict(list)
    for person in work.contributors:
        for found in ids_of(person) if person.name else ():
            holders[found].append(person)
    return {
        found: people
        for found, people in holders.items()
        if any(_are_two(one, other) for one in people[:_MOST_NAMES] for other in people if one is not other)
    }


def _are_two(one: Contributor, other: Contributor) -> bool:
    return script_of(one.name or "") == script_of(other.name or "") and not can_be_one_person(one, other)


def _settled(record: spool.Spooled, known_as: Mapping[str, Counter[Contributor]]) -> spool.Spooled:
    people, notes = record.work.contributors, []
    for found, holders in _shared(record.work).items():
        owner = _owner(found, holders, known_as[found])
        people = tuple(person if _is_owner(person, owner) else without_ids(person, {found}) for person in people)
        names = " and ".join(person.name or "" for person in holders[:3])
        outcome = f"only {owner.name} keeps it" if owner else "no record shows whose it is, so none of them keeps it"
        notes.append(Note("contested-person-id", "authors", found, f"{names} have the same id", outcome))
    return replace(record, work=replace(record.work, contributors=people), notes=(*record.notes, *notes))


def _is_owner(person: Contributor, owner: Contributor | None) -> bool:
    return owner is not None and can_be_one_person(person, owner)


def _owner(found: str, holders: Sequence[Contributor], known_as: Counter[Contributor]) -> Contributor | None:
    """The one whose name has the id most often elsewhere, or else the one who signed in with this ORCID."""
    support = [
        (
            sum(count for name, count in known_as.items() if can_be_one_person(person, name)),
            bool(person.orcid == found and person.orcid_authenticated),
        )
        for person in holders
    ]
    best = [person for person, points in zip(holders, support, strict=True) if points == max(support) and any(points)]
    return best[0] if best and not any(_are_two(best[0], person) for person in best) else None
