"""Pass 1: from files to works in the spool, and an index of them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from bibgraph.config.project import NamedInput
from bibgraph.errors import InputError
from bibgraph.model.problem import Place, Problem, problem_at
from bibgraph.model.work import Part, Work
from bibgraph.pipeline import spool
from bibgraph.pipeline.files import ProblemLog
from bibgraph.pipeline.index import Index, Indexed, indexed
from bibgraph.pipeline.settings import Job
from bibgraph.pipeline.spool import Spooled
from bibgraph.sources.files.inputs import Inputs
from bibgraph.sources.flat.origin import own_record
from bibgraph.sources.formats.metacan_predictions import PredictionRows
from bibgraph.sources.interface import JSON, REGISTRIES, REPOSITORIES, Entry
from bibgraph.sources.parts import NOT_FINDABLE
from bibgraph.sources.reading import Deletion, Reading
from bibgraph.sources.records import Outcome, read_entry
from bibgraph.system.memos import Recall
from bibgraph.system.progress import Progress
from bibgraph.system.scratch import scratch_database
from bibgraph.system.workers import Runner, batched

_CHUNK_BYTES = 800_000
_MOST_UNMAPPED = 2000


class _Item(NamedTuple):
    document: int
    file: str
    format: str
    entry: Entry
    named: str | None  # the source that the project gives to the file


@dataclass
class ReadCounts:
    read: int = 0
    rejected: int = 0
    superseded: int = 0  # older copies
    excluded: int = 0
    unmapped: Counter[tuple[str, str]] = field(default_factory=Counter)  # records, by format and field
    withheld: Counter[tuple[str, str]] = field(default_factory=Counter)


@dataclass
class _Chunk:
    spooled: bytes = b""
    indexed: list[Indexed] = field(default_factory=list)
    deletions: list[Deletion] = field(default_factory=list)
    errors: list[tuple[int, Problem]] = field(default_factory=list)  # with the number of their document
    warnings: list[Problem] = field(default_factory=list)  # about files
    recognised: set[int] = field(default_factory=set)  # documents
    counts: ReadCounts = field(default_factory=ReadCounts)


class _ReadRecord(Part, frozen=True):
    """What came of one record, before it is given its place."""

    item: int | None  # within its entry
    format: str | None
    unmapped: list[str]
    withheld: list[str]
    error: str
    spooled: bytes
    indexed: Indexed | None  # None if it cannot be read, or stands for no work
    deletions: list[Deletion]


_decode_records = msgspec.msgpack.Decoder(list[_ReadRecord]).decode


def read_records(
    inputs: Inputs, job: Job, runner: Runner, index: Index, log: ProblemLog, progress: Progress
) -> ReadCounts:
    total = ReadCounts()
    recognised: set[int] = set()
    first_errors: dict[int, Problem] = {}
    with rows_to_join(inputs, job, log) as rows, spool.spool_path(job.scratch).open("wb") as out:
        chunks = batched(_items(inputs, job, rows), _size, _CHUNK_BYTES)
        for chunk in runner.map(partial(_read_chunk, job), chunks):
            out.write(chunk.spooled)
            index.add(chunk.indexed)
            index.add_deletions(chunk.deletions)
            log.add([problem for _, problem in chunk.errors] + chunk.warnings)
            recognised |= chunk.recognised
            for document, problem in chunk.errors:
                first_errors.setdefault(document, problem)
            total.read += len(chunk.indexed) + len(chunk.errors)
            total.rejected += len(chunk.errors)
            total.withheld.update(chunk.counts.withheld)
            for name, count in chunk.counts.unmapped.items():
                # Data that uses ids as field names must not make the report grow without end.
                known = name in total.unmapped or len(total.unmapped) < _MOST_UNMAPPED
                total.unmapped[name if known else (name[0], "(further fields)")] += count
            progress("Reading", "bytes", inputs.bytes_read, inputs.size)
    for document, problem in first_errors.items():
        if document not in recognised:
            raise InputError(f"{problem}; nothing else in this file is a record either")
    if not total.read:
        skipped = "".join(f"; skipped {name} ({reason})" for name, reason in list(inputs.skipped.items())[:3])
        if inputs.prediction_files:
            skipped += f"; {inputs.prediction_files[0].name} has predictions alone, so give its works too"
        raise InputError(f"there are no records in the input{skipped}")
    return total


def _items(inputs: Inputs, job: Job, rows: PredictionRows | None) -> Iterator[_Item]:
    for number, document in enumerate(inputs.documents(job.tables, job.settings.format)):
        named = source_of(document.path, job.settings.named_inputs)
        for entry in document.entries:
            if rows and (document.format == JSON or entry.format):
                entry = entry._replace(joined=rows.of(entry.content))
            yield _Item(number, document.name, document.format, entry, named)


def _size(item: _Item) -> int:
    content = item.entry.content
    return 500 + 1000 * len(item.entry.joined) + (len(content) if isinstance(content, bytes | str) else 5000)


def _read_chunk(job: Job, items: list[_Item]) -> _Chunk:
    chunk, spooled = _Chunk(), []
    unmapped: list[tuple[str, str]] = []
    withheld: list[tuple[str, str]] = []
    with job.memos.opened("reading", job.settings.format, job.settings.abstracts, job.settings.predictions) as recall:
        for item, records in zip(items, _records(job, items, recall), strict=True):
            if warning := item.entry.warning:
                place = Place(item.file, item.entry.line, item.entry.item)
                chunk.warnings.append(problem_at(place, "warning", warning.kind, warning.message))
            for record in records:
                place = Place(item.file, item.entry.line, item.entry.item or record.item)
                if record.format:
                    chunk.recognised.add(item.document)
                    unmapped += [(record.format, name) for name in record.unmapped]
                    withheld += [(record.format, name) for name in record.withheld]
                chunk.deletions += record.deletions
                if record.indexed:
                    spooled.append(spool.placed(record.spooled, place))
                    chunk.indexed.append(record.indexed._replace(length=len(spooled[-1])))
                elif record.error:
                    chunk.errors.append((item.document, problem_at(place, "error", "unreadable-record", record.error)))
                elif NOT_FINDABLE in record.unmapped:
                    message = "the DOI is a draft or only registered, so its record is not public; left out"
                    chunk.warnings.append(problem_at(place, "warning", "not-findable", message))
    chunk.spooled = b"".join(spooled)
    chunk.counts = ReadCounts(unmapped=Counter(unmapped), withheld=Counter(withheld))
    return chunk


def _records(job: Job, items: Sequence[_Item], recall: Recall) -> list[list[_ReadRecord]]:
    """Those of each entry. They do not depend on where it stands, so an entry that has only moved is not read again."""
    entries = [item.entry._replace(line=None, item=None) for item in items]
    keys = [recall.key(entry, item.format, item.named) for entry, item in zip(entries, items, strict=True)]
    found = {number: _decode_records(memo) for number, key in enumerate(keys) if (memo := recall.get(key))}
    # One step for all entries, and then the next, is faster than all steps for each.
    read = {
        number: list(read_entry(entry, items[number].format, job.settings.format, job.tables, job.settings.abstracts))
        for number, entry in enumerate(entries)
        if number not in found
    }
    for number, outcomes in read.items():
        found[number] = [_record(job, outcome, items[number].named) for outcome in outcomes]
        recall.put(keys[number], found[number])
    return [found[number] for number in range(len(items))]


def _record(job: Job, outcome: Outcome, named: str | None) -> _ReadRecord:
    reading = outcome.reading
    work = with_chosen_predictions(outcome.work, job.settings.predictions, reading) if outcome.work else None
    record = attributed(work, Place(""), reading, named) if work else None
    return _ReadRecord(
        item=outcome.item,
        format=outcome.format,
        unmapped=list(reading.unmapped),
        withheld=list(reading.withheld),
        error=outcome.error,
        spooled=spool.encode(record) if record else b"",
        indexed=indexed(record, 0, job.tables) if record else None,
        deletions=reading.deletions,
    )


def source_of(path: Path | None, named: Sequence[NamedInput]) -> str | None:
    """The key of the name that the project gives to a file, or to the nearest folder above it."""
    if not path or not named:
        return None
    keys = {Path(given.path).resolve(): given.key for given in named}
    return next((keys[found] for above in (path, *path.parents) if (found := above.resolve()) in keys), None)


def attributed(work: Work, place: Place, reading: Reading, named: str | None) -> Spooled:
    """`named` is the key of the source that the project gives to the record's file."""
    record, tables = work.records[0], reading.tables
    format = record.source
    copy = record.name
    if reading.unique_key:
        copy = f"{reading.repository} unique {reading.unique_key}".lstrip()
    elif reading.labelled:
        record, is_unique = own_record(work, reading)
        # A record replaces another only if it is surely a later export of it, with the same fields.
        copy = f"{format} {record.name} {'' if is_unique and record.indexed else record.sha256}"
    ranks = (tables.sources[source].rank for source in (named, record.source) if source)
    rank = next((rank for rank in ranks if rank is not None), tables.ranks[format])
    if named:
        record, copy = replace(record, source=named), f"{named} {copy}"
    notes = tuple(dict.fromkeys(reading.notes))
    work = replace(work, records=(record,))
    return Spooled(work, place, notes, format not in REGISTRIES, rank, copy, format in REPOSITORIES, reading.claim)


