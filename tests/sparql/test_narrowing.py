from dataclasses import replace

import pyoxigraph
import pytest

import bibgraph
from bibgraph.config.tables import load_tables
from bibgraph.model.facets import BG
from bibgraph.sparql.collection import Collection
from bibgraph.sparql.evaluate import Answer
from bibgraph.sparql.narrowing import narrowing_of
from bibgraph.sparql.rewriting import with_scans
from bibgraph.sparql.run import opened
from bibgraph.sparql.stored import load_queries
from tests.sparql.collection import BO, FUND
from tests.sparql.linked import NAMESAKE, NARROWED, PAGE, UNIVERSITY, ask, numbers, rows
from tests.support import crossref, run, write_lines


@pytest.mark.parametrize(("values", "works"), NARROWED)
def test_a_parameter_leaves_the_works_that_fit(linked, values, works):
    assert numbers(linked, **values) == works
    assert sum(count for _, count in rows(linked, "by-year", **values)) == len(works)


def test_listing_few_works_gives_what_scanning_gives(linked):
    large = replace(linked, size=1000)
    assert [numbers(large, **values) for values, _ in NARROWED] == [works for _, works in NARROWED]


@pytest.mark.parametrize("values", [{"type": "journal-article"}, {"open": "no"}, {"funder": "none stated"}])
def test_leaving_the_other_works_out_gives_what_listing_the_works_gives(linked, values):
    assert narrowing_of(linked, values).left_out(linked)
    for name in ("by-type", "by-author", "coverage"):
        assert rows(linked, name, **values) == rows(replace(linked, size=1000), name, **values) != rows(linked, name)


def test_a_users_own_scan_gives_no_row_when_no_work_fits(linked):
    query = f"PREFIX bg: <{BG}> SELECT ?work {{\n# narrow ?work\n{{ SELECT * WHERE {{ ?work a bg:Publication }} }} }}"
    assert rows(linked, query, year=1999) == []


def test_a_marker_that_is_commented_out_stays_a_comment(linked):
    scan = "{ SELECT * WHERE { ?work bg:byPerson ?person } }"
    query = f"PREFIX bg: <{BG}> SELECT ?person {{\n%s\n{scan}\n# narrow ?work\n}} ORDER BY ?person"
    assert rows(linked, query % "## narrow ?work", open="no") == rows(linked, query % "", open="no") != []


def test_only_the_queries_about_one_work_cannot_be_narrowed():
    assert {name for name, query in load_queries().items() if not query.narrows} == {
        "work",
        "references",
        "describe-work",
    }


def test_the_matching_works_are_there_for_other_commands(linked):
    assert narrowing_of(linked, {"year": "2024"}).works(linked) == [
        "https://doi.org/10.5555/1",
        "https://doi.org/10.5555/3",
    ]
    assert not narrowing_of(linked, {"year": ""})


def test_a_users_query_opts_in_with_a_comment(linked):
    query = "SELECT (COUNT(*) AS ?n) {\n%s\n?person a <https://schema.org/Person> }"
    marked = query % "# narrow ?paper <https://schema.org/author> ?person"
    assert (rows(linked, marked), rows(linked, marked, year=2023), rows(linked, marked, year=1999)) == (
        [(9,)],
        [(2,)],
        [(0,)],
    )
    with pytest.raises(bibgraph.QueryError, match="has no parameter year"):
        rows(linked, query % 'FILTER("# narrow ?paper" != "")', year=2023)


def test_only_a_group_that_asks_for_many_works_is_scanned():
    query = "SELECT ?t {\n# narrow ?w\n?w x:p %s . OPTIONAL { ?w x:q ?t } }"
    assert with_scans(query % "?v").count("{ SELECT * WHERE { ?w x:") == 2
    assert with_scans(query % "<value>") == query % "<value>"


def test_no_rewriting_changes_an_answer(linked):
    for query in load_queries().values():
        if query.is_answerable:
            rewritten = with_scans(query.text)
            assert linked.ask(rewritten).content == linked.ask(query.text).content, query.name


