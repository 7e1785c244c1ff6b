"""Replacing the files of a folder so that a reader sees all of the old ones or all of the new.

New files are written to a hidden staging folder. One rename makes that the pending folder, which is the moment of
the switch. Its files are then moved into place, and whoever finds a pending folder finishes that job first.
"""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

from bibgraph.system.locks import Busy, created, locked

_STAGING = ".bibgraph-staging"
_PENDING = ".bibgraph-pending"
_OBSOLETE = ".obsolete.json"


class Staging:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files = folder / _STAGING / "files"
        """Where the new files go."""
        self.scratch = folder / _STAGING / "scratch"
        """For working files. It is on the same disk as the result, and never outlives the job."""

    def commit(self, obsolete: Iterable[str]) -> None:
        """Switch to the new files, and remove the named old ones."""
        (self.files / _OBSOLETE).write_text(json.dumps(sorted(obsolete)))
        for path in self.files.rglob("*"):
            _sync(path)
        _sync(self.files)
        self.files.rename(self.folder / _PENDING)
        try:
            _sync(self.folder)
            _finish(self.folder)
        except KeyboardInterrupt:
            _finish(self.folder)  # past the switch there is no way back


@contextmanager
def staged(folder: Path) -> Iterator[Staging]:
    """Hold the folder against other writers. Unless the job commits, the folder is left as it was."""
    staging = Staging(folder)
    with created(folder), locked(folder):
        try:
            _finish(folder)
            shutil.rmtree(folder / _STAGING, ignore_errors=True)
            staging.files.mkdir(parents=True)
            staging.scratch.mkdir()
            yield staging
        finally:
            shutil.rmtree(folder / _STAGING, ignore_errors=True)


def is_switching(folder: Path) -> bool:
    return (folder / _PENDING).exists()


def settle(folder: Path) -> None:
    """Wait for a switch that is under way, or finish one whose writer died."""
    while is_switching(folder):
        with suppress(Busy), locked(folder, patience=0.02):
            _finish(folder)


def is_inside(name: object) -> bool:
    """Whether a file name from a list on disk stays within its folder."""
    return isinstance(name, str) and bool(name) and not name.startswith("/") and ".." not in PurePosixPath(name).parts


def _finish(folder: Path) -> None:
    pending = folder / _PENDING
    if not pending.exists():
        return
    listed = pending / _OBSOLETE
    for name in filter(is_inside, json.loads(listed.read_text()) if listed.exists() else ()):
        (folder / name).unlink(missing_ok=True)
        if "/" in name:
            with suppress(OSError):
                (folder / name).parent.rmdir()
    listed.unlink(missing_ok=True)
    for path in sorted(pending.rglob("*")):
        if path.is_file():
            target = folder / path.relative_to(pending)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)
    _sync(folder)
    shutil.rmtree(pending)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
