"""What the search forgives, and what Explore offers, on a collection that is made to trip them."""

import csv
import io

import pytest
from playwright.sync_api import expect

import bibgraph
from bibgraph.web.site.write import write_site
from tests.link.records import KTH, NSF_DOI, author
from tests.support import crossref, openalex, write_lines
from tests.web.hosts import static_host
from tests.web.test_explore_browser import choice, listed, search

TOURISM, MEMORY, BOOK = "Tourism after COVID-19", "Alzheimer disease in a case study", "Kites of the world"
NSF, MIT = "National Science Foundation", "Massachusetts Institute of Technology"


def work(suffix, title, year=2020, **fields):
    return crossref(suffix, title=[title], issued={"date-parts": [[year]]}, **fields)


def funder(name, doi):
    return [{"name": name, "DOI": doi}]


RECORDS = [
    work("tour", TOURISM, 2021, author=[author("Stefan Gössling")], publisher="Elsevier BV"),
    work("memory", MEMORY, 2018, author=[author("Martin Svedin")], publisher="Elsevier", funder=funder(NSF, NSF_DOI)),
    work("memory.g001", "A figure", 2022, author=[author("MARTIN SVEDIN"), author("Jens Mueller")]),
    work("book<1>", BOOK, 2001, type="book", ISBN=["9780306406157"]),
    work("book<1>_2", "A chapter", 2002, type="book-chapter", ISBN=["9780306406157"], container_title=[BOOK]),
    work("lanka", "Tea and H1N1", funder=funder(NSF, "10.13039/501100008982")),
    work("cells", "Mitochondria", 2023, author=[author("T. Adams")]),
    work("cells2", "On mitochondria and other things", 2024),
    work("robots", "Robots", 2000, author=[author("Ada Tester", (f"{MIT} (MIT)", KTH))]),
    openalex(
        1,
        title="Named licence",
        publication_year=2010,
        publication_date="2010-01-01",
        primary_location={"license": "cc-by-nc"},
    ),
    *(work(f"f{n}", "Glaze", 1990, funder=funder(f"Nsfield Trust {n}", f"10.13039/5011000{n}")) for n in range(10, 19)),
]


@pytest.fixture(scope="module")
def explore(tmp_path_factory):
    place = tmp_path_factory.mktemp("search")
    assert bibgraph.build([write_lines(place / "records.jsonl", RECORDS)], place / "output").ok
    write_site(place / "output", place / "site")
    with static_host(place / "site") as (url, _):
        yield url + "explore/"


def test_typos_plurals_possessives_and_other_spellings_are_forgiven(page, explore):
    page.goto(explore)
    for title, texts in {
        TOURISM: ["covid19", "tourism COVID19", "Goessling", "Stefan Goessling", "Gossling", "Gössling’s", "Gosslnig"],
        MEMORY: [
            "Alzheimer's disease",
            "alzheimers diseases",
            "case studies",
            "lazheimer",
            "csae study",
            "cse study",
            "dsease stidy",
        ],
        "A figure": ["Müller", "Jnes Mueller"],
    }.items():
        for typed in texts:
            assert search(page, typed) == [title], typed
    expect(page.locator("#notes")).to_have_text("No work has these words as they were typed. This list is for “jens”.")
    assert search(page, "zzzzzz") == []
    assert search(page, "Ada Tetser") == ["Robots", "Mitochondria"]
    search(page, "Natoinal Science Foundation")
    expect(page.locator("#things .name")).to_have_text([NSF, NSF])


def test_in_a_large_collection_a_title_is_found_without_the_files_of_all_its_words(page, explore):
    page.goto(explore)
    listed(page)
    outcomes = page.evaluate(
        """async (texts) => {
            const { about } = await import(new URL("../static/index.js", location));
            const { findWorks } = await import(new URL("../static/search.js", location));
            about.wordSizes = [1e6];
            const found = await Promise.all(texts.map(findWorks));
            return found.map(({ scores, isTitle, mended }) => [scores.size, Boolean(isTitle), [...mended]]);
        }""",
        [MEMORY, "Alzheimer's diseases in a csae study", "Svedin disease in a case study"],
    )
    assert outcomes == [[1, True, []], [1, True, ["case"]], [1, False, []]]


