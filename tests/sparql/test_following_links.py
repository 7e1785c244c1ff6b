"""One answer for a thing, whichever of its ids or names is asked; and the answers that once misled."""

import shutil

import pytest

import bibgraph
from bibgraph.sparql.cross_tables import grid_of
from bibgraph.sparql.run import opened
from bibgraph.sparql.stored import find_query
from tests.sparql.collection import ANN, BO, FUND, JOURNAL
from tests.sparql.linked import ABROAD, COUNCIL, FORMER, HOSPITAL, NAMESAKE, UNIVERSITY, WARD, ask, numbers, rows
from tests.support import ROOT, crossref, openalex, run, write_lines


@pytest.mark.parametrize("funder", [FUND, COUNCIL, "Example Council", "the council"])
def test_a_funder_has_the_same_works_under_each_id_and_name(linked, funder):
    awards = [row["award"] for row in ask(linked, "funder-works", funder=funder).rows]
    assert awards == ["Grant Agreement No. 801039", "1801039", "77, 801039; 78"]


def test_a_thing_that_is_only_a_name_has_all_the_works_that_give_it(linked):
    assert [row[-1] for row in rows(linked, "funder-works", funder="local trust")] == [None, "8010391"]
    assert numbers(linked, "institution-works", institution="Home Office") == "23"
    assert {row[0] for row in rows(linked, "institution-partners", ror="Home Office")} == {WARD, UNIVERSITY}


def test_each_thing_is_counted_once(linked):
    assert rows(linked, "funders") == [(COUNCIL, "Example Council", 3), ("", "Local Trust", 2)]
    assert {row[0] for row in rows(linked, "awards")} == {COUNCIL, ""}
    assert rows(linked, "by-venue") == [(JOURNAL, "Example Journal", 2)]
    assert [row[-1] for row in rows(linked, "works", year=2023)] == ["Example Journal"]
    places = {row[0]: row[2] for row in rows(linked, "by-institution")}
    assert places == {"": 2, UNIVERSITY: 3, HOSPITAL: 2, WARD: 1, ABROAD: 1}
    assert rows(linked, "by-country") == [("SE", 3, 1.666667), ("FR", 1, 0.333333)]
    assert rows(linked, "linked") == [("affiliations", 7, 5, 71), ("funders", 5, 3, 60), ("authors", 9, 6, 67)]


@pytest.mark.parametrize("ror", [UNIVERSITY, FORMER, "Kite"])
def test_an_institutions_units_are_its_own_and_not_its_partners(linked, ror):
    assert numbers(linked, "institution-works", ror=ror) == "123"
    assert rows(linked, "institution-partners", ror=ror) == [(ABROAD, "Université Étrangère", 1)]
    assert rows(linked, "partner-countries", ror=ror) == [("FR", 1)]


def test_a_person_has_the_mentions_that_lead_to_them_and_their_commonest_spelling(linked):
    assert rows(linked, "by-author")[0] == (ANN, "Ann Tester", 4, ANN)
    assert rows(linked, "by-author-name")[:2] == [("Ann Tester", 3), ("Cy Other", 3)]
    assert numbers(linked, "person-works", person=ANN) == "1234"
    assert [(row[1], row[2]) for row in rows(linked, "co-authors", orcid=ANN)] == [("", 3), (NAMESAKE, 1), (BO, 1)]
    assert numbers(linked, "name-works", name="cy other") == "123"


def test_the_h_index_counts_tied_works(linked):
    assert rows(linked, "person-citations", orcid=ANN) == [("Crossref", 3, 9, 5, 2)]


@pytest.mark.parametrize("grant", ["801039", "No. 801039", "grant agreement no 801039"])
def test_a_grant_number_is_found_in_padding_and_in_a_list_but_not_in_a_longer_number(linked, grant):
    assert numbers(linked, "grant-works", grant=grant) == "12"


def test_what_works_lack_is_what_coverage_leaves(linked):
    covered = {fact: works for fact, works, _ in rows(linked, "coverage")}
    facts = {"licence": "licence", "orcid": "an ORCID", "linked-affiliation": "a ROR id", "funder": "a funder"}
    lacking = {fact: numbers(linked, "lacking", fact=fact) for fact in facts}
    assert lacking == {"licence": "234", "orcid": "", "linked-affiliation": "4", "funder": "4"}
    assert all(len(lacking[fact]) + covered[row] == 4 for fact, row in facts.items())


def test_output_by_an_own_field(linked):
    assert rows(linked, "by-field", field="Department") == [("Physics", 2), ("none stated", 2), ("Mathématiques", 1)]


def test_a_licence_is_one_licence_in_any_spelling_and_an_access_right_is_none(tmp_path):
    sheet = tmp_path / "in.csv"
    sheet.write_text(
        "DOI,Title,License\n10.5555/c,C,CC BY 4.0\n10.5555/d,D,http://purl.org/coar/access_right/c_abf2\n"
        "10.5555/e,E,info:eu-repo/semantics/closedAccess\n10.5555/f,F,Creative Commons Attribution-NonCommercial 4.0\n"
    )
    records = [
        crossref("a", license=[{"URL": "http://creativecommons.org/licenses/by/3.0/"}]),
        openalex(1, primary_location={"license": "cc-by"}),
        crossref("g", license=[{"URL": "http://purl.org/eprint/accessRights/OpenAccess"}]),
    ]
    output = bibgraph.build([sheet, write_lines(tmp_path / "in.jsonl", records)], tmp_path / "out", jobs=1).output
    assert "coar" not in (output / "works.ttl").read_text()
    with opened(output) as found:
        assert rows(found, "licenses") == [("cc-by", 3), ("none stated", 3), ("cc-by-nc", 1)]
        assert ("licence", 4, 57) in rows(found, "coverage")
        assert rows(found, "open-access") == [("open", 5), ("closed", 1), ("not stated", 1)]