def with_chosen_predictions(work: Work, choice: str, reading: Reading) -> Work:
    if choice == "all" or not work.predictions:
        return work
    labels = tuple(found for found in work.predictions if found.score is None and found.scores is None)
    if len(labels) < len(work.predictions):
        reading.withheld.add("predicted scores")
    if labels and choice == "none":
        reading.withheld.add("predicted labels")
    return replace(work, predictions=labels if choice == "labels" else ())


@contextmanager
def rows_to_join(inputs: Inputs, job: Job, log: ProblemLog) -> Iterator[PredictionRows | None]:
    """Afterwards, it warns of the rows that found no work."""
    if not inputs.prediction_files or job.settings.predictions == "none":
        inputs.skipped |= {file.name: "predictions, which are not wanted" for file in inputs.prediction_files}
        yield None
        return
    path = job.scratch / "prediction-rows"
    with closing(scratch_database(path)) as database:
        rows = PredictionRows(database)
        inputs.read_predictions(rows)
        yield rows
        for number, count in rows.unused().items():
            message = f"no MétaCan or OpenAlex record in the input has the id of {count:,} of its rows; left out"
            place = Place(inputs.prediction_files[number].name)
            log.add([problem_at(place, "warning", "unjoined-predictions", message)])
    path.unlink()
