"""Whether cost is linear: a file, or a part of its records, at 10 and 100 times the usual size, in every format.

It times reading and mapping in this process, since start-up and the SHACL check would hide a reader's cost.
"""

import csv
import io
import json
import textwrap
import time
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from xml.sax.saxutils import escape

import openpyxl
import pyarrow
import pymarc
from pyarrow import parquet

from benchmarks import workbooks
from benchmarks.measure import table
from bibgraph.config.tables import load_tables
from bibgraph.rdf.write_work import describe
from bibgraph.sources.files.inputs import Inputs
from bibgraph.sources.records import read_entry


@dataclass(frozen=True)
class Size:
    records: int = 30
    title: int = 12  # words
    authors: int = 5
    references: int = 10
    line: int = 30  # words in a field that is not published

    def words(self, count: int) -> str:
        return " ".join(["kite", "<i>Größe</i>", "a&b", "x<y"][number % 4] for number in range(count))

    def names(self) -> list[str]:
        return [f"Tester{chr(97 + number % 26)}, A. B." for number in range(self.authors)]

    def cited(self) -> list[str]:
        return [f"10.5555/r{number}" for number in range(self.references)]


def _json(make: Callable[[Size], object]) -> Callable[[Size], bytes]:
    return lambda size: (json.dumps(make(size)) + "\n").encode() * size.records


def _rows(s: Size) -> list[list[str]]:
    row = [s.words(s.title), "; ".join(s.names()), "2021", "; ".join(s.cited()), s.words(s.line)]
    return [["Title", "Authors", "Year", "References", "Remark"], *[row] * s.records]


def _csv(rows: list[list[str]]) -> bytes:
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue().encode()


def _metacan_csv(s: Size) -> bytes:
    row = ["W1", s.words(s.title), "; ".join(s.names()), "; ".join(s.cited()), s.words(s.line)]
    return _csv([["id", "title", "ca_institutions", "keywords", "remark"], *[row] * s.records])


def _parquet(size: Size) -> bytes:
    records, out = map(json.loads, _FORMATS["OpenAlex"](size).splitlines()), io.BytesIO()
    parquet.write_table(pyarrow.Table.from_pylist(list(records)), out)
    return out.getvalue()


def _zip(size: Size) -> bytes:
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("works.jsonl", _FORMATS["Crossref"](size))
    return out.getvalue()


def _xlsx(size: Size) -> bytes:
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in _rows(size):
        book.worksheets[0].append(row)
    book.save(out)
    return out.getvalue()


def _bibtex(s: Size) -> bytes:
    fields = {
        "title": s.words(s.title),
        "author": " and ".join(s.names()),
        "references": "; ".join(s.cited()),
        "remark": s.words(s.line),
    }
    return (
        "@article{k,\n" + "".join(f" {name} = {{{value}}},\n" for name, value in fields.items()) + "}\n"
    ).encode() * s.records


def _tagged(line: str, start: str, tags: str, end: str = "") -> Callable[[Size], bytes]:
    """`tags` are those of the title, an author, a reference or else a keyword, and a field that is not published."""
    title, author, cited, remark = tags.split()

    def make(s: Size) -> bytes:
        fields = [
            (title, s.words(s.title)),
            *((author, name) for name in s.names()),
            *((cited, doi) for doi in s.cited()),
            (remark, s.words(s.line)),
        ]
        return "\n".join([start, *(line.format(*field) for field in fields), end, ""]).encode() * s.records

    return make


def _xml(root: str, record: str, *parts: str) -> Callable[[Size], bytes]:
    """`parts` are as the tags of `_tagged`, and `record` has a place for each."""

    def make(s: Size) -> bytes:
        values = [s.words(s.title)], s.names(), s.cited(), [s.words(s.line)]
        filled = ("".join(map(part.format, map(escape, texts))) for part, texts in zip(parts, values, strict=True))
        return f"<{root}>{record.format(*filled) * s.records}</{root}>".encode()

    return make


def _marc(size: Size) -> bytes:
    """A field holds 9,999 bytes at most, so long texts go on in further fields."""
    record = pymarc.Record(force_utf8=True)
    title, line = (textwrap.wrap(size.words(count), 8000) for count in (size.title, size.line))
    for tag, texts in (
        ("245", title[:1]),
        ("246", title[1:]),
        ("700", size.names()),
        ("653", size.cited()),
        ("500", line),
    ):
        record.fields += [pymarc.Field(tag, subfields=[pymarc.Subfield("a", text)]) for text in texts]
    return bytes(record.as_marc()) * size.records


def _dspace(size: Size) -> bytes:
    rows = ([cell.replace("; ", "||") for cell in row] for row in _rows(size)[1:])
    return _csv([["dc.title", "dc.creator", "dc.date.issued", "dc.relation", "dc.format"], *rows])


