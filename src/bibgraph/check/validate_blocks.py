"""Checking a publication in batches. Only a shape that looks from one work to another gets the whole graph."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import msgspec
from pyoxigraph import NamedNode, Quad, RdfFormat, parse

from bibgraph.check.engines import check, missed_by_native
from bibgraph.check.findings import Finding, count_in_triples
from bibgraph.check.pieces import DataFiles, Piece, SharedNodes, own_contexts
from bibgraph.check.shapes import Shapes
from bibgraph.model.problem import Place
from bibgraph.system.memos import Memos
from bibgraph.system.progress import Progress
from bibgraph.system.scratch import temporary_database
from bibgraph.system.workers import Runner, batched

_Home = tuple[Place, str, str]  # the last three fields of a PlacedFinding


class PlacedFinding(NamedTuple):
    """A finding, and the work or shared node that it counts against."""

    finding: Finding
    place: Place
    owner: str  # an IRI in brackets
    page: str  # empty unless the owner is a work


class NodeLocations:
    """Notes where the nodes of a batch are, so that each piece is parsed only once."""

    def __init__(self, header: bytes, shapes: Shapes, findings: Iterable[Finding]) -> None:
        self._header = header
        self._foci = {finding.focus for finding in findings}
        self.followed = {NamedNode(name) for reach in shapes.reach.values() for name in reach.followed}
        # Only these shapes can target a node that is described nowhere.
        self._targets_values = any(reach.anywhere for reach in shapes.reach.values())
        self._homes: dict[str, _Home] = {}
        self._users: defaultdict[str, dict[_Home, None]] = defaultdict(dict)
        self.subjects: set[str] = set()  # noted only if a house rule follows a property
        self.elsewhere: set[tuple[str, str]] = set()
        """Property and value, where a house rule needs the value's own triples and the piece lacks them."""

    def read(self, piece: Piece) -> list[Quad]:
        quads = list(parse(self._header + piece.text, RdfFormat.TURTLE))
        subjects = set(map(str, {quad.subject for quad in quads})) if self._foci or self.followed else set()
        self.subjects |= subjects if self.followed else set()
        for subject in self._foci & subjects:
            self._homes.setdefault(subject, (piece.place, str(quads[0].subject) if piece.page else subject, piece.page))
        if self.followed:
            values = ((quad.predicate.value, str(quad.object)) for quad in quads if quad.predicate in self.followed)
            self.elsewhere.update((name, value) for name, value in values if value[0] == "<" and value not in subjects)
        if self._targets_values:
            for value in self._foci.intersection(str(quad.object) for quad in quads):
                self._users[value][piece.place, str(quads[0].subject), piece.page] = None
        return quads

    def placed(self, finding: Finding, shared: set[str]) -> list[PlacedFinding]:
        """A finding counts against the piece that describes its node, or else each piece that has it as a value."""
        if finding.focus in self._homes:
            return [PlacedFinding(finding, *self._homes[finding.focus])]
        if finding.focus in shared:  # it is reported with its own batch
            return []
        return [
            PlacedFinding(finding, *home) for home in self._users[finding.focus] or [(Place(""), finding.focus, "")]
        ]


_BATCH_BYTES = 1_500_000
_SAMPLE_WORKS = 5
_SAMPLE_AMONG = 10


@dataclass
class Checked:
    findings: list[PlacedFinding] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # nodes, by shape
    unseen: set[tuple[str, str]] = field(default_factory=set)
    """Property and value, where a shape needs the value's own triples and its batch may lack them."""
    notices: list[str] = field(default_factory=list)

    def add(self, other: "Checked") -> None:
        self.findings += other.findings
        self.counts.update(other.counts)
        self.unseen |= other.unseen


@dataclass(frozen=True)
class _Check:
    """What a worker needs besides its batch."""

    shapes: Shapes
    engine: str
    header: bytes


def check_blocks(
    files: DataFiles, shapes: Shapes, engine: str, running: Runner, progress: Progress, memos: Memos | None = None
) -> Checked:
    """The same findings as from check_whole, in bounded memory for as many shapes as allow it."""
    wide = {shape for shape, reach in shapes.reach.items() if reach.anywhere}
    checked = _in_batches(files, shapes.only(shapes.targets.keys() - wide), engine, running, progress, memos)
    if crossing := _crossing_properties(files, checked.unseen):
        wide |= {shape for shape, reach in shapes.reach.items() if reach.followed & crossing}
        checked = _in_batches(files, shapes.only(shapes.targets.keys() - wide), engine, running, progress, memos)
    if wide:
        checked.add(check_whole(files, shapes.only(wide), engine))
        checked.notices += [
            f"the shape {name} can look from one work to another, so it is checked on the whole graph, in memory"
            for name in sorted(set(map(shapes.name, wide)))
        ]
    return _without_repeats(checked)


def check_whole(files: DataFiles, shapes: Shapes, engine: str) -> Checked:
    return _without_repeats(_check_batch(_Check(shapes, engine, files.header), (list(files.pieces()), b"")))


def missed_in_sample(files: DataFiles, shapes: Shapes) -> list[Finding]:
    """What pySHACL finds in a few small works, and the native engine does not."""
    pieces = sorted(islice(files.work_pieces(), _SAMPLE_AMONG), key=lambda piece: len(piece.text))[:_SAMPLE_WORKS]
    with temporary_database() as database:
        context = SharedNodes(database, files).context(pieces)
    return missed_by_native(b"".join([files.header, *(piece.text for piece in pieces), context]).decode(), shapes)


