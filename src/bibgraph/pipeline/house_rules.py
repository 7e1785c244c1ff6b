"""House rules run on the written data, as `validate` runs them. A batch lacks the merged shared nodes and the links.

If they find something, the data is written again, without the works that break them.
"""

import gzip
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from bibgraph.check.pieces import DataFiles, Piece
from bibgraph.check.shapes import Shapes
from bibgraph.check.validate_blocks import Checked, check_blocks
from bibgraph.model.problem import Place
from bibgraph.pipeline.batches import Counts
from bibgraph.pipeline.checked_works import file_header
from bibgraph.pipeline.files import NewFiles
from bibgraph.pipeline.late_findings import keep_late_findings
from bibgraph.pipeline.memory import asks_the_time
from bibgraph.pipeline.options import Job
from bibgraph.pipeline.write_pass import WrittenData
from bibgraph.publication.layout import DATA_FILES, DATASET, Block, data_file, split_blocks
from bibgraph.system.executors import Runner
from bibgraph.system.progress import Progress
from bibgraph.system.streams import chunks_of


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
