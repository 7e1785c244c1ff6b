"""Values that look like facts and are not: the files of tests/cases/values, and the same faults in other formats."""

import io

import pyoxigraph
import pytest
from openpyxl import Workbook

import bibgraph
from bibgraph.model.urls import behind_proxy
from tests.sources.formats.reading import ids, outcomes, outcomes_of, people, warnings, work, works
from tests.support import BG, ROOT, crossref, openalex, report_of, run

CASES = ROOT / "tests/cases"
LABELS = {
    "doi": ("DOI", "DO", "%R", "DI", "doi", "DOI"),
    "url": ("URL", "UR", "%U", None, "url", "URL"),
    "journal": ("Journal", "JF", "%J", "SO", "journal", "container-title"),
    "author": ("Authors", "AU", "%A", "AF", "author", "author"),
}


def case(name):
    return outcomes_of(CASES / "values" / name)


def in_each_format(field, value):
    """The outcome of an article with this one value, in each flat format that has the field."""
    heading, ris, endnote, wos, bibtex, csl = LABELS[field]
    files = [
        f'Title,Type,{heading}\nKites,article,"{value}"\n',
        f"TY  - JOUR\nTI  - Kites\n{ris}  - {value}\nER  - \n",
        f"%0 Journal Article\n%T Kites\n{endnote} {value}\n",
        f"@article{{a, title={{Kites}}, {bibtex}={{{value}}}}}",
        {"type": "article-journal", "title": "Kites", csl: value},
        *([f"PT J\nTI Kites\n{wos} {value}\nER\n"] if wos else []),
    ]
    return [outcome for file in files for outcome in outcomes(file)]


def funding(found):
    return [(item.funder and item.funder.name, [award.number for award in item.awards]) for item in found.funding]


def test_error_cells_are_empty_with_a_warning_each():
    [outcome] = case("errors.csv")
    found = outcome.work
    assert (found.title, found.contributors, found.venue, found.volume, found.pages) == (None, (), None, None, None)
    assert warnings(outcome).count("cell-error") == 6


@pytest.mark.parametrize("field", ["journal", "author", "doi"])
@pytest.mark.parametrize("error", ["#REF!", "#¿NOMBRE?", "#WERT!", "Err:502"])
def test_an_error_that_passed_through_a_spreadsheet_is_empty_in_any_format(field, error):
    for outcome in in_each_format(field, error):
        found = outcome.work
        assert (found.venue, found.contributors, found.identifiers, warnings(outcome)) == (None, (), (), ["cell-error"])


def test_a_workbooks_error_is_warned_of_and_a_hashtag_is_a_title():
    book, file = Workbook(), io.BytesIO()
    book.active.append(["Title", "Type", "Authors", "Journal"])
    book.active.append(["#METOO!", "article", "Ada Tester; #REF!", "#N/A"])
    book.save(file)
    [outcome] = outcomes(file.getvalue())
    assert (outcome.work.title, people(outcome.work)) == ("#METOO!", [("Ada", "Tester")])
    assert warnings(outcome) == ["cell-error"] * 2


def test_a_row_of_totals_is_set_aside():
    *rows, total = case("total-row.csv")
    assert [row.work.title[:4] for row in rows] == ["Soil", "Rive", "Bird"]
    assert "is a total" in total.error


@pytest.mark.parametrize("row", ["Total,,,3,35802467", ",Grand Total,,,35802467", "合计,3,,,", ",,Gesamt:,,12"])
def test_a_total_is_known_in_any_column(row):
    [outcome] = outcomes(f"Year,Title,Authors,DOI,PMID\n{row}\n")
    assert "is a total" in outcome.error


def test_a_work_may_be_called_total():
    found = works("Title,Authors,DOI,PMID\nTotal,Ada Tester,,12\nSum,,10.5555/a,\n")
    assert [one.title for one in found] == ["Total", "Sum"]


