"""Passes 2 to 4: the works in the order of their pages, the nodes that they share, and the links."""

import gzip
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path

from bibgraph.check.findings import report_start
from bibgraph.check.pieces import DataFiles, Piece
from bibgraph.check.shapes import Shapes
from bibgraph.check.validate_blocks import Checked, check_blocks
from bibgraph.link.duplicates.listing import Listing, described
from bibgraph.link.staff.private_lists import PrivateLists
from bibgraph.link.stage import Stage
from bibgraph.link.summaries import Summaries
from bibgraph.link.versions import work_in_words
from bibgraph.model.identity import identity_named
from bibgraph.model.problem import Place, Problem, problem_at
from bibgraph.pipeline import facts
from bibgraph.pipeline.batches import (
    Batch,
    Counts,
    Likeness,
    SharedPage,
    as_stored,
    with_findings,
    write_shared_pages,
    write_works,
)
from bibgraph.pipeline.build_cache import asks_the_time
from bibgraph.pipeline.checked_works import file_header, keep_late_findings, late_findings
from bibgraph.pipeline.files import NewFiles, ProblemLog
from bibgraph.pipeline.index import Index
from bibgraph.pipeline.link_pass import Evidence, link, open_stage
from bibgraph.pipeline.settings import Job
from bibgraph.publication.layout import DATA_FILES, DATASET, VALIDATION, Block, data_file, split_blocks
from bibgraph.rdf.iris import work_page
from bibgraph.system.progress import Progress
from bibgraph.system.scratch import insert_rows, scratch_database
from bibgraph.system.streams import chunks_of
from bibgraph.system.workers import Runner, batched

# Batches depend on the works alone, never on the number of jobs, so that compressed output has the same bytes too.
_BATCH_WEIGHT = 3000
_SHARED_BYTES = 500_000


@dataclass
class WrittenData:
    counts: Counts
    log: ProblemLog
    shares: dict[str, dict[str, int]] = field(default_factory=dict)  # how much of each kind is linked
    notices: list[str] = field(default_factory=list)
    private_lists: PrivateLists | None = None


def write_data(
    job: Job,
    runner: Runner,
    index: Index,
    files: NewFiles,
    evidence: Evidence,
    listing: Listing,
    progress: Progress,
    when_idle: Callable[[], None] = lambda: None,
) -> WrittenData:
    """Write the data files and validation.ttl. `when_idle` is called once the workers have little left to do."""
    written, has_results = WrittenData(Counts(), ProblemLog(job.scratch, "write")), False
    for name in DATA_FILES:
        files.write(data_file(name, job.settings.gzip), [as_stored(job, file_header(job).encode())])
    report = job.base + VALIDATION
    files.write(VALIDATION, [report_start(report, conforms=False).encode()])

    def take(batch: Batch) -> None:
        nonlocal has_results
        for name, data in batch.data.items():
            files.append(data_file(name, job.settings.gzip), [data])
        files.append(VALIDATION, [batch.results.encode()])
        has_results = has_results or bool(batch.results)
        written.counts.add(batch.counts)
        written.log.add(batch.problems)

    linking = open_stage(job, evidence, index, runner, progress)
    summaries = Summaries(linking.database, job.base, job.tables)
    with closing(scratch_database(job.scratch / "shared")) as database, closing(linking.database):
        database.executescript(
            "CREATE TABLE mention (file, page, mentions); CREATE TABLE likeness (key, name, label, file, line, item);"
        )
        done, total = 0, index.count()
        for batch in runner.map(partial(write_works, job), batched(index.groups(), lambda g: g.weight, _BATCH_WEIGHT)):
            take(batch)
            insert_rows(database, {"mention": batch.mentions, "likeness": batch.likenesses})
            insert_rows(linking.database, facts.decoded(batch.facts))
            done += batch.pages
            progress("Writing and checking", "works", done, total)
        database.execute("CREATE INDEX by_page ON mention (file, page)")
        total = database.execute("SELECT count(*) FROM (SELECT DISTINCT file, page FROM mention)").fetchone()[0]
        pages, done = batched(_shared_pages(database), lambda page: sum(map(len, page[2])), _SHARED_BYTES), 0
        for batch in runner.map(partial(write_shared_pages, job), pages):
            take(batch)
            summaries.add_shared(batch.shared)
            done += batch.pages
            progress("Merging venues, organisations and terms", "pages", done, total)
        links = link(job, linking, summaries, files)
        when_idle()
        listing.set_versions(linking.version_pairs)
        for problems in batched(_likely_duplicates(database, listing, linking), lambda _: 1, 1000):
            written.log.add(problems)
        for batch in links:
            take(batch)
        written.log.add([*evidence.authorities.idle(bool(job.units)), *linking.problems])
        written.private_lists = linking.private_lists
        written.shares.update({kind: share._asdict() for kind, share in linking.shares.items()})
        written.notices.extend(linking.notices)
    for findings in late_findings(job.scratch, [""]).values():
        take(with_findings(job, Batch(0), findings))
    if not has_results:
        files.write(VALIDATION, [report_start(report, conforms=True).encode()])
    return written


