"""Whose each authorship is, and in which unit."""

import pytest
from rdflib import URIRef

from bibgraph.link.staff.private_lists import read_private_lists
from tests.link.records import CARBERRY, OTHER, author, link, part
from tests.link.staff.college import ADA, HOME, LIST, NAME, UNITS, at_home, staff_names, units_of, whose, work
from tests.support import BASE, BG, SCHEMA, doi, openalex, registered, ror, run, values, write_lines

TWO = LIST + "7100002,Alan,Tester,CHEM\n"
WITH_ORCID = f"id,name,unit,orcid\n7100001,Ada Tester,PHYS,{CARBERRY}\n"


def test_a_name_matches_at_home_and_not_elsewhere_or_nowhere(college):
    elsewhere = author("Ada Tester", "Department of Physics, Other University")
    built = college(LIST, work("a", at_home("A. Tester")), work("b", elsewhere), work("c", author("Ada Tester")))
    assert [(whose(built, w), units_of(built, w)) for w in "abc"] == [(ADA, ["PHYS"]), (None, []), (None, [])]
    assert link(built, part("a", "affiliation-1")) == ["units", HOME]
    assert built.result.violations == 0


def test_co_authors_find_the_works_of_an_earlier_post_which_are_not_ours(college):
    team = [author(name) for name in ("Quillon Zarnecki", "Ysolde Brathwaite")]
    earlier = author("Ada Tester", "Other University")
    built = college(LIST, work("a", at_home("Ada Tester"), *team), work("b", earlier, *team))
    assert (whose(built, "b"), units_of(built, "b")) == (ADA, [])


def test_two_colleagues_on_a_work_with_no_affiliations_vouch_for_each_other(college):
    staff = LIST + "2,Bo,Prover,PHYS\n3,Cy,Checker,CHEM\n"
    built = college(staff, work("a", author("Ada Tester"), author("Bo Prover"), author("Cy Checker")))
    assert [units_of(built, "a", position) for position in (1, 2, 3)] == [["PHYS"], ["PHYS"], []]


def test_units_follow_the_date_then_the_byline_then_the_nearest_appointment(college):
    staff = f"id,name,unit,from,until,orcid\n1,Ada Tester,PHYS,2015,2018,{CARBERRY}\n1,Ada Tester,CHEM,2019-06,2022,"
    built = college(
        staff,
        work("a", at_home("Ada Tester", "Department of Chemistry"), year=2016),
        work("b", at_home("Ada Tester", "Faculty of Science"), year=2010),
        work("c", at_home("Ada Tester"), year=2024),
        work("d", author("Ada Tester", orcid=CARBERRY), year=2020),
        work("e", author("Ada Tester", orcid=CARBERRY), year=2010),
        work("f", at_home("Bo Other", "Department of Physics"), at_home("Cy Third")),
    )
    assert [units_of(built, w) for w in "abcdef"] == [["PHYS"], ["SCI"], ["CHEM"], ["CHEM"], [], ["PHYS"]]
    assert (units_of(built, "f", 2), whose(built, "e")) == (["EXU"], CARBERRY)


@pytest.mark.parametrize(
    ("start", "places", "ours"),
    [
        ("", {2014: "Other University", 2018: NAME}, [2016, 2020]),
        ("", {2010: NAME, 2014: "Other University", 2016: "Other University"}, [2012, 2020]),
        ("", {2014: "Department of Physics"}, [2012, 2014, 2016, 2020]),
        ("2013", {2014: "Other University", 2018: NAME}, [2014, 2016, 2020]),
    ],
)
def test_with_no_start_date_other_bylines_show_which_unplaced_works_are_from_another_post(college, start, places, ours):
    years = (2012, 2014, 2016, 2020)
    built = college(
        f"name,unit,from,orcid\nAda Tester,PHYS,{start},{CARBERRY}",
        *(work(f"placed{y}", author("Ada Tester", place, orcid=CARBERRY), year=y) for y, place in places.items()),
        *(work(year, author("Ada Tester", orcid=CARBERRY), year=year) for year in years),
    )
    assert [year for year in years if units_of(built, year)] == ours


@pytest.mark.parametrize(("orcid", "asked"), [("", ["Ada Tester"]), (CARBERRY, [])])
def test_a_whole_name_at_home_with_a_second_orcid_is_doubtful_unless_the_list_has_the_first(college, orcid, asked):
    def paper(number, orcid):
        person = {"id": f"https://openalex.org/A500000000{number}", "display_name": "Ada Tester", "orcid": orcid}
        return openalex(number, authorships=[{"author": person, "institutions": [{"ror": HOME, "display_name": NAME}]}])

    built = college(f"name,openalex,orcid\nAda Tester,A5000000001,{orcid}", paper(1, CARBERRY), paper(2, OTHER))
    assert [doubt.name for doubt in read_private_lists(built.folder).doubtful] == asked


