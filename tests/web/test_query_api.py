"""What the forms, the editor and programs get beside an answer: pages of it, suggestions, and its description."""

import codecs
import io
import re
from html import unescape

import jsonschema
import openpyxl
import pytest
from openapi_spec_validator import validate

from tests.web.hosts import ORCID, links_of, text_of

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


@pytest.mark.parametrize("prefix", ["rdf", "rdfs", "owl"])
def test_a_standard_prefix_comes_with_its_line(server, prefix):
    assert (
        f"add this line at the top: PREFIX {prefix}: <http://www.w3.org/"
        in server.ask(f"ASK {{ ?a {prefix}:b ?c }}").text
    )


def test_a_predicted_label_is_suggested(server):
    label = server.get("suggestions", parameter="label").json()[0]["value"]
    assert server.get("api/prediction-works", label=label).json()["results"]["bindings"]


@pytest.mark.parametrize(
    ("query", "name", "value"),
    [("search", "text", "pots"), ("grant-works", "grant", "AB-123"), ("name-works", "name", "Zoë Weißberg")],
)
def test_spaces_around_a_value_change_nothing(server, query, name, value):
    plain, spaced = (server.get(f"api/{query}", **{name: given}).json() for given in (value, f" {value} "))
    assert plain == spaced and plain["results"]["bindings"]


def test_a_page_offers_downloads_that_excel_reads_and_programs_get_no_mark(server):
    page = server.get("api/name-works", "text/html", name="Weißberg").text
    workbook, csv = (server.get("api/" + link) for link in links_of(page) if re.search("format=(csv|xlsx)", link))
    for_programs = server.get("api/name-works", name="Weißberg", format="csv").content
    assert csv.content == codecs.BOM_UTF8 + for_programs and for_programs.startswith(b"title,")
    assert workbook.headers["content-disposition"] == 'attachment; filename="name-works.xlsx"'
    rows = list(openpyxl.load_workbook(io.BytesIO(workbook.content)).active.values)
    assert ",".join(rows[0]).encode() == for_programs.splitlines()[0] and 1999 in rows[1]


@pytest.mark.parametrize(
    ("query", "values"),
    [("by-year", {"person": "Josiah Carberry", "until": 2000}), ("name-works", {"name": "Carberry J"})],
)
def test_the_editor_opens_with_the_values_of_the_form(server, query, values):
    page = server.get(f"api/{query}", "text/html", **values).text
    editor = server.get(next(link for link in links_of(page) if "sparql?" in link).removeprefix("../"), "text/html")
    text = unescape(re.search(r"(?s)<textarea[^>]*>(.*)</textarea>", editor.text)[1])
    answer = server.get(f"api/{query}", **values).json()
    assert server.ask(text).json() == answer and answer["results"]["bindings"]


def test_without_a_staff_list_nothing_asks_for_one(server):
    offered = set(re.findall(r'(?:name|value)="([a-z]+)"', server.get("api/cross", "text/html").text))
    assert {"country", "license", "versions"} <= offered and not {"unit", "staff", "ours", "corresponding"} & offered


def test_a_query_that_is_too_large_for_the_site_is_the_servers_alone(server, published):
    assert not (published.site / "query/authorships").exists()
    assert "This site does not answer them" in (published.site / "query/index.html").read_text(encoding="utf-8")
    assert "../api/authorships" in links_of(server.get("query/", "text/html").text)
    assert not cells(server.get("api/authorships", "text/html"))
    assert "Josiah Carberry" in cells(server.get("api/authorships", "text/html", year=1999))
    assert server.get("api/authorships").json()["results"]["bindings"]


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
