"""Programs that follow the manuals of the first two releases still work.

fixtures/manuals/ has the files that those manuals use. What each release made of them is in fixtures/results/.
"""

import gzip
import runpy
import shutil
from pathlib import Path

import pytest
from rdflib import Graph

import bibgraph
from tests.promise.recorded import FIXTURES, assert_as_recorded
from tests.support import run
from tests.web.hosts import serving

DOI = "10.1145/3468044.3468053"
TITLE = "Benchmarking the Nvidia GPU Lineage"
SUBTITLE = "From Early K80 to Modern A100 with Asynchronous Memory Transfers"
AUTHORS = ["Martin Svedin", "Steven W. D. Chien", "Gibson Chikafa", "Niclas Jansson", "Artur Podobas"]
# The summaries add triples. The test holds that none of the old ones has gone.
COUNTS_TRIPLES = "?triples"


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "manuals", tmp_path / "checkout"))
    return Path.cwd()


def lost_quads(name, publication):
    then = gzip.decompress((FIXTURES / "results" / f"{name}.nq.gz").read_bytes()).decode()
    return set(then.splitlines()) - set(run("export", "-f", "nquads", "-d", publication).stdout.splitlines())


@pytest.mark.process
def test_the_first_manuals_commands_print_what_they_did(checkout):
    # Since the second release, an answer's title has its subtitle, and a funder that has only a name has an IRI.
    with_subtitle = rf"{TITLE}(,20|,Crossref)", rf"{TITLE}: {SUBTITLE}\1"
    as_in_the_second = ["query awards", "query funders", "query work -d first -p doi=https"]
    assert_as_recorded("manual-1", [with_subtitle], [COUNTS_TRIPLES, *as_in_the_second])
    assert lost_quads("manual-1", checkout / "first") == set()


@pytest.mark.process
def test_the_second_manuals_commands_print_what_they_did(checkout):
    # In CSL, the type article is for preprints.
    assert_as_recorded("manual-2", [('"article"', '"article-journal"')], [COUNTS_TRIPLES])
    assert lost_quads("manual-2", checkout / "first") == set()


def test_the_python_example_of_both_manuals_gives_its_results(checkout, capsys):
    names = runpy.run_path("api-example.txt")
    assert capsys.readouterr().out.splitlines() == [
        f"5 {names['result'].triples} True",
        str(AUTHORS),
        f"{len(names['graph'])} True",
    ]
    built = Graph()
    for file in ("works", "provenance", "predictions", "links"):
        built.parse(f"from-python/{file}.ttl")
    assert len(built) == names["result"].triples
    assert "PERKS: a Locality-Optimized Execution Model" in names["graph"].serialize()


@pytest.mark.process
def test_the_server_answers_the_manuals_requests(checkout):
    with serving(bibgraph.build("examples", "output").output) as server:
        assert TITLE in map(str, Graph().parse(data=server.get(f"work/{DOI}/", "text/turtle").text).objects())
        assert server.get(f"work/{DOI}/", "application/x-bibtex").text.startswith("@inproceedings{svedin2021-")
        answer = server.ask("SELECT * { ?s ?p ?o } LIMIT 3").json()
        assert (answer["head"]["vars"], len(answer["results"]["bindings"])) == (["o", "p", "s"], 3)
        rows = server.get("api/work", doi=DOI, format="csv").text.splitlines()
        assert rows[0].startswith("title,year,venue_name,position,author,orcid")
        assert [row.split(",")[4] for row in rows[1:]] == AUTHORS
        assert "European Commission" in server.get("suggestions", parameter="funder", typed="europ").text
