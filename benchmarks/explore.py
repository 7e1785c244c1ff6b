"""What a visitor's browser fetches and waits for on the Explore page, and how much the search forgives.

python -m benchmarks.explore SITE
"""

import json
import random
import re
import shutil
import sys
import threading
import zlib
from collections.abc import Callable
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import accumulate
from pathlib import Path
from string import ascii_lowercase
from typing import Any, NamedTuple
from urllib.parse import urlencode

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.measure import table
from bibgraph.catalogue.words import spellings_of

FILTERS = ("year", "type", "open", "venue", "funder", "institution", "person", "topic", "lacks")

# Notes the moment of the first result, by the page's own clock.
_WATCH = """new MutationObserver(() => {
    if (document.querySelector("#results li")) window.firstResult ??= performance.now();
}).observe(document, { childList: true, subtree: true })"""
_FETCHED = """() => {
    const all = [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")];
    const size = (entries) => entries.reduce((sum, entry) => sum + entry.encodedBodySize, 0);
    return [size(all.filter((entry) => entry.startTime < window.firstResult)), size(all), window.firstResult];
}"""
# From the click until the list and all open counts are drawn.
_CLICK = """(box) => new Promise((resolve) => {
    const [results, started] = [document.getElementById("results"), performance.now()];
    box.click();
    new MutationObserver(() => requestAnimationFrame(() => resolve(performance.now() - started)))
        .observe(results, { attributeFilter: ["aria-busy"] });
})"""

# The pages of the first ten results.
_SEARCH = """(text) => new Promise((resolve) => {
    const [input, results] = [document.getElementById("q"), document.getElementById("results")];
    const done = () => resolve([...results.querySelectorAll("a")].slice(0, 10).map((link) => link.pathname.slice(1)));
    input.value = text;
    input.form.requestSubmit();
    if (results.ariaBusy === "false") return done();
    new MutationObserver((_, watcher) => results.ariaBusy === "false" && (watcher.disconnect(), done()))
        .observe(results, { attributeFilter: ["aria-busy"] });
})"""
SPOILT = 500


class Search(NamedTuple):
    way: str
    text: str
    targets: set[str]  # the pages of the works that have the unspoilt title or name


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


class _Host(ThreadingHTTPServer):
    request_queue_size = 64


def explore(site: Path) -> None:
    """From a static host on loopback that compresses nothing. Each row begins with an empty browser cache."""
    if not (chromium := shutil.which("chromium")):
        print("\nExplore was not measured: chromium is not installed.")
        return
    with _Host(("127.0.0.1", 0), partial(_Quiet, directory=str(site))) as host, sync_playwright() as playwright:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-background-networking"])
        url = f"http://127.0.0.1:{host.server_port}/explore/"
        arrivals = [[name, *_arrival(browser, url + query)] for name, query in _queries(browser, url).items()]
        filters = [[name, *row] for name in FILTERS if (row := _filter(browser, url, name))]
        forgiven = _forgiven(browser, url, spoilt_searches(site))
        browser.close()
        host.shutdown()
    table("Explore: arriving", ("With", "First result (kB)", "Whole page (kB)", "First result (ms)"), arrivals)
    columns = ("Filter", "Opening it (kB)", "Answer (ms)", "Processor time of the page (ms)")
    table("Explore: choosing a filter's first value", columns, filters)
    columns = ("Spoilt by", "Searches", "Target in the first ten", "Most fetched, with the page (kB)")
    table("Search: spoilt titles and names", columns, forgiven)


def _in_one_word(pattern: str, change: Callable[[str, random.Random], str]) -> Callable[[str, random.Random], str]:
    def spoil(text: str, chance: random.Random) -> str:
        if not (words := list(re.finditer(pattern, text))):
            return text
        word = chance.choice(words)
        return text[: word.start()] + change(word[0], chance) + text[word.end() :]

    return spoil


def _slip(word: str, chance: random.Random) -> str:
    """A letter left out, added, changed or swapped, anywhere in the word."""
    at, letter = chance.randrange(len(word) - 1), chance.choice(ascii_lowercase)
    slips = (word[at + 1], word[at] + letter + word[at + 1], letter + word[at + 1], word[at + 1] + word[at])
    return word[:at] + chance.choice(slips) + word[at + 2 :]


def _other_number(word: str, _: random.Random) -> str:
    for ending, other in (("ies", "y"), ("sis", "ses"), ("ss", "sses"), ("s", ""), ("y", "ies"), ("", "s")):
        if word.endswith(ending):
            return word.removesuffix(ending) + other
    return word


