"""Works as Turtle, with what the built-in shapes find in them. A work that is as it was last time is not done again.

That is sound because a built-in shape looks only at a work's own nodes, and at the classes that the work gives to
shared ones.
"""

import dataclasses
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from bibgraph.check.engines import NATIVE, check, missed_by_native
from bibgraph.check.findings import Finding
from bibgraph.check.listed_parts import without_conforming_parts
from bibgraph.check.unread_text import without_unread_text
from bibgraph.check.validate_blocks import PlacedFinding
from bibgraph.config.tables import Tables
from bibgraph.model.identity import likeness
from bibgraph.model.work import Organization, Part
from bibgraph.pipeline.assemble import Assembled, assemble
from bibgraph.pipeline.index import Group
from bibgraph.pipeline.settings import Job
from bibgraph.publication.layout import data_file, read_work_block, work_block_start
from bibgraph.rdf.namespaces import SH
from bibgraph.rdf.shared import Mention, write_shared
from bibgraph.rdf.turtle import Form, NodeWriter, count_nodes, count_triples, header, literal
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.rdf.write_work import describe


class CheckedWork(Part, frozen=True):
    iri: str
    page: str
    blocks: dict[str, bytes]  # by data file
    nodes: list[tuple[tuple[str, ...], int]]  # how many have each set of classes
    triples: int
    mentions: list[Mention]
    unwritten: list[str]
    organizations: list[tuple[tuple[str, Organization], str]]
    findings: list[Finding]
    likeness: str | None
    key: bytes = b""  # of its memo, if memos are kept


_decode_work = msgspec.msgpack.Decoder(CheckedWork).decode
_decode_findings = msgspec.msgpack.Decoder(list[Finding]).decode


def file_header(job: Job) -> str:
    return header(job.base, job.tables.prefixes)


def findings_in(job: Job, blocks: Iterable[bytes]) -> list[Finding]:
    """What the built-in shapes find in blocks of the data files."""
    turtle = without_unread_text(b"".join([file_header(job).encode(), *blocks]), job.shapes.ntriples, job.tables)
    return check(turtle.decode(), job.shapes, job.engine)


def checked_works(job: Job, works: Sequence[Assembled]) -> list[CheckedWork]:
    """A memo's key is the work as merged and corrected, so it cannot bring back what a correction has removed."""
    keeps_text = job.settings.gzip  # a block cannot be looked up in a compressed file
    with (
        job.memos.opened("work", job.base, job.engine, job.shapes.ntriples, keeps_text) as recall,
        closing(_LastPublication(job)) as last,
    ):
        keys = [recall.key(item.work, item.identity, item.former) for item in works]
        found = {n: _decode_work(memo) for n, key in enumerate(keys) if (memo := recall.get(key))}
        if not keeps_text:
            found = {number: work for number, work in found.items() if last.restore_blocks(work)}
        if new := [n for n in range(len(works)) if n not in found]:
            for number, checked in zip(new, _checked_anew(job, [works[n] for n in new]), strict=True):
                found[number] = checked = replace(checked, key=keys[number])
                if job.memos.folder:
                    recall.put(keys[number], checked if keeps_text else _with_fingerprints(checked))
    return [found[number] for number in range(len(works))]


def _with_fingerprints(work: CheckedWork) -> CheckedWork:
    """The publication has the blocks themselves, so a memo holds only the length and the hash of each."""
    return replace(work, blocks={name: _fingerprint(block) for name, block in work.blocks.items()})


def _fingerprint(block: bytes) -> bytes:
    return len(block).to_bytes(8) + sha256(block).digest()[:16]


class _LastPublication:
    """The data files that this build will replace."""

    def __init__(self, job: Job) -> None:
        self._job, self._files = job, dict[str, BinaryIO]()

    def close(self) -> None:
        for file in self._files.values():
            file.close()

    def restore_blocks(self, work: CheckedWork) -> bool:
        """Put the blocks in place of their fingerprints. False if one is gone or was edited."""
        start = work_block_start(self._job.base, work.page).encode()
        try:
            for name, fingerprint in work.blocks.items():
                if name not in self._files:
                    self._files[name] = (self._job.settings.output / data_file(name, compressed=False)).open("rb")
                work.blocks[name] = read_work_block(self._files[name], start, int.from_bytes(fingerprint[:8]))
                if _fingerprint(work.blocks[name]) != fingerprint:
                    return False
        except OSError:
            return False
        return True


