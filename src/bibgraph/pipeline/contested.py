"""Identifiers that records of different works carry, as when each chapter in a sheet has the book's DOI."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bibgraph.model.distinct import plainly_differ
from bibgraph.model.work import Work
from bibgraph.pipeline import spool
from bibgraph.pipeline.contested_people import with_person_ids_settled
from bibgraph.pipeline.index import Index, indexed
from bibgraph.pipeline.options import Job
from bibgraph.sources.reading import Note

# An id that was filled down a column must not cost the square of the rows.
_MOST_COMPARED = 20


class _Claim(NamedTuple):
    offset: int
    record: spool.Spooled


def withdraw_contested(job: Job, index: Index) -> None:
    """Take each such identifier from the exported records that cannot claim it, so that they stay apart."""
    changed: dict[int, spool.Spooled] = {}
    for identifier, spans in index.shared_by_other_titles():
        (records,) = spool.load(job.scratch, [spans])
        claims = [_Claim(offset, record) for (offset, _), record in zip(spans, records, strict=True)]
        for (offset, record), rival in _refuted(claims):
            changed[offset] = _without(changed.get(offset, record), identifier, rival)
    replace_records(job, index, changed)
    replace_records(job, index, with_person_ids_settled(job, index))


def replace_records(job: Job, index: Index, changed: dict[int, spool.Spooled]) -> None:
    """Put each record in the place of the one at its offset."""
    with spool.spool_path(job.scratch).open("ab") as out:
        for offset, record in sorted(changed.items()):
            encoded = spool.encode(record)
            out.write(encoded)
            index.replace(offset, indexed(record, len(encoded), job.tables))


def _refuted(claims: Sequence[_Claim]) -> Iterator[tuple[_Claim, spool.Spooled]]:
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


def _by_work(claims: Sequence[_Claim]) -> list[list[_Claim]]:
    """The records that describe a work, grouped by the work. Registries' records come first."""
    comparable = [claim for claim in claims if claim.record.work.title]
    comparable.sort(key=lambda claim: (claim.record.is_export, claim.record.work.records[0].sha256))
    works: defaultdict[int, list[_Claim]] = defaultdict(list)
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
