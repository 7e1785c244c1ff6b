"""Which page or file a path stands for."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib.resources import files

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.sparql.stored import Query
from bibgraph.web.pages.answers import Shown
from bibgraph.web.pages.directories import LETTERS, directory_page
from bibgraph.web.pages.edition import Edition
from bibgraph.web.pages.entries import FORMATS, entry_file
from bibgraph.web.pages.explore_link import EXPLORE
from bibgraph.web.pages.lists import DIRECTORIES, GRANTS, citing_page, grants_page, scheme_page
from bibgraph.web.pages.overview import home_page
from bibgraph.web.pages.page import Page, last_page
from bibgraph.web.pages.profile import profile_page
from bibgraph.web.pages.questions import for_readers
from bibgraph.web.pages.sitemaps import Sitemaps
from bibgraph.web.pages.work.landing import work_page

FIXED = ("", *DIRECTORIES, GRANTS, EXPLORE, "search/", "query/")
QUALITY = "quality/"
ANSWER = "answer.csv"


class Contents:
    def __init__(self, catalogue: Catalogue, edition: Edition, queries: Mapping[str, Query]) -> None:
        self.catalogue, self.edition, self.queries = catalogue, edition, queries
        self.questions = questions_of(queries)
        self._sitemaps = Sitemaps(catalogue, edition.base, [*FIXED, QUALITY, *self.questions])

    def page(self, path: str, number: int = 1) -> Page | None:
        page = self._page(path, number)
        return page if page and number <= page.last else None

    def _page(self, path: str, number: int) -> Page | None:
        if not path:
            return home_page(self.catalogue, self.edition)
        if path in DIRECTORIES or path in LETTERS:
            return directory_page(path, number, self.catalogue)
        if path in (EXPLORE, "search/"):
            return Page(path, "explore", "Explore", {"formats": FORMATS})
        if path == GRANTS:
            return grants_page(number, self.catalogue)
        if path == "query/":
            return Page(path, "queries", "Questions", {"queries": list(self.queries.values())})
        entry = self.catalogue.entry(path)
        if not entry:
            return None
        if entry.canonical != path:
            description = self.edition.described(self.catalogue.blocks(path), self.catalogue.gathered(path))
            values = {"is_work": entry.kind == "alias"}
            last = 1 if entry.kind == "alias" else last_page(entry.works)
            own = description if number == 1 else None
            return Page(path, "alias", entry.name, values, own, number=number, last=last, leads_to=entry.canonical)
        if entry.kind == "work" and number == 1:
            return work_page(entry, self.catalogue, self.edition)
        if entry.kind == "work":
            return citing_page(entry, number, self.catalogue)
        if entry.kind == "scheme":
            return scheme_page(entry, number, self.catalogue, self.edition)
        return profile_page(entry, number, self.catalogue, self.edition)

    def question_page(self, path: str, answer: Shown | str) -> Page:
        """`answer` is a text if the query failed, and then says why."""
        query = self.questions[path]
        if isinstance(answer, Shown):
            answer = for_readers(answer, query.name, self.catalogue)
        return Page(path, "query", query.summary or query.name, {"query": query, "answer": answer})

    def file(self, path: str) -> bytes | None:
        """A file that is neither a page nor a download."""
        if sitemap := self._sitemaps.file(path):
            return sitemap
        return static_files().get(path) or self.catalogue.file(path) or entry_file(path, self.catalogue)

    def files(self) -> Iterator[tuple[str, bytes]]:
        """All but the entries for downloads, which take long enough to be left to workers."""
        yield from self._sitemaps.files()
        yield from static_files().items()
        yield from self.catalogue.files()


def questions_of(queries: Mapping[str, Query]) -> dict[str, Query]:
    """By path, the pages that show the answer to a stored query."""
    return {f"query/{name}/": query for name, query in queries.items() if query.is_answerable}


@lru_cache(maxsize=1)
def static_files() -> dict[str, bytes]:
    found = files("bibgraph.web").joinpath("static").iterdir()
    return dict(sorted((f"static/{file.name}", file.read_bytes()) for file in found if not file.name.startswith(".")))
