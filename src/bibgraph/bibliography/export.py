"""A whole bibliography, streamed from the catalogue."""

import codecs
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing
from typing import IO

import msgspec

from bibgraph.bibliography import sheet
from bibgraph.bibliography.bibtex import bibtex
from bibgraph.bibliography.csl import csl
from bibgraph.bibliography.item import Item, item_of
from bibgraph.bibliography.ris import ris
from bibgraph.catalogue.lookup import Catalogue
from bibgraph.catalogue.making import catalogue_folder
from bibgraph.config.tables import Tables, load_tables
from bibgraph.publication.folder import Publication
from bibgraph.sparql.narrowing import narrowing_of
from bibgraph.sparql.run import LocalData
from bibgraph.system.progress import Progress
from bibgraph.system.safe_csv import csv_lines
from bibgraph.system.workbooks import Sheet, write_workbook


def items(catalogue: Catalogue, tables: Tables, iris: Collection[str] | None = None) -> Iterator[Item]:
    """The works with these IRIs, or all, newest first. The record of a grant is no publication."""
    for page in catalogue.publication_pages(iris):
        yield item_of(catalogue.work(page), catalogue, tables)


def write_bibliography(
    publication: Publication, values: Mapping[str, str], format: str, out: IO[bytes], progress: Progress
) -> list[str]:
    """The works that the parameters leave. Gives notices for the user."""
    iris, notices = None, []
    if values:
        with LocalData(publication, progress) as data:
            narrowing = narrowing_of(collection := data.collection(), values)
            iris, notices = narrowing.works(collection) if narrowing else None, list(narrowing.notes)
    if iris == []:
        notices.append("no work in this collection fits all of the parameters")
    with closing(Catalogue(catalogue_folder(publication, progress))) as catalogue:
        return notices + write_items(items(catalogue, load_tables(), iris), format, catalogue, out)


def write_items(found: Iterable[Item], format: str, catalogue: Catalogue, out: IO[bytes]) -> list[str]:
    headings = sheet.headings(catalogue.tables.own_fields.values())
    if format == "xlsx":
        return write_workbook([Sheet("Works", headings, map(sheet.row, found))], out)
    if format == "csv":
        # Without the byte-order mark, Excel reads the file in a local encoding.
        out.write(codecs.BOM_UTF8 + csv_lines([headings]).encode())
        out.writelines(csv_lines([sheet.row(item)]).encode() for item in found)
    elif format == "csl":
        out.write(b"[")
        out.writelines((b",\n" if n else b"\n") + msgspec.json.encode(csl(item)) for n, item in enumerate(found))
        out.write(b"\n]\n")
    else:
        entry, gap = (bibtex, "\n") if format == "bibtex" else (ris, "\r\n")
        out.writelines((entry(item) + gap).encode() for item in found)
    return []
