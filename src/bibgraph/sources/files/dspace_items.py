"""DSpace's Simple Archive Format has a folder for each item, with the record in several files, and the deposited files.

One of those can be a sheet or a bibliography, and can be under embargo, so they must never be read as records.
"""

import re
from collections.abc import Iterable, Iterator
from html import escape
from pathlib import PurePath
from typing import NamedTuple

from bibgraph.sources.interface import Entry

RECORD = "dublin_core.xml"
HANDLE = "handle"
DEPOSITED = "a file of a DSpace item"

_PART = re.compile(rf"metadata_[\w-]+\.xml|{HANDLE}")


class Items(NamedTuple):
    parts: dict[PurePath, list[PurePath]]  # for each item's dublin_core.xml: the files that hold the rest of its record
    deposited: set[PurePath]


def items_among(paths: Iterable[PurePath]) -> Items:
    """The items among the files of a folder tree or an archive."""
    known = set(paths)
    parts: dict[PurePath, list[PurePath]] = {path: [] for path in known if path.name == RECORD}
    # A folder of exports can have one file of that name among others. An item's folder lists its contents.
    folders = {path.parent for path in parts if not known.isdisjoint(map(path.with_name, ("contents", HANDLE)))}
    deposited = set()
    for path in sorted(known - parts.keys()) if parts else ():
        if is_part(path) and path.with_name(RECORD) in parts:
            parts[path.with_name(RECORD)].append(path)
        elif not folders.isdisjoint(path.parents):
            deposited.add(path)
    return Items(parts, deposited)


def is_part(path: PurePath) -> bool:
    return bool(_PART.fullmatch(path.name))


def handle_entry(content: bytes) -> Entry:
    handle = escape(content[:200].decode("utf-8-sig", "replace").strip())
    return Entry(None, None, f'<dcvalue element="identifier">{handle and "hdl:" + handle}</dcvalue>'.encode())


def as_one_record(entries: list[Entry]) -> Iterator[Entry]:
    """From the XML reader's entries for an item's files, those of dublin_core.xml first."""
    yield from (entry for entry in entries if entry.error or entry.warning)
    if entries and not any(entry.error for entry in entries):
        content = b"".join(entry.content for entry in entries)
        yield Entry(entries[0].line, None, b"\n<dublin_core>%b</dublin_core>" % content)
