"""Sorting outside the engine gives the engine's own order."""

import json
import random

import pytest
from pyoxigraph import QueryResultsFormat, RdfFormat, Store

from bibgraph.sparql.evaluate import evaluate
from bibgraph.sparql.ordering import last_order, with_top_rows

WORDS = [
    "a",
    "B",
    "ab",
    "a b",
    "Å",
    "é",
    "É",
    "😀",
    "\uffee",
    "",
    'say \\"so\\"',
    "a long text that is not stored inline",
]
ROWS = """SELECT ?s ?text ?n ?date WHERE { ?s <x:is> ?any
    OPTIONAL { ?s <x:text> ?text } OPTIONAL { ?s <x:n> ?n } OPTIONAL { ?s <x:date> ?date } }"""
COUNTS = "SELECT ?text (COUNT(*) AS ?n) WHERE { ?s <x:is> ?any OPTIONAL { ?s <x:text> ?text } } GROUP BY ?text"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    chance, lines = random.Random(1), []
    for number in range(200):
        values = {
            "is": "1",
            "text": f'"{chance.choice(WORDS)}"',
            "n": chance.choice(["-1", "0", "2", "10", "2.5"]),
            "date": f'"200{chance.randrange(10)}-01-01"^^<http://www.w3.org/2001/XMLSchema#date>',
        }
        lines += [f"<x:{number}> <x:{p}> {o} ." for p, o in values.items() if p == "is" or chance.random() < 0.9]
    made = Store(folder := tmp_path_factory.mktemp("store"))
    made.load("\n".join(lines), RdfFormat.TURTLE)
    made.flush()
    return folder


def assert_as_the_engine(store, query):
    expected = Store.read_only(str(store)).query(query).serialize(format=QueryResultsFormat.JSON)
    assert json.loads(evaluate(store, query).content) == json.loads(expected)


@pytest.mark.parametrize(
    "keys", ["", "STR(?text)", "DESC(STR(?text))", "?text", "DESC(?n)", "?n", "DESC(COALESCE(?n, 1)) ?text", "?date"]
)
def test_the_last_order(store, keys):
    query = f"{ROWS}\nORDER BY " + f"{keys} STR(?s)".strip()
    assert last_order(query, None)
    assert_as_the_engine(store, query)


@pytest.mark.parametrize("limit", [1, 3, 7, 100])
@pytest.mark.parametrize("outer", ["%s", "SELECT ?text ?n WHERE { { %s } }\nORDER BY STR(?text) ?n"])
def test_the_top_counts(store, outer, limit):
    query = outer % f"{COUNTS}\nORDER BY DESC(?n) LCASE(?text) STR(?text)\nLIMIT {limit}"
    assert "VALUES" in with_top_rows(Store.read_only(str(store)), query, None)
    assert_as_the_engine(store, query)


@pytest.mark.parametrize(
    "query",
    [
        "SELECT ?s { ?s <x:text> ?text }\nORDER BY STR(?text) STR(?s)",
        f"{ROWS}\nORDER BY DESC(?n) STR(?s) LIMIT 50",
        f"{COUNTS}\nORDER BY DESC(?n) STR(?text) LIMIT 0",
        "SELECT * { ?s <x:is> ?n BIND(TRIPLE(?s, <x:is>, ?n) AS ?said) } ORDER BY DESC(?n) STR(?s) LIMIT 2",
        f"{COUNTS}\nORDER BY DESC(?n) STR(?text) LIMIT 2 OFFSET 1",
        f"{COUNTS} ORDER BY STR(?text) # ORDER BY DESC(?n) STR(?text) LIMIT 2",
    ],
)
def test_any_other_order_is_left_to_the_engine(store, query):
    assert_as_the_engine(store, query)
