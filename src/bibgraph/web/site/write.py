"""Writing the static site."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain
from operator import call
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import msgspec

from bibgraph.catalogue.lookup import Catalogue, DamagedCatalogue
from bibgraph.catalogue.making import catalogue_folder, index_folder, refuse_if_edited, useful_jobs
from bibgraph.errors import OutputError, QueryError
from bibgraph.publication.cache import discard, kept
from bibgraph.publication.folder import Publication, read_report
from bibgraph.sparql.evaluate import DamagedStore, ResultTooLarge
from bibgraph.sparql.store import query_store
from bibgraph.sparql.stored import Query, load_queries
from bibgraph.system.manifest import Draft, State, state_of
from bibgraph.system.progress import Progress, no_progress
from bibgraph.system.workers import WorkerPool, batched, in_order
from bibgraph.web.pages.answers import Table, show, table_and_csv
from bibgraph.web.pages.appearance import PLAIN_FACE, Face
from bibgraph.web.pages.contents import ANSWER, Contents, questions_of
from bibgraph.web.pages.explore import entry_file, entry_paths, slots_in, unpacked_entries
from bibgraph.web.pages.feeds import FEED_LINK, feed_files
from bibgraph.web.pages.lists import LETTERS, lost_entries, moved_pages, spare_pages
from bibgraph.web.pages.overview import description_notices, examples_of, quality_page
from bibgraph.web.pages.page import Edition, Page, edition_of, numbered
from bibgraph.web.pages.render import as_html, site_templates
from bibgraph.web.site.folder import SiteMemory, Written, new_site

R = TypeVar("R")

_BATCH = 100
_ENTRY_FILES = 4
_ANSWER_BYTES = 128 << 20

_Answers = Mapping[str, Future[Table | None]]  # by the path of their page
_Stale = tuple[str, list[str], Written | None]  # a path, the versions that it must show, and what it had


@dataclass(frozen=True)
class SiteResult:
    folder: Path
    pages: int
    base: str
    notices: tuple[str, ...]
    size: int  # in bytes


def write_site(
    publication_folder: Path,
    site_folder: Path,
    *,
    queries: Sequence[Path] = (),
    face: Face = PLAIN_FACE,
    jobs: int | None = None,
    workers: WorkerPool | None = None,
    progress: Progress = no_progress,
) -> SiteResult:
    """Write a publication's site. If this fails, the folder keeps the site that it had.

    `workers` are from `early_workers`.
    """
    stored = load_queries(queries)
    with Publication(publication_folder) as publication:
        if site_folder.resolve() == publication_folder.resolve():
            raise OutputError(f"{site_folder}: this is the publication's own folder; name another for the site")
        edition = edition_of(publication, is_served=False, face=face)
        jobs = useful_jobs(publication.report.get("works", 0), jobs)
        memory = SiteMemory(site_folder, publication, edition, stored)
        if not (outcome := memory.unchanged()):
            with new_site(site_folder) as draft:
                job = _SiteJob(publication, edition, stored, draft, memory, jobs, progress)
                pages, notices = job.run(workers if workers and workers.size == jobs else None)
            outcome = memory.remember(pages, notices, draft.total)
    return SiteResult(site_folder, outcome.pages, edition.base, outcome.notices, outcome.size)


def early_workers(publication_folder: Path, jobs: int | None) -> AbstractContextManager[WorkerPool | None]:
    """For a process that builds again before it writes the site. Copied while it is small, they need import nothing."""
    last = read_report(publication_folder)
    return WorkerPool(useful_jobs(last.get("works", 0), jobs), fork=True) if last else nullcontext()


@dataclass(frozen=True)
class _SiteJob:
    publication: Publication
    edition: Edition
    queries: Mapping[str, Query]
    draft: Draft
    memory: SiteMemory
    jobs: int
    progress: Progress

    def run(self, unused_workers: WorkerPool | None) -> tuple[int, tuple[str, ...]]:
        """If the catalogue or the store turns out to be damaged, it is made again, once, and the job starts over."""
        catalogue = partial(catalogue_folder, self.publication, self.progress, self.jobs)
        questions = questions_of(self.queries)
        store = partial(query_store, self.publication, self.progress, [query.text for query in questions.values()])
        mend: dict[type, Callable[[], Path]] = {DamagedCatalogue: catalogue, DamagedStore: store}
        refuse_if_edited(self.publication)
        while True:
            try:
                # New workers each time, because a worker keeps its store open.
                with (
                    ThreadPoolExecutor(1) as thread,
                    ThreadPoolExecutor(max(1, self.jobs - 1)) as asking,
                    unused_workers or WorkerPool(self.jobs) as workers,
                    ExitStack() as held,
                ):
                    unused_workers = None
                    for _ in range(self.jobs):
                        workers.submit(_start_up)
                    held.enter_context(kept(store_folder := store()))
                    # The queries leave one core free: for cataloguing, and then for the index, which takes longest.
                    answer = partial(_by_worker, workers, _answer, self.edition.base, store_folder, self.draft)
                    answers = {path: asking.submit(answer, path, query) for path, query in questions.items()}
                    opened = held.enter_context(closing(Catalogue(catalogue())))
                    index = thread.submit(self._write_index, opened.folder, workers)
                    outcome = self._write(Contents(opened, self.edition, self.queries), answers, workers)
                    index.result()
                    return outcome
            except (DamagedCatalogue, DamagedStore) as error:
                if type(error) not in mend:
                    raise
                discard(mend.pop(type(error))())
                self.draft.clear()

    def _write_index(self, catalogue: Path, workers: Executor) -> None:
        """Explore's index. This thread only holds its folder and waits, while workers make it and copy it out."""
        with kept(index := index_folder(self.publication, catalogue, workers)):
            _by_worker(workers, _write_index_files, catalogue, index, self.draft)

    def _write(self, contents: Contents, answers: _Answers, workers: Executor) -> tuple[int, tuple[str, ...]]:
        self._write_files(contents)
        catalogue, lost = contents.catalogue, lost_entries(self.publication, contents.catalogue)
        write = partial(_write_fixed_pages, catalogue.folder, self.edition, self.queries, self.draft, lost)
        fixed = [workers.submit(write, paths) for paths in (contents.fixed, list(LETTERS))]
        count, notices = self._write_answers(contents, answers)
        count += self._write_batches(catalogue, workers)
        return count + sum(task.result() for task in fixed), notices

    def _write_files(self, contents: Contents) -> None:
        """All that is no page, and the pages that only lead to others."""
        for path, content in contents.files():
            self.draft.write(path, content)
        for name in self.edition.downloads:
            with Path(self.draft.files, name).open("wb") as out:
                out.writelines(self.publication.chunks(name))
        self.draft.write(".nojekyll", b"")
        # A host sends this page for any path, so its links cannot be relative.
        missing = Page(
            "", "error", "Page not found", {"message": "There is no page at this address.", "is_static": True}
        )
        self.draft.write("404.html", as_html(missing, self.edition, root=urlsplit(self.edition.base).path))
        for page in moved_pages(self.publication, contents.catalogue):
            _write_page(page, self.edition, self.draft)
            # Another site still has the line with the former address. The script's links need the same depth.
            if page.number == 1 and page.leads_to and page.leads_to.count("/") == page.path.count("/"):
                _write_feeds(contents, self.draft, page.leads_to, page.path)

    def _write_batches(self, catalogue: Catalogue, workers: Executor) -> int:
        """Only the pages to which the catalogue has given a new version are written. Gives the number of all."""
        count, done, paths, total = 0, 0, entry_paths(catalogue), catalogue.page_count()
        with self.memory.pages() as (recall, note):

            def have(written: Written) -> None:
                nonlocal count, done
                note(written)
                count, done = count + written.pages, done + 1
                if done % _BATCH == 0 or done == len(paths) + total:
                    self.progress("Writing pages", "pages", done, len(paths) + total)

            def stale(wanted: Iterable[tuple[str, list[str]]]) -> Iterator[_Stale]:
                for batch in batched(wanted, lambda _: 1, _BATCH):
                    unchanged: list[tuple[str, State]] = []
                    for path, versions in batch:
                        last = recall(path)
                        if last and last.versions == versions and self.draft.is_as_written(path, last.files):
                            unchanged += ((path + name, state) for name, state in last.files.items())
                            have(last)
                        else:
                            yield path, versions, last
                    self.draft.keep(unchanged)

            entries = ((path, [" ".join(map(str, slot)) for slot in slots_in(path, catalogue)]) for path in paths)
            listed = catalogue.all_entries()
            # Some ids in a feed come from moved.ttl, which the catalogue's versions do not cover.
            first = self.edition.first_iris
            moved = catalogue.ours.pages_with(first)
            pages = ((one.path, [one.version, *(first[iri] for iri in moved.get(one.path, ()))]) for one in listed)
            shared = catalogue.folder, self.edition.for_any_page(), self.draft
            tasks = (
                partial(write, *shared, batch)
                for write, wanted, size in ((_write_entries, entries, _ENTRY_FILES), (_write_pages, pages, _BATCH))
                for batch in batched(stale(wanted), _likely_pages, size)
            )
            for written in chain.from_iterable(in_order(workers, call, tasks, self.jobs)):
                have(written)
        return count

    def _write_answers(self, contents: Contents, answers: _Answers) -> tuple[int, tuple[str, ...]]:
        notices = description_notices(contents.catalogue, self.edition)
        for done, (path, query) in enumerate(contents.questions.items(), 1):
            table = answers[path].result()
            answer = (
                show(table, contents.catalogue, self.edition.base) if table else "The answer is too large for a site."
            )
            if not table:
                notices.append(f"the answer to {query.name} is too large for the site; `bibgraph query` gives it")
            _write_page(contents.question_page(path, answer), self.edition, self.draft)
            self.progress("Answering queries", "queries", done, len(contents.questions))
        examples = examples_of(self.publication, contents.catalogue)
        _write_page(quality_page(self.edition, examples), self.edition, self.draft)
        return len(contents.questions) + 1, tuple(notices)


