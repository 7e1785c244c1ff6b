import re

import pytest
from playwright.sync_api import expect

from tests.support import wait_until
from tests.web.hosts import HOSTILE_TITLE, RUNAWAY
from tests.web.tabs import tab
from tests.web.test_query_api import THOUSAND

pytestmark = pytest.mark.browser

UNDECLARED = 'SELECT ?title {\n  ?work a bg:Publication ;\n    schema:name ?title FILTER(?title = "Cold pots") }'


@pytest.fixture
def page(browser, server):
    with tab(browser, permissions=["clipboard-read", "clipboard-write"]) as opened:
        opened.goto(server.url + "sparql")
        yield opened


def run(page, query):
    page.get_by_label("Query").fill(query)
    page.get_by_role("button", name="Run query").click()


def test_mend_a_query_copy_its_link_and_go_back(page):
    run(page, UNDECLARED)
    expect(page.get_by_role("alert")).to_contain_text("line 2: the prefix bg: is not declared")
    expect(page.locator(".numbers .faulty")).to_have_text("2")
    page.get_by_role("button", name="Add and run again").click()
    expect(page.get_by_role("cell")).to_have_text("Cold pots")
    expect(page.locator(".numbers div")).to_have_count(5)
    expect(page.locator(".painted .keyword")).to_have_text(["PREFIX", "PREFIX", "SELECT", "a", "FILTER"])
    page.get_by_role("link", name="Copy link").click()
    expect(page.get_by_role("link", name="Link copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == page.url
    page.go_back()
    expect(page.get_by_label("Query")).to_have_value(UNDECLARED)
    expect(page.get_by_role("alert")).to_be_visible()


def test_text_that_was_not_run_survives_reload_and_back(page, server):
    editor = page.get_by_label("Query")
    run(page, "ASK {}")
    expect(page.get_by_role("cell")).to_have_text("true")
    editor.fill("SELECT unfinished")
    page.reload()
    expect(editor).to_have_value("SELECT unfinished")
    page.goto(server.url + "sparql?example=by-type")
    expect(editor).to_have_value(re.compile("workType"))
    page.go_back()
    expect(editor).to_have_value("SELECT unfinished")
    page.go_back()
    expect(editor).to_have_value(re.compile("bg:year"))
    page.go_forward()
    expect(editor).to_have_value("SELECT unfinished")


def test_completing_a_term_declares_its_prefix(page):
    page.get_by_label("Query").fill("ASK { ?w a ")
    page.keyboard.type("bg:publica")
    page.keyboard.press("Enter")
    page.keyboard.type(" ; sch")
    page.keyboard.press("Tab")
    page.keyboard.type("fund")
    page.get_by_role("option", name="schema:funder").click()
    expect(page.get_by_label("Query")).to_have_value(
        "PREFIX schema: <https://schema.org/>\nPREFIX bg: <https://w3id.org/bibgraph/terms#>\n"
        "ASK { ?w a bg:Publication ; schema:funder"
    )


def test_cancel_kills_the_query(page, server):
    run(page, RUNAWAY)
    wait_until(lambda: any(child.status() == "running" for child in server.busy_workers()))
    busy = next(child for child in server.busy_workers() if child.status() == "running")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#state")).to_have_text("Cancelled.")
    wait_until(lambda: not busy.is_running())


@pytest.mark.parametrize("script", [True, False])
def test_sort_page_and_download_a_result(browser, server, script):
    with tab(browser, java_script_enabled=script) as page:
        page.goto(server.url + "sparql")
        run(page, THOUSAND)
        for order in ("ascending", "descending"):
            page.get_by_role("link", name="n", exact=True).click()
            expect(page.locator("th")).to_have_attribute("aria-sort", order)
        page.get_by_role("link", name="Next").click()
        expect(page.locator("td").first).to_have_text("899")
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()
        assert download.value.suggested_filename == "result.csv"
        assert len(download.value.path().read_text().splitlines()) == 1001


def test_record_text_stays_text_in_results_errors_and_suggestions(page, server):
    run(page, 'SELECT ?title { ?w <https://schema.org/name> ?title FILTER(CONTAINS(?title, "<script")) }')
    expect(page.get_by_role("cell")).to_have_text(HOSTILE_TITLE)
    run(page, "ASK { <img src=x onerror=window.hit=1> }")
    expect(page.get_by_role("alert")).to_contain_text("<img src=x")
    assert not page.locator("main img, main script").count()
    page.goto(server.url + "api/work")
    page.get_by_label("Work doi").fill("quoted")
    expect(page.locator("#offers-doi option")).to_contain_text([HOSTILE_TITLE])
    assert not page.evaluate("window.hit") and not page.locator("main script").count()


def test_narrow_a_question_by_a_suggested_name(page, server):
    page.goto(server.url + "api/by-year")
    page.get_by_label("Person").fill("carberry")
    expect(page.locator("#offers-person option")).to_have_count(1)
    page.get_by_label("Person").fill(page.locator("#offers-person option").get_attribute("value"))
    page.get_by_role("button", name="Run query").click()
    page.wait_for_url("**/by-year?person=Josiah+Carberry#result")
    expect(page.get_by_role("cell").first).to_have_text("1999")
