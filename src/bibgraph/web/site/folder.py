"""Replacing a site, and nothing else in its folder."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from bibgraph.errors import OutputError
from bibgraph.system.manifest import Draft, InTheWay, drafted, files_below, listed, state_of
from bibgraph.system.switch import is_inside

MANIFEST = ".bibgraph-site"


@contextmanager
def new_site(folder: Path) -> Iterator[Draft]:
    """Unless the job ends well, the old site stays as it was."""
    try:
        with drafted(folder, MANIFEST, yielding=(".nojekyll", "404.html")) as draft:
            _finish_first_release(folder)
            # The switch would find this too, but only after all the work.
            if os.path.lexists(folder / "index.html") and "index.html" not in listed(folder / MANIFEST):
                raise InTheWay(folder / "index.html")
            yield draft
    except InTheWay as error:
        raise OutputError(
            f"{error.path}: `bibgraph site` did not write this, and needs its place; move it, or name another folder"
        ) from None
    except OSError as error:
        raise OutputError(f"{folder}: cannot write the site: {error.strerror or error}") from None


def _finish_first_release(folder: Path) -> None:
    """bibgraph 1.0 switched a site by whole top-level folders. Complete a switch in which it was killed."""
    staging, pending, retired = (folder / f"{MANIFEST}-{state}" for state in ("staging", "pending", "retired"))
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
        for users in set(files_below(retired / "old")).difference(listed(retired / MANIFEST)):
            (folder / users).parent.mkdir(parents=True, exist_ok=True)
            (retired / "old" / users).replace(folder / users)
        shutil.rmtree(retired / "old")
    for litter in (retired, staging):
        shutil.rmtree(litter, ignore_errors=True)


def site_size(folder: Path) -> int:
    """The bytes of the files that were written for the site. The user's own do not count."""
    return sum(max(state_of(f"{folder}/{name}")[0], 0) for name in {MANIFEST, *listed(folder / MANIFEST)})
