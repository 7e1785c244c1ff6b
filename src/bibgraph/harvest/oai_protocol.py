"""The requests and replies of OAI-PMH.

A reply's records are cut out and kept as bytes, so that a broken one does not stop the others.
"""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import NamedTuple
from xml.etree.ElementTree import Element
from xml.sax.saxutils import escape

import msgspec

from bibgraph.config.tables import Tables
from bibgraph.errors import InputError, shortened
from bibgraph.harvest.client import Client, Refused, ServiceError
from bibgraph.model import dates
from bibgraph.sources.files import xml_entries
from bibgraph.sources.formats.xml.tree import parsed, text_of, texts_of
from bibgraph.sources.reading import Reading
from bibgraph.system import streams
from bibgraph.system.decoding import check_encoding

ROOT = "OAI-PMH"
_PREFIX = rb"(?:[\w.-]{1,40}:)?"
_START = re.compile(rb"<(%bOAI-PMH)[\s>]" % _PREFIX)
_HEADER_TAG = re.compile(rb"<(/?)%bheader(?:\s[^<>]{0,4000}+)?>" % _PREFIX)
_ERROR = re.compile(rb"<%berror[\s/>]" % _PREFIX)
_LISTS_HEADERS = re.compile(rb"<%bListIdentifiers[\s>]" % _PREFIX)
_UNREADABLE = "unreadable "  # no identifier has a space


class ListedRecord(msgspec.Struct, frozen=True, omit_defaults=True):
    """A record, or only its header."""

    id: str
    stamp: str = ""
    deleted: bool = False
    xml: bytes = b""

    @property
    def has_id(self) -> bool:
        return not self.id.startswith(_UNREADABLE)


@dataclass(frozen=True)
class Reply:
    items: list[ListedRecord]
    envelope: Element  # all but the items

    def text(self, name: str) -> str:
        return text_of(self.envelope, f".//{name}")

    @property
    def errors(self) -> dict[str, str]:
        """The repository's words, by the protocol's code."""
        return {error.get("code", ""): text_of(error) for error in self.envelope.iter("error")}

    @property
    def token(self) -> str | None:
        return self.envelope.findtext(".//resumptionToken", "").strip() or None

    @property
    def total(self) -> int | None:
        size = next((token.get("completeListSize", "") for token in self.envelope.iter("resumptionToken")), "")
        return int(size) if re.fullmatch("[0-9]{1,12}", size) else None


def reply_of(content: bytes) -> Reply | None:
    """None if it is no OAI-PMH at all. InputError if it is cut short or damaged."""
    if encoding := xml_entries.declared_encoding(content):
        check_encoding(encoding)
    is_recoded = encoding and not encoding.lower().startswith("utf")
    content = b"".join(streams.as_utf8(iter([content]), encoding if is_recoded else None))
    # PHP prints its warnings before and after the XML.
    if not (start := _START.search(content)):
        return None
    if (end := content.rfind(b"</" + start[1])) < 0:
        raise InputError("it ends too early")
    content = content[start.start() : end] + b"</%b>" % start[1]
    pieces = list(_headers(content) if _LISTS_HEADERS.search(content) else _records(iter([content]), start[1].decode()))
    envelope, place = [], 0
    for piece in pieces:
        found = content.index(piece, place)
        envelope.append(content[place:found])
        place = found + len(piece)
    return Reply(list(map(_item, pieces)), _tree(b"".join(envelope) + content[place:]))


def items_in(chunks: Iterator[bytes]) -> Iterator[ListedRecord]:
    """The records of a harvested file."""
    return map(_item, _records(chunks, ROOT))


def _records(chunks: Iterator[bytes], root: str) -> Iterator[bytes]:
    for entry in xml_entries.split(chunks, root):
        if entry.error:
            raise InputError(f"line {entry.line}: {entry.error.partition(';')[0]}")
        if not _ERROR.match(entry.content):
            yield entry.content


def _headers(content: bytes) -> Iterator[bytes]:
    start = None
    for tag in _HEADER_TAG.finditer(content):
        if tag[1] and start is not None:
            yield content[start : tag.end()]
        start = None if tag[1] else tag.start()


