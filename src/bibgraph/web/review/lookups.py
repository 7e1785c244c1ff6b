"""What the review looks up: works, people, organisations and journals in the catalogue, and names in the registry."""

import json
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from functools import cached_property, partial
from pathlib import Path

from bibgraph.catalogue.lookup import Catalogue, Listed, PageEntry
from bibgraph.catalogue.making import catalogue_folder
from bibgraph.catalogue.words import plain, words_of
from bibgraph.config.tables import Tables
from bibgraph.corrections.file import work_identity
from bibgraph.errors import InputError
from bibgraph.link.registry.index import index_registry
from bibgraph.link.registry.lookup import Registry
from bibgraph.publication.folder import Publication
from bibgraph.rdf import iris
from bibgraph.rdf.read_work import PublishedWork
from bibgraph.system.processes import Worker
from bibgraph.system.progress import no_progress

_MOST_WORDS = 12
_WORKS_OF = "SELECT position FROM work WHERE id IN ({}) ORDER BY position LIMIT ?"


class ReviewCatalogue(Catalogue):
    def at(self, page: str) -> PublishedWork | None:
        """The work that has this page, or that it was merged into."""
        entry = self.entry(page)
        return self.work(entry.canonical) if entry and entry.kind in ("work", "alias") else None

    def search(self, text: str, count: int) -> list[Listed]:
        """By an identifier, or by the beginnings of words of the title and of the authors' names."""
        with suppress(InputError):
            entry = self.entry(iris.work_page(work_identity(text)))
            if found := self._listed("page = ?", entry.canonical if entry else ""):
                return found
        if found := self._with("SELECT work FROM term WHERE parameter = 'id' AND value = ?", [text.lower()], count):
            return found
        # The index has no initials.
        words = sorted({word for word in words_of(text) if len(word) > 1 or not word.isascii()}, key=len)[-_MOST_WORDS:]
        ranges = [limit for word in words for limit in (word, word + "\U0010ffff" * (len(word) > 2))]
        having = " INTERSECT ".join(["SELECT work FROM word WHERE word BETWEEN ? AND ?"] * len(words))
        return self._with(having, ranges, count) if words else []

    def with_affiliation(self, name: str, count: int) -> list[Listed]:
        """The works that have an affiliation of this name which is not linked."""
        ids = "SELECT work FROM term WHERE parameter = 'affiliation-name' AND value = ?"
        return self._with(ids, [plain(name)], count)

    def funded_by(self, name: str, count: int) -> list[Listed]:
        """The works of a funder that is known only by its name."""
        return self.works_as(iris.named_organization_page(name), "funder", 0, count)

    def in_venue(self, name: str, count: int) -> list[Listed]:
        """The works of a venue that is known only by its name."""
        pages = "SELECT canonical FROM page WHERE path GLOB 'venue/name/*' AND name = ?"
        return self._with(f"SELECT work FROM listed WHERE page IN ({pages})", [name], count)

    def _with(self, ids: str, values: Sequence[str], count: int) -> list[Listed]:
        return self._listed(f"position IN ({_WORKS_OF.format(ids)})", *values, count)

    def co_authors_among(self, page: str, names: Iterable[str]) -> set[str]:
        """Those of these plain names that stand on a work of the person who has this page."""
        sql = """SELECT DISTINCT value FROM term WHERE parameter = 'author-name'
            AND value IN (SELECT value FROM json_each(?)) AND +work IN (SELECT work FROM listed WHERE page = ?)"""
        return {name for (name,) in self._rows(sql, json.dumps(list(names)), page)}

    def named(self, kind: str, text: str, count: int) -> list[PageEntry]:
        """The organisations or venues that have all the words of the text, with the most works first."""
        words = [" " + word for word in words_of(text)]
        found = [entry for name, entry in self._names[kind] if words and all(word in name for word in words)]
        return found[:count]

    @cached_property
    def _names(self) -> dict[str, list[tuple[str, PageEntry]]]:
        sql = "SELECT * FROM page WHERE kind = ? AND path = canonical AND path NOT LIKE '%/name/%' ORDER BY works DESC"
        entries = {kind: map(PageEntry._make, self._rows(sql, kind)) for kind in ("org", "venue")}
        return {kind: [(" " + plain(one.name), one) for one in found] for kind, found in entries.items()}


class Lookups:
    """The first catalogue of a large publication takes a while, so another process makes it, and no page waits."""

    def __init__(self, output: Path, registry: Path | None, tables: Tables, jobs: int | None) -> None:
        self._registry, self._tables = registry, tables
        self._worker, self._thread = Worker(), ThreadPoolExecutor(1)
        self._opening = self._thread.submit(self._open, output.resolve(), jobs)

    def _open(self, output: Path, jobs: int | None) -> ReviewCatalogue:
        with closing(self._worker):
            return ReviewCatalogue(self._worker.call(partial(_catalogue_folder, output, jobs)))

    def catalogue(self, patience: float = 0) -> ReviewCatalogue | None:
        """None until the catalogue is ready."""
        return self._opening.result() if wait([self._opening], patience).done else None

    def ready_catalogue(self) -> ReviewCatalogue:
        return self._opening.result()

    @property
    def is_reading(self) -> bool:
        return not self._opening.done()

    @cached_property
    def registry(self) -> Registry | None:
        return Registry(index_registry(self._registry, tables=self._tables)) if self._registry else None

    def close(self) -> None:
        self._worker.kill()
        self._thread.shutdown()
        if not self._opening.exception():
            self._opening.result().close()


def _catalogue_folder(output: Path, jobs: int | None) -> Path:
    with Publication(output) as publication:
        return catalogue_folder(publication, no_progress, jobs)
