"""Cuts the records out of an XML file, whatever stands round them.

An XML parser stops for good at the first fault. So the records are found by their tags, and each is parsed alone.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from bibgraph import limits
from bibgraph.errors import InputError, shortened
from bibgraph.sources.interface import Entry
from bibgraph.system.decoding import check_encoding

_PREFIX = rb"(?:[\w.-]{1,40}:)?"
_RECORDS = rb"record|mets|mods|resource|dc|qualifieddc|dim|dublin_core|Pubmed(?:Book)?Article|DeleteCitation|error"
# OAI-PMH and SRU put a MARC record into one of these, inside a record of their own.
_HOLDERS = (b"metadata", b"recordData", b"about")
_TOKEN = re.compile(
    rb"<(?:(?P<unread>!--|!\[CDATA\[|\?)|(?P<entity>!ENTITY)|(?P<closing>/?)(?P<name>%b(?P<local>%b|%b))"
    rb"(?:\s[^<>]{0,4000}+)?>)" % (_PREFIX, _RECORDS, b"|".join(_HOLDERS))
)
_LONGEST_TOKEN = 8192
_UNREAD_UNTIL = {b"!--": b"-->", b"![CDATA[": b"]]>", b"?": b"?>"}
_HEADER = re.compile(rb"\s{0,200}<%bheader[\s>]" % _PREFIX)
_ROOT = re.compile(
    rb"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>)*+<(%b[^\W\d][\w.-]*+)[\s/>]" % _PREFIX, re.DOTALL
)
_ENCODING = re.compile(rb"""\s*+<\?xml\s[^<>]{0,100}?encoding\s*=\s*["']([\w.-]{1,40})""")
_ENDS_WHOLE = rb"(?:</%b\s*>|<%b(?:\s[^<>]*)?/>)(?:\s|\0|<!--.*?-->|<\?.*?\?>)*+\Z"
_CUT_SHORT = "the file ends too early, so records may be missing; download or copy it again"


def root_name(head: bytes) -> str | None:
    """The name of the first element, if the text is XML."""
    match = _ROOT.match(head)
    return shortened(match[1].decode()) if match else None


def declared_encoding(head: bytes) -> str | None:
    match = _ENCODING.match(head)
    return match[1].decode() if match else None


def declared_code_page(head: bytes) -> str | None:
    """The declared encoding, if it is one that Python knows and is not Unicode."""
    name = declared_encoding(head) or "utf-8"
    with suppress(InputError):
        check_encoding(name)
        return None if name.lower().startswith("utf") else name
    return None


@dataclass
class _Open:
    """A record whose end has not been met."""

    name: bytes
    line: int
    content: bytearray
    depth: int = 1
    in_holder: bool = False
    is_too_large: bool = False

    def extend(self, text: bytes) -> None:
        self.content += text
        if len(self.content) > limits.RECORD_BYTES:
            self.content, self.is_too_large = bytearray(), True

    def entry(self, error: str | None = None) -> Entry:
        error = limits.RECORD_TOO_LARGE if self.is_too_large else error
        return Entry(self.line, None, b"" if error else bytes(self.content), error)


def split(chunks: Iterator[bytes], root: str) -> Iterator[Entry]:
    """Each record as its bytes. The error of an OAI-PMH reply is cut out like a record."""
    record: _Open | None = None
    line, end_of_file = 1, b""
    for text, tag in _pieces(chunks):
        if tag and record and _begins_next(tag, record):
            yield record.entry(f"the record has no end tag </{record.name.decode()}>; mend or remove it")
            record = None
        if record:
            record.extend(text)
            if tag and tag["name"] == record.name:
                record.depth += -1 if tag["closing"] else 0 if text.endswith(b"/>") else 1
            elif tag and tag["local"] in _HOLDERS:
                record.in_holder = not (tag["closing"] or text.endswith(b"/>"))
        elif tag and not tag["closing"] and tag["local"] not in _HOLDERS:
            record = _Open(tag["name"], line, bytearray(text), depth=0 if text.endswith(b"/>") else 1)
        elif tag and tag["closing"] and tag["local"] not in _HOLDERS:
            yield Entry(line, None, b"", f"the record has no start tag <{tag['name'].decode()}>; mend or remove it")
        if record and not record.depth:
            yield record.entry()
            record = None
        line += text.count(b"\n")
        end_of_file = end_of_file[-_LONGEST_TOKEN:] + text[-_LONGEST_TOKEN:]
    name = re.escape(root.encode())
    if record:
        yield record.entry(_CUT_SHORT)
    elif not re.search(_ENDS_WHOLE % (name, name), end_of_file, re.DOTALL):
        yield Entry(line, None, b"", _CUT_SHORT)


def _begins_next(tag: re.Match[bytes], record: _Open) -> bool:
    if tag["closing"] or tag["name"] != record.name:
        return False
    return not record.in_holder or bool(_HEADER.match(tag.string, tag.end()))


def _pieces(chunks: Iterator[bytes]) -> Iterator[tuple[bytes, re.Match[bytes] | None]]:
    """All of the file in order: each tag that matters with its match, and the text between them."""
    buffer, until, is_last = b"", b"", False
    while not is_last:
        chunk = next(chunks, None)
        is_last = chunk is None
        buffer += chunk or b""
        # A token that begins before this place is in the buffer whole.
        safe = len(buffer) if is_last else len(buffer) - _LONGEST_TOKEN
        given = place = 0
        while place < safe:
            if until:
                found = buffer.find(until, place)
                place, until = (safe, until) if found < 0 else (found + len(until), b"")
            elif not (token := _TOKEN.search(buffer, place)) or token.start() >= safe:
                place = safe
            elif token["entity"]:
                raise InputError("it declares XML entities, which are not read; write out their text instead")
            elif token["unread"]:
                place, until = token.end(), _UNREAD_UNTIL[token["unread"]]
            else:
                yield buffer[given : token.start()], None
                yield token[0], token
                given = place = token.end()
        yield buffer[given:place], None
        buffer = buffer[place:]
