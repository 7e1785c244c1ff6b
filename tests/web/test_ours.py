"""The pages of the library's own staff and units."""

import json
import re
from html import unescape

import pytest
from playwright.sync_api import expect

import bibgraph
from bibgraph.web.site.write import write_site
from tests.link.records import BROWN, CARBERRY, KTH, NSF, NSF_DOI, author
from tests.link.registry.dumps import record as registered
from tests.support import crossref, openalex, run, write_lines
from tests.web.crawl import crawl
from tests.web.hosts import html_of, static_host, text_of

pytestmark = pytest.mark.usefixtures("small_sites_in_process")

HERE, AWAY = ("Brown University", BROWN), ("KTH", KTH)
ADA, BEN = "person/staff/ada-tester/", "person/staff/ben-sample/"
HOME, FACULTY, KITES = "org/ror/05gq02987/", "org/local/sci/", "org/local/kite/"
STAFF = """id,name,unit,from,until,orcid,salary
70001,Ada Tester,KITE,2015,,,SECRET
70002,Ben Sample,WIND,2011,2021,,SECRET
70003,Cy Workless,KITE,,,,SECRET
"""
UNITS = f"""id,name,parent,ror
B,Brown & Co,,{BROWN}
SCI,Faculty of Science,B,
KITE,Department of Kites,SCI,
WIND,Department of Wind,SCI,
"""


def work(suffix, year, *authors, **more):
    return crossref(suffix, title=[f"Paper {suffix}"], issued={"date-parts": [[year]]}, author=list(authors), **more)


BOTH = (author("Ada Tester", HERE), author("Ben Sample", HERE))
OF_A = {"is-preprint-of": [{"id-type": "doi", "id": "10.5555/a"}]}
CORRESPONDS = {
    "author": {"display_name": "Ada Tester"},
    "is_corresponding": True,
    "institutions": [{"id": "https://openalex.org/I1", "display_name": "Brown University", "ror": BROWN}],
}
RECORDS = [
    work("a", 2020, *BOTH, license=[{"URL": "https://creativecommons.org/licenses/by/4.0/"}]),
    work("pre", 2019, *BOTH, type="posted-content", subtype="preprint", relation=OF_A),
    work("b", 2022, author("Ada Tester", HERE), author("Flo Friend", AWAY)),
    work("early", 2010, author("Ada Tester", AWAY)),
    work("wind", 2018, author("Ben Sample", HERE)),
    openalex(1, doi="https://doi.org/10.5555/c", publication_date="2023-01-02", authorships=[CORRESPONDS]),
]


def publish(place, records=RECORDS, staff=STAFF, units=UNITS):
    claims = "action,work,field,author,value\nclaim,10.5555/early,,Ada Tester,70001\n"
    for name, text in (("staff", staff), ("units", units), ("corrections", claims)):
        (place / f"{name}.csv").write_text(text)
    sheets = {name: place / f"{name}.csv" for name in ("staff", "units", "corrections")}
    assert bibgraph.build(write_lines(place / "records.jsonl", records), place / "output", **sheets).ok
    write_site(place / "output", place / "site", jobs=1)
    return place


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("ours"))


def section(place, path, id):
    return html_of(place / "site", path).partition(f'id="{id}"')[2].partition("</section>")[0]


def works_in(html):
    return re.findall(r'<li><a href="[^"]*work/10.5555/(\w+)/"', html)


def counts_in(html):
    return {
        unescape(name): int(n)
        for name, n in re.findall(r'">([^<]+)</a></span> <span class="quiet">.*?(\d+) work', html)
    }


def test_every_page_can_be_reached_and_nothing_is_dead(place):
    reached = crawl(place / "output", place / "site")
    assert {f"{path}index.html" for path in (ADA, BEN, KITES, "person/staff/", "org/local/")} <= reached


def test_a_staff_members_page_tells_an_earlier_post_and_other_versions_apart(place):
    lists = [works_in(section(place, ADA, id)) for id in ("works", "works-elsewhere", "works-version")]
    assert lists == [["c", "b", "a"], ["early"], ["pre"]]
    assert f"explore/?staff={ADA}&amp;ours=yes&amp;versions=once" in section(place, ADA, "works")
    text = text_of(html_of(place / "site", ADA))
    assert "Staff member Ada Tester At Department of Kites" in text and "leaves out 1 other version," in text


def test_someone_who_has_left_has_a_page_but_no_unit(place):
    assert works_in(section(place, BEN, "works")) == ["a", "wind"]
    assert "Department of Wind" not in text_of(html_of(place / "site", BEN))
    assert not section(place, "org/local/wind/", "members")


def test_a_units_page_shows_its_parent_its_units_and_its_members(place):
    assert "Unit Faculty of Science Part of Brown & Co" in text_of(html_of(place / "site", FACULTY))
    assert counts_in(section(place, FACULTY, "units")) == {"Department of Kites": 3, "Department of Wind": 2}
    assert counts_in(section(place, FACULTY, "members")) == {"Ada Tester": 3}
    assert works_in(section(place, FACULTY, "works")) == ["c", "b", "a", "wind"]
    assert counts_in(html_of(place / "site", FACULTY).partition("Main partners")[2]) == {"KTH": 1}


@pytest.mark.lengthy
def test_the_home_page_leads_with_counts_that_are_those_of_the_queries(place):
    html = html_of(place / "site", "")
    assert html.index('id="units"') < html.index('id="staff"') < html.index('class="counts"')
    for id, query in (("units", "by-unit"), ("staff", "by-staff")):
        rows = bibgraph.query(query, place / "output", parameters={"ours": "yes", "versions": "once"})
        assert counts_in(section(place, "", id)) == {row["name"]: row["works"] for row in rows.rows} != {}


