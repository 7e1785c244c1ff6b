"""What lies among a library's records and must not be published."""

import io
import zipfile

import openpyxl
import pytest
import xlwt
from openpyxl.worksheet.filters import AutoFilter, FilterColumn, Filters
from openpyxl.worksheet.table import Table

from benchmarks.workbooks import ods_of, ods_row
from bibgraph.errors import InputError
from bibgraph.model.text import without_emails
from bibgraph.sources.files.inputs import Inputs
from tests.sources.formats.reading import outcomes_of, work, works
from tests.support import crossref, openalex, snapshot

EMAILS = [
    "ada.mailbox@example.org",
    "ADA.MAILBOX@EXAMPLE.ORG",
    "mailto:mailbox@example.org",
    "mailbox @ example.org",
    "mailbox＠example.org",
    "{ada,mailbox}@example.org",
    "ada.mailbox(at)example.org",
    "mailbox [at] example [dot] org",
    "mailbox{AT}example(dot)ac(dot)uk",
    "ada dot mailbox at example dot ac dot uk",
    "mailbox AT example DOT org",
    "mailbox_at_example.org",
    "ada.mailbox at example.org",
    "e-mail: mailbox at example.org",
    "mailbox (arroba) example.es",
]


@pytest.mark.parametrize("address", EMAILS)
def test_an_address_goes_however_it_is_spelt(address):
    text = f"Kites ({address}) fly"
    read = work(crossref(title=[text], author=[{"family": "Tester", "affiliation": [{"name": text}]}]))
    assert (read.title, read.contributors[0].affiliations[0].name) == ("Kites fly", "Kites fly")


@pytest.mark.parametrize(
    "text",
    [
        "Fe3O4@SiO2.The shell",
        "Emission at quantum dot in silicon",
        "Data available at example.org",
        "LOOKING AT AMAZON.COM",
        "Prices @ Amazon.com",
        "Follow @kite.flyers",
        "mAP@0.5 of 3",
    ],
)
def test_what_only_looks_like_an_address_stays(text):
    assert without_emails(text) == text


