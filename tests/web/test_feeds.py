"""Atom feeds, and the lists that other sites embed."""

from contextlib import ExitStack
from html import unescape

import feedparser
import pytest

from tests.link.records import CARBERRY
from tests.support import BASE, openalex
from tests.web.hosts import HOSTILE_TITLE, html_of, serving, static_host
from tests.web.test_ours import ADA, BEN, BOTH, CORRESPONDS, FACULTY, KITES, RECORDS, STAFF, UNITS, publish, work

pytestmark = pytest.mark.usefixtures("small_sites_in_process")

TITLE = f"Zoë & 凧 {HOSTILE_TITLE}"


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    odd = work("odd", 2024, BOTH[0]) | {"title": [TITLE]}
    return publish(tmp_path_factory.mktemp("feeds"), [*RECORDS, odd])


def feed_of(place, path):
    feed = feedparser.parse((place / "site" / path / "feed.atom").read_bytes())
    assert not feed.bozo and feed.version == "atom10"
    return feed


@pytest.mark.parametrize(
    ("path", "works"), [("", "odd c b a pre wind early"), (ADA, "odd c b a early"), (FACULTY, "odd c b a wind")]
)
def test_a_page_links_to_the_feed_of_its_newest_works(place, path, works):
    assert '<link rel="alternate" href="feed.atom" type="application/atom+xml">' in html_of(place / "site", path)
    feed = feed_of(place, path)
    assert [entry.link for entry in feed.entries] == [f"{BASE}work/10.5555/{name}/" for name in works.split()]
    assert (feed.entries[0].title, feed.entries[0].id) == (TITLE, "https://doi.org/10.5555/odd")
    assert (feed.feed.updated, feed.entries[1].updated) == ("2024-01-01T00:00:00Z", "2023-01-02T00:00:00Z")


@pytest.mark.lengthy
def test_a_work_without_a_date_is_given_none(tmp_path):
    publish(tmp_path, [RECORDS[2], work("undated", 2020, *BOTH) | {"issued": None}], STAFF.replace("2011,2021", ","))
    assert [entry.title for entry in feed_of(tmp_path, FACULTY).entries] == ["Paper b"]
    assert feed_of(tmp_path, BEN).feed.updated.startswith("0001")
    assert "Paper undated" in (tmp_path / "site" / BEN / "embed.js").read_text()


@pytest.mark.lengthy
def test_an_entry_keeps_its_id_however_often_the_work_moves(tmp_path):
    ids, links = set(), set()
    for doi in (None, "https://doi.org/10.5555/z", "https://doi.org/10.5555/m", None, "https://doi.org/10.5555/m"):
        publish(tmp_path, [openalex(1, doi=doi, authorships=[CORRESPONDS])])
        for path in ("", ADA):
            (entry,) = feed_of(tmp_path, path).entries
            ids.add(entry.id)
            links.add(entry.link)
    assert (len(ids), len(links)) == (1, 3)


@pytest.mark.lengthy
def test_a_work_that_takes_in_a_published_duplicate_keeps_its_own_id(tmp_path):
    for doi in (None, "https://doi.org/10.5555/a"):
        publish(tmp_path, [work("a", 2020, *BOTH), openalex(1, doi=doi)])
    assert [entry.id for entry in feed_of(tmp_path, "").entries] == ["https://doi.org/10.5555/a"]


@pytest.mark.parametrize(
    ("path", "staff", "units"),
    [
        (ADA, STAFF.replace("Ada Tester", "Ada B. Tester"), UNITS),
        (ADA, STAFF.replace("2015,,", f"2015,,{CARBERRY}"), UNITS),
        (KITES, STAFF, UNITS.replace("Kites,SCI,", "Kites,SCI,https://ror.org/01aw9fv09")),
    ],
    ids=["new name", "new ORCID", "new ROR id"],
)
@pytest.mark.lengthy
def test_the_list_and_the_feed_stay_current_at_an_address_that_has_moved(tmp_path, path, staff, units):
    publish(tmp_path)
    publish(tmp_path, [*RECORDS, work("new", 2025, BOTH[0])], staff, units)
    assert 'http-equiv="refresh"' in html_of(tmp_path / "site", path)
    assert feed_of(tmp_path, path).entries[0].title == "Paper new"
    assert "Paper new" in (tmp_path / "site" / path / "embed.js").read_text()


@pytest.mark.process
def test_the_server_gives_the_same_files(place):
    with serving(place / "output") as server:
        for path in ("", ADA, FACULTY):
            for name, media_type in (("feed.atom", "application/atom+xml"), ("embed.js", "text/javascript")):
                reply = server.get(path + name)
                assert reply.content == (place / "site" / path / name).read_bytes()
                assert reply.headers["content-type"].startswith(media_type)
        assert server.get("work/10.5555/a/feed.atom").status_code == 404


@pytest.mark.browser
@pytest.mark.parametrize("is_served", [False, True])
def test_the_line_on_a_page_shows_the_list_on_another_origin_in_its_font(place, page, tmp_path, is_served):
    line = unescape(html_of(place / "site", ADA).partition('<pre class="line" tabindex="0">')[2].partition("</pre>")[0])
    with ExitStack() as hosts:
        ours = hosts.enter_context(serving(place / "output") if is_served else static_host(place / "site"))
        url = ours.url if is_served else ours[0]
        line = line.replace(BASE, url)
        short = line.replace(" async", ' async data-count="2"')
        head = '<meta charset="windows-1252"><style>body { font-family: fantasy }</style>'
        (tmp_path / "index.html").write_text(f'{head}<div id="all">{line}</div><div id="two">{short}</div>')
        page.goto(hosts.enter_context(static_host(tmp_path))[0])
        links = page.locator("#all li a")
        assert links.all_inner_texts()[:3] == [TITLE, feed_of(place, ADA).entries[1].title, "Paper b"]
        assert links.first.get_attribute("href") == f"{url}work/10.5555/odd/"
        assert links.first.evaluate("link => getComputedStyle(link).fontFamily") == "fantasy"
        assert page.locator("#two li").count() == 2 and page.evaluate("window.hit") is None
        assert page.get_by_text("All 5 works").get_attribute("href") == url + ADA
