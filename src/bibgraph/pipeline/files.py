"""The files of a new publication, hashed as they are written."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from bibgraph.errors import OutputError
from bibgraph.publication.folder import read_report
from bibgraph.publication.layout import MOVED, REPORT
from bibgraph.system.switch import is_inside


class NewFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._digests: dict[str, hashlib._Hash] = {}

    def write(self, name: str, chunks: Iterable[bytes]) -> None:
        """Begin a file, or begin it again."""
        self._digests[name] = hashlib.sha256()
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_bytes(b"")
        self.append(name, chunks)

    def append(self, name: str, chunks: Iterable[bytes]) -> None:
        with (self.folder / name).open("ab") as out:
            for chunk in chunks:
                out.write(chunk)
                self._digests[name].update(chunk)

    def size(self, name: str) -> int:
        return (self.folder / name).stat().st_size

    def checksums(self) -> dict[str, str]:
        return {name: self._digests[name].hexdigest() for name in sorted(self._digests)}


def replaceable(output: Path, names: Iterable[str]) -> set[str]:
    """The files that the last build wrote. It is an error if one of these names would replace any other file."""
    report = read_report(output)
    own = {REPORT, *filter(is_inside, report["files"])} if report else set()
    own.add(MOVED)  # it is carried on even if it alone was kept
    for name in names:
        path = output / name
        in_the_way = path.is_dir() or (name not in own and (path.exists() or path.is_symlink()))
        if in_the_way or (path.parent.exists() and not path.parent.is_dir()):
            found = path if in_the_way else path.parent
            raise OutputError(
                f"{found} is in the way, and no build listed it as its own; move it, or choose another output folder"
            )
    return own
