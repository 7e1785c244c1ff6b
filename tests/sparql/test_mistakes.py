import pickle

import pytest
from pyoxigraph import Store

from bibgraph.config.tables import load_tables
from bibgraph.sparql.mistakes import InvalidQuery, hints, mistake_in
from tests.support import ROOT, run

PREFIXES = load_tables().prefixes


def mistake(query):
    with pytest.raises(SyntaxError) as raised:
        Store().query(query)
    return mistake_in(query, raised.value.msg, None, PREFIXES)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("query", "line", "words"),
    [
        ("SELECT * {\n?s ?p ?o\n?a ?b ?c }\nLIMIT 3", 2, "a full stop is missing before ?a"),
        ("SELECT * {\n?s ?p 'é😀' .\n\n", 2, "add the closing }"),
        ("SELECT * {\n?s ?p ?o FILTER(?o > 1 }\nLIMIT 1", 2, "a closing ) is missing"),
        ("SELECT * { ?s ?p ?o\nLIMIT 3", 1, "a closing } is missing before LIMIT"),
        ("# a count\nSELECT ?s (COUNT(*) AS ?n) {\n?s ?p ?o }\nLIMIT 3\n", 2, "name it in GROUP BY"),
        ("SELECT * {\n{ SELECT ?a (COUNT(*) AS ?n)\n{ ?a ?b ?c } }\n}", 2, "name it in GROUP BY"),
        ("SELECT * { ?s ?p ?o }\nGROUP BY ?s", 1, "SELECT * cannot be used with GROUP BY"),
        ("SELECT ?s COUNT(*)\n{ ?s ?p ?o }", 1, "(COUNT(…) AS ?name)"),
        ("SELECT ?s, ?p\n{ ?s ?p ?o }", 1, "comma"),
        ("SELECT\nWHERE { ?s ?p ?o }", 2, "names no variable"),
        ("SELCT *\n{}", 1, "did you mean SELECT?"),
        ("ASK {\nFILTER(CONTAIN(?o,\n'x')) }", 2, "did you mean CONTAINS?"),
        ("ASK {\nFILTER(?o = 1 AND\n?s = 2) }", 2, "write &&"),
        ("ASK { ?s ?p 'abc }\nLIMIT 2", 1, "a string is not closed"),
        ("ASK { ?s ?p “abc” }\nLIMIT 2", 1, "typographic quote"),
        ("ASK {\n\u00a0?s ?p ?o\n}", 2, "U+00A0"),
        ("SELECT * {}\nLIMIT 2\nORDER BY ?s", 3, "ORDER comes too late"),
        ("ASK { ?s ?p https://example.org/a }", 1, "angle brackets"),
        ("ASK { ?s ?p <https://example.org/a b> }", 1, "%20"),
        ("ASK { ?s ?p ?o\nBIND(1 AS ?o)\n}\nLIMIT 1", 2, "?o has a value already"),
        ("@prefix a: <http://a/> .\nASK {}", 1, "as in Turtle"),
        ("PREFIX a: <http://a/> .\nASK {}", 1, "as in Turtle"),
        ("ASK { ?s shema:name ?o }", 1, "did you mean schema:?"),
        ("ASK {}\n}", 2, "} is not expected here"),
        ("# nothing", 1, "empty"),
    ],
)
def test_a_mistake_is_placed_on_its_line_and_named(query, line, words, line_end):
    found = mistake(query.replace("\n", line_end))
    assert found.line == line and words in f"{found.fault}; {found.advice}"
    assert found.quoted == ("" if words == "empty" else query.split("\n")[line - 1].strip())


def test_the_lines_that_are_offered_mend_the_query():
    query = "SELECT * {\n  # cito:cites\n  ?w a bg:Publication ; schema:name 'foaf:name' }"
    found = mistake(query)
    assert found.to_add == ("PREFIX bg: <https://w3id.org/bibgraph/terms#>", "PREFIX schema: <https://schema.org/>")
    assert list(Store().query("\n".join([*found.to_add, query]))) == []
    assert pickle.loads(pickle.dumps(InvalidQuery(found))).mistake == found


def test_only_an_iri_with_the_other_scheme_gets_a_hint():
    (hint,) = hints("PREFIX s: <http://schema.org/> ASK {}", PREFIXES)
    assert "writes https://schema.org/" in hint
    assert hints("PREFIX s: <https://schema.org/> ASK { ?s ?p '<http://schema.org/>' }", PREFIXES) == ()


@pytest.mark.process
def test_the_command_line_gives_the_line_to_add_and_the_hint():
    failed = run("query", "SELECT * {\n\n?w a bg:Publication }", "-d", ROOT / "output")
    assert "line 3: the prefix bg: is not declared, in `?w a bg:Publication }`" in failed.stderr
    assert failed.returncode == 2 and "PREFIX bg: <https://w3id.org/bibgraph/terms#>" in failed.stderr
    empty = run("query", "SELECT * { ?w <http://schema.org/name> ?n }", "-d", ROOT / "output")
    assert "writes https://schema.org/" in empty.stderr
