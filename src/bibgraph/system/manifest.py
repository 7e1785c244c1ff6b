"""A folder of very many files, switched like any other. Its manifest lists ours, and every other file is the user's."""

import os
import shutil
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from bibgraph.errors import OutputError
from bibgraph.system.switch import Staging, staged

State = tuple[int, int]
"""A file's size and time. Moving it changes neither."""


class InTheWay(OutputError):
    """A file that no manifest lists has the place of a new one."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is in the way")
        self.path = path


@dataclass
class Draft:
    """The folder's next state: the files that are written or kept, and no others. Workers can use it at once."""

    folder: str
    files: str
    """Where new files go. One that is too large for `write` can be put here directly."""
    kept: str  # a folder with a list of files and their states from each process
    total: State = (0, 0)
    """After the switch, the `sum_of` the states of all its files."""

    def write(self, name: str, content: bytes) -> State:
        """A file that already has this content is kept, and nothing is written."""
        if _holds(f"{self.folder}/{name}", content):
            self.keep([(name, state := state_of(f"{self.folder}/{name}"))])
            return state
        path = f"{self.files}/{name}"
        if not os.path.isdir(parent := os.path.dirname(path)):
            os.makedirs(parent, exist_ok=True)
        with open(path, "wb") as out:
            out.write(content)
        return state_of(path)

    def is_as_written(self, above: str, files: Mapping[str, State]) -> bool:
        """Whether these files of the folder are as `write` left them. None is read."""
        return all(state_of(f"{self.folder}/{above}{name}") == state for name, state in files.items())

    def keep(self, files: Iterable[tuple[str, State]]) -> None:
        """Leave files as they are."""
        with open(f"{self.kept}/{os.getpid()}", "ab") as out:
            out.write("".join(f"{size} {time} {name}\n" for name, (size, time) in files).encode())

    def clear(self) -> None:
        """Begin again."""
        for place in (self.files, self.kept):
            shutil.rmtree(place)
            os.mkdir(place)


@contextmanager
def drafted(folder: Path, manifest: str, yielding: Collection[str] = ()) -> Iterator[Draft]:
    """Switch to the draft if the job ends well. A user's own file named in `yielding` is kept instead of ours."""
    with staged(folder) as staging:
        kept = staging.scratch / "kept"
        kept.mkdir()
        yield (draft := Draft(str(folder.absolute()), str(staging.files.absolute()), str(kept.absolute())))
        states = dict(_kept_states(kept))
        new = dict.fromkeys(chain(files_below(staging.files), states))
        obsolete = _prepare(staging, manifest, yielding, new)
        # Waiting for the disk would take minutes for so many files, all of which can be written again.
        staging.commit(obsolete, durable=False)
        draft.total = sum_of(states.get(name) or state_of(f"{folder}/{name}") for name in chain([manifest], new))


def _kept_states(kept: Path) -> Iterator[tuple[str, State]]:
    for line in chain.from_iterable(map(listed, kept.iterdir())):
        size, time, name = line.split(" ", 2)
        yield name, (int(size), int(time))


def sum_of(states: Iterable[State]) -> State:
    """The bytes in all, and a sum of the times, which changes with any of them."""
    sizes = times = 0
    for size, time in states:
        sizes, times = sizes + size, times + time
    return sizes, times % 2**63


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


def _prepare(staging: Staging, manifest: str, yielding: Collection[str], new: dict[str, None]) -> list[str]:
    """Write the new manifest, and give the names that only the old one has. The user's own files leave `new`."""
    users_own = {*_taken_places(staging, ""), *(name for name in yielding if os.path.lexists(staging.folder / name))}
    obsolete = []
    # What is in a new file's place is the user's own, unless the old manifest lists it.
    for name in listed(staging.folder / manifest):
        users_own.discard(name)
        if name not in new:
            obsolete.append(name)
    for name in sorted(users_own):
        if name.rstrip("/") not in yielding:
            raise InTheWay(staging.folder / name)
        (staging.files / name).unlink(missing_ok=True)
        new.pop(name, None)
    with (staging.files / manifest).open("w", encoding="utf-8") as out:
        # Folder by folder: the slash sorts before every character of a name.
        out.writelines(f"{name}\n" for name in sorted(new, key=lambda name: name.replace("/", "\1")))
    return obsolete


def _taken_places(staging: Staging, above: str) -> Iterator[str]:
    """The names of new files and folders where the folder has something already. That of a folder ends in a slash."""
    for entry in os.listdir(f"{staging.files}/{above}"):
        name = above + entry
        try:
            is_folder = stat.S_ISDIR(os.lstat(f"{staging.folder}/{name}").st_mode)
        except FileNotFoundError:
            continue
        if is_folder and os.path.isdir(f"{staging.files}/{name}"):
            yield from _taken_places(staging, name + "/")
        else:
            yield name + "/" if is_folder else name


def _holds(path: str, content: bytes) -> bool:
    try:
        with open(path, "rb") as old:
            return old.read(len(content) + 1) == content
    except OSError:
        return False
