"""The first release itself makes a project, and today's code carries it on.

BIBGRAPH_RELEASE names a virtual environment in which that release is installed, as .ci/run does it.
"""

import json
import os
import re
import shutil
import subprocess
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import pytest
from rdflib import DCTERMS, RDF, Graph, URIRef

import bibgraph
from bibgraph.model.facets import DETAILS, FACETS
from bibgraph.sparql.results import table_of
from bibgraph.sparql.run import answer, opened
from bibgraph.sparql.stored import load_queries
from bibgraph.system.progress import no_progress
from tests.harvest.services import HANG_UP, Services
from tests.promise.recorded import FIXTURES
from tests.support import BG, EXAMPLES, SCHEMA, crossref, graph_of, openalex, problems_of, run, snapshot
from tests.web.hosts import ORCID, serving

pytestmark = pytest.mark.process

STORED = FIXTURES / "format-1"
BASE = "https://data.example.edu/bib/"
ROR = "https://ror.org/02twcfp32"
SETTINGS = (STORED / "bibgraph.toml").read_text().partition("[services]")[0].replace("strict = true", "")
SOURCES = [
    'name = "journal"\nissn = "0028-0836"',
    f'ror = "{ROR}"',
    'name = "data"\ndois = ["10.5555/data", "10.5555/named", "10.5555/nameless"]',
]
PARAMETERS = {"doi": "10.5555/a", "orcid": ORCID, "ror": ROR, "funder": "10.13039/100000001", "text": "kites"}
# Only the site's own script read these, and it is replaced with them.
SEARCH_INDEX = re.compile(r"search/(about|words-\d+|works-\d+)\.json")
# A title now has its subtitle, a Creative Commons licence is named by its code, and it makes a work open.
# A journal's name now also comes from the records that give its other ISSN.
REVISED = {
    "works": ["title", "venue_name"],
    "citation-counts": ["title"],
    "licenses": ["license"],
    "open-access": ["status", "works"],
}
RECORDS = {
    # Today's code merges the first with a harvested work, which also leaves the directory of works a page shorter.
    "tagged.ris": "TY  - JOUR\nTI  - The lift of box kites in gusts\nAU  - Tester, Ann\nJO  - Example Journal\n"
    "PY  - 2021\nVL  - 7\nSP  - 11\nEP  - 19\nKW  - Lift\nER  - \n\n"
    "TY  - CHAP\nTI  - Bridles\nAU  - Öst, Åsa\nT2  - The Book of Lines\nPB  - Example Press\nPY  - 1999\nER  - \n",
    "tagged.nbib": "PMID- 77\nTI  - Kite injuries.\nFAU - Sample, Bo\nDP  - 2003 Mar\nJT  - Kite Care\nMH  - Wind\n",
    "tagged.enw": "%0 Thesis\n%T Sails without masts\n%A Other, Cy\n%D 2011\n%I Example University\n",
    "sheet.csv": "Title,Authors,Year,Journal,Volume,DOI\n"
    'Spars,"Other, Cy",2017,Kite Notes,2,10.5555/sheet\nKnots,"Sample, Bo; Other, Cy",2016,Ex. J.,3,\n',
}
ANSWERING = """
import json, sys, bibgraph
from pathlib import Path
from bibgraph.sparql.catalog import load_queries
values, answers = json.loads(sys.argv[1]), {}
for name, query in load_queries([Path("queries")]).items():
    given = {p.name: values[p.name] for p in query.parameters if p.required}
    answer = bibgraph.query(name, parameters=given, queries=["queries"])
    answers[name] = given, answer.columns, answer.rows
print(json.dumps(answers))
"""


@dataclass
class Made:
    folder: Path
    services: Services
    answers: dict


def release(*args, cwd):
    if not os.environ.get("BIBGRAPH_RELEASE"):
        pytest.skip("BIBGRAPH_RELEASE does not name a virtual environment with the first release")
    # -I keeps today's code off its path.
    command = [Path(os.environ["BIBGRAPH_RELEASE"]).absolute() / "bin/python", "-I", *args]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=300)


