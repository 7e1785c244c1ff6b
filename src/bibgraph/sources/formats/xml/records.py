"""Which XML is read, and which reader gets a record. OAI-PMH, SRU and METS are wrappers round any of them."""

import re
from collections.abc import Iterator
from typing import BinaryIO
from xml.etree.ElementTree import Element

from bibgraph.config.tables import Tables
from bibgraph.errors import InputError, RecordError, shortened
from bibgraph.model import dates
from bibgraph.model.work import Work
from bibgraph.sources import copies
from bibgraph.sources.files import xml_entries
from bibgraph.sources.formats.xml import datacite, dublin_core, marc, mods, pubmed
from bibgraph.sources.formats.xml.tree import parsed, text_of, texts_of
from bibgraph.sources.interface import Entry, FileFormat
from bibgraph.sources.reading import Reading
from bibgraph.system import streams

_KINDS = "OAI-PMH, Dublin Core, MODS, MARCXML, DataCite and PubMed"

_SIGN = re.compile(
    rb"<(?:[\w.-]{1,40}:)?(?:OAI-PMH|mods|modsCollection|Pubmed(?:Book)?Article(?:Set)?|leader|controlfield|datafield"
    rb"|dc|qualifieddc|dim|creatorName)[\s>]|datacite\.org/schema/kernel|loc\.gov/MARC21/slim"
    rb"|identifier>\s*+<(?:[\w.-]{1,40}:)?datestamp>"
)
# Feeds, pages and schemas can mention or embed the same elements.
_OTHER_ROOTS = ("html", "rss", "feed", "svg", "schema", "stylesheet", "xmpmeta")
# Only under these is a file with no record an empty export, and not one of another kind.
_LIST_ROOTS = ("OAI-PMH", "modsCollection", "collection", "PubmedArticleSet", "PubmedBookArticleSet")
_OTHER_VERB = re.compile(rb"<(?:[\w.-]{1,40}:)?(Identify|ListIdentifiers|ListSets|ListMetadataFormats)[\s>]")
_HOST = re.compile(rb"<(?:[\w.-]{1,40}:)?request\b[^<>]{0,4000}+>\s*+https?://([\w.-]{1,250})")
_DUBLIN_CORE = ("dc", "qualifieddc", "qdc", "dim", "thesis", "uketddc", "rioxx")
_DESCRIPTIONS = (*_DUBLIN_CORE, "mods", "resource", "PubmedArticle", "PubmedBookArticle")


def _recognises(head: bytes, tables: Tables) -> bool:
    root = xml_entries.root_name(head)
    return root is not None and root.rpartition(":")[2].lower() not in _OTHER_ROOTS and bool(_SIGN.search(head))


def unknown_root(root: str) -> InputError:
    return InputError(f"XML with the root element <{root}> is not read; bibgraph reads {_KINDS}; remove the file")


def _split(stream: BinaryIO, tables: Tables) -> Iterator[Entry]:
    """An entry's content is the host that replied on a line of its own, and then the record."""
    head, chunks = streams.with_head(streams.chunks_of(stream))
    root, host = xml_entries.root_name(head), _HOST.search(head)
    if not root:
        raise InputError("it is not XML; leave out --from, or remove the file")
    about = (host[1] if host else b"") + b"\n"
    is_empty = True
    for entry in xml_entries.split(chunks, root):
        is_empty = False
        yield entry._replace(content=about + entry.content)
    if is_empty and (verb := _OTHER_VERB.search(head)):
        raise InputError(f"it is the reply to {verb[1].decode()}, which has no records; ask for ListRecords")
    if is_empty and root.rpartition(":")[2] not in _LIST_ROOTS:
        raise unknown_root(root)


def _read(content: bytes, reading: Reading) -> Work | None:
    host, text = content.split(b"\n", 1)
    element = parsed(text, reading)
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
    return _described(element, reading) if header is None else _harvested(element, header, host.decode(), reading)


def _harvested(record: Element, header: Element, host: str, reading: Reading) -> Work | None:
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
    # Every repository that was never given its own name calls itself localhost.
    own_id = ("oai", identifier, host) if identifier.startswith("oai:localhost:") else ("oai", identifier)
    if work is None:
        copies.delete(reading, own_id, stamp)
        return None
    return copies.keyed(work, reading, own_id, stamp)


def _described(wrapper: Element, reading: Reading) -> Work | None:
    """The work in the first element of a known kind."""
    found = list(_descriptions(wrapper))
    if not found:
        name = shortened(wrapper[0].tag if wrapper.tag == "metadata" else wrapper.tag)
        raise RecordError(f"<{name}> holds no kind of XML that bibgraph reads ({_KINDS}); export it as one of them")
    element, *others = found
    reading.unmapped.update(f"a further <{other.tag}> in one record" for other in others)
    if element.tag == "mods":
        return mods.read(element, reading, next(wrapper.iter("mets"), None))
    if element.tag in _DUBLIN_CORE:
        return dublin_core.read(element, reading)
    if element.tag == "resource":
        return datacite.read(element, reading)
    if element.tag == "record":
        return marc.read(element, reading)
    pmid, revised = text_of(element, "*/PMID"), texts_of(element, "*/DateRevised/*")
    work, stamp = pubmed.read(element, reading), dates.from_parts(dates.iso_parts("-".join(revised)))
    return copies.keyed(work, reading, ("pmid", pmid), stamp) if pmid else work


def _descriptions(element: Element) -> Iterator[Element]:
    is_known = marc.is_marc(element) if element.tag == "record" else element.tag in _DESCRIPTIONS
    if is_known and len(element):
        yield element
    else:
        for child in element:
            yield from _descriptions(child)


FORMAT = FileFormat("xml", _recognises, _split, _read)