def _shared_pages(database: sqlite3.Connection) -> Iterator[SharedPage]:
    rows = database.execute("SELECT file, page, mentions FROM mention ORDER BY file, page")
    for (file, page), same in groupby(rows, key=lambda row: row[:2]):
        yield file, page, [row[2] for row in same]


def _likely_duplicates(database: sqlite3.Connection, listing: Listing, linking: Stage) -> Iterator[Problem]:
    """The published works that a person should compare. duplicates.csv lists them too."""
    rows = database.execute(
        """SELECT * FROM likeness
        WHERE key IN (SELECT key FROM likeness GROUP BY key HAVING count(*) > 1) ORDER BY key, rowid"""
    )
    for _, same in groupby(map(Likeness._make, rows), key=lambda work: work.key):
        first = next(same)
        message = (
            f"has the same title, year and first author as {first.label} at {first.place}; both are published. "
            "If they are one work, declare that in corrections.csv"
        )
        for work in same:  # noqa: B031  # the rest of the group
            if not (listing.are_kept_apart(first.name, work.name) or listing.are_tied(first.name, work.name)):
                both = [work_in_words(linking, work_page(identity_named(one.name))) for one in (first, work)]
                listing.add_near_miss(first.name, work.name, described("same title, year and first author", *both))
                yield problem_at(work.place, "warning", "likely-duplicate", message, work=work.label, value=first.label)


def apply_house_rules(
    job: Job,
    rules: Shapes,
    running: Runner,
    files: NewFiles,
    written: WrittenData,
    write_again: Callable[[Job], WrittenData],
    dataset_text: Callable[[Counts], str],
    progress: Progress,
) -> WrittenData:
    """The data as it is to be published."""
    if not rules.targets:
        return written

    def check(written: WrittenData) -> Checked:
        data = _data_files(job, files, written.counts.works, dataset_text(written.counts))
        return check_blocks(
            data, rules, job.engine, running, progress, None if asks_the_time(rules.ntriples) else job.memos
        )

    first = checked = check(written)
    # Setting a work aside can make another break a rule, as when it alone gave their journal's ISSN.
    while unfit := {at.page for at in checked.findings if at.page and at.finding.severity == "violation"}:
        keep_late_findings(job.scratch, [at for at in checked.findings if at.page in unfit])
        written = write_again(job)
        checked = check(written)
    if checked.findings:
        keep_late_findings(job.scratch, checked.findings)
        written = write_again(job)
    written.counts.checked.update(first.counts)
    written.notices.extend(first.notices)
    return written


def _data_files(job: Job, files: NewFiles, works: int, dataset: str) -> DataFiles:
    names = [data_file(name, job.settings.gzip) for name in DATA_FILES]
    return DataFiles(
        base=job.base,
        header=file_header(job).encode(),
        prefixes=job.tables.prefixes,
        blocks={name: partial(_blocks, job, files.folder / name) for name in names},
        dataset=Piece(Place(DATASET), dataset.encode()),
        size=sum(map(files.size, names)),
        works=works,
    )


def _blocks(job: Job, path: Path) -> Iterator[Block]:
    with gzip.open(path) if job.settings.gzip else path.open("rb") as stream:
        yield from split_blocks(chunks_of(stream), job.base)
