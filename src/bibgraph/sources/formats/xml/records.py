"""Which XML is read, and which reader gets a record. OAI-PMH, SRU and METS are wrappers round any of them."""

import re
from collections.abc import Iterator
from typing import BinaryIO
from xml.etree.ElementTree import Element

from bibgraph.config.tables import Tables
from bibgraph.errors import RecordError, shortened
from bibgraph.model import dates
from bibgraph.model.work import Work
from bibgraph.sources import copies
from bibgraph.sources.files import xml_entries
from bibgraph.sources.formats.xml import datacite, dublin_core, marc, mods, pubmed
from bibgraph.sources.formats.xml.tree import parsed, text_of, texts_of
from bibgraph.sources.interface import Entry, FileFormat
from bibgraph.sources.reading import Reading
from bibgraph.system import streams

KINDS = "OAI-PMH, Dublin Core, MODS, MARCXML, DataCite and PubMed"

_SIGN = re.compile(
    rb"<(?:[\w.-]{1,40}:)?(?:OAI-PMH|mods|modsCollection|Pubmed(?:Book)?Article(?:Set)?|leader|controlfield|datafield"
    rb"|dc|qualifieddc|dim|datestamp|creatorName)[\s>]|datacite\.org/schema/kernel|loc\.gov/MARC21/slim"
)
# Feeds, pages and schemas can mention or embed the same elements.
_OTHER_ROOTS = ("html", "rss", "feed", "svg", "schema", "stylesheet", "xmpmeta")
_DUBLIN_CORE = ("dc", "qualifieddc", "qdc", "dim", "thesis", "uketddc", "rioxx")
_PUBMED = ("PubmedArticle", "PubmedBookArticle")


def _recognises(head: bytes, tables: Tables) -> bool:
    root = xml_entries.root_name(head)
    return root is not None and root.rpartition(":")[2].lower() not in _OTHER_ROOTS and bool(_SIGN.search(head))


def _split(stream: BinaryIO, tables: Tables) -> Iterator[Entry]:
    """An entry's content is the file's declared encoding, a line end, and the record."""
    head, chunks = streams.with_head(streams.chunks_of(stream))
    declared = (xml_entries.declared_encoding(head) or "").encode() + b"\n"
    for entry in xml_entries.split(chunks, xml_entries.root_name(head) or ""):
        yield entry._replace(content=declared + entry.content)


def _read(content: bytes, reading: Reading) -> Work | None:
    encoding, _, text = content.partition(b"\n")
    element = parsed(text, encoding.decode(), reading)
    if element.tag == "error":
        if (code := element.get("code")) == "noRecordsMatch":
            return None
        said = shortened(f"{code or ''} {text_of(element)}".strip())
        raise RecordError(f"the service replied with an error ({said}), so records are missing; harvest them again")
    if element.tag == "DeleteCitation":
        for pmid in texts_of(element, "PMID"):
            copies.delete(reading, ("pmid", pmid), None)
        return None
    header = element.find("header")
    return _described(element, reading) if header is None else _harvested(element, header, reading)


def _harvested(record: Element, header: Element, reading: Reading) -> Work | None:
    identifier = text_of(header, "identifier")
    stamp = reading.timestamp("datestamp", text_of(header, "datestamp"))
    metadata = record.find("metadata")
    if header.get("status") == "deleted":
        work = None
    elif metadata is None or not len(metadata):
        raise RecordError(f"{shortened(identifier)} has no metadata and is not marked as deleted; harvest it again")
    else:
        work = _described(metadata, reading)
    if not identifier:
        return work
    if work is None:
        copies.delete(reading, ("oai", identifier), stamp)
        return None
    return copies.keyed(work, reading, ("oai", identifier), stamp)


def _described(wrapper: Element, reading: Reading) -> Work | None:
    """The work in the first element of a known kind."""
    for element in wrapper.iter():
        if element.tag == "mods":
            return mods.read(element, reading, next(wrapper.iter("mets"), None))
        if element.tag in _DUBLIN_CORE:
            return dublin_core.read(element, reading)
        if element.tag == "resource" and len(element):
            return datacite.read(element, reading)
        if element.tag == "record" and marc.is_marc(element):
            return marc.read(element, reading)
        if element.tag in _PUBMED:
            pmid, revised = text_of(element, "*/PMID"), texts_of(element, "*/DateRevised/*")
            work, stamp = pubmed.read(element, reading), dates.from_parts(dates.iso_parts("-".join(revised)))
            return copies.keyed(work, reading, ("pmid", pmid), stamp) if pmid else work
    name = shortened(wrapper[0].tag if wrapper.tag == "metadata" else wrapper.tag)
    raise RecordError(f"<{name}> holds no kind of XML that bibgraph reads ({KINDS}); export it as one of them")


FORMAT = FileFormat("xml", _recognises, _split, _read)
