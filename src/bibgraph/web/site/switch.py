"""Replacing a site, and nothing else in its folder.

The new site is written to STAGING. One rename makes that PENDING, which is the moment of the switch: whoever finds
a PENDING folder moves its files and whole top-level folders into place. Another rename makes it RETIRED, and what
is left of the old site is deleted from there. LISTING names the files that are the site's; any other is the user's.
"""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bibgraph.errors import OutputError
from bibgraph.system.locks import created, locked
from bibgraph.system.switch import is_inside

LISTING = ".bibgraph-site"
STAGING = ".bibgraph-site-staging"
PENDING = ".bibgraph-site-pending"
RETIRED = ".bibgraph-site-retired"

# Where the user has their own, theirs is kept in place of ours.
_YIELDING = (".nojekyll", "404.html")


@contextmanager
def replaced(folder: Path) -> Iterator[Path]:
    """Gives an empty folder to write the site into. Unless the job ends well, the old site stays as it was."""
    with created(folder), locked(folder):
        finish(folder)
        staging = folder / STAGING
        try:
            if os.path.lexists(folder / "index.html") and "index.html" not in _listed(folder / LISTING):
                raise _in_the_way(folder / "index.html")
            for name in ("new", "old"):
                (staging / name).mkdir(parents=True)
            yield staging / "new"
            _prepare(folder, staging)
            staging.rename(folder / PENDING)
            finish(folder)
        except BaseException:
            finish(folder)  # past the switch there is no way back
            raise


def finish(folder: Path) -> None:
    """Complete a switch that was cut short, and clear what any run left. The caller holds the folder's lock."""
    pending, retired = folder / PENDING, folder / RETIRED
    if pending.exists():
        for name in filter(is_inside, json.loads((pending / "obsolete.json").read_bytes())):
            with suppress(FileNotFoundError):
                (folder / name).rename(pending / "old" / name)
        for new in sorted((pending / "new").iterdir()):
            if new.is_dir() and os.path.lexists(folder / new.name):
                (folder / new.name).rename(pending / "old" / new.name)
            new.replace(folder / new.name)
        pending.rename(retired)
    if (retired / "old").exists():
        # The user's files were linked into the new site beforehand. This saves any that came or changed since.
        for name in _unlisted(_walk(retired / "old"), retired / LISTING):
            if not name.endswith("/"):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (retired / "old" / name).replace(folder / name)
        shutil.rmtree(retired / "old")
    for litter in (retired, folder / STAGING):
        shutil.rmtree(litter, ignore_errors=True)


def _prepare(folder: Path, staging: Path) -> None:
    """List the new site, and give it the user's files from the folders that it replaces."""
    new, listing = staging / "new", folder / LISTING
    before = {name.partition("/")[0] for name in _listed(listing)}
    for name in _YIELDING:
        if name not in before and os.path.lexists(folder / name):
            (new / name).unlink(missing_ok=True)
    with (staging / "listing").open("w", encoding="utf-8") as out:
        out.writelines(f"{name}\n" for name in _walk(new))
    tops = before | set(os.listdir(new))
    for name in _unlisted(_walk(folder, only=tops), listing):
        _carry(folder, new, name)
    if listing.exists():
        shutil.copyfile(listing, staging / LISTING)
    (staging / "obsolete.json").write_text(json.dumps(sorted(before - set(os.listdir(new)))))
    (staging / "listing").rename(new / LISTING)


def _carry(folder: Path, new: Path, name: str) -> None:
    try:
        (new / name if name.endswith("/") else (new / name).parent).mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            return
        if os.path.lexists(new / name):
            raise FileExistsError
    except (FileExistsError, NotADirectoryError):
        raise _in_the_way(folder / name) from None
    try:
        os.link(folder / name, new / name, follow_symlinks=False)
    except (OSError, NotImplementedError):
        shutil.copy2(folder / name, new / name, follow_symlinks=False)


def _in_the_way(path: Path) -> OutputError:
    return OutputError(
        f"{path}: `bibgraph site` did not write this, and needs its place; move it, or name another folder"
    )


def _walk(folder: Path | str, only: set[str] | None = None, above: str = "") -> Iterator[str]:
    """Files and links in the order of their paths' parts. An empty folder is given with a closing slash."""
    with os.scandir(folder) as found:
        entries = sorted((e.name, e.is_dir(follow_symlinks=False)) for e in found if only is None or e.name in only)
    if above and not entries:
        yield above
    for name, is_folder in entries:
        if is_folder:
            yield from _walk(f"{folder}/{name}", above=f"{above}{name}/")
        else:
            yield above + name


def _listed(listing: Path) -> Iterator[str]:
    with suppress(FileNotFoundError), listing.open(encoding="utf-8", errors="replace") as lines:
        yield from (line.rstrip("\n") for line in lines)


def _unlisted(names: Iterator[str], listing: Path) -> Iterator[str]:
    """Both are in the same order, so neither is held in memory."""
    listed = (name.split("/") for name in _listed(listing))
    ours = next(listed, None)
    for name in names:
        parts = name.split("/")
        while ours is not None and ours < parts:
            ours = next(listed, None)
        if ours != parts:
            yield name
