import pytest
from pyoxigraph import RdfFormat, parse
from rdflib import Graph

from tests.support import BASE, DATA_FILES, crossref, run

FORMATS = {
    "ntriples": RdfFormat.N_TRIPLES,
    "nquads": RdfFormat.N_QUADS,
    "trig": RdfFormat.TRIG,
    "jsonld": RdfFormat.JSON_LD,
    "rdfxml": RdfFormat.RDF_XML,
}


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_has_exactly_the_published_triples(examples, format):
    exported = list(parse(run("export", "-d", examples.folder, "--format", format).stdout, FORMATS[format]))
    assert {q.triple for q in exported} == {q.triple for name in DATA_FILES for q in parse(path=examples.folder / name)}
    named = {f"<{BASE}#graph-{name}>" for name in ("works", "provenance", "predictions", "links")}
    assert {str(q.graph_name) for q in exported} == (named if format in ("nquads", "trig") else {"DEFAULT"})


def test_rdflib_reads_the_json_ld_without_a_network(examples):
    graph = Graph().parse(data=run("export", "-d", examples.folder, "-f", "JSON-LD").stdout, format="json-ld")
    assert set(graph) == set(examples.graph)


def test_partial_dates_pass_unchanged_through_export_and_query(publish):
    built = publish(*(crossref(len(parts), issued={"date-parts": [parts]}) for parts in ([1999], [1999, 3])), gzip=True)
    exported = run("export", "-d", built.folder, "-f", "ntriples").stdout
    assert '"1999-03"^^<http://www.w3.org/2001/XMLSchema#gYearMonth>' in exported and "1999-01" not in exported
    query = "SELECT ?date { ?work <https://schema.org/datePublished> ?date } ORDER BY ?work"
    assert run("query", "-", "-d", built.folder, "-f", "csv", input=query).stdout.split() == ["date", "1999", "1999-03"]
