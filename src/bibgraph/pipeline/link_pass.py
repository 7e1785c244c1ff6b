"""Pass 4: the links between the works that were accepted, and their summaries, as links.ttl and review.csv."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bibgraph.config.tables import Tables
from bibgraph.corrections.hidden_people import HiddenPeople
from bibgraph.corrections.row import TIES, Correction
from bibgraph.link import stage, stated
from bibgraph.link.authorities import Authorities
from bibgraph.link.authorities_file import read_authorities
from bibgraph.link.linkers import LINKERS, linkers
from bibgraph.link.review import review_file
from bibgraph.link.staff.addresses import StaffAddresses
from bibgraph.link.staff.correction_rows import claims_by_page, hidden_members
from bibgraph.link.staff.roster import Roster
from bibgraph.link.stage import Stage
from bibgraph.link.summaries import Summaries
from bibgraph.pipeline.batches import Batch, write_links
from bibgraph.pipeline.files import NewFiles
from bibgraph.pipeline.index import Index
from bibgraph.pipeline.settings import Job, Settings
from bibgraph.publication.layout import REVIEW
from bibgraph.rdf.iris import work_page
from bibgraph.rdf.links import LinkWriter
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.system.progress import Progress
from bibgraph.system.scratch import scratch_database
from bibgraph.system.workers import Runner, batched

_BATCH_BYTES = 300_000


@dataclass(frozen=True)
class Evidence:
    """What a build knows besides its records."""

    authorities: Authorities
    registry: Path | None  # its index
    roster: Roster | None = None
    staff_addresses: StaffAddresses | None = None


def read_evidence(
    settings: Settings, tables: Tables, corrections: Sequence[Correction], roster: Roster | None, progress: Progress
) -> Evidence:
    if not settings.link:
        return Evidence(Authorities(), None)
    authorities = (
        read_authorities(settings.authorities, tables.name_words, settings.encoding, roster)
        if settings.authorities
        else Authorities()
    )
    if everywhere := HiddenPeople(row for row in corrections if not row.work):
        authorities.forget(lambda text: everywhere.text_without(text) != text)
    if not settings.registry:
        return Evidence(authorities, None, roster)
    from bibgraph.link.registry.index import index_registry

    return Evidence(authorities, index_registry(settings.registry, progress, tables), roster)


def open_stage(job: Job, evidence: Evidence, index: Index, runner: Runner, progress: Progress) -> Stage:
    database = scratch_database(job.scratch / "links")
    database.executescript(stage.SCHEMA + stated.SCHEMA)
    writer = LinkWriter(vocabulary_of(job.tables))
    linking = Stage(
        database, job.scratch, runner, progress, job.base, writer, evidence.authorities, evidence.registry, job.memos
    )
    linking.declared_versions = [
        (row, work_page(work), row.text and work_page(row.text))
        for work, rows in index.corrections.items()
        for row in rows
        if row.action in TIES
    ]
    if evidence.roster:
        from bibgraph.link.staff.home import Home  # with the registry's matcher, which most builds do not load

        linking.home, linking.staff_addresses = Home(evidence.roster, job.tables), evidence.staff_addresses
        linking.claims = claims_by_page(index.corrections)
        linking.hidden_staff = hidden_members(evidence.roster, index.hidden)
    for linker in linkers(bool(job.units)):
        with closing(scratch_database(linking.path(linker.name))) as own:
            own.executescript(linker.schema)
        database.execute("ATTACH ? AS ?", (str(linking.path(linker.name)), linker.name))
        database.executescript(f"PRAGMA '{linker.name}'.journal_mode = OFF; PRAGMA '{linker.name}'.synchronous = OFF;")
    return linking


def link(job: Job, linking: Stage, summaries: Summaries, files: NewFiles) -> Iterator[Batch]:
    """Run the linkers, write review.csv, and give the checked batches of links.ttl."""
    if job.settings.link:
        linking.database.commit()
        for linker in LINKERS:
            linking.searches[linker.name] = [linking.runner.executor.submit(task) for task in linker.searches(linking)]
        for linker in LINKERS:
            linker.link(linking)
        summaries.add_versions(linking.versions)
        files.write(REVIEW, review_file(linking.database, linking.authorities))
    else:
        cause = "versions are found by linking, which is switched off; the row does nothing"
        linking.problems += [row.problem("unmatched-correction", cause) for row, _, _ in linking.declared_versions]
    statements = partial(
        linking.database.execute,
        "SELECT is_shared, page, text, kind FROM statement WHERE text != '' AND is_shared = ? ORDER BY 2, rank, 3",
    )
    blocks = summaries.blocks(statements([False]), partial(statements, [True]), job.settings.link)
    return linking.runner.map(partial(write_links, job), batched(blocks, lambda block: len(block.text), _BATCH_BYTES))
