"""Reading the staff list and the units."""

from datetime import date

import openpyxl
import pytest
from rdflib import URIRef

import bibgraph
from bibgraph.config.project import Project, Source
from bibgraph.config.tables import load_tables
from bibgraph.link.staff import sheets
from tests.link.records import CARBERRY, author
from tests.link.staff.college import ADA, HOME, LIST, NAME, UNITS, at_home, staff_names, units_of, whose, work
from tests.support import BG, SCHEMA, graph_of, ror, run, snapshot, values, write_lines

RECORD = work("a", at_home("Ada Tester"))
HEADINGS = "id,name,unit,from,until,orcid\n"


@pytest.mark.parametrize(
    ("staff", "units", "message"),
    [
        (
            "1,Ada Tester,PHIS,,,",
            "",
            "staff.csv:2: PHIS is not the id or name of a unit in units.csv; add it there, .*CHEM.*; did you mean PHYS",
        ),
        ("1,Ada Tester,,,,0000-0002-1825-0098", "", "staff.csv:2: 0000-0002-1825-0098 is not an ORCID"),
        (f"1,Ada Tester,,,,{CARBERRY}\n2,Bo Other,,,,{CARBERRY}", "", "staff.csv:3: line 2 gives the same ORCID"),
        ("1,Ada Tester,,2020,2019,", "", r"staff.csv:2: the appointment ends \(2019\) before it starts"),
        ("1,Ada Tester,,01/02/2020,,", "", "staff.csv:2: 01/02/2020 could have the day or the month first"),
        ("1,Ada Tester,,2020-02-30,,", "", "staff.csv:2: 2020-02-30 is not a date"),
        ("1,,PHYS,,,", "", "staff.csv:2: the row has no name"),
        ("1,Ada Tester,,,,\n1,Bo Other,,,,", "", "staff.csv:3: line 2 has the same id and quite another name"),
        ("7.1E+06,Ada Tester,,,,", "", "staff.csv:2: a spreadsheet has rounded the id"),
        ("", "A,One,B,,\nB,Two,A,,", "units.csv:6: the parents lead in a circle: A → B → A"),
        ("", "A,One,NOWHERE,,", "units.csv:6: NOWHERE is not the id or name of a unit"),
        ("", "phys,Again,SCI,,", "units.csv:6: line 4 has the id phys too"),
        ("", "A,One,,,", "units.csv:6: the parent is empty, as on line 2"),
    ],
)
def test_a_bad_row_stops_the_build_and_leaves_the_publication(college, tmp_path, staff, units, message):
    before = snapshot(college(LIST, RECORD).folder)
    with pytest.raises(bibgraph.InputError, match=message):
        college(HEADINGS + staff, RECORD, units=UNITS + units)
    assert snapshot(tmp_path / "output") == before


def test_the_institution_must_be_known(college):
    with pytest.raises(bibgraph.InputError, match="a staff list needs its institution"):
        college(LIST, RECORD, units=None)
    with pytest.raises(bibgraph.InputError, match=r"units.csv:2: .* needs its ROR id"):
        college(LIST, RECORD, units=UNITS.replace(HOME, ""))
    with pytest.raises(bibgraph.InputError, match="but home is"):
        college(LIST, RECORD, home=ror(2))


@pytest.mark.parametrize(
    "text",
    [
        "May\n\nPersonalnr;Name;Vorname;Abteilung;Eintritt\n007;Tester;Ada;Department of Physics;25.03.2019",
        'Name,Dept,End date\n"Tester, Dr. Ada",phys,9999-12-31',
        "Full name\tUnit\tStart date\tORCID iD\nAda Tester\tPHYS\t2019\tn/a",
    ],
)
def test_a_list_is_read_as_a_personnel_office_writes_it(college, text):
    built = college(text, RECORD)
    assert (whose(built), units_of(built), staff_names(built)) == (ADA, ["PHYS"], ["Ada Tester"])


