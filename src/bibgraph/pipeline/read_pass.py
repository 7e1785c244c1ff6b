"""Pass 1: from files to works in the spool, and an index of them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from bibgraph.errors import InputError
from bibgraph.model.problem import Place, Problem, problem_at
from bibgraph.pipeline import spool
from bibgraph.pipeline.attribution import attributed, source_of
from bibgraph.pipeline.index import Index, Indexed, indexed
from bibgraph.pipeline.options import Job
from bibgraph.pipeline.problems import ProblemLog
from bibgraph.sources.files.inputs import Inputs
from bibgraph.sources.interface import Entry
from bibgraph.sources.records import read_entry
from bibgraph.system.executors import Runner
from bibgraph.system.progress import Progress
from bibgraph.system.workers import batched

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
    errors: list[tuple[int, Problem]] = field(default_factory=list)  # with the number of their document
    recognised: set[int] = field(default_factory=set)  # documents
    counts: ReadCounts = field(default_factory=ReadCounts)


def read_records(
    inputs: Inputs, job: Job, runner: Runner, index: Index, log: ProblemLog, progress: Progress
) -> ReadCounts:
    total = ReadCounts()
    recognised: set[int] = set()
    first_errors: dict[int, Problem] = {}
    chunks = batched(_items(inputs, job), _size, _CHUNK_BYTES)
    with spool.spool_path(job.scratch).open("wb") as out:
        for chunk in runner.map(partial(_read_chunk, job), chunks):
            out.write(chunk.spooled)
            index.add(chunk.indexed)
            log.add([problem for _, problem in chunk.errors])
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
        raise InputError(f"there are no records in the input{skipped}")
    return total


def _items(inputs: Inputs, job: Job) -> Iterator[_Item]:
    for number, document in enumerate(inputs.documents(job.tables, job.format)):
        named = source_of(document.path, job.named_inputs)
        for entry in document.entries:
            yield _Item(number, document.name, document.format, entry, named)


def _size(item: _Item) -> int:
    content = item.entry.content
    return 500 + (len(content) if isinstance(content, bytes | str) else 5000)


def _read_chunk(job: Job, items: list[_Item]) -> _Chunk:
    chunk, encoded = _Chunk(), []
    for document, file, format, entry, named in items:
        for outcome in read_entry(entry, format, job.format, job.tables, job.abstracts):
            place, reading = Place(file, entry.line, outcome.item), outcome.reading
            record = attributed(outcome.work, place, reading, named) if outcome.work else None
            if outcome.format:
                chunk.recognised.add(document)
                chunk.counts.unmapped.update([(outcome.format, name) for name in reading.unmapped])
                chunk.counts.withheld.update([(outcome.format, name) for name in reading.withheld])
            if record is None:
                chunk.errors.append((document, problem_at(place, "error", "unreadable-record", outcome.error)))
                continue
            encoded.append(spool.encode(record))
            chunk.indexed.append(indexed(record, len(encoded[-1]), job.tables))
    chunk.spooled = b"".join(encoded)
    return chunk
