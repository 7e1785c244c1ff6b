"""Writing a report on a publication."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from itertools import count
from pathlib import Path

from bibgraph.bibliography.export import items
from bibgraph.catalogue.lookup import Catalogue
from bibgraph.catalogue.making import catalogue_folder
from bibgraph.config.tables import load_tables
from bibgraph.errors import InputError, OutputError
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import DATASET
from bibgraph.rdf.read_nodes import dataset_of
from bibgraph.reports.figures import gather
from bibgraph.reports.writing import write_page, write_sheets
from bibgraph.sparql.run import LocalData
from bibgraph.sparql.stored import load_queries
from bibgraph.system.progress import Progress


def write_report(
    folder: Path, values: Mapping[str, str], output: Path, queries: Sequence[Path], progress: Progress
) -> tuple[int, list[str]]:
    """Gives the number of works, and notices for the user. If this fails, an older report stays as it is."""
    if output.suffix.lower() not in (".html", ".htm", ".xlsx"):
        raise InputError(f"{output}: a report is an .html or .xlsx file; for a PDF, print the page from a browser")
    stored, done = load_queries(queries), count(1)
    with Publication(folder) as publication:
        with LocalData(publication, progress) as data:
            report = gather(
                data.collection(), stored, values, lambda: progress("Answering", "queries", next(done), None)
            )
        with closing(Catalogue(catalogue_folder(publication, progress))) as catalogue:
            dataset = dataset_of(publication.read(DATASET), publication.base, catalogue.vocabulary)
            write = write_sheets if output.suffix.lower() == ".xlsx" else write_page
            draft = output.with_name(f".{output.name}.{os.getpid()}")
            try:
                with draft.open("wb") as out:
                    works = items(catalogue, load_tables(), report.works)
                    notices = write(report, dataset.one("title") or "", works, out)
                draft.replace(output)
            except OSError as error:
                raise OutputError(f"{output}: cannot write the report: {error.strerror}") from None
            finally:
                draft.unlink(missing_ok=True)
    return report.totals[0].works, [*report.notes, *notices]
