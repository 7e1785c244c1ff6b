"""The pages of people, organisations and venues, in a publication with links."""

import re
from html import unescape

import pytest

import bibgraph
from bibgraph.web.site.write import write_site
from tests.link.records import BROWN, CARBERRY, KTH, NSF, NSF_DOI, OTHER, author, authorities
from tests.support import crossref, write_lines
from tests.web.crawl import crawl
from tests.web.hosts import html_of, links_of, text_of

pytestmark = pytest.mark.usefixtures("small_sites_in_process")

AT_BROWN, AT_KTH, AT_NSF = ("Brown University", BROWN), ("KTH", KTH), ("National Science Foundation", NSF)
PERSON, PARTNER = "person/orcid/0000-0002-1825-0097/", "person/orcid/0000-0001-5109-3700/"
BROWN_PAGE, KTH_PAGE, NSF_PAGE = (f"org/ror/{iri.rpartition('/')[2]}/" for iri in (BROWN, KTH, NSF))
JOURNAL, FRIEND = {"container_title": ["Journal of Pots"]}, author("Zelda Quibble", "Shed & Sons")
RECORDS = [
    crossref(
        "a",
        author=[author("Josiah Carberry", AT_BROWN, orcid=CARBERRY), FRIEND, author("Ada Kiln", AT_KTH, orcid=OTHER)],
        issued={"date-parts": [[2019]]},
        funder=[{"DOI": NSF_DOI, "name": "NSF"}, {"name": "The Pot Trust"}],
        ISSN=["0264-3561", "2049-3630"],
        issn_type=[{"type": "print", "value": "0264-3561"}, {"type": "electronic", "value": "2049-3630"}],
        **JOURNAL,
    ),
    crossref("b", author=[author("J. Carberry", "Pots Dept."), FRIEND], ISSN=["2049-3630"], **JOURNAL),
    crossref("c", author=[author("Ada Kiln", AT_NSF, orcid=OTHER), author("Una Seen")], **JOURNAL),
    crossref("g", type="grant", title=["A grant"], funder=[{"DOI": NSF_DOI, "name": "NSF"}]),
    *(crossref(f"f{n}", title=[f"Funded {n}"], funder=[{"DOI": NSF_DOI, "name": "NSF"}]) for n in range(50)),
]


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    place = tmp_path_factory.mktemp("linked")
    rows = authorities(place, f"organisation,Pots Dept.,{BROWN},,", f"organisation,{NSF_DOI},{NSF},,")
    (place / "corrections.csv").write_text("action,work,field,author,value\nhide,,,Una Seen,\n")
    records = write_lines(place / "in" / "records.jsonl", RECORDS)
    assert bibgraph.build(records, place / "output", authorities=rows, corrections=place / "corrections.csv").ok
    write_site(place / "output", place / "site")
    return place


@pytest.fixture
def page(linked):
    return lambda path: html_of(linked / "site", path)


def works_on(html):
    return re.findall(r'<li><a href="[^"]*work/10.5555/(\w+)/"', html)


def href_of(text, html):
    return unescape(re.search(f'<a href="([^"]*)"[^>]*>{re.escape(text)}</a>', html)[1]).lstrip("./")


def test_nothing_is_dead(linked):
    assert {f"{path}index.html" for path in (PERSON, BROWN_PAGE, NSF_PAGE)} <= crawl(linked / "output", linked / "site")


@pytest.mark.parametrize(
    ("path", "works"), [(PERSON, ["b", "a"]), (BROWN_PAGE, ["b", "a"]), ("venue/issn/0264-3561", ["b", "c", "a"])]
)
def test_one_page_has_all_the_works_of_a_thing(page, path, works):
    assert works_on(page(path)) == works


def test_the_pages_of_its_other_ids_lead_there(linked, page):
    assert f"url=../../../{NSF_PAGE}" in page("org/funder/100000001")
    (named,) = (linked / "site").glob("venue/name/*")
    assert all("url=../../../venue/issn/0264-3561/" in page(path) for path in (named, "venue/issn/2049-3630"))


def test_a_matched_link_is_marked_with_its_method(page):
    html = page("work/10.5555/b")
    assert f'{PERSON}" class="matched" title="Matched by co-authors">J. Carberry<' in html
    assert "was matched to a person, by co-authors" in text_of(html)
    assert "Pots Dept. → Brown University matched by the library’s authority list" in text_of(html)
    assert "matched to a person" not in page("work/10.5555/a")


