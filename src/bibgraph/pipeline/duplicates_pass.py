"""Between passes 1 and 2: works that are one by their descriptions become one in the index."""

from collections.abc import Sequence, Set
from contextlib import closing
from functools import partial
from itertools import islice, product, starmap

from bibgraph.corrections.hidden_people import HiddenPeople
from bibgraph.corrections.row import Correction
from bibgraph.errors import InputError
from bibgraph.link.duplicates.differences import evidence_against
from bibgraph.link.duplicates.listing import Listing, described
from bibgraph.link.duplicates.outline import outline_of
from bibgraph.link.duplicates.search import KeyedWork, Pair, Search, keyed_work
from bibgraph.link.duplicates.titles import is_heading, title_words
from bibgraph.model.identity import content_key, detailed_key, short_name, strength
from bibgraph.model.merge import best_first, merge
from bibgraph.pipeline import spool
from bibgraph.pipeline.files import NewFiles
from bibgraph.pipeline.index import Group, Index
from bibgraph.pipeline.settings import Job
from bibgraph.publication.layout import DUPLICATES
from bibgraph.system.progress import Progress
from bibgraph.system.scratch import scratch_database
from bibgraph.system.workers import Runner, batched

_BATCH_WEIGHT = 20_000
_MOST_COMPARED = 20  # thousands of records with one description must not cost the square of their number


def separate_works_of_one_key(job: Job, index: Index, corrections: Sequence[Correction]) -> None:
    """Give keys of their own to records that have one description, and are several works all the same."""
    excluded = {row.work: row for row in corrections if row.action == "exclude"}
    keys: dict[int, str] = {}
    for identity, title, spans in index.keyed_together():
        (records,) = spool.load(job.scratch, [spans])
        offsets = {record.work: offset for record, (offset, _) in zip(records, spans, strict=True)}
        first, *others = best_first(offsets, job.tables.ranks)
        has_one_source_twice = len({work.records[0].source for work in offsets}) < len(offsets)
        # A year's editorials have one description if their records give no issue or page.
        are_headings = is_heading(title_words(title)) and has_one_source_twice and not (first.issue or first.pages)
        if identity in excluded:
            if are_headings or _are_several_works(records):
                _refuse_shared_key(excluded[identity], records)
        elif are_headings:
            keys |= {offsets[work]: content_key(work) for work in others}
        elif _are_several_works(records):
            # None keeps the common key, which would pass from work to work as records come and go.
            keys |= {offset: detailed_key(record.work) for record, (offset, _) in zip(records, spans, strict=True)}
    index.rekey(keys)


def _refuse_shared_key(row: Correction, records: Sequence[spool.Spooled]) -> None:
    """An `exclude` row was written for one work, and nothing shows which. Records that are all alike go together."""
    places = {detailed_key(record.work): record.place for record in records}
    if len(places) > 1:
        listed = "; ".join(f"{key} is the record at {place}" for key, place in islice(places.items(), _MOST_COMPARED))
        raise InputError(
            f"{row.place}: nothing was published, because {row.work} now describes {len(places)} different works "
            f"({listed}); replace the row with one for each of those keys that is to stay out"
        )


def _are_several_works(records: Sequence[spool.Spooled]) -> bool:
    ordered = sorted(records, key=lambda record: (record.work.records[0].sha256, record.work.records[0].source))
    distinct = {detailed_key(record.work): record for record in ordered}
    if len(distinct) == 1:
        return False
    outlines = [outline_of(record.work, is_deposit=record.is_deposit) for record in distinct.values()]
    return any(starmap(evidence_against, product(outlines[:_MOST_COMPARED], outlines)))


def merge_duplicates(
    job: Job, runner: Runner, index: Index, listing: Listing, progress: Progress, separate: Set[Pair]
) -> dict[str, str]:
    """Gives, for each identity that was merged into another, that other."""
    listing.keep_apart(separate)
    if not job.settings.link or index.all_have_dois():
        return {}
    with closing(scratch_database(job.scratch / "candidates")) as database:
        search, done, total = Search(database, runner), 0, index.count()
        groups = batched(index.groups(), lambda group: group.weight, _BATCH_WEIGHT)
        for candidates in runner.map(partial(_candidates, job), groups):
            search.add(candidates)
            done += len(candidates)
            progress("Looking for duplicates", "works", done, total)
        moves = {}
        for reasons in search.sets(separate):
            kept, *others = sorted(reasons, key=strength)
            for gone in others:
                moves[gone] = kept
                listing.add_merge(short_name(gone), short_name(kept), _note(search, reasons[gone], gone, kept))
        listing.keep_apart((moves.get(one, one), moves.get(other, other)) for one, other in separate)
        for *pair, reason in search.resemblances():
            one, other = sorted((moves.get(identity, identity) for identity in pair), key=strength)
            if one != other:
                listing.add_near_miss(short_name(one), short_name(other), _note(search, reason, one, other))
    index.move(moves.items())
    return moves


def write_listing(job: Job, index: Index, listing: Listing, files: NewFiles) -> list[str]:
    """Write duplicates.csv. Gives what the build has to say of it."""
    if job.settings.link:
        hidden = HiddenPeople([*index.hidden.rows, *(row for rows in index.corrections.values() for row in rows)])
        listing.withhold(work for work, rows in index.corrections.items() if any(r.action == "exclude" for r in rows))
        files.write(DUPLICATES, listing.lines(hidden.text_without))
    return listing.notices()


def _candidates(job: Job, groups: Sequence[Group]) -> list[KeyedWork]:
    candidates = []
    for group, records in zip(groups, spool.load(job.scratch, (group.spans for group in groups)), strict=True):
        work = merge(best_first((record.work for record in records), job.tables.ranks), [])
        candidates.append(keyed_work(group.identity, work, is_deposit=all(record.is_deposit for record in records)))
    return candidates


def _note(search: Search, reason: str, *identities: str) -> str:
    return described(reason, *map(search.shown, identities))
