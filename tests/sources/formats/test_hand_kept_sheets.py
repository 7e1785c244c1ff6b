"""What people type into a list of publications, beside the plain values."""

import pytest

from tests.sources.formats.reading import outcomes, people, warnings

MULLER, LI = ("Jürgen", "Müller"), ("Bo", "Li")


def row(**cells):
    cells = {"Title": "Kites", "Type": "article"} | cells
    [outcome] = outcomes(",".join(cells) + "\n" + ",".join(f'"{text}"' for text in cells.values()) + "\n", name="a.csv")
    return outcome


@pytest.mark.parametrize(
    ("typed", "expected", "warned"),
    [
        ("Jürgen Müller PhD", [MULLER], []),
        ("Jürgen Müller, Ph.D.", [MULLER], []),
        ("Jürgen Müller, MD, PhD; Bo Li, MSc", [MULLER, LI], []),
        ("Jürgen Müller PhD and Bo Li PhD", [MULLER, LI], []),
        ("Tester, Ada, MD, PhD", [("Ada", "Tester")], []),
        ("Tester, Ada, MD", [("Ada", "Tester")], []),
        ("Ada B. Tester, MD", [("Ada B.", "Tester")], []),
        ("Smith MD", [("MD", "Smith")], []),
        ("Smith, M.D., PhD", [("M.D.", "Smith")], []),
        ("van Tester MD, Smith MS", [("MD", "van Tester"), ("MS", "Smith")], []),
        ("Garcia Lopez MD", [("MD", "Garcia Lopez")], ["ambiguous-names"]),
        ("Jürgen Müller (Biology)", [MULLER], ["name-with-note"]),
        ("Jürgen Müller (Dept of Biology, Bern); Bo Li", [MULLER, LI], ["name-with-note"]),
        ("Li, Bo (Bob)", [("Bo (Bob)", "Li")], ["name-with-note"]),
        ("Kite Study Group (KSG)", ["Kite Study Group (KSG)"], []),
        ("MÜLLER Jürgen", [("Jürgen", "MÜLLER")], []),
        ("DE LA CRUZ Ana Maria", [("Ana Maria", "DE LA CRUZ")], []),
        ("LI Bo", [("Bo", "LI")], []),
        ("WU Xiao-Ming, KIM Sarah, LÜ Wei", [("Xiao-Ming", "WU"), ("Sarah", "KIM"), ("Wei", "LÜ")], []),
        ("MA Smith; JB Wang; JRR Tester", [("MA", "Smith"), ("JB", "Wang"), ("JRR", "Tester")], []),
        ("MA Wei", [("MA", "Wei")], ["ambiguous-names"]),
        ("LI Kevin", [("LI", "Kevin")], ["ambiguous-names"]),
        ("GAY Pierre", [("GAY", "Pierre")], ["ambiguous-names"]),
        ("Bo LI", [("LI", "Bo")], ["ambiguous-names"]),
        ("LI B", [("B", "LI")], []),
        ("MA, Wei", [("Wei", "MA")], []),
        ("JB Gross", [("JB", "Gross")], []),
        ("Jürgen Müller/Bo Li", [MULLER, LI], []),
        ("Müller, Jürgen/Li, Bo", [MULLER, LI], []),
        ("Bo Li with J. Müller", [LI, ("J.", "Müller")], []),
        ("People Living with Kites Network", ["People Living with Kites Network"], []),
    ],
)
def test_what_stands_beside_a_name_is_no_part_of_it(typed, expected, warned):
    outcome = row(Authors=typed)
    assert (people(outcome.work), warnings(outcome)) == (expected, warned)


@pytest.mark.parametrize(
    "record",
    [
        "@book{a, title={Kites}, author={LI Bo and MA Wei}}",
        "TY  - BOOK\nTI  - Kites\nAU  - LI Bo\nAU  - MA Wei\nER  - \n",
        '{"type": "book", "title": "Kites", "author": [{"literal": "LI Bo"}, {"literal": "MA Wei"}]}',
        '{"doi": "10.5555/a", "types": {"resourceType": "Book"}, "creators": [{"name": "LI Bo"}, {"name": "MA Wei"}]}',
    ],
)
def test_a_short_family_name_in_capitals_reads_alike_in_other_formats(record):
    [outcome] = outcomes(record, name="a.txt")
    assert (people(outcome.work), warnings(outcome)) == ([("Bo", "LI"), ("MA", "Wei")], ["ambiguous-names"])


def test_and_colleagues_cuts_the_list_short():
    work = row(Authors="Gross JB and colleagues").work
    assert (people(work), work.authors_truncated) == ([("JB", "Gross")], True)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("none", []),
        ("Keine", []),
        ("NIH (R01 NS089482)", [("NIH", ["R01 NS089482"])]),
        ("National Institutes of Health (R01 NS089482)", [("National Institutes of Health", ["R01 NS089482"])]),
        ("Kite Fund (KF) (grant no. 12345, 67890)", [("Kite Fund (KF)", ["12345", "67890"])]),
        ("NIH (R01 NS089482), NSF (1234567)", [("NIH", ["R01 NS089482"]), ("NSF", ["1234567"])]),
        ("Seventh Framework Programme (FP7/2007-2013)", [("Seventh Framework Programme (FP7/2007-2013)", [])]),
        ("NIH R01 NS089482", [("NIH", ["R01 NS089482"])]),
        ("NIH/NINDS R01NS089482 and K23 NS012345", [("NIH/NINDS", ["R01NS089482", "K23 NS012345"])]),
        ("NIH R01 NS089482, NSF DMS 1234567", [("NIH", ["R01 NS089482"]), ("NSF", ["DMS 1234567"])]),
        ("Kite and String Trust 206194/Z/17/Z", [("Kite and String Trust", ["206194/Z/17/Z"])]),
        ("NIH - R01 NS089482", [("NIH", ["R01 NS089482"])]),
        ("Kite Research UK C1234/A567", [("Kite Research UK", ["C1234/A567"])]),
        ("Horizon 2020 grant agreement no. 123456", [("Horizon 2020", ["123456"])]),
        ("Horizon 2020", [("Horizon 2020", [])]),
        ("Kite Programme 2014-2020", [("Kite Programme 2014-2020", [])]),
        ("Basic Research (973 Program)", [("Basic Research (973 Program)", [])]),
    ],
)
def test_a_funder_is_parted_from_its_awards(typed, expected):
    funding = row(Funding=typed).work.funding
    assert [(entry.funder.name, [award.number for award in entry.awards]) for entry in funding] == expected


