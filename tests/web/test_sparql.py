import csv
import re
import socket
from concurrent.futures import ThreadPoolExecutor, as_completed

import httpx
import pytest
from pyoxigraph import QueryResultsFormat, parse_query_results
from rdflib import Graph
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from SPARQLWrapper import CSV, GET, JSON, POST, POSTDIRECTLY, RDFXML, XML, SPARQLWrapper

from bibgraph.sparql.stored import load_queries
from bibgraph.web.server.negotiation import Limits
from tests.support import ROOT, SCHEMA, doi, wait_until
from tests.web.hosts import RUNAWAY, SUB_BASE, serving, statements, static_host

NAME = "<https://doi.org/10.5555/withdrawn> <https://schema.org/name>"
SELECT = f"SELECT ?name {{ {NAME} ?name }}"
CONSTRUCT = f"CONSTRUCT WHERE {{ {NAME} ?name }}"


def names_in(reply):
    return [row["name"]["value"] for row in reply.json()["results"]["bindings"]]


def test_get_and_both_forms_of_post(server):
    direct = server.client.post("sparql", content=SELECT, headers={"Content-Type": "application/sparql-query"})
    for reply in (server.get("sparql", query=SELECT), server.ask(SELECT), direct):
        assert names_in(reply) == ["Cold pots"]
        assert reply.headers["content-type"] == "application/sparql-results+json"
        assert reply.headers["access-control-allow-origin"] == "*"


@pytest.mark.parametrize("format", [QueryResultsFormat.JSON, QueryResultsFormat.XML, QueryResultsFormat.TSV])
def test_result_formats(server, format):
    wanted = format.media_type.partition(";")[0]
    reply = server.ask(SELECT, f"application/n-triples, {wanted};q=0.5")
    assert reply.headers["content-type"].startswith(wanted)
    assert [row["name"].value for row in parse_query_results(reply.content, format)] == ["Cold pots"]


@pytest.mark.parametrize(
    "wanted", ["text/turtle", "application/ld+json", "application/n-triples", "application/rdf+xml"]
)
def test_graph_formats(server, wanted):
    reply = server.ask(CONSTRUCT, wanted)
    assert reply.headers["content-type"].startswith(wanted)
    assert statements(reply.content, wanted) == {f'{NAME} "Cold pots" .'}


def test_csv_and_ask(server):
    assert server.ask(SELECT, "text/csv").text == "name\r\nCold pots\r\n"
    assert server.ask(f"ASK {{ {NAME} 'Hot pots' }}").json()["boolean"] is False


def test_requests_against_the_protocol_are_refused(server):
    post = server.client.post
    as_query = {"Content-Type": "application/sparql-query"}
    assert server.ask(SELECT, "text/turtle").status_code == server.ask(SELECT, "image/png").status_code == 406
    assert post("sparql", content=SELECT, headers={"Content-Type": "text/plain"}).status_code == 415
    for reply in (
        server.ask("SELECT {"),
        server.ask(""),
        server.get("sparql", query=[SELECT, SELECT]),
        server.get("sparql?query=%ff"),
        server.get("sparql", "application/sparql-results+json"),
        post("sparql", content=b"\xff", headers=as_query),
        post("sparql", data={"other": "1"}),
    ):
        assert reply.status_code == 400 and reply.headers["content-type"].startswith("text/plain")


def test_a_browser_may_post_from_another_origin(server):
    asking = {"Origin": "https://example.com", "Access-Control-Request-Method": "POST"}
    headers = server.client.options("sparql", headers=asking).headers
    assert (
        "POST" in headers["access-control-allow-methods"] and "Content-Type" in headers["access-control-allow-headers"]
    )


def test_the_service_describes_itself(server):
    endpoint = f"<{SUB_BASE}sparql>"
    wanted = f"{endpoint} <http://www.w3.org/ns/sparql-service-description#endpoint> {endpoint} ."
    assert wanted in statements(server.get("sparql").content)


def test_updates_are_refused_and_change_nothing(server):
    update = f"DELETE WHERE {{ {NAME} ?name }}"
    for reply in (
        server.ask(update),
        server.ask(f"PREFIX a: <a:> # SELECT\n{update}"),
        server.client.post("sparql", data={"update": update}),
        server.client.post("sparql", content=update, headers={"Content-Type": "application/sparql-update"}),
    ):
        assert reply.status_code == 400 and "read-only" in reply.text
    assert names_in(server.ask(SELECT)) == ["Cold pots"]


