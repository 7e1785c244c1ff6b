"""What a format must provide."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple

from bibgraph.config.tables import Tables
from bibgraph.model.work import Work
from bibgraph.sources.reading import Reading

JSON = "json"
"""The format of a document whose records are JSON. Each record's own format is found when it is read."""

# The kinds of source, by the keys of sources.toml. One that is in no list is a database's export.
REGISTRIES = ("crossref", "datacite", "openalex", "metacan")
"""Every other source is a file that people keep or edit. tags.toml names a registry's members by path."""
REPOSITORIES = ("dublin-core", "mods", "marc", "datacite-xml")
"""A record describes a deposited copy, whose date and licence need not be those of the published work."""
PERSONAL_LIBRARIES = ("bibtex", "ris", "endnote", "csl", "spreadsheet")
"""Their keywords can hold the owner's private tags."""


class FileWarning(NamedTuple):
    kind: str
    message: str


def cut_off_warning() -> FileWarning:
    return FileWarning("cut-off-export", "the export says that it was cut off; export the rest in smaller parts")


class Entry(NamedTuple):
    """One record, cut out of its file but not yet read. It travels to a worker, so its content must pickle."""

    line: int | None
    item: int | None
    content: Any
    error: str | None = None  # why it is broken, if that was found while cutting it out
    format: str | None = None  # for a row in a producer's own layout: the format of its content
    joined: tuple[Any, ...] = ()  # rows of predictions, from another file
    warning: FileWarning | None = None  # if set, the entry is only a warning about the file, and holds no record


@dataclass(frozen=True)
class JsonFormat:
    """A format whose records are JSON objects. Envelopes, lists and JSON Lines are undone before it sees one.

    `read` gives None for a record that must not be published.
    """

    recognises: Callable[[dict[str, Any]], bool]
    read: Callable[[dict[str, Any], Reading], Work | None]


@dataclass(frozen=True)
class FileFormat:
    """A format with a syntax of its own.

    `recognises` gets the first 64 KB. `split` gets the whole file, already decompressed and recoded as UTF-8.
    It runs in the main process, so it leaves the slow work to
    `read`. It raises InputError, without the file's name, when the file as a whole cannot be used. `read` raises
    RecordError for one record, and gives None for one that stands for no work, such as a deletion.
    """

    recognises: Callable[[bytes, Tables], bool]
    split: Callable[[BinaryIO, Tables], Iterator[Entry]]
    read: Callable[[Any, Reading], Work | None]
    suffixes: tuple[str, ...] = ()  # a file with such a name is meant as data, so it must be read or stop the build
