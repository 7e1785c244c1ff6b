"""The files beside the data: the dataset's description, the problems, the answers and the report."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bibgraph.config.built_in import data_folder
from bibgraph.errors import InputError
from bibgraph.model.licences import canonical_licence
from bibgraph.model.text import plain_text
from bibgraph.model.urls import web_iri
from bibgraph.pipeline.batches import Counts
from bibgraph.pipeline.files import NewFiles
from bibgraph.pipeline.options import BuildOptions, Job
from bibgraph.pipeline.problems import ProblemLog, problems_file
from bibgraph.pipeline.report import encode_report
from bibgraph.publication import layout
from bibgraph.publication.folder import Publication
from bibgraph.rdf.dataset import DatasetDescription, Download, describe_dataset
from bibgraph.rdf.vocabulary import vocabulary_of
from bibgraph.sparql.results import formatted
from bibgraph.sparql.run import LocalData
from bibgraph.sparql.stored import Query
from bibgraph.system.progress import Progress


def description_of(options: BuildOptions) -> DatasetDescription:
    licence = web_iri(options.license or "")
    if options.license and not licence:
        raise InputError(
            "give the dataset's licence by its address, such as https://creativecommons.org/publicdomain/zero/1.0/"
        )
    return DatasetDescription(
        title=plain_text(options.title) or "Scholarly works",
        description=plain_text(options.description)
        or "Bibliographic records of scholarly works, published as linked data.",
        publisher=plain_text(options.publisher),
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


def answer_file(query: Query) -> str:
    return f"answers/{query.name}.csv"


def write_answers(files: NewFiles, queries: Sequence[Query], home: Path, progress: Progress) -> None:
    with Publication(files.folder) as publication, LocalData(publication, progress, home=home) as data:
        for number, query in enumerate(queries, 1):
            files.write(answer_file(query), [formatted(data.run(query.bound({})), "csv")])
            progress("Answering", "queries", number, len(queries))


def write_report(files: NewFiles, report: Mapping[str, Any]) -> None:
    """It lists the other files, which is how the next build knows what it may replace."""
    (files.folder / layout.REPORT).write_bytes(encode_report({**report, "files": files.checksums()}))
