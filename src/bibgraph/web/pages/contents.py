"""Which page or file a path stands for, with the sitemaps and the entries for downloads."""

import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from importlib.resources import files
from xml.sax.saxutils import escape

import msgspec

from bibgraph.bibliography.export import entry_of, frame_of
from bibgraph.bibliography.item import item_of
from bibgraph.catalogue.explore_index import FOLDER, WORKS_PER_FILE, packed
from bibgraph.catalogue.lookup import Catalogue
from bibgraph.config.tables import built_in_tables
from bibgraph.sparql.stored import Query
from bibgraph.web.pages.answers import Shown, for_readers
from bibgraph.web.pages.appearance import ABOUT
from bibgraph.web.pages.feeds import EMBED, FEED, feed_files
from bibgraph.web.pages.landing import BIBTEX, CSL_JSON, RIS, work_page
from bibgraph.web.pages.lists import DIRECTORIES, GRANTS, LETTERS, citing_page, directory_page, grants_page, scheme_page
from bibgraph.web.pages.ours import STAFF, UNITS, directories_of, staff_page, units_page
from bibgraph.web.pages.overview import home_page
from bibgraph.web.pages.page import EXPLORE, Edition, Page
from bibgraph.web.pages.profile import profile_page

FIXED = ("", *DIRECTORIES, GRANTS, EXPLORE, "search/", "query/")
QUALITY = "quality/"
ANSWER = "answer.csv"


class Contents:
    def __init__(self, catalogue: Catalogue, edition: Edition, queries: Mapping[str, Query]) -> None:
        self.catalogue, self.edition, self.queries = catalogue, edition, queries
        self.questions = questions_of(queries)
        self.fixed = [*FIXED, *directories_of(catalogue), *([ABOUT] if edition.face.has_about else [])]
        """The paths of the pages that neither the catalogue nor a query gives."""
        self._sitemaps = Sitemaps(catalogue, edition.base, [*self.fixed, QUALITY, *self.questions])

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
        if path == ABOUT and self.edition.face.has_about:
            return Page(path, "about", "About")
        if path == STAFF:
            return staff_page(number, self.catalogue)
        if path == UNITS:
            return units_page(self.catalogue)
        if path == "query/":
            return Page(path, "queries", "Questions", {"queries": list(self.queries.values())})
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
        if path in (static := self._static_files()):
            return static[path]
        folder, slash, name = path.rpartition("/")
        if name in (FEED, EMBED):
            return feed_files(folder + slash, self.catalogue, self.edition).get(name)
        return self.catalogue.file(path) or entry_file(path, self.catalogue)

    def _static_files(self) -> dict[str, bytes]:
        return {**static_files(), **self.edition.face.files}

    def files(self) -> Iterator[tuple[str, bytes]]:
        """All but the feeds, which go with their pages, and the entries for downloads, which are left to workers."""
        yield from self._sitemaps.files()
        yield from self._static_files().items()
        yield from self.catalogue.files()


def questions_of(queries: Mapping[str, Query]) -> dict[str, Query]:
    """By path, the pages that show the answer to a stored query."""
    return {f"query/{name}/": query for name, query in queries.items() if query.is_answerable}


@lru_cache(maxsize=1)
def static_files() -> dict[str, bytes]:
    found = files("bibgraph.web").joinpath("static").iterdir()
    return dict(sorted((f"static/{file.name}", file.read_bytes()) for file in found if not file.name.startswith(".")))


SITEMAP_URLS = 50_000

_INDEX = "sitemap.xml"
_NUMBERED = re.compile(r"sitemap-([1-9][0-9]{0,5})\.xml")


class Sitemaps:
    def __init__(self, catalogue: Catalogue, base: str, fixed: Sequence[str]) -> None:
        """`fixed` has the paths of the pages that the catalogue does not list."""
        self._catalogue, self._base, self._fixed = catalogue, base, fixed

    def file(self, path: str) -> bytes | None:
        if path == _INDEX:
            return self._xml("sitemapindex", "sitemap", self._names())
        if (found := _NUMBERED.fullmatch(path)) and int(found[1]) in self._numbers():
            return self._xml("urlset", "url", self._paths(int(found[1])))
        return None

    def files(self) -> Iterator[tuple[str, bytes]]:
        for name in (_INDEX, *self._names()):
            yield name, self.file(name) or b""

    def _numbers(self) -> range:
        return range(1, 2 + (len(self._fixed) + self._catalogue.page_count() - 1) // SITEMAP_URLS)

    def _names(self) -> Iterator[str]:
        return (f"sitemap-{number}.xml" for number in self._numbers())

    def _paths(self, number: int) -> Iterator[str]:
        start = (number - 1) * SITEMAP_URLS
        yield from self._fixed[start : start + SITEMAP_URLS]
        entries = self._catalogue.entries(start - len(self._fixed), SITEMAP_URLS)
        yield from (entry.path for entry in entries if entry.canonical == entry.path)

    def _xml(self, outer: str, inner: str, paths: Iterator[str]) -> bytes:
        lines = "".join(f"<{inner}><loc>{escape(self._base + path)}</loc></{inner}>\n" for path in paths)
        start = f'<?xml version="1.0" encoding="UTF-8"?>\n<{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
        return f"{start}\n{lines}</{outer}>\n".encode()


FORMATS = {"csv": "CSV", "bibtex": "BibTeX", "ris": "RIS", "csl": "CSL-JSON"}

_SAVED_AS = {
    "csv": ("works.csv", "text/csv"),
    "bibtex": ("works.bib", BIBTEX),
    "ris": ("works.ris", RIS),
    "csl": ("works.json", CSL_JSON),
}
_FRAMES = f"{FOLDER}formats.bin"
_ENTRIES = re.compile(re.escape(FOLDER) + r"entries-(0|[1-9][0-9]{0,8})\.bin")


def entry_paths(catalogue: Catalogue) -> list[str]:
    return [_FRAMES, *(f"{FOLDER}entries-{number}.bin" for number in catalogue.slot_files(WORKS_PER_FILE))]


def slots_in(path: str, catalogue: Catalogue) -> list[tuple[int, str, str]]:
    """The works whose entries a file has, as `Catalogue.slots` gives them."""
    found = _ENTRIES.fullmatch(path)
    return catalogue.slots(int(found[1]) * WORKS_PER_FILE, WORKS_PER_FILE) if found else []


def unpacked_entries(content: bytes) -> dict[int, msgspec.Raw]:
    return msgspec.json.decode(zlib.decompress(content), type=dict[int, msgspec.Raw])


def entry_file(path: str, catalogue: Catalogue, known: Mapping[int, msgspec.Raw] = {}) -> bytes | None:
    """`known` are entries that need not be made again, by their slots."""
    if path == _FRAMES:
        frames = {
            format: {"name": name, "type": type, **frame_of(format, catalogue)._asdict()}
            for format, (name, type) in _SAVED_AS.items()
        }
        return packed(frames)
    entries = {slot: known.get(slot) or entries_of(page, catalogue) for slot, page, _ in slots_in(path, catalogue)}
    return packed(entries) if entries else None


def entries_of(page: str, catalogue: Catalogue) -> dict[str, str]:
    """A work's formats stand together, so that what they share compresses to almost nothing."""
    item = item_of(catalogue.work(page), catalogue, built_in_tables())
    return {format: entry_of(item, format) for format in FORMATS}
