"""Following every link of a site, and looking up every IRI that its publication mints."""

import gzip
import posixpath
import re
from collections import defaultdict
from functools import lru_cache

from bibgraph.web.pages.render import MOST_EMBEDDED
from tests.support import report_of
from tests.web.hosts import links_of, statements

_SCRIPT = re.compile(r'<script type="application/ld\+json">([^<]*)</script>')
_LOADED = re.compile(r'<(?:script|img|link rel="(?:stylesheet|icon)")[^>]* (?:src|href)="([^"]*)"')


def crawl(publication, site):
    """Asserts that nothing is dead or missing, and gives the pages that links lead to from the home page."""
    base = report_of(publication)["base"]
    files = {str(path.relative_to(site)) for path in site.rglob("*") if path.is_file()}
    minted = re.compile(f"<{re.escape(base)}([^>#]*)(#[^>]*)?>")
    reached, waiting, anchors = {"index.html"}, ["index.html"], defaultdict(set)
    waiting += [name for name in files if name.endswith("/index.html")]
    leads, described = {}, set()
    resolved = lru_cache(maxsize=1 << 16)(_resolved)
    while waiting:
        name = waiting.pop()
        if name in leads:
            continue
        html, folder = (site / name).read_text(encoding="utf-8"), posixpath.dirname(name)
        assert all("://" not in address and not address.startswith("/") for address in _LOADED.findall(html)), name
        leads[name] = set()
        for link in set(links_of(html)):
            if not re.match("(https?|ftp)://", link):
                path, _, fragment = link.partition("#")
                path = path.partition("?")[0]
                target = resolved(folder, path) if path else name
                assert target in files, f"{name} links to {link}"
                if fragment:
                    anchors[target].add(fragment)
                if target.endswith(".html"):
                    leads[name].add(target)
        waiting += [target for target in leads[name] if target not in leads]
        turtle = posixpath.join(folder, "index.ttl")
        if name.endswith("index.html") and turtle in files:
            triples, linked_data = (
                statements((site / turtle).read_bytes()),
                (site / folder / "index.jsonld").read_text(),
            )
            assert triples and triples == statements(linked_data, "application/ld+json"), name
            if len(linked_data.encode()) <= MOST_EMBEDDED:
                assert _SCRIPT.search(html)[1] == linked_data.replace("<", "\\u003c"), name
            elif embedded := _SCRIPT.search(html):
                assert statements(embedded[1], "application/ld+json") < triples, name
            own = f"<{base}{folder}{'/' if folder else ''}#"
            described.update(map(hash, re.findall(re.escape(own) + "[^>]*>", "\n".join(triples))))
            described.update(map(hash, triples))
    for target, fragments in anchors.items():
        assert fragments <= set(re.findall(r' id="([^"]*)"', (site / target).read_text(encoding="utf-8"))), target
    for file, lines in _published(publication):
        if file != "validation.ttl":
            assert described.issuperset(map(hash, lines)), f"a triple of {file} is on no page"
        for path, fragment in set(minted.findall("\n".join(lines))):
            is_page = not path or path.endswith("/")
            assert (path + "index.ttl" if is_page else path) in files, f"{file} mints {path}{fragment}"
            assert not (is_page and fragment) or hash(f"<{base}{path}{fragment}>") in described, path + fragment
    waiting = ["index.html"]
    while waiting:
        new = leads[waiting.pop()] - reached
        reached |= new
        waiting += new
    return reached


def _resolved(folder, path):
    target = posixpath.normpath(posixpath.join(folder, path))
    return posixpath.normpath(target + "/index.html") if path.endswith("/") else target


def _published(publication):
    """The triples of each RDF file, a few thousand works at a time."""
    for path in sorted(publication.glob("*.ttl*")):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        if path.name != "terms.ttl":
            header, *blocks = content.split(b"\n\n")
            for start in range(0, len(blocks), 2000):
                yield path.name, statements(b"\n".join([header, *blocks[start : start + 2000]]))
