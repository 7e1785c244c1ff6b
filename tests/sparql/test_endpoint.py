"""The stored queries on a real Virtuoso, loaded as docs/how-to/ask.md says."""

import shutil
import socket
import subprocess

import pytest

import bibgraph
from bibgraph.sparql import narrowing
from bibgraph.sparql.run import opened
from bibgraph.sparql.stored import load_queries
from tests.sparql.collection import ANN, EXPECTED, FUND, RECORDS, A
from tests.sparql.linked import FORMER, NARROWED, ask, numbers, rows
from tests.support import BASE, DATA_FILES, EXAMPLES, free_port, program, run, wait_until, write_lines

pytestmark = pytest.mark.process

LINKED = "https://example.org/linked"
SETTINGS = """[Database]
DatabaseFile = db
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
DirsAllowed = ., {folder}
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerThreads = 4
[SPARQL]
ResultSetMaxRows = 5000
"""


@pytest.fixture(scope="module")
def both(tmp_path_factory, linked_folder):
    """A publication, and the address of a server that holds it."""
    server, isql = program("virtuoso-t"), shutil.which("isql-vt") or program("isql")
    folder, sql, http = tmp_path_factory.mktemp("virtuoso"), free_port(), free_port()
    output = bibgraph.build([write_lines(folder / "in.jsonl", RECORDS), EXAMPLES], folder / "output").output
    (folder / "virtuoso.ini").write_text(SETTINGS.format(sql=sql, http=http, folder=f"{output}, {linked_folder}"))
    log = folder / "output.log"
    with log.open("w") as out, subprocess.Popen([server, "+foreground"], cwd=folder, stdout=out, stderr=out) as process:
        try:
            # Virtuoso can crash if its port is tried while it starts.
            wait_until(lambda: "Server online" in log.read_text() or process.poll() is not None, 120)
            script = (
                "".join(f"ld_add('{output / name}', '{BASE}'); " for name in DATA_FILES)
                + "".join(f"ld_add('{path}', '{LINKED}'); " for path in sorted(linked_folder.glob("[wpl]*.ttl")))
                + "rdf_loader_run(); checkpoint;"
            )
            loaded = subprocess.run(
                [isql, f"127.0.0.1:{sql}", "dba", "dba", f"exec={script}"], capture_output=True, text=True
            )
            assert "Error" not in loaded.stdout + loaded.stderr
            yield output, f"http://127.0.0.1:{http}/sparql?default-graph-uri={BASE}"
        finally:
            process.kill()


def rounded(rows):
    return [
        {name: round(value, 14) if isinstance(value, float) else value for name, value in row.items()} for row in rows
    ]


@pytest.fixture(scope="module")
def here_and_there(both):
    with opened(both[0]) as here, opened(*both, timeout=60) as there:
        yield here, there


@pytest.fixture
def linked_there(both, linked_folder):
    with opened(linked_folder, both[1].replace(BASE, LINKED), timeout=60) as there:
        yield there


# These find something only among the linked works.
OF_LINKED = {"by-country": {}, "partner-countries": {"ror": FORMER}, "by-field": {"field": "department"}}
OF_LINKED |= {"by-unit": {}, "by-staff": {}, "unit-collaboration": {}}
MORE = {"describe-work": {"doi": A}, "prediction-by-institution": {"label": "empirical"}}


@pytest.mark.parametrize("name", sorted(load_queries().keys() - OF_LINKED.keys()))
def test_a_stored_query_gives_the_same_rows_on_virtuoso(here_and_there, name):
    values = MORE.get(name) or EXPECTED.get(name, [{}])[0]
    for narrowed in [{}, *([{"from": 2021, "type": "JournalArticle"}] if load_queries()[name].narrows else [])]:
        local, remote = (ask(collection, name, **values, **narrowed).rows for collection in here_and_there)
        # Virtuoso keeps fifteen places of a decimal, and three of the examples' scores have more.
        assert (local or narrowed) and rounded(remote) == rounded(local)


def test_links_are_followed_on_virtuoso(linked, linked_there):
    asked = OF_LINKED | {name: {} for name in ("by-author", "by-institution", "by-venue", "funders", "linked")}
    asked |= {"authorships": {"year": 2023}}
    asked |= {"institution-partners": {"ror": "Kite"}, "institution-works": {"ror": FORMER}}
    asked |= {"funder-works": {"funder": FUND}, "person-citations": {"orcid": ANN}, "grant-works": {"grant": 801039}}
    for name, values in asked.items():
        assert rows(linked_there, name, **values) == rows(linked, name, **values) != [], name


@pytest.mark.parametrize("most_listed", [1500, 0])
def test_narrowing_on_virtuoso_with_and_without_a_list_of_the_works(linked_there, monkeypatch, most_listed):
    monkeypatch.setattr(narrowing, "_MOST_LISTED_ELSEWHERE", most_listed)
    for values, works in NARROWED[::3] if most_listed else NARROWED:
        assert numbers(linked_there, **values) == works, values


def test_a_result_that_the_server_cut_short_is_an_error(both):
    with pytest.raises(bibgraph.QueryError, match="cut the result short"):
        bibgraph.query("SELECT * { ?s ?p ?o . VALUES ?twice { 1 2 } }", endpoint=both[1])


def test_the_servers_complaint_is_passed_on(both):
    done = run("query", "SELECT { oops", "--endpoint", both[1])
    assert done.returncode == 2 and "answered 400" in done.stderr


def test_a_server_that_never_answers_is_left_at_the_time_limit():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        done = run(
            "query",
            "overview",
            "--endpoint",
            f"http://me:s3cret@127.0.0.1:{silent.getsockname()[1]}/",
            "--timeout",
            0.5,
        )
    assert done.returncode == 2 and "time limit" in done.stderr and "s3cret" not in done.stderr