def test_debris_is_no_part_of_a_doi():
    assert [(outcome.work.doi, warnings(outcome)) for outcome in case("doi-debris.csv")] == [
        (None, ["bad-doi"]),
        *((f"10.5555/{suffix}", []) for suffix in "cdef"),
        ("10.5555/g.", ["doubtful-doi"]),
        ("10.5555/g", []),
    ]


@pytest.mark.parametrize(
    ("written", "doi", "warned"),
    [
        ("10.5555/a;", "10.5555/a", []),
        ("(doi: 10.5555/a).", "10.5555/a", []),
        ("<https://doi.org/10.5555/a>", "10.5555/a", []),
        ("10.5555/a?via=ihub", "10.5555/a", []),
        ("https://doi.org/10.5555/a#section-2", "10.5555/a", ["doubtful-doi"]),
        ("10.5555/a#article-2", "10.5555/a#article-2", []),
        ("10.5555%2Fa", "10.5555/a", []),
        ("https://doi-org.lib.example.edu/10.5555/a", "10.5555/a", []),
        ("https://ezproxy.example.edu/login?url=https://doi.org/10.5555/a", "10.5555/a", []),
        ("\u200f10.5555/\u200ba\u200e", "10.5555/a", []),
        ("10.5555/a, https://doi.org/10.5555/A", "10.5555/a", []),
        ("10.5555/a(1)", "10.5555/a(1)", []),
        ("10.5555/(sici)1<2::a>3.0.co;2-#", "10.5555/(sici)1<2::a>3.0.co;2-#", []),
        ("10.5555/a.", "10.5555/a.", ["doubtful-doi"]),
        ("10.5555/a,10.5555/b", None, ["bad-doi"]),
        ("10.5555/a; 10.5555/b", None, ["bad-doi"]),
    ],
)
def test_a_typed_doi_reads_alike_in_each_format(written, doi, warned):
    found = [(outcome.work.doi, warnings(outcome)) for outcome in in_each_format("doi", written)]
    assert found == [(doi, warned)] * 6


def test_a_registrys_own_doi_is_kept_whatever_it_ends_in():
    assert work(crossref("a;")).doi == "10.5555/a;"
    assert work(openalex(doi="https://doi.org/10.5555/a#article-2")).doi == "10.5555/a#article-2"


def test_a_link_that_is_the_only_doi_loses_its_parameters():
    for outcome in in_each_format("url", "https://doi.org/10.5555/a?via=ihub"):
        assert (outcome.work.doi, outcome.work.url) == ("10.5555/a", None)


def test_invisible_marks_and_other_digits_do_not_hide_a_value():
    found = [(outcome.work.doi, outcome.work.issued) for outcome in case("invisible-marks.csv")[:3]]
    assert found == [("10.5555/a", "2020"), ("10.5555/b", "2021"), ("10.5555/c", "2021-03-04")]
    row = work("Title,Journal,PMID,ISSN,Date\nKites,J,\u202a12\u202c,0028-\u200b0836,\u200e4 \u200eMarch 2021\n")
    assert (ids(row), row.venue.issns, row.issued) == ({"pmid": "12"}, ("0028-0836",), "2021-03-04")
    record = work(openalex(doi="https://doi.org/10.5555/a\u200b", ids={"pmid": "12\u200e"}))
    assert (record.doi, ids(record)["pmid"]) == ("10.5555/a", "12")


