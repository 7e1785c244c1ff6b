"""fixtures/format-1/ is a project as the first release left it. Every later version must open it as it is."""

import json
import shutil
from pathlib import Path

import pytest
from rdflib import FOAF, RDF

import bibgraph
from bibgraph.config.project import Services, load_project
from bibgraph.harvest import downloads
from bibgraph.harvest.run import harvest
from bibgraph.model.facets import DETAILS, FACETS
from bibgraph.system.progress import no_progress
from tests.support import BG, SCHEMA, crossref, graph_of, problems_of, read_lines, run

STORED = Path(__file__).with_name("fixtures") / "format-1"


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "project"))
    return Path.cwd()


def test_the_publication_opens_whole(project):
    triples = len(graph_of(STORED / "output"))
    added = bibgraph.query("CONSTRUCT WHERE { ?s ?p ?o }").graph - graph_of(STORED / "output")
    assert bibgraph.query("SELECT (COUNT(*) AS ?n) { ?s ?p ?o }").rows == ({"n": triples + len(added)},)
    summaries = {facet.property for facet in FACETS + DETAILS}
    assert all(
        str(p) in summaries or (s, BG.shareOf, None) in added or (s, RDF.type, FOAF.Person) in added
        for s, p, _ in added
    )
    assert set(added.subjects(BG.workType)) == set(graph_of(STORED / "output").subjects(RDF.type, BG.Publication))
    assert len(run("export", "-f", "ntriples").stdout.splitlines()) == triples
    assert bibgraph.validate("output").ok
    assert run("site").returncode == 0 and (project / "site/work/10.5555/a/index.html").exists()


def test_the_project_builds_again_with_every_iri_and_correction_that_it_had(project):
    assert run("build").returncode == 0
    old, new = graph_of(STORED / "output"), graph_of(project / "output")
    assert set(old.subjects()) <= set(new.subjects())
    assert set(old.subjects(RDF.type, BG.Publication)) == set(new.subjects(RDF.type, BG.Publication))
    for predicate in (SCHEMA.name, SCHEMA.sameAs, SCHEMA.affiliation):
        assert set(old.subject_objects(predicate)) <= set(new.subject_objects(predicate))
    assert [problem for problem in problems_of(project / "output") if problem["file"] == "corrections.csv"] == []
    counts = json.loads(run("diff", STORED / "output", "output", "-f", "json").stdout)["counts"]
    assert (counts["added"], counts["removed"]) == (0, 0)


def test_the_interrupted_harvest_goes_on(project, services, monkeypatch):
    checkpoint = json.loads((project / "records/.bibgraph-harvest/journal.json").read_text())
    monkeypatch.setattr(
        downloads,
        "time",
        type(
            "Clock",
            (),
            {
                "time": lambda: checkpoint["saved_at"] + 60,
            },
        ),
    )
    services.records["crossref"] = [crossref(suffix, ISSN=["0028-0836"]) for suffix in "abc"]
    addresses = {name: f"{services.address}/{name}" for name in services.records}
    (result,) = harvest(load_project(Path("bibgraph.toml")).sources[:1], Services(**addresses), no_progress)
    assert result.resumed and services.requests[0].query["cursor"] == "ab+c/2=="
    assert read_lines([result.path]) == services.records["crossref"]
