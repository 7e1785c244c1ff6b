"""Writing the static site."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from bibgraph.catalogue.lookup import Catalogue, DamagedCatalogue
from bibgraph.catalogue.making import catalogue_folder, useful_jobs
from bibgraph.errors import OutputError, QueryError
from bibgraph.publication.cache import discard
from bibgraph.publication.folder import Publication
from bibgraph.sparql.evaluate import DamagedStore, ResultTooLarge
from bibgraph.sparql.store import query_store
from bibgraph.sparql.stored import Query, load_queries
from bibgraph.system.manifest import Draft
from bibgraph.system.progress import Progress, no_progress
from bibgraph.system.workers import WorkerPool, in_order
from bibgraph.web.pages.answers import Shown, Table, show, table_and_csv
from bibgraph.web.pages.contents import ANSWER, COVERAGE, FIXED, Contents
from bibgraph.web.pages.directories import LETTERS
from bibgraph.web.pages.edition import Edition, edition_of
from bibgraph.web.pages.entries import entry_file, entry_paths
from bibgraph.web.pages.overview import examples_of, quality_page
from bibgraph.web.pages.page import Page, numbered
from bibgraph.web.pages.render import as_html, as_json_ld
from bibgraph.web.site.folder import new_site

_BATCH = 200
_ENTRY_FILES = 8
_ANSWER_BYTES = 128 << 20


@dataclass(frozen=True)
class SiteResult:
    folder: Path
    pages: int
    base: str
    notices: tuple[str, ...]


def write_site(
    publication_folder: Path,
    site_folder: Path,
    *,
    queries: Sequence[Path] = (),
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> SiteResult:
    """Write a publication's site. If this fails, the folder keeps the site that it had."""
    stored = load_queries(queries)
    with Publication(publication_folder) as publication:
        if site_folder.resolve() == publication_folder.resolve():
            raise OutputError(f"{site_folder}: this is the publication's own folder; name another for the site")
        edition, jobs = edition_of(publication, is_served=False), useful_jobs(publication, jobs)
        with new_site(site_folder) as draft:
            pages, notices = _Job(publication, edition, stored, draft, jobs, progress).run()
    return SiteResult(site_folder, pages, edition.base, notices)


@dataclass(frozen=True)
class _Job:
    publication: Publication
    edition: Edition
    queries: Mapping[str, Query]
    draft: Draft
    jobs: int
    progress: Progress

    def run(self) -> tuple[int, tuple[str, ...]]:
        """Damage that shows only when the catalogue or the store is read is met by making that one again."""
        catalogue = partial(catalogue_folder, self.publication, self.progress, self.jobs)
        store = partial(query_store, self.publication, self.progress)
        mend: dict[type, Callable[[], Path]] = {DamagedCatalogue: catalogue, DamagedStore: store}
        while True:
            try:
                # New workers each time, because a worker keeps its store open.
                with closing(Catalogue(catalogue())) as opened, WorkerPool(self.jobs) as workers:
                    return self._write(Contents(opened, self.edition, self.queries), store(), workers)
            except (DamagedCatalogue, DamagedStore) as error:
                if type(error) not in mend:
                    raise
                discard(mend.pop(type(error))())
                self.draft.clear()

    def _write(self, contents: Contents, store: Path, workers: Executor) -> tuple[int, tuple[str, ...]]:
        count, notices = self._write_answers(contents, store, workers)
        for path, content in contents.files():
            self.draft.write(path, content)
        for name in self.edition.downloads:
            with Path(self.draft.files, name).open("wb") as out:
                out.writelines(self.publication.chunks(name))
        self.draft.write(".nojekyll", b"")
        # A host sends this page for any path, so its links cannot be relative.
        missing = Page("", "error", "Page not found", {"message": "There is no page at this address."})
        self.draft.write("404.html", as_html(missing, self.edition, root=urlsplit(self.edition.base).path))
        count += sum(_write_all(contents, self.draft, path) for path in (*FIXED, *LETTERS))
        write_entries = partial(_write_entries, contents.catalogue.folder, self.draft)
        paths = entry_paths(contents.catalogue)
        batches = [paths[start : start + _ENTRY_FILES] for start in range(0, len(paths), _ENTRY_FILES)]
        for done, _ in enumerate(in_order(workers, write_entries, batches, self.jobs), 1):
            self.progress("Preparing downloads", "files", min(done * _ENTRY_FILES, len(paths)), len(paths))
        total = contents.catalogue.page_count()
        starts = range(0, total, _BATCH)
        write = partial(_write_batch, contents.catalogue.folder, self.edition, self.draft)
        for start, written in zip(starts, in_order(workers, write, starts, self.jobs), strict=True):
            count += written
            self.progress("Writing pages", "pages", min(start + _BATCH, total), total)
        return count, notices

    def _write_answers(self, contents: Contents, store: Path, workers: Executor) -> tuple[int, tuple[str, ...]]:
        coverage: Shown | str | None = None
        notices = []
        answers = in_order(
            workers, partial(_answer, self.edition.base, store, self.draft), contents.questions.items(), self.jobs
        )
        for done, ((path, query), table) in enumerate(zip(contents.questions.items(), answers, strict=True), 1):
            answer = (
                show(table, contents.catalogue, self.edition.base) if table else "The answer is too large for a site."
            )
            if not table:
                notices.append(f"the answer to {query.name} is too large for the site; `bibgraph query` gives it")
            if path == COVERAGE:
                coverage = answer
            _write_page(contents.question_page(path, answer), self.edition, self.draft)
            self.progress("Answering queries", "queries", done, len(contents.questions))
        examples = examples_of(self.publication, contents.catalogue)
        _write_page(quality_page(self.edition, examples, coverage), self.edition, self.draft)
        return len(contents.questions) + 1, tuple(notices)


def _answer(base: str, store: Path, draft: Draft, question: tuple[str, Query]) -> Table | None:
    path, query = question
    try:
        table, csv = table_and_csv(store, query.bound({}), _ANSWER_BYTES, base)
    except ResultTooLarge:
        return None
    except DamagedStore:
        raise
    except QueryError as error:
        raise QueryError(f"the stored query {query.name}: {error}") from None
    draft.write(path + ANSWER, csv)
    return table


def _write_entries(folder: Path, draft: Draft, paths: Sequence[str]) -> None:
    with closing(Catalogue(folder)) as catalogue:
        for path in paths:
            draft.write(path, entry_file(path, catalogue) or b"")


def _write_batch(folder: Path, edition: Edition, draft: Draft, start: int) -> int:
    with closing(Catalogue(folder)) as catalogue:
        contents = Contents(catalogue, edition, {})
        return sum(_write_all(contents, draft, entry.path) for entry in catalogue.entries(start, _BATCH))


def _write_all(contents: Contents, draft: Draft, path: str) -> int:
    """Write a path's page, and the later pages of its list."""
    number, last = 0, 1
    while number < last and (page := contents.page(path, number + 1)):
        _write_page(page, contents.edition, draft)
        number, last = page.number, page.last
    return number


def _write_page(page: Page, edition: Edition, draft: Draft) -> None:
    linked_data = None
    if page.description:
        linked_data = as_json_ld(page.description)
        draft.write(page.path + "index.ttl", page.description.turtle)
        draft.write(page.path + "index.jsonld", linked_data)
    draft.write(page.path + (numbered(page.number) or "index.html"), as_html(page, edition, linked_data))