def test_a_two_digit_year_alone_is_named_in_a_warning():
    for outcome in case("two-digit-year.csv"):
        [note] = outcome.reading.notes
        assert outcome.work.issued is None
        assert "has a year of two digits" in note.message


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("Mar-21", "2021-03"),
        ("Mar '21", "2021-03"),
        ("03/21", "2021-03"),
        ("04-Mar-21", "2021-03-04"),
        ("4 March 21", "2021-03-04"),
        ("Mar 4, 21", "2021-03-04"),
        ("3/14/21", "2021-03-14"),
        ("MAR 21", "2021-03-21"),
    ],
)
def test_a_two_digit_year_is_read_beside_a_year_that_agrees(written, date):
    row = work(f'Title,Year,Date,Online Date\nKites,2021,"{written}","{written}"\n')
    assert (row.issued, row.online) == (date, None if written == "MAR 21" else date)
    assert work(f"TY  - JOUR\nTI  - Kites\nPY  - 2021\nDA  - {written}\nER  - \n").issued == date


@pytest.mark.parametrize("written", ["Mar-21", "04-Mar-21", "3/14/21"])
def test_a_two_digit_year_that_disagrees_is_no_day(written):
    [outcome] = outcomes(f"Title,Journal,Year,Date\nKites,J,2019,{written}\n")
    assert (outcome.work.issued, warnings(outcome)) == ("2019", ["bad-date"])


def test_a_proxys_address_is_neither_published_nor_quoted():
    found = case("proxy-url.csv")
    assert [outcome.work.url for outcome in found] == [None, "https://www.scopus.com/inward/record.uri?eid=2-s2.0-2"]
    assert [warnings(outcome) for outcome in found] == [["proxy-url"]] * 2
    assert "example.edu" not in str([outcome.reading.notes for outcome in found])


def test_a_proxy_is_undone_in_each_format():
    address = "https://www-example-com.ezproxy.example.edu/a"
    found = in_each_format("url", address) + outcomes(crossref(resource={"primary": {"URL": address}}))
    assert {outcome.work.url for outcome in found} == {"https://www.example.com/a"}


@pytest.mark.parametrize(
    ("address", "direct"),
    [
        ("http://www.example.org.ezproxy1.lib.example.edu:2048/a", "http://www.example.org/a"),
        ("https://link-example-com.uni.idm.oclc.org/a", "https://link.example.com/a"),
        ("https://www-example-co-uk.bib.example.edu/a", "https://www.example.co.uk/a"),
        ("https://pubmed-ncbi-nlm-nih-gov.proxy.example.edu/1", "https://pubmed.ncbi.nlm.nih.gov/1"),
        ("https://0-www-example-com.library.example.edu/a", "https://www.example.com/a"),
        ("https://login.ezproxy.example.edu/login?qurl=https%3A%2F%2Fexample.org%2Fa", "https://example.org/a"),
        ("https://uni.idm.oclc.org/login?url=https://example.org/a?b=1&c=2", "https://example.org/a?b=1&c=2"),
        ("https://go.openathens.net/redirector/example.edu?url=https%3A%2F%2Fexample.org", "https://example.org"),
        ("http://proxy.example.edu/login?url=https://a-example-com.proxy.example.edu/", "https://a.example.com/"),
        ("https://dx.doi.org.lib.example.edu/10.5555/a", "https://dx.doi.org/10.5555/a"),
        ("https://www-two-words-com.ezproxy.example.edu/a", None),
        ("https://ezproxy.example.edu:2443/doi/a", None),
    ],
)
def test_the_address_behind_a_proxy(address, direct):
    assert behind_proxy(address) == direct


@pytest.mark.parametrize(
    "host",
    ["docs.mitmproxy.org", "www.proxy.com", "proxy.example.org", "www-cs.example.edu", "www-ai.cs.example.de"],
)
def test_other_addresses_are_left_alone(host):
    assert behind_proxy(f"https://{host}/proxy") == f"https://{host}/proxy"


def test_dimensions_gives_venues_and_affiliations_and_no_sentence_as_a_funder():
    [full], [brief] = case("dimensions-funding.csv"), case("dimensions.csv")
    assert full.work.funding == ()
    assert [place.name for place in full.work.contributors[0].affiliations] == ["Example University"]
    assert (brief.work.venue.titles, brief.work.institutions[0].name) == (("Example Journal",), "Example University")