def _start_up() -> None:
    """A first task, so that each worker gets ready while the store is brought up to date."""
    for name in ("base", "parts", "profile", "work"):
        site_templates().get_template(f"{name}.html")


def _by_worker(workers: Executor, task: Callable[..., R], *arguments: object) -> R:
    return workers.submit(task, *arguments).result()


def _likely_pages(stale: _Stale) -> int:
    """A list is written with all its pages, so one that was long last time fills more of a batch."""
    _, _, last = stale
    return max(last.pages, 1) if last else 1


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


def _write_index_files(folder: Path, index: Path, draft: Draft) -> None:
    with closing(Catalogue(folder, index)) as catalogue:
        for path, content in catalogue.files():
            draft.write(path, content)


def _write_fixed_pages(
    folder: Path, edition: Edition, queries: Mapping[str, Query], draft: Draft, lost: dict[str, int], paths: list[str]
) -> int:
    with closing(Catalogue(folder)) as catalogue:
        contents = Contents(catalogue, edition, queries)
        return sum(_write_path(contents, draft, path, [], lost.get(path, 0)).pages for path in paths)


def _write_pages(folder: Path, edition: Edition, draft: Draft, batch: Sequence[_Stale]) -> list[Written]:
    with closing(Catalogue(folder)) as catalogue:
        contents = Contents(catalogue, edition, {})
        return [_write_path(contents, draft, path, versions) for path, versions, _ in batch]


