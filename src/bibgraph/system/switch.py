"""Replacing the files of a folder so that a reader sees all of the old ones or all of the new.

New files are written to a hidden staging folder. One rename makes that the pending folder, which is the moment of
the switch. Its files are then moved into place, and whoever finds a pending folder finishes that job first.
A file whose content is unchanged is not touched, so rsync, git and caches see only what did change.
"""

import fcntl
import json
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path, PurePosixPath

from bibgraph.errors import OutputError
from bibgraph.system.streams import chunks_of

_STAGING = ".bibgraph-staging"
_PENDING = ".bibgraph-pending"
_OBSOLETE = ".obsolete.json"
_THREADS = 16
_FILES_PER_TASK = 16


class Staging:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files = folder / _STAGING / "files"
        """Where the new files go."""
        self.scratch = folder / _STAGING / "scratch"
        """For working files. It is on the same disk as the result, and never outlives the job."""

    def flush(self) -> None:
        """Wait until the files so far are on the disk."""
        for path in [*self.files.rglob("*"), self.files]:
            _sync(path)

    def commit(self, obsolete: Iterable[str], *, durable: bool = True) -> None:
        """Switch to the new files, and remove the named old ones. `durable` waits for the disk first."""
        _drop_unchanged(str(self.files), str(self.folder))
        (self.files / _OBSOLETE).write_text(json.dumps(sorted(obsolete)))
        if durable:
            self.flush()
        self.files.rename(self.folder / _PENDING)
        try:
            if durable:
                _sync(self.folder)
            _finish(self.folder, durable)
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


def is_unfinished(folder: Path) -> bool:
    """Whether a writer is at work, or was killed and left files for the next one to clear up."""
    return is_switching(folder) or (folder / _STAGING).exists()


def settle(folder: Path) -> None:
    """Wait for a switch that is under way, or finish one whose writer died."""
    while is_switching(folder):
        with suppress(Busy), locked(folder, patience=0.02):
            _finish(folder)


def is_inside(name: object) -> bool:
    """Whether a file name from a list on disk stays within its folder."""
    return isinstance(name, str) and bool(name) and not name.startswith("/") and ".." not in PurePosixPath(name).parts


def _finish(folder: Path, durable: bool = True) -> None:
    pending = folder / _PENDING
    if not pending.exists():
        return
    listed = pending / _OBSOLETE
    obsolete = json.loads(listed.read_text()) if listed.exists() else ()
    _for_each(partial(_remove, folder), list(filter(is_inside, obsolete)))
    listed.unlink(missing_ok=True)
    _for_each(partial(_move, pending, folder), list(_names_to_move(pending, folder)))
    if durable:
        _sync(folder)
    shutil.rmtree(pending)


def _for_each(step: Callable[[str], None], names: list[str]) -> None:
    """To replace or remove a file can mean a millisecond's wait for the disk, so many are done at a time."""
    if len(names) <= _FILES_PER_TASK:
        for name in names:
            step(name)
        return
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and a query has no need of it

    parts = (names[start : start + _FILES_PER_TASK] for start in range(0, len(names), _FILES_PER_TASK))
    with ThreadPoolExecutor(_THREADS) as threads:
        list(threads.map(partial(_for_each, step), parts))


def _remove(folder: Path, name: str) -> None:
    with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
        (folder / name).unlink()
    _remove_empty_parents(folder, name)


def _move(pending: Path, folder: Path, name: str) -> None:
    os.replace(f"{pending}/{name}", f"{folder}/{name}")
    _remove_empty_parents(pending, name)


def _remove_empty_parents(folder: Path, name: str) -> None:
    with suppress(OSError):  # at the first that is not empty
        while name := name.rpartition("/")[0]:
            with suppress(FileNotFoundError):  # another thread, or a run that was killed, got this far
                os.rmdir(f"{folder}/{name}")


def _names_to_move(pending: Path, folder: Path, above: str = "") -> Iterator[str]:
    """A folder that is not there yet moves whole."""
    with os.scandir(f"{pending}/{above}") as found:
        entries = sorted((above + entry.name, entry.is_dir()) for entry in found)
    for name, is_folder in entries:
        if is_folder and os.path.isdir(f"{folder}/{name}"):
            yield from _names_to_move(pending, folder, name + "/")
        else:
            yield name


def _drop_unchanged(new: str, old: str) -> None:
    for name in os.listdir(new):
        ours, theirs = f"{new}/{name}", f"{old}/{name}"
        if os.path.isdir(ours) and os.path.isdir(theirs):
            _drop_unchanged(ours, theirs)
        elif _are_equal(ours, theirs):
            os.unlink(ours)


def _are_equal(one: str, other: str) -> bool:
    """filecmp is not used, because it remembers its answers by size and date."""
    try:
        if os.path.getsize(one) != os.path.getsize(other):
            return False
        with open(one, "rb") as first, open(other, "rb") as second:
            return all(chunk == second.read(len(chunk)) for chunk in chunks_of(first))
    except OSError:
        return False


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class Busy(OutputError):
    """Another process is writing to the folder."""


@contextmanager
def created(folder: Path) -> Iterator[None]:
    """Make the folder, and take back what was made if the job fails and leaves it empty."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = "a file is in the way" if isinstance(error, FileExistsError | NotADirectoryError) else error.strerror
        raise OutputError(f"{folder}: cannot make this folder: {cause}") from None
    try:
        yield
    except Busy:
        raise
    except BaseException:
        with suppress(OSError):
            for path in missing:
                path.rmdir()
        raise


@contextmanager
def locked(folder: Path, patience: float = 0.2, *, shared: bool = False) -> Iterator[None]:
    """Lock the folder itself. That leaves no lock file, and the lock ends with the process however that ends."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        deadline = time.monotonic() + patience
        while True:
            try:
                fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    raise Busy(f"{folder}: another bibgraph is writing here; wait for it to finish") from None
                time.sleep(0.02)
        yield
    finally:
        os.close(descriptor)
