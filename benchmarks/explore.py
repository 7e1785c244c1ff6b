"""What a visitor's browser fetches and waits for on the Explore page.

python -m benchmarks.explore SITE
"""

import shutil
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlencode

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.measure import table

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
        browser.close()
        host.shutdown()
    table("Explore: arriving", ("With", "First result (kB)", "Whole page (kB)", "First result (ms)"), arrivals)
    columns = ("Filter", "Opening it (kB)", "Answer (ms)", "Processor time of the page (ms)")
    table("Explore: choosing a filter's first value", columns, filters)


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
