"""The sitemap index, and the sitemaps that it lists."""

import re
from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape

from bibgraph.catalogue.lookup import Catalogue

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
