"""Reading a publication."""

import csv
import gzip
import hashlib
import io
import json
import os
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, Self

from pyoxigraph import Quad, RdfFormat, parse

from bibgraph.config.built_in import data_folder
from bibgraph.config.tables import Tables, decoded_tables
from bibgraph.errors import InputError, refuse_newer
from bibgraph.model.identity import key_hash
from bibgraph.model.problem import Problem
from bibgraph.publication.layout import FORMAT, LINKS, MAPPING, REPORT, Block, data_file, data_files, split_blocks
from bibgraph.system import switch
from bibgraph.system.progress import Progress
from bibgraph.system.streams import chunks_of, stream_of

_CHUNK = 1 << 20
_PREFIX = re.compile(r"^@prefix (\S*): <([^>]*)> \.$", re.MULTILINE)


class BrokenPublication(InputError):
    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.cause}; build the publication again"


def read_report(folder: Path) -> dict[str, Any] | None:
    """The folder's report.json, or None if it has none that bibgraph wrote."""
    try:
        report = json.loads((folder / REPORT).read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValueError):
        return None
    if not isinstance(report, dict) or not isinstance(report.get("format"), int) or "records" not in report:
        return None
    refuse_newer(f"{folder}: this publication", report["format"], FORMAT)
    return report if isinstance(report.get("files"), dict) and isinstance(report.get("base"), str) else None


def read_problems(stream: BinaryIO) -> Iterator[Problem]:
    """The rows of problems.csv, also after a person has saved it with columns added or removed."""
    for row in csv.DictReader(io.TextIOWrapper(stream, "utf-8-sig", "replace", newline=""), restval=""):
        cells = {field.name: row.get(field.name, "") for field in fields(Problem)}
        line, index = (int(cell) if cell.isdecimal() else None for cell in (cells.pop("line"), cells.pop("index")))
        yield Problem(line=line, index=index, **cells)


@lru_cache(maxsize=8)
def _checksums_at(stamp: str) -> dict[str, str]:
    """Empty until its first caller fills it. The steps of a refresh each open the same files, and hash them once."""
    return {}


