"""Citing a work from its page, and by content negotiation."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import run
from tests.web.hosts import HOSTILE_TITLE
from tests.web.tabs import tab

MAIN = "work/10.5555/main/"
CITATION = (
    "Weißberg, Z., Carberry, J., & Example Consortium. (1999). Kite: a scheduler. "
    "Journal of Psychoceramics, 5(11), 12–19. https://doi.org/10.5555/main"
)


@pytest.fixture(scope="module")
def exported(published):
    return lambda format: run("export", "-d", published.folder, "--format", format, text=False).stdout


def test_a_works_folder_has_no_files_for_citations(published):
    names = {path.name for path in (published.site / "work/10.5555/withdrawn").iterdir()}
    assert names == {"index.html", "index.ttl", "index.jsonld"}


def test_the_server_negotiates_as_doi_org_does(server, exported):
    for media_type, format in (("application/x-bibtex", "bibtex"), ("application/x-research-info-systems", "ris")):
        reply = server.get(MAIN, media_type)
        assert reply.headers["content-type"] == f"{media_type}; charset=utf-8" and "Accept" in reply.headers["vary"]
        assert "Kite: a scheduler" in reply.text and reply.content in exported(format)
    assert server.get(MAIN, "application/vnd.citationstyles.csl+json").json() in json.loads(exported("csl"))
    for accept in ("text/x-bibliography", "text/x-bibliography; style=apa; locale=en-US"):
        assert server.get(MAIN, accept).text == CITATION + "\n"
    assert server.get(MAIN, "text/x-bibliography; style=bibtex").text.startswith("@article{")
    assert server.get(MAIN, "text/x-bibliography; style=mla").status_code == 406
    assert server.get("venue/issn/0264-3561/", "application/x-bibtex").status_code == 406
    assert server.get(MAIN, "text/*").headers["content-type"].startswith("text/html")


@pytest.mark.parametrize("host", ["site", "server"])
def test_copy_and_download_a_citation(browser, site, server, exported, host):
    def downloaded(label):
        page.locator("summary", has_text=label).click()
        with page.expect_download() as waiting:
            page.get_by_role("button", name=f"Download {label}").click()
        return waiting.value.suggested_filename, Path(waiting.value.path()).read_bytes()

    with tab(browser, permissions=["clipboard-read", "clipboard-write"]) as page:
        page.goto((site if host == "site" else server.url) + MAIN)
        page.get_by_role("button", name="Copy citation").click()
        expect(page.get_by_text("Copied.")).to_be_visible()
        assert page.evaluate("navigator.clipboard.readText()") == CITATION
        for label, suffix in (("BibTeX", ".bib"), ("RIS", ".ris")):
            name, content = downloaded(label)
            assert name.startswith("weissberg1999-") and name.endswith(suffix)
            assert b"Kite: a scheduler" in content and content in exported(label.lower())
        (item,) = json.loads(downloaded("CSL-JSON")[1])
        assert item["DOI"] == "10.5555/main" and item in json.loads(exported("csl"))


def test_citations_read_without_a_script_and_stay_text(browser, site, published):
    (folder,) = published.site.glob("work/10.5555/*up")
    with tab(browser, java_script_enabled=False) as page:
        page.goto(f"{site}work/10.5555/{folder.name}/")
        expect(page.locator(".citation")).to_contain_text(HOSTILE_TITLE)
        page.locator("summary", has_text="CSL-JSON").click()
        assert json.loads(page.locator("#cite pre").last.inner_text())["title"] == HOSTILE_TITLE
        expect(page.locator("#cite button")).to_have_count(0)


def test_chart_values_can_be_read_by_keyboard_and_by_touch(browser, site):
    with tab(browser) as page:
        page.goto(site)
        column = page.get_by_role("link", name="1999 1", exact=True)
        expect(column.locator("b")).to_have_css("opacity", "0")
        column.focus()
        expect(column.locator("b")).to_have_css("opacity", "1")
    with tab(browser, viewport={"width": 340, "height": 700}, has_touch=True, is_mobile=True) as page:
        page.goto(site)
        column = page.get_by_role("link", name="1999 1", exact=True)
        expect(column.locator("b")).to_have_css("opacity", "1")
        assert column.bounding_box()["width"] >= 24
        assert page.locator(".earlier").bounding_box()["height"] > 16
        column.tap()
        expect(page).to_have_url(site + "explore/?year=1999")
