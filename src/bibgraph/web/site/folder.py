"""Replacing a site and nothing else in its folder, and remembering what was written there.

A file is trusted only while it has the size and the time that it had when it was written. So the memory can be old,
missing or of a run that was killed, and that only costs time.
"""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import msgspec

from bibgraph.config.built_in import code_stamp
from bibgraph.errors import OutputError
from bibgraph.publication.cache import memory_of, slot_of
from bibgraph.publication.folder import Publication
from bibgraph.sparql.stored import Query
from bibgraph.system.manifest import Draft, InTheWay, State, drafted, listed, state_of
from bibgraph.system.scratch import read_only_database, scratch_database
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


def site_size(folder: Path) -> int:
    """The bytes of the files that were written for the site. The user's own do not count."""
    return sum(max(state_of(f"{folder}/{name}")[0], 0) for name in {MANIFEST, *listed(folder / MANIFEST)})


Outcome = tuple[int, tuple[str, ...]]  # the number of pages, and the notices


class Written(NamedTuple):
    """The files of one path: a page with the later pages of its list, or a file of entries for downloads."""

    path: str
    versions: list[str]  # what they were made from, as the catalogue's versions of pages
    pages: int
    files: dict[str, State]  # by what follows the path


_decode_written = msgspec.msgpack.Decoder(Written).decode


class SiteMemory:
    def __init__(self, folder: Path, publication: Publication, edition: Edition, queries: Mapping[str, Query]) -> None:
        self._folder, self._whole = folder, slot_of(folder) / "site.json"
        small = (publication.read(name) for name in sorted(publication.files()) if name not in edition.data_files)
        texts = (f"{query.name} {query.text}".encode() for query in queries.values())
        face = repr(edition.face).encode()
        self._sources = _digest([code_stamp().encode(), publication.stamp().encode(), face, *texts, *small])
        # With other code, another mapping or another title, any page may differ.
        settings = (code_stamp().encode(), publication.tables().as_published(), repr(edition.for_any_page()).encode())
        self._pages = f"pages-{_digest(settings)}.sqlite"

    @contextmanager
    def pages(self) -> Iterator[tuple[Callable[[str], Written | None], Callable[[Written], None]]]:
        """A function that recalls what the last run wrote for a path, and one that notes what the site has now."""
        path = memory_of(self._folder) / self._pages
        draft = path.with_suffix(".new")

        def recall(path: str) -> Written | None:
            with suppress(sqlite3.Error, msgspec.DecodeError, TypeError):
                row = last and last.execute("SELECT files FROM written WHERE path = ?", [path]).fetchone()
                return _decode_written(row[0]) if row else None
            return None

        def note(written: Written) -> None:
            database.execute("INSERT INTO written VALUES (?, ?)", (written.path, msgspec.msgpack.encode(written)))

        try:
            with ExitStack() as stack:
                last = stack.enter_context(closing(read_only_database(path))) if path.exists() else None
                database = stack.enter_context(closing(scratch_database(draft)))
                database.execute("CREATE TABLE written (path TEXT PRIMARY KEY, files BLOB) WITHOUT ROWID")
                yield recall, note
                database.commit()
            os.replace(draft, path)
        except sqlite3.OperationalError as error:
            raise OSError(f"{path.parent}: {error}") from None
        finally:
            draft.unlink(missing_ok=True)

    def unchanged(self) -> Outcome | None:
        """The last outcome, if the site is still the one that these sources give."""
        with suppress(OSError, msgspec.DecodeError):
            sources, files, outcome = msgspec.json.decode(self._whole.read_bytes(), type=tuple[str, str, Outcome])
            if sources == self._sources and not is_switching(self._folder) and files == self._files():
                return outcome
        return None

    def remember(self, outcome: Outcome) -> None:
        """The site is written by now, so a failure here only costs time."""
        with suppress(OSError):
            for other in self._whole.parent.glob("pages-*"):
                if other.name != self._pages:
                    other.unlink()
            self._whole.write_bytes(msgspec.json.encode((self._sources, self._files(), outcome)))

    def _files(self) -> str:
        names = (MANIFEST, *listed(self._folder / MANIFEST))
        return _digest(f"{name} {state_of(f'{self._folder}/{name}')}".encode() for name in names)


def _digest(parts: Iterable[bytes]) -> str:
    digest = sha256()
    for part in parts:
        digest.update(len(part).to_bytes(8) + part)
    return digest.hexdigest()[:16]
