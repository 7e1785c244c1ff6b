"""Each figure of the report, against counts made from the raw records."""

import io
import re
import shlex
from collections import Counter

import openpyxl
import pytest

from tests.support import crossref, read_lines, run, shared

pytestmark = pytest.mark.process


def sheets_of(built, tmp_path, *parameters):
    """Each sheet's rows below its notes and headings, by their first cell."""
    done = run("report", "-d", built.folder, "-o", tmp_path / "r.xlsx", *(f"-p{p}" for p in parameters))
    assert done.returncode == 0, done.stderr
    found = {}
    for sheet in openpyxl.load_workbook(io.BytesIO((tmp_path / "r.xlsx").read_bytes())):
        found[sheet.title] = list(sheet.iter_rows(min_row=int(sheet.freeze_panes[1:]), values_only=True))
    return found


def test_the_page_stands_alone_and_names_the_query_of_each_figure(publish, tmp_path):
    funder = [{"name": "A & B <b Fund"}]
    earlier = crossref("b", issued={"date-parts": [[2020]]})
    built = publish(crossref(title=["x <script"], funder=funder), crossref("c"), earlier)
    assert run("report", "-d", built.folder, "-p", "year=2021", "-o", tmp_path / "r.html").returncode == 0
    page = (tmp_path / "r.html").read_text()
    assert "<b>2</b> works" in page and "<strong>+100%</strong> from 1 in 2020" in page
    assert "Data as of 1 January 2026" in page and "nternational" not in page  # no country is known
    assert "x &lt;script" in page and "A &amp; B &lt;b Fund" in page and not re.search("<script|<link|src=", page)
    commands = re.findall("<code>(.*?)</code>", page)
    asked = {shlex.split(command)[2] for command in commands}
    assert asked >= {"totals", "by-year", "by-type", "open-access", "by-venue", "funders", "retracted", "coverage"}
    assert run(*shlex.split(commands[0])[1:], "-d", built.folder, "-f", "csv").stdout.splitlines()[1] == "works,2"


def test_a_sheet_gives_no_date_and_its_works_link_to_the_site_only_if_there_is_one(publish, tmp_path):
    (tmp_path / "list.csv").write_text("Title,Authors,Year\nKites in the wind,Ann Tester,2021\n")
    for base, links in (("https://example.org/", 0), ("https://data.example.edu/", 1)):
        built = publish(tmp_path / "list.csv", base=base, title="Kite Library")
        assert run("report", "-d", built.folder, "-o", tmp_path / "r.html").returncode == 0
        page = (tmp_path / "r.html").read_text()
        assert "The records give no date" in page and ">Kite Library</h1>" in page
        assert page.count('href="http') == page.count(f'href="{base}work/') == links


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["-p", "yaer=2021"], "did you mean year"), (["-p", "year=last"], "four digits"), (["-o", "r.pdf"], ".xlsx")],
)
def test_a_slip_gives_one_line_and_leaves_the_old_report(examples, tmp_path, arguments, message):
    (tmp_path / "report.html").write_text("old")
    done = run("report", "-d", examples.folder, *arguments, cwd=tmp_path)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1) and message in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def places(record):
    return {place["ror"]: place for author in record["authorships"] for place in author["institutions"] if place["ror"]}


