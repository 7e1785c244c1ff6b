import re
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import bibgraph
from bibgraph.publication.folder import Publication
from bibgraph.sparql.store import query_store
from bibgraph.system.progress import no_progress
from bibgraph.web.server.negotiation import preferred
from tests.support import crossref, run, snapshot, wait_until, write_lines
from tests.web.hosts import ORCID, RUNAWAY, SUB_BASE, serving, spoil_cache, statements, text_of

MAIN = "work/10.5555/main/"
TITLES = "SELECT ?title { ?work <http://purl.org/dc/terms/title> ?title }"


def test_the_server_has_every_path_of_the_site_with_the_same_content(published, server):
    for name, content in snapshot(published.site).items():
        if name.startswith(".") or name == "404.html":
            continue
        reply = server.get(name)
        if b"The list is shorter now" in content:
            assert (reply.status_code, reply.next_request.url) == (302, server.url + name.partition("index.")[0])
            continue
        assert reply.status_code == 200, name
        if not name.endswith(".html"):
            assert reply.content == content, name
        elif not re.match("query/|index", name):
            assert re.sub(r'<a href="[./]*sparql">SPARQL</a>', "", reply.text) == content.decode(), name


@pytest.mark.parametrize("path", ["", MAIN, f"person/orcid/{ORCID}/", "venue/issn/0264-3561/"])
@pytest.mark.parametrize(
    "wanted", ["text/turtle", "application/ld+json", "application/n-triples", "application/rdf+xml"]
)
def test_each_syntax_has_the_pages_triples(published, server, path, wanted):
    reply = server.get(path, wanted)
    assert reply.headers["content-type"].startswith(wanted) and "Accept" in reply.headers["vary"].split(", ")
    assert statements(reply.content, wanted) == statements((published.site / path / "index.ttl").read_bytes())


@pytest.mark.parametrize(
    ("accept", "chosen"),
    [
        ("application/ld+json, text/turtle;q=0.9, */*;q=0.1", "application/ld+json"),
        ("text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8", "text/html"),
        ("", "text/html"),
        ("*/*, text/turtle", "text/turtle"),
        ("text/html;q=0, text/*", "text/turtle"),
        ('Application/LD+JSON; profile="x"; Q=0.5, text/turtle;q=0.4', "application/ld+json"),
        ("text/turtle;q=x, application/ld+json;q=0.5", "text/turtle"),
        ("nonsense", "text/html"),
        ("text/turtle, *; q=.2", "text/turtle"),
        ("image/png", None),
        ("*/*;q=0", None),
    ],
)
def test_the_accept_header_is_weighed(accept, chosen):
    assert preferred(accept, ["text/html", "text/turtle", "application/ld+json"]) == chosen


def test_nothing_acceptable_gives_406(server):
    for path, accept in ((MAIN, "image/png"), ("search/", "text/turtle"), ("quality/", "text/turtle")):
        reply = server.get(path, accept)
        assert (reply.status_code, reply.headers["vary"]) == (406, "Accept") and "text/html" in reply.text


@pytest.mark.parametrize(
    "path",
    [
        *(
            "work/10.5555/no/",
            "work/10.5555/no/index.ttl",
            f"{MAIN}index.300.html",
            f"{MAIN}x",
            "work/index.999999999.html",
        ),
        *("search/index.ttl", "query/work/", "api/nothing", "sitemap-2.xml", "index.2.html", "%00", "%ff/"),
        *("report.json", "problems.csv", "static/%2e%2e/site.py", "static/..%2f..%2fapi.py"),
    ],
)
def test_what_is_not_there_gives_404(server, path):
    assert server.get(path).status_code == 404
    assert text_of(server.get(path, "text/html").text).startswith("Page not found")


@pytest.mark.parametrize("path", [MAIN, "works.ttl", "static/site.css", "api/by-year"])
def test_etag_and_head(server, path):
    plain = {"Accept-Encoding": "identity"}
    whole, head = server.client.get(path, headers=plain), server.client.head(path, headers=plain)
    assert not head.content and int(head.headers["content-length"]) == len(whole.content) > 0
    assert head.headers["etag"] == whole.headers["etag"]
    again = server.client.get(path, headers=plain | {"If-None-Match": f'"other", W/{whole.headers["etag"]}'})
    assert again.status_code == 304 and not again.content
    assert server.client.get(path, headers={"If-None-Match": '"other"'}).status_code == 200


def test_each_representation_has_its_own_etag(server):
    assert server.get(MAIN, "text/html").headers["etag"] != server.get(MAIN, "text/turtle").headers["etag"]


