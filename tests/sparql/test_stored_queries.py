import pytest
from rdflib import URIRef
from rdflib.plugins.sparql import prepareQuery

import bibgraph
from bibgraph.sparql.stored import load_queries
from tests.sparql.collection import EXPECTED, A, C
from tests.support import graph_of

QUERIES = load_queries()


def rows(name, folder, /, **parameters):
    return [tuple(row.values()) for row in bibgraph.query(name, folder, parameters=parameters).rows]


@pytest.mark.parametrize("name", EXPECTED)
def test_a_stored_query_gives_its_known_rows(collection, name):
    parameters, expected = EXPECTED[name]
    assert rows(name, collection, **parameters) == expected


def test_topics_are_shown_with_their_scheme(collection):
    assert [row[1:] for row in rows("by-topic", collection)] == [("Flight", "Crossref subjects", 1)]


def test_the_construct_gives_the_work_and_its_own_parts(collection):
    own = {
        t for t in graph_of(collection, ["works.ttl", "links.ttl"]) if t[0] == URIRef(A) or "/work/10.5555/a/#" in t[0]
    }
    assert set(bibgraph.query("describe-work", collection, parameters={"doi": A}).graph) == own


def test_a_work_without_authors_still_has_its_row(collection):
    assert rows("work", collection, doi=C) == [("Tails", 2021, None, None, None, None)]


def test_an_optional_parameter_can_be_left_out(collection):
    assert [row[2] for row in rows("works", collection)] == [2021, 2021, 2021, 2019]
    assert rows("predictions", collection, doi=A) == []


def test_the_most_cited_of_the_examples(examples):
    assert [row[:2] for row in rows("most-cited", examples.folder)[:3]] == [
        ("https://doi.org/10.1109/ispass.2010.5452013", 2),
        ("https://doi.org/10.1109/pmbs51919.2020.00009", 2),
        ("https://doi.org/10.1002/cpe.4989", 1),
    ]


@pytest.mark.process
def test_every_stored_query_is_plain_sparql_to_the_parser_that_grlc_uses():
    for query in QUERIES.values():
        assert prepareQuery(query.text), query.name


def test_every_stored_query_has_a_header_an_order_and_a_test():
    # Those that are not in EXPECTED are tested above, or in test_following_links.
    assert set(QUERIES) == {
        *EXPECTED,
        "by-topic",
        "describe-work",
        "by-country",
        "partner-countries",
        "by-field",
        "by-unit",
        "by-staff",
        "unit-collaboration",
        "prediction-by-institution",
    }
    for query in QUERIES.values():
        assert query.header.summary and query.header.tags, query.name
        assert query.form == "CONSTRUCT" or "ORDER BY" in query.text.rpartition("}")[2], query.name
