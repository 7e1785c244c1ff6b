"""The six verbs of OAI-PMH 2.0, from a request's arguments to the reply."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.errors import shortened
from bibgraph.web.oai.ledger import EVERYTHING, Header, Ledger, Place
from bibgraph.web.oai.records import FORMATS, XSI, Described, element, identifier_start, set_names, start_tag, wrapped

PATH = "oai"
PER_REPLY = {"ListRecords": 100, "ListIdentifiers": 1000}
"""OpenAIRE asks for 100 to 500 records in a reply."""

_OAI = "http://www.openarchives.org/OAI/2.0/"
_ROOT = {"xmlns": _OAI, "xmlns:xsi": XSI, "xsi:schemaLocation": f"{_OAI} {_OAI}OAI-PMH.xsd"}
_SELECTIVE = ("from", "until", "set", "resumptionToken")
# For each verb, the arguments that it needs and those that it may have.
_ARGUMENTS: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "Identify": ((), ()),
    "ListMetadataFormats": ((), ("identifier",)),
    "ListSets": ((), ("resumptionToken",)),
    "GetRecord": (("identifier", "metadataPrefix"), ()),
    "ListIdentifiers": (("metadataPrefix",), _SELECTIVE),
    "ListRecords": (("metadataPrefix",), _SELECTIVE),
}
_WORD = r"[A-Za-z0-9_.!~*'()-]+"
_SPEC = rf"{_WORD}(?::{_WORD})*"
_FORMS = {"metadataPrefix": re.compile(_WORD), "set": re.compile(_SPEC)}
_DATESTAMP = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(T(?!24)[0-9]{2}:[0-9]{2}:[0-9]{2}Z)?")
_URI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:(?!//)(?:[A-Za-z0-9_.!~*'();/?:@&=+$,-]|%[0-9A-Fa-f]{2})+")
_TOKEN = re.compile(rf"([0-9a-f]+)/({'|'.join(FORMATS)})/({_SPEC}|)" + "/([0-9]{1,12})" * 4)
_NO_END = 10**12 - 1


class ProtocolError(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message


class _Listing(NamedTuple):
    """A list, and how far the harvester has come in it. The resumption token spells this out."""

    prefix: str
    spec: str
    until: int
    after: Place
    cursor: int = 0


@dataclass(frozen=True)
class Repository:
    catalogue: Catalogue
    ledger: Ledger
    name: str
    admin_email: str

    @property
    def address(self) -> str:
        return self.catalogue.base + PATH

    def reply(self, given: Mapping[str, Sequence[str]] | None, now: int) -> bytes:
        """`given` is None if the arguments could not be decoded."""
        arguments: dict[str, str] = {}
        try:
            arguments = _checked(given)
            body = wrapped(arguments["verb"], self._answer(arguments))
        except ProtocolError as error:
            body = element("error", error.message, code=error.code)
            # The schema lets only a URI stand there.
            if not _URI.fullmatch(arguments.get("identifier", "")):
                arguments.pop("identifier", None)
        date = element("responseDate", _written(max(now, self.ledger.latest)))
        document = wrapped("OAI-PMH", [date, element("request", self.address, **arguments), body], **_ROOT)
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n'.encode()

    def _answer(self, arguments: Mapping[str, str]) -> Iterator[str]:
        match arguments["verb"]:
            case "Identify":
                return self._identify()
            case "ListMetadataFormats":
                return self._formats(arguments.get("identifier"))
            case "ListSets":
                return self._sets(arguments)
            case "GetRecord":
                header = self._header_of(arguments["identifier"])
                return iter([self._record(header, _offered(arguments["metadataPrefix"]))])
        return self._list(arguments)

    def _identify(self) -> Iterator[str]:
        yield element("repositoryName", self.name)
        yield element("baseURL", self.address)
        yield element("protocolVersion", "2.0")
        yield element("adminEmail", self.admin_email)
        yield element("earliestDatestamp", _written(self.ledger.began))
        # "persistent" would promise that no library ever loses both moved.ttl and the ledger.
        yield element("deletedRecord", "transient")
        yield element("granularity", "YYYY-MM-DDThh:mm:ssZ")
        yield element("compression", "gzip")

    def _formats(self, identifier: str | None) -> Iterator[str]:
        if identifier and self._header_of(identifier).is_deleted:
            raise ProtocolError("noMetadataFormats", "this record is deleted")
        for prefix, format in FORMATS.items():
            fields = {"metadataPrefix": prefix, "schema": format.schema, "metadataNamespace": format.namespace}
            yield wrapped("metadataFormat", (element(name, text) for name, text in fields.items()))

    def _sets(self, arguments: Mapping[str, str]) -> Iterator[str]:
        if "resumptionToken" in arguments:
            raise ProtocolError("badResumptionToken", "all sets come in one reply; ask without a token")
        for spec, name in self._set_names().items():
            yield wrapped("set", element("setSpec", spec) + element("setName", name))

    def _set_names(self) -> dict[str, str]:
        if names := set_names(self.catalogue):
            return names
        raise ProtocolError("noSetHierarchy", "this publication has no works, and so no sets")

    def _header_of(self, identifier: str) -> Header:
        if header := self.ledger.header(identifier):
            return header
        raise ProtocolError("idDoesNotExist", "no record has this identifier; ListIdentifiers gives them all")

    def _record(self, header: Header, prefix: str) -> str:
        if header.is_deleted:
            return wrapped("record", _header_xml(header))
        page = header.identifier.removeprefix(identifier_start(self.catalogue.base)) + "/"
        metadata = FORMATS[prefix].xml(Described(self.catalogue.work(page), self.catalogue))
        return wrapped("record", _header_xml(header) + wrapped("metadata", metadata))

    def _list(self, arguments: Mapping[str, str]) -> Iterator[str]:
        verb, token = arguments["verb"], arguments.get("resumptionToken")
        listing = self._resumed(token) if token else self._begun(arguments)
        headers, left = self.ledger.headers(listing.spec, listing.after, listing.until, PER_REPLY[verb])
        if not headers and token:
            raise ProtocolError("badResumptionToken", "the rest of this list has changed; begin the harvest again")
        if not headers:
            if listing.spec:
                self._set_names()
            raise ProtocolError("noRecordsMatch", "no record fits these arguments")
        for header in headers:
            yield "\n" + (self._record(header, listing.prefix) if verb == "ListRecords" else _header_xml(header))
        has_more = left > len(headers)
        if has_more or token:
            fields = (self.ledger.id, *listing[:3], *headers[-1].place, listing.cursor + len(headers))
            yield start_tag("resumptionToken", completeListSize=str(listing.cursor + left), cursor=str(listing.cursor))
            yield ("/".join(map(str, fields)) if has_more else "") + "</resumptionToken>"

    def _begun(self, arguments: Mapping[str, str]) -> _Listing:
        since, until = _period(arguments)
        prefix = _offered(arguments["metadataPrefix"])
        return _Listing(prefix, arguments.get("set", EVERYTHING), until, self.ledger.start(since))

    def _resumed(self, token: str) -> _Listing:
        found = _TOKEN.fullmatch(token)
        if not found or found[1] != self.ledger.id:
            raise ProtocolError("badResumptionToken", "this token is not valid, or no longer; begin the harvest again")
        until, stamp, record, cursor = map(int, found.groups()[3:])
        return _Listing(found[2], found[3], until, Place(stamp, record), cursor)


def _checked(given: Mapping[str, Sequence[str]] | None) -> dict[str, str]:
    """Every badVerb and badArgument comes from here, since a reply with either must not repeat the arguments."""
    if given is None:
        raise ProtocolError("badArgument", "the arguments are not UTF-8 text")
    verbs = given.get("verb", ())
    if len(verbs) != 1 or verbs[0] not in _ARGUMENTS:
        raise ProtocolError("badVerb", f"give one verb, of {', '.join(_ARGUMENTS)}")
    needed, optional = _ARGUMENTS[verbs[0]]
    for name, values in given.items():
        if name not in ("verb", *needed, *optional):
            raise ProtocolError("badArgument", f"{verbs[0]} takes no argument {shortened(name)}")
        if len(values) > 1 or not values[0]:
            raise ProtocolError("badArgument", f"give {name} once, and with a value")
        if name in _FORMS and not _FORMS[name].fullmatch(values[0]):
            raise ProtocolError("badArgument", f"{name} has characters that the protocol does not allow there")
    arguments = {name: values[0] for name, values in given.items()}
    if "resumptionToken" in arguments:
        if len(arguments) > 2:
            raise ProtocolError("badArgument", "with resumptionToken, give nothing else but the verb")
    elif missing := [name for name in needed if name not in arguments]:
        raise ProtocolError("badArgument", f"{verbs[0]} needs {' and '.join(missing)}")
    _period(arguments)
    return arguments


def _period(arguments: Mapping[str, str]) -> tuple[int | None, int]:
    """The first and the last second that count."""
    first, last = arguments.get("from"), arguments.get("until")
    since = _seconds("from", first, "T00:00:00Z") if first else None
    until = _seconds("until", last, "T23:59:59Z") if last else _NO_END
    if first and last and (len(first) != len(last) or first > last):
        raise ProtocolError("badArgument", "from and until must both be days or both be times, and in that order")
    return since, until


def _seconds(name: str, text: str, time_of_day: str) -> int:
    if found := _DATESTAMP.fullmatch(text):
        with suppress(ValueError):
            return int(datetime.fromisoformat(text if found[1] else text + time_of_day).timestamp())
    raise ProtocolError("badArgument", f"{name} must be a day as 2026-03-24, or a time as 2026-03-24T20:31:40Z")


def _written(seconds: int) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _offered(prefix: str) -> str:
    if prefix not in FORMATS:
        raise ProtocolError("cannotDisseminateFormat", f"the formats are {' and '.join(FORMATS)}")
    return prefix


def _header_xml(header: Header) -> str:
    fields = element("identifier", header.identifier) + element("datestamp", _written(header.place.stamp))
    sets = (element("setSpec", spec) for spec in header.sets)
    return wrapped("header", [fields, *sets], status="deleted" if header.is_deleted else None)
