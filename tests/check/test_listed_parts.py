from dataclasses import replace

import pytest
from pyoxigraph import RdfFormat, parse

from bibgraph.check.engines import pyshacl_findings
from bibgraph.check.listed_parts import without_conforming_parts
from bibgraph.check.shapes import load_shapes
from bibgraph.config.tables import load_tables
from bibgraph.model.work import Contributor, Reference, SourceRecord, Work
from bibgraph.rdf.namespaces import RDF_TYPE, SH
from bibgraph.rdf.turtle import header
from bibgraph.rdf.write_work import describe

BASE = "https://example.org/"
TABLES = load_tables()
WORK = Work(
    records=(SourceRecord("crossref", "a", "0" * 64),),
    doi="10.5555/a",
    title="Tides",
    issued="2020",
    contributors=(Contributor("author", "Ada"), Contributor("editor", "Bo")),
    references=(
        Reference("b1", 'On "waves" \\ été', "10.5555/<b>", "crossref", containers=("Sea", "Shore")),
        Reference("b2", year="1999"),
    ),
)
TURTLE = describe(WORK, "doi:10.5555/a", [], BASE, TABLES).blocks["works"]
CITED = "biro:references <https://doi.org/10.5555/%3Cb%3E>"


def for_engine(turtle, shapes):
    return without_conforming_parts(turtle.encode(), shapes.ntriples, TABLES).decode()


def assert_findings_stay(turtle, shapes):
    start = header(BASE, TABLES.prefixes)
    findings = set(pyshacl_findings(start + turtle, shapes))
    assert findings
    assert set(pyshacl_findings(start + for_engine(turtle, shapes), shapes)) == findings


def test_parts_that_conform_do_not_go_to_the_engine():
    rest = for_engine(TURTLE, load_shapes())
    assert [word for word in ("w:ref-", "-role", "cito:cites", "schema:author") if word in rest] == []
    assert "w:author-1 a schema:Person" in rest
    assert pyshacl_findings(header(BASE, TABLES.prefixes) + rest, load_shapes()) == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("schema:position 2", "schema:position 0"),
        ("schema:position 2", 'schema:position "2"'),
        ("schema:position 2", "schema:position 2,\n        3"),
        (" ;\n    schema:position 2", ""),
        (CITED, 'biro:references "b"'),
        (CITED, CITED + ",\n        <https://doi.org/10.5555/c>"),
        (CITED, f"{CITED} ;\n    biro:references w:id"),
        ("w:ref-2 a biro:BibliographicReference,", "w:ref-2 a"),
        ("w:ref-2", "w:ref-1"),
        ("w:ref-2 a", "w:ref-3 a"),
        ("w:author-1 a", "w:ref-1 schema:position 7 .\nw:author-1 a"),
        ("pro:withRole pro:editor", 'pro:withRole "editor"'),
        (" ;\n    pro:isHeldBy w:editor-1", ""),
        ("cito:cites <", 'cito:cites "b",\n        <'),
        ("schema:author w:author-1", 'schema:author "Ada"'),
    ],
)
def test_a_part_that_breaks_a_shape_is_still_found(right, wrong):
    assert right in TURTLE
    assert_findings_stay(TURTLE.replace(right, wrong), load_shapes())


@pytest.mark.parametrize(
    "shape",
    [
        "sh:targetClass biro:BibliographicReference ; sh:property [ sh:path bg:key ; sh:maxLength 1 ]",
        "sh:targetClass biro:BibliographicReference ; sh:property [ sh:path biro:references ; sh:minCount 1 ]",
        "sh:targetClass biro:BibliographicReference ; sh:property [ sh:path schema:name ; sh:minCount 1 ]",
        "sh:targetClass biro:BibliographicReference ; sh:path bg:citedYear ; sh:minCount 1",
        "sh:targetClass schema:ListItem ; sh:nodeKind sh:BlankNode",
        "sh:targetClass bg:Publication ; sh:path frbr:part ; sh:maxCount 1",
        "sh:targetClass bg:Publication ; sh:path ( frbr:part bg:key ) ; sh:maxLength 1",
        "sh:targetClass bg:Publication ; sh:path cito:cites ; sh:pattern 'c$'",
        "sh:targetClass schema:Person ; sh:path [ sh:inversePath pro:isHeldBy ] ; sh:maxCount 0",
        "sh:targetSubjectsOf bg:key ; sh:nodeKind sh:Literal",
        "sh:targetObjectsOf frbr:part ; sh:nodeKind sh:Literal",
        f"sh:targetSubjectsOf <{RDF_TYPE}> ; sh:path bg:key ; sh:maxLength 1",
        f"sh:targetObjectsOf <{RDF_TYPE}> ; sh:not [ sh:hasValue biro:BibliographicReference ]",
    ],
)
def test_a_shape_that_asks_for_more_gets_the_parts(shape):
    prefixes = "".join(f"@prefix {name}: <{iri}> ." for name, iri in {**TABLES.prefixes, "sh": SH}.items())
    triples = parse(f"{prefixes} <urn:s> {shape} .", RdfFormat.TURTLE)
    assert_findings_stay(TURTLE, replace(load_shapes(), own_rules="".join(f"{triple} .\n" for triple in triples)))
