"""Which XML is read, and which reader gets a record. OAI-PMH, SRU and METS are wrappers round any of them."""

import re
from collections.abc import Iterator
from typing import BinaryIO
from xml.etree.ElementTree import Element

from bibgraph.config.tables import Tables
from bibgraph.errors import InputError, RecordError, shortened
from bibgraph.model import dates
from bibgraph.model.identity import key_hash
from bibgraph.model.work import Work
from bibgraph.sources.files import xml_entries
from bibgraph.sources.formats import dublin_core, marc
from bibgraph.sources.formats.xml import datacite_xml, mods, pubmed
from bibgraph.sources.formats.xml.tree import parsed, text_of, texts_of
from bibgraph.sources.interface import Entry, FileFormat
from bibgraph.sources.reading import Deletion, Reading
from bibgraph.system import streams

_KINDS = "OAI-PMH, Dublin Core, MODS, MARCXML, DataCite and PubMed"

_SIGN = re.compile(
    rb"<(?:[\w.-]{1,40}:)?(?:OAI-PMH|mods|modsCollection|Pubmed(?:Book)?Article(?:Set)?|leader|controlfield|datafield"
    rb"|dc|qualifieddc|dim|dublin_core|creatorName)[\s>]|datacite\.org/schema/kernel|loc\.gov/MARC21/slim"
    rb"|identifier>\s*+<(?:[\w.-]{1,40}:)?datestamp>"
)
# Feeds, pages and schemas can mention or embed the same elements.
_OTHER_ROOTS = ("html", "rss", "feed", "svg", "schema", "stylesheet", "xmpmeta")
# Only under these is a file with no record an empty export, and not one of another kind.
_LIST_ROOTS = ("OAI-PMH", "modsCollection", "collection", "PubmedArticleSet", "PubmedBookArticleSet")
_OTHER_VERB = re.compile(rb"<(?:[\w.-]{1,40}:)?(Identify|ListIdentifiers|ListSets|ListMetadataFormats)[\s>]")
# The host that replied, and its path as far as that names an installation and not one of its journals or endpoints.
_REPOSITORY = re.compile(
    rb"<(?:[\w.-]{1,40}:)?request\b[^<>]{0,4000}+>\s*+https?://(?P<host>[\w.-]{1,250})(?::[0-9]+)?"
    rb"(?P<path>(?:/(?!oai|index\.php|cgi|server/|do/)[\w.~-]{1,100}){0,5})"
)
# How a file that bibgraph harvested begins. It does not name its repository, and has each identifier once.
_HARVEST = re.compile(rb'XMLSchema-instance">\s<ListRecords>')
_DOMAIN = re.compile(r"oai:(?:www\.)?([a-z0-9-]+(?:\.[a-z0-9-]+)*\.[a-z]{2,}):")
# What OJS, EPrints, DSpace and others call themselves until they are given a name.
_DEFAULT_DOMAIN = re.compile(
    r"pkp\.sfu\.ca$|^generic\.|localhost|\.local(?:domain)?$|\bmyu\.edu$|^(?:my|your)[.-]?\w+\.\w+$"
)
_DUBLIN_CORE = ("dc", "qualifieddc", "qdc", "dim", "dublin_core", "thesis", "uketddc", "rioxx")
_DESCRIPTIONS = (*_DUBLIN_CORE, "mods", "resource", "PubmedArticle", "PubmedBookArticle")


def _recognises(head: bytes, tables: Tables) -> bool:
    root = xml_entries.root_name(head)
    return root is not None and root.rpartition(":")[2].lower() not in _OTHER_ROOTS and bool(_SIGN.search(head))


def unknown_root(root: str) -> InputError:
    return InputError(f"XML with the root element <{root}> is not read; bibgraph reads {_KINDS}; remove the file")


