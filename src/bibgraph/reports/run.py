"""Writing a report on a publication."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

from bibgraph.bibliography.export import items
from bibgraph.catalogue.lookup import Catalogue
from bibgraph.catalogue.making import catalogue_folder
from bibgraph.config.tables import load_tables
from bibgraph.errors import InputError, OutputError, QueryError
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import DATASET
from bibgraph.rdf.iris import segment
from bibgraph.rdf.read_nodes import dataset_of
from bibgraph.reports.figures import Report, gather
from bibgraph.reports.page import write_page
from bibgraph.reports.scope import Answers, is_built_in, name_is_taken, units_of
from bibgraph.reports.sheets import sheets
from bibgraph.reports.wording import heading_of
from bibgraph.sparql.narrowing import is_none_stated
from bibgraph.sparql.run import LocalData
from bibgraph.sparql.stored import load_queries
from bibgraph.system.progress import Progress
from bibgraph.system.spreadsheets import write_workbook


class Written(NamedTuple):
    works: dict[Path, int]  # how many each file is about
    notices: list[str]


def write_report(
    folder: Path,
    values: Mapping[str, str],
    output: Path,
    queries: Sequence[Path],
    progress: Progress,
    *,
    each_unit: bool = False,
    with_list: bool = True,
) -> Written:
    """If this fails, older reports stay as they are."""
    if output.suffix.lower() not in (".html", ".htm", ".xlsx"):
        raise InputError(f"{output}: a report is an .html or .xlsx file; for a PDF, print the page from a browser")
    stored, done, tables = load_queries(queries), count(1), load_tables()
    with Publication(folder) as publication:
        with LocalData(publication, progress) as data:
            answers = Answers(data.collection(), stored, lambda: progress("Answering", "queries", next(done), None))
            reports = {output: gather(answers, values)}
            if each_unit:
                reports |= _of_each_unit(answers, values, reports[output], output)
        notices = list(reports[output].notes)
        with closing(Catalogue(catalogue_folder(publication, progress))) as catalogue, ExitStack() as drafts:
            dataset = dataset_of(publication.read(DATASET), publication.base, catalogue.vocabulary)
            for path, report in reports.items():
                heading = heading_of(report, dataset.one("publisher") or dataset.one("title") or "")
                works = items(catalogue, tables, report.works) if with_list else None
                with drafts.enter_context(_draft_of(path)).open("wb") as out:
                    if path.suffix.lower() == ".xlsx":
                        notices += write_workbook(sheets(report, heading, works), out)
                    else:
                        write_page(report, heading, works, out)
    return Written({path: report.count for path, report in reports.items()}, notices)


def _of_each_unit(answers: Answers, values: Mapping[str, str], whole: Report, output: Path) -> dict[Path, Report]:
    """For each unit below the one that the whole report is about, in a file that has the unit's id in its name."""
    top = whole.unit or whole.home
    if not top:
        raise QueryError("--each-unit needs to know your units; build with --units or --staff")
    if is_none_stated(values.get("unit", "")):
        raise QueryError("--each-unit writes a report on each unit, so it cannot take unit=none stated")
    if not is_built_in(answers.collection, "unit"):
        raise QueryError(f"--each-unit cannot choose a unit, because {name_is_taken('unit')}")
    return {
        output.with_stem(f"{output.stem}-{segment(unit.id.lower())}"): gather(answers, {**values, "unit": unit.id})
        for unit in units_of(answers.collection)
        if top.iri in unit.above
    }


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` if nothing fails."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise OutputError(f"{path}: cannot write the report: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
