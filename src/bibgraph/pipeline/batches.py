"""What a worker does in passes 2 and 3: write a batch as Turtle, check it, and hand back what may be published."""

import dataclasses
import gzip
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from bibgraph.check.findings import Finding, as_problem, count_by_targets, nodes_by_properties, plain, report_result
from bibgraph.link.stage import AcceptedWork
from bibgraph.link.summaries import LinkBlock
from bibgraph.model.identity import short_name
from bibgraph.model.problem import Place, Problem, problem_at
from bibgraph.model.work import Funding
from bibgraph.pipeline.assemble import Assembled, assemble, with_likely_cause
from bibgraph.pipeline.checked_works import CheckedWork, checked_works, findings_in, late_findings, mentions_by_page
from bibgraph.pipeline.facts import facts_of
from bibgraph.pipeline.index import Group, dois_of_works
from bibgraph.pipeline.settings import Job
from bibgraph.publication.layout import LINKS, data_files
from bibgraph.rdf.shared import Mention, write_shared
from bibgraph.rdf.turtle import Form, NodeWriter, count_nodes, count_triples
from bibgraph.rdf.vocabulary import vocabulary_of

SharedPage = tuple[str, str, list[bytes]]  # file, page, and the encoded mentions from each batch

_WRITTEN_WITH_WORKS = data_files(has_links=False)
_decode_mentions = msgspec.msgpack.Decoder(list[tuple[Mention, int]]).decode


class Likeness(NamedTuple):
    """Works with one key have the same title, year and first author."""

    key: str
    name: str  # as corrections.csv names the work
    label: str  # as messages do
    file: str
    line: int | None
    item: int | None

    @property
    def place(self) -> Place:
        return Place(self.file, self.line, self.item)


@dataclass
class Counts:
    """Sums over batches. Each field is a number or a Counter."""

    works: int = 0
    merged: int = 0
    rejected: int = 0
    triples: int = 0
    classes: Counter[str] = field(default_factory=Counter)
    checked: Counter[str] = field(default_factory=Counter)  # nodes, by shape
    sources: Counter[str] = field(default_factory=Counter)  # published records
    passed_over: Counter[str] = field(default_factory=Counter)
    unwritten: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Counts") -> None:
        for name, value in vars(other).items():
            if isinstance(value, Counter):
                getattr(self, name).update(value)
            else:
                setattr(self, name, getattr(self, name) + value)


@dataclass
class Batch:
    pages: int
    data: dict[str, bytes] = field(default_factory=dict)  # by file, compressed if the publication is
    counts: Counts = field(default_factory=Counts)
    problems: list[Problem] = field(default_factory=list)
    results: str = ""  # for validation.ttl
    mentions: list[tuple[str, str, bytes]] = field(default_factory=list)  # file, page, encoded mentions
    likenesses: list[Likeness] = field(default_factory=list)
    facts: list[bytes] = field(default_factory=list)  # for the linkers and the summaries
    shared: str = ""  # the shared nodes of works.ttl, for the summaries


def as_stored(job: Job, turtle: bytes) -> bytes:
    """Each batch is a gzip member of its own, so that workers share the compressing."""
    return gzip.compress(turtle, compresslevel=4, mtime=0) if job.settings.gzip and turtle else turtle


def write_works(job: Job, groups: Sequence[Group]) -> Batch:
    batch = Batch(len(groups))
    works = _without_works_as_funders(job, assemble(job, groups, batch.counts.passed_over))
    checked = checked_works(job, works)
    late = late_findings(job.scratch, [work.page for work in checked])
    accepted, to_link = [], []
    for item, work in zip(works, checked, strict=True):
        own, prefix = work.findings + late.get(work.page, []), f"{job.base}{work.page}#"
        problems = list(item.problems)
        for finding in own:
            place = item.place_of(plain(finding.value))
            problems.append(as_problem(finding, place, item.label, prefix, job.tables.prefixes))
        batch.problems += with_likely_cause(item, problems)
        if any(finding.severity == "violation" for finding in own):
            batch.counts.rejected += item.records
        else:
            accepted.append(work)
            to_link.append(AcceptedWork(item.work, work.page, work.iri, dict(work.organizations)))
            _count_accepted(batch, item, work)
    batch.results = _results(checked, late)
    for name in _WRITTEN_WITH_WORKS:
        batch.data[name] = as_stored(job, b"".join([work.blocks.get(name, b"") for work in accepted]))
    nodes = _nodes(accepted)
    batch.counts.classes = _classes(nodes)
    batch.counts.checked = count_by_targets(job.shapes, _nodes(checked), job.tables.expanded)
    batch.facts = facts_of(job, to_link, [work.key for work in accepted])
    pages = mentions_by_page(accepted)
    batch.mentions = [(*key, msgspec.msgpack.encode(list(mentions.items()))) for key, mentions in pages.items()]
    return batch