_FORMATS: dict[str, Callable[[Size], bytes]] = {
    "Crossref": _json(
        lambda s: {
            "DOI": "10.5555/a",
            "title": [s.words(s.title)],
            "author": [{"family": n} for n in s.names()],
            "reference": [{"DOI": d} for d in s.cited()],
            "remark": s.words(s.line),
        }
    ),
    "OpenAlex": _json(
        lambda s: {
            "id": "W1",
            "title": s.words(s.title),
            "authorships": [{"raw_author_name": n} for n in s.names()],
            "referenced_works": [f"W{n}" for n in range(s.references)],
            "remark": s.words(s.line),
        }
    ),
    # It has no authors or references, so its two lists stand in for them.
    "MétaCan": _json(
        lambda s: {
            "id": "W1",
            "title": s.words(s.title),
            "ca_institutions": "; ".join(s.names()),
            "keywords": "; ".join(s.cited()),
            "remark": s.words(s.line),
        }
    ),
    "DataCite": _json(
        lambda s: {
            "doi": "10.5555/a",
            "types": {"resourceTypeGeneral": "Dataset"},
            "titles": [{"title": s.words(s.title)}],
            "creators": [{"name": n} for n in s.names()],
            "relatedIdentifiers": [
                {"relatedIdentifier": d, "relatedIdentifierType": "DOI", "relationType": "References"}
                for d in s.cited()
            ],
            "remark": s.words(s.line),
        }
    ),
    "CSL-JSON": _json(
        lambda s: {
            "id": "a",
            "type": "article-journal",
            "title": s.words(s.title),
            "author": [{"family": n} for n in s.names()],
            "references": "; ".join(s.cited()),
            "remark": s.words(s.line),
        }
    ),
    "BibTeX": _bibtex,
    "RIS": _tagged("{}  - {}", "TY  - JOUR", "TI AU CR U1", "ER  - "),
    "MEDLINE": _tagged("{:4}- {}", "PMID- 1", "TI FAU OT GN"),
    "WoS text": _tagged("{} {}", "PT J", "TI AU CR FX", "ER"),
    "EndNote": _tagged("{} {}", "%0 Journal Article", "%T %A %K %Z"),
    "CSV": lambda s: _csv(_rows(s)),
    "xlsx": _xlsx,
    "xls": lambda s: workbooks.xls(_rows(s)),
    "ods": lambda s: workbooks.ods(_rows(s)),
    "MétaCan CSV": _metacan_csv,
    "OpenAlex Parquet": _parquet,
    "Crossref in a zip": _zip,
    "OAI-PMH, Dublin Core": _xml(
        "OAI-PMH",
        "<record><header><identifier>oai:a:1</identifier></header><metadata><dc>{}{}{}{}</dc></metadata></record>",
        *(f"<{name}>{{}}</{name}>" for name in ("title", "creator", "relation", "format")),
    ),
    "MODS": _xml(
        "modsCollection",
        "<mods>{}{}{}{}</mods>",
        "<titleInfo><title>{}</title></titleInfo>",
        "<name><namePart>{}</namePart></name>",
        "<relatedItem><identifier>{}</identifier></relatedItem>",
        "<note>{}</note>",
    ),
    "DataCite XML": _xml(
        "records",
        "<resource><identifier>10.5555/a</identifier><titles>{}</titles><creators>{}</creators>"
        "<relatedIdentifiers>{}</relatedIdentifiers>{}</resource>",
        "<title>{}</title>",
        "<creator><creatorName>{}</creatorName></creator>",
        '<relatedIdentifier relatedIdentifierType="DOI" relationType="References">{}</relatedIdentifier>',
        "<remark>{}</remark>",
    ),
    "PubMed XML": _xml(
        "PubmedArticleSet",
        "<PubmedArticle>{}<AuthorList>{}</AuthorList><ReferenceList>{}</ReferenceList>{}</PubmedArticle>",
        "<ArticleTitle>{}</ArticleTitle>",
        "<Author><LastName>{}</LastName></Author>",
        "<Reference><Citation>{}</Citation></Reference>",
        "<CoiStatement>{}</CoiStatement>",
    ),
    "MARCXML": _xml(
        "collection",
        "<record>{}{}{}{}</record>",
        *(f'<datafield tag="{tag}"><subfield code="a">{{}}</subfield></datafield>' for tag in (245, 700, 653, 500)),
    ),
    "MARC": _marc,
    "DSpace CSV": _dspace,
}


def _seconds(path: Path, records: int) -> float:
    tables, started, works = load_tables(), time.process_time(), 0
    for document in Inputs([path], never=()).documents(tables, None):
        for entry in document.entries:
            for outcome in read_entry(entry, document.format, None, tables, False):
                assert outcome.work, outcome.error
                works += bool(describe(outcome.work, "doi:10.5555/a", (), "https://example.org/", tables))
    assert works == records
    return time.process_time() - started


def sizes(scratch: Path) -> None:
    usual, parts, rows = Size(), ("records", "title", "authors", "references", "line"), []
    for name, make in _FORMATS.items():

        def cost(size: Size, make: Callable[[Size], bytes] = make) -> float:
            (scratch / "sized").write_bytes(make(size))
            return min(_seconds(scratch / "sized", size.records) for _ in range(3))

        base = cost(usual)
        grown = [
            [cost(replace(usual, **{part: getattr(usual, part) * times})) / base for times in (10, 100)]
            for part in parts
        ]
        rows.append([name, *(f"{ten:.1f}, {hundred:.1f}" for ten, hundred in grown)])
    table("Cost at 10 and 100 times the usual size, against the usual", ("Format", *parts), rows)
