"""Replacing a site and nothing else in its folder, and remembering what was written there.

A file is trusted only while it has the size and the time that it had when it was written. So the memory can be old,
missing or of a run that was killed, and that only costs time.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import msgspec

from bibgraph.config.built_in import code_stamp
from bibgraph.errors import OutputError
from bibgraph.publication.cache import memory_of, slot_of
from bibgraph.publication.folder import Publication
from bibgraph.sparql.stored import Query
from bibgraph.system.manifest import Draft, InTheWay, State, drafted, listed, state_of, sum_of
from bibgraph.system.switch import is_switching
from bibgraph.web.pages.page import Edition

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


class Outcome(NamedTuple):
    pages: int
    notices: tuple[str, ...]
    size: int  # in bytes. The user's own files do not count


class Written(NamedTuple):
    """The files of one path: a page with the later pages of its list, or a file of entries for downloads."""

    path: str
    versions: list[str]  # what they were made from, as the catalogue's versions of pages
    pages: int
    files: dict[str, State]  # by what follows the path


_decode_written = msgspec.json.Decoder(Written).decode


class SiteMemory:
    def __init__(self, folder: Path, publication: Publication, edition: Edition, queries: Mapping[str, Query]) -> None:
        self._folder, self._whole = folder, slot_of(folder) / "site.json"
        small = (publication.read(name) for name in sorted(publication.files()) if name not in edition.data_files)
        texts = (f"{query.name} {query.text}".encode() for query in queries.values())
        face = repr(edition.face).encode()
        self._sources = _digest([code_stamp().encode(), publication.stamp().encode(), face, *texts, *small])
        # With other code, another mapping or another title, any page may differ.
        settings = (code_stamp().encode(), publication.tables().as_published(), repr(edition.for_any_page()).encode())
        self._pages = f"pages-{_digest(settings)}.jsonl"

    @contextmanager
    def pages(self) -> Iterator[tuple[Callable[[str], Written | None], Callable[[Written], object]]]:
        """A function that recalls what the last run wrote for a path, and one that notes what the site has now."""
        file, last = memory_of(self._folder) / self._pages, {}
        with suppress(OSError), file.open("rb") as lines:
            last = {line[2 : line.find(b'",')]: line for line in lines}  # a line begins with ["PATH",

        def recall(path: str) -> Written | None:
            try:
                return _decode_written(last.pop(path.encode()))
            except (KeyError, UnicodeDecodeError, msgspec.DecodeError):
                return None

        draft = file.with_suffix(".new")
        try:
            with draft.open("wb") as out:
                yield recall, lambda written: out.write(msgspec.json.encode(written) + b"\n")
            os.replace(draft, file)
        finally:
            draft.unlink(missing_ok=True)

    def unchanged(self) -> Outcome | None:
        """The last outcome, if the site is still the one that these sources give."""
        with suppress(OSError, msgspec.DecodeError):
            sources, files, outcome = msgspec.json.decode(self._whole.read_bytes(), type=tuple[str, State, Outcome])
            if sources == self._sources and not is_switching(self._folder) and files == self._total():
                return outcome
        return None

    def remember(self, pages: int, notices: tuple[str, ...], files: State) -> Outcome:
        """The site is written by now, so a failure here only costs time."""
        outcome = Outcome(pages, notices, size=files[0])
        with suppress(OSError):
            for other in self._whole.parent.glob("pages-*"):
                if other.name != self._pages:
                    other.unlink()
            self._whole.write_bytes(msgspec.json.encode((self._sources, files, outcome)))
        return outcome

    def _total(self) -> State:
        names = chain([MANIFEST], listed(self._folder / MANIFEST))
        return sum_of(state_of(f"{self._folder}/{name}") for name in names)


def _digest(parts: Iterable[bytes]) -> str:
    digest = sha256()
    for part in parts:
        digest.update(len(part).to_bytes(8) + part)
    return digest.hexdigest()[:16]
