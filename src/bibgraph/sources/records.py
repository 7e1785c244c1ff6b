"""From an entry to works: parse it, undo its envelope, and hand each record to its format's reader."""

import gc
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from bibgraph import limits
from bibgraph.config.tables import Tables
from bibgraph.errors import RecordError, shortened
from bibgraph.model import emails
from bibgraph.model.work import Work
from bibgraph.sources.declared import with_members
from bibgraph.sources.files import json_entries
from bibgraph.sources.formats.metacan_predictions import with_joined
from bibgraph.sources.interface import JSON, Entry
from bibgraph.sources.known_formats import FILE_FORMATS, JSON_FORMATS, NAMES, file_format, json_format
from bibgraph.sources.parts import completed
from bibgraph.sources.privacy import work_without_emails
from bibgraph.sources.reading import Note, Reading

_MEANT_AS_RECORD = re.compile(rb'(?i)"(?:doi|title|authorships|message-type)"\s*:|openalex\.org/W')
_NO_NOTES: list[Note] = []


class Outcome(NamedTuple):
    """What came of one record: a work, or the cause of having none. One that stands for no work has neither."""

    item: int | None
    format: str | None  # None if no format recognises it
    work: Work | None
    reading: Reading
    error: str = ""


def read_entry(entry: Entry, format: str, forced: str | None, tables: Tables, abstracts: bool) -> Iterator[Outcome]:
    """`format` is the document's, and `forced` the one that the user named."""
    if entry.warning:
        return
    known = named if (named := entry.format or format) in FILE_FORMATS else None
    try:
        if entry.error:
            raise RecordError(entry.error)
        value, notes = (entry.content, _NO_NOTES) if known else _parsed(entry.content)
    except RecordError as error:
        meant = known or entry.format or (JSON if _MEANT_AS_RECORD.search(entry.content[:10_000]) else None)
        yield Outcome(entry.item, meant, None, Reading(tables), str(error))
        return
    for item, record in [(None, value)] if known else _unwrapped(value):
        reading = Reading(tables, abstracts=abstracts)
        reading.notes += notes
        name = known
        try:
            name = name or _recognised(record, entry.format or forced)
            if known:
                work = file_format(name).read(record, reading)
            elif work := json_format(name).read(record, reading):
                work = with_members(work, record, name, reading)
                work = with_joined(work, entry.joined, reading) if entry.joined else work
            work = work and completed(work, reading)
            yield Outcome(entry.item or item, name, work_without_emails(work, reading), reading)
        except RecordError as error:
            yield Outcome(entry.item or item, name, None, reading, emails.removed_from(str(error)))


def _parsed(content: bytes) -> tuple[Any, list[Note]]:
    if len(content) > limits.RECORD_BYTES:
        raise RecordError(limits.RECORD_TOO_LARGE)
    try:
        try:
            value, notes = msgspec.json.decode(content), _NO_NOTES
        except (msgspec.DecodeError, UnicodeDecodeError):
            value, notes = _parsed_leniently(content)
        too_deep = _nests_past(value, limits.NESTING)
    except RecursionError:
        too_deep = True
    if too_deep:
        raise RecordError(f"the record nests deeper than the limit of {limits.NESTING}")
    return value, notes


def _nests_past(value: Any, depth: int) -> bool:
    level = [value]
    for _ in range(depth + 1):
        # The members of every list and dict of one level, in one call.
        level = gc.get_referents(*level)
        if not level:
            return False
    return True


def _parsed_leniently(content: bytes) -> tuple[Any, list[Note]]:
    """What real exporters write and strict JSON forbids: NaN, raw tabs, half a surrogate pair."""
    text, notes = content.decode(errors="replace"), []
    try:
        value = json.loads(text.rstrip(","), strict=False, parse_constant=lambda _: None)
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
        whole = re.sub("[\ud800-\udfff]", "\ufffd", text)
        if whole != text:
            notes.append(Note("encoding", "", "", "the text has half a character; published with U+FFFD in its place"))
        return msgspec.json.decode(whole), notes
    except json.JSONDecodeError as error:
        raise RecordError(
            f"not valid JSON ({error.msg.removesuffix(' at')} at character {error.pos + 1}); mend or remove it"
        ) from None
    except (ValueError, msgspec.DecodeError):
        raise RecordError("the JSON has a number that is out of range; mend or remove it") from None


def _unwrapped(value: Any) -> Iterator[tuple[int | None, Any]]:
    if _is_envelope(value):
        if isinstance(value.get("message"), dict) and value.get("message-type", "work") in ("work", "work-list"):
            value = value["message"]
        elif isinstance(value.get("data"), dict):
            value = value["data"]
    if _is_envelope(value):
        value = next((value[key] for key in json_entries.LIST_KEYS if isinstance(value.get(key), list)), value)
    if not isinstance(value, list):
        yield None, value
        return
    for item, (_, record) in enumerate((found for member in value for found in _unwrapped(member)), 1):
        yield item, record


def _is_envelope(value: Any) -> bool:
    return isinstance(value, dict) and json_entries.RECORD_KEYS.isdisjoint(value)


def _recognised(record: Any, forced: str | None) -> str:
    recognising = (name for name in JSON_FORMATS if json_format(name).recognises(record))
    if isinstance(record, dict) and record and (name := forced or next(recognising, None)):
        return name
    shown = shortened(emails.removed_from(msgspec.json.encode(record).decode()[:400]), 60)
    raise RecordError(f"{shown} is not a record in a format that bibgraph reads ({', '.join(NAMES)})")