@pytest.mark.parametrize(
    ("title", "whole"), [("Kite:", "Kite: a scheduler"), ("Kite?", "Kite? a scheduler"), ("On a scheduler",) * 2]
)
def test_a_title_is_shown_with_its_subtitle(publish, title, whole):
    with opened(publish(crossref(title=[title], subtitle=["a scheduler"])).folder) as found:
        assert ask(found, "works").rows[0]["title"] == ask(found, "work", doi="10.5555/a").rows[0]["title"] == whole


def test_a_relative_iri_is_relative_to_the_base(linked):
    assert rows(linked, "SELECT ?name { <venue/issn/0028-0836/#id> <https://schema.org/name> ?name }") == [
        ("Example Journal",)
    ]


def test_predictions_are_counted_by_route_and_institution_with_their_status(examples):
    asked, status = {"label": "empirical", "predictor": "gemma"}, "machine_predicted_unvalidated"
    with opened(examples.folder) as found:
        assert rows(found, "prediction-by-route", **asked) == [("ca_aff", "genre", "gemma", status, 1)]
        (row,) = rows(found, "prediction-by-institution", **asked)
        assert row[:5] == ("University of Toronto", "genre", "gemma", status, 1)


def test_a_publication_of_the_first_release_can_be_narrowed(tmp_path):
    stored = next((ROOT / "tests/promise/fixtures").rglob("works.ttl")).parent
    with opened(shutil.copytree(stored, tmp_path / "output")) as found:
        years = {year: works for year, works in rows(found, "by-year") if year}
        assert years and all(rows(found, "by-year", year=year) == [(year, works)] for year, works in years.items())


def test_units_and_staff_have_whole_and_fractional_counts(linked):
    # Ann is one of three authors of work 1, and one of two of the others. Her two units split her share.
    units = [(row["name"], row["works"], row["fractional"]) for row in ask(linked, "by-unit").rows]
    assert units == [
        ("Air Studies", 4, 0.916667),
        ("Kite University of Technology", 4, 2.166667),
        ("Sea Studies", 4, 0.916667),
    ]
    assert rows(linked, "by-staff") == [(ANN, "Ann Tester", 4, 1.833333)]
    assert [row[1::2] + row[4:] for row in rows(linked, "unit-collaboration")] == [("Air Studies", "Sea Studies", 4)]


def test_an_authorship_has_its_staff_member_units_and_country(linked):
    first = ask(linked, "authorships", year=2023).rows[0]
    assert list(first.values())[3:12] == [
        1,
        "ANN TESTER",
        ANN,
        "Ann Tester",
        "Air Studies; Sea Studies",
        "Kite Ward",
        "SE",
        "",
        0.5,
    ]


def test_the_totals_of_a_cross_table_count_each_work_once(linked):
    headings, lines = grid_of(linked, find_query("cross"), {"rows": "country", "columns": "year"}).table()
    assert headings == ["Country", "2020", "2023", "2024", "Total"]
    assert lines == [["Sweden", 0, 1, 2, 3], ["France", 0, 0, 1, 1], ["Not stated", 1, 0, 0, 1], ["Total", 1, 1, 2, 4]]


def test_a_facet_of_the_institution_says_so_where_the_build_had_none(collection):
    with pytest.raises(bibgraph.QueryError, match="ours needs to know your institution"):
        bibgraph.query("by-year", collection, parameters={"ours": "yes"})


def test_names_that_differ_only_in_case_are_counted_under_the_commonest(tmp_path):
    families = ["MCDONALD", "MCDONALD", "McDonald", "McDonald", "Mcdonald"]
    records = [crossref(str(n), author=[{"given": "A", "family": family}]) for n, family in enumerate(families)]
    output = bibgraph.build(write_lines(tmp_path / "in.jsonl", records), tmp_path / "output").output
    with opened(output) as collection:
        assert rows(collection, "by-author-name") == [("A McDonald", 5)]
        assert [row[2] for row in rows(collection, "name-works", name="mcdonald")] == [f"A {one}" for one in families]


def test_asking_for_ones_own_institution_points_to_unit_and_ours(linked):
    def points_on(name, **values):
        return any("give unit=KUT or ours=yes" in note for note in ask(linked, name, **values).notes)

    assert points_on("totals", institution=UNIVERSITY) and points_on("institution-works", ror=UNIVERSITY)
    assert not points_on("totals", unit="KUT") and not points_on("totals", institution=UNIVERSITY, unit="AIR")
    assert not points_on("totals", institution="Université Étrangère")


def test_the_overview_says_why_cited_ids_are_not_among_its_references(publish):
    as_ids = publish(openalex(1, referenced_works=["https://openalex.org/W9"])).folder
    done = run("query", "overview", "-d", as_ids, "-f", "csv")
    assert {"references,0", "citation links,1"} <= set(done.stdout.splitlines()) and "only the ids" in done.stderr


def test_a_build_prints_the_shares_that_the_query_gives(tmp_path):
    authors = [{"family": "Tester", "ORCID": ANN}, {"family": "Sample", "ORCID": BO}, {"family": "Other"}]
    records = write_lines(tmp_path / "in.jsonl", [crossref("a", author=authors)])
    assert "2 of 3 authors (67%)" in run("build", records, "-o", tmp_path / "output").stderr
    assert "authors,3,2,67" in run("query", "linked", "-d", tmp_path / "output", "-f", "csv").stdout
