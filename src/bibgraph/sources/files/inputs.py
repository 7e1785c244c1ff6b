"""From the paths that a user names to documents: one stream of one format each."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from bibgraph.config.tables import Tables
from bibgraph.errors import InputError, shortened
from bibgraph.sources.files import archives, json_entries
from bibgraph.sources.interface import JSON, Entry
from bibgraph.sources.known_formats import FILE_FORMATS, JSON_FORMATS, NAMES
from bibgraph.system import streams
from bibgraph.system.decoding import lines_to_guess_from
from bibgraph.system.switch import settle

STANDARD_INPUT = "-"

# A file with such a name is meant as data, so failing to recognise it is an error even inside a folder.
_DATA_NAME = re.compile(
    r"\.(json|jsonl|ndjson|bib|ris|nbib|enw|csv|tsv|xlsx?|ods|xml|parquet|gz|tgz|tar|zip|bz2|xz|zst)$", re.I
)
_COMPANIONS = {
    **dict.fromkeys(("manifest", "manifest.json"), "a snapshot's manifest"),
    **dict.fromkeys(("deleted_ids.csv", "deleted_ids.csv.gz", "merged_ids"), "a snapshot's list of removed ids"),
    **dict.fromkeys(("bibgraph.toml", "corrections.csv"), "a project file"),
    "__MACOSX": "hidden",
}
_SHEETS = {".csv": "csv", ".tsv": "csv", ".xlsx": "xlsx", ".xls": "xlsx"}
_OTHER_ENTITIES = re.compile(r"(?:^|/)(?!works/)[a-z-]+/updated_date=[0-9-]+$")


class File(NamedTuple):
    name: str  # as messages and problems.csv give it: never absolute
    path: Path | None  # None for standard input
    in_folder: bool


@dataclass(frozen=True)
class Document:
    name: str
    format: str  # JSON, or a key of FILE_FORMATS
    entries: Iterator[Entry]
    path: Path | None  # of the file, or of the archive that holds it


class Inputs:
    """The files to read, and those that were passed over."""

    def __init__(self, paths: Sequence[Path], never: Sequence[Path], encoding: str | None = None) -> None:
        self._encoding = encoding
        self.skipped: dict[str, str] = {}
        self.bytes_read = 0
        self._never = {path.resolve() for path in never}
        self.files = [file for path in paths for file in self._named(path)]
        sizes = [file.path.stat().st_size if file.path and file.path.is_file() else None for file in self.files]
        self.size = None if None in sizes else sum(filter(None, sizes))

    def documents(self, tables: Tables, forced: str | None) -> Iterator[Document]:
        """Each document's entries must be used up before the next document is asked for."""
        for file in self.files:
            with (
                _named_errors(file.name),
                file.path.open("rb") if file.path else nullcontext(sys.stdin.buffer) as stream,
            ):
                head, chunks = streams.with_head(streams.decompressed(streams.chunks_of(stream, self._count)))
                if not archives.is_tar(head):
                    yield from self._document(file, chunks, tables, forced)
                    continue
                for member, content in archives.tar_members(chunks):
                    name, path = f"{file.name}/{_printable(member)}", PurePosixPath(member)
                    reason = next(filter(None, (_passed_over(part) for part in (path, *path.parents[:-1]))), None)
                    if reason or content is None:
                        self.skipped[name] = reason or "not a plain file"
                    else:
                        with _named_errors(_printable(member)):
                            yield from self._document(
                                File(name, file.path, True), streams.decompressed(content), tables, forced
                            )

    def _count(self, size: int) -> None:
        self.bytes_read += size

    def _document(self, file: File, chunks: Iterator[bytes], tables: Tables, forced: str | None) -> Iterator[Document]:
        name, path, in_folder = file
        head, chunks = streams.with_head(streams.as_utf8(chunks, self._encoding))
        meant_as_data = not in_folder or bool(_DATA_NAME.search(name))
        if not head.strip() and len(head) < streams.HEAD_BYTES:
            self.skipped[name] = "empty"
            return
        # A sheet whose header is not known goes to its reader all the same, which can say what is missing.
        found = _recognised(head, tables) or _SHEETS.get(PurePosixPath(name).suffix.lower())
        if forced and (found or meant_as_data):
            found = JSON if forced in JSON_FORMATS else forced
        if found:
            entries = (
                _json_entries(head, chunks)
                if found == JSON
                else FILE_FORMATS[found].split(streams.stream_of(chunks), tables)
            )
            yield Document(name, found, _named_entries(name, entries), path)
        elif meant_as_data:
            raise InputError(
                f"not a format that bibgraph reads ({', '.join(NAMES)}); remove it, or name its format with --from"
            )
        else:
            self.skipped[name] = "not data"

    def _named(self, path: Path) -> Iterator[File]:
        if str(path) == STANDARD_INPUT:
            yield File("standard input", None, False)
        elif not path.exists():
            raise InputError(f"{_printable(str(path))}: no such file or folder")
        elif path.resolve() in self._never:
            raise InputError(f"{path} cannot be an input, since it is also the output or the corrections")
        elif path.is_dir():
            yield from self._inside(path, PurePosixPath(_shown(path)), {path.resolve()})
        else:
            yield File(_shown(path), path, False)

    def _inside(self, folder: Path, shown: PurePosixPath, seen: set[Path]) -> Iterator[File]:
        with _named_errors(str(shown)):
            settle(folder)  # a harvest may be switching to its new files
            paths = sorted(folder.iterdir())
        for path in paths:
            name = shown / _printable(path.name)
            if path.resolve() in self._never or path.name.startswith(".bibgraph-"):
                continue
            if reason := _passed_over(name) or self._written_here(path, seen):
                self.skipped[str(name)] = reason
            elif path.is_dir():
                seen.add(path.resolve())
                yield from self._inside(path, name, seen)
            elif path.is_file() or not path.exists():
                yield File(str(name), path, True)
            else:
                self.skipped[str(name)] = "not a plain file"

    @staticmethod
    def _written_here(path: Path, seen: set[Path]) -> str | None:
        if not path.is_dir():
            return None
        if (path / "dataset.ttl").exists() and (path / "terms.ttl").exists():
            return "a publication or site"
        return "a link to a folder that is read already" if path.resolve() in seen else None


