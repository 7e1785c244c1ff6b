import pytest
from playwright.sync_api import expect

from tests.web.hosts import HOSTILE_TITLE, ORCID
from tests.web.tabs import tab

PAGES = (
    *("", "work/", "work/10.5555/main/", "work/10.5555/withdrawn/", "work/10.1109/ipdpsw55747.2022.00026/", "venue/"),
    *(f"person/orcid/{ORCID}/", "venue/issn/0264-3561/", "query/", "query/most-cited/", "query/by-year/", "quality/"),
    *("search/", "sparql", "api/work?doi=10.5555/main"),
)


@pytest.mark.parametrize("host", ["site", "server"])
def test_search_then_open_a_work_by_keyboard(page, site, server, host):
    page.goto(site if host == "site" else server.url)
    page.get_by_role("searchbox").fill("nvidia line")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Benchmarking the Nvidia GPU Lineage").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_contain_text("From Early K80 to Modern A100")
    expect(page.get_by_role("list", name="Authors")).to_contain_text("Martin Svedin")
    page.wait_for_load_state()
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to content")).to_be_focused()


def test_search_finds_by_title_author_and_doi(page, site):
    page.goto(site + "search/")
    for typed, titles in {
        "zoe WEISSB": ["Kite: a scheduler"],
        "carberry": ["Cold pots", "Kite: a scheduler"],
        "https://doi.org/10.5555/withdrawn": ["Cold pots"],
        "計算": ["並列計算の研究"],
        "10.5555/many1": ["Glaze number 1"],
        "10.5555/withdr": ["Cold pots"],
        "weißberg": ["Kite: a scheduler"],
        "kite pots constructor": [],
    }.items():
        page.get_by_role("searchbox").fill(typed)
        expect(page.locator("#results a")).to_have_text(titles)
    expect(page.get_by_role("status")).to_contain_text("No work")


def test_search_shows_more_on_request(page, site):
    page.goto(site + "search/?q=glaze")
    for count in (20, 40):
        expect(page.locator("#results li")).to_have_count(count)
        page.get_by_role("button", name="Show more").click()
    expect(page.locator("#results li")).to_have_count(55)
    expect(page.get_by_role("button", name="Show more")).to_be_hidden()


def test_record_text_never_runs(page, site):
    page.goto(site + "search/?q=quoted")
    result = page.get_by_role("link", name=HOSTILE_TITLE)
    expect(result).to_be_visible()
    assert page.evaluate("window.hit") is None
    result.click()
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE_TITLE)
    assert page.evaluate("window.hit") is None


def test_a_merged_records_page_takes_the_reader_to_the_work(page, site):
    page.goto(site + "work/openalex/w7/#id")
    expect(page).to_have_url(site + "work/10.5555/notice/")


@pytest.mark.parametrize("script", [True, False])
def test_run_a_query_in_the_editor_and_share_it(browser, server, script):
    with tab(browser, java_script_enabled=script) as page:
        page.goto(server.url + "sparql")
        page.get_by_label("Example").select_option("retracted")
        page.get_by_role("button", name="Load").click()
        page.wait_for_url("**example=retracted")
        page.get_by_role("button", name="Run query").click()
        expect(page.get_by_role("cell", name="Cold pots")).to_be_visible()
        page.get_by_label("Query").fill("SELECT (6 * 7 AS ?answer) ('</textarea><b>' AS ?text) {}")
        page.get_by_role("button", name="Run query").click()
        expect(page.get_by_role("cell")).to_have_text(["42", "</textarea><b>"])
        shared = page.get_by_role("link", name="Link to this result").get_attribute("href")
        page.get_by_label("Query").fill("SELECT {")
        page.get_by_role("button", name="Run query").click()
        expect(page.get_by_role("alert")).to_contain_text("not valid SPARQL")
        page.goto(server.url + shared)
        expect(page.get_by_role("cell").first).to_have_text("42")


def test_an_unchanged_query_is_run_again(page, server):
    page.goto(server.url + "sparql")
    page.get_by_label("Query").fill("SELECT (STRUUID() AS ?new)\n{}")
    page.get_by_role("button", name="Run query").click()
    first = page.get_by_role("cell").inner_text()
    page.get_by_role("button", name="Run query").click()
    expect(page.get_by_role("cell")).not_to_have_text(first)


def test_the_shortcut_runs_a_query_too_long_for_an_address(page, server):
    page.goto(server.url + "sparql")
    page.get_by_label("Query").fill("SELECT (42 AS ?answer) {} #" + "x" * 9000)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("cell")).to_have_text("42")
    assert "xxx" not in page.url


def test_fill_in_a_query_form(page, server):
    page.goto(server.url + "query/")
    page.locator('a[href$="api/person-works"]').click()
    page.get_by_label("orcid").fill("0000")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("must be an ORCID")
    page.get_by_label("orcid").fill(ORCID)
    page.get_by_role("button", name="Run query").click()
    page.get_by_role("link", name="10.5555/withdrawn").click()
    expect(page.get_by_role("alert")).to_contain_text("This work has been retracted")


def test_every_kind_of_page_fits_a_phone_and_names_its_controls(browser, server):
    unnamed = "[...document.querySelectorAll('input, select, textarea')].some(c => !c.labels.length && !c.ariaLabel)"
    with tab(browser, viewport={"width": 340, "height": 700}) as page:
        for path in PAGES:
            page.goto(server.url + path)
            if path == "quality/":
                page.evaluate("document.querySelectorAll('details').forEach(folded => folded.open = true)")
            assert page.evaluate("document.documentElement.scrollWidth") <= 340, path
            assert page.locator(".top nav").evaluate("menu => menu.scrollWidth <= menu.clientWidth"), path
            assert page.locator("h1").count() == 1 and not page.evaluate(unnamed), path


def test_pages_follow_the_readers_colour_scheme(page, site):
    page.goto(site)
    brightness = {}
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        brightness[scheme] = int(page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"))
    assert brightness["dark"] < 50 and brightness["light"] > 200
