"""The version of the publication that is being served, and switching to the next."""

import asyncio
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from functools import partial
from itertools import count
from pathlib import Path

from bibgraph.catalogue.lookup import Catalogue, DamagedCatalogue
from bibgraph.catalogue.making import catalogue_folder, index_folder
from bibgraph.errors import BibgraphError
from bibgraph.publication.cache import discard, kept
from bibgraph.publication.folder import Publication
from bibgraph.publication.layout import DATA_FILES, DATASET, REPORT, data_file
from bibgraph.sparql.store import query_store
from bibgraph.sparql.stored import Query
from bibgraph.system.processes import Worker
from bibgraph.system.progress import Progress, no_progress
from bibgraph.web.pages.answers import Table
from bibgraph.web.pages.appearance import Face
from bibgraph.web.pages.contents import Contents
from bibgraph.web.pages.lists import moves_of, new_page
from bibgraph.web.pages.overview import examples_of
from bibgraph.web.pages.page import edition_of
from bibgraph.web.server.suggestions import Suggestions

_WATCHED = (REPORT, DATASET, *(data_file(data, packed) for data in DATA_FILES for packed in (False, True)))
_WATCH_SECONDS = 0.5
_RETRY_SECONDS = 30
_serials = count()


class ServedVersion:
    """It holds its files open until the last request that uses it has ended."""

    def __init__(self, folder: Path, queries: Mapping[str, Query], face: Face, progress: Progress) -> None:
        held = ExitStack()
        weakref.finalize(self, held.close)
        self.serial = next(_serials)
        self.publication = held.enter_context(Publication(folder))
        self.tables = self.publication.tables()
        self.edition = edition_of(self.publication, is_served=True, face=face)
        try:
            self._open_catalogue(held, progress)
        except DamagedCatalogue:
            discard(catalogue_folder(self.publication, progress))
            self._open_catalogue(held, progress)
        self.store = query_store(self.publication, progress)
        held.enter_context(kept(self.store))
        self.contents = Contents(self.catalogue, self.edition, queries)
        self.suggestions = Suggestions(self.catalogue, self.tables)
        self.new_pages = {move.page: new_page(move) for move in moves_of(self.publication)}
        """Where each former page leads. None if it is withdrawn."""
        self.answers: dict[str, asyncio.Future[tuple[Table, bytes]]] = {}
        """Of the stored queries that have pages, by path."""

    def chunks(self, name: str) -> Iterator[bytes]:
        """A download. The generator holds on to this version, so its file stays open after a rebuild."""
        yield from self.publication.chunks(name)

    def _open_catalogue(self, held: ExitStack, progress: Progress) -> None:
        folder = catalogue_folder(self.publication, progress)
        self.catalogue = Catalogue(folder, index_folder(self.publication, folder))
        held.callback(self.catalogue.close)
        self.examples = examples_of(self.publication, self.catalogue)


class VersionWatcher:
    """Keeps `version` current. Until a new one is wholly ready, the old one is served."""

    def __init__(
        self, folder: Path, queries: Mapping[str, Query], face: Face, progress: Progress, tell: Callable[[str], None]
    ) -> None:
        self._folder, self._queries, self._face, self._tell = folder, queries, face, tell
        self._seen: object = self._state()
        self.version = ServedVersion(folder, queries, face, progress)
        self._loaded: tuple[int, object] = self.version.serial, self._seen
        self.is_unusable = False
        """Whether the folder now holds something that cannot be served, so that the old version would be stale."""
        self._damage: tuple[int, Path] | None = None
        self._stopped = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def is_current(self, version: ServedVersion) -> bool:
        """Whether the folder, at this very moment, still holds that version."""
        return self._loaded == (version.serial, self._state())

    def mend(self, version: ServedVersion, derived: Path) -> None:
        """Have a damaged catalogue or store made again."""
        self._damage = version.serial, derived

    def close(self) -> None:
        self._stopped.set()

    def _state(self) -> list[object]:
        states: list[object] = []
        for name in _WATCHED:
            with suppress(OSError):
                state = (self._folder / name).stat()
                states.append((name, state.st_ino, state.st_size, state.st_ctime_ns))
        return states

    def _watch(self) -> None:
        waited = 0.0
        while not self._stopped.wait(_WATCH_SECONDS):
            state, damage, self._damage = self._state(), self._damage, None
            damaged = damage[1] if damage and damage[0] == self.version.serial else None
            # What failed for lack of disk space can succeed later, with no change to the publication.
            waited = waited + _WATCH_SECONDS if self.is_unusable else 0
            if state != self._seen or damaged or waited >= _RETRY_SECONDS:
                is_news, self._seen, waited = state != self._seen or not self.is_unusable, state, 0
                self._renew(damaged, is_news)

    def _renew(self, damaged: Path | None, is_news: bool) -> None:
        try:
            if damaged:
                discard(damaged)
            # Loading takes much memory and time, and neither should be the server's.
            with closing(Worker()) as worker:
                worker.call(partial(_prepare, self._folder))
            self.version = ServedVersion(self._folder, self._queries, self._face, no_progress)
            self.is_unusable = False
            self._loaded = self.version.serial, self._seen
            self._tell(f"Serving the publication as it is now, with {self.version.catalogue.work_count():,} works.")
        except Exception as error:  # this thread must outlive any fault, or the server would go stale unseen
            self.is_unusable = True
            if is_news:
                cause = error if isinstance(error, BibgraphError | OSError) else repr(error)
                self._tell(f"Error: {cause}. Requests get 503 until that is mended.")


def _prepare(folder: Path) -> None:
    with Publication(folder) as publication:
        index_folder(publication, catalogue_folder(publication, no_progress))
        query_store(publication, no_progress)