def _write_path(contents: Contents, draft: Draft, path: str, versions: list[str], lost: int = 0) -> Written:
    """`lost` is the number of entries that a directory may once have had besides, whose pages must still lead to it."""
    if not (first := contents.page(path)):
        return Written(path, versions, 0, {})
    later = filter(None, (contents.page(path, number) for number in range(2, first.last + 1)))
    files = _write_feeds(contents, draft, path, path) if FEED_LINK in first.signposts else {}
    for page in chain([first], later, spare_pages(first, lost)):
        files |= _write_page(page, contents.edition, draft)
    return Written(path, versions, first.last, files)


def _write_feeds(contents: Contents, draft: Draft, path: str, folder: str) -> dict[str, State]:
    files = feed_files(path, contents.catalogue, contents.edition)
    return {name: draft.write(folder + name, content) for name, content in files.items()}


def _write_page(page: Page, edition: Edition, draft: Draft) -> dict[str, State]:
    files = {}
    if page.description:
        files = {"index.ttl": page.description.turtle, "index.jsonld": page.description.json_ld}
    files[numbered(page.number) or "index.html"] = as_html(page, edition)
    return {name: draft.write(page.path + name, content) for name, content in files.items()}


def _write_entries(folder: Path, _: Edition, draft: Draft, batch: Sequence[_Stale]) -> list[Written]:
    """One of these files serves many works. The entries of those that have not changed come from the last file."""
    found = []
    with closing(Catalogue(folder)) as catalogue:
        for path, versions, last in batch:
            kept, old = {}, Path(draft.folder, path)
            if last and last.files == {"": state_of(str(old))}:
                with suppress(OSError, zlib.error, msgspec.DecodeError):
                    had = zip(last.versions, unpacked_entries(old.read_bytes()).items(), strict=True)
                    kept = dict(entry for version, entry in had if version in versions)
            state = draft.write(path, entry_file(path, catalogue, kept) or b"")
            found.append(Written(path, versions, 0, {"": state}))
    return found
