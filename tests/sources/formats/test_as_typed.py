"""Names and dates as people write them."""

import pytest

from tests.sources.formats.reading import outcomes, people, warnings, work, works

ADA, BO, CY = ("Ada", "Tester"), ("Bo", "Sample"), ("Cy", "Mock")


def sheet(heading, *cells):
    return f"Title\t{heading}\tType\n" + "".join(f"Work {n}\t{cell}\tbook\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Tester, Ada", [ADA]),
        ("Ada Tester", [ADA]),
        ("Tester, Ada; Sample, Bo;", [ADA, BO]),
        ("Tester, Ada and Sample, Bo", [ADA, BO]),
        ("Ada Tester, Bo Sample, and Cy Mock", [ADA, BO, CY]),
        ("Ada Tester, Bo Sample & Cy Mock", [ADA, BO, CY]),
        ("Tester, Ada, Bo Sample, and Cy Mock", [ADA, BO, CY]),
        ("Tester, A., Sample, B. C., & de Mock, C.", [("A.", "Tester"), ("B. C.", "Sample"), ("C.", "de Mock")]),
        ("Tester AB, Sample C, Example Study Group.", [("AB", "Tester"), ("C", "Sample"), "Example Study Group"]),
        ("A. Tester, B. Sample", [("A.", "Tester"), ("B.", "Sample")]),
        ("Ada Tester, Bo C. Sample", [ADA, ("Bo C.", "Sample")]),
        ("Ada B. Tester, Bo C. Sample", [("Ada B.", "Tester"), ("Bo C.", "Sample")]),
        ("Tester Sample, Ada B.", [("Ada B.", "Tester Sample")]),
        ("van der Tester, Ada Bo", [("Ada Bo", "van der Tester")]),
        ("Ada Van Tester", [("Ada", "Van Tester")]),
        ("Van Tester", [("Van", "Tester")]),
        ("Food and Drug Board", ["Food and Drug Board"]),
        ("Ada Tester and Example Consortium", [ADA, "Example Consortium"]),
        ("Tester, Ada; Example Food and Drug Board", [ADA, "Example Food and Drug Board"]),
        ("Council, Ada", [("Ada", "Council")]),
        ("Na, Ada; Bo Nan", [("Ada", "Na"), ("Bo", "Nan")]),
        ("Ada Tester (ada@example.org); Bo Sample", [ADA, BO]),
        ("测试者", [(None, "测试者")]),
        ("[No author name available]", []),
        ("Anonymous", []),
    ],
)
def test_a_cell_of_names_gives_its_people_in_order(cell, expected):
    assert people(work(sheet("Authors", cell))) == expected


@pytest.mark.parametrize(
    "cell", ["Tester, Ada, Jr.", "Tester, Jr., Ada", "Tester Jr., Ada", "Ada Tester, Jr.", "Ada Tester Jr."]
)
def test_a_suffix_is_no_person_and_no_family_name(cell):
    [person] = work(sheet("Authors", cell)).contributors
    assert (person.given, person.family, person.suffix) == ("Ada", "Tester", "Jr.")


@pytest.mark.parametrize("cell", ["Ada Tester et al.", "Tester, Ada; et al", "Ada Tester and others"])
def test_et_al_marks_the_list_as_cut_short(cell):
    found = work(sheet("Authors", cell))
    assert people(found) == [ADA] and found.authors_truncated


def test_a_comma_that_could_mean_either_is_read_by_its_column_and_reported():
    [alone] = outcomes(sheet("Authors", "Ada Tester, Bo Sample"))
    among_semicolons, _ = outcomes(sheet("Authors", "Prueba Muestra, Ana María", "Tester, Ada; Sample, Bo"))
    assert people(alone.work) == [ADA, BO]
    assert people(among_semicolons.work) == [("Ana María", "Prueba Muestra")]
    assert warnings(alone) == warnings(among_semicolons) == ["ambiguous-names"]


def test_numbered_author_columns_are_read_in_the_order_of_their_numbers():
    assert people(work("Author 10,Title,Author 2,Author 1\nCy Mock,Kites,Bo Sample,Ada Tester\n")) == [ADA, BO, CY]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *[(cell, "2021") for cell in ("2021", "2021.0", "2,021", "2021a", "[2021]", "Spring 2021", "Jan-Feb 2021")],
        *[(cell, "2021-03") for cell in ("Mar 2021", "2021-03", "03/2021", "2021 Mar", "März 2021", "4-7 March 2021")],
        *[(cell, "2021-03-04") for cell in ("2021-03-04", "4 March 2021", "March 4th, 2021", "2021/3/4", "04.03.2021")],
        *[(cell, "2021-03-04") for cell in ("44259", "2021-03-04 00:00:00", "20210304", "04-Mar-2021", "2021-Mar-04")],
        ("25/03/2021", "2021-03-25"),
        ("3/25/2021 12:00 AM", "2021-03-25"),
        ("n.d.", None),
    ],
)
def test_a_date_keeps_its_precision(cell, expected):
    [outcome] = outcomes(sheet("Date", cell))
    assert (outcome.work.issued, warnings(outcome)) == (expected, [])


@pytest.mark.parametrize(
    ("cell", "expected", "kind"),
    [
        ("03/04/2021", "2021", "ambiguous-date"),
        ("2021-02-30", "2021-02", "bad-date"),
        ("2019-2020", "2019", "bad-date"),
        ("3/4/21", None, "bad-date"),
        ("in press", None, "bad-date"),
        ("-0350", None, "bad-date"),
    ],
)
def test_of_a_doubtful_date_only_the_certain_part_is_kept(cell, expected, kind):
    [outcome] = outcomes(sheet("Date", cell))
    assert (outcome.work.issued, warnings(outcome)) == (expected, [kind])


@pytest.mark.parametrize(
    ("clues", "expected"),
    [(["25/03/2020"], "2021-04-03"), (["03/25/2020"], "2021-03-04"), (["25/03/2020", "03/25/2020"], "2021")],
)
def test_later_rows_of_the_column_settle_the_order_of_day_and_month(clues, expected):
    assert works(sheet("Date", "03/04/2021", *clues))[0].issued == expected


def test_a_date_that_disagrees_with_the_year_yields_to_it():
    [outcome] = outcomes("Title,Year,Date,Type\nKites,2021,2020-12-01,book\n")
    assert (outcome.work.issued, warnings(outcome)) == ("2021", ["conflicting-date"])


def test_the_year_column_gives_the_century_and_tells_a_month_from_a_day():
    assert [w.issued for w in works("Title,Year,Date\nA,2021,Mar-21\nB,2021,4-Mar-21\nC,2021,9-Oct\n")] == [
        "2021-03",
        "2021-03-04",
        "2021-10-09",
    ]


@pytest.mark.parametrize(
    "cell",
    [
        "10.5555/KITE",
        "doi:10.5555/kite",
        "https://doi.org/10.5555/kite",
        "https://doi-org.proxy.example.org/10.5555/kite",
    ],
)
def test_a_doi_is_the_same_in_any_spelling(cell):
    assert work(sheet("DOI", cell)) == work(sheet("DOI", "10.5555/kite"))


def test_what_a_spreadsheet_did_to_numbers_is_undone_or_reported():
    [outcome] = outcomes("Title,Journal,Volume,Issue,ISSN,PMID\nKites,Letters,12.0,03-Apr,1000004,123.0\n")
    assert (outcome.work.volume, outcome.work.issue, outcome.work.identifiers[0].value) == ("12", None, "123")
    assert (outcome.work.venue.issns, warnings(outcome)) == (("0100-0004",), ["damaged-number"])
