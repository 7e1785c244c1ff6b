"""From the paths that a user names to the files that may hold records."""

import os
import re
from collections.abc import Container, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from bibgraph.errors import InputError, naming_errors, shortened
from bibgraph.system.switch import settle

STANDARD_INPUT = "-"
BACKUP = "a backup or copy"

_COMPANIONS = {
    **dict.fromkeys(("manifest", "manifest.json"), "a snapshot's manifest"),
    **dict.fromkeys(("deleted_ids.csv", "deleted_ids.csv.gz", "merged_ids"), "a snapshot's list of removed ids"),
    **dict.fromkeys(("bibgraph.toml", "corrections.csv"), "a project file"),
    "__MACOSX": "hidden",
}
_BACKUP = re.compile(
    r"(?i).*~[0-9~]*|#.*#|.*\.(?:bak|bck|bkp?|backup|old|orig|prev|save?|swp|te?mp|xlk|part|crdownload)[-_.0-9]*(?:\.gz)?"
    r"|backups?|bak"
)
# What file managers, editors and shared drives add to the name of a copy, in the languages that they come in.
_COPY = (
    "copy|kopie|kopia|kopi|kopio|copie|c[oó]pia|kopya|másolat|копия|копія|副本|コピー|복사본|複製"
    "|backup|bak|sicherung|sicherungskopie|sauvegarde|autosaved|autorecovered|recovered"
)
_COPY_MARK = re.compile(
    rf"(?i)^(?:{_COPY}) (?:\([0-9]+\) )?(?:of|von|van|de|di|av|af) |^(?:{_COPY})[ _-]+"
    r"| ?\([^()]*conflict[^()]*\)|\.sync-conflict-[\w-]+"
    rf"|(?:[ ._–—-]+|[ _]?\(|の)(?:another |[0-9]+(?:rd|th) )?(?:{_COPY})(?:[ _-]*\(?[0-9][0-9_-]*\)?)?\)?(?=\.|$| -)"
)
_OLDER = "old|orig|original|previous|prev|alt|ancien|antiguo|antigo|vecchio|oud|gammal|stary"
_DAY = r"(?:19|20)[0-9]{2}[._-]?[01][0-9][._-]?[0-3][0-9]"
_OLDER_MARK = re.compile(rf"(?i)[ ._-]+\(?(?:(?:{_OLDER})[0-9]*\)?(?=\.|$)|{_DAY}\)?(?=\.[a-z]))|^old[ _-]+")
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


def is_copy_among(name: str, others: Container[str]) -> bool:
    """Whether a file or its folder is named as a copy of another. If it may be records of its own, that is an error."""
    parts = name.split("/")
    for place, part in enumerate(parts):
        for mark in (_COPY_MARK, _OLDER_MARK):
            original = "/".join([*parts[:place], mark.sub("", part), *parts[place + 1 :]])
            if original != name and original in others:
                if mark is _OLDER_MARK:
                    raise InputError(
                        f"{name} looks like an older copy of {original}, which would bring back what was removed; "
                        "move it elsewhere, or rename it if it has records of its own"
                    )
                return True
    # As list.csv.bak and list.csv.2021-03-04 beside list.csv, where a wildcard has named them all.
    shorter = (name.rstrip("~"), name.rpartition(".")[0])
    return bool(_BACKUP.fullmatch(parts[-1]) or re.search(r"\.[0-9][0-9_-]*$", name)) and any(
        original != name and original in others for original in shorter
    )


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
    if _BACKUP.fullmatch(path.name):
        return BACKUP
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
