"""The report of an institution that has units."""

import csv
import html
import re
import shlex

import openpyxl
import pytest

from bibgraph.catalogue.lookup import Catalogue
from bibgraph.catalogue.making import catalogue_folder
from bibgraph.model.facets import FACETS
from bibgraph.publication.folder import Publication
from bibgraph.reports.page import scale
from bibgraph.system.progress import no_progress
from tests.support import crossref, ror, run

pytestmark = pytest.mark.process


@pytest.fixture
def report(university, tmp_path):
    def write(name, *parameters, flags=()):
        done = run("report", "-d", university, "-o", tmp_path / name, *(f"-p{p}" for p in parameters), *flags)
        assert done.returncode == 0, done.stderr
        return tmp_path / name

    return write


def text_of(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", page.read_text().partition("<body>")[2])).split())


def sheets_of(path):
    """Each sheet's rows below its headings, by their first cell."""
    return {
        sheet.title: {row[0]: row[1:] for row in sheet.iter_rows(min_row=int(sheet.freeze_panes[1:]), values_only=True)}
        for sheet in openpyxl.load_workbook(path)
    }


def test_it_opens_with_the_name_the_period_the_date_and_the_changes(report):
    text = text_of(report("r.html", "year=2022"))
    assert text.startswith("Kite University Research output, 2022 Data as of 8 May 2024 3 works")
    for tile in (
        "3 works each counted whole +50% from 2 in 2021",
        "2.3 fractional count our authors’ share of them +56% from 1.5 in 2021",
        "33% open access 1 of 3 works −17 points from 50% in 2021",
        "67% international 2 of 3 works +17 points from 50% in 2021",
        "50% with our corresponding author 1 of 2 works",
    ):
        assert tile in text
    assert "leaves out 1 preprint" in text and "For 1 work the records state no access" in text
    assert "bibgraph query" not in text.partition("Appendix A")[0]


@pytest.mark.parametrize(
    ("parameters", "works"), [((), 3), (("versions=all",), 4), (("ours=all",), 4), (("ours=no",), 1)]
)
def test_it_counts_our_works_once_unless_told(report, parameters, works):
    sheets = sheets_of(report("r.xlsx", "year=2022", *parameters))
    assert sheets["Totals"]["Works"][0] == len(sheets["Works"]) == works


def test_an_unfinished_year_is_marked_and_not_chosen_for_the_change(report):
    assert "the period is not complete" in text_of(report("r.html", "year=2024"))
    assert "+50% in 2022: 2 to 3" in text_of(report("r.html", "until=2022"))
    assert "−100% in 2023: 3 to 0" in text_of(report("r.html"))


def test_units_stand_side_by_side_whole_and_fractional(report):
    sheets = sheets_of(report("r.xlsx", "year=2022"))
    assert [(name, *row[:6]) for name, row in sheets["Units"].items()] == [
        ("Kite University", 3, pytest.approx(7 / 3), 2, 1.5, 1, 2),
        ('Arts "&" </style Crafts', 0, 0, 0, 0, 0, 0),
        ("Faculty of Science", 3, pytest.approx(7 / 3), 2, 1.5, 1, 2),
        ("Chemistry", 2, pytest.approx(2 / 3), 1, 1, 0, 2),
        ("Physics", 3, pytest.approx(5 / 3), 1, 0.5, 1, 2),
    ]
    assert sheets["Units by year"]["Chemistry"] == (1, 2)
    assert sheets["Partner countries"] == {"France": (2,)}


def test_each_table_equals_the_answer_of_the_command_that_it_names(report, university):
    workbook = openpyxl.load_workbook(report("r.xlsx", "from=2021", "until=2022", "unit=SCI"))
    for name in ("Works by year", "Works by type", "Open access", "Funders", "Partners", "Staff", "Units"):
        sheet = workbook[name]
        command = next(cell.value for cell in sheet["A"] if cell.value.startswith("From: "))
        done = run(*shlex.split(command)[2:], "-d", university, "-f", "csv")
        answered = sorted(int(row["works"]) for row in csv.DictReader(done.stdout.splitlines()))
        shown = sorted(cell.value for cell in sheet["B"] if isinstance(cell.value, int) and cell.value)
        assert shown == answered != [], name


def test_the_figures_are_those_that_the_site_counts(report, university):
    sheets = sheets_of(report("r.xlsx", "ours=all", "versions=all"))
    with Publication(university) as publication:
        catalogue = Catalogue(catalogue_folder(publication, no_progress))
    assert sheets["Totals"]["Works"][0] == catalogue.work_count() == 8
    assert sheets["Totals"]["Open access"][0] == catalogue.count("open", "true") == 4
    assert sheets["Totals"]["International"][0] == catalogue.count("international", "true") == 4
    assert {int(year): row[0] for year, row in sheets["Works by year"].items()} == catalogue.years(None)
    assert sorted(row[0] for row in sheets["Units"].values() if row[0]) == sorted(catalogue.counts("unit").values())
    catalogue.close()


def test_every_unit_at_once_gives_the_bytes_of_each_alone(report, tmp_path):
    report("all.html", "year=2022", flags=["--each-unit"])
    names = ["all-art~2f1.html", "all-che.html", "all-phy.html", "all-sci.html", "all.html"]
    assert sorted(path.name for path in tmp_path.iterdir()) == names
    assert (tmp_path / "all-che.html").read_bytes() == report("r.html", "year=2022", "unit=Chemistry").read_bytes()
    text = text_of(tmp_path / "all-che.html")
    assert text.startswith("Kite University Chemistry Research output, 2022") and "0.7 fractional count" in text
    assert "Physics 3 1.7" in text and "Crafts" not in text
    assert (tmp_path / "all-art~2f1.html").read_text().count("</style") == 1


def test_each_unit_needs_units(examples, tmp_path):
    done = run("report", "-d", examples.folder, "--each-unit", cwd=tmp_path)
    assert done.returncode == 2 and "build with --units" in done.stderr and not list(tmp_path.iterdir())


def test_every_link_leads_somewhere(report):
    page = report("r.html").read_text()
    links = set(re.findall('href="(.*?)"', page))
    assert {link for link in links if link[0] != "#"} == {
        *(f"https://doi.org/10.5555/{number}" for number in (1, 2, 3, 5, 8)),
        "https://openalex.org/W6",
    }
    assert all(f'id="{link[1:]}"' in page for link in links if link[0] == "#")


def test_the_list_of_works_can_be_left_out(report):
    assert "10.5555" not in report("r.html", flags=["--no-list"]).read_text()
    assert "Works" not in sheets_of(report("r.xlsx", flags=["--no-list"]))


@pytest.mark.parametrize(
    ("most", "marks"), [(0, [0, 1]), (3, [0, 1, 2, 3]), (19, [0, 10, 20]), (1986, [0, 1000, 2000])]
)
def test_a_scale_has_round_steps_and_holds_the_longest_bar(most, marks):
    assert list(scale(most)) == marks


@pytest.mark.parametrize("facet", [facet.parameter for facet in FACETS])
def test_none_stated_gives_the_works_that_a_query_gives(report, university, facet):
    parameters = ["ours=yes", "versions=once", f"{facet}=none stated"][facet == "ours" :]
    totals = run("query", "totals", "-d", university, "-f", "csv", *(f"-p{p}" for p in parameters)).stdout
    sheets = sheets_of(report("r.xlsx", f"{facet}=none stated"))
    assert f"works,{sheets['Totals']['Works'][0]}" in totals.splitlines()
    assert ("Units" in sheets) == (facet != "unit")


def test_a_unit_that_is_asked_for_as_an_institution_gets_a_note_on_unit(publish, tmp_path):
    (tmp_path / "units.csv").write_text(f"id,name,parent,ror\nKU,Kite University,,{ror(1)}\nPHY,Wind Physics,KU,\n")
    record = crossref("a", author=[{"family": "Tester", "affiliation": [{"name": "Wind Physics"}]}])
    folder = publish(record, units=tmp_path / "units.csv").folder
    assert "give unit=PHY or ours=yes" in run("query", "totals", "-d", folder, "-pinstitution=Wind Physics").stderr
