"""The project that each release left opens whole: to queries, exports, the site, the server, diff and refresh."""

import json
import shutil

import pytest
from rdflib import FOAF, RDF

import bibgraph
from bibgraph.model.facets import DETAILS, FACETS
from tests.harvest.repository import thesis
from tests.promise import test_format_2, test_format_3
from tests.promise.recorded import FIXTURES, assert_as_recorded, moves, recorded
from tests.support import BG, SCHEMA, crossref, graph_of, problems_of, run, snapshot
from tests.web.hosts import serving

pytestmark = pytest.mark.parametrize("stored", ["format-1", "format-2", "format-3"])

REVISED = {
    # A Creative Commons licence is now named by its code, and makes a work open.
    "format-1": [(r"https://creativecommons.org/licenses/by/4.0/", "cc-by"), ("not stated,9", "not stated,8\nopen,1")],
    # In CSL, the type article is for preprints.
    "format-2": [('"article"', '"article-journal"')],
}


def stock(services, stored):
    """The sources have all that they had."""
    if stored == "format-1":
        services.records["crossref"] = [crossref(suffix, ISSN=["0028-0836"]) for suffix in "ab"]
    elif stored == "format-2":
        test_format_2.stock(services)
    else:
        test_format_3.stock(services)
        services.repository.records.append(thesis(3, "2026-01-09"))


def page_at(address):
    return address.replace("https://doi.org/", "work/").removeprefix(test_format_3.BASE).removesuffix("#id")


def test_queries_and_exports_have_every_triple_and_each_works_summary(project):
    graph = graph_of(project / "output")
    served = bibgraph.query("CONSTRUCT WHERE { ?s ?p ?o }").graph
    added, summaries = served - graph, {facet.property for facet in FACETS + DETAILS}
    assert len(served) == len(graph) + len(added)
    assert all(
        str(p) in summaries or (s, BG.shareOf, None) in added or (s, RDF.type, FOAF.Person) in added
        for s, p, _ in added
    )
    assert set(served.subjects(BG.workType)) == set(graph.subjects(RDF.type, BG.Publication))
    assert len(set(run("export", "-f", "ntriples").stdout.splitlines())) == len(graph)
    assert bibgraph.validate("output").ok


@pytest.mark.process
def test_its_answers_bibliographies_and_site_have_what_they_had(project, stored):
    assert_as_recorded(stored, REVISED.get(stored, ()))
    assert snapshot(project / "output") == snapshot(FIXTURES / stored / "output")


def test_it_builds_again_with_every_iri_link_and_correction_that_it_had(project, stored):
    assert run("build").returncode == 0
    before = FIXTURES / stored / "output"
    old, new = graph_of(before), graph_of(project / "output")
    assert set(old.subjects()) <= set(new.subjects())
    for predicate in (RDF.type, SCHEMA.name, SCHEMA.sameAs, SCHEMA.affiliation, SCHEMA.funder, BG.resolvesTo):
        assert set(old.subject_objects(predicate)) <= set(new.subject_objects(predicate))
    assert moves(before).items() <= moves(project / "output").items()
    sheets = ("corrections.csv", "authorities.csv")
    assert [problem for problem in problems_of(project / "output") if problem["file"] in sheets] == []
    counts = json.loads(run("diff", before, "output", "-f", "json").stdout)["counts"]
    assert (counts["added"], counts["removed"], counts["moved"]) == (0, 0, 0)


@pytest.mark.process
def test_after_a_refresh_the_site_and_the_server_answer_at_every_old_address(project, stored, loopback):
    stock(loopback, stored)
    for checkpoint in project.glob("records/.bibgraph-harvest/*.json"):  # so that the day of the test does not matter
        checkpoint.unlink()
    before = shutil.copytree(project / "output", project.with_name("before"))
    done = run("refresh", "--jobs", 1)
    assert done.returncode == 0 and " 0 removed" in done.stdout, done.stderr
    names = [line.removeprefix("site/") for line in recorded(stored)[-1][1].splitlines()]
    assert [name for name in names if not (project / "site" / name).exists()] == []
    # A withdrawn address answers 410. The server has no files that only a static host needs.
    withdrawn = [page_at(address) for address, successor in moves(before).items() if not successor]
    paths = [name.removesuffix("index.html") for name in names if name != "404.html" and not name.startswith(".")]
    with serving(project / "output", *(["--queries", "queries"] if stored == "format-1" else [])) as server:
        statuses = {path: server.client.get(path, follow_redirects=True).status_code for path in paths}
    assert {path: status for path, status in statuses.items() if status != 200} == {
        path: 410 for path in paths if path.startswith(tuple(withdrawn))
    }
