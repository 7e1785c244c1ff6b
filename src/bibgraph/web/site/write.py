"""Writing the static site."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, Future
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from bibgraph.catalogue.lookup import Catalogue, DamagedCatalogue
from bibgraph.catalogue.making import catalogue_folder, refuse_if_edited, useful_jobs
from bibgraph.catalogue.memos import rewritten
from bibgraph.errors import OutputError, QueryError
from bibgraph.publication.cache import discard
from bibgraph.publication.folder import Publication
from bibgraph.sparql.evaluate import DamagedStore, ResultTooLarge
from bibgraph.sparql.store import query_store
from bibgraph.sparql.stored import Query, load_queries
from bibgraph.system.manifest import Draft
from bibgraph.system.progress import Progress, no_progress
from bibgraph.system.workers import WorkerPool, batched, in_order
from bibgraph.web.pages.answers import Shown, Table, show, table_and_csv
from bibgraph.web.pages.contents import ANSWER, COVERAGE, FIXED, Contents, questions_of
from bibgraph.web.pages.directories import LETTERS
from bibgraph.web.pages.edition import Edition, edition_of
from bibgraph.web.pages.entries import entry_paths
from bibgraph.web.pages.moved import moved_pages
from bibgraph.web.pages.overview import description_notices
from bibgraph.web.pages.page import Page
from bibgraph.web.pages.quality import examples_of, quality_page
from bibgraph.web.pages.render import as_html
from bibgraph.web.site.batches import Batches, write_page, write_path
from bibgraph.web.site.folder import new_site
from bibgraph.web.site.memory import SiteMemory

_BATCH = 200
_ENTRY_FILES = 8
_ANSWER_BYTES = 128 << 20

_Answers = Mapping[str, Future[Table | None]]  # by the path of their page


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
        memory = SiteMemory(site_folder, publication, edition, stored)
        if not (outcome := memory.unchanged()):
            with new_site(site_folder) as draft:
                outcome = _SiteJob(publication, edition, stored, draft, memory, jobs, progress).run()
            memory.remember(outcome)
    pages, notices = outcome
    return SiteResult(site_folder, pages, edition.base, notices)


@dataclass(frozen=True)
class _SiteJob:
    publication: Publication
    edition: Edition
    queries: Mapping[str, Query]
    draft: Draft
    memory: SiteMemory
    jobs: int
    progress: Progress

    def run(self) -> tuple[int, tuple[str, ...]]:
        """If the catalogue or the store turns out to be damaged, it is made again, once, and the job starts over."""
        catalogue = partial(catalogue_folder, self.publication, self.progress, self.jobs)
        store = partial(query_store, self.publication, self.progress)
        mend: dict[type, Callable[[], Path]] = {DamagedCatalogue: catalogue, DamagedStore: store}
        questions = questions_of(self.queries)
        refuse_if_edited(self.publication)
        while True:
            try:
                # New workers each time, because a worker keeps its store open.
                with WorkerPool(self.jobs) as workers:
                    # Much of cataloguing takes one core, so the queries run meanwhile.
                    answer = partial(_answer, self.edition.base, store(), self.draft)
                    answers = {path: workers.submit(answer, path, query) for path, query in questions.items()}
                    with closing(Catalogue(catalogue())) as opened:
                        return self._write(Contents(opened, self.edition, self.queries), answers, workers)
            except (DamagedCatalogue, DamagedStore) as error:
                if type(error) not in mend:
                    raise
                discard(mend.pop(type(error))())
                self.draft.clear()

    def _write(self, contents: Contents, answers: _Answers, workers: Executor) -> tuple[int, tuple[str, ...]]:
        count, notices = self._write_answers(contents, answers)
        for path, content in contents.files():
            self.draft.write(path, content)
        for name in self.edition.downloads:
            with Path(self.draft.files, name).open("wb") as out:
                out.writelines(self.publication.chunks(name))
        self.draft.write(".nojekyll", b"")
        # A host sends this page for any path, so its links cannot be relative.
        missing = Page("", "error", "Page not found", {"message": "There is no page at this address."})
        self.draft.write("404.html", as_html(missing, self.edition, root=urlsplit(self.edition.base).path))
        for page in moved_pages(self.publication, contents.catalogue):
            write_page(page, self.edition, self.draft)
        count += sum(write_path(contents, self.draft, path).pages for path in (*FIXED, *LETTERS))
        return count + self._write_batches(contents.catalogue, workers), notices

    def _write_batches(self, catalogue: Catalogue, workers: Executor) -> int:
        batches = Batches(catalogue.folder, self.edition.for_any_page(), self.draft, self.memory.pages())
        count, paths, total = 0, entry_paths(catalogue), catalogue.page_count()
        with rewritten(batches.last_memos) as remember:
            files = batched(paths, lambda _: 1, _ENTRY_FILES)
            for done, memos in enumerate(in_order(workers, batches.write_entries, files, self.jobs), 1):
                remember(memos)
                self.progress("Preparing downloads", "files", min(done * _ENTRY_FILES, len(paths)), len(paths))
            pages = ([entry.path for entry in catalogue.entries(start, _BATCH)] for start in range(0, total, _BATCH))
            for done, (written, memos) in enumerate(in_order(workers, batches.write_pages, pages, self.jobs), 1):
                remember(memos)
                count += written
                self.progress("Writing pages", "pages", min(done * _BATCH, total), total)
        return count

    def _write_answers(self, contents: Contents, answers: _Answers) -> tuple[int, tuple[str, ...]]:
        coverage: Shown | str | None = None
        notices = description_notices(contents.catalogue, self.edition)
        for done, (path, query) in enumerate(contents.questions.items(), 1):
            table = answers[path].result()
            answer = (
                show(table, contents.catalogue, self.edition.base) if table else "The answer is too large for a site."
            )
            if not table:
                notices.append(f"the answer to {query.name} is too large for the site; `bibgraph query` gives it")
            if path == COVERAGE:
                coverage = answer
            write_page(contents.question_page(path, answer), self.edition, self.draft)
            self.progress("Answering queries", "queries", done, len(contents.questions))
        examples = examples_of(self.publication, contents.catalogue)
        write_page(quality_page(self.edition, examples, coverage), self.edition, self.draft)
        return len(contents.questions) + 1, tuple(notices)


def _answer(base: str, store: Path, draft: Draft, path: str, query: Query) -> Table | None:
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