def test_nothing_is_fetched_however_it_is_spelt(server, tmp_path):
    with static_host(tmp_path) as (url, asked):
        for query in (
            f"SELECT * {{ SERVICE <{url}> {{ ?s ?p ?o }} }}",
            f"SELECT * {{ service#\nsilent<{url}>{{ ?s ?p ?o }} }}",
            f"SELECT * {{ \\u0053ERVICE <{url}> {{ ?s ?p ?o }} }}",
            f"PREFIX : <{url}> SELECT * {{ ?s ?p 1SERVICE:x {{ ?s ?p ?o }} }}",
            f"PREFIX : <{url}> SELECT * {{ FILTER(1<2)SERVICE:x#>\n{{ ?s ?p ?o }} }}",
            f"SELECT * FROM <{url}> {{ ?s ?p ?o }}",
            f"SELECT*FROM NAMED<{url}>{{ ?s ?p ?o }}",
            f"LOAD <{url}>",
        ):
            assert server.ask(query).status_code == 400, query
        assert server.get("sparql", query=SELECT, **{"default-graph-uri": url}).status_code == 400
    assert not asked
    assert names_in(server.ask('SELECT ?name { BIND("SERVICE FROM" AS ?name) }')) == ["SERVICE FROM"]


@pytest.mark.parametrize("method", [GET, POST, POSTDIRECTLY])
def test_sparqlwrapper_works(server, method):
    client = SPARQLWrapper(server.url + "sparql")
    client.setMethod(GET if method == GET else POST)
    if method == POSTDIRECTLY:
        client.setRequestMethod(POSTDIRECTLY)

    def converted(query, format):
        client.setQuery(query)
        client.setReturnFormat(format)
        return client.queryAndConvert()

    assert converted(SELECT, JSON)["results"]["bindings"][0]["name"]["value"] == "Cold pots"
    assert converted(SELECT, XML).getElementsByTagName("literal")[0].firstChild.data == "Cold pots"
    assert b"Cold pots" in converted(SELECT, CSV)
    assert str(converted(CONSTRUCT, RDFXML).value(doi("withdrawn"), SCHEMA.name)) == "Cold pots"


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
def test_rdflibs_store_works(server, method):
    graph = Graph(SPARQLStore(server.url + "sparql", method=method))
    assert str(graph.value(doi("withdrawn"), SCHEMA.name)) == "Cold pots"
    assert [str(row.name) for row in graph.query(SELECT)] == ["Cold pots"]
    assert len(graph.query(CONSTRUCT).graph) == 1


def test_a_stored_query_gives_json_or_csv(server):
    rows = server.get("api/work", "application/json", doi="10.5555/MAIN").json()["results"]["bindings"]
    authors = ["Zoë Weißberg", "Josiah Carberry", "Example Consortium"]
    assert [row["author"]["value"] for row in rows] == authors
    for reply in (
        server.get("api/work", "text/csv", doi="10.5555/main"),
        server.get("api/work?doi=10.5555/main&format=csv"),
    ):
        assert [row["author"] for row in csv.DictReader(reply.text.splitlines())] == authors


def test_a_stored_query_is_narrowed_and_takes_a_name(server):
    reply = server.get("api/by-author?person=carberry&year=&format=csv")
    assert [row["name"] for row in csv.DictReader(reply.text.splitlines())] == ["Josiah Carberry"]
    assert reply.headers["Bibgraph-Note"].startswith("person carberry is taken as Josiah Carberry")
    assert "nothing in this collection matches" in server.get("api/by-type?year=1500", "text/html").text
    assert "not in this collection" in server.get("api/by-type?funder=Nobody+at+all").text
    taken = server.get("openapi.json").json()["paths"]["/api/by-type"]["get"]["parameters"]
    assert {"year", "institution", "open"} < {parameter["name"] for parameter in taken}


def test_a_relative_iri_is_relative_to_the_base(server):
    assert names_in(server.get("sparql", query="SELECT ?name { BIND(<#dataset> AS ?name) }"))[0].endswith("/#dataset")


def test_a_parameter_is_checked_and_never_read_as_sparql(server):
    for path, cause in {
        "api/work": "needs the parameter doi",
        "api/work?doi=x": "must be a DOI",
        "api/work?dio=x": "did you mean doi",
        "api/works?year=1&year=2": "only once",
        "api/works?format=pdf": "one of csv",
    }.items():
        reply = server.get(path)
        assert reply.status_code == 400 and cause in reply.text
    assert server.get("api/search", text='")) } UNION { ?work ?p ?title } #').json()["results"]["bindings"] == []


