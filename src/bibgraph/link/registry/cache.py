"""Keeps the index of a registry in the user's cache folder, named after what it was made from."""

import hashlib
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import msgspec

from bibgraph.config.tables import Tables, load_tables
from bibgraph.errors import InputError, OutputError
from bibgraph.link.registry.dump import read_dump
from bibgraph.link.registry.index import FORMAT, write_index
from bibgraph.link.registry.words import Wording, wording_of
from bibgraph.publication.cache import cache_folder
from bibgraph.system.progress import Progress, no_progress
from bibgraph.system.switch import locked

# A new index deletes those that are older than this. A newer one may be in use by another project's build.
_KEPT_SECONDS = 30 * 24 * 3600


def index_registry(path: Path, progress: Progress = no_progress, tables: Tables | None = None) -> Path:
    """The index of ROR's data dump. It is made once for each content, whatever the file is called."""
    wording = wording_of(tables or load_tables())
    folder = cache_folder().with_name("registries")
    index = folder / f"{_fingerprint(path, wording)}.sqlite"
    if _is_whole(index):
        return index
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder, patience=float("inf")):
            if not _is_whole(index):
                _make(path, wording, index, progress)
    except (OSError, sqlite3.Error) as error:
        raise OutputError(
            f"{folder}: cannot write to the cache: {error}; BIBGRAPH_CACHE names another folder for it"
        ) from None
    return index


def _fingerprint(path: Path, wording: Wording) -> str:
    if path.is_dir():
        raise InputError(f"{path}: this is a folder; give the zip of ROR's data dump, or the JSON file in it")
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
    except OSError as error:
        raise InputError(f"{path}: the registry cannot be read: {error.strerror}") from None
    digest.update(msgspec.json.encode([FORMAT, wording]))
    return digest.hexdigest()[:32]


def _make(path: Path, wording: Wording, index: Path, progress: Progress) -> None:
    # Every indexing uses this name, so it clears away what a killed one left.
    partial = index.with_name("partial")
    try:
        write_index(read_dump(path, progress), wording, partial)
        with partial.open("rb") as file:
            os.fsync(file.fileno())
        partial.replace(index)
        for older in index.parent.glob("*.sqlite"):
            if older.stat().st_mtime < time.time() - _KEPT_SECONDS:
                older.unlink()
    finally:
        partial.unlink(missing_ok=True)


def _is_whole(index: Path) -> bool:
    """SQLite refuses a file that is shorter than its header says."""
    try:
        with closing(sqlite3.connect(f"{index.as_uri()}?mode=ro", uri=True)) as database:
            return database.execute("SELECT 1 FROM keys").fetchone() is not None
    except sqlite3.Error:
        return False