def test_no_field_of_any_format_lets_an_address_through(publish, tmp_path):
    text, link = "Kites, mailbox@example.org", "https://x.example/?to=mailbox%40example.org"
    files = {
        "a.csv": f'Title,Journal,Publisher,Keywords,URL,Volume\n"A {text}","{text}","{text}",mailbox(at)x.org,{link},1',
        "a.ris": f"TY  - JOUR\nTI  - B {text}\nAB  - {text}\nPB  - {text}\nER  - \n",
        "a.bib": f"@article{{a, title = {{C {text}}}, journal = {{{text}}}}}",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    funder, cited = {"name": text, "award": [text]}, {"key": "1", "unstructured": text, "article-title": text}
    records = [
        crossref(abstract=text, funder=[funder], reference=[cited], link=[{"URL": link}], ISSN=[text]),
        openalex(title=f"D {text}", keywords=[{"display_name": "mailbox@example.org"}]),
        {"contact": "mailbox@example.org"},
    ]
    built = publish(*(tmp_path / name for name in files), *records, abstracts=True)
    assert [name for name, content in snapshot(built.folder).items() if b"mailbox" in content] == []
    assert (built.result.works, built.result.violations) == (5, 0)


ROWS = [["Title", "Volume", "Year"], ["Kites", "7", "2021"], ["Secret", "8", "2021"], ["Tails", "9", "2021"]]


def xlsx_hiding(filter=None):
    book, out = openpyxl.Workbook(), io.BytesIO()
    sheet = book.active
    sheet.title = "Works"
    for row in ROWS:
        sheet.append(row)
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True
    chosen = [FilterColumn(0, filters=Filters(filter=["Kites", "Tails"]))] if filter else []
    if filter == "table":
        sheet.add_table(Table(displayName="Works", ref="A1:C4", autoFilter=AutoFilter("A1:C4", chosen)))
    else:
        sheet.auto_filter = AutoFilter("A1:C4", chosen)
    book.save(out)
    return out.getvalue()


def xls_hiding(filter=None):
    book, out = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Works")
    for number, row in enumerate(ROWS):
        for place, cell in enumerate(row):
            sheet.write(number, place, cell)
    sheet.row(2).hidden = sheet.col(1).hidden = True
    book.save(out)
    # xlwt writes no filter, so the sheet's GRIDSET record becomes a FILTERMODE.
    return out.getvalue().replace(b"\x82\0\2\0\1\0", b"\x9b\0\2\0\1\0") if filter else out.getvalue()


def ods_hiding(filter=None):
    rows = list(map(ods_row, ROWS))
    rows[2] = rows[2].replace("-row>", f'-row table:visibility="{"filter" if filter else "collapse"}">', 1)
    columns = '<table:table-column/><table:table-column table:visibility="collapse"/>'
    return ods_of(f'<table:table table:name="Works">{columns}{"".join(rows)}</table:table>')


@pytest.mark.parametrize("workbook", [xlsx_hiding, xls_hiding, ods_hiding])
def test_hidden_rows_and_columns_are_left_out_and_reported(publish, tmp_path, workbook):
    assert [(found.title, found.volume) for found in works(workbook())] == [("Kites", None), ("Tails", None)]
    (tmp_path / "list").write_bytes(workbook())
    said = [p["message"].partition(";")[0] for p in publish(tmp_path / "list").problems if p["kind"] == "hidden-cells"]
    assert said == ["left out: 1 hidden row, from row 3", "left out: 1 hidden column, from column 2"]


@pytest.mark.parametrize(
    ("workbook", "filter"), [(xlsx_hiding, "sheet"), (xlsx_hiding, "table"), (xls_hiding, True), (ods_hiding, True)]
)
def test_a_filter_that_hides_rows_stops_the_build(workbook, filter):
    with pytest.raises(
        InputError, match=r"sheet Works has a filter( on A1:C4)?, which leaves 1 row hidden, from row 3"
    ):
        works(workbook(filter))


def folder_with(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(f"Title,Year\n{name},2021\n")
    return folder


def test_backups_and_copies_are_passed_over(tmp_path):
    copies = ["list.csv.bak", "list.csv~", "#list.csv#", "list.csv.2021-03-04", "list.bak.csv", "gone.csv.orig"]
    copies += ["list - Copy.csv", "list - Copy (2).csv", "list copy 2.csv", "list (copy).csv", "Copy of list.csv"]
    copies += ["list - Kopie.csv", "list - コピー.csv", "list (Bo's conflicted copy 2021-03-04).csv", "backup/list.csv"]
    copies += ["in - Copy/a.csv"]
    kept = ["Copy of other.csv", "in/a.csv", "list (1).csv", "list-2021.csv", "list.csv", "microscopy.csv"]
    assert sorted(found.work.title for found in outcomes_of(folder_with(tmp_path, *copies, *kept))) == kept
    named = Inputs([tmp_path / "list.csv", tmp_path / "list.csv.bak"], [])
    assert ([file.name for file in named.files], named.skipped) == (["list.csv"], {"list.csv.bak": "a backup or copy"})


def test_a_copy_that_cannot_be_passed_over_stops_the_build(tmp_path):
    with pytest.raises(InputError, match=r"list_old\.csv looks like an older copy"):
        outcomes_of(folder_with(tmp_path, "list.csv", "list_old.csv"))
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name in ("list - Copy.csv", "list.csv"):
            archive.writestr(name, "Title\nKites\n")
    with pytest.raises(InputError, match=r"list - Copy\.csv is a copy"):
        works(out.getvalue())


@pytest.mark.parametrize(
    "staff",
    [
        "Name,Title,Department\nAda Tester,Senior Lecturer,Biology\nBo Sample,Professor of Physics,Physics\n",
        "Title,Surname,Year\nDr,Tester,2019\nProf. Dr.,Sample,2001\n",
        "Name,Title,Salary\nAda Tester,Keeper of Kites,52000\n",
        "Nom;Title\nAda Tester;Maître de conférences\n",
    ],
)
def test_a_staff_list_stops_the_build(staff):
    with pytest.raises(InputError, match="looks like a list of staff"):
        works(staff)


def test_works_that_are_called_like_posts_are_read():
    assert len(works("Title,Authors,Year\nProfessor,Ada Tester,2021\nKites,Bo Sample,2020\n")) == 2
    assert len(works("Name,Title,Department\nAda Tester,Teaching with kites,Biology\n")) == 1


@pytest.mark.parametrize("name", ["list.2021-03-04.csv", "list_20210304.csv", "list (2021-03-04).csv", "list_oud.csv"])
def test_a_dated_copy_beside_its_original_stops_the_build(tmp_path, name):
    with pytest.raises(InputError, match="looks like an older copy of"):
        outcomes_of(folder_with(tmp_path, "list.csv", name))


@pytest.mark.parametrize("heading", ["Last name", "Author"])
def test_a_staff_list_with_profiles_and_no_titles_stops_the_build(heading):
    with pytest.raises(InputError, match="looks like a list of staff"):
        works(f"{heading},Department,OpenAlex ID\nTester,Biology,A5000000001\nSample,Physics,\n")
    assert len(works(f"{heading},Department,OpenAlex ID\nTester,Biology,W5000000001\n")) == 1
