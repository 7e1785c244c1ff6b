"""Checking RDF that is already written: any files as one graph, or a publication a batch at a time."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from pyoxigraph import RdfFormat, Triple, parse

from bibgraph.check.coverage import count_in_triples
from bibgraph.check.engines import NATIVE, PYSHACL, Finding, check, choose_engine
from bibgraph.check.rdf_files import rdf_files, read_triples
from bibgraph.check.shapes import Shapes, load_shapes
from bibgraph.check.wording import as_problem, plain
from bibgraph.errors import InputError
from bibgraph.model.problem import SERIOUS, Place, Problem, problem_at
from bibgraph.pipeline.executors import runner
from bibgraph.pipeline.index import scratch_database
from bibgraph.progress import Progress, no_progress
from bibgraph.publication.folder import Publication, read_report
from bibgraph.publication.layout import DATA_FILES, DATASET
from bibgraph.publication.switch import settle
from bibgraph.tables import load_tables
from bibgraph.workers import batched

_BATCH_BYTES = 1_500_000
# Up to this size pySHACL takes about a second, so the authority itself does the check.
_SMALL_GRAPH = 5000
_SUBJECT = re.compile(rb"^(<[^>]*>|w:\S+) a ", re.MULTILINE)
_SHARED_OBJECT = re.compile(rb"<(?:(?:venue|org|term)/|#|https://ror\.org/|https://doi\.org/10\.13039/)[^>]*>")


@dataclass(frozen=True, kw_only=True)
class ValidationResult:
    problems: tuple[Problem, ...]
    checked: Mapping[str, int]
    """How many nodes each shape checked, by the shape's IRI."""
    notices: tuple[str, ...]

    @property
    def ok(self) -> bool:
        """Whether something was checked, and nothing violates a shape. Warnings do not count."""
        return not any(problem.severity in SERIOUS for problem in self.problems)


@dataclass(frozen=True)
class _Piece:
    """Blocks of a publication that belong together."""

    file: str
    line: int
    text: bytes
    own_prefix: str | None  # for a work


def validate(
    paths: Sequence[Path], own_shapes: Sequence[Path], wanted: str, whole_graph: bool, progress: Progress = no_progress
) -> ValidationResult:
    shapes = load_shapes(own_shapes)
    engine, notice = choose_engine(wanted, shapes)
    notices = [notice] if notice else []
    if not paths:
        raise InputError("name at least one RDF file or publication to validate")
    if len(paths) == 1 and not whole_graph and _is_publication(paths[0]):
        with Publication(paths[0]) as publication:
            if publication.is_as_built():
                problems, checked = _in_batches(publication, shapes, engine, progress)
                return ValidationResult(problems=tuple(problems), checked=checked, notices=tuple(notices))
        notices.append(f"{paths[0]} was edited after it was built, so it is checked as one graph, in memory")
    problems, checked = _as_one_graph([file for path in paths for file in _files(path)], shapes, engine)
    return ValidationResult(problems=tuple(problems), checked=checked, notices=tuple(notices))


def _is_publication(path: Path) -> bool:
    settle(path)
    return read_report(path) is not None


def _files(path: Path) -> list[Path]:
    if not _is_publication(path):
        return rdf_files(path)
    with Publication(path) as publication:
        return [
            path / name for name in (*map(publication.file_name, DATA_FILES), DATASET) if name in publication.files()
        ]


def _as_one_graph(files: Sequence[Path], shapes: Shapes, engine: str) -> tuple[list[Problem], dict[str, int]]:
    by_file = {str(file): list(read_triples(file, f"f{number}")) for number, file in enumerate(files)}
    triples = list(chain.from_iterable(by_file.values()))
    checked = count_in_triples(shapes, triples)
    findings = check(
        "".join(f"{triple} .\n" for triple in triples),
        shapes,
        PYSHACL if engine == NATIVE and len(triples) <= _SMALL_GRAPH else engine,
    )
    foci = {finding.focus for finding in findings}
    homes = {str(t.subject): file for file, own in reversed(by_file.items()) for t in own if str(t.subject) in foci}
    prefixes = load_tables().prefixes
    problems = [as_problem(f, Place(homes.get(f.focus, "")), plain(f.focus), None, prefixes) for f in findings]
    if not findings and not any(checked.values()):
        problems.append(problem_at(Place(str(files[0])), "error", "nothing-checked", _why_nothing_matched(triples)))
    return problems, dict(sorted(checked.items()))


def _why_nothing_matched(triples: Sequence[Triple]) -> str:
    if not triples:
        cause = "there are no triples"
    elif any(
        triple.predicate.value.startswith("http://schema.org/") or str(triple.object).startswith("<http://schema.org/")
        for triple in triples
    ):
        cause = (
            "the data uses http://schema.org/ and the shapes use https://schema.org/, "
            "which is another IRI; change the prefix"
        )
    else:
        cause = (
            "no node has a class that a shape targets, "
            "such as bg:Publication or schema:ScholarlyArticle; add shapes with --shapes"
        )
    return f"no shape matched any node, so nothing was checked: {cause}"


