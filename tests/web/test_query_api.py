"""What the forms, the editor and programs get beside an answer: pages of it, suggestions, and its description."""

import re

import jsonschema
import pytest
from openapi_spec_validator import validate

from tests.web.hosts import ORCID, text_of

pytestmark = pytest.mark.process

DIGITS = "{ 0 1 2 3 4 5 6 7 8 9 }"
THOUSAND = (
    f"SELECT ?n {{ VALUES ?a {DIGITS} VALUES ?b {DIGITS} VALUES ?c {DIGITS} BIND(?c * 100 + ?b * 10 + ?a AS ?n) }}"
)


def cells(reply):
    return re.findall(r"<td[^>]*>(.*?)</td>", reply.text)


def test_sorting_covers_every_row_and_not_only_the_page(server):
    reply = server.get("sparql", "text/html", query=THOUSAND, _sort="-n", _page=2)
    assert cells(reply) == [str(n) for n in range(899, 799, -1)]
    assert cells(server.get("sparql", "text/html", query=THOUSAND, _sort="n", _page=99))[-1] == "999"


def test_text_sorts_whatever_its_case_and_gaps_come_last(server):
    query = 'SELECT ?t { VALUES ?t { UNDEF "Zed" "émile" "Abe" } }'
    assert cells(server.get("sparql", "text/html", query=query, _sort="t")) == ["Abe", "émile", "Zed", ""]
    assert cells(server.get("sparql", "text/html", query=query, _sort="-t")) == ["Zed", "émile", "Abe", ""]


@pytest.mark.parametrize(("view", "words"), [({"_sort": "x"}, "no column x"), ({"_page": "0"}, "whole number")])
def test_a_view_that_does_not_exist_is_refused(server, view, words):
    reply = server.get("api/by-year", "text/html", **view)
    assert reply.status_code == 400 and words in text_of(reply.text)


def test_programs_get_the_line_to_add_and_the_hint(server):
    assert "PREFIX schema: <https://schema.org/>" in server.ask("ASK { ?w schema:name ?n }").text
    assert "writes https://schema.org/" in server.ask("ASK { ?w <http://schema.org/name> ?n }").headers["bibgraph-note"]
    empty = "PREFIX s: <https://schema.org/> SELECT * { ?w a s:Book ; s:title ?t ; s:name 'none' }"
    notes = server.ask(empty).headers["bibgraph-note"]
    assert "never uses schema:title; try schema:name" in notes and "never uses schema:name" not in notes


@pytest.mark.parametrize(
    ("parameter", "typed", "value"),
    [
        ("orcid", "carb jos", "Josiah Carberry"),
        ("institution", "BROWN", "Brown"),
        ("funder", "national sci", "National Science Foundation"),
        ("venue", "psychoc", "Journal of Psychoceramics"),
        ("doi", "cold pot", "10.5555/withdrawn"),
        ("type", "journal art", "journal-article"),
    ],
)
def test_a_name_is_suggested_from_the_starts_of_its_words(server, parameter, typed, value):
    assert server.get("suggestions", parameter=parameter, typed=typed).json()[0]["value"] == value


def test_every_suggestion_that_comes_first_finds_works(server):
    for name in ("institution", "funder", "person", "venue", "topic"):
        offer = server.get("suggestions", parameter=name).json()[0]
        assert server.get("api/works", **{name: offer["value"]}).json()["results"]["bindings"], offer
    label = server.get("suggestions", parameter="label").json()[0]["value"]
    assert server.get("api/prediction-works", label=label).json()["results"]["bindings"]


def test_openapi_is_valid_and_its_columns_are_those_of_the_answers(server):
    document = server.get("openapi.json").json()
    validate(document)
    for path, item in document["paths"].items():
        assert all(parameter.get("description") for parameter in item["get"]["parameters"]), path
    operation = document["paths"]["/api/person-works"]["get"]
    schema = operation["responses"]["200"]["content"]["application/sparql-results+json"]["schema"]
    answer = server.get("api/person-works", orcid=ORCID).json()
    jsonschema.validate(answer, schema | {"components": document["components"]})
    columns = schema["properties"]["results"]["properties"]["bindings"]["items"]["properties"]
    assert list(columns) == answer["head"]["vars"] and all(column["description"] for column in columns.values())