def test_what_is_meant_comes_first(page, explore):
    page.goto(explore)
    for typed, title in {
        "10.5555/memory": MEMORY,
        "https://doi.org/10.5555/MEMORY": MEMORY,
        "10.5555/book<1>": BOOK,
        "mitochondria": "Mitochondria",
        "mit": "Robots",
        "MIT": "Robots",
    }.items():
        assert search(page, typed)[0] == title, typed
    expect(page.locator("#things .name").first).to_contain_text(MIT)
    search(page, "NSF")
    expect(page.locator("#things .name").first).to_have_text(NSF)


def test_a_find_box_knows_acronyms_and_tells_namesakes_apart(page, explore):
    page.goto(explore)
    page.locator("[data-filter=funder] summary").click()
    page.get_by_label("Find in Funder").fill("NSF")
    labels = page.locator("[data-filter=funder] label")
    expect(labels.nth(0)).to_have_text(f"{NSF} (DOI {NSF_DOI}) 1")
    expect(labels.nth(1)).to_have_text(f"{NSF} (DOI 10.13039/501100008982) 1")
    labels.first.click()
    assert listed(page) == [MEMORY]
    expect(page.locator("#chosen")).to_contain_text(NSF_DOI)


def test_an_author_without_an_identifier_is_offered_by_name(page, explore):
    page.goto(explore + "?q=svedin")
    expect(page.locator("#things li")).to_have_text(["Martin Svedin Name of an author2 works"], ignore_case=True)
    page.locator("#things .name").click()
    page.wait_for_url("**/?author-name=*")
    assert listed(page) == ["A figure", MEMORY]
    page.locator("[data-filter=person] summary").click()
    expect(choice(page, "person", "Svedin")).to_have_text("Martin Svedin (by name) 2")
    choice(page, "person", "Svedin").locator("input").uncheck()
    assert len(listed(page)) == len(RECORDS)


def test_every_count_is_the_length_of_its_list(page, explore):
    page.goto(explore + "?year=2000-")
    listed(page)
    page.locator("[data-filter]").evaluate_all("(all) => all.forEach((one) => (one.open = true))")
    expect(page.locator("[data-filter]:not(:has(label))")).to_have_count(0)
    expect(page.locator("[data-filter=publisher] label")).to_have_text(["Elsevier 2"])
    choices = page.locator("[data-filter]:not([data-filter=year]) label")
    for place in range(choices.count()):
        text = choices.nth(place).text_content()
        choices.nth(place).locator("input").dispatch_event("click")
        assert len(listed(page)) == int(text.split()[-1]), text
        page.go_back()
        expect(page.locator("#chosen button")).to_have_count(1)
        listed(page)


def test_a_range_of_years(page, explore):
    page.goto(explore + "?year=1990")
    page.get_by_label("From year").fill("2022")
    page.keyboard.press("Enter")
    assert listed(page)[-1] == "A figure" and page.url.endswith("?year=2022-")
    page.get_by_label("To year").fill("2021")
    page.keyboard.press("Enter")
    assert listed(page) == ["A figure", TOURISM] and page.url.endswith("?year=2021-2022")
    choice(page, "year", "2021").click()
    assert listed(page) == [TOURISM] and page.url.endswith("?year=2021")
    page.goto(explore + "?year=-2001&q=kites")
    assert listed(page) == [BOOK]
    expect(page.get_by_label("To year")).to_have_value("2001")


def downloaded(page, change=""):
    with page.expect_download() as saved:
        page.evaluate(f"{change}; document.querySelector('[value=csv]').click()")
    return list(csv.DictReader(io.StringIO(saved.value.path().read_text("utf-8-sig"))))


def test_a_download_straight_after_a_change_has_the_new_list_and_its_licences(page, explore):
    page.goto(explore)
    listed(page)
    assert [row["Title"] for row in downloaded(page, "document.querySelector('[value=\"2018\"]').click()")] == [MEMORY]
    page.goto(explore)
    listed(page)
    (row,) = downloaded(page, "document.getElementById('q').value = 'named licence'")
    assert row["Licence"] == "cc-by-nc"


def test_the_results_are_three_keys_from_the_search_box(page, explore):
    page.goto(explore + "?q=tourism")
    listed(page)
    page.get_by_role("searchbox").focus()
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("link", name=TOURISM)).to_be_focused()
