import gzip
import hashlib
import json
import re
from collections import Counter

import pytest
from rdflib import RDF, VOID, URIRef

import bibgraph
from tests.support import (
    BASE,
    BIRO,
    CITO,
    DATA_FILES,
    EXAMPLES,
    PRO,
    ROOT,
    SCHEMA,
    crossref,
    graph_of,
    names,
    run,
    snapshot,
    values,
)


def test_the_examples_give_what_their_records_hold(examples):
    graph = examples.graph
    cited = Counter(graph.objects(None, CITO.cites))
    assert (examples.result.works, len(list(graph.subjects(PRO.withRole, PRO.author)))) == (5, 20)
    assert sum(link.startswith("https://orcid.org/") for link in graph.objects(None, SCHEMA.sameAs)) == 8
    assert (len(list(graph.subjects(RDF.type, BIRO.BibliographicReference))), cited.total(), len(cited)) == (
        190,
        115,
        113,
    )
    for path in EXAMPLES.glob("crossref-*"):
        record = json.loads(path.read_text())["message"]
        assert names(graph, URIRef("https://doi.org/" + record["DOI"])) == [
            f"{a['given']} {a['family']}" for a in record["author"]
        ]


@pytest.mark.lengthy
def test_the_committed_output_is_the_current_build(tmp_path):
    demo = ("examples", "--authorities", "demo/authorities.csv", "--answers")
    demo += ("--staff", "demo/staff.csv", "--units", "demo/units.csv")
    assert run("build", *demo, "-o", tmp_path, cwd=ROOT).returncode == 0
    assert snapshot(tmp_path) == snapshot(ROOT / "output"), "output/ is stale; run `make docs`"


def test_the_report_and_the_dataset_tell_the_truth(examples):
    dataset, node = graph_of(examples.folder, ["dataset.ttl"]), URIRef(BASE + "#dataset")
    assert list(examples.report)[:4] == ["format", "records", "works", "triples"]
    assert examples.report["triples"] == len(examples.graph) == int(dataset.value(node, VOID.triples))
    counts = {
        dataset.value(part, VOID["class"]): int(dataset.value(part, VOID.entities))
        for part in dataset.objects(node, VOID.classPartition)
    }
    assert counts == Counter(examples.graph.objects(None, RDF.type))
    sums = sorted(hashlib.sha256((examples.folder / name).read_bytes()).hexdigest() for name in DATA_FILES)
    assert values(dataset, node, SCHEMA.distribution, SCHEMA.sha256) == sums
    assert values(dataset, node, SCHEMA.license) == []


def test_the_publisher_describes_the_dataset(publish):
    built = publish(
        crossref(),
        base="https://data.example/lod",
        title='Our "works"',
        publisher="Example Library",
        license="https://a.example/terms",
    )
    dataset, node = graph_of(built.folder, ["dataset.ttl"]), URIRef("https://data.example/lod/#dataset")
    assert values(dataset, node, SCHEMA.name) + values(dataset, node, SCHEMA.publisher, SCHEMA.name) == [
        'Our "works"',
        "Example Library",
    ]
    assert values(dataset, node, SCHEMA.license) == ["https://a.example/terms"]


@pytest.mark.parametrize("base", ["example.org", "https://a.example/x#", "https://a.example/a b/", "file:///x/"])
def test_a_base_must_be_a_plain_web_address(publish, base):
    with pytest.raises(bibgraph.InputError, match="base"):
        publish(crossref(), base=base)


def test_no_file_holds_an_absolute_path(publish, tmp_path):
    built = publish(crossref(title=None))
    assert built.problems and not any(str(tmp_path).encode() in content for content in snapshot(built.folder).values())


def test_a_value_in_problems_csv_is_no_formula(publish):
    (problem,) = publish(crossref(ISSN=["=1+1"])).problems
    assert problem["value"] == "'=1+1" and problem["message"].startswith("'=1+1")


@pytest.mark.lengthy
def test_a_rebuild_removes_its_own_old_files_and_no_others(tmp_path):
    bibgraph.build(EXAMPLES, tmp_path, answers=True)
    plain = (tmp_path / "works.ttl").read_bytes()
    for name in ("CNAME", "answers/mine.csv"):
        (tmp_path / name).write_text("mine")
    bibgraph.build(EXAMPLES, tmp_path, gzip=True)
    assert [name for name in sorted(snapshot(tmp_path)) if re.match("CNAME|answers|works|\\.", name)] == [
        "CNAME",
        "answers/mine.csv",
        "works.ttl.gz",
    ]
    assert gzip.decompress((tmp_path / "works.ttl.gz").read_bytes()) == plain


@pytest.mark.parametrize("name", ["works.ttl", "report.json", "answers"])
def test_a_file_that_no_build_wrote_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(bibgraph.OutputError, match="in the way"):
        bibgraph.build(EXAMPLES, tmp_path, answers=True)
    assert snapshot(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize(
    "command", [["build", EXAMPLES, "-o"], ["query", "overview", "-d"], ["export", "-f", "trig", "-d"], ["validate"]]
)
def test_a_publication_in_a_newer_format_is_refused_by_name(publish, command):
    built = publish(crossref())
    (built.folder / "report.json").write_text(json.dumps(built.report | {"format": 99}))
    done = run(*command, built.folder)
    assert done.returncode == 2 and "format 99" in done.stderr
