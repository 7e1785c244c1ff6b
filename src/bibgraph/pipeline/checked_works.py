"""Works as Turtle, with what the built-in shapes find in them. A work that is as it was last time is not done again.

That is sound because a built-in shape looks only at a work's own nodes, and at the classes that the work gives to
shared ones.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import msgspec

from bibgraph.check.engines import check, missed_by_native
from bibgraph.check.findings import Finding
from bibgraph.check.unread_text import without_unread_text
from bibgraph.model.work import Organization, Part
from bibgraph.pipeline.assemble import Assembled, assemble
from bibgraph.pipeline.index import Group
from bibgraph.pipeline.options import Job
from bibgraph.rdf.shared import Mention, write_shared
from bibgraph.rdf.turtle import header
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.rdf.works import DescribedWork, describe
from bibgraph.rdf.writer import NodeWriter, count_nodes, count_triples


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


_decode_work = msgspec.msgpack.Decoder(CheckedWork).decode
_decode_findings = msgspec.msgpack.Decoder(list[Finding]).decode


def file_header(job: Job) -> str:
    return header(job.base, job.tables.prefixes)


def checked_works(job: Job, works: Sequence[Assembled]) -> list[CheckedWork]:
    """A memo's key is the work as merged and corrected, so it cannot bring back what a correction has removed."""
    with job.memos.opened("work", job.base, job.engine, job.shapes.ntriples) as recall:
        keys = [recall.key(item.work, item.identity, item.former) for item in works]
        found = {n: _decode_work(memo) for n, key in enumerate(keys) if (memo := recall.get(key))}
        if new := [n for n in range(len(works)) if n not in found]:
            for number, checked in zip(new, _checked_anew(job, [works[n] for n in new]), strict=True):
                found[number] = checked
                recall.put(keys[number], checked)
    return [found[number] for number in range(len(works))]


def cross_check(job: Job, groups: Sequence[Group]) -> list[Finding]:
    """What pySHACL finds in these works and the native engine does not."""
    turtle = _as_checked(job, _described(job, assemble(job, groups, Counter())))
    with job.memos.opened("cross-check", job.shapes.ntriples) as recall:
        if memo := recall.get(key := recall.key(turtle)):
            return _decode_findings(memo)
        missed = missed_by_native(turtle, job.shapes)
        recall.put(key, missed)
    return missed


def mentions_by_page(works: Iterable[DescribedWork | CheckedWork]) -> dict[tuple[str, str], dict[Mention, int]]:
    pages: defaultdict[tuple[str, str], dict[Mention, int]] = defaultdict(dict)
    for mention, count in Counter([mention for work in works for mention in work.mentions]).items():
        pages[mention.file, mention.page][mention] = count
    return pages


def _described(job: Job, works: Iterable[Assembled]) -> list[DescribedWork]:
    return [describe(item.work, item.identity, item.former, job.base, job.tables) for item in works]


def _checked_anew(job: Job, works: Sequence[Assembled]) -> list[CheckedWork]:
    described = _described(job, works)
    turtle = without_unread_text(_as_checked(job, described), job.shapes.ntriples, job.tables)
    by_work = _by_work(job, check(turtle, job.shapes, job.engine), described)
    return [_checked(work, by_work.get(number, [])) for number, work in enumerate(described)]


def _checked(work: DescribedWork, findings: list[Finding]) -> CheckedWork:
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
        findings=findings,
    )


def _as_checked(job: Job, described: Sequence[DescribedWork]) -> str:
    """The works' blocks exactly as they will be published, with the shared nodes that they refer to."""
    shared = NodeWriter()
    for (_, page), mentions in sorted(mentions_by_page(described).items()):
        write_shared(shared, page, mentions, vocabulary_of(job.tables))
    return "".join([file_header(job), *(block for work in described for block in work.blocks.values()), *shared.texts])


def _by_work(job: Job, findings: Iterable[Finding], described: Sequence[DescribedWork]) -> Mapping[int, list[Finding]]:
    """Findings by the number of their work. Shared nodes are left to pass 3."""
    numbers = {key: n for n, found in enumerate(described) for key in (f"<{found.iri}>", f"<{job.base}{found.page}")}
    by_work = defaultdict(list)
    for finding in findings:
        number = numbers.get(finding.focus, numbers.get(finding.focus.partition("#")[0].removesuffix(">")))
        if number is not None:
            by_work[number].append(finding)
    return by_work
