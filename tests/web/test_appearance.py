"""The library's own face."""

import re
from html import unescape
from urllib.parse import parse_qs, urlsplit

import pytest

from bibgraph.config.project import Appearance
from bibgraph.errors import InputError
from bibgraph.web.pages.appearance import face_of
from tests.support import crossref, run, write_lines
from tests.web.hosts import html_of, serving, text_of

pytestmark = pytest.mark.usefixtures("small_sites_in_process")

WORK = "work/10.5555/a/"
PROJECT = """base = "https://data.example.edu/"
site = "site"
[appearance]
logo = "Our Logo.PNG"
accent = "#ffd700"
homepage = "https://library.example.edu/?a=1&b='2'"
contact = "metadata@example.edu"
about = "about.md"
stylesheet = "library.css"
"""
ABOUT = (
    "\ufeffWe & <script>they</script> {{ 7*7 }} [ask](https://example.edu/ask) [x](javascript:hit())\r\n\r\n- one\r\n"
)


def refreshed(project):
    done = run("refresh", cwd=project)
    assert done.returncode == 0, done.stderr
    return project


@pytest.fixture
def project(tmp_path):
    write_lines(tmp_path / "records/works.jsonl", [crossref("a", title=["Q&A: 100% of “kites”?"])])
    files = {"bibgraph.toml": PROJECT, "about.md": ABOUT, "library.css": "h1 { color: red }", "Our Logo.PNG": "image"}
    for name, text in files.items():
        (tmp_path / name).write_bytes(text.encode())
    return tmp_path


@pytest.mark.process
def test_refresh_site_and_serve_show_it_and_its_text_stays_text(project, monkeypatch):
    site = refreshed(project) / "site"
    html = html_of(site, WORK)
    assert '<img src="../../../static/logo.png"' in html and 'href="../../../about/">About<' in html
    assert html.index("static/site.css") < html.index("static/own.css")
    assert 'href="https://library.example.edu/?a=1&amp;b=&#39;2&#39;">library.example.edu<' in html
    mail = urlsplit(unescape(re.search('href="([^"]*)">Report an error', html)[1]))
    assert (mail.scheme, mail.path) == ("mailto", "metadata@example.edu")
    assert parse_qs(mail.query)["body"][0].startswith(f"Q&A: 100% of “kites”?\r\nhttps://data.example.edu/{WORK}")
    about = html_of(site, "about")
    assert text_of(about) == "About We & <script>they</script> {{ 7*7 }} ask [x](javascript:hit()) one"
    assert '<a href="https://example.edu/ask">' in about

    (project / "library.css").write_text("h1 { color: blue }")
    assert run("site", cwd=project).returncode == 0
    assert (site / "static/own.css").read_text() == "h1 { color: blue }"
    monkeypatch.chdir(project)
    with serving(project / "output") as server:
        for name in ("logo.png", "own.css", "site.css", "icon.svg"):
            assert server.get(f"static/{name}").content == (site / "static" / name).read_bytes()
        assert server.get("static/logo.png").headers["content-type"] == "image/png"
        assert text_of(server.get("about/").text) == text_of(about) and "Report an error" in server.get(WORK).text

    (project / "bibgraph.toml").write_text(PROJECT.partition("[appearance]")[0])
    assert "Report an error" not in html_of(refreshed(project) / "site", WORK) and not (site / "about").exists()


def test_a_form_is_told_which_work_is_meant():
    link = face_of(Appearance(contact="https://example.edu/ask?to=us#form")).report_link("A & B", "https://x.test/w/")
    assert link == "https://example.edu/ask?to=us&work=https%3A%2F%2Fx.test%2Fw%2F&title=A+%26+B#form"


@pytest.mark.parametrize(
    ("key", "value", "fault"),
    [
        ("logo", "gone.svg", "cannot be read: No such file"),
        ("logo", "library.css", "is not an image"),
        ("stylesheet", "records", "cannot be read"),
        ("about", "gone.md", "cannot be read"),
        ("about", "about.docx", "is not a text file"),
        ("accent", "red; } body { display: none", "is not a colour"),
        ("accent", "#12345", "is not a colour"),
        ("homepage", "javascript:hit()", "is not a web address"),
        ("contact", "the front desk", "is neither an e-mail address nor"),
    ],
)
def test_a_bad_setting_is_named_with_its_cause(project, monkeypatch, key, value, fault):
    monkeypatch.chdir(project)
    with pytest.raises(InputError, match=re.escape(f"bibgraph.toml: [appearance] {key}: {value} {fault}")):
        face_of(Appearance(**{key: value}))


def contrast(*colours):
    def luminance(colour):
        parts = [part / 255 for part in bytes.fromhex(colour)]
        linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
        return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    return (max(map(luminance, colours)) + 0.05) / (min(map(luminance, colours)) + 0.05)


def test_any_accent_stands_out_from_every_ground_in_light_and_dark():
    for accent in (red + green + blue for red in "058cf" for green in "058cf" for blue in "058cf"):
        css = face_of(Appearance(accent=accent)).files["static/site.css"].decode()
        for scheme in (0, 1):
            grounds = [re.findall(f"--{name}: #(\\w+)", css)[scheme] for name in ("paper", "panel", "mark")]
            text, bar = (re.findall(f"--{name}: #(\\w+)", css)[scheme - 2] for name in ("accent", "bar"))
            assert all(contrast(text, ground) >= 4.5 and contrast(bar, ground) >= 3 for ground in grounds), accent
