"""What the last writing of a site leaves in the cache, so that the next does only what changed.

A file is trusted only while it has the size and the time that it had when it was written.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from bibgraph.config.built_in import code_stamp
from bibgraph.publication.cache import memory_of, slot_of
from bibgraph.publication.folder import Publication
from bibgraph.sparql.stored import Query
from bibgraph.system.manifest import listed, state_of
from bibgraph.system.switch import is_switching
from bibgraph.web.pages.edition import Edition
from bibgraph.web.site.folder import MANIFEST

Outcome = tuple[int, tuple[str, ...]]  # the number of pages, and the notices


class SiteMemory:
    def __init__(self, folder: Path, publication: Publication, edition: Edition, queries: Mapping[str, Query]) -> None:
        self._folder, self._whole = folder, slot_of(folder) / "site.json"
        small = (publication.read(name) for name in sorted(publication.files()) if name not in edition.data_files)
        texts = (f"{query.name} {query.text}".encode() for query in queries.values())
        self._sources = _digest([code_stamp().encode(), publication.stamp().encode(), *texts, *small])
        # With other code, another mapping or another title, any page may differ.
        settings = (code_stamp().encode(), publication.tables().as_published(), repr(edition.for_any_page()).encode())
        self._pages = f"pages-{_digest(settings)}.sqlite"

    def pages(self) -> Path:
        """The file of the memos of single pages."""
        return memory_of(self._folder) / self._pages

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
            for other in self._whole.parent.glob("pages-*.sqlite"):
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
