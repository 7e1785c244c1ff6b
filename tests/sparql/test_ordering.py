"""Sorting outside the engine gives the engine's own order."""

import json
import random

import pytest
from pyoxigraph import QueryResultsFormat, RdfFormat, Store

from bibgraph.sparql import splitting
from bibgraph.sparql.evaluate import ResultTooLarge, evaluate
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


SCAN = "{ SELECT * WHERE { ?s <x:n> ?n } }"


@pytest.mark.parametrize(
    ("select", "parts"),
    [
        (f"SELECT ?s ?text {{ {SCAN} OPTIONAL {{ ?s <x:text> ?text }} }}", 2),
        (f"SELECT ?n {{ {{ SELECT ?s ?n {{ {SCAN} FILTER(?n > 0) }} }} ?s <x:is> 1 }}", 2),
        ("SELECT ?s ?n { { SELECT ?s (COUNT(*) AS ?n) { ?s <x:n>|<x:text> ?o } GROUP BY ?s } }", 2),
        ("SELECT ?s ?n { { ?s <x:n> ?n } UNION { ?s <x:is> ?n } UNION { ?s <x:is> ?o } BIND(1 AS ?x) }", 3),
        ("SELECT ?s ?n { { { ?s <x:n> ?n } UNION { ?s <x:is> ?n } } MINUS { ?s <x:text> ?o } }", 2),
        # Split, each of these would be several times as slow.
        (f"SELECT ?s {{ {{ {{ ?s <x:n> 1 }} UNION {{ ?s <x:n> 2 }} UNION {{ ?s <x:n> 3 }} }} OPTIONAL {SCAN} }}", 0),
        ("SELECT ?s ?n { { ?s <x:n> ?n } ?s <x:is> 1 }", 0),
        ("SELECT ?s ?n { { SELECT * { ?s <x:n>+ ?n } } }", 0),
        (f"SELECT ?s ?n {{ {{ ?s <x:n> ?n }} UNION {{ ?s <x:is> ?n }} {SCAN} }}", 0),
        (f"SELECT ?s {{ ?s <x:is> 1 OPTIONAL {SCAN} }}", 0),
        (f"SELECT ?s {{ ?s <x:is> 1 MINUS {SCAN} }}", 0),
        (f"SELECT * {{ {SCAN} }}", 0),
        (f"SELECT DISTINCT ?s {{ {SCAN} ?s ?p ?o }}", 0),
        (f"SELECT (COUNT(*) AS ?s) {{ {SCAN} }}", 0),
        (f"SELECT ?s {{ {{ SELECT ?s {{ {SCAN} ?s <x:is> 1 }} ORDER BY ?s LIMIT 5 }} }}", 0),
        (f"SELECT ?s {{ {SCAN} FILTER(RAND() < 2) }}", 0),
    ],
)
def test_a_query_is_split_only_where_its_parts_give_its_rows(store, monkeypatch, select, parts):
    monkeypatch.setattr(splitting, "_LEAST_ROWS", 2)
    query = f"{select}\nORDER BY STR(?s) ?n"
    assert len(splitting.parts_of(last_order(query, None).query, lambda _: 100)) == parts
    assert_as_the_engine(store, query)


def test_the_size_limit_is_for_all_parts_together(store):
    query = "SELECT ?s { { ?s <x:is> 1 } UNION { ?s <x:is> 1 } }\nORDER BY STR(?s)"
    with pytest.raises(ResultTooLarge):
        evaluate(store, query, limit=len(evaluate(store, query).content) * 3 // 4)


def test_a_column_that_only_sorts_does_not_count_towards_the_size_limit(store):
    query = "SELECT ?n { { ?s <x:is> ?n } UNION { ?s <x:is> ?n } }\nORDER BY STR(?s)"
    whole = evaluate(store, query).content
    assert evaluate(store, query, limit=len(whole)).content == whole