def _item(piece: bytes) -> ListedRecord:
    """A record whose header cannot be read is kept all the same, for the build to report."""
    written = next(_headers(piece), piece)
    try:
        header = _tree(written)
    except InputError:
        header = Element("header")
    identifier, stamp = text_of(header, "identifier"), text_of(header, "datestamp")
    if identifier and header.get("status") == "deleted":
        # Written anew, so that it has the same bytes whichever request brought it.
        fields = f"<identifier>{escape(identifier)}</identifier><datestamp>{escape(stamp)}</datestamp>"
        return ListedRecord(
            identifier, stamp, True, f'<record><header status="deleted">{fields}</header></record>'.encode()
        )
    identifier = identifier or _UNREADABLE + hashlib.sha256(written).hexdigest()
    return ListedRecord(identifier, stamp, xml=b"" if _HEADER_TAG.match(piece) else piece)


def _tree(content: bytes) -> Element:
    """The build warns of what the parser notes here, when it reads the same record."""
    return parsed(content, Reading(Tables(b"{}")))


class Identity(NamedTuple):
    today: date
    has_seconds: bool


def identify(client: Client) -> Identity:
    reply = _ask(client, {"verb": "Identify"})
    ours = datetime.now(UTC).date()
    theirs = dates.timestamp(reply.text("responseDate"))
    return Identity(
        min(ours, date.fromisoformat(theirs[:10])) if theirs else ours,
        "hh" in reply.text("granularity").lower(),
    )


def first_page(client: Client, verb: str, selection: Mapping[str, str], since: str | None, has_seconds: bool) -> Reply:
    """`since` is a day. Every repository must accept one, but some insist on seconds, and some misstate which."""
    arguments = {"verb": verb, **selection}
    if not since:
        return _ask(client, arguments, "noRecordsMatch")
    stated, other = (f"{since}T00:00:00Z", since) if has_seconds else (since, f"{since}T00:00:00Z")
    reply = _ask(client, {**arguments, "from": stated}, "noRecordsMatch", "badArgument")
    return _ask(client, {**arguments, "from": other}, "noRecordsMatch") if "badArgument" in reply.errors else reply


def next_page(client: Client, verb: str, token: str) -> Reply:
    """A token must be the only argument."""
    return _ask(client, {"verb": verb, "resumptionToken": token}, "noRecordsMatch")


def get_record(client: Client, identifier: str, prefix: str) -> ListedRecord | None:
    """None if the repository does not have it, or not in this format."""
    arguments = {"verb": "GetRecord", "identifier": identifier, "metadataPrefix": prefix}
    reply = _ask(client, arguments, "idDoesNotExist", "cannotDisseminateFormat")
    if not reply.items and not reply.errors:
        raise ServiceError(f"{client.name} answered GetRecord for {shortened(identifier)} with no record and no error")
    return next(iter(reply.items), None)


def _ask(client: Client, arguments: Mapping[str, str], *expected: str) -> Reply:
    reply = client.document(arguments, reply_of)
    for code, words in reply.errors.items():
        if code not in expected:
            said = shortened(f"{code} ({words})" if words else code)
            raise Refused(f"{client.name} answered {arguments['verb']} with {said}{_advice(client, code, arguments)}")
    if not reply.errors and reply.envelope.find(arguments["verb"]) is None:
        raise ServiceError(f"{client.name} answered {arguments['verb']} with something else; check the address")
    return reply


def _advice(client: Client, code: str, arguments: Mapping[str, str]) -> str:
    if code == "noSetHierarchy":
        return "; it has no sets, so leave the set out"
    if code == "cannotDisseminateFormat" and "metadataPrefix" in arguments:
        offered = texts_of(client.document({"verb": "ListMetadataFormats"}, reply_of).envelope, ".//metadataPrefix")
        return f"; its metadata prefixes are {shortened(', '.join(sorted(offered)) or 'not listed', 400)}"
    return ""