def _split(stream: BinaryIO, tables: Tables) -> Iterator[Entry]:
    """An entry's content is the repository that replied on a line of its own, and then the record."""
    head, chunks = streams.with_head(streams.chunks_of(stream))
    root, replied = xml_entries.root_name(head), _REPOSITORY.search(head)
    repository = replied["host"] + replied["path"] if replied else b"harvest" if _HARVEST.search(head[:400]) else b""
    if not root:
        raise InputError("it is not XML; leave out --from, or remove the file")
    about = repository + b"\n"
    is_empty = True
    for entry in xml_entries.split(chunks, root):
        is_empty = False
        yield entry._replace(content=about + entry.content)
    if is_empty and (verb := _OTHER_VERB.search(head)):
        raise InputError(f"it is the reply to {verb[1].decode()}, which has no records; ask for ListRecords")
    if is_empty and root.rpartition(":")[2] not in _LIST_ROOTS:
        raise unknown_root(root)


def _read(content: bytes, reading: Reading) -> Work | None:
    repository, text = content.split(b"\n", 1)
    element = parsed(text, reading)
    if element.tag == "error":
        if (code := element.get("code")) == "noRecordsMatch":
            return None
        said = shortened(f"{code or ''} {text_of(element)}".strip())
        raise RecordError(f"the service replied with an error ({said}), so records are missing; harvest them again")
    if element.tag == "DeleteCitation":
        for pmid in element.iterfind("PMID"):
            reading.delete(("pmid", text_of(pmid)), None, str(_version(pmid)))
        return None
    header = element.find("header")
    return _described(element, reading) if header is None else _harvested(element, header, repository.decode(), reading)


def _harvested(record: Element, header: Element, repository: str, reading: Reading) -> Work | None:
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
    host = repository.partition("/")[0] if repository != "harvest" else ""
    own_id = ("oai", identifier, host) if identifier.startswith("oai:localhost:") else ("oai", identifier)
    within = _scope(identifier, repository if host not in ("", "localhost", "127.0.0.1") else "")
    if work is None:
        # Such a deletion in a harvest is of a record that the harvest no longer has, and says nothing of other files.
        reading.delete(own_id, stamp, repository if within is None and repository == "harvest" else within or "")
        return None
    if within is None:
        reading.repository = key_hash(work.url.split("/")[2] if work.url else work.title or "")
    return reading.keyed(work, own_id, stamp, within or "")


def _scope(identifier: str, repository: str) -> str | None:
    """The repository within which an OAI identifier is unique. Empty if it is unique everywhere, None if not known."""
    named = _DOMAIN.match(identifier.lower())
    domain = named[1] if named and not _DEFAULT_DOMAIN.search(named[1]) else None
    if not repository:
        return "" if domain else None
    repository = repository.lower().removeprefix("www.")
    return "" if repository.partition("/")[0] == domain else repository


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
        return dublin_core.read_xml(element, reading)
    if element.tag == "resource":
        return datacite_xml.read(element, reading)
    if element.tag == "record":
        return marc.read_xml(element, reading)
    return _latest_version(pubmed.read(element, reading), element, reading)


def _latest_version(work: Work, article: Element, reading: Reading) -> Work:
    """PubMed's key is the PMID with its version. A version replaces those before it, whenever they were revised."""
    pmid = article.find("*/PMID")
    if pmid is None or not text_of(pmid):
        return work
    own_id, version = ("pmid", text_of(pmid)), _version(pmid)
    stamp = dates.from_parts(dates.iso_parts("-".join(texts_of(article, "*/DateRevised/*"))))
    work = reading.keyed(work, own_id, stamp, str(version))
    earlier = (key_hash(*own_id, str(number)) for number in range(1, version))
    reading.deletions += [Deletion(key, None, reading.unique_key) for key in earlier]
    return work


def _version(pmid: Element) -> int:
    version = pmid.get("Version", "").strip()
    return int(version) if re.fullmatch("[0-9]{1,3}", version) else 1


def _descriptions(element: Element) -> Iterator[Element]:
    is_known = marc.is_marc(element) if element.tag == "record" else element.tag in _DESCRIPTIONS
    if is_known and len(element):
        yield element
    else:
        for child in element:
            yield from _descriptions(child)


FORMAT = FileFormat(_recognises, _split, _read, (".xml",))
