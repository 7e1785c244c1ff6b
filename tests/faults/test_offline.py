"""Nothing that a file or a query says makes bibgraph open a connection."""

import json
import socket

import pytest

from tests.support import EXAMPLES, crossref, run

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
PREFIXES = "@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
WORK = "<urn:x:work> a <https://schema.org/ScholarlyArticle> ."


@pytest.fixture
def address():
    """A listener of the test's own, which must not be called."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    ("text", "code", "said"),
    [
        ('{"@context": "ADDRESS", "@id": "urn:x:work"}', 2, "fetches nothing"),
        ('{"@context": {"@version": 1.1, "@import": "ADDRESS"}, "@id": "urn:x:work"}', 2, "fetches nothing"),
        (f'<!DOCTYPE r [<!ENTITY e SYSTEM "ADDRESS">]><rdf:RDF xmlns:rdf="{RDF}">&e;</rdf:RDF>', 2, "XML entity"),
        (f'<!DOCTYPE r SYSTEM "ADDRESS"><rdf:RDF xmlns:rdf="{RDF}"/>', 1, "Does not conform"),
        (f"{PREFIXES}<urn:x:o> a owl:Ontology ; owl:imports <ADDRESS> . {WORK}", 0, "Conforms"),
    ],
)
def test_validate_fetches_no_context_entity_or_import(tmp_path, address, text, code, said):
    (tmp_path / "data").write_text(text.replace("ADDRESS", address))
    done = run("validate", tmp_path / "data", "--engine", "pyshacl")
    assert done.returncode == code and said in done.stderr


@pytest.mark.parametrize(
    ("shape", "code"),
    [
        ("owl:imports <ADDRESS>", 0),
        ('sh:sparql [ sh:select "SELECT $this FROM <ADDRESS> { $this ?p ?o }" ]', 2),
        ('sh:sparql [ sh:select "SELECT $this { FILTER(1<2)SERVICE<ADDRESS>{ $this ?p ?o } }" ]', 2),
    ],
)
def test_a_shape_fetches_nothing(tmp_path, address, shape, code):
    text = f"{PREFIXES}<urn:x:s> a owl:Ontology ; sh:targetClass <https://schema.org/ScholarlyArticle> ; {shape} ."
    (tmp_path / "shape.ttl").write_text(text.replace("ADDRESS", address))
    (tmp_path / "data.ttl").write_text(WORK)
    assert (
        run("validate", tmp_path / "data.ttl", "--shapes", tmp_path / "shape.ttl", "--engine", "pyshacl").returncode
        == code
    )


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { service silent <ADDRESS> { ?s ?p ?o } }",
        "SELECT * { S\\u0045RVICE <ADDRESS> { ?s ?p ?o } }",
        "PREFIX : <ADDRESS> SELECT * { FILTER(1<2)SERVICE:x#>\n{ ?s ?p ?o } }",
        "SELECT * FROM <ADDRESS> { ?s ?p ?o }",
        "LOAD <ADDRESS>",
    ],
)
def test_a_query_fetches_nothing(examples, address, query):
    assert run("query", "-", "-d", examples.folder, input=query.replace("ADDRESS", address)).returncode == 2


def test_those_words_are_fine_as_names_and_text(examples):
    query = (
        'PREFIX service: <urn:x:> SELECT ?from { BIND("SERVICE from" AS ?from) FILTER(service:a != <urn:from>) } # FROM'
    )
    assert "SERVICE from" in run("query", query, "-d", examples.folder).stdout


@pytest.mark.lengthy
def test_addresses_in_records_and_the_base_are_never_visited(tmp_path, address):
    (tmp_path / "in.json").write_text(json.dumps(crossref(license=[{"URL": address}], link=[{"URL": address}])))
    commands = (
        ["build", "in.json", EXAMPLES, "--base", address],
        ["validate", "output"],
        ["site"],
        ["export", "-f", "jsonld"],
    )
    assert [run(*command, cwd=tmp_path).returncode for command in commands] == [0] * 4