def _in_batches(
    publication: Publication, shapes: Shapes, engine: str, progress: Progress
) -> tuple[list[Problem], dict[str, int]]:
    problems: list[Problem] = []
    checked: Counter[str] = Counter()
    task = partial(_check_batch, shapes, engine, publication.header(), publication.prefixes())
    with tempfile.TemporaryDirectory() as scratch, closing(scratch_database(Path(scratch, "shared"))) as shared:
        shared.execute("CREATE TABLE node (subject PRIMARY KEY, text) WITHOUT ROWID")
        for piece in _shared_pieces(publication):
            for node in re.split(rb"\n(?=<)", piece.text)[1:]:
                shared.execute("INSERT OR IGNORE INTO node VALUES (?, ?)", (node.partition(b" ")[0], node + b"\n"))

        def with_context(pieces: list[_Piece]) -> tuple[list[_Piece], bytes]:
            """The shared nodes that these pieces refer to, and those that they in turn refer to."""
            text, context = b"".join(piece.text for piece in pieces), []
            seen = set(_SUBJECT.findall(text))
            while wanted := sorted(set(_SHARED_OBJECT.findall(text)) - seen):
                seen.update(wanted)
                text = b"".join(
                    row[0]
                    for term in wanted
                    for row in shared.execute("SELECT text FROM node WHERE subject = ?", (term,))
                )
                context.append(text)
            return pieces, b"".join(context)

        pieces = chain(_work_pieces(publication, progress), _shared_pieces(publication))
        with runner(None, publication.data_size()) as running:
            for found, counts in running.map(
                task, map(with_context, batched(pieces, lambda p: len(p.text), _BATCH_BYTES))
            ):
                problems += found
                checked.update(counts)
    return problems, dict(sorted(checked.items()))


def _numbered(publication: Publication, data: str, works: bool) -> Iterator[tuple[str, _Piece]]:
    line, file = publication.header().count(b"\n") + 2, str(publication.folder / publication.file_name(data))
    for block in publication.blocks(data):
        if block.is_work == works:
            yield block.page, _Piece(file, line, block.text, f"{publication.base}{block.page}#" if works else None)
        elif works:
            return
        line += block.text.count(b"\n")


def _shared_pieces(publication: Publication) -> Iterator[_Piece]:
    yield from (piece for data in DATA_FILES for _, piece in _numbered(publication, data, works=False))
    if DATASET in publication.files():
        yield _Piece(str(publication.folder / DATASET), 1, publication.read(DATASET), None)


def _work_pieces(publication: Publication, progress: Progress) -> Iterator[_Piece]:
    """Each work with its provenance and predictions. The three files are in the same order."""
    others = [_numbered(publication, data, works=True) for data in DATA_FILES[1:]]
    heads = [next(other, None) for other in others]
    for done, (page, piece) in enumerate(_numbered(publication, "works", works=True), 1):
        text = piece.text
        for number, head in enumerate(heads):
            if head and head[0] == page:
                text, heads[number] = text + head[1].text, next(others[number], None)
        yield _Piece(piece.file, piece.line, text, piece.own_prefix)
        if done % 100 == 0:
            progress("Checking", "works", done, publication.report["works"])


def _check_batch(
    shapes: Shapes, engine: str, header: bytes, prefixes: Mapping[str, str], batch: tuple[list[_Piece], bytes]
) -> tuple[list[Problem], Counter[str]]:
    pieces, context = batch
    text = header + b"".join(piece.text for piece in pieces)
    findings = check((text + context).decode(), shapes, engine)
    return list(_placed(findings, pieces, header, prefixes)), count_in_triples(shapes, parse(text, RdfFormat.TURTLE))


def _placed(
    findings: Iterable[Finding], pieces: Sequence[_Piece], header: bytes, prefixes: Mapping[str, str]
) -> Iterator[Problem]:
    """A finding belongs to the piece that describes its node, else to the first that has it as a value."""
    findings = list(findings)
    subjects: dict[str, tuple[_Piece, str]] = {}
    values: dict[str, tuple[_Piece, str]] = {}
    for piece in pieces if findings else ():
        quads = list(parse(header + piece.text, RdfFormat.TURTLE))
        for quad in quads:
            subjects.setdefault(str(quad.subject), (piece, str(quads[0].subject if piece.own_prefix else quad.subject)))
            if not _SHARED_OBJECT.search(str(quad.object).replace(header[7:].partition(b">")[0].decode(), "").encode()):
                values.setdefault(str(quad.object), (piece, str(quads[0].subject)))
    for finding in findings:
        if found := subjects.get(finding.focus) or values.get(finding.focus):
            piece, work = found
            yield as_problem(finding, Place(piece.file, piece.line), plain(work), piece.own_prefix, prefixes)
