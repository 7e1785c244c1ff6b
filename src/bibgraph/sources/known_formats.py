"""The formats that bibgraph reads. In each list, the first that recognises the input reads it."""

from bibgraph.sources.formats import bibtex, crossref, csl, datacite, marc, metacan, openalex, tagged
from bibgraph.sources.formats.xml import wrappers as xml
from bibgraph.sources.interface import FileFormat, JsonFormat
from bibgraph.sources.sheets import delimited, workbook

JSON_FORMATS: dict[str, JsonFormat] = {
    f.name: f for f in (crossref.FORMAT, datacite.FORMAT, metacan.FORMAT, openalex.FORMAT, csl.FORMAT)
}
FILE_FORMATS: dict[str, FileFormat] = {
    f.name: f
    for f in (
        workbook.FORMAT,
        workbook.XLS,
        workbook.ODS,
        marc.FORMAT,
        xml.FORMAT,
        delimited.FORMAT,
        delimited.TSV,
        delimited.DSPACE,
        tagged.RIS,
        tagged.MEDLINE,
        tagged.WOS,
        tagged.ENDNOTE,
        bibtex.FORMAT,
    )
}

NAMES = (*JSON_FORMATS, *FILE_FORMATS)
