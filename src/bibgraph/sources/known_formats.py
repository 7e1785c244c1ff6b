"""The formats that bibgraph reads. In each list, the first that recognises the input reads it.

A format's code is loaded when it is first asked for, which makes every command start sooner.
"""

from functools import cache
from importlib import import_module
from typing import cast

from bibgraph.sources.interface import FileFormat, JsonFormat

JSON_FORMATS = ("crossref", "datacite", "metacan", "openalex", "csl")
FILE_FORMATS = {
    "xlsx": "sheets.workbook:FORMAT",
    "xls": "sheets.workbook:XLS",
    "ods": "sheets.workbook:ODS",
    "marc": "formats.marc:FORMAT",
    "xml": "formats.xml.wrappers:FORMAT",
    "csv": "sheets.delimited:FORMAT",
    "tsv": "sheets.delimited:TSV",
    "dspace": "sheets.delimited:DSPACE",
    "ris": "formats.tagged:RIS",
    "medline": "formats.tagged:MEDLINE",
    "wos": "formats.tagged:WOS",
    "endnote": "formats.tagged:ENDNOTE",
    "bibtex": "formats.bibtex:FORMAT",
}
NAMES = (*JSON_FORMATS, *FILE_FORMATS)


@cache
def json_format(name: str) -> JsonFormat:
    return cast(JsonFormat, import_module(f"bibgraph.sources.formats.{name}").FORMAT)


@cache
def file_format(name: str) -> FileFormat:
    module, _, member = FILE_FORMATS[name].partition(":")
    return cast(FileFormat, getattr(import_module(f"bibgraph.sources.{module}"), member))
