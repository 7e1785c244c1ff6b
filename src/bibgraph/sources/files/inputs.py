"""From input files to documents: each is one stream of one format, with its archive and compression undone."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

from bibgraph.config.tables import Tables
from bibgraph.errors import InputError, naming_errors
from bibgraph.sources.files import archives, dspace_items, json_entries, parquet, xml_entries
from bibgraph.sources.files.finding import BACKUP, File, FileFinder, is_copy_among, printable, why_passed_over
from bibgraph.sources.formats.metacan_predictions import PredictionRows, holds_predictions, model_in
from bibgraph.sources.interface import JSON, Entry, FileWarning
from bibgraph.sources.known_formats import FILE_FORMATS, JSON_FORMATS, NAMES, file_format
from bibgraph.system import streams
from bibgraph.system.decoding import guess_warning

_DATA_SUFFIXES = (".json", ".jsonl", ".ndjson", ".parquet", ".gz", ".tgz", ".tar", ".zip", ".bz2", ".xz", ".zst")
_SHEETS = {".csv": "csv", ".tsv": "csv", ".xlsx": "xlsx", ".xls": "xls", ".ods": "ods"}
_Member = tuple[str, Iterator[bytes] | None]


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
        self.bytes_read = 0
        finder = FileFinder(never)
        found = [file for path in paths for file in finder.files_at(path)]
        names = {file.name for file in found}
        self.skipped = finder.skipped | {name: BACKUP for name in sorted(names) if is_copy_among(name, names)}
        self.files = [file for file in found if self.skipped.get(file.name) != BACKUP]
        self._item_parts = self._find_dspace_items()
        self.prediction_files = [file for file in self.files if _holds_predictions(file)]
        """These give no documents. Their rows are joined to the works of the other files."""
        self._sidecars = self._find_sidecars()
        sizes = [file.path.stat().st_size if file.path and file.path.is_file() else None for file in self.files]
        self.size = None if None in sizes else sum(filter(None, sizes))

    def documents(self, tables: Tables, forced: str | None) -> Iterator[Document]:
        """Each document's entries must be used up before the next document is asked for."""
        joined = {file.path for file in self.prediction_files} | set(self._sidecars.values())
        joined.update(part.path for parts in self._item_parts.values() for part in parts)
        for file in self.files:
            if file.path in joined:
                continue
            if parts := self._item_parts.get(file):
                yield self._dspace_item([(part, self._chunks(part)) for part in (file, *parts)], tables)
                continue
            with (
                naming_errors(file.name),
                file.path.open("rb") if file.path else nullcontext(sys.stdin.buffer) as stream,
            ):
                yield from self._contents(file, stream, tables, forced)

    def read_predictions(self, rows: PredictionRows) -> None:
        for name, path, _ in self.prediction_files:
            assert path
            sidecar = self._sidecars.get(path)
            with naming_errors(f"{name}.json"):
                model = model_in(sidecar) if sidecar else None
            with naming_errors(name), path.open("rb") as stream:
                rows.add(parquet.ParquetFile(stream), model)
                self._count(path.stat().st_size)

    def _find_sidecars(self) -> dict[Path, Path]:
        """A sidecar counts among the files even if it was not named, since the result depends on it."""
        sidecars = {}
        for name, path, in_folder in self.prediction_files:
            if path and (sidecar := path.with_name(f"{path.name}.json")).is_file():
                sidecars[path] = sidecar
                if all(file.path != sidecar for file in self.files):
                    self.files.append(File(f"{name}.json", sidecar, in_folder))
        return sidecars

    def _find_dspace_items(self) -> dict[File, list[File]]:
        """The further files of each item's record. They count among the files even if they were not named."""
        by_path: dict[PurePath, File] = {file.path: file for file in self.files if file.path}
        for name, path, in_folder in list(self.files):
            if path and path.name == dspace_items.RECORD and not in_folder:
                for part in sorted(filter(dspace_items.is_part, set(path.parent.iterdir()) - by_path.keys())):
                    by_path[part] = File(str(PurePosixPath(name).with_name(printable(part.name))), part, True)
                    self.files.append(by_path[part])
        items = dspace_items.items_among(by_path)
        self.skipped |= {by_path[path].name: dspace_items.DEPOSITED for path in sorted(items.deposited)}
        self.files = [file for file in self.files if file.path not in items.deposited]
        return {by_path[path]: [by_path[part] for part in parts] for path, parts in items.parts.items()}

    def _dspace_item(self, parts: Sequence[tuple[File, Iterator[bytes]]], tables: Tables) -> Document:
        entries: list[Entry] = []
        for file, chunks in parts:
            if PurePosixPath(file.name).name == dspace_items.HANDLE:
                entries.append(dspace_items.handle_entry(streams.with_head(chunks)[0]))
            else:
                entries += (entry for found in self._document(file, chunks, tables, "xml") for entry in found.entries)
        name, path, _ = parts[0][0]
        return Document(name, "xml", dspace_items.as_one_record(entries), path)

    def _chunks(self, file: File) -> Iterator[bytes]:
        assert file.path
        with naming_errors(file.name), file.path.open("rb") as stream:
            yield from streams.chunks_of(stream, self._count)

    def _contents(self, file: File, stream: IO[bytes], tables: Tables, forced: str | None) -> Iterator[Document]:
        before = self.bytes_read
        start, chunks = streams.with_head(streams.chunks_of(stream, self._count), 2)
        plain = file.path if file.path and file.path.is_file() and not streams.is_gzip(start) else None
        head, chunks = streams.with_head(streams.decompressed(chunks))
        if archives.is_tar(head):
            yield from self._members(file, _without_dspace_items(archives.tar_members(chunks)), tables, forced)
        elif archives.is_zip(head) and _is_meant_as_data(file):
            with streams.seekable(chunks, plain) as whole:
                if archives.is_zipped_document(whole):
                    whole.seek(0)
                    yield from self._document(file, streams.chunks_of(whole), tables, forced)
                else:
                    yield from self._zipped(file, list(archives.zip_members(whole)), tables, forced)
        else:
            yield from self._document(file, chunks, tables, forced, plain)
        if plain:
            self.bytes_read = before + plain.stat().st_size

    def _zipped(self, file: File, members: list[_Member], tables: Tables, forced: str | None) -> Iterator[Document]:
        files: dict[PurePath, tuple[File, Iterator[bytes]]] = {
            PurePosixPath(name): (File(f"{file.name}/{printable(name)}", file.path, True), content)
            for name, content in members
            if content and not _why_member_is_passed_over(name)
        }
        items = dspace_items.items_among(files)
        self.skipped |= {files[path][0].name: dspace_items.DEPOSITED for path in sorted(items.deposited)}
        joined = [[path, *parts] for path, parts in sorted(items.parts.items()) if parts]
        yield from (self._dspace_item([files[path] for path in paths], tables) for paths in joined)
        taken = items.deposited.union(*joined)
        yield from self._members(file, (m for m in members if PurePosixPath(m[0]) not in taken), tables, forced)

    def _members(
        self, file: File, members: Iterable[_Member], tables: Tables, forced: str | None
    ) -> Iterator[Document]:
        read = set()
        for member, content in members:
            name, reason = f"{file.name}/{printable(member)}", _why_member_is_passed_over(member)
            if reason or content is None:
                self.skipped[name] = reason or "not a plain file"
            else:
                read.add(printable(member))
                with naming_errors(printable(member)):
                    yield from self._document(
                        File(name, file.path, True), streams.decompressed(content), tables, forced
                    )
        # An archive streams, so a copy can be told only once it has been read.
        for name in sorted(read):
            if f"{file.name}/{name}" not in self.skipped and is_copy_among(name, read):
                raise InputError(f"{name} is a copy of another file in it; remove that, or unpack the archive")

    def _count(self, size: int) -> None:
        self.bytes_read += size

    def _document(
        self, file: File, chunks: Iterator[bytes], tables: Tables, forced: str | None, plain: Path | None = None
    ) -> Iterator[Document]:
        """`plain` is the file on disk, if `chunks` are its bytes unchanged, so that a reader can seek in it."""
        name, path, _ = file
        head, chunks = streams.with_head(chunks)
        if parquet.is_parquet(head):
            yield Document(name, JSON, _named_entries(name, self._parquet_entries(chunks, plain)), path)
            return
        meant_as_data, guesses = _is_meant_as_data(file), list[str]()
        # MARC counts its fields in bytes, and each record says its own encoding.
        is_marc = not json_entries.begins(head) and file_format("marc").recognises(head, tables)
        if not (archives.is_office_file(head) or is_marc):
            try:
                encoding = self._encoding or xml_entries.declared_code_page(head)
                head, chunks = streams.with_head(streams.as_utf8(chunks, encoding, guesses))
            except InputError:
                if meant_as_data or _recognised(head, tables):
                    raise
        if not head.strip() and len(head) < streams.HEAD_BYTES:
            self.skipped[name] = "empty"
            return
        # A sheet whose header is not known goes to its reader all the same, which can say what is missing.
        found = _recognised(head, tables) or _SHEETS.get(PurePosixPath(name).suffix.lower())
        is_metacan_sheet = forced == "metacan" and found in _SHEETS.values()
        if forced and (found or meant_as_data) and not is_metacan_sheet:
            found = JSON if forced in JSON_FORMATS else forced
        if found:
            entries = (
                json_entries.split(chunks)
                if found == JSON
                else file_format(found).split(streams.stream_of(chunks), tables)
            )
            yield Document(name, found, _named_entries(name, entries, guesses), path)
        elif meant_as_data and (archives.is_tar(head) or name.lower().endswith(".zip")):
            raise InputError("it is an archive inside an archive, or a damaged one; unpack it first")
        elif meant_as_data and (root := xml_entries.root_name(head)):
            from bibgraph.sources.formats.xml.wrappers import unknown_root

            raise unknown_root(root)
        elif meant_as_data:
            raise InputError(
                f"not a format that bibgraph reads ({', '.join(NAMES)}); remove it, or name its format with --from"
            )
        else:
            self.skipped[name] = "not data"

    def _parquet_entries(self, chunks: Iterator[bytes], plain: Path | None) -> Iterator[Entry]:
        with streams.seekable(chunks, plain) as whole:
            table = parquet.ParquetFile(whole)
            if holds_predictions(table.columns):
                raise InputError("predictions are read before the works, so they must be a plain file; unpack it first")
            yield from table.entries(self._count if plain else lambda size: None)


