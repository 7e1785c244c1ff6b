# ruff: noqa: E501
import pytest

from tests.sources.formats.reading import outcomes, people, warnings, work, works


def ris(title, *lines, type="BOOK"):
    return "\n".join([f"TY  - {type}", f"TI  - {title}", *lines, "ER  - ", ""])


def test_text_round_the_records_is_passed_over():
    content = "\ufeffRecord 1 of 2\n" + ris("A") + "\nRecord 2 of 2\n" + ris("B") + "The end\n"
    assert [w.title for w in works(content)] == ["A", "B"]


def test_files_joined_without_a_line_end_give_both_records():
    assert [w.title for w in works(ris("A").rstrip() + ris("B"))] == ["A", "B"]


def test_a_record_without_its_end_is_read_and_reported():
    found = outcomes("TY  - BOOK\nTI  - A\n" + ris("B") + "TY  - BOOK\nTI  - C")
    assert [(o.work.title, warnings(o)) for o in found] == [
        ("A", ["unended-record"]),
        ("B", []),
        ("C", ["unended-record"]),
    ]


def test_a_record_without_its_start_is_still_read():
    _, second = outcomes(ris("A") + "TI  - B\nPY  - 2021\nER  -\n")
    assert (second.work.title, warnings(second)) == ("B", ["no-type"])


def test_records_that_run_together_are_not_published_as_one():
    [outcome] = outcomes(ris("A", "PY  - 2020", "AU  - Tester, Ada", "TI  - B", "PY  - 2021", "AU  - Sample, Bo"))
    assert "run together" in outcome.error


def test_wrapped_text_that_looks_like_a_tag_stays_text():
    assert work(ris("Kites in the", "UK - a survey")).title == "Kites in the UK - a survey"


def test_a_chapter_has_its_book_series_and_editors():
    lines = (
        "T2  - Kite Book",
        "T3  - Kite Series",
        "A2  - Sample, Bo",
        "AU  - Kite Makers,",
        "SN  - 0-00-000001-9 (ISBN); 0000-0019 (ISSN)",
    )
    found = work(ris("A", *lines, type="CHAP"))
    assert (found.venue.titles, found.venue.isbns) == (("Kite Book",), ("9780000000019",))
    assert (found.series.titles, found.series.issns) == (("Kite Series",), ("0000-0019",))
    assert (people(found), people(found, "editor")) == (["Kite Makers"], [("Bo", "Sample")])


def test_an_unknown_tag_is_named():
    assert outcomes(ris("A", "ZZ  - what"))[0].reading.unmapped == {"ZZ"}


def test_medline_keeps_a_group_in_its_place_and_knows_a_retraction():
    found = work(
        "PMID- 1\nTI  - A\nCN  - KITE\nFAU - Tester, Ada\nAU  - Tester A\nPT  - Journal Article\nPT  - Retracted Publication\nMH  - *Wind, Solar\n"
    )
    assert (people(found), found.retracted, found.topics[0].label) == (["KITE", ("Ada", "Tester")], True, "Wind, Solar")


def test_a_word_processors_dashes_still_mark_tags():
    assert work(ris("A").replace("  -", "  –")) == work(ris("A"))


def test_an_address_before_the_authors_is_the_works_and_nobodys_own():
    found = work("PMID- 1\nTI  - A\nAD  - Kite Lab, Oslo. someone@example.org\nFAU - Tester, Ada\n")
    assert [place.name for place in found.institutions] == ["Kite Lab, Oslo."]
    assert found.contributors[0].affiliations == ()


@pytest.mark.parametrize(
    ("written", "last"),
    [("1453-4", "1454"), ("1453-67", "1467"), ("296-302", "302"), ("1453-2", "2"), ("073101-3", "3")],
)
def test_an_abbreviated_last_page_is_written_out(written, last):
    pages = work(f"PMID- 1\nTI  - A\nPG  - {written}\n").pages
    assert (pages.range, pages.last) == (written, last)
