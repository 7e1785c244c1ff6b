"""Which page or file a path stands for. The static site and the server both ask here."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.sparql.stored import Query
from bibgraph.web.pages.answers import AnswerTable, in_readers_words
from bibgraph.web.pages.appearance import ABOUT
from bibgraph.web.pages.explore import VALUES, entry_file, explore_page, values_file
from bibgraph.web.pages.feeds import EMBED, FEED, feed_files
from bibgraph.web.pages.lists import DIRECTORIES, GRANTS, LETTERS, citing_page, directory_page, grants_page, scheme_page
from bibgraph.web.pages.overview import home_page
from bibgraph.web.pages.page import EXPLORE, Edition, Page, PageRequest
from bibgraph.web.pages.profile import profile_page
from bibgraph.web.pages.sitemaps import Sitemaps
from bibgraph.web.pages.staff_and_units import STAFF, UNITS, staff_page, units_page
from bibgraph.web.pages.work_page import work_page

QUALITY = "quality/"
ANSWER = "answer.csv"


class FixedPage(NamedTuple):
    make: Callable[[PageRequest], Page | None]
    menu_label: str = ""  # empty if the menu does not have it
    exists: Callable[[PageRequest], bool] = lambda _: True  # a page that only some sites have cannot be in the menu


def _queries_page(request: PageRequest) -> Page:
    return Page(request.path, "queries", "Questions", {"queries": list(request.queries.values())})


def _about_page(request: PageRequest) -> Page:
    return Page(request.path, "about", "About")


FIXED_PAGES = {
    "": FixedPage(home_page),
    EXPLORE: FixedPage(explore_page, "Explore"),
    "search/": FixedPage(explore_page),
    **{path: FixedPage(directory_page, title) for path, (title, _) in DIRECTORIES.items()},
    GRANTS: FixedPage(grants_page),
    "query/": FixedPage(_queries_page, "Questions"),
    UNITS: FixedPage(units_page, exists=lambda request: request.catalogue.ours.count("unit") > 0),
    STAFF: FixedPage(staff_page, exists=lambda request: request.catalogue.ours.count("staff") > 0),
    ABOUT: FixedPage(_about_page, exists=lambda request: request.edition.face.has_about),
}
"""By path, the pages that neither the catalogue nor a query gives. Every run of `site` writes them again."""


class Contents:
    def __init__(self, catalogue: Catalogue, edition: Edition, queries: Mapping[str, Query]) -> None:
        self.catalogue, self.edition, self.queries = catalogue, edition, queries
        self.questions = questions_of(queries)
        self.fixed = [path for path, page in FIXED_PAGES.items() if page.exists(self._request(path, 1))]
        self._sitemaps = Sitemaps(catalogue, edition.base, [*self.fixed, QUALITY, *self.questions])

    def _request(self, path: str, number: int) -> PageRequest:
        return PageRequest(path, number, self.catalogue, self.edition, self.queries)

    def page(self, path: str, number: int = 1) -> Page | None:
        page = self._page(path, number)
        return page if page and number <= page.last else None

    def _page(self, path: str, number: int) -> Page | None:
        if path in self.fixed:
            return FIXED_PAGES[path].make(self._request(path, number))
        if path in LETTERS:
            return directory_page(self._request(path, number))
        entry = self.catalogue.entry(path)
        if not entry:
            return None
        if entry.canonical != path:
            description = self.edition.described(self.catalogue.blocks(path), self.catalogue.gathered(path))
            values = {"is_work": entry.kind == "alias"}
            listed = 0 if entry.kind == "alias" else entry.works
            own = description if number == 1 else None
            return Page(path, "alias", entry.name, values, own, number=number, listed=listed, leads_to=entry.canonical)
        if entry.kind == "work" and number == 1:
            return work_page(entry, self.catalogue, self.edition)
        if entry.kind == "work":
            return citing_page(entry, number, self.catalogue)
        if entry.kind == "scheme":
            return scheme_page(entry, number, self.catalogue, self.edition)
        return profile_page(entry, number, self.catalogue, self.edition)

    def question_page(self, path: str, answer: AnswerTable | str) -> Page:
        """`answer` is a text if the query failed, and then says why."""
        query = self.questions[path]
        if isinstance(answer, AnswerTable):
            answer = in_readers_words(answer, query.name, self.catalogue)
        return Page(path, "query", query.header.summary or query.name, {"query": query, "answer": answer})

    def file(self, path: str) -> bytes | None:
        """A file that is neither a page nor a download."""
        if path in self._sitemaps.paths:
            return self._sitemaps.file(path)
        if path in (static := self._static_files()):
            return static[path]
        if path == VALUES:
            return values_file(self.catalogue)
        folder, slash, name = path.rpartition("/")
        if name in (FEED, EMBED):
            return feed_files(folder + slash, self.catalogue, self.edition).get(name)
        return self.catalogue.file(path) or entry_file(path, self.catalogue)

    def _static_files(self) -> dict[str, bytes]:
        return {**static_files(), **self.edition.face.files}

    def files(self) -> Iterator[tuple[str, bytes]]:
        """All but the feeds, which go with their pages, and Explore's index and entries, which are left to workers."""
        yield from ((path, self._sitemaps.file(path)) for path in self._sitemaps.paths)
        yield from self._static_files().items()
        yield VALUES, values_file(self.catalogue)


def questions_of(queries: Mapping[str, Query]) -> dict[str, Query]:
    """By path, the pages that show the answer to a stored query."""
    return {f"query/{name}/": query for name, query in queries.items() if query.is_answerable}


@lru_cache(maxsize=1)
def static_files() -> dict[str, bytes]:
    found = files("bibgraph.web").joinpath("static").iterdir()
    return dict(sorted((f"static/{file.name}", file.read_bytes()) for file in found if not file.name.startswith(".")))