def test_signposts_are_in_the_link_header(server):
    links = server.client.head(MAIN).links
    assert links["cite-as"]["url"] == "https://example.org/bib/work/10.5555/main/"
    assert links["related"]["url"] == "https://doi.org/10.5555/main"
    assert links["author"]["url"] == f"https://orcid.org/{ORCID}"
    assert (links["describedby"]["url"], links["describedby"]["type"]) == ("index.jsonld", "application/ld+json")


@pytest.mark.parametrize(
    ("path", "target"),
    [
        (".well-known/void", ""),
        (MAIN[:-1], MAIN),
        (MAIN.upper(), MAIN),
        ("work/openalex/w7/", "work/10.5555/notice/"),
        ("api/", "query/"),
    ],
)
@pytest.mark.parametrize("prefix", ["", "bib/"])
def test_redirects_stay_under_the_path_that_was_used(server, prefix, path, target):
    reply = server.client.get(prefix + path, follow_redirects=True)
    assert reply.history and (reply.status_code, str(reply.url)) == (200, server.url + prefix + target)


def test_well_known_void_leads_to_the_dataset(server):
    reply = server.client.get(".well-known/void", headers={"Accept": "text/turtle"}, follow_redirects=True)
    assert f"<{SUB_BASE}#dataset> <http://rdfs.org/ns/void#dataDump> <{SUB_BASE}works.ttl> ." in statements(
        reply.content
    )


def test_only_reading_methods_are_allowed(server):
    for method, path in (("POST", MAIN), ("DELETE", MAIN), ("PUT", "sparql")):
        reply = server.client.request(method, path)
        assert reply.status_code == 405 and "GET" in reply.headers["allow"]


def test_it_listens_on_loopback_only(server):
    assert {link.laddr.ip for link in server.process.net_connections()} == {"127.0.0.1"}


def test_a_port_in_use_is_reported(published, server):
    done = run("serve", "-d", published.folder, "--port", server.client.base_url.port)
    assert done.returncode == 2 and "--port" in done.stderr


@pytest.mark.process
def test_a_rebuild_is_served_without_a_restart_and_a_hand_edit_never(tmp_path):
    def build(*suffixes):
        return bibgraph.build(write_lines(tmp_path / "in.jsonl", map(crossref, suffixes)), tmp_path / "output").output

    with serving(build("a")) as server:
        assert "Work a" in server.ask(TITLES).text and "Work a" in server.get("query/works/").text
        works = build("b") / "works.ttl"
        seen = set()
        wait_until(lambda: seen.add(server.ask(TITLES).status_code) or server.get("work/10.5555/b/").is_success)
        assert seen == {200} and server.get("work/10.5555/a/").status_code == 410
        for reply in (server.ask(TITLES), server.get("query/works/"), server.get("works.ttl")):
            assert "Work b" in reply.text and "Work a" not in reply.text
        works.write_text(works.read_text().replace("Work b", "Work x"))
        wait_until(lambda: server.get("work/10.5555/b/").status_code == 503)
        wait_until(lambda: "was changed after the build" in server.log.read_text())
        build("c")
        wait_until(lambda: server.get("work/10.5555/c/").is_success)


@pytest.mark.process
def test_the_store_that_is_being_served_outlasts_the_loading_of_the_next(tmp_path):
    def store_of(suffix, home):
        folder = bibgraph.build(write_lines(tmp_path / "in.jsonl", [crossref(suffix)]), tmp_path / suffix).output
        with Publication(folder) as publication:
            return query_store(publication, no_progress, home=tmp_path / home)

    served = store_of("a", home="a")
    with serving(tmp_path / "a") as server:
        # This is what a build with --answers does before its switch.
        following = store_of("b", home="a")
        assert served.exists() and "Work a" in server.ask(TITLES).text and following.exists()
    store_of("c", home="a")
    assert not served.exists() and not following.exists()


@pytest.mark.process
def test_a_damaged_index_and_store_are_made_again(publish):
    folder = publish(crossref()).folder
    spoil_cache(folder)
    with serving(folder) as server:
        assert "Work a" in server.get("work/10.5555/a/").text
        assert "Work a" in server.ask(TITLES).text


@pytest.mark.process
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_no_worker_outlives_the_server(examples, stop):
    with serving(examples.folder) as server, ThreadPoolExecutor() as threads:
        asked = threads.submit(server.ask, RUNAWAY)
        (worker,) = wait_until(server.busy_workers)
        server.process.send_signal(stop)
        if stop != signal.SIGKILL:
            assert asked.result().status_code == 503 and server.process.wait(60) == 0
        wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)
