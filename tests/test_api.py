import json
import subprocess
import sys

import pytest

import bibgraph
from tests.support import EXAMPLES, SCHEMA, crossref, doi, values


@pytest.mark.lengthy
def test_to_graph_gives_what_a_build_publishes(examples):
    records = [json.loads(path.read_text()) for path in EXAMPLES.iterdir()]
    assert set(bibgraph.to_graph(records)) == set(bibgraph.to_graph(EXAMPLES)) == set(examples.graph)


def test_to_graph_takes_one_record_and_a_base():
    graph = bibgraph.to_graph(crossref(), base="https://data.example/")
    assert values(graph, doi(), SCHEMA.mainEntityOfPage) == ["https://data.example/work/10.5555/a/"]


def test_to_graph_never_drops_a_record_silently():
    with pytest.raises(bibgraph.InputError, match="is not a record"):
        bibgraph.to_graph([crossref(), {"what": "?"}])
    problems = []
    assert (doi(), None, None) in bibgraph.to_graph([crossref(title=None), {"what": "?"}], on_problem=problems.append)
    assert [(problem.severity, problem.line) for problem in problems] == [("error", 2), ("warning", 1)]


@pytest.mark.lengthy
def test_the_library_prints_nothing_and_raises_one_family(tmp_path, capfd):
    assert bibgraph.build(EXAMPLES, tmp_path / "out", jobs=2).works == 5
    assert bibgraph.validate(tmp_path / "out").ok
    assert bibgraph.query("ASK { ?s ?p ?o }", tmp_path / "out").rows == ({"answer": True},)
    for call in (bibgraph.build, bibgraph.validate, bibgraph.to_graph, lambda path: bibgraph.query("overview", path)):
        with pytest.raises(bibgraph.BibgraphError):
            call(tmp_path / "missing")
    assert capfd.readouterr() == ("", "")


@pytest.mark.process
def test_a_query_loads_none_of_the_builds_code(examples):
    script = f"import sys, bibgraph; bibgraph.query('by-year', {str(examples.folder)!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "bibgraph.sparql.run" in loaded
    assert {"bibgraph.pipeline", "bibgraph.sources", "bibgraph.check", "rdflib"}.isdisjoint(loaded)
    assert {"bibgraph.model.names", "yaml"}.isdisjoint(loaded)