@pytest.mark.process
def test_openapi_describes_every_stored_query_and_the_users_own(published, tmp_path):
    (tmp_path / "own.rq").write_text("#+ summary: Mine\nSELECT ?name { BIND(STR(?_n_integer + 1) AS ?name) }")
    with serving(published.folder, "--queries", tmp_path) as server:
        paths = server.get("openapi.json").json()["paths"]
        assert names_in(server.get("api/own", n=41)) == ["42"]
    assert paths.keys() == {f"/api/{name}" for name in (*load_queries(), "own")}
    parameter = {"name": "n", "in": "query", "required": True, "schema": {"type": "integer"}}
    assert paths["/api/own"]["get"]["parameters"][0] == parameter


@pytest.mark.process
def test_a_runaway_query_is_killed_at_the_time_limit(published):
    with serving(published.folder, "--timeout", 2) as server:
        reply = server.ask(RUNAWAY)
        assert reply.status_code == 504 and "time limit of 2 s" in reply.text
        assert not server.process.children()
        assert names_in(server.ask(SELECT)) == ["Cold pots"]


@pytest.mark.process
def test_all_else_is_served_during_a_runaway_query_which_dies_with_its_client(published):
    with serving(published.folder, "--timeout", 600) as server:
        with socket.create_connection(("127.0.0.1", server.client.base_url.port)) as link:
            link.sendall(
                b"GET %s HTTP/1.1\r\nHost: x\r\n\r\n" % httpx.URL("/sparql", params={"query": RUNAWAY}).raw_path
            )
            (worker,) = wait_until(server.busy_workers)
            assert server.get("work/10.5555/main/").is_success and names_in(server.ask(SELECT)) == ["Cold pots"]
            assert worker.is_running()
        wait_until(lambda: not worker.is_running())


@pytest.mark.process
def test_a_full_queue_gives_503(published):
    with ThreadPoolExecutor() as threads, serving(published.folder, running=1, waiting=1, seconds=600) as server:
        asked = [threads.submit(server.ask, RUNAWAY) for _ in range(3)]
        refused = next(as_completed(asked)).result()
        assert refused.status_code == 503 and refused.headers["retry-after"]
        assert sum(future.done() for future in asked) == 1
        server.process.terminate()
        assert [future.result().status_code for future in asked] == [503] * 3


@pytest.mark.process
def test_memory_result_size_and_a_slow_request_are_limited(published):
    with serving(
        published.folder, memory_bytes=400 << 20, result_bytes=1 << 20, body_seconds=0.2, seconds=600
    ) as server:
        pairs = "SELECT * { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }"
        for query, cause in ((pairs, "larger than 1 MB"), (pairs + " ORDER BY ?c ?f", "400 MB of memory")):
            reply = server.ask(query)
            assert reply.status_code == 422 and cause in reply.text
        with socket.create_connection(("127.0.0.1", server.client.base_url.port)) as link:
            link.sendall(b"POST /sparql HTTP/1.1\r\nHost: x\r\nContent-Length: 10\r\n\r\n")
            assert link.recv(12) == b"HTTP/1.1 408"
        assert names_in(server.ask(SELECT)) == ["Cold pots"]


def test_query_size_and_depth_are_limited(server):
    limit = Limits().query_bytes
    assert server.ask(SELECT.ljust(limit)).is_success
    assert server.ask(SELECT.ljust(limit + 1)).status_code == server.ask("x" * 4 * limit).status_code == 413
    with socket.create_connection(("127.0.0.1", server.client.base_url.port)) as link:
        link.sendall(b"GET /sparql?query=%s HTTP/1.1\r\nHost: x\r\n\r\n" % (b"x" * (limit + 1)))
        assert link.recv(12) == b"HTTP/1.1 414"
    assert server.ask("ASK { FILTER" + "(" * 30_000 + "1" + ")" * 30_000 + "}").status_code == 422
    assert names_in(server.ask(SELECT)) == ["Cold pots"]


def test_the_manual_states_the_limits():
    limits, manual = Limits(), (ROOT / "docs/reference/limits.md").read_text().partition("## Server")[2]
    stated = dict(re.findall(r"\| ([^|]+) \| ([0-9,]*[0-9])", manual))
    assert [int(value.replace(",", "")) for value in stated.values()] == [
        limits.seconds,
        limits.memory_bytes >> 20,
        limits.result_bytes >> 20,
        limits.query_bytes,
        limits.body_seconds,
        limits.waiting,
        limits.connections,
    ]
