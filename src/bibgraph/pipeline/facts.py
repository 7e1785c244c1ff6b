"""What a batch of works gives to the linkers and the summaries. That of unchanged works comes from the last build."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from bibgraph.link.linkers import linkers
from bibgraph.link.stage import AcceptedWork, Facts
from bibgraph.link.stated import StatedRows
from bibgraph.pipeline.settings import Job

# A memo for each work would cost nearly what it saves, and one for each batch would seldom be found again.
_WORKS_PER_MEMO = 6


def facts_of(job: Job, works: Sequence[AcceptedWork], hashes: Sequence[bytes]) -> list[bytes]:
    """As MessagePack, for `decoded`. `hashes` are those of all that each work was made from."""
    if not job.memos.folder:
        return [_facts_anew(job, works)]
    parts = []
    with job.memos.opened("facts", job.settings.link, bool(job.units)) as recall:
        for run in _runs(hashes):
            if memo := recall.get(key := recall.key(hashes[run])):
                parts.append(bytes(memo))
            else:
                parts.append(_facts_anew(job, works[run]))
                recall.put(key, msgspec.Raw(parts[-1]))
    return parts


def decoded(parts: Sequence[bytes]) -> Facts:
    tables: defaultdict[str, list[Sequence[Any]]] = defaultdict(list)
    for part in parts:
        for table, rows in msgspec.msgpack.decode(part).items():
            tables[table] += rows
    return tables


def _runs(hashes: Sequence[bytes]) -> Iterator[slice]:
    """A run ends by the hash of its last work, so a work that comes or goes leaves the other runs as they were."""
    start = 0
    for end, last in enumerate(hashes, 1):
        if last[0] % _WORKS_PER_MEMO == 0 or end == len(hashes):
            yield slice(start, end)
            start = end


def _facts_anew(job: Job, works: Sequence[AcceptedWork]) -> bytes:
    stated = StatedRows(job.tables)
    for work in works:
        stated.add(*work)
    gathered = [stated.rows, *(linker.facts(works) for linker in linkers(bool(job.units)) if job.settings.link)]
    return msgspec.msgpack.encode({table: rows for facts in gathered for table, rows in facts.items() if rows})