def test_a_byline_that_fits_two_is_doubtful_unless_it_names_the_unit_of_one(college):
    records = work("a", at_home("A. Tester")), work("b", at_home("A. Tester", "Department of Physics"))
    built = college(TWO, *records, work("c", at_home("Ada Tester")))
    assert (whose(built, "a"), units_of(built, "a"), whose(built, "b")) == (None, ["EXU"], ADA)
    (doubt,) = read_private_lists(built.folder).doubtful
    assert (doubt.name, [one.member.reference for one in doubt.candidates]) == ("A. Tester", ["7100001", "7100002"])
    assert [(one.work, one.author) for one in doubt.works] == [(str(doi("a")), "A. Tester #1")]


@pytest.mark.parametrize(
    ("names", "matched"),
    [
        (["Ada B. Tester", "Ada C. Tester"], [None, None]),
        (["A. Tester", "Alan Tester"], [None, None]),
        (["A. Tester", "Ada Tester"], [ADA, ADA]),
    ],
)
def test_bylines_that_cannot_be_one_person_are_not_matched(college, names, matched):
    built = college(LIST, *(work(w, at_home(name)) for w, name in zip("ab", names, strict=True)))
    assert [whose(built, w) for w in "ab"] == matched


@pytest.mark.parametrize("units", [UNITS, UNITS.replace("Department of ", "")])
def test_a_namesake_in_another_department_or_faculty_is_doubtful_whether_that_is_listed_or_not(college, units):
    others = ["Department of Geology", "Geology Dept, Faculty of Science", "Department of Chemistry", "Faculty of Law"]
    own = ["Department of Physics", "Dept Appl Phys", "Faculty of Science", "Centre for Kites"]
    own += ["Department of Geology, Other University; Kite Lab", "Department of Geology and Department of Physics"]
    records = [work(f"w{n}", at_home("Ada Tester", unit)) for n, unit in enumerate(others + own)]
    built = college(LIST, *records, units=units)
    assert [whose(built, f"w{n}") for n in range(len(records))] == [None] * len(others) + [ADA] * len(own)
    (doubt,) = read_private_lists(built.folder).doubtful
    assert (len(doubt.works), doubt.candidates[0].reasons) == (4, ["the byline names another department or faculty"])


def test_a_namesake_in_another_department_casts_no_doubt_on_the_members_own_orcid(college):
    records = [work(w, at_home("Ada Tester", "Department of Geology", orcid=OTHER)) for w in "ab"]
    built = college(LIST, *records, work("c", at_home("Ada Tester", "Department of Physics", orcid=CARBERRY)))
    assert [whose(built, w) for w in "abc"] == [None, None, ADA]


def test_another_department_is_the_members_once_a_claim_or_co_authors_show_it(college):
    team = [author(name) for name in ("Quillon Zarnecki", "Ysolde Brathwaite")]
    records = [work(w, at_home("Ada Tester", "Department of Geology")) for w in "ab"]
    records += [work("c", at_home("Ada Tester"), *team), work("d", at_home("Ada Tester", "Faculty of Law"), *team)]
    built = college(LIST, *records, corrections="claim,10.5555/a,,Ada Tester,7100001")
    assert [whose(built, w) for w in "abcd"] == [ADA] * 4


@pytest.mark.lengthy
def test_a_spelling_that_was_claimed_work_by_work_does_not_return_for_its_works_from_elsewhere(college):
    elsewhere = author("Ada Tester", "Other University")
    alike = {"title": ["Measuring gusty coastal breezes"]}
    records = work("a", author("Ada Tester")) | alike, work("b", elsewhere, year=2001) | alike
    assert [len(doubt.works) for doubt in read_private_lists(college(LIST, *records).folder).doubtful] == [1]
    built = college(LIST, *records, corrections="claim,10.5555/a,,Ada Tester,7100001")
    assert (whose(built, "a"), whose(built, "b"), read_private_lists(built.folder).doubtful) == (ADA, None, [])


