"""A folder of very many files, switched like any other. Its manifest lists ours, and every other file is the user's."""

import os
import shutil
import sqlite3
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bibgraph.errors import OutputError
from bibgraph.system.scratch import scratch_database
from bibgraph.system.switch import Staging, staged

State = tuple[int, int]
"""A file's size and time. Moving it changes neither."""


class InTheWay(OutputError):
    """A file that no manifest lists has the place of a new one."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is in the way")
        self.path = path


@dataclass(frozen=True)
class Draft:
    """The folder's next state: the files that are written or kept, and no others. Workers can use it at once."""

    folder: str
    files: str
    """Where new files go. One that is too large for `write` can be put here directly."""
    kept: str  # a folder with a list of names from each process

    def write(self, name: str, content: bytes) -> State:
        """A file that already has this content is kept, and nothing is written."""
        if _holds(f"{self.folder}/{name}", content):
            self._note_kept([name])
            return state_of(f"{self.folder}/{name}")
        path = f"{self.files}/{name}"
        if not os.path.isdir(parent := os.path.dirname(path)):
            os.makedirs(parent, exist_ok=True)
        with open(path, "wb") as out:
            out.write(content)
        return state_of(path)

    def keep(self, files: Mapping[str, State], above: str = "") -> bool:
        """Leave files as they are, unread. False means that one is not as `write` left it, and none is kept."""
        are_there = all(state_of(f"{self.folder}/{above}{name}") == state for name, state in files.items())
        if are_there:
            self._note_kept(above + name for name in files)
        return are_there

    def clear(self) -> None:
        """Begin again."""
        for place in (self.files, self.kept):
            shutil.rmtree(place)
            os.mkdir(place)

    def _note_kept(self, names: Iterable[str]) -> None:
        with open(f"{self.kept}/{os.getpid()}", "ab") as out:
            out.write("".join(f"{name}\n" for name in names).encode())


@contextmanager
def drafted(folder: Path, manifest: str, yielding: Collection[str] = ()) -> Iterator[Draft]:
    """Switch to the draft if the job ends well. A user's own file named in `yielding` is kept instead of ours."""
    with staged(folder) as staging:
        kept = staging.scratch / "kept"
        kept.mkdir()
        yield Draft(str(folder.absolute()), str(staging.files.absolute()), str(kept.absolute()))
        try:
            with closing(scratch_database(staging.scratch / "names")) as names:
                obsolete = _prepare(staging, manifest, yielding, kept, names)
        except sqlite3.OperationalError as error:
            raise OSError(str(error)) from None
        # Waiting for the disk would take minutes for so many files, all of which can be written again.
        staging.commit(obsolete, durable=False)


def state_of(path: str) -> State:
    try:
        found = os.stat(path)
    except OSError:
        return -1, 0
    return found.st_size, found.st_mtime_ns


def listed(manifest: Path) -> Iterator[str]:
    with suppress(FileNotFoundError), manifest.open(encoding="utf-8", errors="replace") as lines:
        yield from (line.rstrip("\n") for line in lines)


def files_below(folder: Path | str, above: str = "") -> Iterator[str]:
    with os.scandir(folder) as found:
        entries = [(entry.name, entry.is_dir(follow_symlinks=False)) for entry in found]
    for name, is_folder in entries:
        if is_folder:
            yield from files_below(f"{folder}/{name}", f"{above}{name}/")
        else:
            yield above + name


def _prepare(
    staging: Staging, manifest: str, yielding: Collection[str], kept: Path, names: sqlite3.Connection
) -> list[str]:
    """Write the new manifest, and give the names that only the old one has."""
    names.executescript("CREATE TABLE old (name TEXT PRIMARY KEY) WITHOUT ROWID; CREATE TABLE new (name TEXT)")
    names.executemany("INSERT OR IGNORE INTO old VALUES (?)", zip(listed(staging.folder / manifest)))
    for found in (files_below(staging.files), *map(listed, kept.iterdir())):
        names.executemany("INSERT INTO new VALUES (?)", zip(found))

    def is_ours(name: str) -> bool:
        return bool(names.execute("SELECT 1 FROM old WHERE name = ?", [name]).fetchone())

    for name in yielding:
        if not is_ours(name) and os.path.lexists(staging.folder / name):
            (staging.files / name).unlink(missing_ok=True)
            names.execute("DELETE FROM new WHERE name = ?", [name])
    _check_places(staging, "", is_ours)
    with (staging.files / manifest).open("w", encoding="utf-8") as out:
        # Folder by folder: the slash sorts before every character of a name.
        in_order = names.execute("SELECT DISTINCT name FROM new ORDER BY replace(name, '/', char(1))")
        out.writelines(f"{name}\n" for (name,) in in_order)
    return [name for (name,) in names.execute("SELECT name FROM old EXCEPT SELECT name FROM new")]


def _check_places(staging: Staging, above: str, is_ours: Callable[[str], bool]) -> None:
    for entry in os.listdir(f"{staging.files}/{above}"):
        name = above + entry
        try:
            is_folder = stat.S_ISDIR(os.lstat(f"{staging.folder}/{name}").st_mode)
        except FileNotFoundError:
            continue
        if is_folder and os.path.isdir(f"{staging.files}/{name}"):
            _check_places(staging, name + "/", is_ours)
        elif is_folder or not is_ours(name):
            raise InTheWay(staging.folder / name)


def _holds(path: str, content: bytes) -> bool:
    try:
        with open(path, "rb") as old:
            return old.read(len(content) + 1) == content
    except OSError:
        return False