def cross_check(job: Job, groups: Sequence[Group]) -> list[Finding]:
    """What pySHACL finds in these works and the native engine does not."""
    works, shared = [_written(job, item) for item in assemble(job, groups, Counter())], NodeWriter()
    for (_, page), mentions in sorted(mentions_by_page(works).items()):
        write_shared(shared, page, mentions, vocabulary_of(job.tables))
    turtle = (
        file_header(job) + b"".join(block for work in works for block in work.blocks.values()).decode() + shared.text()
    )
    with job.memos.opened("cross-check", job.shapes.ntriples) as recall:
        if memo := recall.get(key := recall.key(turtle)):
            return _decode_findings(memo)
        missed = missed_by_native(turtle, job.shapes)
        recall.put(key, missed)
    return missed


def mentions_by_page(works: Iterable[CheckedWork]) -> dict[tuple[str, str], dict[Mention, int]]:
    pages: defaultdict[tuple[str, str], dict[Mention, int]] = defaultdict(dict)
    for mention, count in Counter([mention for work in works for mention in work.mentions]).items():
        pages[mention.file, mention.page][mention] = count
    return pages


def _checked_anew(job: Job, items: Sequence[Assembled]) -> list[CheckedWork]:
    works = [_written(job, item) for item in items]
    by_key = {key: work for work in works for key in (f"<{work.iri}>", f"<{job.base}{work.page}")}
    texts, shapes = [b"".join(work.blocks.values()) for work in works], job.shapes.ntriples
    if job.engine == NATIVE:
        texts = [without_conforming_parts(text, shapes, job.tables) for text in texts]
    for finding in findings_in(job, [*texts, _shared_classes(job, works)]):
        # Shared nodes are left to pass 3.
        if work := by_key.get(finding.focus) or by_key.get(finding.focus.partition("#")[0].removesuffix(">")):
            work.findings.append(finding)
    return works


def _written(job: Job, item: Assembled) -> CheckedWork:
    """With no findings yet."""
    work = describe(item.work, item.identity, item.former, job.base, job.tables)
    nodes = count_nodes(work.forms)
    return CheckedWork(
        iri=work.iri,
        page=work.page,
        blocks={name: text.encode() for name, text in work.blocks.items()},
        nodes=list(nodes.items()),
        triples=count_triples(work.blocks.values(), nodes),
        mentions=list(work.mentions),
        unwritten=work.unwritten,
        organizations=list(work.organizations.items()),
        findings=[],
        likeness=likeness(item.work),
    )


def _shared_classes(job: Job, works: Sequence[CheckedWork]) -> bytes:
    """The shared nodes that the works refer to, with those of their classes that a shape asks for.

    Each has its name too, without which it would give a finding that is only thrown away.
    """
    forms, nodes = _forms_with_asked_classes(job.shapes.ntriples, job.tables), NodeWriter()
    for form, subject, name in {(one.form, one.subject, one.name) for work in works for one in work.mentions}:
        if form in forms:
            nodes.add(forms[form], subject, name=literal(name))
    return nodes.text().encode()


@lru_cache(maxsize=4)
def _forms_with_asked_classes(shapes: str, tables: Tables) -> dict[str, Form]:
    forms = {}
    for name, form in vocabulary_of(tables).forms.items():
        if asked := [one for one in form.classes if f"<{SH}class> <{tables.expanded(one)}>" in shapes]:
            forms[name] = dataclasses.replace(form, head=" a " + ", ".join(asked))
    return forms


_LATE_FINDINGS = "late-findings"


def keep_late_findings(scratch: Path, found: Iterable[PlacedFinding]) -> None:
    """Findings that count against no work are under the empty page."""
    by_page = defaultdict(list)
    for located in found:
        by_page[located.page].append(located.finding)
    with closing(sqlite3.connect(scratch / _LATE_FINDINGS)) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS late (page PRIMARY KEY, findings)")
        rows = ((page, msgspec.msgpack.encode(findings)) for page, findings in by_page.items())
        database.executemany("INSERT OR REPLACE INTO late VALUES (?, ?)", rows)


def late_findings(scratch: Path, pages: Iterable[str]) -> dict[str, list[Finding]]:
    if not (scratch / _LATE_FINDINGS).exists():
        return {}
    with closing(sqlite3.connect(scratch / _LATE_FINDINGS)) as database:
        query = "SELECT findings FROM late WHERE page = ?"
        return {page: _decode_findings(row[0]) for page in pages for row in database.execute(query, (page,))}
