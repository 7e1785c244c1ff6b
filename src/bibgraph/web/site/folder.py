"""Replacing a site, and nothing else in its folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bibgraph.errors import OutputError
from bibgraph.system.manifest import Draft, InTheWay, drafted, listed, state_of

MANIFEST = ".bibgraph-site"


@contextmanager
def new_site(folder: Path) -> Iterator[Draft]:
    """Unless the job ends well, the old site stays as it was."""
    try:
        with drafted(folder, MANIFEST, yielding=(".nojekyll", "404.html")) as draft:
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


def site_size(folder: Path) -> int:
    """The bytes of the files that were written for the site. The user's own do not count."""
    return sum(max(state_of(f"{folder}/{name}")[0], 0) for name in {MANIFEST, *listed(folder / MANIFEST)})
