"""Which page or file a path stands for."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from importlib.resources import files
from xml.sax.saxutils import escape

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
from bibgraph.web.pages.work.landing import work_page

FIXED = ("", *DIRECTORIES, GRANTS, EXPLORE, "search/", "query/")
QUALITY = "quality/"
COVERAGE = "query/coverage/"
ANSWER = "answer.csv"
SITEMAP_URLS = 50_000

_SITEMAP = re.compile(r"sitemap-([1-9][0-9]{0,5})\.xml")


class Contents:
    def __init__(self, catalogue: Catalogue, edition: Edition, queries: Mapping[str, Query]) -> None:
        self.catalogue, self.edition, self.queries = catalogue, edition, queries
        self.questions = {f"query/{name}/": query for name, query in queries.items() if query.is_answerable}
        """By path, the pages that show the answer to a stored query."""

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
        if entry.lead != path:
            description = self.edition.described(self.catalogue.blocks(path), self.catalogue.gathered(path))
            values = {"is_work": entry.kind == "alias"}
            last = 1 if entry.kind == "alias" else last_page(entry.works)
            own = description if number == 1 else None
            return Page(path, "alias", entry.name, values, own, number=number, last=last, leads_to=entry.lead)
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
        if path == "sitemap.xml":
            names = (f"sitemap-{number}.xml" for number in self._sitemap_numbers())
            return self._sitemap("sitemapindex", "sitemap", names)
        if (found := _SITEMAP.fullmatch(path)) and int(found[1]) in self._sitemap_numbers():
            return self._sitemap("urlset", "url", self._mapped(int(found[1])))
        return static_files().get(path) or self.catalogue.file(path) or entry_file(path, self.catalogue)

    def files(self) -> Iterator[tuple[str, bytes]]:
        """All but the entries for downloads, which take long enough to be left to workers."""
        for name in ("sitemap.xml", *(f"sitemap-{number}.xml" for number in self._sitemap_numbers())):
            yield name, self.file(name) or b""
        yield from static_files().items()
        yield from self.catalogue.files()

    def _unindexed(self) -> list[str]:
        return [*FIXED, QUALITY, *self.questions]

    def _sitemap_numbers(self) -> range:
        return range(1, 2 + (len(self._unindexed()) + self.catalogue.page_count() - 1) // SITEMAP_URLS)

    def _mapped(self, number: int) -> Iterator[str]:
        first, start = self._unindexed(), (number - 1) * SITEMAP_URLS
        yield from first[start : start + SITEMAP_URLS]
        yield from (e.path for e in self.catalogue.entries(start - len(first), SITEMAP_URLS) if e.lead == e.path)

    def _sitemap(self, outer: str, inner: str, paths: Iterator[str]) -> bytes:
        lines = "".join(f"<{inner}><loc>{escape(self.edition.base + path)}</loc></{inner}>\n" for path in paths)
        start = f'<?xml version="1.0" encoding="UTF-8"?>\n<{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
        return f"{start}\n{lines}</{outer}>\n".encode()


@lru_cache(maxsize=1)
def static_files() -> dict[str, bytes]:
    found = files("bibgraph.web").joinpath("static").iterdir()
    return dict(sorted((f"static/{file.name}", file.read_bytes()) for file in found if not file.name.startswith(".")))