def test_a_works_page_says_who_corresponds_and_in_which_units_our_authors_are(place):
    assert "units Department of Kites Ada Tester Department of Wind Ben Sample" in text_of(
        html_of(place / "site", "work/10.5555/a").replace("</dt>", " ")
    )
    assert re.search(r"Ada Tester.*corresponding author", html_of(place / "site", "work/10.5555/c"))
    assert "orresponding author" not in html_of(place / "site", "work/10.5555/a")


def test_a_work_that_is_open_by_its_licence_alone_says_so(place):
    marked = [name for name in "ab" if 'good">Open access' in html_of(place / "site", f"work/10.5555/{name}")]
    assert marked == ["a"]


@pytest.mark.lengthy
def test_an_organisation_with_no_works_lists_those_that_its_units_funded(tmp_path):
    registry = [
        registered(BROWN[-9:], "Ministry", "US"),
        registered(NSF[-9:], "Agency", "US", kind="funder", funder=["100000001"], parent=BROWN[-9:]),
    ]
    (tmp_path / "ror.json").write_text(json.dumps(registry))
    records = write_lines(tmp_path / "records.jsonl", [work("a", 2020, funder=[{"DOI": NSF_DOI, "name": "Agency"}])])
    write_site(bibgraph.build(records, tmp_path / "output", registry=tmp_path / "ror.json").output, tmp_path / "site")
    assert works_in(section(tmp_path, HOME, "works-units")) == ["a"]
    assert "There are none" not in html_of(tmp_path / "site", HOME)


@pytest.mark.browser
def test_each_count_that_leads_to_explore_is_the_length_of_its_list(place, page):
    with static_host(place / "site") as (url, _):
        for path in (ADA, FACULTY):
            html = html_of(place / "site", path)
            lists = re.findall(r'<small>(\d+) · <a href="[./]*(explore/[^"]*)"', html)
            lists += [found[::-1] for found in re.findall(r'href="[./]*(explore/[^"]*)">(\d+) work', html)]
            assert len(lists) > 1
            for count, href in lists:
                page.goto(url + unescape(href))
                expect(page.locator("#results > li")).to_have_count(int(count))


@pytest.mark.browser
def test_explore_takes_a_value_as_a_query_does_or_says_what_it_may_mean(place, page):
    with static_host(place / "site") as (url, _):
        for value in ("unit=WIND", "unit=wind", "unit=Department+of+Wind", "staff=Sample,+Ben"):
            page.goto(f"{url}explore/?{value}")
            expect(page.locator("#results a")).to_have_text(["Paper a", "Paper pre", "Paper wind"])
        page.goto(url + "explore/?unit=B")
        expect(page.locator("#chosen")).to_have_text("Unit: Brown & Co")
        page.locator("[data-filter=unit] summary").click()
        expect(page.get_by_role("checkbox", name="Brown & Co")).to_be_checked()
        page.goto(url + "explore/?unit=Kites&year=2022")
        expect(page.locator("#notes")).to_have_text("Unit “Kites” is not in this collection. Try: Department of Kites.")
        page.locator("#notes a").click()
        expect(page.locator("#results a")).to_have_text(["Paper b"])


@pytest.mark.browser
def test_an_own_field_named_unit_still_filters_beside_the_units(tmp_path, page):
    (tmp_path / "fields.toml").write_text('[unit]\nlabel = "Budget"\nproperty = "https://x.example/u"\nkind = "term"')
    (tmp_path / "own.csv").write_text("Title,Budget\nPots,Kiln\nPans,Forge\n")
    (tmp_path / "units.csv").write_text(UNITS)
    inputs = [tmp_path / "own.csv", write_lines(tmp_path / "records.jsonl", RECORDS[4:5])]
    built = bibgraph.build(inputs, tmp_path / "output", mapping=tmp_path, units=tmp_path / "units.csv")
    write_site(built.output, tmp_path / "site")
    with static_host(tmp_path / "site") as (url, _):
        for value, title in (("Kiln", "Pots"), (HOME, "Paper wind")):
            page.goto(f"{url}explore/?unit={value}")
            expect(page.locator("#results a")).to_have_text([title])
    assert "cannot have its table of units, because your own field [unit]" in run("report", cwd=tmp_path).stderr
    assert "your own field [unit]" in run("report", "--each-unit", cwd=tmp_path).stderr


@pytest.mark.lengthy
def test_namesakes_are_told_apart_in_the_directories(tmp_path):
    other = author("Ada Tester", AWAY, orcid=CARBERRY)
    publish(tmp_path, [*RECORDS, work("other", 2001, other)])
    for path in ("person/", "explore/person/t/"):
        text = text_of(html_of(tmp_path / "site", path))
        assert "Ada Tester Brown & Co " in text and "Ada Tester KTH, ORCID 0000-0002-1825-0097 " in text
    staff = text_of(html_of(tmp_path / "site", "person/staff/"))
    assert "Ada Tester Department of Kites, Brown & Co " in staff and "Ben Sample 2 works" in staff


def test_nothing_else_of_the_staff_list_is_on_the_site(place):
    for path in filter(lambda path: path.is_file(), (place / "site").rglob("*")):
        assert not re.search(rb"\b7000[123]\b|SECRET|Workless", path.read_bytes()), path
