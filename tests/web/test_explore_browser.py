from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import bibgraph
from bibgraph.web.site.write import write_site
from tests.support import openalex, run
from tests.web.hosts import ORCID, SUB_BASE, static_host
from tests.web.tabs import tab
from tests.web.test_cite import CITATION

KITE, POTS = "Kite: a scheduler", "Cold pots"


@pytest.fixture(params=["site", "server"])
def host(request):
    found = request.getfixturevalue(request.param)
    return found if request.param == "site" else found.url


def listed(page):
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
    return page.locator("#results a").all_inner_texts()


def search(page, text):
    page.get_by_role("searchbox").fill(text)
    page.keyboard.press("Enter")
    return listed(page)


def choice(page, name, label):
    return page.locator(f"[data-filter={name}] label", has_text=label)


def test_filter_sort_and_go_back(page, host):
    page.goto(host + "explore/?q=carberry")
    assert listed(page) == [POTS, KITE]
    expect(choice(page, "year", "1999")).to_have_text("1999 1")
    choice(page, "year", "1999").click()
    assert listed(page) == [KITE] and page.url.endswith("?q=carberry&year=1999")
    # The other years stay on offer, and the other filters count what is left.
    expect(page.locator("[data-filter=year] label")).to_have_count(2)
    expect(page.locator("[data-filter=open] label")).to_have_text(["Yes 1"])
    expect(choice(page, "year", "1999").locator("input")).to_be_focused()
    page.go_back()
    expect(page.locator("#results a")).to_have_text([POTS, KITE])
    page.get_by_label("Sort").select_option("oldest")
    assert listed(page) == [KITE, POTS]
    page.locator("[data-filter=lacks] summary").click()
    choice(page, "lacks", "licence").click()
    page.reload()
    assert listed(page) == [POTS]
    page.get_by_role("button", name="Remove Lacks: A licence").click()
    assert listed(page) == [KITE, POTS]
    page.goto(host + "explore/?q=glaze")
    page.get_by_role("button", name="Show more").click()
    (last := page.locator("#results a").nth(39)).click()
    page.wait_for_url("**/work/**")
    page.go_back()
    expect(last).to_be_in_viewport()


def test_every_filter_of_an_address(page, site):
    person = f"person/orcid/{ORCID}/"
    for query, titles in {
        f"person={person}": [POTS, KITE],
        f"person={person}&has=a+funder": [KITE],
        f"person={person}&person=person/orcid/none/": [],
        f"person={person}&lacks=nonsense": [],
        f"person={person}&year=1990-2000": [KITE],
        f"person={person}&open=open&open=not+stated&type=Journal+article": [POTS, KITE],
        f"person={person}&open=yes": [KITE],
        f"person={person}&open=False&notice=retracted": [POTS],
        "venue=venue/issn/0264-3561/&sort=title": [POTS, KITE],
        "institution=org/ror/05gq02987&year=1999": [KITE],
        f"person={person}&licence=cc-by": [KITE],
        f"person={person}&license=cc-by&access=open&has=orcid": [KITE],
        f"person={person}&licence=none+stated": [POTS],
        f"person={ORCID}&type=journal-article,Book&from=1999&until=1999": [KITE],
        "person=Carberry,+Josiah&type=JournalArticle&license=CC+BY": [KITE],
        f"person={person}&funder=none+stated&notice=Retracted": [POTS],
        "venue=2049-3630&funder=national+science+foundation&institution=https://ror.org/05gq02987": [KITE],
        "author-name=Zoë+Weißberg": [KITE],
        "affiliation-name=example+institute": [KITE],
        "year=none&q=bare": ["Untitled (10.5555/bare)"],
        "q=grant+pots": [],
    }.items():
        page.goto(f"{site}explore/?{query}")
        assert listed(page) == titles, query
    expect(page.locator("#things .name")).to_have_text(["A grant for pots"])


def test_a_download_is_what_export_writes(page, host, published):
    formats = {"CSV": "csv", "BibTeX": "bibtex", "RIS": "ris", "CSL-JSON": "csl"}
    for query, options, labels in (("", (), formats), ("?year=1999", ("-p", "year=1999"), ["BibTeX"])):
        page.goto(f"{host}explore/{query}")
        for label in labels:
            with page.expect_download() as saved:
                page.get_by_role("button", name=label).click()
            exported = run("export", "-d", published.folder, "--format", formats[label], *options, text=False).stdout
            assert saved.value.suggested_filename.startswith("works.")
            assert KITE.encode() in exported and saved.value.path().read_bytes() == exported


