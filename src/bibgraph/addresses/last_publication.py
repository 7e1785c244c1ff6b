"""A project's second copy of its last publication, so that the former addresses outlive a lost output folder.

It lies in the project and not in the cache, because no build can make it again. Its files are hard links where the
file system has them, and then take no room.
"""

import filecmp
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from bibgraph.errors import InputError
from bibgraph.publication.folder import read_report
from bibgraph.publication.layout import DATASET, MOVED, REPORT
from bibgraph.system import switch
from bibgraph.system.switch import created, locked

COPY = Path(".bibgraph-last-publication")


def keep_copy(output: Path) -> list[str]:
    """Gives a notice if it fails, since the publication is new all the same."""
    try:
        with locked(output), switch.staged(COPY) as staging:
            names = _files_of(output)
            if changed := [name for name in names if not _is_one_file(output / name, COPY / name)]:
                _link(changed, output, staging.files)
                (staging.files / ".gitignore").write_text("*\n")
                staging.commit(obsolete=set(_files_of(COPY)) - set(names))
    except OSError as error:
        return [f"the copy in {COPY} is out of date ({error.strerror or error}), so do not delete {output}"]
    return []


@contextmanager
def restored(output: Path, site: Path, force: bool) -> Iterator[list[str]]:
    """Put back what the output folder has lost, for a build to replace. It goes again if that fails. Gives notices."""
    switch.settle(output)
    switch.settle(COPY)
    source, names = _lost_files(output, site, force)
    if not names:
        yield []
        return
    with created(output):
        with switch.staged(output) as staging:
            _link(names, source, staging.files)
            staging.commit(obsolete=())
        report = read_report(output)
        try:
            lost = "the last publication" if REPORT in names else ", ".join(names)
            yield [f"{output} had lost {lost}, so the former addresses were taken from {source}"]
        except BaseException:
            if read_report(output) == report:
                with switch.staged(output) as staging:
                    staging.commit(obsolete=names)
            raise


def _lost_files(output: Path, site: Path, force: bool) -> tuple[Path, list[str]]:
    """Where they can be had, and their names."""
    names, report = _files_of(COPY), read_report(output)
    missing = [name for name in names if not (output / name).exists()]
    if report:
        return COPY, missing if report == read_report(COPY) else []
    # Another file under one of these names is the user's own. Only moved.ttl may be edited, or come from git.
    if names and all(filecmp.cmp(output / name, COPY / name) for name in set(names) - {*missing, MOVED}):
        return COPY, missing
    trace = next((path for path in (output / MOVED, site / MOVED, site / DATASET) if path.is_file()), None)
    if trace and not force:
        raise InputError(
            f"{output} has no publication, but {trace} shows that there was one, and without it an address that "
            f"changes now would die. Restore {output}, or go on with --force, which keeps the addresses in {MOVED}"
        )
    return site, [MOVED] if trace == site / MOVED else []


def _files_of(folder: Path) -> list[str]:
    report = read_report(folder)
    names = filter(switch.is_inside, [*report["files"], REPORT]) if report else ()
    return [name for name in names if (folder / name).is_file()]


def _is_one_file(one: Path, other: Path) -> bool:
    return other.exists() and one.samefile(other)


def _link(names: Iterable[str], source: Path, target: Path) -> None:
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            os.link(source / name, target / name)
        except OSError:
            shutil.copyfile(source / name, target / name)
