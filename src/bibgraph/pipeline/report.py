"""What a build says of its data: the dataset's description, the answers, report.json and the caller's result."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bibgraph.config.built_in import data_folder
from bibgraph.errors import InputError
from bibgraph.model.licences import canonical_licence
from bibgraph.model.problem import Problem
from bibgraph.model.text import plain_text
from bibgraph.model.urls import web_iri
from bibgraph.pipeline.batches import Counts
from bibgraph.pipeline.files import NewFiles, ProblemLog, problems_file
from bibgraph.pipeline.read_pass import ReadCounts
from bibgraph.pipeline.settings import Job, Settings
from bibgraph.publication import layout
from bibgraph.publication.folder import Publication, read_problems
from bibgraph.publication.layout import FORMAT, PROBLEMS
from bibgraph.rdf.dataset import DatasetDescription, Download, describe_dataset
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.system.progress import Progress

if TYPE_CHECKING:
    from bibgraph.sparql.stored import Query


@dataclass(frozen=True, kw_only=True)
class BuildResult:
    """Always `read == works + merged + rejected + excluded`."""

    output: Path
    read: int
    works: int
    merged: int
    rejected: int
    excluded: int
    triples: int
    warnings: int
    violations: int
    skipped: Mapping[str, str]
    """The files that were passed over, each with the reason."""
    notices: tuple[str, ...]
    links: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """For each kind of mention, its `total` and how many are `linked`. Empty if linking was off."""

    @property
    def ok(self) -> bool:
        """Whether nothing was set aside and no shape was violated."""
        return not (self.rejected or self.violations)

    def problems(self) -> Iterator[Problem]:
        """The rows of problems.csv, errors and violations first."""
        with (self.output / PROBLEMS).open("rb") as stream:
            yield from read_problems(stream)


def make_report(
    read: ReadCounts,
    written: Counts,
    logs: Sequence[ProblemLog],
    *,
    links: Mapping[str, Mapping[str, int]],
    base: str,
    engine: str,
    skipped: Mapping[str, str],
) -> dict[str, Any]:
    problems = sum((log.counts for log in logs), Counter[tuple[str, str]]())
    return {
        "format": FORMAT,
        "records": {
            "read": read.read,
            "merged": read.superseded + written.merged,
            "rejected": read.rejected + written.rejected,
            "excluded": read.excluded,
        },
        "works": written.works,
        "triples": written.triples,
        "base": base,
        "sources": _sorted(written.sources),
        "links": links,
        "engine": engine,
        "checked": _sorted(written.checked),
        "problems": _nested(problems),
        "not_mapped": _nested(read.unmapped),
        "withheld": _nested(read.withheld),
        "not_written": _sorted(written.unwritten),
        "passed_over": _sorted(+written.passed_over),
        "skipped": _sorted(skipped),
    }


def encode_report(report: Mapping[str, Any]) -> bytes:
    return (json.dumps(report, indent=2, ensure_ascii=False) + "\n").encode()


def result_of(report: Mapping[str, Any], output: Path, notices: Sequence[str]) -> BuildResult:
    return BuildResult(
        output=output,
        works=report["works"],
        triples=report["triples"],
        warnings=sum(report["problems"].get("warning", {}).values()),
        violations=sum(report["problems"].get("violation", {}).values()),
        skipped=report["skipped"],
        notices=tuple(notices),
        links=report["links"],
        **report["records"],
    )


def _sorted(values: Mapping[str, Any]) -> dict[str, Any]:
    return dict(sorted(values.items()))


def _nested(counts: Mapping[tuple[str, str], int]) -> dict[str, dict[str, int]]:
    nested: dict[str, dict[str, int]] = {}
    for (outer, inner), count in sorted(counts.items()):
        nested.setdefault(outer, {})[inner] = count
    return nested


def description_of(settings: Settings) -> DatasetDescription:
    licence = web_iri(settings.license or "")
    if settings.license and not licence:
        raise InputError(
            "give the dataset's licence by its address, such as https://creativecommons.org/publicdomain/zero/1.0/"
        )
    return DatasetDescription(
        title=plain_text(settings.title) or "Scholarly works",
        description=plain_text(settings.description)
        or "Bibliographic records of scholarly works, published as linked data.",
        publisher=plain_text(settings.publisher),
        licence=licence and canonical_licence(licence),
    )


def dataset_text(job: Job, files: NewFiles, dataset: DatasetDescription, counts: Counts) -> str:
    checksums = files.checksums()
    names = [layout.data_file(name, job.settings.gzip) for name in layout.DATA_FILES]
    downloads = [Download(name, files.size(name), checksums[name]) for name in names]
    return describe_dataset(
        dataset, job.base, vocabulary_of(job.tables), downloads, counts.sources, counts.triples, counts.classes
    )


def write_descriptions(
    job: Job, files: NewFiles, dataset: DatasetDescription, counts: Counts, logs: Sequence[ProblemLog]
) -> None:
    files.write(layout.DATASET, [dataset_text(job, files, dataset, counts).encode()])
    files.write(layout.TERMS, [(data_folder("mapping") / layout.TERMS).read_bytes()])
    files.write(layout.MAPPING, [job.tables.as_published()])
    files.write(layout.PROBLEMS, problems_file(logs))


def queries_to_answer(settings: Settings) -> list["Query"]:
    """Most builds answer none, and start sooner without the code for queries."""
    if not settings.answers:
        return []
    from bibgraph.sparql.stored import load_queries

    return [query for query in load_queries(settings.queries).values() if query.is_answerable]


def answer_file(query: "Query") -> str:
    return f"answers/{query.name}.csv"


def write_answers(files: NewFiles, queries: Sequence["Query"], home: Path, progress: Progress) -> None:
    from bibgraph.sparql.results import formatted
    from bibgraph.sparql.run import LocalData

    with Publication(files.folder) as publication, LocalData(publication, progress, home=home) as data:
        for number, query in enumerate(queries, 1):
            files.write(answer_file(query), [formatted(data.run(query.bound({})), "csv")])
            progress("Answering", "queries", number, len(queries))


def write_report(files: NewFiles, report: Mapping[str, Any]) -> None:
    """It lists the other files, which is how the next build knows what it may replace."""
    (files.folder / layout.REPORT).write_bytes(encode_report({**report, "files": files.checksums()}))
