"""Every address of last week's site answers, on this week's site and on the server."""

import pytest

import bibgraph
from bibgraph.web.site.write import write_site
from tests.support import BASE, crossref, openalex, snapshot, write_lines
from tests.web.crawl import crawl
from tests.web.hosts import ORCID, html_of, serving, statements, static_host, text_of

pytestmark = pytest.mark.process

HIDDEN = f"person/orcid/{ORCID}/"
JOURNAL = "venue/issn/0264-3561/"


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    return tmp_path_factory.mktemp("moved")


@pytest.fixture(scope="module")
def old_files(place):
    def publish(*records, issn=None, **options):
        many = (crossref(f"n{n}", container_title=["Psychoceramics"], ISSN=issn) for n in range(51))
        bibgraph.build([write_lines(place / "records.jsonl", [*many, *records])], place / "output", **options)
        write_site(place / "output", place / "site", jobs=1)

    signed = crossref(author=[{"given": "Josiah", "family": "Carberry", "ORCID": ORCID}])
    publish(signed, openalex(7), crossref("gone", title=["A secret glaze"]))
    pages = {name for name, content in snapshot(place / "site").items() if b"<h1>Moved</h1>" not in content}
    found = sorted(name for name in pages if name.rpartition("/")[2].startswith("index."))
    (place / "corrections.csv").write_text("action,work,author\nhide,,Josiah Carberry\n")
    publish(signed, openalex(7, doi="10.5555/seven"), issn=["0264-3561"], corrections=place / "corrections.csv")
    return found


@pytest.fixture(scope="module")
def old_journal(old_files):
    return next(name for name in old_files if name.startswith("venue/name/")).rpartition("/")[0] + "/"


def test_the_site_keeps_every_page_but_a_hidden_persons(place, old_files, old_journal):
    files = snapshot(place / "site")
    assert old_journal + "index.2.html" in old_files
    lost = {name.rpartition("/")[0] + "/" for name in old_files if name not in files}
    assert lost == {HIDDEN, "explore/person/c/"}  # no other person is listed under C
    assert not [name for name, content in files.items() if ORCID in name or ORCID.encode() in content]
    assert files["moved.ttl"] == (place / "output" / "moved.ttl").read_bytes()


def test_a_moved_page_leads_on_for_people_and_programs(place, old_journal):
    assert f'content="0; url=../../../{JOURNAL}"' in html_of(place / "site", old_journal)
    move = f"<{BASE}{old_journal}#id> <http://purl.org/dc/terms/isReplacedBy> <{BASE}{JOURNAL}#id> ."
    assert move in statements((place / "site" / old_journal / "index.ttl").read_bytes())


def test_a_withdrawn_page_says_nothing_of_the_work(place, old_files):
    html = html_of(place / "site", "work/10.5555/gone")
    assert "has been withdrawn" in text_of(html)
    assert "glaze" not in html and "10.5555" not in html
    assert not statements((place / "site/work/10.5555/gone/index.ttl").read_bytes())


def test_the_server_leads_on_or_says_that_an_address_is_gone(place, old_journal):
    with serving(place / "output") as server:
        for old, new in [("", ""), ("index.2.html", ""), ("index.ttl", "index.ttl")]:
            reply = server.get(old_journal + old)
            assert (reply.status_code, reply.next_request.url) == (301, server.url + JOURNAL + new)
        assert server.get(old_journal.rstrip("/")).status_code == 301
        unknown = "person/orcid/0000-0002-9579-4426/"
        assert [server.get(path).status_code for path in ("work/10.5555/gone/", HIDDEN, unknown)] == [410] * 3
        assert [server.get(path).status_code for path in ("work/10.5555/never/", "never/index.3.html")] == [404] * 2


def test_a_profiles_page_leads_to_the_orcid_that_it_gains(tmp_path):
    for orcid in (None, f"https://orcid.org/{ORCID}"):
        author = {"id": "https://openalex.org/A5000000001", "display_name": "Josiah Carberry", "orcid": orcid}
        records = write_lines(tmp_path / "records.jsonl", [openalex(7, authorships=[{"author": author}])])
        write_site(bibgraph.build(records, tmp_path / "output").output, tmp_path / "site", jobs=1)
        html = html_of(tmp_path / "site", "person/openalex/a5000000001")
        assert orcid or "Josiah Carberry" in text_of(html)
    assert f'content="0; url=../../../person/orcid/{ORCID}/"' in html
    crawl(tmp_path / "output", tmp_path / "site")


@pytest.fixture(scope="module")
def shortened(tmp_path_factory):
    """A journal whose list had four pages, and now has one."""
    place = tmp_path_factory.mktemp("shortened")
    for kept in (151, 40):
        issns = ["0028-0836" if n < kept else "0264-3561" for n in range(151)]
        records = write_lines(place / "records.jsonl", [crossref(f"w{n}", ISSN=[issn]) for n, issn in enumerate(issns)])
        write_site(bibgraph.build(records, place / "output").output, place / "site", jobs=1)
    return place


def test_the_last_pages_of_a_list_that_got_shorter_lead_to_it(shortened):
    journal = "venue/issn/0028-0836/"
    with serving(shortened / "output") as server:
        for number in (2, 3, 4):
            reply = server.get(f"{journal}index.{number}.html")
            assert (reply.status_code, reply.next_request.url) == (302, server.url + journal)
    for number in (2, 3):
        assert f'url=../../../{journal}"' in (shortened / "site" / journal / f"index.{number}.html").read_text()


@pytest.mark.browser
def test_a_static_hosts_404_page_leads_from_any_later_page_to_the_list(shortened, page):
    with static_host(shortened / "site") as (url, _):
        journal = url + "venue/issn/0028-0836/"
        page.route("**/index.4.html", lambda route: route.fulfill(status=404, path=shortened / "site/404.html"))
        page.goto(journal + "index.4.html", wait_until="commit")
        page.wait_for_url(journal)
        assert "Works 40" in page.inner_text("main")