def test_a_claim_on_one_author_settles_that_the_others_are_not_that_person(college):
    record = work("a", at_home("Ada Tester"), at_home("A. Tester"))
    built = college(LIST, record, corrections="claim,10.5555/a,,A. Tester,7100001\nclaim,10.5555/a,,Ada Tester,7100001")
    assert (whose(built, "a", 1), whose(built, "a", 2), built.kinds) == (None, ADA, ["unmatched-correction"])
    assert read_private_lists(built.folder).doubtful == []


def test_one_person_is_never_two_authors_of_a_work(college):
    built = college(LIST, work("a", at_home("A. Tester"), at_home("Ada Tester")))
    assert (whose(built, "a", 1), whose(built, "a", 2)) == (None, ADA)


def test_a_listed_orcid_rules_out_a_namesake_who_has_another(college):
    built = college(WITH_ORCID, work("a", at_home("Ada Tester", orcid=OTHER)), work("b", at_home("Ada Tester")))
    assert (whose(built, "a"), whose(built, "b")) == (None, CARBERRY)


def test_an_id_on_a_byline_at_home_brings_its_other_works(college):
    records = work("a", at_home("Ada Tester", orcid=CARBERRY)), work("b", author("A. Tester", orcid=CARBERRY))
    built = college(LIST, *records)
    assert (whose(built, "b"), link(built, CARBERRY)[1:]) == (ADA, [ADA])
    assert "orcid" not in values(built.graph, doi("a"), BG.lacks)


def test_a_listed_profile_matches_under_any_name(college):
    byline = {"author": {"id": "https://openalex.org/A51", "display_name": "Ada Lovel"}, "raw_author_name": "Ada Lovel"}
    built = college("name,openalex\nAda Tester,A51", openalex(doi="10.5555/a", authorships=[byline]))
    assert (whose(built), link(built, "https://openalex.org/A51")[1:]) == (ADA, [ADA])
    assert (staff_names(built), built.result.violations) == (["Ada Tester"], 0)


def test_a_list_with_the_family_name_first_learns_that_from_the_bylines(college):
    built = college("name\nNagy Péter", work("a", at_home("Péter Nagy")), work("b", at_home("P. Nagy")))
    assert whose(built, "a") == whose(built, "b") == f"{BASE}person/staff/nagy-peter/#id"


def test_another_family_name_is_only_suggested_until_the_list_has_it(college):
    records = [work(w, at_home("Ada Lovel", "Department of Physics")) for w in "abcdef"]
    built = college(LIST, *records)
    assert (whose(built), [doubt.name for doubt in read_private_lists(built.folder).doubtful]) == (None, ["Ada Lovel"])
    assert whose(college("name,other names\nAda Tester,Lovel", *records)) == ADA


def test_another_name_in_chinese_script_is_a_whole_name(college):
    byline = {"family": "王", "given": "伟", "affiliation": [{"name": NAME}]}
    assert whose(college("name,other names\nAda Tester,王伟", work("a", byline))) == ADA


def test_scopus_and_web_of_science_exports_match(college, tmp_path):
    (tmp_path / "scopus.csv").write_text(
        "Authors,Author(s) ID,Title,Year,Source title,DOI,Affiliations,Authors with affiliations,Document Type,EID\n"
        '"Tester A.; Prover B.",57200000001; 57200000002,On kites,2021,Kites,10.5555/a,'
        f'"Dept. of Chemistry, {NAME}, UK; Other University, France",'
        f'"Tester A., Dept. of Chemistry, {NAME}, UK; Prover B., Other University, France",Article,2-s2.0-1\n'
    )
    (tmp_path / "wos.txt").write_text(
        "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Tester, A\n   Third, C\nAF Tester, Ada\n   Third, Cy\n"
        "TI On balloons\nSO BALLOONS\nC1 [Tester, Ada; Third, Cy] Univ Exampleton, Dept Chem, Exampleton, England.\n"
        "PY 2021\nDI 10.5555/b\nUT WOS:000000000000001\nER\n\nEF\n"
    )
    staff = "name,unit,scopus\nAda Tester,CHEM,\nBo Prover,PHYS,57200000002"
    built = college(staff, tmp_path / "scopus.csv", tmp_path / "wos.txt")
    assert (whose(built, "a"), whose(built, "b"), staff_names(built)) == (ADA, ADA, ["Ada Tester", "Bo Prover"])
    assert (units_of(built, "a", 2), units_of(built, "b", 2)) == ([], ["CHEM"])