class Publication:
    """One version of a publication. Its files are held open, so a rebuild meanwhile does not show."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._descriptors: dict[str, int] = {}
        try:
            while not self._open():
                self.close()
        except OSError as error:
            self.close()
            raise BrokenPublication(f"{error.filename or folder}: {error.strerror}") from None
        self.base: str = self.report["base"]

    def _open(self) -> bool:
        switch.settle(self.folder)
        with suppress(FileNotFoundError, NotADirectoryError):
            self._descriptors[REPORT] = os.open(self.folder / REPORT, os.O_RDONLY)
        report = read_report(self.folder)
        self.report: dict[str, Any] = report or {"files": {}}
        for name in filter(switch.is_inside, self.report["files"]):
            with suppress(FileNotFoundError):
                self._descriptors[name] = os.open(self.folder / name, os.O_RDONLY)
        if switch.is_switching(self.folder) or not self._same_files() or (report and REPORT not in self._descriptors):
            return False
        missing = [name for name in self.data_files() if self.file_name(name) not in self._descriptors]
        if report and not missing:
            return True
        self.close()
        if report:
            raise BrokenPublication(f"{self.folder}: {self.file_name(missing[0])} is missing")
        raise InputError(f"{self.folder}: no publication here; make one with `bibgraph build`, or name another folder")

    def _same_files(self) -> bool:
        try:
            return all(
                os.path.samestat(os.fstat(fd), (self.folder / name).stat()) for name, fd in self._descriptors.items()
            )
        except FileNotFoundError:
            return False

    def close(self) -> None:
        while self._descriptors:
            os.close(self._descriptors.popitem()[1])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def files(self) -> list[str]:
        """The names of the files that the build wrote, and that are still there."""
        return list(self._descriptors)

    def data_files(self) -> tuple[str, ...]:
        """Those of layout.DATA_FILES that it has."""
        return data_files(has_links=self.file_name(LINKS) in self.report["files"])

    def file_name(self, data: str) -> str:
        """The name on disk of one of DATA_FILES."""
        return data_file(data, data_file(data, True) in self.report["files"])

    def path_of(self, name: str) -> Path | None:
        """Where this version's file is, unless a rebuild has replaced it."""
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(self._descriptors[name]), (self.folder / name).stat()):
                return self.folder / name
        return None

    def size(self, name: str) -> int:
        return os.fstat(self._descriptors[name]).st_size

    def data_size(self) -> int:
        return sum(self.size(self.file_name(data)) for data in self.data_files())

    def counter(self, progress: Progress, stage: str) -> Callable[[int], None]:
        """A `counted` for the methods below, which shows progress through all the data files."""
        done, total = 0, self.data_size()

        def count(size: int) -> None:
            nonlocal done
            done += size
            progress(stage, "bytes", done, total)

        return count

    def chunks(self, name: str, counted: Callable[[int], None] | None = None) -> Iterator[bytes]:
        """A file's bytes as they are on disk. Any number of readers can be under way at once."""
        if name not in self._descriptors:
            raise BrokenPublication(f"{self.folder}: {name} is missing")
        offset = 0
        while chunk := os.pread(self._descriptors[name], _CHUNK, offset):
            offset += len(chunk)
            if counted:
                counted(len(chunk))
            yield chunk

    def read(self, name: str) -> bytes:
        return b"".join(self.chunks(name))

    @contextmanager
    def turtle(self, data: str, counted: Callable[[int], None] | None = None) -> Iterator[BinaryIO]:
        """One of DATA_FILES, decompressed. A syntax error while it is read is reported with the file's name."""
        name = self.file_name(data)
        stream = stream_of(self.chunks(name, counted))
        try:
            yield stream_of(chunks_of(gzip.GzipFile(fileobj=stream))) if name.endswith(".gz") else stream
        except (SyntaxError, EOFError, gzip.BadGzipFile, zlib.error) as error:
            cause = error.msg if isinstance(error, SyntaxError) else error
            raise BrokenPublication(f"{self.folder / name}: damaged: {cause}") from None

    def triples(self, data: str) -> Iterator[Quad]:
        with self.turtle(data) as stream:
            yield from parse(stream, RdfFormat.TURTLE, base_iri=self.base)

    def blocks(self, data: str, counted: Callable[[int], None] | None = None) -> Iterator[Block]:
        """Only a publication that is_as_built is sure to consist of blocks. A data file that it lacks has none."""
        if data not in self.data_files():
            return
        with self.turtle(data, counted) as stream:
            yield from split_blocks(chunks_of(stream), self.base)

    def header(self) -> bytes:
        """The base and the prefixes, which every block needs before it."""
        with self.turtle("works") as stream:
            return stream.read(1 << 16).partition(b"\n\n")[0] + b"\n"

    def prefixes(self) -> dict[str, str]:
        return dict(_PREFIX.findall(self.header().decode(errors="replace")))

    def tables(self) -> Tables:
        """The mapping that it was built with. Format 1 did not carry one."""
        if MAPPING not in self.report["files"]:
            return decoded_tables((data_folder("mapping") / "format-1.json").read_bytes())
        encoded = self.read(MAPPING)
        if hashlib.sha256(encoded).hexdigest() != self.report["files"][MAPPING]:
            raise BrokenPublication(f"{self.folder / MAPPING} was changed after the build")
        return decoded_tables(encoded)

    def stamp(self) -> str:
        """Quick to get, and different whenever a data file was touched. No tool can set a file's change time."""
        states = (os.fstat(self._descriptors[self.file_name(data)]) for data in self.data_files())
        return " ".join(f"{s.st_ino}:{s.st_size}:{s.st_mtime_ns}:{s.st_ctime_ns}" for s in states)

    def checksums(self) -> dict[str, str]:
        """The SHA-256 of each data file as it is now. This reads them whole, unless none was touched since."""
        if not (known := _checksums_at(self.stamp())):
            known.update({name: self._checksum(name) for name in map(self.file_name, self.data_files())})
        return known

    def trust_report(self) -> None:
        """For the process that has just built it and hashed its files, so that they need not be read again."""
        names = map(self.file_name, self.data_files())
        _checksums_at(self.stamp()).update({name: self.report["files"][name] for name in names})

    def _checksum(self, name: str) -> str:
        digest = hashlib.sha256()
        for chunk in self.chunks(name):
            digest.update(chunk)
        return digest.hexdigest()

    def version(self) -> str:
        """A short hash of the data files as they are now."""
        return key_hash(*self.checksums().values())

    def is_as_built(self) -> bool:
        return all(self.report["files"][name] == checksum for name, checksum in self.checksums().items())