def test_a_funder_that_is_only_a_name_leads_to_its_page_unmarked(page):
    html = page("work/10.5555/a")
    assert works_on(page(href_of("The Pot Trust", html))) == ["a"] and "matched by name" not in html


def test_a_name_without_a_page_leads_to_the_works_under_it(page):
    html = page("work/10.5555/a")
    assert href_of("Zelda Quibble", html) == "explore/?author-name=Zelda+Quibble"
    assert href_of("Shed &amp; Sons", html) == "explore/?affiliation-name=Shed+%26+Sons"
    assert html.count('title="Works under this name"') == 2 and "the works under that name" in text_of(html)


def test_a_hidden_person_is_no_link(page):
    html = page("work/10.5555/c")
    assert '<li id="author-2">Name withheld</li>' in html and "Una" not in html


def test_a_person_has_output_over_time_affiliations_and_co_authors(page):
    text, links = text_of(page(PERSON)), links_of(page(PERSON))
    assert "2019 1 2020 0 2021 1" in text and f"../../../explore/?person={PERSON}&year=2019" in links
    assert "Affiliations Brown University 2019–2021" in text and "Main co-authors Ada Kiln 1 work" in text
    assert f"../../../explore/?person={PERSON}&person={PARTNER}" in links


def test_an_institution_has_its_authors_and_partners(page):
    assert "Main authors Josiah Carberry 2 works Main partners KTH 1 work" in text_of(page(BROWN_PAGE))
    assert f"../../../explore/?institution={BROWN_PAGE}&institution={KTH_PAGE}" in links_of(page(BROWN_PAGE))


def test_funded_works_stand_apart_from_an_organisations_own(linked, page):
    first, second = page(NSF_PAGE), (linked / "site" / NSF_PAGE / "index.2.html").read_text()
    own, funded = first.split('<section id="works-funded">')
    later, grants = second.split('<section id="works-grant">')
    assert works_on(own) == ["c"] and works_on(grants) == ["g"]
    assert sorted(works_on(funded + later)) == sorted(["a", *(f"f{n}" for n in range(50))])
    assert "From this institution 1 Funded works 51 Grant records 1" in text_of(first)
    assert "./index.2.html#works-grant" in links_of(first)


def test_the_home_page_agrees_with_the_pages_that_it_leads_to(page):
    home = page("")
    assert re.search("Journal of Pots 3 .*National Science Foundation 51 ", text_of(home))
    assert href_of("51", home) == f"explore/?funder={NSF_PAGE}" and "./explore/?year=2019" in links_of(home)
    assert works_on(home)[:2] == ["b", "c"]


def test_a_list_by_name_that_is_longer_than_the_count_is_given_beside_it(publish, tmp_path):
    edited = crossref("b", editor=[author("Josiah Carberry", orcid=CARBERRY)], type="dataset")
    write_site(publish(crossref(author=[author("Josiah Carberry", orcid=CARBERRY)]), edited).folder, tmp_path / "site")
    assert href_of("2", html_of(tmp_path / "site", "query/by-author")) == f"explore/?person={PERSON}"
    assert "Josiah Carberry 1 → 2 in all" in text_of(html_of(tmp_path / "site", "query/by-author-name"))
    assert "As author 1 As editor 1" in text_of(html_of(tmp_path / "site", PERSON))
    assert "../../explore/?type=Dataset" in links_of(html_of(tmp_path / "site", "query/by-type"))


def test_the_counts_of_a_question_lead_to_their_works(page):
    assert href_of("52", page("query/by-year")) == "explore/?year=2021"
    assert href_of("53", page("query/by-type")) == "explore/?type=Journal+article"
    assert "../../explore/?lacks=licence" in links_of(page("query/licenses"))
    html = page("query/by-institution")
    assert "../../explore/?affiliation-name=Shed+%26+Sons" in links_of(html)
    assert re.findall('<th scope="col"[^>]*>([^<]*)', html) == ["Name", "Works", "Fractional", "Institution"]
    assert href_of("Brown University", html) == BROWN_PAGE
    assert f'explore/?institution={BROWN_PAGE}">2</a>' in html
