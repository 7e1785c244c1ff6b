"""The formats that bibgraph reads. In each list, the first that recognises the input reads it."""

from bibgraph.sources import bibtex, crossref, csl, datacite, delimited, metacan, openalex, tagged, workbook
from bibgraph.sources.interface import FileFormat, JsonFormat

JSON_FORMATS: dict[str, JsonFormat] = {
    f.name: f for f in (crossref.FORMAT, datacite.FORMAT, metacan.FORMAT, openalex.FORMAT, csl.FORMAT)
}
FILE_FORMATS: dict[str, FileFormat] = {
    f.name: f
    for f in (
        workbook.FORMAT,
        delimited.FORMAT,
        delimited.TSV,
        tagged.RIS,
        tagged.MEDLINE,
        tagged.WOS,
        tagged.ENDNOTE,
        bibtex.FORMAT,
    )
}

NAMES = (*JSON_FORMATS, *FILE_FORMATS)