def _in_batches(
    files: DataFiles, shapes: Shapes, engine: str, running: Runner, progress: Progress, memos: Memos | None
) -> Checked:
    checked = Checked()
    if not shapes.targets:
        return checked
    with temporary_database() as database:
        shared = SharedNodes(database, files)
        batches = batched(_with_progress(files, progress), lambda piece: len(piece.text), _BATCH_BYTES)
        job = _Check(shapes, engine, files.header)
        task = partial(_check_changed, job, memos) if memos and memos.folder else partial(_check_batch, job)
        for found in running.map(task, ((batch, shared.context(batch)) for batch in batches)):
            checked.add(found)
    return checked


def _with_progress(files: DataFiles, progress: Progress) -> Iterator[Piece]:
    for done, piece in enumerate(files.pieces(), 1):
        yield piece
        if piece.page and done % 100 == 0:
            progress("Checking", "works", done, files.works)


def _crossing_properties(files: DataFiles, unseen: Iterable[tuple[str, str]]) -> set[str]:
    """The properties that led to a node which another piece describes."""
    properties = defaultdict(set)
    for name, value in unseen:
        properties[value].add(name)
    if not properties:
        return set()
    subjects = (str(quad.subject) for piece in files.pieces() for quad in _quads(files.header, piece.text))
    return {name for subject in subjects for name in properties.get(subject, ())}


def _without_repeats(checked: Checked) -> Checked:
    """Several files can describe one shared node, so several batches can report the same finding."""
    first: dict[tuple[Finding, str], PlacedFinding] = {}
    for placed in checked.findings:
        first.setdefault((placed.finding, placed.page), placed)
    checked.findings = sorted(first.values(), key=lambda found: (not found.page, found.page, found.finding))
    return checked


def _quads(header: bytes, text: bytes) -> Iterator[Quad]:
    return parse(header + text, RdfFormat.TURTLE)


def _findings(job: _Check, pieces: Iterable[Piece], context: bytes) -> list[Finding]:
    return check(b"".join([job.header, *(piece.text for piece in pieces), context]).decode(), job.shapes, job.engine)


def _check_batch(job: _Check, batch: tuple[list[Piece], bytes]) -> Checked:
    pieces, context = batch
    findings = _findings(job, pieces, context)
    locations = NodeLocations(job.header, job.shapes, findings)
    counts = count_in_triples(job.shapes, chain.from_iterable(map(locations.read, pieces)))
    shared = {str(quad.subject) for quad in _quads(job.header, context)} if findings or locations.elsewhere else set()
    return Checked(
        findings=[placed for finding in findings for placed in locations.placed(finding, shared)],
        counts=counts,
        unseen={(name, value) for name, value in locations.elsewhere if value not in shared},
    )


def _check_changed(job: _Check, memos: Memos, batch: tuple[list[Piece], bytes]) -> Checked:
    """As _check_batch. A work is not checked again if its blocks and the shared nodes that it names are the same."""
    pieces, context = batch
    works, others = [piece for piece in pieces if piece.page], [piece for piece in pieces if not piece.page]
    checked, changed = _check_batch(job, (others, context)) if others else Checked(), {}
    with memos.opened("shapes", job.shapes.ntriples, job.engine, job.header) as recall:
        for piece, own_context in zip(works, own_contexts(works, context), strict=True):
            if memo := recall.get(key := recall.key(piece.text, own_context)):
                remembered = _decode_checked(memo)
                remembered.findings = [found._replace(place=piece.place) for found in remembered.findings]
                checked.add(remembered)
            else:
                changed[key] = piece
        results, are_independent = _check_each(job, list(changed.values()), context) if changed else ([], True)
        for key, result in zip(changed, results, strict=True):
            checked.add(result)
            if are_independent:
                recall.put(key, result)
    return checked


def _check_each(job: _Check, works: list[Piece], context: bytes) -> tuple[list[Checked], bool]:
    """A result for each work, and whether each would be the same without the other works."""
    findings = _findings(job, works, context)
    locations, around = NodeLocations(job.header, job.shapes, findings), list(_quads(job.header, context))
    shared, results = {str(quad.subject) for quad in around}, {}
    reached = {str(quad.object) for quad in around if quad.predicate in locations.followed}
    for piece in works:
        locations.elsewhere.clear()
        counts = count_in_triples(job.shapes, locations.read(piece))
        unseen = {(name, value) for name, value in locations.elsewhere if value not in shared}
        results[piece.page] = Checked(counts=counts, unseen=unseen)
        reached.update(value for _, value in locations.elsewhere)
    for placed in (placed for finding in findings for placed in locations.placed(finding, shared)):
        results[placed.page].findings.append(placed)
    return list(results.values()), reached.isdisjoint(locations.subjects)


def _decode_checked(memo: memoryview) -> Checked:
    found = msgspec.msgpack.decode(memo)
    return Checked(
        findings=msgspec.convert(found["findings"], list[PlacedFinding]),
        counts=Counter(found["counts"]),
        unseen=set(map(tuple, found["unseen"])),
    )