def test_affiliations_in_brackets_go_to_the_author_before_them():
    cell = "Tester, Ada (Kite Univ (KU); Wind Lab); Sample, Bo (); Probe, Cy (Rain Inst)"
    found = work(f'Title,Authors,Authors (Raw Affiliation)\nKites,"Tester, Ada; Sample, Bo; Probe, Cy","{cell}"\n')
    places = [[place.name for place in author.affiliations] for author in found.contributors]
    assert places == [["Kite Univ (KU)", "Wind Lab"], [], ["Rain Inst"]]


@pytest.mark.parametrize(
    "sentence",
    [
        "This work was supported by Our Council; grant 12 went to A.T.",
        "We gratefully acknowledge Our Council.",
        "Funded by Our Council",
        "The authors received no specific funding.",
        "Open access funding provided by Our Council.",
    ],
)
@pytest.mark.parametrize("template", ["Title,Type,Funding\nKites,book,{}\n", "TY  - BOOK\nTI  - K\nFU  - {}\nER  - \n"])
def test_a_funding_statement_is_no_funder(template, sentence):
    [outcome] = outcomes(template.format(sentence))
    assert (outcome.work.funding, warnings(outcome)) == ((), ["funding-statement"])


def test_a_grant_column_gives_the_funders_award():
    assert funding(case("grant-column.csv")[0].work) == [("Our Council", ["G-77"])]


@pytest.mark.parametrize(
    ("funders", "grants", "expected"),
    [
        ("Council", "G-1; G-2", [("Council", ["G-1", "G-2"])]),
        ("Council; Trust", "G-1, G-2; T-1", [("Council", ["G-1", "G-2"]), ("Trust", ["T-1"])]),
        ("Council; Trust", "; T-1", [("Council", []), ("Trust", ["T-1"])]),
        ("Council; Trust", "G-1", [("Council", []), ("Trust", []), (None, ["G-1"])]),
        ("", "77.0", [(None, ["77"])]),
    ],
)
def test_a_grant_goes_to_a_funder_only_where_the_row_shows_which(funders, grants, expected):
    assert funding(work(f'Title,Funder,Award number\nKites,"{funders}","{grants}"\n')) == expected


def test_medline_grants():
    lines = [
        "R01 CA000001/CA/NCI NIH HHS/United States",
        "MR/K0001/1/MRC_/Kite Council/United Kingdom",
        "Wind Trust/UK",
    ]
    found = work("PMID- 1\nTI  - Kites\n" + "".join(f"GR  - {line}\n" for line in lines))
    assert funding(found) == [("NCI NIH HHS", ["R01 CA000001"]), ("Kite Council", ["MR/K0001/1"]), ("Wind Trust", [])]


def test_cochrane_gives_a_pmid_and_a_trials_number_and_address():
    article, trial = (outcome.work for outcome in case("cochrane-central.ris"))
    assert (ids(article), article.venue.titles) == ({"pmid": "99000003"}, ("Example journal",))
    assert (trial.contributors, trial.venue, ids(trial)) == ((), None, {"trial": "NCT00000001"})
    assert trial.url == "https://clinicaltrials.gov/show/NCT00000001"


@pytest.mark.parametrize("number", ["ISRCTN00000001", "EUCTR2019-000001-01-DE", "CTRI/2020/01/000001"])
def test_a_trials_number_is_nobody_in_any_format(number):
    for outcome in in_each_format("author", number + ","):
        assert (outcome.work.contributors, ids(outcome.work)) == ((), {"trial": number})


def test_an_address_is_no_journal_in_any_format():
    for outcome in in_each_format("journal", "https://example.org/trial/1"):
        assert (outcome.work.venue, outcome.work.url) == (None, "https://example.org/trial/1")


