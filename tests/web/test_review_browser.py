"""`bibgraph review` as a process: who may reach it, and a sitting in a browser."""

import http.client
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.link.records import BROWN
from tests.support import run, snapshot
from tests.web.reviewing import new_project, reviewing, saved

pytestmark = pytest.mark.process


def ask(link, path, body=None, **headers):
    connection = http.client.HTTPConnection(urlsplit(link).netloc, timeout=60)
    connection.request("GET" if body is None else "POST", path, body, headers)
    response = connection.getresponse()
    text = response.read().decode()
    connection.close()
    return response.status, text


def test_only_its_own_link_and_pages_are_answered(tmp_path):
    with reviewing(new_project(tmp_path)) as link:
        own, form = urlsplit(link), "item=Kites&choice="
        refused = [
            ask(link, "/"),
            ask(link, "/staff"),
            ask(link, "/%C3%A9/staff"),
            ask(link, "/" + "x" * 32 + "/journals", form),
            ask(link, own.path + "staff", Host=f"other.example:{own.port}"),
            ask(link, own.path + "journals", form, Origin="http://other.example"),
            ask(link, own.path + "journals", form, Origin="null"),
        ]
        assert {status for status, _ in refused} == {403} and "Tester" not in str(refused)
        assert ask(link, own.path + "journals?" + form)[0] == 200 and not (tmp_path / "authorities.csv").exists()
        assert ask(link, own.path + "static/../../staff.csv")[0] == 404
        assert ask(link, own.path + "journals", form, Origin=f"http://{own.netloc}")[0] == 303
    assert saved(tmp_path / "authorities.csv", "target") == [("not 0264-3561",)]


def test_serve_has_none_of_it(server):
    paths = ("/staff", "/apply", "/status", "/static/review.js", "/review.csv", "/duplicates.csv")
    assert {ask(server.url, path)[0] for path in paths} == {404}


def test_a_sitting_by_keyboard_and_by_mouse(tmp_path, page):
    def press(key, heading):
        with page.expect_navigation():
            page.keyboard.press(key)
        expect(page.locator("h1")).to_contain_text(heading)

    with reviewing(new_project(tmp_path)) as link:
        page.goto(link)
        expect(page.locator("mark").first).to_have_text("Bo Friend")
        page.wait_for_load_state()
        press("s", "Z. Weißberg")
        press("p", "A. Tester")
        press("r", "Z. Weißberg")
        press("u", "A. Tester")
        page.keyboard.type("/alan")
        press("Enter", "A. Tester")
        press("1", "Z. Weißberg")
        expect(page.get_by_role("status")).to_contain_text("A. Tester is Alan Tester in 3 works")
        press("a", "Nothing is left")
        press("s", "Department of Kites")
        with page.expect_navigation():
            page.get_by_role("button", name="Accept").click()
        expect(page.locator("h1")).to_contain_text("=HYPERLINK")
        assert page.evaluate("window.hit") is None
        press("f", "Find a work")
        page.keyboard.type("10.5555/twin1")
        press("Enter", "Find a work")
        with page.expect_navigation():
            page.get_by_role("link", name="Tails and their drag").press("Enter")
        press("x", "Tails")
        page.goto(link + "works?q=10.5555/student")
        for key in ("1", "c", "Escape", "1"):
            press(key, "Work student")
        page.keyboard.type("/7002")
        press("Enter", "Work student")
        press("a", "Work student")
        expect(page.get_by_role("status")).to_contain_text("Sam Student is Alan Tester")
        page.keyboard.press("Shift+B")
        expect(page.locator("h1")).to_have_text("Your answers are applied")
        expect(page.locator("main")).to_contain_text("1 removed")
    assert saved(tmp_path / "authorities.csv", "target") == [("staff:7002",), ("staff:7003",), (BROWN,)]
    assert run("site", cwd=tmp_path).returncode == 0
    files = snapshot(tmp_path / "site")
    assert not [name for name, content in files.items() if "review" in str(name) or b"staff:700" in content]