def test_stored_queries_have_no_planner_hints():
    assert [name for name, query in load_queries().items() if "SELECT *" in query.text or "?order" in query.text] == []


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("by-type", {"yeer": 2024}, "by-type has no parameter yeer; it takes year, from, .*; did you mean year"),
        ("work", {"doi": "10.5555/1", "year": 2024}, "work has no parameter year"),
        ("by-type", {"year": "2020-2024"}, "for several years give from and until"),
        ("by-type", {"from": 2024, "until": 2020}, r"from \(2024\) is after until"),
        ("by-year", {"type": "book-chaptre"}, "the choices are .*dataset, .*did you mean book-chapter"),
        ("by-year", {"staff": "7100001"}, "personnel numbers are not published"),
        ("by-year", {"open": "maybe"}, "open must be yes, no or a status"),
        ("by-year", {"country": "Atlantis"}, "country must be a code such as SE"),
        ("by-year", {"license": "zzzz"}, "license zzzz is not in this collection, which has cc-by-nc"),
        ("by-year", {"unit": "Land"}, r"not one of the units; give one of: AIR \(Air Studies\); KUT"),
        ("by-year", {"unit": "Studies"}, "fits several"),
        ("by-year", {"staff": BO}, "is not on the staff list"),
        ("cross", {"rows": "unit", "columns": "yer"}, "yer is not a facet; the facets are year, type"),
        ("by-year", {"lacks": "x"}, "lacks must be one of title, doi"),
        ("by-year", {"person": "0000-0002-1825-0098"}, "valid checksum"),
        ("by-year", {"venue": "0028-0837"}, "valid checksum"),
        ("by-year", {"institution": "026vcq606"}, "026vcq606 is not in this collection"),
        ("by-year", {"institution": "Kite Hopsital"}, "not in this collection; the nearest: Kite Hospital"),
        ("by-year", {"institution": '> } " \\'}, "not in this collection"),
        ("by-year", {"institution": "KUT"}, "the nearest: Kite University of Technology"),
        ("by-year", {"funder": "Kite Hospital"}, "not in this collection"),
        ("by-year", {"person": "Bo Sample"}, f"fits several.*{NAMESAKE}.: 1 work; Bo Sample .{BO}.: 1 work"),
        ("by-year", {"department": "Fysics"}, "which has Mathématiques; Physics; did you mean Physics"),
        ("by-year", {"points": "two"}, "points must be a whole number"),
        ("by-field", {"field": "departement"}, "did you mean department"),
        ("lacking", {"fact": "lisence"}, "did you mean licence"),
        ("person-works", {"orcid": "Tester Z"}, "is not in this collection"),
        ("person-works", {"orcid": "Sample B"}, "fits several"),
        ("person-works", {"orcid": "Cy Other"}, "has no id here; the query name-works"),
    ],
)
def test_a_slip_names_its_cause(linked, name, values, message):
    with pytest.raises(bibgraph.QueryError, match=message):
        ask(linked, name, **values)


def test_namesakes_are_listed_with_their_counts(linked):
    with pytest.raises(bibgraph.QueryError, match=rf"\({NAMESAKE}\): 1 work; [^;]+\({BO}\): 1 work$"):
        ask(linked, "works", person="bo sample")


@pytest.mark.parametrize(
    ("name", "values", "note"),
    [
        (
            "by-year",
            {"institution": "Kite", "unit": "KUT"},
            f"is taken as Kite University of Technology ({UNIVERSITY})",
        ),
        ("by-year", {"funder": "Local Trust"}, "has no id here"),
        ("works", {"funder": FUND, "until": 1999}, "is in this collection, but nothing matches"),
        ("funder-works", {"funder": "10.13039/9"}, "https://doi.org/10.13039/9 is not in this collection"),
        ("cited-by", {"doi": "10.5555/1"}, "is in this collection, but nothing matches"),
        ("cited-by", {"doi": "10.5555/9"}, "is not in this collection"),
    ],
)
def test_a_note_says_how_a_name_was_taken_or_why_the_answer_is_empty(linked, name, values, note):
    (found,) = ask(linked, name, **values).notes
    assert note in found


@pytest.mark.parametrize(
    "address",
    ["doi.org/10.5555/1", PAGE + "1/", "http://localhost:8000/work/10.5555/1/index.html", "journals.example/one/"],
)
def test_a_work_is_found_by_any_of_its_addresses(linked, address):
    assert ask(linked, "work", doi=address).rows[0]["title"] == "Work 1"


def test_on_the_command_line_a_note_is_no_part_of_the_answer(linked_folder):
    done = run("query", "by-year", "-p", "institution=Kite", "-p", "from=2024", "-f", "csv", "-d", linked_folder)
    assert done.stdout.split() == ["year,works", "2024,2"] and "taken as Kite University" in done.stderr
    twice = run("query", "by-year", "-p", "year=2023", "-p", "year=2024", "-d", linked_folder)
    assert twice.returncode == 2 and "give year only once" in twice.stderr


@pytest.mark.parametrize("types", [["journal-article"], ["journal-article", "grant"]])
def test_a_year_finds_no_record_of_a_grant(tmp_path, types):
    records = [crossref(type, type=type, issued={"date-parts": [[2020]]}) for type in types]
    with opened(bibgraph.build(write_lines(tmp_path / "in.jsonl", records), tmp_path / "output").output) as here:
        assert narrowing_of(here, {"year": "2020"}).works(here) == ["https://doi.org/10.5555/journal-article"]


def test_an_own_field_in_our_namespace_finds_no_record_of_a_grant(tmp_path):
    (tmp_path / "fields.toml").write_text('[shelf]\nlabel = "Shelf"\nproperty = "bg:shelf"\n')
    (tmp_path / "in.csv").write_text("doi,title,type,shelf\n10.5555/a,Tides,book,A\n10.5555/b,Waves,grant,A\n")
    with opened(bibgraph.build(tmp_path / "in.csv", tmp_path / "output", mapping=tmp_path).output) as here:
        assert narrowing_of(here, {"shelf": "A"}).works(here) == ["https://doi.org/10.5555/a"]


def test_a_server_without_summaries_is_refused():
    store = pyoxigraph.Store()
    store.load(b"<x:work> a <https://w3id.org/bibgraph/terms#Publication> .", pyoxigraph.RdfFormat.TURTLE)

    def ask(text):
        return Answer(False, store.query(text).serialize(format=pyoxigraph.QueryResultsFormat.JSON))

    with pytest.raises(bibgraph.QueryError, match="no summaries"):
        rows(Collection(ask, load_tables(), None, is_remote=True), "by-type")