_WORD = r"\b[A-Za-z]{4,}\b"
_WAYS: dict[str, tuple[str, Callable[[str, random.Random], str]]] = {
    "A title: covid19": ("title", _in_one_word(r"\b[A-Za-z]{2,}-\d+\b", lambda word, _: word.replace("-", ""))),
    "A title: oe for ö": ("title", lambda text, _: spellings_of(text)[-1]),
    "A name: oe for ö": ("name", lambda text, _: spellings_of(text)[-1]),
    "A title: a possessive": ("title", _in_one_word(_WORD, lambda word, _: word + "'s")),
    "A name: a possessive": ("name", lambda text, _: text + "’s"),
    "A title: a plural": ("title", _in_one_word(_WORD, _other_number)),
    "A title: a typo": ("title", _in_one_word(_WORD, _slip)),
    "A name: a typo": ("name", _in_one_word(_WORD, _slip)),
}


def spoilt_searches(site: Path) -> list[Search]:
    """An equal share for each way. What the site has too few of goes to the later ways, so typos get most."""

    def read(name: str) -> Any:
        return json.loads(zlib.decompress((site / "explore" / "data" / f"{name}.bin").read_bytes()))

    works = {int(n): work for file in site.glob("explore/data/works-*") for n, work in read(file.stem).items()}
    targets: dict[str, dict[str, set[str]]] = {"title": {}, "name": {}}
    for page, title, *_ in works.values():
        if not title.startswith("Untitled ("):
            targets["title"].setdefault(title, set()).add(page)
    (people,) = (facet["file"] for facet in read("about")["facets"] if facet["name"] == "person")
    for value, label, steps in (*read(people), *read("names")):
        name = (label or value).partition(" (")[0]
        targets["name"].setdefault(name, set()).update(works[number][0] for number in accumulate(steps))
    chance, searches = random.Random(1), list[Search]()
    for done, (way, (kind, spoil)) in enumerate(_WAYS.items()):
        texts = sorted(targets[kind])
        chance.shuffle(texts)
        spoilt = [Search(way, typed, targets[kind][text]) for text in texts if (typed := spoil(text, chance)) != text]
        searches += spoilt[: (SPOILT - len(searches)) // (len(_WAYS) - done)]
    return searches


def _forgiven(browser: Browser, url: str, searches: list[Search]) -> list[list[object]]:
    """What is fetched is measured from an empty cache, for each way's longest search and its first three."""
    with browser.new_page() as page:
        _settle(page, url)
        missed = [search for search in searches if search.targets.isdisjoint(page.evaluate(_SEARCH, search.text))]
    fetched = dict.fromkeys(_WAYS, 0)
    for way in _WAYS:
        texts = [search.text for search in searches if search.way == way]
        for text in {*texts[:3], *sorted(texts, key=len)[-1:]}:
            with browser.new_page() as page:
                page.goto(f"{url}?{urlencode({'q': text})}")
                page.wait_for_selector("#results[aria-busy=false]", state="attached")
                fetched[way] = max(fetched[way], page.evaluate(_FETCHED)[1])
    for search in missed:
        print(f"Missed: {search.text}")
    rows: list[list[object]] = []
    for way, size in (*fetched.items(), ("All", max(fetched.values()))):
        total, misses = (sum(way in (search.way, "All") for search in some) for some in (searches, missed))
        rows += [[way, total, f"{1 - misses / total:.1%}", f"{size / 1e3:,.0f}"]] if total else []
    return rows


def _settle(page: Page, url: str) -> None:
    page.add_init_script(_WATCH)
    page.goto(url)
    page.wait_for_selector("#results[aria-busy=false] li")


def _queries(browser: Browser, url: str) -> dict[str, str]:
    """Of a work that the site has."""
    with browser.new_page() as page:
        _settle(page, url + "?has=authors&has=title")
        title = page.locator("#results a").first.inner_text()
        name = page.locator("#results p").first.inner_text().removesuffix(" et al.").split(",")[0].split()
    searches = {"A word": title.split()[0], "A whole title": title, "A name": f"{name[-1]}, {name[0][0]}."}
    return {
        "Nothing": "",
        "Two filters": "?open=open&lacks=a+funder",
        **{label: "?" + urlencode({"q": text}) for label, text in searches.items()},
    }


def _arrival(browser: Browser, url: str) -> list[str]:
    with browser.new_page() as page:
        _settle(page, url)
        first, whole, milliseconds = page.evaluate(_FETCHED)
    return [f"{value:,.0f}" for value in (first / 1e3, whole / 1e3, milliseconds)]


def _filter(browser: Browser, url: str, name: str) -> list[str]:
    with browser.new_page() as page:
        _settle(page, url)
        before, facet = page.evaluate(_FETCHED)[1], page.locator(f"[data-filter={name}]")
        if not facet.count():
            return []
        facet.evaluate("(facet) => { facet.open = true }")
        facet.get_by_role("checkbox").first.wait_for()
        opening = page.evaluate(_FETCHED)[1] - before
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        answer = facet.get_by_role("checkbox").first.evaluate(_CLICK)
        metrics = {metric["name"]: metric["value"] for metric in session.send("Performance.getMetrics")["metrics"]}
    return [f"{value:,.0f}" for value in (opening / 1e3, answer, 1000 * metrics["TaskDuration"])]


if __name__ == "__main__":
    explore(Path(sys.argv[1]))