def stock(services):
    ann = [{"given": "Ann", "family": "Tester"}]
    journal = {"ISSN": ["0028-0836"], "container_title": ["Example Journal"], "author": ann}
    kites = crossref("kites", title=["The lift of box kites in gusts"], volume="7", page="11-19", **journal)
    # The lower ISSN's node has no name, and must not stand for both.
    nameless = crossref("nameless", ISSN=["0302-9743", "1611-3349"])
    named = crossref("named", ISSN=["1611-3349"], container_title=["Lecture Notes"])
    services.records["crossref"] = [
        kites,
        nameless,
        named,
        *(crossref(suffix, **journal) for suffix in ["b", *range(26)]),
    ]
    place = [{"raw_author_name": "Ann Tester", "institutions": [{"ror": ROR, "display_name": "Example Lab"}]}]
    services.records["openalex"] = [openalex(10, doi="10.5555/0", authorships=place), openalex(99, authorships=place)]
    data = {"doi": "10.5555/data", "titles": [{"title": "Wind"}], "types": {"resourceTypeGeneral": "Dataset"}}
    services.records["datacite"] = [{"id": "10.5555/data", "type": "dois", "attributes": data}]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A refreshed project, whose next harvest was interrupted after its first source."""
    left_out = shutil.ignore_patterns("output", ".bibgraph-harvest", "*.gz")
    folder = shutil.copytree(STORED, tmp_path_factory.mktemp("release") / "project", ignore=left_out)
    shutil.copytree(EXAMPLES, folder / "records/examples")
    for name, text in RECORDS.items():
        (folder / "records" / name).write_text(text, encoding="utf-8")
    with closing(Services()) as services:
        stock(services)
        services.write_project(folder, SOURCES, SETTINGS)
        done = release("-m", "bibgraph", "refresh", "--jobs", "1", cwd=folder)
        assert done.returncode == 0 and "Published 51 works" in done.stderr, done.stderr
        services.fault = lambda request: HANG_UP if request.service == "openalex" else None
        assert release("-m", "bibgraph", "harvest", cwd=folder).returncode == 2
        services.fault = lambda request: None
        answers = release("-c", ANSWERING, json.dumps(PARAMETERS), cwd=folder)
        assert answers.returncode == 0, answers.stderr
        yield Made(folder, services, json.loads(answers.stdout))


@pytest.fixture(scope="module")
def old_files(made):
    names = [name for name in snapshot(made.folder / "site") if name[0] != "." and not SEARCH_INDEX.fullmatch(name)]
    assert "work/index.2.html" in names
    return sorted(names)


@pytest.fixture(scope="module")
def refreshed(made):
    folder = shutil.copytree(made.folder, made.folder.with_name("refreshed"))
    done = run("refresh", "--jobs", 1, cwd=folder)
    assert done.returncode == 0 and "journal.harvest.jsonl.gz, going on from an earlier run" in done.stderr, done.stderr
    assert "Works: 51 before, 50 now. 0 added, 1 removed" in done.stdout
    return folder


def answers_now(made, folder):
    """Each old query's name, its old columns and rows, and today's answer."""
    queries = load_queries([folder / "queries"])
    with opened(folder / "output", None, None, no_progress) as collection:
        for name, (parameters, columns, rows) in made.answers.items():
            yield name, columns, rows, table_of(answer(collection, queries[name], parameters))


def test_its_publication_gives_the_answers_that_it_gave(made):
    assert bibgraph.validate(made.folder / "output", shapes=[made.folder / "shapes"]).ok
    for name, columns, rows, now in answers_now(made, made.folder):
        same = [column for column in columns if column not in REVISED.get(name, ())]
        old, new = ({tuple(row[column] for column in same) for row in found} for found in (rows, now.rows))
        if name == "describe-work":  # it now has the work's summary too
            added = {facet.property for facet in FACETS + DETAILS}
            new = {row for row in new if row[1] not in added and "#share-" not in row[0]} | (new & old)
        if name == "overview":  # a journal with two ISSNs counted twice here, and once in by-venue
            old = {row for row in old if row[0] != "venues"} | {("venues", len(made.answers["by-venue"][2]))}
        assert new == old and list(now.columns[: len(columns)]) == columns, name


def test_after_a_refresh_each_query_has_its_old_columns_first(made, refreshed):
    for name, columns, rows, now in answers_now(made, refreshed):
        assert list(now.columns[: len(columns)]) == columns and (now.rows or not rows), name


def test_its_corrections_and_mapping_still_apply(refreshed):
    graph, work = graph_of(refreshed / "output"), URIRef("https://doi.org/10.5555/a")
    assert str(graph.value(work, SCHEMA.name)) == "A better title"
    assert "10.5555/a" in map(str, graph.objects(work, DCTERMS.identifier))
    assert "A thesis on wind" in map(str, graph.objects(None, SCHEMA.name))
    assert [problem for problem in problems_of(refreshed / "output") if problem["file"] == "corrections.csv"] == []


def test_every_iri_is_still_published_or_leads_on(made, refreshed):
    old, new = graph_of(made.folder / "output"), graph_of(refreshed / "output")
    moved = Graph().parse(refreshed / "output/moved.ttl")
    named = {node for node in old.subjects(RDF.type) if node.startswith(BASE) and node.endswith("#id")}
    gone = (named | set(old.subjects(RDF.type, BG.Publication))) - set(new.subjects())
    assert gone and all((moved.value(node, DCTERMS.isReplacedBy), RDF.type, None) in new for node in gone)


def test_the_site_has_every_file_that_it_had(old_files, refreshed):
    files = snapshot(refreshed / "site")
    assert [name for name in old_files if name not in files or b"has been withdrawn" in files[name]] == []


def test_the_server_answers_every_address(old_files, refreshed):
    paths = [name.removesuffix("index.html") for name in old_files if name != "404.html"]
    with serving(refreshed / "output", "--queries", refreshed / "queries") as server:
        assert [path for path in paths if server.client.get(path, follow_redirects=True).status_code != 200] == []
