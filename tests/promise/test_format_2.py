"""fixtures/format-2/ is a project as the second release left it. Every later version must open it as it is."""

import gzip
import re
from pathlib import Path

import pytest
from rdflib import URIRef

from bibgraph.config.project import Services, load_project
from bibgraph.harvest.run import harvest
from bibgraph.system.progress import no_progress
from tests.harvest.repository import thesis
from tests.promise.recorded import clock_at
from tests.support import crossref, graph_of, openalex, read_lines, run

BASE = "https://data.example.edu/bib/"
JOURNAL = [crossref(f"j{number}", ISSN=["0028-0836"]) for number in range(3)]
AT_THE_LAB = [{"raw_author_name": "Bo Sample", "institutions": [{"ror": "https://ror.org/02twcfp32"}]}]
LAB = [openalex(number, authorships=AT_THE_LAB) for number in (11, 12, 13)]
DATA = [
    {"id": doi, "type": "dois", "attributes": {"doi": doi, "titles": [{"title": doi}], "publicationYear": 2020}}
    for doi in ("10.5555/d1", "10.5555/d2")
]


@pytest.fixture
def stored():
    return "format-2"


def stock(services):
    services.records |= {"crossref": JOURNAL, "openalex": LAB, "datacite": DATA}
    services.repository.records = [thesis(1), *(thesis(number, "2026-01-09") for number in (2, 3, 4))]


@pytest.fixture
def harvested(project, loopback):
    """Harvests one source, a minute after its stored harvest was interrupted."""
    stock(loopback)

    def go(name):
        sources = [source for source in load_project(Path("bibgraph.toml")).sources if source.name == name]
        with clock_at(project / f"records/.bibgraph-harvest/{name}.json"):
            return harvest(sources, Services(), no_progress)[0]

    return go


@pytest.mark.process
def test_its_site_has_its_own_fields_links_and_former_addresses(project):
    assert run("site", "--jobs", 1).returncode == 0
    page = (project / "site/work/10.5555/a/index.html").read_text(encoding="utf-8")
    assert "Department" in page and "org/local/kites/" in page
    assert "work/10.5555/b/" in (project / "site/work/openalex/w2/index.html").read_text(encoding="utf-8")
    assert "withdrawn" in (project / "site/work/10.5555/gone/index.html").read_text(encoding="utf-8")


def test_its_own_fields_its_named_input_and_its_hide_row_still_apply(project):
    assert "Carberry, Josiah" in run("export", "-f", "bibtex", "-p", "department=Flight").stdout
    old, department = graph_of(project / "output"), URIRef(f"{BASE}terms#department")
    assert run("build").returncode == 0
    new = graph_of(project / "output")
    assert set() < set(old.subject_objects(department)) == set(new.subject_objects(department))
    assert "Hedda" not in new.serialize() and "Faculty list" in map(str, new.objects())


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
