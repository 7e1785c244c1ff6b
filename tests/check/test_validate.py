import shutil

import pytest
from rdflib import Graph

import bibgraph
from bibgraph.check import validate_blocks
from tests.support import crossref, run

FOREIGN = """@prefix s: <https://schema.org/> .
<https://a.example/1> a s:ScholarlyArticle ; s:name "A", "B" ; s:author [ a s:Person ; s:name "A Tester" ] ."""
HOUSE = """@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix s: <https://schema.org/> .
<urn:x:Issn> sh:targetClass s:ScholarlyArticle ;
    sh:property [ sh:path ( <https://w3id.org/bibgraph/terms#venue> s:issn ) ; sh:minCount 1 ] ."""


@pytest.mark.parametrize(
    ("format", "name"), [("turtle", "a.ttl"), ("nt", "a.nt"), ("xml", "a.txt"), ("json-ld", "a.json")]
)
def test_other_peoples_rdf_is_checked(tmp_path, format, name):
    Graph().parse(data=FOREIGN).serialize(tmp_path / name, format=format, encoding="utf-8")
    done = run("validate", name, cwd=tmp_path)
    assert done.returncode == 1
    assert f"violation: {name}: https://a.example/1: schema:name: a work has one title" in done.stdout


def test_a_check_of_nothing_fails_and_says_why(tmp_path):
    (tmp_path / "a.ttl").write_text(FOREIGN.replace("https://schema", "http://schema"))
    done = run("validate", tmp_path / "a.ttl")
    assert done.returncode == 1
    assert "no shape matched" in done.stdout and "http://schema.org/" in done.stdout


def test_a_graph_in_memory_is_checked():
    result = bibgraph.validate(Graph().parse(data=FOREIGN))
    assert [(problem.severity, problem.kind) for problem in result.problems] == [
        ("warning", "work-date"),
        ("violation", "work-one-title"),
    ]


@pytest.mark.lengthy
def test_a_publication_in_batches_gives_what_the_whole_graph_gives(examples, tmp_path, monkeypatch):
    monkeypatch.setattr(validate_blocks, "_BATCH_BYTES", 1)
    (tmp_path / "house.ttl").write_text(HOUSE)
    batched, whole = (
        bibgraph.validate(examples.folder, shapes=tmp_path / "house.ttl", whole_graph=w) for w in (False, True)
    )
    assert sorted(p.work for p in batched.problems) == sorted(p.work for p in whole.problems)
    assert len(batched.problems) == 4 and batched.checked == whole.checked
    lines = (examples.folder / "works.ttl").read_text().splitlines()
    assert all(lines[problem.line].startswith(f"<{problem.work}>") for problem in batched.problems)


def test_a_compressed_publication_conforms(publish):
    done = run("validate", publish(crossref(), gzip=True).folder)
    assert (done.returncode, done.stdout) == (0, "")


def test_an_edit_by_hand_is_found(examples, tmp_path):
    copy = shutil.copytree(examples.folder, tmp_path / "copy")
    with (copy / "works.ttl").open("a") as out:
        out.write('<https://doi.org/10.1145/3468044.3468053> bg:year "soon" .\n')
    result = bibgraph.validate(copy)
    assert ({problem.kind for problem in result.problems}, result.ok) == ({"publication-year"}, False)


@pytest.mark.parametrize(("text", "cause"), [(None, "no such file"), ("<a> <b> .", "cannot be read as RDF")])
def test_what_cannot_be_read_is_not_a_verdict(tmp_path, text, cause):
    if text:
        (tmp_path / "a.ttl").write_text(text)
    done = run("validate", tmp_path / "a.ttl")
    assert done.returncode == 2 and cause in done.stderr