def test_what_the_registry_puts_below_the_institution_is_at_home(college, tmp_path):
    dump = [registered(HOME, NAME), registered(ror(2), "Kite Observatory", parent=HOME)]
    registry = write_lines(tmp_path / "ror" / "ror.json", [dump])
    built = college(LIST, work("a", author("Ada Tester", ("Kite Observatory", ror(2)))), registry=registry)
    assert (whose(built), units_of(built)) == (ADA, ["PHYS"])


@pytest.mark.parametrize("value", ["7100001", "Ada Tester", '"Tester, Ada"', CARBERRY])
def test_a_claim_wins(college, value):
    built = college(WITH_ORCID, work("a", author("A. Lovel")), corrections=f"claim,10.5555/a,,A. Lovel,{value}")
    assert (link(built, part("a", "author-1")), units_of(built), built.kinds) == (["claim", CARBERRY], ["PHYS"], [])


@pytest.mark.parametrize("staff", [LIST, WITH_ORCID])
def test_a_rejection_wins_over_the_name_the_orcid_and_co_authors(college, staff):
    team = [author(name) for name in ("Quillon Zarnecki", "Ysolde Brathwaite")]
    records = [work(w, at_home("Ada Tester", orcid=CARBERRY), *team) for w in "ab"]
    built = college(staff, *records, corrections="reject,10.5555/b,,Ada Tester,7100001")
    assert [len(values(built.graph, doi(w), BG.byStaff)) for w in "ab"] == [1, 0]
    assert units_of(built, "b") == ["EXU"]


@pytest.mark.parametrize(("target", "matched"), [("staff:7100001", ADA), ("7100001", ADA), ("none", None)])
def test_a_row_of_the_authorities_settles_a_spelling(college, target, matched):
    records = work("a", at_home("A. Tester", "Department of Chemistry")), work("b", author("A. Tester"))
    built = college(TWO, *records, authorities=f"person,A. Tester,{target}")
    assert [whose(built, w) for w in "ab"] == [matched, matched]
    left = read_private_lists(built.folder)
    assert (left.doubtful, left.unmatched) == ([], [])


def test_a_row_of_the_authorities_can_put_a_string_in_a_unit(college):
    built = college(LIST, work("a", author("Bo Other", "Kite Lab")), authorities="organisation,Kite Lab,local:PHYS")
    assert units_of(built) == ["PHYS"]
    assert values(built.graph, URIRef(f"{BASE}org/local/phys/#id"), SCHEMA.name) == ["Department of Physics"]


@pytest.mark.parametrize(("unit", "expected"), [("Department of Physics", None), ("Department of Chemistry", ADA)])
def test_a_unit_settles_initials_only_if_no_namesake_is_in_it(college, unit, expected):
    built = college(
        LIST, work("a", at_home("A. Tester", "Department of Physics")), work("b", at_home("Alan Tester", unit))
    )
    assert whose(built) == expected


@pytest.mark.parametrize(
    ("text", "also_home", "name", "is_international"),
    [
        (f"Department of Physics, {NAME}", True, "University of Physics", False),
        ("Department of Physics", False, "University of Physics", False),
        (f"University of Physics, Oslo; {NAME}", True, "University of Physics", True),
        (f"Department of Physics, {NAME}, and CERN", True, "Organization for Nuclear Research", True),
        (f"{NAME}, Norway", False, NAME, True),
    ],
)
def test_an_institution_abroad_that_was_read_into_our_own_names_is_left_out(
    college, text, also_home, name, is_international
):
    institutions = [
        {"id": "I1", "ror": HOME, "display_name": NAME, "country_code": "SE"},
        {"id": "I9", "ror": ror(9), "display_name": name, "country_code": "NO"},
    ]
    affiliations = [
        {"raw_affiliation_string": NAME, "institution_ids": ["I1"]},
        {"raw_affiliation_string": text, "institution_ids": ["I9", "I1"] if also_home else ["I9"]},
    ]
    byline = {"raw_author_name": "Ada Tester", "institutions": institutions, "affiliations": affiliations}
    built = college(LIST, openalex(1, doi="10.5555/a", authorships=[byline]))
    assert built.graph.value(doi("a"), BG.isInternational).value is is_international
    assert ("mistaken-institution" in built.kinds) is not is_international


def test_a_move_to_another_unit_is_told_as_a_change_of_units(college, tmp_path):
    record = work("a", at_home("Ada Tester"))
    before = college(LIST, record, output=tmp_path / "before")
    after = college(LIST.replace("PHYS", "CHEM"), record)
    told = run("diff", before.folder, after.folder).stdout
    assert "units: " in told and "org/local/chem/#id" in told and "bg:" not in told
