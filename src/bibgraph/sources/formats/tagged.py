"""Formats with one tag to a line: RIS, PubMed's MEDLINE, Web of Science's plain text, and EndNote's."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import BinaryIO

import msgspec

from bibgraph import limits
from bibgraph.config.tables import Tables
from bibgraph.errors import RecordError
from bibgraph.model import identifiers, names
from bibgraph.model.name_lists import names_in_line
from bibgraph.model.work import Work
from bibgraph.sources.files.lines import Line, head_lines, lines_of
from bibgraph.sources.files.spill import spilled
from bibgraph.sources.flat.record import PEOPLE, FieldTarget, FlatRecord, tags
from bibgraph.sources.flat.to_work import work_of
from bibgraph.sources.interface import Entry, FileFormat
from bibgraph.sources.reading import Reading

_LISTS = (
    *(*PEOPLE, "references", "affiliations", "corresponding", "url", "full-text"),
    *("issn", "isbn", "notes", "scopus-notes"),
)
# An ISBN or an ISSN. A report's number such as 2020-0011 can pass for an ISSN, so that one needs its label.
_SERIAL_NUMBER = re.compile(
    r"(?:e-?)?IS[SB]N|(?:97[89](?:[- ]?[0-9]){10}|(?:[0-9][- ]?){9}[0-9X]|(?!19|20)[0-9]{4}-[0-9]{3}[0-9X])(?![\w-])",
    re.I,
)
_AUTHOR_TAGS = ("AU", "A1", "%A")
_THIRD_AUTHOR_TAGS = ("A3", "%Y")
_IDENTIFYING_FIELDS = ("title", "authors", "doi")
_JOINED_FILES = re.compile("(?<=^ER  -) ?\ufeff?(?=TY  - )")


class _Record(msgspec.Struct, array_like=True):
    line: int
    fields: list[tuple[str, list[str]]] = []  # each tag with its lines
    begun: bool = False
    ended: bool = False
    size: int = 0
    lines_hold_lists: bool = False  # whether its file has a list of names in one line


_DECODER = msgspec.msgpack.Decoder(_Record)


@dataclass(frozen=True)
class _Dialect:
    source: str
    line: re.Pattern[str]  # gives the tag and the value
    first: str  # the tag that begins a record
    last: str | None  # the tag that ends one
    lists: tuple[str, ...]  # the fields in which a further line is a further item, not wrapped text
    repeats: bool = True  # whether a tag is repeated for each keyword
    outside: tuple[str, ...] = ()  # tags of the file, not of a record

    def format(self, *suffixes: str) -> FileFormat:
        return FileFormat(self.recognises, self.split, self.read, suffixes)

    def recognises(self, head: bytes, tables: Tables) -> bool:
        found = [match[1] for line in head_lines(head) if (match := self.line.fullmatch(line))]
        known = tags(tables, self.source)
        return self.first in found and any(tag != self.first and tag.lower() in known for tag in found)

    def split(self, stream: BinaryIO, tables: Tables) -> Iterator[Entry]:
        has_lists = False

        def with_lists_noted() -> Iterator[_Record]:
            nonlocal has_lists
            for record in self._records(lines_of(stream), tables):
                has_lists = has_lists or self._has_list_in_line(record, tables)
                yield record

        with spilled(with_lists_noted(), _Record) as records:
            for record in records:
                record.lines_hold_lists = has_lists
                if record.size > limits.RECORD_BYTES:
                    yield Entry(record.line, None, b"", limits.RECORD_TOO_LARGE)
                else:
                    yield Entry(record.line, None, msgspec.msgpack.encode(record))

    def _has_list_in_line(self, record: _Record, tables: Tables) -> bool:
        """Whether the record's only line of authors is a list with commas. Then its file's other lines may be too."""
        lines = [line for tag, lines in record.fields if tag in _AUTHOR_TAGS for line in lines]
        if len(lines) != 1 or lines[0].count(",") < 2 or ";" in lines[0] or len(lines[0]) > limits.FIELD_CHARACTERS:
            return False
        found = names_in_line(" ".join(lines[0].split()), tables.name_words).names
        return len(found) > 2 and not any("," in name for name in found)

    def _records(self, lines: Iterator[Line], tables: Tables) -> Iterator[_Record]:
        known = tags(tables, self.source)
        previous: _Record | None = None
        for run in self._runs(lines, known):
            fields = {known[tag.lower()].field for tag, _ in run.fields if tag.lower() in known}
            if previous and not run.ended and not run.begun and run.fields and fields.isdisjoint(_IDENTIFYING_FIELDS):
                # Ovid writes a tag after the end of its record.
                previous.size += run.size
                previous.fields += run.fields if previous.size <= limits.RECORD_BYTES else []
                continue
            if previous:
                yield previous
            previous = run
        if previous:
            yield previous

    def _runs(self, lines: Iterator[Line], known: Mapping[str, FieldTarget]) -> Iterator[_Record]:
        run: _Record | None = None
        for number, whole in lines:
            for text in _JOINED_FILES.split(whole) if whole.startswith("ER") else (whole,):
                tag, value = self._tagged(text, known)
                if run and (tag == self.first if run.begun else self.last and not text.strip()):
                    yield run
                    run = None
                if tag in self.outside or (run is None and tag in (None, self.last)):
                    continue
                run = run or _Record(number)
                run.begun |= tag == self.first
                run.size += len(text)
                if tag and tag == self.last:
                    run.ended = True
                    yield run
                    run = None
                elif run.size > limits.RECORD_BYTES:
                    run.fields = []
                elif tag:
                    run.fields.append((tag, [value]))
                elif text.strip():
                    run.fields[-1][1].append(text.strip())
        if run:
            yield run

    def _tagged(self, text: str, known: Mapping[str, FieldTarget]) -> tuple[str | None, str]:
        match = self.line.fullmatch(text)
        # A tag has two spaces before its hyphen. With one, as in "UK - based", an unknown tag is wrapped text.
        if not match or (text[2:4] in (" -", " –", " —") and match[1] != self.last and match[1].lower() not in known):
            return None, ""
        return match[1], match[2] or ""

    def read(self, content: bytes, reading: Reading) -> Work:
        record = _DECODER.decode(content)
        if self.last and not record.ended:
            reading.warn("unended-record", self.last, "", f"the record has no {self.last} line; check that it is whole")
        flat = FlatRecord(self.source, reading, one_item_each=self.repeats)
        flat.one_name_each, flat.lines_hold_lists = True, record.lines_hold_lists
        qualifiers = list(
            dict.fromkeys(lines[0].strip() for tag, lines in record.fields if tag in ("TY", "DB", "DP", "%0"))
        )[:4]
        titles = [tag for tag, _ in record.fields if tag in ("TI", "T1", "%T")]
        years = [tag for tag, _ in record.fields if tag in ("PY", "Y1", "%D") or (tag, self.first) == ("DP", "PMID")]
        if len(titles) > len(set(titles)) and len(years) > len(set(years)):
            raise RecordError(f"two records seem to run together here; give each its {self.first} line")
        for target, tag, lines in _with_targets(record, qualifiers, flat):
            text = ("\n" if target.field in self.lists else " ").join(lines)
            # The order of a list of people is the file's, whichever tags it uses.
            flat.add(target._replace(rank=0) if target.field in PEOPLE else target, tag, text)
        flat.with_semicolons = () if self.repeats else ("DE", "ID", "WC", "SC")
        return work_of(flat)


def _with_targets(record: _Record, qualifiers: list[str], flat: FlatRecord) -> list[tuple[FieldTarget, str, list[str]]]:
    """Each tag with its field. In a report, reference managers use three tags in two ways, so the value decides."""
    found = []
    for tag, lines in record.fields:
        target = flat.target_of(tag, qualifiers)
        if target.field == "number" and tag in ("SN", "%@") and _is_serial_number(lines[0].strip()):
            target = target._replace(field="issn")
        elif target.field == "publisher" and tag in _THIRD_AUTHOR_TAGS and _is_person(lines[0], flat):
            target = target._replace(field="contributors")
        found.append((target, tag, lines))
    if any(
        target.field == "publisher" and tag in _THIRD_AUTHOR_TAGS and lines[0].strip() for target, tag, lines in found
    ):
        # EndNote has a report's publisher there, and then its institution in the usual tag for a publisher.
        return [
            (to._replace(field="institution") if tag in ("PB", "%I") else to, tag, lines) for to, tag, lines in found
        ]
    return found


def _is_serial_number(text: str) -> bool:
    match = _SERIAL_NUMBER.match(text)
    return bool(match and (match[0][0].isalpha() or identifiers.isbn(match[0]) or identifiers.issn(match[0])))


def _is_person(text: str, flat: FlatRecord) -> bool:
    """`van Tester, Ada`, and not `Sample Press, Northtown`."""
    without_particles = " ".join(word for word in text.split() if word.lower() not in flat.words.particles)
    return names.is_inverted(without_particles) and not names.is_organization(text, flat.words)


_WITH_KEYWORDS = (*_LISTS, "keywords")
# Text that was copied from a web page or a word processor has no-break spaces and long dashes round its tags.
_RIS_LINE = re.compile(r"[ \t]{0,8}([A-Z][A-Z0-9])[ \t\xa0]{1,3}[-–—](?:(?:\s|(?<=  -))(.*))?")
_MEDLINE_LINE = re.compile(r"(?=.{4}[-–—])([A-Z]{2,4})\s{0,2}[-–—](?:\s(.*))?")
_WOS_LINE = re.compile(r"([A-Z][A-Z0-9])(?:[ \xa0](?! ?- )(.*))?")
_ENDNOTE_LINE = re.compile(r"(%\S)(?:\s(.*))?")

RIS = _Dialect("ris", _RIS_LINE, "TY", "ER", _WITH_KEYWORDS).format(".ris")
MEDLINE = _Dialect("medline", _MEDLINE_LINE, "PMID", None, ()).format(".nbib")
WOS = _Dialect("web-of-science", _WOS_LINE, "PT", "ER", _LISTS, repeats=False, outside=("FN", "VR", "EF")).format()
ENDNOTE = _Dialect("endnote", _ENDNOTE_LINE, "%0", None, _WITH_KEYWORDS).format(".enw")