@pytest.mark.parametrize(
    ("typed", "funder", "awards", "warned"),
    [
        ("DMS 1234567", None, ["DMS 1234567"], ["ambiguous-funding"]),
        ("Kite Fund DMS 1234567", "Kite Fund DMS 1234567", [], ["ambiguous-funding"]),
        ("Kite Research Centre 1234", "Kite Research Centre 1234", [], ["ambiguous-funding"]),
        ("ERC Starting Grant 123456", "ERC Starting Grant 123456", [], ["ambiguous-funding"]),
        ("Kite Horizon 2020 123456", "Kite Horizon 2020 123456", [], ["ambiguous-funding"]),
        ("NIH R01 NS089482, NSF", None, ["NIH R01 NS089482", "NSF"], ["ambiguous-funding"]),
        ("R01 NS089482", None, ["R01 NS089482"], []),
        ("Grant no. 123456", None, ["123456"], []),
    ],
)
def test_no_funder_is_made_from_a_part_of_an_award(typed, funder, awards, warned):
    outcome = row(Funding=typed)
    [entry] = outcome.work.funding
    assert (entry.funder and entry.funder.name, [award.number for award in entry.awards]) == (funder, awards)
    assert warnings(outcome) == warned


def test_totals_are_set_aside_and_a_bare_title_is_warned_of():
    totals = "Subtotal Chemistry;;1;\nChemistry Total;;12;\nRazem;;2;\n"
    titles = "Total synthesis of kitol;;2020;\nSubtotal gastrectomy;Li, Bo;;\nTotal recall;;1990;\nChemistry;;;\n"
    found = outcomes("Title;Authors;Year;Journal\n" + totals + titles, name="a.csv")
    assert ["is a total" in str(outcome.error) for outcome in found] == [True] * 3 + [False] * 4
    assert ["only-title" in warnings(outcome) for outcome in found[3:]] == [False, False, False, True]


@pytest.mark.parametrize("last", ["3;;;;60", "4;3;2020.3;;", ";;;60,000,006;60", ";;;2;", "3 papers;;;;1%", "3;;;;;x"])
def test_totals_without_a_label_are_set_aside(last):
    rows = "Kites;Li, Bo;2020;30000001;10\nStrings;Li, Bo;2020;30000005;20\nTails;Li, Bo;2021;;30\n"
    found = outcomes(f"Title;Authors;Year;PMID;Cited by;Unit\n{rows}{last}\n", name="a.csv")
    assert [bool(outcome.work) for outcome in found] == [True, True, True, False]
    assert "is a total" in found[3].error


def test_numbers_that_add_up_nothing_are_published():
    rows = "Kites;2020;\nTails;2020;\n2;;\n1984;1949;\n;2020;30000001\nStrings;2020;\n5;;\n"
    found = outcomes("Title;Year;PMID\n" + rows, name="a.csv")
    assert [bool(outcome.work) for outcome in found] == [True, True, False, True, True, True, False]
    assert ["only-numbers" in warnings(outcome) for outcome in found[3:6]] == [True, False, False]


def test_a_list_of_titles_is_no_list_of_headings():
    found = outcomes("Title,Year\nTotal recall,\nKites,\n", name="a.csv")
    assert [warnings(outcome) for outcome in found] == [["no-type"]] * 2


def test_an_impossible_date_is_quoted_as_typed():
    outcome = row(Date="31.02.2023")
    assert [note.message for note in outcome.reading.notes] == ["31.02.2023 is no date; published as 2023-02"]


def test_an_orcid_that_fits_no_author_is_warned_of():
    ids = "Li, Bo/0000-0002-1825-0097; Bo, Li/0000-0002-1825-0097; Probe, Cy/0000-0001-5109-3700"
    notes = row(Authors="Li, Bo; Tester, Ada", ORCIDs=ids).reading.notes
    assert [(note.kind, note.value) for note in notes] == [("unmatched-orcid", "0000-0001-5109-3700")]


@pytest.mark.parametrize("cells", [{"Issue": "AISC"}, {"Issue": "PART 1"}, {"DOI": "10.1007/978-3-319-07581-5_25"}])
def test_a_volume_of_a_book_series_is_no_journal(cells):
    paper = {"Type": "Conference Paper", "Source title": "Advances in Kites", "Volume": "294", "ISSN": "21945357"}
    work = row(**paper, **cells).work
    assert (work.venue.kind, work.series.issns) == ("proceedings", ("2194-5357",))