@pytest.mark.corpus
def test_the_figures_are_those_of_the_raw_records(publish, tmp_path):
    raw = read_lines([shared("corpus", "openalex", "commonmeta-py.jsonl.gz")])
    records = list({record["doi"]: record for record in raw if record["doi"]}.values())
    records[0]["is_retracted"], records[0]["publication_year"], records[0]["publication_date"] = (
        True,
        2004,
        "2004-02-02",
    )
    # An affiliation that is only text could be matched, and the raw records do not say to what.
    for author in (author for record in records for author in record["authorships"] if not author["institutions"]):
        author |= {"raw_affiliation_strings": [], "raw_affiliation_string": None, "affiliations": []}
    built = publish(*records)

    def of_years(first, last):
        return [record for record in records if first <= record["publication_year"] <= last]

    def totals(chosen):
        return [
            len(chosen),
            sum(record["open_access"]["is_oa"] for record in chosen),
            sum(bool(record.get("grants") or record.get("funders")) for record in chosen),
            sum(record["is_retracted"] for record in chosen),
        ]

    chosen = of_years(2000, 2019)
    sheets = sheets_of(built, tmp_path, "from=2000", "until=2019")
    counts = {name: {row[0]: row[1] for row in rows} for name, rows in sheets.items()}
    by_iri = {name: {row[2]: row[1] for row in sheets[name]} for name in ("Venues", "Funders", "Institutions")}
    assert [row[1:3] for row in sheets["Totals"][:4]] == list(
        zip(totals(chosen), totals(of_years(1980, 1999)), strict=True)
    )
    assert counts["Works by year"] == Counter(str(record["publication_year"]) for record in chosen)
    assert counts["Open access"] == Counter(record["open_access"]["oa_status"].capitalize() for record in chosen)
    assert counts["Works by type"]["Book chapter"] == sum(record["type"] == "book-chapter" for record in chosen)
    assert sum(counts["Works by type"].values()) == len(sheets["Works"]) == len(chosen)
    assert [row[2] for row in sheets["Retractions"]] == [r["doi"] for r in chosen if r["is_retracted"]]
    sources = ((record["primary_location"] or {}).get("source") or {} for record in chosen)
    for issn, works in Counter(s["issn_l"] for s in sources if s.get("type") == "journal" and s["issn_l"]).most_common(
        5
    ):
        assert by_iri["Venues"][f"https://example.org/venue/issn/{issn.lower()}/#id"] == works
    funders = Counter(name for r in chosen for name in {g["funder_display_name"] for g in r.get("grants") or ()})
    assert funders and {name: counts["Funders"][name] for name in funders} == funders
    institutions = Counter(ror for record in chosen for ror in places(record))
    ids = {ror: place["id"] for record in records for ror, place in places(record).items()}
    for ror, _ in institutions.most_common(20):
        with_units = sum(any(ids[ror] in (p["id"], *p["lineage"]) for p in places(r).values()) for r in chosen)
        assert by_iri["Institutions"][ror] == with_units, ror
    in_france = sum(any(place["country_code"] == "FR" for place in places(record).values()) for record in chosen)
    assert counts["Countries"]["France"] == in_france > 0
    assert counts["Completeness"]["Works with: DOI"] == len(chosen)

    # An institution with no units here, so that its works and partners can be counted without a lineage.
    above = {
        parent
        for record in records
        for place in places(record).values()
        for parent in set(place["lineage"]) - {place["id"]}
    }
    ror = next(ror for ror, _ in institutions.most_common() if ids[ror] not in above)
    own = [record for record in records if ror in places(record)]
    sheets = sheets_of(built, tmp_path, f"institution={ror}")
    assert sheets["Totals"][0][1] == len(own)
    assert {row[2]: row[1] for row in sheets["Partners"]} == Counter(p for r in own for p in places(r) if p != ror)
    in_us = sum(any(p["country_code"] == "US" for other, p in places(r).items() if other != ror) for r in own)
    assert dict(row[:2] for row in sheets["Partner countries"])["United States"] == in_us


def test_a_report_on_the_works_with_no_year_or_no_institution(publish, tmp_path):
    folder = publish(crossref("dated"), crossref("undated", issued=None)).folder
    for parameter, words in {
        "year=None Stated": "Research output, no year stated .* 1 work each",
        "institution=none stated": "Institution: none stated .* 2 works each",
    }.items():
        assert run("report", "-d", folder, "-o", tmp_path / "r.html", "-p", parameter).returncode == 0
        assert re.search(words, " ".join(re.sub("<[^>]*>", " ", (tmp_path / "r.html").read_text()).split()))


def test_a_year_outside_the_period_is_refused(examples, tmp_path):
    done = run("report", "-d", examples.folder, "-o", tmp_path / "r.html", "-p", "year=2020", "-p", "from=2022")
    assert done.returncode == 2 and "year (2020) is outside from and until" in done.stderr
