"""fixtures/format-2/ is a project as the second release left it. Every later version must open it as it is."""

import gzip
import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from rdflib import DCTERMS, FOAF, RDF, Graph, URIRef

import bibgraph
from bibgraph.config.project import Services, load_project
from bibgraph.harvest import downloads
from bibgraph.harvest import run as harvesting
from bibgraph.harvest.client import Client
from bibgraph.model.facets import DETAILS, FACETS
from bibgraph.system.progress import no_progress
from tests.harvest.repository import thesis
from tests.support import BG, SCHEMA, crossref, graph_of, openalex, problems_of, read_lines, run

STORED = Path(__file__).with_name("fixtures") / "format-2"
BASE = "https://data.example.edu/bib/"
JOURNAL = [crossref(f"j{number}", ISSN=["0028-0836"]) for number in range(3)]
AT_THE_LAB = [{"raw_author_name": "Bo Sample", "institutions": [{"ror": "https://ror.org/02twcfp32"}]}]
LAB = [openalex(number, authorships=AT_THE_LAB) for number in (11, 12, 13)]
DATA = [
    {"id": doi, "type": "dois", "attributes": {"doi": doi, "titles": [{"title": doi}], "publicationYear": 2020}}
    for doi in ("10.5555/d1", "10.5555/d2")
]


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "project"))
    return Path.cwd()


@pytest.fixture
def harvested(project, services, monkeypatch):
    """Harvests one source from the loopback server, a minute after its stored harvest was interrupted."""
    services.records = {"crossref": JOURNAL, "openalex": LAB, "datacite": DATA}
    services.repository.records = [thesis(1), *(thesis(number, "2026-01-09") for number in (2, 3, 4))]
    addresses = Services(**{name: f"{services.address}/{name}" for name in services.records})

    def on_loopback(service, settings, repository=None):
        return Client(service, settings, repository and f"{services.address}/oai/request")

    monkeypatch.setattr(harvesting, "Client", on_loopback)

    def go(name):
        checkpoint = json.loads((STORED / f"records/.bibgraph-harvest/{name}.json").read_text())
        monkeypatch.setattr(downloads, "time", SimpleNamespace(time=lambda: checkpoint["saved_at"] + 60))
        sources = [source for source in load_project(Path("bibgraph.toml")).sources if source.name == name]
        return harvesting.harvest(sources, addresses, no_progress)[0]

    return go


def moves(folder):
    graph = Graph().parse(folder / "moved.ttl")
    return {node: graph.value(node, DCTERMS.isReplacedBy) for node in graph.subjects(RDF.type, BG.FormerAddress)}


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
    assert "Carberry, Josiah" in run("export", "-f", "bibtex", "-p", "department=Flight").stdout


@pytest.mark.process
def test_its_site_has_its_own_fields_links_and_former_addresses(project):
    assert run("site", "--jobs", 1).returncode == 0
    page = (project / "site/work/10.5555/a/index.html").read_text(encoding="utf-8")
    assert "Department" in page and "org/local/kites/" in page
    assert "work/10.5555/b/" in (project / "site/work/openalex/w2/index.html").read_text(encoding="utf-8")
    assert "withdrawn" in (project / "site/work/10.5555/gone/index.html").read_text(encoding="utf-8")


def test_the_project_builds_again_with_every_iri_link_and_correction_that_it_had(project):
    assert run("build").returncode == 0
    old, new = graph_of(STORED / "output"), graph_of(project / "output")
    assert set(old.subjects()) <= set(new.subjects())
    assert set(old.subjects(RDF.type, BG.Publication)) == set(new.subjects(RDF.type, BG.Publication))
    for predicate in (SCHEMA.name, SCHEMA.sameAs, SCHEMA.funder, BG.resolvesTo, URIRef(f"{BASE}terms#department")):
        assert set() < set(old.subject_objects(predicate)) <= set(new.subject_objects(predicate))
    assert moves(STORED / "output").items() <= moves(project / "output").items()
    assert "Hedda" not in new.serialize() and "Faculty list" in map(str, new.objects())
    own = ("corrections.csv", "authorities.csv")
    assert [problem for problem in problems_of(project / "output") if problem["file"] in own] == []
    counts = json.loads(run("diff", STORED / "output", "output", "-f", "json").stdout)["counts"]
    assert (counts["added"], counts["removed"], counts["moved"]) == (0, 0, 0)


@pytest.mark.parametrize(("name", "records"), [("journal", JOURNAL), ("lab", LAB)])
def test_an_interrupted_search_goes_on(harvested, services, name, records):
    result = harvested(name)
    assert result.resumed and services.requests[0].query["cursor"] == "ab+c/2=="
    assert read_lines([result.path]) == records
    assert ("select" in services.requests[0].query) == (name == "journal")


def test_an_interrupted_list_of_dois_goes_on(harvested, services):
    result = harvested("data")
    assert result.resumed and [request.query["ids"] for request in services.asked("datacite")] == ["10.5555/d2"]
    assert read_lines([result.path]) == DATA


def test_an_interrupted_harvest_of_a_repositorys_changes_goes_on(harvested, services):
    result = harvested("theses")
    assert result.resumed and services.requests[1].query["resumptionToken"] == "0&+%2F2026-01-03&+%2F2"
    assert re.findall(rb"Thesis (\d)", gzip.decompress(result.path.read_bytes())) == [b"1", b"2", b"3", b"4"]