def _why_member_is_passed_over(name: str) -> str | None:
    path = PurePosixPath(name)
    return next(filter(None, map(why_passed_over, (path, *path.parents[:-1]))), None)


def _without_dspace_items(members: Iterable[_Member]) -> Iterator[_Member]:
    """A tar file is read in one pass, so an item's deposited files may come before anything shows what they are."""
    for name, content in members:
        if content and PurePosixPath(name).name == dspace_items.RECORD:
            head, content = streams.with_head(content)
            if xml_entries.root_name(head) == "dublin_core":
                raise InputError("it holds DSpace items, which are read from a folder or a zip file; unpack it first")
        yield name, content


def _is_meant_as_data(file: File) -> bool:
    """If so, failing to recognise it is an error."""
    suffixes = chain(_DATA_SUFFIXES, (suffix for name in FILE_FORMATS for suffix in file_format(name).suffixes))
    return not file.in_folder or any(map(file.name.lower().endswith, suffixes))


def _holds_predictions(file: File) -> bool:
    if not file.path or not file.path.is_file():
        return False
    with naming_errors(file.name), file.path.open("rb") as stream:
        return parquet.is_parquet(stream.read(8)) and holds_predictions(parquet.ParquetFile(stream).columns)


def _recognised(head: bytes, tables: Tables) -> str | None:
    if json_entries.begins(head):
        return JSON
    found = next((name for name in FILE_FORMATS if file_format(name).recognises(head, tables)), None)
    return found or (JSON if json_entries.has_record_lines(head) else None)


def _named_entries(name: str, entries: Iterator[Entry], guesses: Sequence[str] = ()) -> Iterator[Entry]:
    """`guesses` gains the file's code page while the entries are read."""
    with naming_errors(name):
        yield from entries
    yield from (Entry(None, None, b"", warning=FileWarning("encoding", guess_warning(guess))) for guess in guesses)
