"""A funder's works that are not open."""

import csv
import io
import json

import openpyxl
import pytest

from tests.reports.university import RECORDS, TITLE, TRUST
from tests.support import run

pytestmark = pytest.mark.process


def listed(folder, *parameters):
    done = run("compliance", "-d", folder, "-f", "csv", f"-pfunder={TRUST}", *(f"-p{p}" for p in parameters))
    assert done.returncode == 0, done.stderr
    return {row.pop("work")[-1]: row for row in csv.DictReader(done.stdout.splitlines())}, done.stderr


def test_a_row_has_the_awards_the_open_version_and_our_corresponding_author(university):
    rows, said = listed(university, "year=2022")
    assert list(rows) == ["1", "3"] and "not open: 2 of 3 works; of those, with an open version: 1" in said
    assert rows["1"] == {
        "title": TITLE,
        "year": "2022",
        "award": "W-1; W-2",
        "access": "closed",
        "license": "",
        "open_version": "https://doi.org/10.5555/7",
        "authors": "Bo Sample",
        "units": "Chemistry",
        "corresponding": "yes",
    }


def test_without_a_corresponding_author_of_ours_it_names_all_of_ours(university):
    rows, _ = listed(university)
    assert [[row[name] for name in ("access", "authors", "units", "corresponding")] for row in rows.values()][1:] == [
        ["not stated", "Ann Tester; Bo Sample", "Physics; Chemistry", "no"],
        ["closed", "Ann Tester", "Physics", ""],
    ]
    assert rows["5"]["license"] == "publisher-specific-oa"


@pytest.mark.parametrize(
    ("parameter", "works"),
    [
        *[("unit=CHE", "13"), ("until=2021", "5"), ("access=closed", "15"), ("ours=all", "1345"), ("year=2000", "")],
        *[("year=none stated", ""), ("institution=none stated", ""), ("license=none stated", "13")],
    ],
)
def test_it_is_narrowed_as_a_query_is(university, parameter, works):
    assert "".join(listed(university, parameter)[0]) == works


def test_without_units_every_author_counts_as_ours(publish):
    rows, said = listed(publish(*RECORDS).folder)
    assert list(rows) == list("1345") and rows["3"]["authors"] == "Cy Other" and "without --units" in said


def test_it_is_written_as_a_workbook_and_as_json(university):
    arguments = "compliance", "-d", university, "-p", f"funder={TRUST}", "-f"
    sheet = openpyxl.load_workbook(io.BytesIO(run(*arguments, "xlsx", text=False).stdout)).active
    assert (sheet["B3"].value, sheet["B3"].data_type, sheet["C3"].value) == ("=1+1", "s", 2022)
    assert len(json.loads(run(*arguments, "json").stdout)["results"]["bindings"]) == 3


@pytest.mark.parametrize(
    ("parameters", "choices"),
    [
        ([], TRUST),
        (["funder=Zzz"], TRUST),
        (["funder=none stated"], "give a funder by its name or id"),
        (["funder=10.13039/100000001"], TRUST),
        ([f"funder={TRUST}", "unit=Law"], "PHY (Physics)"),
        ([f"funder={TRUST}", "qqq=1"], "year"),
        ([f"funder={TRUST}", "access=shut"], "closed"),
        ([f"funder={TRUST}", "open=yes"], "access=closed"),
    ],
)
def test_what_is_unknown_gets_an_error_that_names_the_choices(university, parameters, choices):
    done = run("compliance", "-d", university, *(f"-p{p}" for p in parameters))
    assert (done.returncode, done.stdout) == (2, "") and choices in done.stderr