def write_shared_pages(job: Job, pages: Sequence[SharedPage]) -> Batch:
    """Batches cannot see conflicts between records, so shared nodes are checked here, after their merge."""
    batch, nodes = Batch(len(pages)), {name: NodeWriter() for name in _WRITTEN_WITH_WORKS}
    for file, page, encoded in pages:
        mentions: Counter[Mention] = Counter()
        for part in encoded:
            mentions.update(dict(_decode_mentions(part)))
        write_shared(nodes[file], page, mentions, vocabulary_of(job.tables))
    texts = {name: nodes[name].text() for name in _WRITTEN_WITH_WORKS}
    _finish(job, batch, texts, [form for found in nodes.values() for form in found.forms])
    batch.shared = texts["works"]
    subjects = {_absolute(job, text.partition(" ")[0]) for found in nodes.values() for text in found.texts}
    findings = findings_in(job, [text.encode() for text in texts.values()])
    return with_findings(job, batch, [finding for finding in findings if finding.focus in subjects])


def write_links(job: Job, blocks: Sequence[LinkBlock]) -> Batch:
    batch, forms = Batch(len(blocks)), vocabulary_of(job.tables).forms
    text = "".join(block.text for block in blocks)
    _finish(job, batch, {LINKS: text}, [forms[kind] for block in blocks for kind in block.kinds])
    nodes = nodes_by_properties(block.text for block in blocks)
    batch.counts.checked.update(count_by_targets(job.shapes, nodes, job.tables.expanded))
    return with_findings(job, batch, findings_in(job, [text.encode()]))


def with_findings(job: Job, batch: Batch, findings: Sequence[Finding]) -> Batch:
    """For findings that count against no work."""
    batch.problems = [as_problem(f, Place(""), plain(f.focus), None, job.tables.prefixes) for f in findings]
    batch.results = "".join(map(report_result, findings))
    return batch


def _without_works_as_funders(job: Job, items: list[Assembled]) -> list[Assembled]:
    """A funder that was given the DOI of a work in the collection would be one node with that work."""
    dois = {entry.funder.doi for item in items for entry in item.work.funding if entry.funder and entry.funder.doi}
    if not (taken := dois_of_works(job.scratch, dois)):
        return items

    def mended(item: Assembled, entry: Funding) -> Funding:
        if not entry.funder or not (doi := entry.funder.doi) or doi not in taken:
            return entry
        message = f"{doi} is the DOI of a work in the collection, so the funder is published without it; correct it"
        item.problems.append(
            problem_at(item.place_of(doi), "warning", "bad-doi", message, work=item.label, field="funder", value=doi)
        )
        return replace(entry, funder=replace(entry.funder, doi=None, name=entry.funder.name or doi))

    return [
        dataclasses.replace(item, work=replace(item.work, funding=tuple(mended(item, e) for e in item.work.funding)))
        for item in items
    ]


def _results(works: Sequence[CheckedWork], late: Mapping[str, list[Finding]]) -> str:
    """Works in the order of their first findings, and then those in which only house rules found something."""
    ordered = sorted((work for work in works if work.findings), key=lambda work: work.findings[0])
    ordered += [work for work in works if work.page in late and not work.findings]
    return "".join(report_result(finding) for work in ordered for finding in work.findings + late.get(work.page, []))


def _absolute(job: Job, term: str) -> str:
    return term if term.startswith("<http") else f"<{job.base}{term[1:]}"


def _count_accepted(batch: Batch, item: Assembled, checked: CheckedWork) -> None:
    counts = batch.counts
    counts.triples += checked.triples
    counts.works += 1
    counts.merged += item.records - 1
    for record in item.work.records:
        counts.sources[record.source] += 1
    for name in checked.unwritten:
        counts.unwritten[f"{item.work.kind or 'other'}: {name}"] += 1
    if checked.likeness:
        batch.likenesses.append(Likeness(checked.likeness, short_name(item.identity), item.label, *item.place))


def _finish(job: Job, batch: Batch, texts: Mapping[str, str], forms: Iterable[Form]) -> None:
    nodes = count_nodes(forms)
    batch.data = {name: as_stored(job, text.encode()) for name, text in texts.items()}
    batch.counts.triples = count_triples(texts.values(), nodes)
    batch.counts.checked = count_by_targets(job.shapes, nodes, job.tables.expanded)
    batch.counts.classes = _classes(nodes)


def _nodes(works: Iterable[CheckedWork]) -> dict[tuple[str, ...], int]:
    nodes: defaultdict[tuple[str, ...], int] = defaultdict(int)
    for work in works:
        for classes, count in work.nodes:
            nodes[classes] += count
    return nodes


def _classes(nodes: Mapping[tuple[str, ...], int]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for classes, count in nodes.items():
        counts.update(dict.fromkeys(classes, count))
    return counts
