"""What is at a limit is read, and a refusal just past it names the limit. The numbers are the manual's."""

import pytest

from bibgraph import InputError
from tests.sources.formats.reading import outcomes, work, works
from tests.sources.formats.test_sheets import text, workbook
from tests.support import crossref


@pytest.mark.parametrize(("saved", "name"), [(text, "in.csv"), (workbook, "in.xlsx")])
def test_fifty_rows_may_stand_above_the_header(saved, name):
    rows = [["Title", "Year"], ["Kites", 2021]]
    assert work(saved([["A note"]] * 50 + rows), name=name).title == "Kites"
    with pytest.raises(InputError, match="at most 50 rows above"):
        works(saved([["A note"]] * 51 + rows), name=name)


@pytest.mark.lengthy
def test_a_sheet_may_have_as_many_columns_as_in_excel():
    def sheet(columns):
        return text([["Title", "Year", *["x"] * (columns - 2)], ["Kites", 2021, *[""] * (columns - 2)]])

    assert work(sheet(16_384), name="in.csv").title == "Kites"
    with pytest.raises(InputError, match="limit of 16,384"):
        works(sheet(16_385), name="in.csv")


@pytest.mark.parametrize("content", [lambda doi: f"Title,DOI\nKites,{doi}\n", lambda doi: crossref(DOI=doi)])
def test_a_long_doi(content):
    longest = "10.5555/" + "a" * 2000
    assert work(content(longest)).doi == longest
    [outcome] = outcomes(content(longest + "a"))
    assert outcome.work.doi is None and "limit of 2,000 characters" in str(outcome.reading.notes)


@pytest.mark.parametrize(
    "content", [lambda url: f"Title,URL\nKites,{url}\n", lambda url: crossref(resource={"primary": {"URL": url}})]
)
def test_a_long_address(content):
    longest = "https://example.com/".ljust(8000, "a")
    assert work(content(longest)).url == longest
    [outcome] = outcomes(content(longest + "a"))
    assert outcome.work.url is None and "limit of 8,000 characters" in str(outcome.reading.notes)


def test_json_may_nest_64_levels():
    def nested(levels):
        return b'{"DOI": "10.5555/a", "member": "1", "x": %s1%s}\n' % (b"[" * (levels - 1), b"]" * (levels - 1))

    _, deepest, past = outcomes(nested(2) + nested(64) + nested(65))
    assert deepest.work and "limit of 64" in past.error