def _json_entries(head: bytes, chunks: Iterator[bytes]) -> Iterator[Entry]:
    entries, sample = json_entries.split(chunks), lines_to_guess_from(head)
    return (entry._replace(sample=sample) for entry in entries) if sample else entries


def _recognised(head: bytes, tables: Tables) -> str | None:
    if json_entries.begins(head):
        return JSON
    found = next((name for name, format in FILE_FORMATS.items() if format.recognises(head, tables)), None)
    return found or (JSON if json_entries.has_record_lines(head) else None)


def _passed_over(path: PurePosixPath) -> str | None:
    if path.name.startswith((".", "~$")) and path.name != "..":
        return "hidden"
    if re.fullmatch(r"(?i)(readme|licen[cs]e|changelog|release_notes)(\.(md|txt|rst))?", path.name):
        return "not data"
    if _OTHER_ENTITIES.search(str(path)) and re.search(r"(?:^|/)(?:data|jsonl)/[a-z-]+/updated_date=", str(path)):
        return "a part of a snapshot that holds no works"
    return _COMPANIONS.get(path.name)


def _shown(path: Path) -> str:
    """The path from the working folder if it is below it, else its last part."""
    absolute, here = Path(os.path.abspath(path)), Path.cwd()
    return _printable(absolute.relative_to(here).as_posix() if absolute.is_relative_to(here) else absolute.name)


def _printable(name: str) -> str:
    return shortened(name, 1000)


@contextmanager
def _named_errors(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except OSError as error:
        raise InputError(f"{name}: cannot be read: {error.strerror or error}") from None


def _named_entries(name: str, entries: Iterator[Entry]) -> Iterator[Entry]:
    with _named_errors(name):
        yield from entries
