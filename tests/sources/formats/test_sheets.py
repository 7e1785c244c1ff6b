import datetime
import io
import zipfile

import openpyxl
import pytest

from bibgraph import limits
from bibgraph.config.tables import load_tables
from bibgraph.errors import InputError
from bibgraph.system.spreadsheets import csv_lines
from tests.sources.formats.reading import outcomes, warnings, work, works

HEADER = ["Title", "Authors", "Year", "Journal", "DOI"]
ROWS = [
    ["Kites – a café study", "Müller, Ada; Sample, Bo", 2021, "Sample Letters", "10.5555/a"],
    ["Tails", "Cy Mock", 1999, "Sample Letters", None],
]


def text(rows, separator=",", end="\n"):
    cells = [["" if cell is None else str(cell) for cell in row] for row in rows]
    return "".join(separator.join(f'"{c}"' if separator in c else c for c in row) + end for row in cells)


def workbook(*sheets, change=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(out := io.BytesIO())
    return out.getvalue()


def with_part(content, name, change):
    with (
        zipfile.ZipFile(io.BytesIO(content)) as old,
        zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return out.getvalue()


CLEAN = text([HEADER, *ROWS])
SAVED = {
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": text([HEADER, *ROWS], "\t", "\r\n").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "old mac line ends": text([HEADER, *ROWS], end="\r"),
    "semicolons": "sep=;\n" + text([HEADER, *ROWS], ";"),
    "title above": text([["Our papers, 2021"], ["Title"], [], HEADER, *ROWS]),
    "empty rows and columns": text(
        [[None] * 7, *([None, *row, None] for row in (HEADER, ROWS[0], [None] * 5, ROWS[1]))]
    ),
    "other headings": text([[" TITLE ", "author(s)", "publication_year", "journal", "doi"], *ROWS]),
    "columns reversed": text([row[::-1] for row in (HEADER, *ROWS)]),
    "private column": text([[*HEADER, "Mine"], *([*row, "dull"] for row in ROWS)]),
    "space after commas": CLEAN.replace(',"', ', "'),
    "workbook": workbook([["Our papers"], [], HEADER, *ROWS]),
    "workbook in two sheets": workbook([["Read me"]], [HEADER, ROWS[0]], [HEADER, ROWS[1]]),
}


@pytest.mark.parametrize("way", SAVED)
def test_however_a_sheet_is_saved_its_works_and_their_hashes_are_the_same(way):
    found = works(SAVED[way])
    assert [w.title for w in found] == ["Kites – a café study", "Tails"]
    assert found == works(CLEAN)


def test_a_cyrillic_code_page_is_not_read_as_latin():
    title = "Воздушные змеи и их поведение в ночное время при сильном ветре"
    assert work(f"Title;Year\n{title};2021\n".encode("cp1251")).title == title


def test_a_single_column_keeps_its_commas():
    assert work("Title\nKites, at night\n").title == "Kites, at night"
    assert [w.doi for w in works("DOI\n10.5555/a\n10.5555/b\n")] == ["10.5555/a", "10.5555/b"]


def test_quotes_hold_separators_line_ends_and_quotes():
    assert [w.title for w in works('Title,Year\n"A, ""b""\nc",2021\n"Kite" flies,2020\n5" tails,2019\n')] == [
        'A, "b" c',
        '"Kite" flies',
        '5" tails',
    ]


@pytest.mark.parametrize("last", ["Third", '"Third"'])
def test_an_unclosed_quote_costs_one_row(last):
    found = outcomes(f'Title,Year\nFirst,2020\n"Broken,2021\nSecond,2022\n{last},2023\n')
    assert [outcome.work and outcome.work.title for outcome in found] == ["First", None, "Second", "Third"]
    assert "closing quote" in found[1].error


def test_an_unquoted_separator_never_shifts_values_into_other_fields():
    [outcome] = outcomes("Title,Authors,Year\nKites, at night,Ada Tester,2021\n")
    assert outcome.work is None and "4 cells and the header 3" in outcome.error


def test_of_a_row_with_a_cell_too_many_both_sure_ends_are_kept():
    [outcome] = outcomes(
        "Title,DOI,Funding,Publisher,ISSN,Type\nKites,10.5555/a,A fund,More text,A press,0000-0019,Article\n"
    )
    found = outcome.work
    assert (found.title, found.doi, found.venue.issns, found.kind) == (
        "Kites",
        "10.5555/a",
        ("0000-0019",),
        "journal-article",
    )
    assert (found.publisher, found.funding, warnings(outcome)) == (None, (), ["uneven-row"])


def test_a_numbered_column_takes_the_cell_too_many():
    [outcome] = outcomes("Title,DOI,Funding Text 1,Publisher,ISSN\nKites,10.5555/a,Thanks,More,A press,0000-0019\n")
    assert (outcome.work.publisher, outcome.work.venue.issns, warnings(outcome)) == (
        "A press",
        ("0000-0019",),
        ["no-type"],
    )


def test_a_row_that_describes_no_work_is_counted():
    assert [bool(outcome.error) for outcome in outcomes("Title,Year\nKites,2021\n,2022\n")] == [False, True]


def test_unused_columns_are_named():
    [outcome] = outcomes("Title,Notes,Shelf,Empty,\nKites,dull,3,,stray\n")
    assert outcome.reading.unmapped == {"Notes", "Shelf", "column 5"}


def test_a_user_adds_an_alias_with_no_code(tmp_path):
    content = "Otsikko,Vuosi,Type\nLeijat,2021,juttu\n"
    with pytest.raises(InputError, match=r"list\.csv: .*Otsikko, Vuosi.*columns\.toml"):
        outcomes(content, "list.csv")
    (tmp_path / "columns.toml").write_text('[columns]\nOtsikko = "title"\nVuosi = "year"\n')
    (tmp_path / "types.toml").write_text('[spreadsheet]\njuttu = "letter"\n')
    found = work(content, tables=load_tables(tmp_path))
    assert (found.title, found.year, found.kind) == ("Leijat", 2021, "letter")


def test_an_alias_for_no_field_is_refused_with_the_nearest(tmp_path):
    (tmp_path / "columns.toml").write_text('[columns]\nOtsikko = "titel"\n')
    with pytest.raises(InputError, match="Otsikko leads to titel, which is no field; did you mean title"):
        outcomes(CLEAN, tables=load_tables(tmp_path))


def test_a_workbook_date_is_as_exact_as_its_format_shows():
    def month_only(book):
        book.active["B3"].number_format = "mmm-yy"

    rows = [["Title", "Date"], ["A", datetime.datetime(2021, 3, 4)], ["B", datetime.date(2021, 3, 1)], [1984, 2021.0]]
    found = works(workbook(rows, change=month_only))
    assert [(w.title, w.issued) for w in found] == [("A", "2021-03-04"), ("B", "2021-03"), ("1984", "2021")]


def test_a_hidden_sheet_is_named_and_not_published():
    content = workbook(
        [HEADER, ROWS[0]], [HEADER, ROWS[1]], change=lambda book: setattr(book.worksheets[1], "sheet_state", "hidden")
    )
    [outcome] = outcomes(content)
    assert outcome.reading.unmapped == {"sheet 2"}


@pytest.mark.parametrize(
    ("part", "change", "message"),
    [
        (
            "xl/worksheets/sheet1.xml",
            lambda xml: xml.replace(b'<row r="3"', b'<row r="4000000000"'),
            "past the limit of 1,048,576 rows",
        ),
        ("xl/worksheets/sheet1.xml", lambda xml: xml.replace(b'r="D3"', b'r="ZZZ3"'), "16,384 columns"),
        (
            "xl/worksheets/sheet1.xml",
            lambda xml: xml + b" " * (limits.EXPANSION_ALLOWANCE + 1),
            "expands more than 200 times",
        ),
        ("xl/worksheets/sheet1.xml", lambda xml: xml[:-40], "damaged"),
        ("xl/workbook.xml", lambda xml: b"<", "damaged"),
    ],
)
def test_an_absurd_or_damaged_workbook_is_refused(part, change, message):
    with pytest.raises(InputError, match=message):
        outcomes(with_part(workbook([HEADER, *ROWS]), part, change))


@pytest.mark.parametrize(
    ("limit", "message"), [("SHEET_CELLS", "10 cells"), ("WORKBOOK_PART_BYTES", "a part of the workbook")]
)
def test_a_workbook_past_a_limit_is_refused(limit, message, monkeypatch):
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(InputError, match=message):
        outcomes(workbook([HEADER, *ROWS]))


def test_the_size_that_a_sheet_claims_is_not_believed():
    content = with_part(
        workbook([HEADER, *ROWS]), "xl/worksheets/sheet1.xml", lambda xml: xml.replace(b"A1:E3", b"A1:XFD1048576")
    )
    assert works(content) == works(CLEAN)


def test_an_old_workbook_that_cannot_be_opened_is_refused_with_advice():
    with pytest.raises(InputError, match=r"damaged.*save it .*as \.xlsx"):
        outcomes(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500), "savedrecs.xls")


def test_a_total_or_a_rule_under_the_rows_is_no_work():
    found = outcomes("Title,Authors,Cited by\nTotal,Ada Tester,1\u00a0234\nTotal,,1234\n```\n")
    assert [outcome.work and outcome.work.records[0].citation_count for outcome in found] == [1234, None, None]
    assert [outcome.work is None for outcome in found] == [False, True, True]


def test_a_second_spelling_of_the_authors_is_reported_beside_the_one_that_was_read():
    [outcome] = outcomes('Title,Authors,Author full names\nKites,Tester A.,"Tester, Ada"\n')
    assert [person.name for person in outcome.work.contributors] == ["Ada Tester"]
    assert outcome.reading.unmapped == {"Authors (beside Author full names)"}


@pytest.mark.parametrize("title", ["=Kites", "+ Kites", " -Kites", "@Kites", "'Tis a kite"])
def test_a_cell_that_we_guarded_is_read_without_its_guard(title):
    assert work(csv_lines([["Title", "Year"], [title, 2021]])).title == title.strip()