def test_a_journals_latex_command_gives_its_name():
    assert [(outcome.work.venue.titles[0], warnings(outcome)) for outcome in case("ads-macro.bib")] == [
        ("Monthly Notices of the Royal Astronomical Society", []),
        ("Journal of Cosmology and Astroparticle Physics", []),
    ]
    assert {outcome.work.venue.titles for outcome in in_each_format("journal", r"\aap")} == {
        ("Astronomy & Astrophysics",)
    }


def test_web_of_science_gives_early_access_dates_and_papers_in_series():
    early, paper = (outcome.work for outcome in case("wos-early-year-and-series.txt"))
    assert (early.issued, paper.kind) == ("2019-01", "proceedings-article")
    rows = works("PT\tAU\tTI\tEA\tEY\tCT\nJ\tTester, A\tOne\tJAN\t2019\t\nS\tTester, A\tTwo\t\t\tKite Conference\n")
    assert (rows[0].issued, rows[1].kind) == ("2019-01", "proceedings-article")


def test_a_csl_date_may_stand_in_a_list():
    assert case("csl-date-in-list.json")[0].work.issued == "2005-04-12"


@pytest.mark.parametrize("issued", [[{"date-parts": [[2005, 4, 12]]}], {"date-parts": [2005, 4, 12]}])
def test_a_crossref_date_may_have_a_list_too_many_or_too_few(issued):
    assert work(crossref(issued=issued)).issued == "2005-04-12"


@pytest.mark.lengthy
def test_tiny_scores_are_published_and_can_be_compared(tmp_path):
    run("build", CASES / "values/small-scores.jsonl", "-o", tmp_path / "out")
    assert report_of(tmp_path / "out")["works"] == 3
    store = pyoxigraph.Store()
    store.load(path=tmp_path / "out/predictions.ttl")
    assert store.query(f"ASK {{ ?p <{BG.score}> ?s FILTER(?s > 0 && ?s < 0.0005) }}")
    assert not store.query(f"ASK {{ ?p <{BG.score}> ?s FILTER(!COALESCE(?s > -1, false)) }}")


def test_eprints_json_is_not_taken_for_csl():
    [outcome] = outcomes_of(CASES / "formats/eprints.json")
    assert "is not a record in a format that bibgraph reads" in outcome.error


@pytest.mark.parametrize(
    "record",
    [
        {"Title": "Kites", "Authors": "Ada Tester", "Year": 2021, "DOI": "10.5555/a"},
        {"title": "Kites", "author": "Tester, Ada", "year": "2021", "journal": "J", "ENTRYTYPE": "article"},
        {"DOI": "10.5555/a", "Authors": "Ada Tester"},
        {"eprintid": 1, "title": "Kites", "doi": "10.5555/a", "creators": [{"name": {"family": "Tester"}}]},
        {"title": "Kites", "itemType": "book", "DOI": "10.5555/a", "creators": [{"lastName": "Tester"}]},
    ],
)
def test_a_dict_in_another_vocabulary_is_refused(record):
    with pytest.raises(bibgraph.BibgraphError, match="not a record in a format"):
        bibgraph.to_graph([record])


def test_csl_with_a_stray_field_is_still_csl():
    assert work({"type": "book", "title": "Kites", "author": [{"family": "Tester"}], "year": 2021}).title == "Kites"


@pytest.mark.parametrize("shown", ["12,345,678", "12\xa0345\xa0678", "1.2345678E+07", "１２３４５６７８"])
def test_a_numbers_display_format_is_undone(shown):
    found = work(f'Title,PMID,Grant number\nKites,"{shown}","{shown}"\n')
    assert (ids(found), funding(found)) == ({"pmid": "12345678"}, [(None, ["12345678"])])


def test_a_number_that_lost_digits_is_left_out():
    [outcome] = outcomes("Title,Journal,Volume,Grant number\nKites,J,1.20E+01,1.23457E+11\n")
    assert (outcome.work.volume, outcome.work.funding, warnings(outcome)) == ("12", (), ["damaged-number"])
