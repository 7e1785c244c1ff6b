"""From the paths that a user names to the files that may hold records."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from bibgraph.errors import InputError, naming_errors, shortened
from bibgraph.system.switch import settle

STANDARD_INPUT = "-"

_COMPANIONS = {
    **dict.fromkeys(("manifest", "manifest.json"), "a snapshot's manifest"),
    **dict.fromkeys(("deleted_ids.csv", "deleted_ids.csv.gz", "merged_ids"), "a snapshot's list of removed ids"),
    **dict.fromkeys(("bibgraph.toml", "corrections.csv"), "a project file"),
    "__MACOSX": "hidden",
}
_OTHER_ENTITIES = re.compile(r"(?:^|/)(?!works/)[a-z-]+/updated_date=[0-9-]+$")


class File(NamedTuple):
    name: str  # as messages and problems.csv give it: never absolute
    path: Path | None  # None for standard input
    in_folder: bool


class FileFinder:
    def __init__(self, never: Sequence[Path]) -> None:
        """`never` are the paths that a build writes or reads for another purpose."""
        self._never = {path.resolve() for path in never}
        self.skipped: dict[str, str] = {}
        """The reason for passing over each file, by its name."""

    def files_at(self, path: Path) -> Iterator[File]:
        if str(path) == STANDARD_INPUT:
            yield File("standard input", None, False)
        elif not path.exists():
            raise InputError(f"{printable(str(path))}: no such file or folder")
        elif path.resolve() in self._never:
            raise InputError(f"{path} cannot be an input, since it is also the output or the corrections")
        elif path.is_dir():
            yield from self._inside(path, PurePosixPath(_shown(path)), {path.resolve()})
        else:
            yield File(_shown(path), path, False)

    def _inside(self, folder: Path, shown: PurePosixPath, seen: set[Path]) -> Iterator[File]:
        with naming_errors(shown):
            settle(folder)  # a harvest may be switching to its new files
            paths = sorted(folder.iterdir())
        for path in paths:
            name = shown / printable(path.name)
            if path.resolve() in self._never or path.name.startswith(".bibgraph-"):
                continue
            if reason := why_passed_over(name) or _why_not_entered(path, seen):
                self.skipped[str(name)] = reason
            elif path.is_dir():
                seen.add(path.resolve())
                yield from self._inside(path, name, seen)
            elif path.is_file() or not path.exists():
                yield File(str(name), path, True)
            else:
                self.skipped[str(name)] = "not a plain file"


def _why_not_entered(path: Path, seen: set[Path]) -> str | None:
    if not path.is_dir():
        return None
    if (path / "dataset.ttl").exists() and (path / "terms.ttl").exists():
        return "a publication or site"
    return "a link to a folder that is read already" if path.resolve() in seen else None


def why_passed_over(path: PurePosixPath) -> str | None:
    """The reason, if a file or folder of this name holds no records."""
    if path.name.startswith((".", "~$")) and path.name != "..":
        return "hidden"
    if re.fullmatch(r"(?i)(readme|licen[cs]e|changelog|release_notes)(\.(md|txt|rst))?", path.name):
        return "not data"
    if _OTHER_ENTITIES.search(str(path)) and re.search(
        r"(?:^|/)(?:data|jsonl|parquet)/[a-z-]+/updated_date=", str(path)
    ):
        return "a part of a snapshot that holds no works"
    return _COMPANIONS.get(path.name)


def _shown(path: Path) -> str:
    """The path from the working folder if it is below it, else its last part."""
    absolute, here = Path(os.path.abspath(path)), Path.cwd()
    return printable(absolute.relative_to(here).as_posix() if absolute.is_relative_to(here) else absolute.name)


def printable(name: str) -> str:
    return shortened(name, 1000)
