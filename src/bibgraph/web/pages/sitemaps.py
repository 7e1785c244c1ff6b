"""sitemap.xml, and the numbered sitemaps that it lists."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.web.pages.page import last_page

SITEMAP_URLS = 50_000

_INDEX = "sitemap.xml"


class Sitemaps:
    def __init__(self, catalogue: Catalogue, base: str, fixed: Sequence[str]) -> None:
        """`fixed` has the paths of the pages that the catalogue does not list."""
        self._catalogue, self._base, self._fixed = catalogue, base, fixed
        count = last_page(len(fixed) + catalogue.page_count(), SITEMAP_URLS)
        self._starts = {f"sitemap-{number + 1}.xml": number * SITEMAP_URLS for number in range(count)}
        self.paths = (_INDEX, *self._starts)

    def file(self, path: str) -> bytes:
        if path == _INDEX:
            return self._xml("sitemapindex", "sitemap", self._starts)
        return self._xml("urlset", "url", self._pages(self._starts[path]))

    def _pages(self, start: int) -> Iterator[str]:
        yield from self._fixed[start : start + SITEMAP_URLS]
        entries = self._catalogue.entries(start - len(self._fixed), SITEMAP_URLS)
        yield from (entry.path for entry in entries if entry.canonical == entry.path)

    def _xml(self, outer: str, inner: str, paths: Iterable[str]) -> bytes:
        lines = "".join(f"<{inner}><loc>{escape(self._base + path, quote=False)}</loc></{inner}>\n" for path in paths)
        start = f'<?xml version="1.0" encoding="UTF-8"?>\n<{outer} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
        return f"{start}\n{lines}</{outer}>\n".encode()