def test_names_as_citations_write_them(page, host):
    page.goto(host + "explore/")
    for typed in (
        "Z. Weißberg",
        "Weissberg, Z.",
        "Weissberg ZA 1999",
        "Weissberg Z, Carberry J",
        "J Carberry et al. kite",
    ):
        assert search(page, typed) == [KITE], typed
    for typed in ("weissberg and carberry", "zoe", "zoe kite", "Example Consortium 1999"):
        assert search(page, typed) == [KITE], typed
    for typed in ("J. Weissberg", "Josiah Weissberg", "Carberry, Zoë", "Weissberg Z 2018"):
        assert search(page, typed) == [], typed
    for typed in (CITATION, CITATION.rpartition(" ")[0], "Journal of Psychoceramics 1999"):
        assert search(page, typed) == [KITE], typed
    search(page, "Carberry, J.")
    expect(page.locator("#things .name")).to_have_text(["Josiah Carberry"])


def test_the_name_of_a_funder_gives_its_works(page, site):
    page.goto(site + "explore/?q=national+science+foundation&year=1999")
    assert listed(page) == [KITE]
    expect(page.locator("#notes")).to_contain_text("1 work of National Science Foundation")


def test_identifiers_and_addresses(page, site):
    page.goto(site + "explore/")
    for typed, name in {
        ORCID: "Josiah Carberry",
        f"https://orcid.org/{ORCID}": "Josiah Carberry",
        f"{SUB_BASE}person/orcid/{ORCID}/": "Josiah Carberry",
        "ISSN 2049-3630": "Journal of Psychoceramics",
        "02643561": "Journal of Psychoceramics",
        "https://ror.org/05gq02987": "Brown",
        "10.13039/100000001": "National Science Foundation",
    }.items():
        assert KITE in search(page, typed), typed
        expect(page.locator("#things .name")).to_contain_text([name])
    for typed in (f"{site}work/10.5555/main/#id", "https://example.com/doi/10.5555%2Fmain/full?from=mail"):
        assert search(page, typed) == [KITE], typed
    assert search(page, "https://openalex.org/W8") == ["Without a DOI"]


def test_a_directory_is_filtered(page, host):
    page.goto(host + "org/funder/")
    page.get_by_label("Filter by name").fill("science national")
    expect(page.locator("#matches .name")).to_contain_text(["National Science Foundation"])
    page.get_by_label("Filter by name").fill("busy press")
    expect(page.get_by_role("status")).to_contain_text("No name")


def test_own_fields_filter_and_stay_text(page, tmp_path):
    hostile = '"><img/src=x onerror=window.hit=1'
    (tmp_path / "fields.toml").write_text('[unit]\nlabel = "Our unit"\nproperty = "https://x.example/u"\nkind = "term"')
    (tmp_path / "in.csv").write_text('Title,Our unit\nKites,R&D\nPots,"' + hostile.replace('"', '""') + '"\n')
    assert bibgraph.build([tmp_path / "in.csv"], tmp_path / "output", mapping=tmp_path).ok
    write_site(tmp_path / "output", tmp_path / "site")
    with static_host(tmp_path / "site") as (url, _):
        page.goto(url + "explore/?" + urlencode({"unit": hostile, "colour": "red"}))
        assert listed(page) == ["Pots"]
        expect(page.locator("#chosen")).to_have_text(f"Our unit: {hostile}")
        expect(page.locator("#notes")).to_contain_text("no filter “colour”")
        page.locator("[data-filter=own-unit] summary").click()
        choice(page, "own-unit", "R&D").click()
        assert sorted(listed(page)) == ["Kites", "Pots"]
        assert page.locator("img").count() == 0


def test_without_javascript_the_lists_lead_to_the_works(browser, site):
    with tab(browser, java_script_enabled=False) as page:
        page.goto(site + "explore/?year=1999")
        page.get_by_role("main").get_by_role("link", name="People").click()
        page.get_by_role("link", name="C", exact=True).click()
        page.get_by_role("link", name="Josiah Carberry").click()
        expect(page.get_by_role("link", name=KITE)).to_be_visible()


def test_an_index_that_cannot_be_fetched_is_reported(page, site):
    page.route("**/order-*", lambda route: route.fulfill(status=404))
    page.goto(site + "explore/")
    expect(page.get_by_role("status")).to_contain_text("could not be loaded")


def test_a_kind_that_shares_its_type_gives_the_works_that_a_query_gives(page, publish, tmp_path):
    kinds = ["review", "book-review", "peer-review", "erratum", "other", "image", "book-section", "book", "series"]
    folder = publish(*(openalex(n + 1, type=kind, title=kind) for n, kind in enumerate(kinds))).folder
    write_site(folder, tmp_path / "site")
    with static_host(tmp_path / "site") as (site, _):
        for words, titles in {
            **{kind: [kind] for kind in kinds},
            "Peer Review,book": ["book", "peer-review"],
            "Comment": ["erratum", "peer-review"],
            "Expression": ["image", "other"],
            "proceedings-series": ["series"],
            "video": [],
        }.items():
            page.goto(f"{site}explore/?{urlencode({'type': words})}")
            asked = bibgraph.query("works", folder, parameters={"type": words})
            assert sorted(listed(page)) == sorted(row["title"] for row in asked.rows) == titles, words
        expect(page.locator("#notes")).to_contain_text("“video” is not in this collection")
