"""Making a folder and holding it against other writers."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bibgraph.errors import OutputError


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
