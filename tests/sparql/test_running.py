import csv
import os
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from pyoxigraph import QueryResultsFormat, RdfFormat, parse, parse_query_results

import bibgraph
from tests.sparql.collection import A, B
from tests.support import BIBGRAPH, crossref, run, wait_until, write_lines

RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l . ?m ?o ?p }"
TITLES = "SELECT ?title { ?work <http://purl.org/dc/terms/title> ?title } ORDER BY ?title"


def titles(folder):
    return [row["title"] for row in bibgraph.query(TITLES, folder).rows]


@pytest.mark.parametrize("text", ['") || true || ("', "\\u0022 } #", "?title", "a\nb\\", "'''"])
def test_a_value_is_a_term_and_never_sparql(collection, text):
    assert bibgraph.query("search", collection, parameters={"text": text}).rows == ()
    assert bibgraph.query("SELECT ?_text { }", collection, parameters={"text": text}).rows == ({"_text": text},)


def test_a_parameter_can_be_the_limit(collection):
    assert len(bibgraph.query(TITLES + " LIMIT ?_most_integer", collection, parameters={"most": 2}).rows) == 2


def test_parameters_follow_grlc(collection):
    query = """#+ defaults:
#+   - low: 2
SELECT ?n ?set { VALUES ?n { 1 2 3 } FILTER(?n >= ?_low_integer) BIND(BOUND(?__tag) AS ?set) FILTER("?_low" != "") }"""
    assert bibgraph.query(query, collection).rows == ({"n": 2, "set": False}, {"n": 3, "set": False})
    assert bibgraph.query(query, collection, parameters={"low": 3, "tag": "x"}).rows == ({"n": 3, "set": True},)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["most-sited"], "did you mean most-cited?"),
        (["work"], "needs the parameter doi"),
        (["work", "-p", "dio=10.5555/a"], "did you mean doi?"),
        (["work", "-p", "doi=10.5555/a> ?p ?o"], "must be a DOI"),
        (["co-authors", "-p", "orcid=0000-0002-1825-0098"], "valid checksum"),
        (["works", "-p", "year=last"], "whole number"),
        (["works", "-f", "turtle"], "no Turtle form"),
        (["SELECT { oops"], "not valid SPARQL"),
        (["DELETE WHERE { ?s ?p ?o }"], "read-only"),
        (["missing.rq"], "cannot be read"),
    ],
)
def test_a_slip_gets_one_clear_line(collection, arguments, message):
    done = run("query", *arguments, "-d", collection)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert message in done.stderr


def test_own_queries_are_listed_and_run(collection, tmp_path):
    (tmp_path / "titles.rq").write_text("#+ summary: Our titles\n" + TITLES)
    assert "Our titles" in run("query", "--list", "--queries", tmp_path).stdout
    for arguments in (["titles", "--queries", tmp_path], [tmp_path / "titles.rq"]):
        assert run("query", *arguments, "-d", collection).stdout.split()[2:] == ["=Strings", "Kites", "Notice", "Tails"]


def test_text_stays_text_in_a_spreadsheet_and_numbers_stay_numbers(collection):
    query = 'SELECT ?v { VALUES ?v { "=1+1" "+1" "-1" "@x" -1 "a=b" } }'
    assert list(csv.reader(run("query", query, "-d", collection, "-f", "csv").stdout.splitlines()))[1:] == [
        ["'=1+1"],
        ["'+1"],
        ["'-1"],
        ["'@x"],
        ["-1"],
        ["a=b"],
    ]
    assert '"=' not in run("query", query, "-d", collection, "-f", "tsv").stdout


@pytest.mark.parametrize("format", ["tsv", "json", "xml"])
def test_the_standard_formats_keep_the_terms(collection, format):
    text = run("query", "retracted", "-d", collection, "-f", format).stdout
    (row,) = parse_query_results(text, getattr(QueryResultsFormat, format.upper()))
    assert (row["work"].value, row["title"].value, row["year"].value) == (B, "=Strings", "2019")


def test_a_graph_is_turtle_by_default(collection):
    text = run("query", "describe-work", "-p", f"doi={A}", "-d", collection).stdout
    assert 'schema:name "Kites"' in text and list(parse(text, RdfFormat.TURTLE))


def test_the_time_limit_stops_a_query(collection):
    before = set(psutil.Process().children())
    with pytest.raises(bibgraph.QueryTimeout):
        bibgraph.query(RUNAWAY, collection, timeout=0.3)
    assert set(psutil.Process().children()) <= before


@pytest.mark.process
@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_ending_the_command_ends_its_query(collection, stop, code):
    process = psutil.Popen([*BIBGRAPH, "query", RUNAWAY, "-d", collection], stderr=subprocess.PIPE, text=True)
    (worker,) = wait_until(lambda: [child for child in process.children() if child.cpu_times().user > 0.7])
    process.send_signal(stop)
    assert "Traceback" not in process.communicate(timeout=30)[1] and process.returncode == code
    wait_until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE, 10)


@pytest.fixture
def stores(tmp_path, monkeypatch):
    monkeypatch.setenv("BIBGRAPH_CACHE", str(tmp_path / "cache"))
    return lambda: {path.parent: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("ready.json")}


@pytest.mark.lengthy
def test_the_store_is_made_once_and_replaced_when_the_data_changes(stores, tmp_path):
    def rebuild(title, output="out"):
        return bibgraph.build(write_lines(tmp_path / "in.jsonl", [crossref(title=[title])]), tmp_path / output).output

    assert titles(rebuild("One")) == ["One"]
    first = stores()
    assert titles(rebuild("One")) == ["One"] and stores() == first
    assert titles(rebuild("Two")) == ["Two"]
    assert len(stores()) == 1 and stores().keys() != first.keys()
    shutil.rmtree(tmp_path / "out")
    assert titles(rebuild("Three", "elsewhere")) == ["Three"] and len(stores()) == 1


def test_an_edit_by_hand_is_seen_even_with_the_same_size_and_date(stores, publish):
    path = publish(crossref(title=["One"])).folder / "works.ttl"
    assert titles(path.parent) == ["One"]
    before = path.stat()
    path.write_text(path.read_text().replace('"One"', '"Two"'))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert titles(path.parent) == ["Two"]
    path.write_text(path.read_text() + "oops")
    with pytest.raises(bibgraph.InputError, match=r"works\.ttl: damaged"):
        titles(path.parent)


def overwrite(path):
    before = path.stat()
    path.write_bytes(b"\xff" * before.st_size)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [("ready.json", Path.unlink), ("*.sst", Path.unlink), ("*.sst", overwrite), ("MANIFEST*", overwrite)],
)
def test_a_damaged_or_half_written_store_is_rebuilt(stores, publish, pattern, damage):
    folder = publish(crossref(title=["One"])).folder
    titles(folder)
    files = [path for store in stores() for path in store.glob(pattern)]
    for path in files:
        damage(path)
    assert files and titles(folder) == ["One"]
