"""DOIs that records give only as a relation. EPrints gives a work's own so, and others its book's or its data's."""

from collections.abc import Sequence

from msgspec.structs import replace

from bibgraph.model.distinct import surely_alike
from bibgraph.model.work import Identifier, Relation
from bibgraph.pipeline import spool
from bibgraph.pipeline.contested import replace_records
from bibgraph.pipeline.index import Index
from bibgraph.pipeline.options import Job
from bibgraph.sources.flat.ids import arxiv_of
from bibgraph.sources.reading import Note

# A DOI that thousands of records cite must not cost the square of their number.
_MOST_COMPARED = 20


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
