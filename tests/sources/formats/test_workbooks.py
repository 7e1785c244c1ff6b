import datetime
import io

import pytest
import xlwt

from benchmarks.workbooks import ods, ods_of, ods_row, xls
from bibgraph import limits
from bibgraph.errors import InputError
from tests.sources.formats.reading import outcomes, outcomes_of, works
from tests.sources.formats.test_sheets import CLEAN, HEADER, ROWS, with_part
from tests.support import shared

TEXTS = [[str(cell or "") for cell in row] for row in (HEADER, *ROWS)]
KITES = "<table:table-cell><text:p>Kites</text:p></table:table-cell>"


def sheet(header, *rows, repeated=1):
    below = "".join(f'<table:table-row table:number-rows-repeated="{repeated}">{row}</table:table-row>' for row in rows)
    return f"<table:table>{ods_row(header)}{below}</table:table>"


@pytest.mark.parametrize("content", [xls([HEADER, *ROWS]), ods(TEXTS)], ids=["xls", "ods"])
def test_a_workbook_gives_what_csv_gives_and_damage_is_refused(content, monkeypatch):
    assert works(content) == works(content, name="misnamed.xlsx") == works(CLEAN)
    with pytest.raises(InputError, match="damaged"):
        outcomes(content[:900], "in.xls")
    monkeypatch.setattr(limits, "SHEET_CELLS", 10)
    with pytest.raises(InputError, match="10 cells"):
        outcomes(content)


def test_xls_gives_a_date_as_shown_and_hides_a_hidden_sheet(monkeypatch):
    book = xlwt.Workbook()
    for title, shown in (("Kites", "mmm yyyy"), ("Tails", "d/m/yy"), ("Private", "yyyy")):
        page = book.add_sheet(title)
        page.visibility = title == "Private"
        page.write(0, 0, "Title"), page.write(0, 1, "Date"), page.write(1, 0, title)
        page.write(1, 1, datetime.date(2021, 3, 1), xlwt.easyxf(num_format_str=shown))
    book.save(out := io.BytesIO())
    assert [(w.title, w.issued) for w in works(out.getvalue())] == [("Kites", "2021-03"), ("Tails", "2021-03-01")]
    monkeypatch.setattr(limits, "WORKBOOK_PART_BYTES", 1000)
    with pytest.raises(InputError, match="larger than the limit"):
        outcomes(out.getvalue())


@pytest.mark.parametrize(
    ("shown", "date"),
    [
        ("Mar 21", "2021-03"),
        ("2021年3月", "2021-03"),
        ("2021", "2021"),
        ("3/1/21", "2021-03-01"),
        ("1 Mar", "2021-03-01"),
    ],
)
def test_ods_gives_a_date_as_shown(shown, date):
    cell = f'<table:table-cell office:value-type="date" office:date-value="2021-03-01"><text:p>{shown}</text:p>'
    assert works(ods_of(sheet(["Title", "Date"], f"{KITES}{cell}</table:table-cell>")))[0].issued == date


def test_ods_keeps_cells_in_place_and_leaves_out_comments_and_hidden_sheets():
    row = (
        "<table:table-cell><office:annotation><text:p>Private</text:p></office:annotation>"
        "<text:p>Red<text:s/><text:span>kites</text:span> fly</text:p></table:table-cell>"
        '<table:covered-table-cell table:number-columns-repeated="2"/>'
        '<table:table-cell office:value-type="float" office:value="2021"><text:p>2,021.00</text:p></table:table-cell>'
        '<table:table-cell table:number-columns-repeated="99999"/>'
    )
    hidden = sheet(["Title"], KITES).replace("<table:table>", '<table:table table:style-name="h">')
    style = '<style:style style:name="h"><style:table-properties table:display="false"/></style:style>'
    empty = sheet([], "<table:table-cell/>", repeated=9_999_999)
    [work] = works(ods_of(sheet(["Title", "Volume", "Issue", "Year"], row) + hidden + empty, style))
    assert (work.title, work.volume, work.issued) == ("Red kites fly", None, "2021")


REFUSED = {
    "1,048,576 rows": ods_of(sheet(["Title"], KITES, repeated=2_000_000)),
    "16,384 columns": ods_of(sheet(["Title"], KITES.replace(">", ' table:number-columns-repeated="999999999">', 1))),
    "expands more than": ods_of(sheet(["Title"], KITES * 20, repeated=1_000_000)),
    "has a DTD": with_part(ods(TEXTS), "content.xml", lambda xml: b'<!DOCTYPE a [<!ENTITY b "c">]>' + xml),
}


@pytest.mark.parametrize("message", REFUSED)
def test_ods_past_a_limit_is_refused(message):
    with pytest.raises(InputError, match=message):
        outcomes(REFUSED[message], "in.ods")


def test_a_link_whose_formula_was_never_worked_out_is_no_doi():
    [found] = outcomes(xls([["Title", "Journal", "DOI", "DOI Link"], ["Kites", "Sample Letters", "", 0]]))
    assert (found.work.identifiers, found.reading.notes) == ((), [])


def test_name_is_the_title_only_where_nothing_else_names_the_work():
    assert works("Year,Author,Name\n2021,Ada Tester,Kites\n")[0].title == "Kites"
    assert works("Year,Author,Name,DOI\n2021,Ada Tester,Bo Sample,10.5555/a\n")[0].title is None


@pytest.mark.corpus
@pytest.mark.parametrize(("name", "count"), [("wos-savedrecs-small.xls", 18), ("wos-savedrecs-2021.xls", 145)])
def test_real_workbooks_give_all_their_records(name, count):
    assert sum(bool(found.work) for found in outcomes_of(shared("repositories", "sheets", name))) == count
