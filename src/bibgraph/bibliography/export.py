"""A whole bibliography, streamed from the catalogue."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing
from typing import IO, TYPE_CHECKING, NamedTuple

import msgspec

from bibgraph.bibliography.formats import bibtex, csl, ris, sheet_headings, sheet_row
from bibgraph.bibliography.item import Item, item_of
from bibgraph.catalogue.lookup import Catalogue
from bibgraph.catalogue.making import catalogue_folder
from bibgraph.config.tables import Tables, load_tables
from bibgraph.errors import counted
from bibgraph.publication.folder import Publication
from bibgraph.sparql.narrowing import narrowing_of
from bibgraph.sparql.run import LocalData
from bibgraph.system.progress import Progress
from bibgraph.system.spreadsheets import Sheet, csv_lines, write_workbook

if TYPE_CHECKING:
    from bibgraph.bibliography.lists import ListWriter


class Frame(NamedTuple):
    """What a file has besides its entries."""

    head: str = ""
    between: str = ""
    tail: str = ""


def items(catalogue: Catalogue, tables: Tables, iris: Collection[str] | None = None) -> Iterator[Item]:
    """The works with these IRIs, or all, newest first. The record of a grant is no publication."""
    for page in catalogue.publication_pages(iris):
        yield item_of(catalogue.work(page), catalogue, tables)


def write_bibliography(
    publication: Publication, values: Mapping[str, str], format: "str | ListWriter", out: IO[bytes], progress: Progress
) -> list[str]:
    """The works that the parameters leave, in a format or as a list in a style. Gives notices for the user."""
    iris, notices, narrowing = None, [], None
    if values:
        with LocalData(publication, progress) as data:
            narrowing = narrowing_of(collection := data.collection(), values)
            iris, notices = narrowing.works(collection) if narrowing else None, list(narrowing.notes)
            if iris and not isinstance(format, str) and _lists_versions_once(values, collection.tables):
                once = narrowing_of(collection, {**values, "versions": "once"}).works(collection)
                if left_out := len(iris) - len(once):
                    versions = counted(left_out, "other version")
                    notices.append(f"left out: {versions} of a work, such as a preprint; -p versions=all lists them")
                iris = once
    if iris == []:
        notices.append("no work in this collection fits all of the parameters")
    with closing(Catalogue(catalogue_folder(publication, progress))) as catalogue:
        if not isinstance(format, str):
            return notices + format.write(catalogue, iris, narrowing.things if narrowing else (), out)
        return notices + write_items(items(catalogue, load_tables(), iris), format, catalogue, out)


def _lists_versions_once(values: Mapping[str, str], tables: Tables) -> bool:
    """A person's or a unit's list has an article, and not its preprint too, unless the user asks for both."""
    is_theirs = any(values.get(name) and name not in tables.own_fields for name in ("person", "staff", "unit"))
    return is_theirs and not values.get("versions") and "versions" not in tables.own_fields


def write_items(found: Iterable[Item], format: str, catalogue: Catalogue, out: IO[bytes]) -> list[str]:
    if format == "xlsx":
        headings = sheet_headings(catalogue.tables.own_fields.values())
        return write_workbook([Sheet("Works", headings, map(sheet_row, found))], out)
    head, between, tail = frame_of(format, catalogue)
    out.write(head.encode())
    out.writelines(((between if n else "") + entry_of(item, format)).encode() for n, item in enumerate(found))
    out.write(tail.encode())
    return []


def frame_of(format: str, catalogue: Catalogue) -> Frame:
    if format == "csv":
        # Without the byte-order mark, Excel reads the file in a local encoding.
        return Frame("\ufeff" + csv_lines([sheet_headings(catalogue.tables.own_fields.values())]))
    return Frame("[", ",", "\n]\n") if format == "csl" else Frame()


def entry_of(item: Item, format: str) -> str:
    if format == "csv":
        return csv_lines([sheet_row(item)])
    if format == "csl":
        return "\n" + msgspec.json.encode(csl(item)).decode()
    return bibtex(item) + "\n" if format == "bibtex" else ris(item) + "\r\n"