def test_a_workbook_is_read_with_the_rows_that_a_filter_hides(publish, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Employee No", "First name", "Surname", "Department", "Start date"])
    book.active.append([7100001, "Ada", "Tester", "Physics", date(2019, 3, 1)])
    book.active.row_dimensions[2].hidden = True
    book.save(tmp_path / "staff.xlsx")
    built = publish(work("a", author("Ada Tester", (NAME, HOME))), staff=tmp_path / "staff.xlsx", home=HOME)
    assert (whose(built), units_of(built)) == (ADA, ["Physics"])


def test_home_alone_is_one_unit_which_strings_name_as_other_records_do(publish):
    built = publish(work("a", author("Bo Other", (NAME, HOME))), work("b", at_home("Cy Third", "Lab 4")), home=HOME)
    assert units_of(built, "a") == units_of(built, "b") == [HOME.rpartition("/")[2]]
    assert values(built.graph, URIRef(HOME), BG.unitName) == [NAME]


def test_a_home_that_nothing_names_is_pointed_out(publish):
    assert any("institution's name is not known" in notice for notice in publish(RECORD, home=HOME).result.notices)


def test_to_graph_takes_the_sheets(tmp_path):
    (tmp_path / "staff.csv").write_text(LIST)
    (tmp_path / "units.csv").write_text(UNITS)
    graph = bibgraph.to_graph(RECORD, staff=tmp_path / "staff.csv", units=tmp_path / "units.csv")
    assert values(graph, URIRef(ADA), SCHEMA.memberOf, SCHEMA.parentOrganization, BG.unitId) == ["SCI"]


def test_a_project_finds_its_sheets_and_never_reads_them_as_records(tmp_path):
    run("init", cwd=tmp_path)
    write_lines(tmp_path / "records" / "a.jsonl", [RECORD])
    assert run("build", cwd=tmp_path).returncode == 0
    assert not list(graph_of(tmp_path / "output").subjects(BG.unitId))
    assert not (tmp_path / "output-private").exists()
    (tmp_path / "staff.csv").write_text("Title,Name,Year\nOn kites,Ada Tester,2020")
    (tmp_path / "units.csv").write_text(UNITS)
    for _ in range(2):
        assert "Published 1 work " in run("build", ".", cwd=tmp_path).stderr
    assert list(graph_of(tmp_path / "output").subjects(BG.staffOf)) == [URIRef(ADA)]


def test_the_next_build_notices_a_changed_list(college):
    for unit in ("CHEM", "CHEM", "PHYS", "PHYS"):
        built = college(f"{HEADINGS}1,Ada Tester,{unit},,2990,", RECORD)
        assert values(built.graph, URIRef(ADA), SCHEMA.memberOf, BG.unitId) == [unit]


@pytest.mark.parametrize(
    ("indexed", "year", "unit"), [("2019-06-30", 2010, "PHYS"), ("2019-07-01", 2010, "CHEM"), (None, 2018, "PHYS")]
)
def test_the_present_units_are_those_at_the_date_of_the_newest_record(college, indexed, year, unit):
    record = work("a", at_home("Ada Tester"), year=year) | {
        "indexed": {"date-time": indexed and f"{indexed}T12:00:00Z"}
    }
    built = college(f"{HEADINGS}1,Ada Tester,PHYS,,2019-06,\n1,Ada Tester,CHEM,2019-07,,", record)
    assert values(built.graph, URIRef(ADA), SCHEMA.memberOf, BG.unitId) == [unit]


def test_a_harvest_gets_the_orcids_and_openalex_ids(tmp_path):
    (tmp_path / "staff.csv").write_text(f"name,orcid,openalex,scopus\nAda Tester,{CARBERRY},A51; A52,57200000001")
    project = Project(staff=str(tmp_path / "staff.csv"))
    found = sheets.ids_to_harvest(project, [Source(staff=True)])
    assert found == [CARBERRY, "https://openalex.org/A51", "https://openalex.org/A52"]


@pytest.mark.parametrize("shown", ["57190000001.0", "57,190,000,001", "57 190 000 001", "5.7190000001E+10"])
def test_a_scopus_id_is_read_in_any_number_format_that_keeps_its_digits(tmp_path, shown):
    (tmp_path / "staff.csv").write_text(f'name,scopus\nAda Tester,"{shown}"\n')
    roster = sheets.read_roster(tmp_path / "staff.csv", None, HOME, load_tables().name_words)
    assert roster.members[0].ids == ["person/scopus/57190000001/#id"]
