"""The formats that bibgraph reads. In each list, the first that recognises the input reads it."""

from bibgraph.sources import crossref, metacan, openalex
from bibgraph.sources.interface import FileFormat, JsonFormat

JSON_FORMATS: dict[str, JsonFormat] = {f.name: f for f in (crossref.FORMAT, metacan.FORMAT, openalex.FORMAT)}
FILE_FORMATS: dict[str, FileFormat] = {}

NAMES = (*JSON_FORMATS, *FILE_FORMATS)
