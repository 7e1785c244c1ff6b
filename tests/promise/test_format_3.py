"""fixtures/format-3/ is a project as the third release left it. Every later version must open it as it is.

It was refreshed, reviewed, and refreshed again a week later. Then a harvest of the staff's works was interrupted.
"""

import json
from contextlib import closing
from xml.etree import ElementTree

import pytest
from rdflib import URIRef

from bibgraph.link.staff.private_lists import read_private_lists
from bibgraph.web.review.state import ReviewState
from tests.harvest.repository import deletion, thesis
from tests.promise.recorded import FIXTURES, clock_at, moves
from tests.support import BG, SCHEMA, crossref, doi, graph_of, openalex, run, snapshot, values
from tests.web.hosts import serving

BASE = "https://data.example.edu/bib/"
HOME = "University of Exampleton"
CARBERRY = "https://orcid.org/0000-0002-1825-0097"


@pytest.fixture
def stored():
    return "format-3"


def stock(services):
    """What the sources held when the project was last refreshed."""

    def by(name, **ids):
        return [{"raw_author_name": name, "author": {"display_name": name, **ids}, "raw_affiliation_strings": [HOME]}]

    services.records["openalex"] = [
        openalex(11, doi="10.5555/c", authorships=by("Josiah Carberry", orcid=CARBERRY)),
        openalex(12, authorships=by("Bea Sample", id="https://openalex.org/A51")),
    ]
    services.records["crossref"] = [crossref("c")]
    services.repository.records = [thesis(1), deletion(2, "2026-01-05")]


def oai_headers(server):
    """The sets of each record that is not deleted, by its OAI identifier."""
    reply = ElementTree.fromstring(server.get("oai", verb="ListIdentifiers", metadataPrefix="oai_dc").content)
    headers = [header for header in reply.findall(".//{*}header") if not header.get("status")]
    return {one.findtext("{*}identifier"): sorted(spec.text for spec in one.findall("{*}setSpec")) for one in headers}


def member(name):
    return f"{BASE}person/staff/{name}/#id"


def open_questions():
    with closing(ReviewState(1)) as state:
        return {name: queue.open_from(None) for name, queue in state.queues.items() if queue.left}


def test_a_new_build_follows_the_staff_list_and_every_decision(project):
    assert run("build").returncode == 0
    graph = graph_of(project / "output")
    whose = {work: values(graph, doi(work), BG.byStaff) for work in ("a", "initial0", "initial1", "unplaced")}
    assert whose == {
        "a": [member("ada-tester"), CARBERRY],
        "initial0": [member("alan-tester")],
        "initial1": [],
        "unplaced": [member("zoe-weissberg")],
    }
    assert values(graph, doi("early"), BG.fromUnit, BG.unitId) == ["PHYS", "SCI", "U"]
    # Her appointment ended after the newest record, and before any day on which this test runs.
    assert values(graph, URIRef(member("ada-tester")), SCHEMA.memberOf, BG.unitId) == ["CHEM"]
    assert values(graph, doi("preprint"), BG.versionOf) == [str(doi("article"))]
    assert values(graph, doi("unit"), BG.fromInstitution, SCHEMA.name) == values(
        graph, doi("known"), BG.fromInstitution, SCHEMA.name
    )
    assert values(graph, doi("unit"), BG.publishedIn) == [f"{BASE}venue/issn/0264-3561/#id"]
    published = b"".join(snapshot(project / "output").values())
    assert [word for word in (b"71000", b"Noah", b"Hedda", b"Not for the public") if word in published] == []


def test_what_was_answered_is_not_asked_again_before_or_after_a_build(project):
    assert open_questions() == {"staff": ["B. Sample"]}
    assert run("build").returncode == 0
    assert open_questions() == {"staff": ["B. Sample"]}
    assert [one.name for one in read_private_lists(project / "output").staff_without_works] == ["Noah Workless"]


def test_the_private_folder_keeps_an_address_from_passing_to_a_namesake(project):
    staff = project / "staff.csv"
    staff.write_bytes(staff.read_bytes().replace(b"7100007", b"7100009"))
    assert run("build").returncode == 0
    graph = graph_of(project / "output")
    whose = [values(graph, doi(work), BG.byStaff) for work in ("ivy1", "ivy2")]
    assert whose == [[member("ivy-prover-3")], [member("ivy-prover-2")]]


def test_the_former_addresses_outlive_the_output_folder(project):
    (project / "output").rename(project / "lost")
    assert run("build").returncode == 0
    assert moves(project / "output") == moves(project / "lost")
    assert moves(project / "output")[URIRef(member("bea-sample"))] == URIRef(member("bea-lovel"))


def test_an_excluded_work_is_known_again_under_another_doi(project):
    records = project / "records/mine.jsonl"
    records.write_bytes(records.read_bytes().replace(b"10.5555/secret", b"10.5555/quite-another"))
    done = run("build")
    assert done.returncode == 2 and "may now be 10.5555/quite-another" in done.stderr


def test_the_interrupted_harvest_of_the_staff_goes_on(project, loopback):
    stock(loopback)
    with clock_at(project / "records/.bibgraph-harvest/staff.json"):
        assert "Saved 3 records in records/staff.harvest.jsonl.gz, going on" in run("harvest", "--name", "staff").stderr
    assert {request.query["filter"] for request in loopback.asked("openalex")} == {"authorships.author.id:A51"}


def test_the_repository_is_asked_only_for_what_changed_since_the_last_harvest(project, loopback):
    stock(loopback)
    loopback.repository.records.append(thesis(3, "2026-01-09"))
    assert "Saved 2 records" in run("harvest", "--name", "theses").stderr
    assert [request.query["from"] for request in loopback.requests if "from" in request.query] == ["2026-01-03"]


@pytest.mark.process
def test_harvesters_meet_the_same_identifiers_and_sets(project):
    """The server's datestamps are in the cache and not in the project. A new cache only makes all records newer."""
    with serving(project / "output") as server:
        assert oai_headers(server) == json.loads((FIXTURES / "results/format-3.oai.json").read_text())
